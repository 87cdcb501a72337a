//! Segments, patches and loose files that do not belong together.

use crate::game::{Game, heavy, noise, thing};
use lip::{Compression, ErrorKind};
use lip_pack::{ArchiveOptions, FolderPacker};
use lip_stream::{Archive, Mount, device::MemoryDevice};
use lip_tools::{ItemReader, Output, Rewrite};

fn segments_of(size: u64) -> ArchiveOptions {
    let mut options = ArchiveOptions::default();
    options.segment_size = size;
    options
}

#[test]
fn any_segment_of_another_build_is_refused_by_its_name() {
    // Entries that leave padding, that fill their sectors, and that cover whole segments.
    for (size, options) in [1000, 2048, 30_000]
        .into_iter()
        .flat_map(|it| [segments_of(8192), segments_of(8192).stable()].map(|options| (it, options)))
    {
        let game = Game::new();
        for build in [1, 2] {
            (0..12).for_each(|n| game.write(&format!("in/{n}.bin"), noise(100 * build + n, size)));
            game.pack(
                FolderPacker::new().archive_options(options),
                "in",
                &format!("{build}/game.lipa"),
            );
        }
        let (old, new) = (game.files("1"), game.files("2"));
        let mut by_name = 0;
        for (name, bytes) in old.iter().filter(|(name, bytes)| new[*name] != **bytes) {
            game.write(&format!("2/{name}"), bytes);
            if let Err(error) = Mount::open(game.path("2/game.lipa")) {
                assert!(error.is_damaged(), "{error}");
                let is_foreign = matches!(error.kind(), ErrorKind::ForeignSegment { .. });
                by_name +=
                    usize::from(is_foreign && error.file().unwrap().ends_with(name.as_str()));
            } else {
                panic!("{name} with entries of {size} bytes");
            }
            game.write(&format!("2/{name}"), &new[name]);
        }
        assert!(by_name + 2 >= old.len() && by_name > 0, "{by_name} of {}", old.len());
    }
}

#[test]
fn the_segments_of_either_layout_open_end_to_end() {
    let game = Game::new();
    (0..6).for_each(|n| {
        game.save(&format!("in/{n}.lip"), [(format!("item{n}"), heavy(n, &[], 3000))])
    });
    for options in [segments_of(8192), segments_of(8192).stable()] {
        let packed = game.pack(FolderPacker::new().archive_options(options), "in", "out/game.lipa");
        let sizes = packed.header().segment_sizes(packed.contents());
        let files: Vec<_> = game.files("out").into_values().collect();
        assert_eq!(sizes, files.iter().map(|it| it.len() as u64).collect::<Vec<_>>());
        let archive = Archive::from_device("all", MemoryDevice::new(files.concat())).unwrap();
        let mut loader = game.loader(&[]);
        loader.mount(archive);
        let last = loader.load::<crate::game::Thing>("item5");
        loader.wait(&last).unwrap();
        assert_eq!(loader.get(&last).unwrap().version, 5);
    }
}

/// Two builds of a game, and a patch from the first to a third.
fn patched() -> Game {
    let game = Game::new();
    for (version, name) in [(2, "other.lipa"), (1, "game.lipa")] {
        game.save("in/a.lip", [("a", thing(version, &[]))]);
        game.pack(FolderPacker::new(), "in", name);
    }
    game.save("in/a.lip", [("a", thing(3, &[]))]);
    game.pack(
        FolderPacker::new().base(&Archive::open(game.path("game.lipa")).unwrap()),
        "in",
        "patch.lipa",
    );
    game
}

#[test]
fn a_patch_on_the_wrong_base_or_under_its_base_is_reported_once() {
    let game = patched();
    for (mounts, expected) in [
        (["other.lipa", "patch.lipa"], "patch.lipa: this patch needs the build"),
        (["patch.lipa", "game.lipa"], "patch.lipa: this patch lies under its base"),
    ] {
        let error = game.try_open(&mounts).unwrap_err();
        assert!(error.to_string().contains(expected) && error.is_outdated(), "{error}");
        let mut loader = game.loader(&mounts);
        let errors = loader.take_errors();
        assert!(errors.len() == 1 && errors[0].to_string().contains(expected), "{errors:?}");
        loader.mount(Mount::open(game.path("other.lipa")).unwrap());
        assert!(loader.take_errors().is_empty());
    }
}

#[test]
fn a_patch_fits_its_base_in_any_order_of_mounting_and_any_loose_folder() {
    let game = patched();
    let mut loader = game.loader(&[]);
    loader.mount(Mount::open(game.path("patch.lipa")).unwrap().priority(1));
    let base = loader.mount(Mount::open(game.path("game.lipa")).unwrap());
    assert!(loader.take_errors().is_empty());
    loader.unmount(base);
    assert_eq!(loader.take_errors().len(), 1);
    assert!(game.loader(&["in", "patch.lipa"]).take_errors().is_empty());
}

#[test]
fn a_converted_base_keeps_its_patches_and_an_edited_one_does_not() {
    let game = patched();
    let value = lip::value::OwnedValue::of(&thing(9, &[])).unwrap();
    let converted = Rewrite::new().compression(Compression::None).strip().target(lip::Target::BE32);
    for (rewrite, fits) in
        [(converted, true), (Rewrite::new().edit(crate::game::id("a"), None, value), false)]
    {
        rewrite
            .write(&game.open(&["game.lipa"]), Output::claim(game.path("new.lipa")).unwrap())
            .unwrap();
        assert_eq!(game.try_open(&["new.lipa", "patch.lipa"]).is_ok(), fits);
    }
}

#[test]
fn a_unit_that_is_exported_again_in_an_open_folder_is_reported_as_changed_not_damaged() {
    // The new file is smaller, as large, larger, and has a head that is larger than the old file.
    for (items, size) in [(1, 10), (1, 5000), (1, 90_000), (2000, 10)] {
        let game = Game::new();
        game.save("in/a.lip", [("0", heavy(1, &[], 5000))]);
        let build = game.open(&["in"]);
        game.save("in/a.lip", (0..items).map(|n| (n.to_string(), heavy(2, &[], size))));

        let error = ItemReader::default().read(build.find("0").unwrap()[0]).unwrap_err();
        let says_so = error.to_string().contains("another program has changed the file");
        assert!(says_so && !error.is_damaged(), "{items} of {size} bytes: {error}");
    }
}
