//! The layout for stores that patch by chunks.

use crate::game::{Game, heavy, noise, thing, versions};
use fastrand::Rng;
use lip_pack::{ArchiveOptions, FolderPacker, PlanOptions, RegionPacker, RegionRoots, Regions};
use lip_stream::Archive;
use lip_tools::StoreUpdate;

fn stable(segment_size: u64) -> ArchiveOptions {
    let mut options = ArchiveOptions::default().stable();
    options.segment_size = segment_size;
    options
}

/// The segments that are new, gone or changed from one folder to another.
fn changed(game: &Game, old: &str, new: &str) -> usize {
    let (old, new) = (game.files(old), game.files(new));
    let gone = old.keys().filter(|name| !new.contains_key(*name)).count();
    gone + new.iter().filter(|(name, bytes)| old.get(*name) != Some(bytes)).count()
}

fn save_texture(game: &Game, number: u32, size: usize) {
    game.save(
        &format!("in/{number:03}.lip"),
        [(format!("texture{number}"), heavy(number, &[], size))],
    );
}

#[test]
fn one_texture_that_grows_changes_two_of_twenty_segments_and_the_next_build_none() {
    let game = Game::new();
    (0..95).for_each(|number| save_texture(&game, number, 9000));
    let first =
        game.pack(FolderPacker::new().archive_options(stable(64 << 10)), "in", "1/game.lipa");
    assert_eq!(game.files("1").len(), 20);
    // Within its padding, within its segment, and past that.
    for (texture, size) in
        [0, 47, 94].into_iter().flat_map(|it| [9001, 15_000, 50_000].map(|size| (it, size)))
    {
        save_texture(&game, texture, size);
        let second = game.pack(FolderPacker::new().previous(&first), "in", "2/game.lipa");
        assert_eq!(changed(&game, "1", "2"), 2, "{texture} of {size} bytes");
        game.pack(FolderPacker::new().previous(&second), "in", "3/game.lipa");
        assert_eq!(changed(&game, "2", "3"), 0);
        assert_eq!(game.play(&["2/game.lipa"], &format!("texture{texture}")), texture);
        save_texture(&game, texture, 9000);
    }
}

#[test]
fn so_it_does_in_a_planned_archive() {
    let game = Game::new();
    let save = |grown: u32| {
        game.save(
            "in/all.lip",
            (0..200).map(|n| {
                (format!("texture{n}"), heavy(n, &[], if n == grown { 14_000 } else { 9000 }))
            }),
        )
    };
    let roots = |level: u32| {
        (0..200).filter(move |n| n % 4 == level || n % 10 == 0).map(|n| format!("texture{n}"))
    };
    let regions =
        Regions::new((0..4).map(|level| RegionRoots::new(format!("level{level}"), roots(level))));
    let packer = RegionPacker::new(&regions)
        .plan_options(PlanOptions::new().effort(0.01))
        .archive_options(stable(128 << 10));
    save(u32::MAX);
    packer.pack(game.path("in"), game.path("1/game.lipa")).unwrap();
    let first = Archive::open(game.path("1/game.lipa")).unwrap();
    assert!(game.files("1").len() >= 20);
    for grown in [1, 70, 77, 199] {
        save(grown);
        packer.clone().previous(&first).pack(game.path("in"), game.path("2/game.lipa")).unwrap();
        assert_eq!(changed(&game, "1", "2"), 2, "{grown}");
    }
}

