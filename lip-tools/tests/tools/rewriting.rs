//! Folders and archives, written again.

use crate::game::{FRENCH, Game, NewerNote, Note, id, note, read, thing, versions};
use lip::{Lip, Target, schema::Schema, value::OwnedValue};
use lip_pack::{FolderPacker, PackOptions, PlanOptions, RegionPacker, RegionRoots, Regions};
use lip_stream::Archive;
use lip_tools::{Build, Check, Extract, Output, Rewrite};

fn castle() -> Game {
    let game = Game::new();
    game.save("in/levels/a.lip", [("castle", thing(1, &["sign"])), ("sign@fr", thing(2, &[]))]);
    game.write("in/theme.ogg", "la");
    game
}

#[test]
fn a_folder_converts_and_converts_back_and_says_what_it_leaves() {
    let game = castle();
    game.write("in/.notes", "");
    let convert = |from, target, to| {
        Rewrite::new().target(target).write(&game.open(&[from]), Output::claim(game.path(to))?)
    };
    assert_eq!(
        convert("in", Target::BE32, "new/ps3").unwrap().skipped,
        [".notes: its name starts with a dot"]
    );
    assert_eq!(game.open(&["new/ps3"]).target(), Some(Target::BE32));
    convert("new/ps3", Target::HOST, "new/ps3").unwrap();
    assert_eq!(game.files("new/ps3/levels"), game.files("in/levels"));
    assert_eq!(game.files("new/ps3")["theme.ogg"], b"la");
    assert!(
        convert("in", Target::BE32, "in/ps3").unwrap_err().to_string().contains("within the input")
    );
}

#[test]
fn a_folder_with_one_bad_unit_stays_as_it_was() {
    let game = castle();
    let mut bytes = game.files("in/levels")["a.fr.lip"].clone();
    *bytes.last_mut().unwrap() ^= 1;
    game.write("in/levels/a.fr.lip", bytes);
    let before = game.files("in/levels");
    let output = Output::claim(game.path("in")).unwrap();
    assert!(Rewrite::new().strip().write(&game.open(&["in"]), output).unwrap_err().is_damaged());
    assert_eq!(game.files("in/levels"), before);
}

#[test]
fn a_stripped_archive_migrates_with_its_schema_file() {
    let game = Game::new();
    ["a", "b"].iter().for_each(|it| game.write(&format!("in/{it}.lip"), note(it)));
    Schema::of::<Note>().unwrap().save(game.path("in/types.schema")).unwrap();
    game.pack(FolderPacker::new().options(PackOptions::new().strip()), "in", "game.lipa");
    let (newer, output) = (
        std::sync::Arc::new(Schema::of::<NewerNote>().unwrap()),
        Output::claim(game.path("game.lipa")).unwrap(),
    );
    assert_eq!(
        Rewrite::new()
            .migrate(newer.clone())
            .write(&game.open(&["game.lipa"]), output)
            .unwrap()
            .item_count,
        2
    );
    let build = game.open(&["game.lipa"]);
    assert_eq!(build.schema().unwrap().version(Note::ID), newer.version(Note::ID));
    assert!(Check::new().schema(newer).run(&build).unwrap().is_empty());
}

#[test]
fn the_load_lists_follow_a_type_that_is_renamed() {
    #[derive(Lip)]
    #[lip(item)]
    #[repr(C)]
    struct Crate(u8);

    #[derive(Lip)]
    #[lip(alias = "Crate")]
    #[repr(C)]
    struct Chest(u8);

    let (game, mut unit) = (castle(), lip::UnitWriter::new(Target::HOST));
    unit.add("loot", &Crate(1)).unwrap();
    game.write("loot/a.lip", unit.into_bytes().unwrap());
    game.pack(FolderPacker::new().roots(["loot"]), "loot", "game.lipa");
    let output = Output::claim(game.path("game.lipa")).unwrap();
    Rewrite::new()
        .migrate(Schema::of::<Chest>().unwrap())
        .write(&game.open(&["game.lipa"]), output)
        .unwrap();
    let list = Archive::open(game.path("game.lipa")).unwrap().contents().lists[0].clone();
    assert_eq!(
        (list.roots, list.runs.len(), list.items.len()),
        (vec![lip::ItemId::new(Chest::ID, "loot")], 1, 0)
    );
}

#[test]
fn edits_from_many_threads_are_all_kept() {
    let game = castle();
    game.pack(FolderPacker::new(), "in", "game.lipa");
    for path in ["game.lipa", "in", "in/levels/a.lip"].map(|name| game.path(name)) {
        let version = |build: &Build| read(build.item(id("sign"), Some(FRENCH)).unwrap()).version;
        let before = version(&Build::open(&path).unwrap());
        let add_one = || {
            let (output, build) = (Output::claim(&path).unwrap(), Build::open(&path).unwrap());
            let value = OwnedValue::of(&thing(version(&build) + 1, &[])).unwrap();
            Rewrite::new().edit(id("sign"), Some(FRENCH), value).write(&build, output).unwrap();
        };
        std::thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(add_one)));
        assert_eq!(version(&Build::open(&path).unwrap()), before + 8);
    }
}

