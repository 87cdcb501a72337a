//! The files that the measures load.

use lip::{Array, Lip, Ref, Target, UnitWriter};
use lip_benches::Rng;
use lip_pack::FolderPacker;
use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
};
use tempfile::TempDir;

/// How many leaves one item of a level refers to, and one unit has.
const GROUP: usize = 1000;

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Node {
    pub(crate) version: u32,
    needs: Array<Ref<Node>>,
    data: Array<u8>,
}

impl Node {
    pub(crate) fn leaf(version: u32) -> Self {
        Self { version, needs: Array::default(), data: vec![7; 32].into() }
    }

    pub(crate) fn needing(names: impl IntoIterator<Item = String>) -> Self {
        Self { needs: names.into_iter().map(|name| Ref::named(&name)).collect(), ..Self::leaf(1) }
    }
}

pub(crate) fn names(prefix: &str, numbers: Range<usize>) -> impl Iterator<Item = String> {
    numbers.map(move |number| format!("{prefix}/{number}"))
}

pub(crate) fn save(path: &Path, items: impl IntoIterator<Item = (String, Node)>) {
    let mut unit = UnitWriter::new(Target::HOST);
    items.into_iter().for_each(|(name, node)| _ = unit.add(&name, &node).unwrap());
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    unit.save(path).unwrap();
}

pub(crate) fn pack(folder: &Path) -> PathBuf {
    let archive = folder.with_extension("lipa");
    FolderPacker::new().pack(folder, &archive).unwrap();
    archive
}

/// Saves `level`, which leads through its groups to `leaf/0` and so on.
pub(crate) fn save_level(folder: &Path, leaves: usize) {
    let groups = leaves.div_ceil(GROUP);
    for (group, name) in names("group", 0..groups).enumerate() {
        let members = || names("leaf", group * GROUP..leaves.min((group + 1) * GROUP));
        let items = members().map(|name| (name, Node::leaf(1)));
        save(
            &folder.join(format!("{group:05}.lip")),
            items.chain([(name, Node::needing(members()))]),
        );
    }
    save(&folder.join("level.lip"), [("level".into(), Node::needing(names("group", 0..groups)))]);
}

/// An archive of a level with very many small items.
pub(crate) struct LargeLevel {
    pub(crate) leaves: usize,
    pub(crate) archive: PathBuf,
    pub(crate) folder: TempDir,
}

impl LargeLevel {
    pub(crate) fn cook(leaves: usize) -> Self {
        let folder = TempDir::new().unwrap();
        save_level(&folder.path().join("level"), leaves);
        Self { leaves, archive: pack(&folder.path().join("level")), folder }
    }

    /// A pool that holds all of it.
    pub(crate) fn pool(&self) -> usize {
        self.leaves * 200 + (1 << 20)
    }
}

/// Saves `level`, which refers to props of 30 kB an item. Each is a unit with a mesh and a material,
/// which refers to two textures. The data is noise in half of each byte's bits, in short runs.
pub(crate) fn save_props(folder: &Path, items: usize) {
    let (props, mut rng) = (items / 5, Rng::new(1));
    for (number, prop) in names("prop", 0..props).enumerate() {
        let mut bulk = |size: usize| {
            let runs = (0..size / 8).map(|_| match rng.bits() {
                bits if bits % 3 == 0 => [0; 8],
                bits => (bits & 0x0f0f_0f0f_0f0f_0f0f).to_le_bytes(),
            });
            Node { data: runs.flatten().collect(), ..Node::leaf(1) }
        };
        let [mesh, material, colour, normal] =
            ["mesh", "material", "colour", "normal"].map(|part| format!("{prop}/{part}"));
        let items = [
            (prop, Node::needing([mesh.clone(), material.clone()])),
            (material, Node::needing([colour.clone(), normal.clone()])),
            (mesh, bulk(20_000)),
            (colour, bulk(65_000)),
            (normal, bulk(65_000)),
        ];
        save(&folder.join(format!("{number:05}.lip")), items);
    }
    save(&folder.join("level.lip"), [("level".into(), Node::needing(names("prop", 0..props)))]);
}
