//! An archive: opened, verified, rewritten, mounted twice, and all of it loaded.

use crate::{MOST_FRAMES, everything::Everything, ok, samples};
use lip::{Compression, Language, Ref, Storage, Target, UnitWriter};
use lip_pack::{ArchiveOptions, ArchiveWriter};
use lip_stream::{
    Archive, Budget, Loader, Priority, Scheduler,
    archive::{Deletion, ListedItem, LoadList},
};
use lip_tools::{Check, OpenOptions, Output, Rewrite};
use std::{fs, path::Path, sync::LazyLock, time::Duration};

const STABLE_VERSION: u8 = 2;

/// The files of an archive in the stable layout. An input of that version replaces the first.
static STABLE: LazyLock<Vec<Vec<u8>>> =
    LazyLock::new(|| files(Compression::None, ArchiveOptions::new().stable()));

fn settle(loader: &mut Loader) {
    let is_done = (0..MOST_FRAMES).any(|_| {
        loader.update(Budget::UNLIMITED);
        loader.scheduler().advance(Duration::from_secs(1));
        loader.is_idle()
    });
    assert!(is_done, "the loader does not come to rest");
}

/// Verifies, checks and salvages the archive, whether or not it opens.
fn use_the_tools(path: &Path) -> Option<()> {
    let build = ok(OpenOptions::new().salvage().open([path]))?;
    _ = build.verify(&|_| ());
    ok(Check::new().budget(1).run(&build));
    let output = Output::claim(path.with_file_name("salvaged.lipa")).unwrap();
    ok(Rewrite::new().salvage().write(&build, output)).map(drop)
}

pub fn run(input: &[u8]) -> Option<()> {
    let mut bytes = input.to_vec();
    let checksum = crc32fast::hash(bytes.get(8..40)?);
    bytes[4..8].copy_from_slice(&checksum.to_le_bytes());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fuzz.lipa");
    fs::write(&path, &bytes).unwrap();
    if bytes[8] == STABLE_VERSION {
        for (number, segment) in STABLE.iter().enumerate().skip(1) {
            fs::write(path.with_added_extension(number.to_string()), segment).unwrap();
        }
    }
    use_the_tools(&path);
    let archive = ok(Archive::open(&path))?;

    let storage = Storage::with_capacity(1 << 18);
    let mut loader = Loader::with_scheduler(storage, Scheduler::with_virtual_clock());
    loader.mount(archive.clone());
    let contents = archive.contents();
    let units = contents.units.iter();
    let ids: Vec<_> = units.flat_map(|unit| unit.head().items().map(|item| item.id)).collect();
    let lists = contents.lists.iter().map(|list| loader.load_list(&list.name, Priority::default()));
    let mut loads: Vec<_> = lists.collect();
    settle(&mut loader);
    loads.extend(ids.iter().map(|&id| loader.load_all([id], Priority::default())));
    loader.mount(archive.clone());
    loader.set_language(Language::new("fr"), None);
    settle(&mut loader);
    for file in contents.files.iter().filter_map(|file| loader.file(&file.name)) {
        ok(loader.scheduler().read_blocking(file.request()));
    }
    let items = ids.iter().filter_map(|&id| loader.storage().get(Ref::<Everything>::from_id(id)?));
    let read = items.map(Everything::read_all).count();
    loader.take_errors().into_iter().for_each(|error| _ = ok::<(), _>(Err(error)));
    assert!(loads.iter().all(|load| !load.is_loading()));
    drop(loads);
    settle(&mut loader);
    assert!(loader.storage().is_empty());
    (read > 0).then_some(())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let plain = [Compression::None, Compression::Lz4].map(|it| files(it, ArchiveOptions::new()));
    plain.iter().chain([&*STABLE]).map(|files| with_raw_contents(files[0].clone())).collect()
}

/// The files of a sample archive, in order.
fn files(compression: Compression, options: ArchiveOptions) -> Vec<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("seed.lipa");
    let id = |name| Ref::<Everything>::named(name).id();
    let unit = samples::several(UnitWriter::new(Target::HOST).compression(compression).strip());
    let mut archive = ArchiveWriter::create(&path, options.sector_size(1)).unwrap();
    let number = archive.add_unit("a.lip", None, &*unit, unit.len() as u64).unwrap();
    if compression == Compression::Lz4 {
        archive.add_unit("a.lip", None, &*unit, unit.len() as u64).unwrap();
    } else {
        let (unit, french) = (samples::single(2, Target::HOST), Some(Language::new("fr")));
        archive.add_unit("b.fr.lip", french, &*unit, unit.len() as u64).unwrap();
    }
    archive.add_file("music/theme.ogg", &b"OggS"[..]).unwrap();
    let items = ["first", "next", "it"].map(|name| ListedItem::new(id(name), 900));
    archive.add_list(LoadList::new("first", vec![id("first")]), &items, &[number]);
    archive.delete_item(Deletion::new(id("gone"), "gone", None));
    archive.delete_file("gone.ogg");
    archive.finish().unwrap();
    let segments = (1..).map(|number| path.with_added_extension(number.to_string()));
    [path.clone()].into_iter().chain(segments).map_while(|path| fs::read(path).ok()).collect()
}

/// The same first file with a table of contents that is stripped and not compressed, so that
/// mutations reach its values.
fn with_raw_contents(mut file: Vec<u8>) -> Vec<u8> {
    let [start, end] = [24, 32].map(|at| u64::from_le_bytes(*file[at..].first_chunk().unwrap()));
    let contents = file.split_off(file.len() - (end - start) as usize);
    let mut raw = UnitWriter::new(Target::HOST).compression(Compression::None).strip();
    raw.copy(&lip::value::UnitReader::from_bytes(contents).unwrap().item(0).unwrap()).unwrap();
    let raw = raw.into_bytes().unwrap();
    file[32..40].copy_from_slice(&(start + raw.len() as u64).to_le_bytes());
    [file, raw].concat()
}
