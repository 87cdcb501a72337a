//! Item types for the storage's tests, and short ways to load them.

use lip::{
    Array, Block, Compression, Error, ErrorKind, Item, Lip, MemoryClass, Ref, Runtime, Shortage,
    SoftRef, Storage, Str, Target, UnitHead, UnitId, UnitWriter, storage::Reservation,
};
use std::sync::Arc;

#[derive(Lip, Debug, Default, PartialEq)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Prop {
    pub(crate) label: Str,
    pub(crate) data: Array<u8>,
    pub(crate) needs: Array<Ref<Prop>>,
    pub(crate) next: SoftRef<Prop>,
    pub(crate) texture: Ref<Texture>,
    pub(crate) state: Runtime<Arc<()>>,
}

#[derive(Lip, Debug)]
#[lip(item, class = Gpu, transient)]
#[repr(C)]
pub(crate) struct Texture {
    pub(crate) texels: Block<4096>,
}

/// Takes exactly as many bytes as it is made with.
pub(crate) type Blob = Block<16>;
lip::register!(Blob);

pub(crate) fn prop(label: &str, needs: &[&str]) -> Prop {
    let needs = needs.iter().map(|name| Ref::named(name)).collect();
    Prop { label: label.into(), data: label.bytes().rev().collect(), needs, ..Prop::default() }
}

pub(crate) fn blob(size: usize) -> Blob {
    (0..size - 16).map(|i| (i ^ size) as u8).collect()
}

pub(crate) fn texture(size: usize) -> Texture {
    Texture { texels: vec![0x7e; size].into() }
}

pub(crate) fn named<T: Item>(name: &str) -> Ref<T> {
    Ref::named(name)
}

pub(crate) fn unit<T: Item>(items: &[(&str, T)]) -> Vec<u8> {
    let mut unit = UnitWriter::new(Target::HOST).compression(Compression::None);
    for (name, item) in items {
        unit.add(name, item).unwrap();
    }
    unit.into_bytes().unwrap()
}

/// A unit of props that are called by their labels.
pub(crate) fn props(labels: &[&str]) -> Vec<u8> {
    unit(&labels.iter().map(|&label| (label, prop(label, &[]))).collect::<Vec<_>>())
}

pub(crate) fn load_blob(storage: &mut Storage, name: &str, size: usize) -> Result<UnitId, Error> {
    storage.load_bytes(&unit(&[(name, blob(size))]))
}

pub(crate) fn label<'a>(storage: &'a Storage, name: &str) -> Option<&'a str> {
    storage.get(named::<Prop>(name)).map(|prop| &*prop.label)
}

pub(crate) fn address<T: Item>(storage: &Storage, name: &str) -> usize {
    std::ptr::from_ref(storage.get(named::<T>(name)).unwrap()).addr()
}

pub(crate) fn used(storage: &Storage) -> usize {
    storage.usage(MemoryClass::Main).used
}

pub(crate) fn head(unit: &[u8]) -> UnitHead {
    UnitHead::parse(unit, unit.len() as u64).unwrap()
}

pub(crate) fn fill(reservation: &Reservation, unit: &[u8]) {
    for block in reservation.blocks() {
        reservation.fill(block.index, &unit[block.offset as usize..][..block.stored_size]).unwrap();
    }
}

pub(crate) fn shortage(result: Result<UnitId, Error>) -> Shortage {
    match result.unwrap_err().kind() {
        ErrorKind::StorageFull(shortage) => *shortage,
        other => panic!("expected a full storage, found: {other}"),
    }
}
