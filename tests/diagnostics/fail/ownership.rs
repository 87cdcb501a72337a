//! Safe code cannot move a loaded value out, take `&mut` to it, or keep it beyond its memory.

use lip::{Array, Lip, Loaded, Lock, Mut, Reader, Ref, Storage, UnitId};

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Mesh {
    indices: Array<u16>,
    lods: Array<u16>,
}

fn move_out(loaded: Loaded<Mesh>, lock: Lock<Mesh>, edit: Mut<'_, Mesh>) {
    drop(loaded.indices);
    drop(lock.indices);
    drop(edit.indices);
}

fn move_out_of_storage(storage: &Storage, reader: &Reader, mesh: Ref<Mesh>) {
    drop(storage.get(mesh).unwrap().indices);
    drop(reader.get(mesh).unwrap().indices);
}

fn take_mut(mut loaded: Loaded<Mesh>, mut lock: Lock<Mesh>, mut edit: Mut<'_, Mesh>) {
    std::mem::take(&mut loaded.indices);
    std::mem::take(&mut lock.indices);
    std::mem::take(&mut edit.indices);
}

fn take_mut_in_storage(storage: &mut Storage, reader: &mut Reader, mesh: Ref<Mesh>) {
    std::mem::take(&mut storage.get(mesh).unwrap().indices);
    std::mem::take(&mut reader.get(mesh).unwrap().indices);
}

fn outlive_loaded(loaded: Loaded<Mesh>) -> &'static [u16] {
    &loaded.indices
}

fn outlive_lock(lock: Lock<Mesh>) -> &'static [u16] {
    &lock.indices
}

fn outlive_reader(reader: Reader, mesh: Ref<Mesh>) -> &'static Mesh {
    reader.get(mesh).unwrap()
}

fn outlive_edit(mut loaded: Loaded<Mesh>) -> &'static mut [u16] {
    loaded.edit().into_member(|it| it.indices).as_mut_slice()
}

fn read_across_changes(storage: &mut Storage, mesh: Ref<Mesh>, unit: UnitId) -> u16 {
    let read = storage.get(mesh).unwrap();
    let _ = storage.defragment(1);
    let _ = storage.unload(unit);
    let _ = storage.edit(mesh);
    read.indices[0]
}

fn split(mut edit: Mut<'_, Mesh>) {
    let indices = edit.member(|it| it.indices);
    let lods = edit.member(|it| it.lods);
    drop((indices, lods));
}

fn split_elements(mut indices: Mut<'_, Array<u16>>) {
    drop((indices.at(0), indices.at(0)));
}

fn read_while_editing(mut edit: Mut<'_, Mesh>) -> u16 {
    let read = &edit.indices[0];
    edit.member(|it| it.indices).at(0).set(1);
    *read
}

fn main() {}
