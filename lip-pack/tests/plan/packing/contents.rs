//! What goes into a planned archive, and what is refused.

use super::game::{Data, Game, Model, assert_whole, drive, noise};
use lip::{Array, Compression, ItemOptions, Language, Ref, SoftRef, Target, UnitWriter};
use lip_pack::{Dangling, FolderPacker, PackError, RegionRoots, Regions};
use lip_stream::{Archive, Mount, Priority};
use std::fs;

fn data(seed: u64) -> Data {
    noise(seed, 10_000).into()
}

fn refusal(game: &Game) -> PackError {
    let error = game.packer().pack(game.folder(), game.path("refused.lipa")).unwrap_err();
    assert!(!game.path("refused.lipa").exists());
    error
}

/// A level with one part, and one extra that only a `SoftRef` names.
fn small_game() -> Game {
    let mut game = Game::empty();
    game.save("level.lip", |unit| {
        let parts = [unit.add("part", &data(1)).unwrap()].into();
        unit.add("extra", &data(2)).unwrap();
        unit.add(
            "level",
            &Model { parts, extras: [SoftRef::named("extra")].into(), models: Array::default() },
        )
        .unwrap();
    });
    game.regions.regions.push(RegionRoots::new("start", ["Level"]));
    game
}

#[test]
fn what_no_region_needs_is_packed_once_and_loads_only_on_request() {
    let game = small_game();
    game.save("spare.lip", |unit| _ = unit.add("spare", &data(3)).unwrap());
    let packed = game.pack(&game.packer().budget(1 << 30), "game.lipa");
    assert_eq!(packed.contents.units.iter().map(|it| it.head().items().len()).sum::<usize>(), 4);

    let mut loader = game.loader("game.lipa", drive());
    let start = loader.load_list("start", Priority::Normal);
    loader.wait(&start).unwrap();
    assert_eq!(loader.storage().len(), 2);
    for (name, seed) in [("extra", 2), ("spare", 3)] {
        let item = loader.load::<Data>(name);
        loader.wait(&item).unwrap();
        assert!(loader.get(&item).unwrap()[..] == data(seed)[..]);
    }
}

#[test]
fn dangling_references_are_refused_with_their_items_and_members() {
    let game = small_game();
    game.pack(&game.packer(), "old.lipa");
    game.save("level.lip", |unit| {
        let (parts, extras) = ([Ref::named("part")].into(), [SoftRef::named("extra")].into());
        unit.add("level", &Model { parts, extras, models: Array::default() }).unwrap();
    });
    let PackError::Dangling(Dangling { first, count: 2, .. }) = refusal(&game) else { panic!() };
    let found: Vec<_> = first.iter().map(|it| [&*it.file, &it.item, &it.member]).collect();
    assert_eq!(found, [["level.lip", "level", "parts[0]"], ["level.lip", "level", "extras[0]"]]);
    assert_eq!(first[0].target, Ref::<Data>::named("part").id());

    let previous = Archive::open(game.path("old.lipa")).unwrap();
    for (packer, output) in
        [(game.packer().previous(&previous), "new.lipa"), (game.packer(), "old.lipa")]
    {
        let message = packer.pack(game.folder(), game.path(output)).unwrap_err().to_string();
        assert!(message.contains("to \"part\"") && message.contains("to \"extra\""), "{message}");
    }
}

#[test]
fn dangling_references_that_are_allowed_are_reported_by_the_names_of_files() {
    let game = Game::empty();
    // As a tool gives them that knows ids alone, so that the unit keeps no name for them.
    let by_id = |name| Ref::from_id(lip::ItemId::new(<Data as lip::Lip>::ID, name)).unwrap();
    let parts = ["title theme", "nowhere at all"].map(by_id).into();
    game.save("level.lip", |unit| {
        _ = unit.add("level", &Model { parts, ..Model::default() }).unwrap()
    });
    fs::create_dir(game.folder().join("music")).unwrap();
    fs::write(game.folder().join("music/title theme.ogg"), "la").unwrap();
    let packed = FolderPacker::new().allow_dangling().pack(game.folder(), game.path("a.lipa"));
    let found = packed.unwrap().dangling.first;
    let names: Vec<_> = found.iter().map(|it| it.target_name.as_deref()).collect();
    assert_eq!(names, [Some("title theme"), None]);
    assert_eq!(game.pack(&game.packer().allow_dangling(), "b.lipa").dangling.first, found);
}

#[test]
fn unknown_roots_and_music_and_twin_regions_are_refused_by_name() {
    let mut game = small_game();
    game.regions.music.push("theme.ogg".into());
    assert!(matches!(refusal(&game), PackError::UnknownMusic { name, .. } if name == "theme.ogg"));
    game.regions = Regions::new([RegionRoots::new("start", ["lvel"])]);
    assert_eq!(refusal(&game).to_string(), "region \"start\": no item is called \"lvel\"");
    game.regions = Regions::new(["start", "Start"].map(|it| RegionRoots::new(it, ["level"])));
    assert!(refusal(&game).to_string().contains("\"start\" and \"Start\" have one name"));
    game.regions.regions[0].weight = -1.0;
    assert!(refusal(&game).to_string().contains("region \"start\" has weight -1"));
}

