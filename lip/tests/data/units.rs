//! How `UnitWriter` packs and saves items.

use crate::everything::{Everything, Triangles};
use lip::{
    Block, Compression, ErrorKind, ItemOptions, Language, MemoryClass, Ref, Storage, Target,
    UnitHead, UnitWriter,
    value::{OwnedValue, UnitItem},
};
use std::fs;

fn head(unit: &[u8]) -> UnitHead {
    UnitHead::parse(unit, unit.len() as u64).unwrap()
}

fn noise(len: usize) -> Block<16> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..len).map(|_| rng.u8(..)).collect()
}

#[test]
fn a_block_holds_whole_small_items_of_one_class_or_a_slice_of_a_large_one() {
    let mut unit = UnitWriter::new(Target::HOST).block_size(256);
    let gpu = ItemOptions::new().class(MemoryClass::Gpu);
    unit.add("a", &noise(100)).unwrap();
    unit.add_with("on the gpu", &noise(10), gpu).unwrap();
    unit.add("large", &noise(600)).unwrap();
    unit.add("b", &noise(100)).unwrap();
    unit.add("c", &noise(100)).unwrap();
    let head = head(&unit.into_bytes().unwrap());
    assert_eq!(
        head.items().map(|item| item.name.unwrap()).collect::<Vec<_>>(),
        ["large", "a", "b", "c", "on the gpu"]
    );
    assert_eq!(
        head.blocks().map(|block| block.raw_size).collect::<Vec<_>>(),
        [256, 256, 104, 244, 116, 26]
    );
}

#[test]
fn every_codec_loads_and_is_used_only_where_it_pays() {
    let codecs = [
        Compression::Lz4,
        #[cfg(feature = "lz4-hc")]
        Compression::Lz4Hc,
        #[cfg(feature = "zstd")]
        Compression::Zstd,
    ];
    let items = [noise(300_000), vec![0; 300_000].into(), noise(1000).repeat(300).into()];
    for (codec, (i, item)) in
        codecs.into_iter().flat_map(|codec| items.iter().enumerate().map(move |it| (codec, it)))
    {
        let mut unit = UnitWriter::new(Target::HOST).compression(codec);
        unit.add("it", item).unwrap();
        let unit = unit.into_bytes().unwrap();
        assert!(
            head(&unit).blocks().all(|block| (block.stored_size == block.raw_size) == (i == 0)),
            "{codec:?}"
        );
        assert!(*lip::load::<Block<16>>(unit).unwrap() == *item);
    }
}

#[test]
fn the_same_input_gives_the_same_bytes_even_after_a_failed_add() {
    let write = |fail: bool| {
        let mut unit = UnitWriter::new(Target::HOST).intern_strings();
        for seed in 0..20 {
            if fail {
                let triangles = Triangles { vertex_count: 0, indices: [1].into() };
                let error = unit
                    .add(
                        &format!("item {seed}"),
                        &Everything { triangles, ..Everything::random(99) },
                    )
                    .unwrap_err();
                assert_eq!(
                    error.to_string(),
                    format!(
                        "item \"item {seed}\": Everything.triangles: index 1 is outside 0 vertices"
                    )
                );
            }
            unit.add(&format!("item {seed}"), &Everything::random(seed)).unwrap();
        }
        unit.into_bytes().unwrap()
    };
    assert!(write(false) == write(true));
}

#[test]
fn a_stripped_unit_has_no_names_and_loads_the_same() {
    let mut unit = UnitWriter::new(Target::HOST).strip();
    let it = unit.add("a secret name", &Everything::random(1)).unwrap();
    let unit = unit.into_bytes().unwrap();
    assert!(!unit.windows(6).any(|bytes| bytes == b"secret" || bytes == b"Everyt"));
    let mut storage = Storage::with_capacity(1 << 16);
    storage.load_bytes(&unit).unwrap();
    assert_eq!(
        storage.get(it).unwrap().read_all(),
        crate::round_trip(&Everything::random(1)).read_all()
    );
    assert_eq!(storage.name_of(it), None);
}

#[test]
fn an_empty_unit_loads() {
    let mut storage = Storage::with_capacity(0);
    let unit = storage.load_bytes(&UnitWriter::new(Target::HOST).into_bytes().unwrap()).unwrap();
    assert!(storage.is_loaded(unit) && storage.is_empty());
}

#[test]
fn a_failed_save_leaves_nothing_behind_and_can_be_tried_again() {
    let folder = tempfile::tempdir().unwrap();
    let (taken, path) = (folder.path().join("taken"), folder.path().join("castle.lip"));
    fs::create_dir(&taken).unwrap();
    fs::write(&path, "old").unwrap();
    let mut unit = UnitWriter::new(Target::HOST);
    unit.add("it", &noise(10)).unwrap();
    for bad in [taken, folder.path().join("absent/castle.lip")] {
        let error = unit.save(&bad).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::Io(_)));
        assert_eq!(error.file(), bad.to_str());
    }
    unit.save(&path).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    let mut storage = Storage::with_capacity(1024);
    storage.load_file(&path).unwrap();
    assert_eq!(storage.get(Ref::named("it")), Some(&noise(10)));
}

#[test]
#[cfg(unix)]
fn saving_keeps_a_link_and_the_permissions_of_the_old_file() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (link, file) = (folder.path().join("link.lip"), folder.path().join("file.lip"));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    UnitWriter::new(Target::HOST).save(&link).unwrap();
    assert!(link.is_symlink() && fs::read(&file).unwrap().starts_with(b"\x89LIP"));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn saving_replaces_a_file_that_is_open_and_its_reader_keeps_the_old_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file.lip");
    fs::write(&path, "old").unwrap();
    let reader = fs::File::open(&path).unwrap();
    UnitWriter::new(Target::HOST).save(&path).unwrap();
    assert!(fs::read(&path).unwrap().starts_with(b"\x89LIP"));
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_copy_with_options_is_what_adding_with_them_writes() {
    let options = ItemOptions::new().class(MemoryClass::Gpu).transient(true);
    let (mut added, mut copied) = (UnitWriter::new(Target::BE32), UnitWriter::new(Target::BE32));
    for (tag, value) in [("en", noise(10)), ("fr", noise(20))] {
        let options = options.language(Language::new(tag));
        added.add_with("voice", &value, options).unwrap();
        let item = UnitItem::new("voice", OwnedValue::of(&value).unwrap());
        copied.copy_with(&item, options).unwrap();
        let again = copied.copy_with(&item, options).unwrap_err();
        assert!(matches!(again.kind(), ErrorKind::DuplicateItem));
    }
    let files = copied.into_files().unwrap();
    assert_eq!((files.len(), files), (3, added.into_files().unwrap()));
}
