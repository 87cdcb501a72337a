//! A source for one of the cooker's importers, which its first byte chooses.

use crate::{ok, sources};
use lip_cook::SingleFile;
use std::{fs, panic, sync::Once};

const NAMES: [&str; 4] = ["a.gltf", "a.png", "a.tga", "a.vox"];

pub fn run(input: &[u8]) -> Option<()> {
    // A panic in another crate's decoder fails its step, as it should. One in LIP is a finding.
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !panic.location().is_some_and(|it| it.file().contains("registry")) {
                usual(panic);
            }
        }));
    });
    let ((&kind, bytes), folder) = (input.split_first()?, tempfile::tempdir().unwrap());
    let path = folder.path().join(NAMES[usize::from(kind) % NAMES.len()]);
    fs::write(&path, bytes).unwrap();
    let settings = "gltf.tangents = 'always'\ntexture = { max-size = 64, quality = 'fast' }";
    let unit = ok(SingleFile::new(path).settings(settings).cook())?.unit.into_bytes().unwrap();
    let head = lip::UnitHead::parse(&unit, unit.len() as u64).unwrap();
    lip::Storage::new(lip::storage::Pool::fitting([&head]), []).unwrap().load_bytes(&unit).unwrap();
    Some(())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds: [(u8, &[u8]); _] = [
        (0, &sources::everything().bytes().into_bytes()),
        (1, &sources::swatch(8, [1, 2, 3, 4])),
        (1, include_bytes!("../../lip-cook/tests/cook/files/etc1s.ktx2")),
        (1, include_bytes!("../../lip-cook/tests/cook/files/uastc.ktx2")),
        (1, &sources::dds(sources::dds_code(b"DXT1"), 0, &[7; 8])),
        (3, &sources::two_towers()),
    ];
    seeds.map(|(kind, bytes)| [&[kind], bytes].concat()).into()
}