#[test]
fn a_bucket_has_one_language_and_each_language_loads_its_own() {
    let mut game = Game::empty();
    let languages = [("de", 1), ("fr", 2)].map(|(tag, seed)| (Language::new(tag), seed));
    game.save("level.lip", |unit| {
        for (language, seed) in languages {
            unit.add_with("voice", &data(seed), ItemOptions::new().language(language)).unwrap();
        }
        unit.add("level", &Model { parts: [Ref::named("voice")].into(), ..Model::default() })
            .unwrap();
    });
    game.regions.regions.push(RegionRoots::new("start", ["level"]));
    let packed = game.pack(&game.packer(), "game.lipa");
    let mut units: Vec<_> =
        packed.contents.units.iter().map(|it| (it.language, it.head().items().len())).collect();
    units.sort_unstable();
    assert_eq!(units, [(None, 1), (Some(languages[0].0), 1), (Some(languages[1].0), 1)]);
    for (language, seed) in languages {
        let mut loader = game.loader("game.lipa", drive());
        loader.set_language(language, None);
        let start = loader.load_list("start", Priority::Normal);
        loader.wait(&start).unwrap();
        assert!(loader.storage().get(Ref::<Data>::named("voice")).unwrap()[..] == data(seed)[..]);
    }
}

#[test]
fn music_lies_amid_the_buckets_and_other_raw_files_at_the_inner_edge() {
    let mut game = Game::new();
    fs::create_dir(game.folder().join("music")).unwrap();
    for (name, seed) in [("music/theme.ogg", 1), ("intro.bik", 2)] {
        fs::write(game.folder().join(name), noise(seed, 100_001)).unwrap();
    }
    game.regions.music.push("Music/".into());
    let packed = game.pack(&game.packer().budget(10_000_000), "game.lipa");
    let bytes = fs::read(game.path("game.lipa")).unwrap();
    let [intro, theme] = &packed.contents.files[..] else { panic!() };
    assert_eq!((&*intro.name, intro.copies[0]), ("intro.bik", 2048));
    let start = theme.copies[0] as usize;
    assert!((bytes.len() / 3..bytes.len() * 2 / 3).contains(&start), "{start}");
    assert!(bytes[start..][..100_001] == noise(1, 100_001));
}

#[test]
fn items_keep_their_compression_and_a_stripped_unit_needs_its_schema() {
    let game = Game::empty();
    let save = |name: &str, mut unit: UnitWriter| {
        unit.add(name, &Data::from(vec![0; 100_000])).unwrap();
        unit.save(game.folder().join(format!("{name}.lip"))).unwrap();
    };
    save("raw", UnitWriter::new(Target::HOST).compression(Compression::None));
    save("small", UnitWriter::new(Target::HOST));
    let packed = game.pack(&game.packer(), "game.lipa");
    let blocks = packed.contents.units[0].head().blocks();
    assert_eq!(blocks.map(|it| it.stored_size == it.raw_size).collect::<Vec<_>>(), [true, false]);

    save("bare", UnitWriter::new(Target::HOST).strip());
    let message = refusal(&game).to_string();
    assert!(message.contains("bare.lip") && message.contains("schema"), "{message}");
    let schema = lip::value::UnitReader::open(game.folder().join("raw.lip")).unwrap().schema();
    schema.unwrap().unwrap().save(game.folder().join("bare.schema")).unwrap();
    let packed = game.pack(&game.packer(), "game.lipa");
    let items = packed.contents.units.iter().flat_map(|unit| unit.head().items());
    assert_eq!(items.filter(|item| item.name.is_none()).count(), 1);
}

#[test]
fn a_patch_archive_over_a_planned_one_has_only_the_changed_items() {
    let game = Game::new();
    game.pack(&game.packer().budget(10_000_000), "game.lipa");
    game.export(1);
    let base = Archive::open(game.path("game.lipa")).unwrap();
    let packer = FolderPacker::new().base(&base).regions(&game.regions);
    let patch = packer.pack(game.folder(), game.path("patch.lipa")).unwrap().contents;
    let items: usize = patch.units.iter().map(|unit| unit.head().items().len()).sum();
    assert_eq!((items, patch.lists.len()), (6, 0));

    let mut loader = game.loader("game.lipa", drive());
    loader.mount(Mount::open(game.path("patch.lipa")).unwrap());
    let region = loader.load_list("region 1", Priority::Normal);
    loader.wait(&region).unwrap();
    assert_whole(loader.storage(), 1, 1);
}

#[test]
fn a_regions_file_may_have_comments_and_no_unknown_member() {
    let text = "\u{feff}{\"regions\": [ // one\r\n{\"name\": 1, \"roots\": [\"a\",], \"weight\": 2.5}], \"music\": [\"m\"]}";
    let mut expected = Regions::new([RegionRoots::new("1", ["a"])]);
    (expected.regions[0].weight, expected.music) = (2.5, vec!["m".into()]);
    assert_eq!(Regions::from_json(text.as_bytes()).unwrap(), expected);
    let error = Regions::from_json(text.replace("weight", "wieght").as_bytes()).unwrap_err();
    assert!(error.to_string().contains("unknown field `wieght`"), "{error}");
}