#[test]
fn a_planned_archive_with_languages_survives_extract_and_pack() {
    let game = castle();
    game.save("in/b.lip", [("voice@fr", thing(3, &[]))]);
    game.save("in/c.lip", [("voice", thing(4, &[]))]);
    let regions = Regions::new([RegionRoots::new("north", ["castle", "voice"])]);
    let packer = RegionPacker::new(&regions).plan_options(PlanOptions::new().effort(0.01));
    packer.pack(game.path("in"), game.path("game.lipa")).unwrap();
    Extract::new().write(&game.open(&["game.lipa"]), game.path("out")).unwrap();
    assert!(game.open(&["out"]).verify(&|_| ()).is_intact());
    packer.pack(game.path("out"), game.path("planned.lipa")).unwrap();
    game.pack(FolderPacker::new(), "out", "plain.lipa");
    for name in ["out", "planned.lipa", "plain.lipa"] {
        assert_eq!(versions(&game.open(&[name])), versions(&game.open(&["in"])));
        assert_eq!(game.play(&[name], "voice"), 3);
    }
}

#[test]
fn the_writers_of_a_folder_and_of_a_file_in_it_take_turns() {
    let game = castle();
    let add_one = |name: &str| {
        let (output, build) = (Output::claim(game.path(name)).unwrap(), game.open(&[name]));
        let version = read(build.item(id("castle"), None).unwrap()).version;
        let value = OwnedValue::of(&thing(version + 1, &["sign"])).unwrap();
        Rewrite::new().edit(id("castle"), None, value).write(&build, output).unwrap();
    };
    std::thread::scope(|scope| {
        for name in ["in", "in/levels", "in/levels/a.lip"].repeat(5) {
            scope.spawn(move || add_one(name));
        }
    });
    assert_eq!(versions(&game.open(&["in"]))["castle"], 16);
}

#[test]
fn a_migration_leaves_a_raw_file_that_only_has_the_name_of_a_schema() {
    let game = Game::new();
    game.write("in/a.lip", note("a"));
    game.write("in/config.schema", "{}");
    game.write("out/old.ogg", "");
    let rewrite = Rewrite::new().migrate(Schema::of::<NewerNote>().unwrap());
    let done =
        rewrite.write(&game.open(&["in"]), Output::claim(game.path("out")).unwrap()).unwrap();
    assert_eq!(
        (&game.files("out")["config.schema"][..], done.stale),
        (&b"{}"[..], vec!["old.ogg".into()])
    );
}

#[test]
fn a_patch_of_one_language_can_be_extracted_over_its_game() {
    let game = castle();
    let base = game.pack(FolderPacker::new(), "in", "game.lipa");
    game.save("in/levels/a.lip", [("castle", thing(1, &["sign"])), ("sign@fr", thing(9, &[]))]);
    game.pack(FolderPacker::new().base(&base), "in", "patch.lipa");
    for archive in ["game.lipa", "patch.lipa"] {
        Extract::new().write(&game.open(&[archive]), game.path("out")).unwrap();
    }
    assert_eq!(game.files("out/levels"), game.files("in/levels"));
}

fn edit(name: &str, value: &crate::game::Thing) -> Rewrite<'static> {
    Rewrite::new().edit(id(name), None, lip::value::OwnedValue::of(value).unwrap())
}

#[test]
fn a_patch_holds_the_edits_and_the_languages_that_they_would_hide() {
    let game = Game::new();
    game.save("in/a.lip", [("sign", thing(1, &[]))]);
    game.save("in/words.lip", [("sign@fr", thing(2, &[]))]);
    game.save("in/b.lip", [("wall", thing(3, &[])), ("gate", thing(4, &[]))]);
    game.pack(FolderPacker::new(), "in", "game.lipa");
    let patch = |rewrite: Rewrite<'_>, mounts: &[&str], name| {
        rewrite.write_patch(&game.open(mounts), Output::claim(game.path(name)).unwrap())
    };
    assert_eq!(
        patch(edit("sign", &thing(5, &[])), &["game.lipa"], "1.lipa").unwrap().item_count,
        2
    );
    let both = ["game.lipa", "1.lipa"];
    let done = patch(edit("wall", &thing(6, &["sign", "gait"])), &both, "2.lipa").unwrap();
    assert_eq!((done.item_count, done.dangling.count), (1, 1));

    let all = ["game.lipa", "1.lipa", "2.lipa"];
    let found = versions(&game.open(&all));
    assert_eq!([found["sign"], found["sign (fr)"], found["wall"], found["gate"]], [5, 2, 6, 4]);
    assert_eq!(game.play(&all, "sign"), 2);
    assert!(game.try_open(&["game.lipa", "2.lipa"]).is_err());
    let refused = patch(edit("wall", &thing(7, &[])), &both, "1.lipa").unwrap_err();
    assert!(refused.to_string().contains("would overwrite its own base"), "{refused}");
}

#[test]
fn a_read_only_file_that_may_not_be_replaced_stops_the_whole_rewrite() {
    let game = Game::new();
    game.save("in/a.lip", [("wall", thing(1, &[]))]);
    game.save("in/b.lip", [("gate", thing(2, &[]))]);
    let mut permissions = std::fs::metadata(game.path("in/a.lip")).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(game.path("in/a.lip"), permissions).unwrap();
    let before = game.files("in");
    let gate = lip::value::OwnedValue::of(&thing(4, &[])).unwrap();
    let rewrite =
        edit("wall", &thing(3, &[])).edit(id("gate"), None, gate).on_read_only(&|_| false);
    let error = rewrite.write(&game.open(&["in"]), Output::claim(game.path("in")).unwrap());
    assert!(error.unwrap_err().to_string().ends_with("a.lip: it is read-only"));
    assert!(game.files("in") == before);
}