#[test]
fn a_planned_archive_keeps_its_units_while_items_come_and_go() {
    let game = Game::new();
    let level = |needs: &[&str]| {
        game.save("in/level.lip", [("north", thing(1, needs)), ("south", thing(2, &["part2"]))])
    };
    game.save("in/parts.lip", (0..40).map(|n| (format!("part{n}"), heavy(n, &[], 2000))));
    level(&["part1"]);
    ["a.ogg", "b.ogg", "c.ogg"].iter().for_each(|it| game.write(&format!("in/{it}"), it));
    let mut regions = Regions::new(["north", "south"].map(|it| RegionRoots::new(it, [it])));
    regions.music.push("b.ogg".into());
    let packer = RegionPacker::new(&regions).plan_options(PlanOptions::new().effort(0.01));
    packer
        .clone()
        .archive_options(stable(16 << 10))
        .pack(game.path("in"), game.path("1/game.lipa"))
        .unwrap();
    let first = Archive::open(game.path("1/game.lipa")).unwrap();
    let again = |name: &str| {
        packer.clone().previous(&first).pack(game.path("in"), game.path(name)).unwrap()
    };
    assert_eq!((again("2/game.lipa").changed_bytes, changed(&game, "1", "2")), (Some(0), 0));

    game.save("in/new.lip", [("gate@fr", thing(3, &[]))]);
    level(&["part2", "part30", "gate"]);
    let packed = again("3/game.lipa");
    assert!(packed.notes.warnings.is_empty() && changed(&game, "1", "3") <= 3);
    assert_eq!((packed.contents.lists[0].len(), packed.contents.lists[0].items.len()), (4, 0));
    assert_eq!(versions(&game.open(&["3/game.lipa"])), versions(&game.open(&["in"])));

    game.save("in/new.lip", [("gate", heavy(3, &[], 90_000))]);
    std::fs::remove_file(game.path("in/new.fr.lip")).unwrap();
    assert_eq!(again("4/game.lipa").notes.warnings, [lip_pack::PackWarning::PlannedAgain]);
}

#[test]
fn a_long_row_of_builds_stays_whole_and_does_not_swell() {
    let (game, mut rng) = (Game::new(), Rng::with_seed(1));
    game.save("in/a.lip", [("a", thing(1, &[]))]);
    let mut last =
        game.pack(FolderPacker::new().archive_options(stable(16 << 10)), "in", "0/game.lipa");
    for build in 1..80 {
        for _ in 0..rng.usize(1..4) {
            let name = format!("in/{}.bin", rng.u8(..30));
            let (edges, small) = ([0, 2048, 14_336, 16_384, 40_000], rng.usize(..6000));
            let size = edges.get(rng.usize(..14)).copied().unwrap_or(small);
            match rng.u8(..5) {
                0 => _ = std::fs::remove_file(game.path(&name)),
                _ => game.write(&name, noise(rng.u64(..), size)),
            }
        }
        let name = format!("{build}/game.lipa");
        last = game.pack(FolderPacker::new().previous(&last), "in", &name);
        let (packed, loose) = (game.open(&[&name]), game.open(&["in"]));
        assert!(packed.verify(&|_| ()).is_intact());
        loose.compare(&packed, |it| -> Result<(), lip::Error> { panic!("{it:?}") }).unwrap();
        assert!(game.files(&build.to_string()).values().all(|it| it.len() <= 16 << 10));
        game.pack(FolderPacker::new().previous(&last), "in", "again/game.lipa");
        assert_eq!(changed(&game, &build.to_string(), "again"), 0, "{build}");
    }
    let fresh =
        game.pack(FolderPacker::new().archive_options(stable(16 << 10)), "in", "fresh/game.lipa");
    assert!(last.header().size() < fresh.header().size() * 3 / 2);
    assert_eq!(versions(&game.open(&["79/game.lipa"])), versions(&game.open(&["in"])));
}

#[test]
fn a_deleted_file_does_not_stay_as_dead_bytes() {
    let (game, secret) = (Game::new(), noise(1, 100));
    game.write("in/kept", "kept");
    game.write("in/licensed", &secret);
    let first =
        game.pack(FolderPacker::new().archive_options(stable(16 << 10)), "in", "1/game.lipa");
    std::fs::remove_file(game.path("in/licensed")).unwrap();
    game.pack(FolderPacker::new().previous(&first), "in", "2/game.lipa");
    assert!(!game.files("2").values().any(|file| file.windows(100).any(|it| it == secret)));
}

#[test]
fn a_store_sends_the_chunks_that_it_cannot_find_and_rewrites_whole_files() {
    const MIB: usize = 1 << 20;
    let (game, old) = (Game::new(), noise(1, 10 * MIB + 500));
    let new = [&old[..2 * MIB + 9], b"inserted", &old[2 * MIB + 9..]].concat();
    for (folder, bytes) in [("old", &old), ("new", &new)] {
        game.write(&format!("{folder}/movie"), bytes);
        game.write(&format!("{folder}/same"), "same");
    }
    let update = StoreUpdate::between(&game.open(&["old"]), &game.open(&["new"]), &|_| ()).unwrap();
    assert_eq!((update.changed_files, update.files, update.rewritten), (1, 2, new.len() as u64));
    assert_eq!((update.download, update.aligned_download), (MIB as u64 + 8, 8 * MIB as u64 + 508));
}
