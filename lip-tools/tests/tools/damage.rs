//! Random archives, damaged at random and then rewritten in every way.

use crate::game::{FRENCH, Game, Thing, heavy, id, noise};
use fastrand::Rng;
use lip::{Compression, ItemId, Language, Target, UnitWriter, schema::Schema, value::OwnedValue};
use lip_pack::{ArchiveOptions, ArchiveWriter};
use lip_stream::{
    Archive,
    archive::{Deletion, ListedItem, LoadList, Section},
};
use lip_tools::{Build, Extract, ItemReader, OpenOptions, Output, Rewrite};
use std::{collections::BTreeMap, fs, io::Read};

const LATER_SECTION: &[u8] = b"\x63\0\x01\0\x0d\0\0\0of the future";

/// What an archive is meant to hold.
#[derive(Clone, Default, PartialEq, Debug)]
struct Truth {
    items: BTreeMap<(ItemId, Option<Language>), Vec<u8>>,
    files: BTreeMap<String, Vec<u8>>,
}

/// `unit` with a section that it may skip, of a kind that this release does not know.
fn with_later_section(unit: &[u8]) -> Vec<u8> {
    let word = |at: usize| u32::from_le_bytes(*unit[at..].first_chunk().unwrap()) as usize;
    let (head_size, mut end) = (word(12), 24);
    while end + 8 <= head_size && unit[end] != 0 {
        end += 8 + word(end + 4);
    }
    let mut head = [&unit[..end], LATER_SECTION].concat();
    head.resize(head.len().next_multiple_of(16), 0);
    let size = head.len();
    head[12..16].copy_from_slice(&(size as u32).to_le_bytes());
    head[16..24].copy_from_slice(&((unit.len() - head_size + size) as u64).to_le_bytes());
    let checksum = crc32fast::hash(&head[8..]);
    head[4..8].copy_from_slice(&checksum.to_le_bytes());
    [&head, &unit[head_size..]].concat()
}

/// Another `build` of one `seed` has the same sizes, and other values.
fn write_archive(game: &Game, folder: &str, seed: u64, build: u32) -> Truth {
    let (mut rng, mut truth) = (Rng::with_seed(seed), Truth::default());
    let mut options = ArchiveOptions::default();
    options.sector_size = rng.choice([1, 64, 2048]).unwrap();
    options.segment_size = rng.choice([4096, 16384, 1 << 20]).unwrap();
    let options = if rng.bool() { options.stable() } else { options };
    let mut out = ArchiveWriter::create(game.path(folder).join("game.lipa"), options).unwrap();
    let sizes: Vec<_> = (0..12).map(|_| rng.usize(..3000)).collect();
    let (mut numbers, mut listed) = (Vec::new(), Vec::new());
    for unit in 0..rng.usize(1..6) {
        let language = (rng.u8(..4) == 0).then_some(FRENCH);
        let mut writer =
            UnitWriter::new(Target::HOST).compression(Compression::None).block_size(2048);
        // Units overlap, so some items have twins.
        for item in rng.choose_multiple(0..sizes.len(), 3) {
            let version = build * 100 + item as u32 + 50 * u32::from(language.is_some());
            let (name, thing) = (format!("item{item}"), heavy(version, &[], sizes[item]));
            writer.add(&name, &thing).unwrap();
            truth
                .items
                .insert((id(&name), language), OwnedValue::of(&thing).unwrap().bytes().into());
            listed.push(ListedItem::new(id(&name), 0));
        }
        let bytes = with_later_section(&writer.into_bytes().unwrap());
        let name = format!("unit{unit}{}.lip", if language.is_some() { ".fr" } else { "" });
        let file = (format!("music/{unit}.ogg"), noise(seed + u64::from(build), rng.usize(..5000)));
        for _ in 0..rng.usize(1..4) {
            numbers.push(out.add_unit(&name, language, &bytes[..], bytes.len() as u64).unwrap());
            out.add_file(&file.0, &file.1[..]).unwrap();
        }
        truth.files.extend([file]);
    }
    listed.push(ListedItem::new(id("elsewhere"), 7));
    out.add_list(LoadList::new("north", vec![listed[0].id]), &listed, &numbers);
    out.delete_item(Deletion::new(id("gone"), "gone", Some(FRENCH)));
    out.delete_file("gone.ogg");
    out.add_section(Section::skippable(99, b"later"));
    out.finish().unwrap();
    truth
}

