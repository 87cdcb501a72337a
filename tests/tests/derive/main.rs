//! What the derive generates, seen from a user's crate. Item names are unique in this binary.

mod first_example;
mod flags;
mod foreign;
mod large_enum;
mod layout;
mod math;
mod paths;
mod plugin;
mod reflection;
mod serde_model;
mod versions;

use lip::{
    Lip, Loaded, Target,
    schema::{Kind, Member},
};

const TARGETS: [Target; 5] = [Target::LE64, Target::BE64, Target::LE32, Target::BE32, Target::I686];

#[track_caller]
fn reloaded<T: Lip>(value: &T) -> Loaded<T> {
    lip::load(lip::to_bytes(value).unwrap()).unwrap()
}

/// The bytes on disk of a value that owns nothing, with which its unit ends.
fn written<T: Lip>(value: &T) -> Vec<u8> {
    let unit = lip::to_bytes(value).unwrap();
    unit[unit.len() - size_of::<T>()..].to_vec()
}

fn members<T: Lip>() -> &'static [Member] {
    let Kind::Struct(it) = T::TYPE.kind() else { panic!("{} is no struct", T::TYPE) };
    it.members()
}

fn offsets<T: Lip>(target: Target) -> Vec<usize> {
    let Kind::Struct(it) = T::TYPE.kind() else { panic!("{} is no struct", T::TYPE) };
    it.offsets(target).map(|(_, offset)| offset).collect()
}

/// The size and the alignment.
fn layout<T: Lip>(target: Target) -> (usize, usize) {
    let layout = T::TYPE.layout(target);
    (layout.size, layout.align)
}
