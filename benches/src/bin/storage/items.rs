//! The items that the measures load.

use lip::{Block, Compression, Lip, Ref, Target, UnitWriter};

/// A small item with no pointer.
#[derive(Lip, Clone, Copy)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Marker {
    position: [f32; 3],
    pub(crate) number: u32,
}

impl Marker {
    pub(crate) fn new(number: usize) -> Self {
        Self { position: [number as f32; 3], number: number as u32 }
    }
}

/// A raw, stripped unit of `count` markers, and a reference to each.
pub(crate) fn markers(prefix: &str, count: usize) -> (Vec<u8>, Vec<Ref<Marker>>) {
    let mut unit = UnitWriter::new(Target::HOST).compression(Compression::None).strip();
    let references =
        (0..count).map(|i| unit.add(&format!("{prefix}/{i}"), &Marker::new(i)).unwrap()).collect();
    (unit.into_bytes().unwrap(), references)
}

pub(crate) type Plain = Block<16>;
lip::register!(Plain);

/// A unit of one item of `size` bytes, all of them `number`'s lowest, and a reference to it.
pub(crate) fn plain(number: usize, size: usize) -> (Vec<u8>, Ref<Plain>) {
    let mut unit = UnitWriter::new(Target::HOST).strip();
    let reference = unit.add(&number.to_string(), &Plain::from(vec![number as u8; size])).unwrap();
    (unit.into_bytes().unwrap(), reference)
}

/// Checks an item from [`plain`] at both ends, and every 4 KiB between.
pub(crate) fn check_plain(item: &Plain, number: usize, size: usize) {
    assert_eq!(item.len(), size);
    assert!(item.iter().step_by(4096).chain(item.last()).all(|&byte| byte == number as u8));
}
