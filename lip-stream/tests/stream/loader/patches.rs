//! Mounts that override and delete single items of those below.

use super::game::*;
use lip::ErrorKind;
use lip_stream::{Archive, Mount, archive::Deletion, device::Device};

fn base(game: &Game) -> Archive {
    game.pack("base.lipa", |archive| {
        let props = [prop("town", &["inn", "well"]), prop("inn", &[]), prop("well", &[])];
        let bucket = add(archive, "town.lip", &unit(props.into_iter().chain([prop("cut", &[])])));
        add_list(archive, "town", &["town", "inn", "well"], &[bucket]);
        archive.add_file("music/town.ogg", &b"old tune"[..]).unwrap();
        archive.add_file("music/cut.ogg", &b"cut tune"[..]).unwrap();
    })
}

fn patch(game: &Game) -> Archive {
    game.pack("patch.lipa", |archive| {
        add(archive, "town.lip", &unit([prop("inn rebuilt", &["sign"]), prop("sign", &[])]));
        archive.add_file("Music/Town.ogg", &b"new tune"[..]).unwrap();
        archive.delete_item(Deletion::new(id("cut"), "cut", None));
        archive.delete_file("music/cut.ogg");
    })
}

const PATCHED: [&str; 4] = ["inn rebuilt", "sign", "town", "well"];

#[test]
fn a_patched_item_wins_over_its_bucket_in_both_load_orders_and_both_mount_orders() {
    for (names, patch_first) in [(["town", "inn"], true), (["inn", "town"], false)] {
        let mut game = Game::new();
        let mut mounts = [Mount::from(patch(&game)).priority(1), base(&game).into()];
        mounts.rotate_left(usize::from(!patch_first));
        mounts.into_iter().for_each(|mount| _ = game.mount(mount));
        let _handles = names.map(|name| {
            let handle = game.loader.load::<Prop>(name);
            while handle.is_loading() {
                game.frame();
                assert_ne!(game.label("inn"), Some("inn"));
            }
            handle
        });
        assert_eq!(game.labels(), PATCHED);
    }
}

#[test]
fn a_deleted_item_is_not_found_until_a_higher_mount_brings_it_back() {
    let mut game = Game::new();
    game.mount(base(&game));
    game.mount(patch(&game));
    let cut = game.loader.load::<Prop>("cut");
    assert!(matches!(game.loader.wait(&cut).unwrap_err().kind(), ErrorKind::NotMounted));
    assert!(!game.loader.exists(id("cut")) && game.drive.stats().reads == 0);

    game.save("restored.lip", &unit([prop("cut restored", &[])]));
    game.mount_folder();
    game.loader.wait(&cut).unwrap();
    assert_eq!(game.labels(), ["cut restored"]);
}

#[test]
fn mounting_and_unmounting_a_patch_replaces_what_is_loaded_or_being_read() {
    for frames in [0, 2, 50] {
        let mut game = Game::new();
        game.mount(base(&game));
        let [town, cut] = ["town", "cut"].map(|name| game.loader.load::<Prop>(name));
        (0..frames).for_each(|_| _ = game.frame());
        let patch = game.mount(patch(&game));
        assert_eq!(game.labels(), PATCHED);
        assert!(town.is_ready() && cut.error().is_some());

        game.loader.unmount(patch).unwrap();
        assert_eq!(game.labels(), ["cut", "inn", "town", "well"]);
        assert!(town.is_ready() && cut.is_ready());
        drop((town, cut));
        game.assert_empties();
    }
}

#[test]
fn raw_files_are_overridden_and_deleted_too() {
    let mut game = Game::new();
    game.mount(base(&game));
    let read = |game: &Game, name| {
        let request = game.loader.file(name)?.request_range(0..3);
        Some(String::from_utf8(game.loader.scheduler().read_blocking(request).unwrap()).unwrap())
    };
    assert_eq!(read(&game, "music\\TOWN.ogg").unwrap(), "old");
    game.mount(patch(&game));
    assert_eq!(read(&game, "music/town.ogg").unwrap(), "new");
    assert_eq!(read(&game, "music/cut.ogg"), None);
    game.save("music/town.ogg", b"mod tune");
    game.mount_folder();
    assert_eq!(read(&game, "music/town.ogg").unwrap(), "mod");
}

#[test]
fn the_list_of_raw_files_has_each_winner_with_its_mount() {
    let mut game = Game::new();
    let lower = game.loader.mount(base(&game));
    let version = game.loader.mounts_version();
    let upper = game.loader.mount(patch(&game));
    assert!(game.loader.mounts_version() > version);
    assert!(game.loader.overrides(upper, lower) && !game.loader.overrides(lower, upper));

    let files = game.loader.files();
    let listed: Vec<_> = files.iter().map(|it| (it.name().to_lowercase(), it.mount())).collect();
    assert_eq!(listed, [("music/town.ogg".into(), upper)]);
    let (sender, arrived) = std::sync::mpsc::channel();
    files[0].read_with_progress(Default::default(), move |it| _ = sender.send(it), drop);
    game.loader.scheduler().run_until_idle();
    assert_eq!(Vec::from_iter(arrived.try_iter()), [files[0].size()]);
}

#[test]
fn a_small_file_that_is_in_memory_is_read_at_once_if_it_is_intact() {
    /// A system whose cache has all of a file, with `flip` in each byte.
    struct Cache {
        device: std::sync::Arc<dyn Device>,
        flip: u8,
    }
    impl Device for Cache {
        fn size(&self) -> u64 {
            self.device.size()
        }
        fn read_at(&self, offset: u64, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.device.read_at(offset, buffer)
        }
        fn read_cached(&self, offset: u64, buffer: &mut [u8]) -> bool {
            self.device.read_exact_at(offset, buffer).unwrap();
            buffer.iter_mut().for_each(|byte| *byte ^= self.flip);
            true
        }
    }
    for flip in [0, 1] {
        let mut game = Game::new();
        game.loader.mount(Mount::from(base(&game)).through(|device| Cache { device, flip }));
        let file = game.loader.file("music/town.ogg").unwrap();
        assert_eq!(file.read_if_cached(), (flip == 0).then(|| file.read_blocking().unwrap()));
        let _pause = game.loader.scheduler().pause();
        assert_eq!(file.read_if_cached(), None);
    }
}
