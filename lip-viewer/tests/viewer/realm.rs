//! A game with levels that share art, a patch and a mod.

use crate::user::User;
use lip::{
    Array, Block, FileRef, ItemOptions, Language, Lip, MemoryClass, Ref, SoftRef, Target,
    UnitWriter,
};
use lip_pack::FolderPacker;
use lip_stream::Archive;
use std::{fs, path::Path};

#[derive(Lip, Default)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Thing {
    pub(crate) strength: u32,
    pub(crate) needs: Array<Ref<Thing>>,
    later: Array<SoftRef<Thing>>,
    sounds: Array<FileRef>,
    bulk: Block<16>,
}

fn thing(strength: u32, needs: &[&str], size: usize) -> Thing {
    let needs = needs.iter().map(|name| Ref::named(name)).collect();
    Thing { strength, needs, bulk: vec![7; size].into(), ..Thing::default() }
}

/// The castle alone has the wall and the sign. Both levels have the rock. A later version has a
/// stronger wall and a gate, and lacks the cart.
pub(crate) fn write_folder(folder: &Path, is_later: bool) {
    let mut unit = UnitWriter::new(Target::HOST);
    let castle = thing(1, &["art/wall", "text/sign"], 0);
    unit.add(
        "levels/castle",
        &Thing { sounds: [FileRef::named("music/horn.ogg")].into(), ..castle },
    )
    .unwrap();
    unit.add("levels/mine", &thing(2, &["art/rock"], 0)).unwrap();
    unit.add(
        "menu",
        &Thing { later: [SoftRef::named("levels/castle")].into(), ..Thing::default() },
    )
    .unwrap();
    let gpu = ItemOptions::new().class(MemoryClass::Gpu);
    unit.add_with("art/wall", &thing(if is_later { 45 } else { 30 }, &["art/rock"], 64 << 10), gpu)
        .unwrap();
    unit.add("art/rock", &thing(4, &[], 32 << 10)).unwrap();
    unit.add(if is_later { "art/gate" } else { "art/cart" }, &thing(5, &[], 0)).unwrap();
    for language in ["de", "fr"] {
        let options = ItemOptions::new().language(Language::new(language));
        unit.add_with("text/sign", &thing(6, &[], 0), options).unwrap();
    }
    fs::create_dir_all(folder.join("music")).unwrap();
    unit.save(folder.join("world.lip")).unwrap();
    fs::write(folder.join("music/horn.ogg"), "toot").unwrap();
}

/// Writes the folders `old`, `new` and `mod`, and the archives `game.lipa` and `patch.lipa`.
pub(crate) fn write(root: &Path) {
    write_folder(&root.join("old"), false);
    write_folder(&root.join("new"), true);
    FolderPacker::new().pack(root.join("old"), root.join("game.lipa")).unwrap();
    let game = Archive::open(root.join("game.lipa")).unwrap();
    FolderPacker::new().base(&game).pack(root.join("new"), root.join("patch.lipa")).unwrap();
    let mut unit = UnitWriter::new(Target::HOST);
    unit.add("art/rock", &thing(99, &[], 0)).unwrap();
    fs::create_dir(root.join("mod")).unwrap();
    unit.save(root.join("mod/rock.lip")).unwrap();
}

pub(crate) fn open(mounts: &[&str]) -> User {
    User::mounting(mounts, write)
}

/// The strength of the item `name`, as the tools read it from these mounts beside `path`.
pub(crate) fn strength(path: &Path, mounts: &[&str], name: &str) -> u32 {
    let build = lip_tools::OpenOptions::new().open(mounts.iter().map(|it| path.with_file_name(it)));
    let item =
        lip_tools::ItemReader::default().read(build.unwrap().find(name).unwrap()[0]).unwrap();
    item.value().unwrap().load::<Thing>().unwrap().strength
}
