//! Read errors, short reads, corrupt blocks and invalid items.

use super::game::*;
use lip::{ErrorKind, Lip};
use lip_stream::{
    Archive, Mount,
    device::{Fault, FaultyDevice},
};
use std::ops::Range;

fn mount_with(game: &mut Game, archive: Archive, faults: impl IntoIterator<Item = Fault>) {
    game.mount(Mount::from(archive).through(|device| FaultyDevice::new(device, faults)));
}

/// The last bytes of one copy of a unit.
fn end_of(archive: &Archive, unit: usize, copy: usize) -> Range<u64> {
    let unit = &archive.contents().units[unit];
    let end = unit.copies[copy] + unit.size();
    end - 10..end
}

#[test]
fn passing_faults_are_retried() {
    for fault in [Fault::error().times(2), Fault::corruption().times(2), Fault::short_read()] {
        let mut game = Game::new();
        let archive = game.pack("a.lipa", |it| _ = add(it, "map", &unit([heavy("map", 900_000)])));
        mount_with(&mut game, archive, [fault]);
        let map = game.loader.load::<Prop>("map");
        game.loader.wait(&map).unwrap();
        assert!(game.loader.get(&map) == Some(&heavy("map", 900_000)));
    }
}

#[test]
fn a_lasting_fault_is_got_round_through_another_copy_or_another_bucket() {
    let tree = || heavy("tree", 5000);
    for fault in [Fault::error(), Fault::corruption()] {
        for (second, bytes) in
            [("first", unit([tree()])), ("second", unit([prop("x", &[]), tree()]))]
        {
            let mut game = Game::new();
            let archive = game.pack("a.lipa", |archive| {
                add(archive, "first", &unit([tree()]));
                add(archive, second, &bytes);
            });
            let scratch = fault.clone().at(end_of(&archive, 0, 0));
            mount_with(&mut game, archive, [scratch]);
            let handle = game.loader.load::<Prop>("tree");
            game.loader.wait(&handle).unwrap();
            assert!(game.loader.get(&handle) == Some(&tree()) && game.drive.stats().reads > 0);
            drop(handle);
            game.assert_empties();
        }
    }
}

#[test]
fn with_no_good_copy_the_fault_is_reported_for_that_asset_alone() {
    for (fault, words) in [(Fault::error(), "injected fault"), (Fault::corruption(), "checksum")] {
        let mut game = Game::new();
        let names = ["before", "scratched", "after"];
        let archive = game.pack("a.lipa", |archive| {
            for name in names {
                add(archive, &format!("{name}.lip"), &unit([heavy(name, 3000)]));
            }
        });
        let scratch = fault.at(end_of(&archive, 1, 0));
        mount_with(&mut game, archive, [scratch]);
        let handles = names.map(|name| game.loader.load::<Prop>(name));
        assert_eq!(game.labels(), ["after", "before"]);
        let message = handles[1].error().unwrap().to_string();
        for part in ["cannot load \"scratched\"", "a.lipa/scratched.lip", words] {
            assert!(message.contains(part), "{message}");
        }
        drop(handles);
        game.assert_empties();
    }
}

#[test]
fn random_faults_never_give_a_wrong_item_or_leak() {
    for seed in 0..8 {
        let mut game = if seed % 2 == 0 { Game::new() } else { Game::with_threads() };
        let make = |n: usize| heavy(&format!("p{n}"), 3000 * n);
        let bytes = unit_with(writer().block_size(20_000), (0..20).map(make));
        let archive = game.pack("a.lipa", |archive| _ = add(archive, "props", &bytes));
        let faults =
            [Fault::error(), Fault::corruption(), Fault::short_read()].map(|it| it.chance(0.25));
        game.mount(Mount::from(archive).through(|it| FaultyDevice::new(it, faults).seeded(seed)));
        let handles: Vec<_> = (0..20).map(|n| game.loader.load::<Prop>(&format!("p{n}"))).collect();
        while !handles.iter().all(|handle| handle.is_ready()) {
            game.loader.retry();
            game.loader.finish();
        }
        assert!((0..).zip(&handles).all(|(n, it)| game.loader.get(it) == Some(&make(n))));
        drop(handles);
        game.assert_empties();
    }
}

/// An older `Door`, which is not registered.
mod exporter {
    #[derive(lip::Lip)]
    #[lip(name = "Door")]
    #[repr(C)]
    pub(super) struct Door {
        pub(super) width: f64,
    }

    impl lip::Item for Door {}
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Door {
    width: f32,
}

#[derive(Lip)]
#[lip(item, validate = Latch::check)]
#[repr(C)]
struct Latch {
    notch: u32,
}

impl Latch {
    /// Passes as it is written, and fails as it is loaded.
    fn check(&self) -> Result<(), &'static str> {
        let is_worker = std::thread::current().name() == Some("lip worker");
        if is_worker && self.notch == 13 { Err("an unlucky notch") } else { Ok(()) }
    }
}

#[test]
fn an_outdated_or_invalid_item_fails_without_the_others_in_its_block() {
    let mut game = Game::with_threads();
    let mut unit = writer();
    unit.add("door", &exporter::Door { width: 1.0 }).unwrap();
    unit.add("bad", &Latch { notch: 13 }).unwrap();
    unit.add("good", &Latch { notch: 1 }).unwrap();
    game.mount_units(&[unit.into_bytes().unwrap()]);
    let door = game.loader.load::<Door>("door");
    let [bad, good] = ["bad", "good"].map(|name| game.loader.load::<Latch>(name));
    game.loader.finish();
    assert_eq!(game.loader.get(&good).unwrap().notch, 1);
    assert!(matches!(bad.error().unwrap().kind(), ErrorKind::Invalid { .. }));
    let message = door.error().unwrap().to_string();
    assert!(message.contains("Door.width: f64 in the file, f32 here"), "{message}");
}

#[test]
fn an_outdated_item_names_its_member_while_its_neighbour_waits_for_room() {
    let mut game = Game::with_memory(64 << 10);
    let mut shared = writer();
    shared.add("door", &exporter::Door { width: 1.0 }).unwrap();
    game.mount_units(&[
        unit_with(shared, [heavy("wall", 40 << 10)]),
        unit([heavy("old", 40 << 10)]),
    ]);
    let old = game.loader.load::<Prop>("old");
    game.loader.finish();
    let reader = game.loader.storage_mut().reader();
    drop(old);
    let wall = game.loader.load::<Prop>("wall");
    (0..5).for_each(|_| _ = game.frame());
    assert!(wall.is_loading());

    let door = game.loader.load::<Door>("door");
    (0..5).for_each(|_| _ = game.frame());
    drop(reader);
    game.loader.finish();
    assert!(wall.is_ready());
    let message = door.error().unwrap().to_string();
    assert!(message.contains("Door.width: f64 in the file, f32 here"), "{message}");
}