fn damage(game: &Game, seed: u64, rng: &mut Rng) {
    let (name, mut bytes) = rng.choice(game.files("in")).unwrap();
    let at = rng.usize(..bytes.len().max(1));
    match rng.u8(..8) {
        0 => bytes.truncate(at),
        1 => bytes.push(0),
        2 => {
            write_archive(game, "other", seed, 2);
            bytes = game.files("other").remove(&name).unwrap_or_default();
        }
        3 | 4 => bytes.iter_mut().skip(at).take(rng.usize(..3000)).for_each(|it| *it = 0),
        _ => bytes.iter_mut().skip(at).take(1).for_each(|it| *it ^= 1 << rng.u8(..8)),
    }
    game.write(&format!("in/{name}"), bytes);
}

/// All that verifies in `build`.
fn truth_of(build: &Build) -> Truth {
    assert!(
        build
            .verify(&|_| ())
            .files
            .iter()
            .flat_map(|it| &it.errors)
            .all(|it| it.contains("No such file"))
    );
    let (mut truth, mut reader) = (Truth::default(), ItemReader::default());
    for item in build.items() {
        let value = reader.read(item).unwrap().value().unwrap().to_target(Target::HOST).unwrap();
        truth.items.insert((item.id(), item.language()), value.bytes().into());
    }
    for file in build.files() {
        let bytes = truth.files.entry(file.entry().name.clone()).or_default();
        file.open().unwrap().read_to_end(bytes).unwrap();
    }
    truth
}

impl Truth {
    fn is_part_of(&self, all: &Self) -> bool {
        self.items.iter().all(|(key, it)| all.items.get(key) == Some(it))
            && self.files.iter().all(|(key, it)| all.files.get(key) == Some(it))
    }
}

/// All of an archive's table but its offsets and sizes.
fn shape(archive: &Archive) -> impl PartialEq + std::fmt::Debug + use<> {
    let it = archive.contents().clone();
    let units: Vec<_> =
        it.units.iter().map(|it| (it.name.clone(), it.language, it.copies.len())).collect();
    let files: Vec<_> = it.files.iter().map(|it| (it.name.clone(), it.copies.len())).collect();
    let lists: Vec<_> = it
        .lists
        .iter()
        .map(|list| {
            (
                list.name.clone(),
                list.roots.clone(),
                it.items_of(list).map(|it| it.id).collect::<std::collections::BTreeSet<_>>(),
                list.items.clone(),
            )
        })
        .collect();
    (
        units,
        files,
        lists,
        it.deleted_items,
        it.deleted_files,
        it.unknown_sections,
        ArchiveOptions::like(archive.header()),
    )
}

#[derive(Default, Debug)]
struct Outcomes {
    mended: usize,
    refused: usize,
    salvaged: usize,
}

fn rewrite_in_every_way(seed: u64, outcomes: &mut Outcomes) {
    let (game, mut rng) = (Game::new(), Rng::with_seed(!seed));
    let truth = write_archive(&game, "in", seed, 1);
    let before = Archive::open(game.path("in/game.lipa")).map(|it| shape(&it)).unwrap();
    let damage_count = rng.usize(..4);
    (0..damage_count).for_each(|_| damage(&game, seed, &mut rng));
    // If the table is from the other build, that is the one that is left.
    let other = write_archive(&game, "other", seed, 2);
    let other_id = Archive::open(game.path("other/game.lipa")).unwrap().contents().build_id();
    let schema = std::sync::Arc::new(Schema::of::<Thing>().unwrap());
    let options = OpenOptions::new().schema(schema.clone());
    let Ok(build) = options.clone().salvage().open([game.path("in/game.lipa")]) else { return };
    let source = build.sources().next().unwrap();
    let truth = if source.archive().is_some_and(|it| it.contents().build_id() == other_id) {
        other
    } else {
        truth
    };
    let is_intact = build.verify(&|_| ()).is_intact();
    assert!(is_intact || damage_count > 0, "seed {seed}");

    let (&key, _) = rng.choice(&truth.items).unwrap();
    let new = OwnedValue::of(&heavy(7, &[], rng.usize(..9000))).unwrap();
    let mut edited = truth.clone();
    edited.items.insert(key, new.bytes().into());
    let ways = [
        (Rewrite::new(), &truth),
        (Rewrite::new().edit(key.0, key.1, new), &edited),
        (Rewrite::new().target(Target::BE32), &truth),
        (Rewrite::new().compression(Compression::Balanced).block_size(500), &truth),
        (Rewrite::new().strip(), &truth),
        (Rewrite::new().migrate(schema), &truth),
    ];
    for (number, (way, expected)) in ways.into_iter().enumerate() {
        for (way, salvages) in [(way.clone(), false), (way.salvage(), true)] {
            let path = game.path(&format!("out{number}-{salvages}/game.lipa"));
            let Ok(done) = way.write(&build, Output::claim(&path).unwrap()) else {
                assert!(!is_intact && !path.exists(), "seed {seed}, way {number}");
                outcomes.refused += 1;
                continue;
            };
            let output = options.open([&path]).unwrap();
            let found = truth_of(&output);
            assert!(found.is_part_of(expected), "seed {seed}, way {number}");
            assert!(
                is_intact || done.mended.len() + done.lost.len() > 0,
                "seed {seed}, way {number}"
            );
            if done.lost.is_empty() {
                assert!(found == *expected, "seed {seed}, way {number}");
                assert_eq!(
                    shape(&Archive::open(&path).unwrap()),
                    before,
                    "seed {seed}, way {number}"
                );
            }
            let output = output.sources().next().unwrap();
            for unit in (0..output.contents().units.len()).filter(|_| is_intact) {
                let head = output.open_unit(unit).unwrap().head().clone();
                assert!(head.as_bytes().windows(LATER_SECTION.len()).any(|it| it == LATER_SECTION));
            }
            outcomes.mended += usize::from(!done.mended.is_empty() && !salvages);
            outcomes.salvaged += usize::from(!done.lost.is_empty());
        }
    }
    for (folder, extract) in [("loose", Extract::new()), ("salvaged", Extract::new().salvage())] {
        fs::create_dir(game.path(folder)).unwrap();
        let done = extract.write(&build, game.path(folder)).unwrap();
        if source.archive().is_some() {
            let found = truth_of(&Build::open(game.path(folder)).unwrap());
            assert!(found.is_part_of(&truth), "seed {seed}");
            assert!(found == truth || done.failed.len() + done.lost.len() > 0, "seed {seed}");
        }
    }
}

#[test]
fn damage_is_mended_or_reported_and_never_verifies_as_other_data() {
    let seeds = std::env::var("LIP_MODEL_SEEDS").map_or(60, |it| it.parse().unwrap());
    let mut outcomes = Outcomes::default();
    (0..seeds).for_each(|seed| rewrite_in_every_way(seed, &mut outcomes));
    assert!(outcomes.mended > 0 && outcomes.refused > 0 && outcomes.salvaged > 0, "{outcomes:?}");
}

#[test]
fn a_unit_whose_copies_are_damaged_in_different_blocks_is_put_together() {
    let (game, mut unit) = (Game::new(), UnitWriter::new(Target::HOST).block_size(4096));
    (0..2).for_each(|n| _ = unit.add(&format!("item{n}"), &heavy(n, &[], 3000)).unwrap());
    let unit = unit.into_bytes().unwrap();
    let mut out = ArchiveWriter::create(game.path("game.lipa"), ArchiveOptions::default()).unwrap();
    (0..2).for_each(|_| _ = out.add_unit("a.lip", None, &unit[..], unit.len() as u64).unwrap());
    let copies = out.finish().unwrap().1.units[0].copies.clone();
    let intact = fs::read(game.path("game.lipa")).unwrap();
    let mut bytes = intact.clone();
    bytes[copies[0] as usize + unit.len() - 1] ^= 1;
    bytes[copies[1] as usize + unit.len() - 4000] ^= 1;
    game.write("game.lipa", bytes);

    let output = Output::claim(game.path("game.lipa")).unwrap();
    let done = Rewrite::new().write(&game.open(&["game.lipa"]), output).unwrap();
    assert_eq!(done.mended.len(), 2);
    assert!(fs::read(game.path("game.lipa")).unwrap() == intact);
}

#[test]
fn an_archive_with_no_table_gives_the_units_of_all_its_segments_and_cannot_be_saved() {
    let (game, mut options) = (Game::new(), ArchiveOptions::default());
    (0..6).for_each(|n| {
        game.save(&format!("in/{n}.lip"), [(format!("item{n}"), heavy(n, &[], 3000))])
    });
    options.segment_size = 6144;
    game.pack(lip_pack::FolderPacker::new().archive_options(options), "in", "out/game.lipa");
    let (last, _) = game.files("out").pop_last().unwrap();
    fs::remove_file(game.path("out").join(last)).unwrap();

    let build = OpenOptions::new().salvage().open([game.path("out/game.lipa")]).unwrap();
    let error = Rewrite::new()
        .salvage()
        .write(&build, Output::claim(game.path("x.lipa")).unwrap())
        .unwrap_err();
    assert!(error.to_string().contains("table of contents is lost"), "{error}");
    Extract::new().salvage().write(&build, game.path("loose")).unwrap();
    assert!(game.open(&["loose"]).items().len() >= 5);
}
