//! Raw blocks that go from the device straight to the pool.

use super::game::{Game, Prop, add, heavy, unit_with, writer};
use lip::{ErrorKind, Ref, Storage};
use lip_stream::{
    Archive, Load, Loader, Priority, Scheduler,
    device::{Device, Fault, FaultyDevice, MemoryDevice},
    scheduler::SchedulerOptions,
};
use std::{
    fs, io,
    ops::Range,
    sync::{Arc, Mutex},
    time::Duration,
};

/// Large and small items in turn, so that one read has both.
const SIZES: [(&str, usize); 4] = [("a", 200_000), ("b", 100), ("c", 40_000), ("d", 300)];

/// Notes the addresses that it reads to.
struct Watched {
    device: FaultyDevice<MemoryDevice>,
    reads_in_place: bool,
    written: Mutex<Vec<Range<usize>>>,
}

impl Device for Watched {
    fn size(&self) -> u64 {
        self.device.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let start = buffer.as_ptr().addr();
        self.written.lock().unwrap().push(start..start + buffer.len());
        self.device.read_at(offset, buffer)
    }

    fn reads_in_place(&self) -> bool {
        self.reads_in_place
    }
}

fn mount(game: &mut Game, reads_in_place: bool) -> Arc<Watched> {
    let props = SIZES.map(|(name, size)| heavy(name, size));
    let unit = unit_with(writer().block_size(32 << 10), props);
    game.pack("game.lipa", |archive| _ = add(archive, "all.lip", &unit));
    let device =
        FaultyDevice::new(MemoryDevice::new(fs::read(game.path("game.lipa")).unwrap()), []);
    let device = Arc::new(Watched { device, reads_in_place, written: Mutex::default() });
    game.loader.mount(Archive::from_device("game.lipa", device.clone()).unwrap());
    device
}

fn load_all(game: &mut Game) -> Load {
    game.loader.load_all(SIZES.map(|(name, _)| super::game::id(name)), Priority::Normal)
}

fn assert_is_whole(game: &Game) {
    for (name, size) in SIZES {
        assert!(game.loader.storage()[Ref::<Prop>::named(name)] == heavy(name, size), "{name}");
    }
}

#[test]
fn only_a_device_that_agrees_is_given_the_pool() {
    for reads_in_place in [true, false] {
        let mut game = Game::new();
        let device = mount(&mut game, reads_in_place);
        let all = load_all(&mut game);
        game.loader.wait(&all).unwrap();
        assert_is_whole(&game);
        let middle = game.loader.storage()[Ref::<Prop>::named("a")].data[100_000..].as_ptr().addr();
        let written = device.written.lock().unwrap();
        assert_eq!(written.iter().any(|it| it.contains(&middle)), reads_in_place);
    }
}

#[test]
fn a_fault_anywhere_in_a_read_is_tried_again() {
    for fault in [Fault::error(), Fault::corruption(), Fault::short_read()] {
        for offset in (5000..245_000).step_by(20_000) {
            let mut game = Game::new();
            let device = mount(&mut game, true);
            device.device.inject(fault.clone().at(offset..offset + 1).times(1));
            let all = load_all(&mut game);
            game.loader.wait(&all).unwrap();
            assert_eq!(device.device.strikes(), 1);
            assert_is_whole(&game);
        }
    }
}

#[test]
fn lasting_damage_fails_the_load_and_gives_its_room_back() {
    let mut game = Game::new();
    mount(&mut game, true).device.inject(Fault::corruption().at(100_000..100_001));
    let all = load_all(&mut game);
    assert!(game.loader.wait(&all).unwrap_err().is_damaged());
    drop(all);
    game.assert_empties();
}

/// A game with a pool of this size, in which one read of the item "a" hangs for longer than a test.
fn stalling_game(capacity: usize) -> (Game, Arc<Watched>) {
    let mut options = SchedulerOptions::default();
    options.stall_limit = Duration::from_millis(500);
    let scheduler = Scheduler::with_options(options).unwrap();
    let loader = Loader::with_scheduler(Storage::with_capacity(capacity), scheduler);
    let mut game = Game { loader, ..Game::new() };
    let device = mount(&mut game, true);
    device.device.inject(Fault::stall(Duration::from_secs(3600)).at(100_000..100_001).times(1));
    (game, device)
}

#[test]
fn a_stalled_read_fails_its_load_and_a_retry_needs_other_room() {
    for (capacity, has_other_room) in [(1 << 20, true), (300_000, false)] {
        let (mut game, _) = stalling_game(capacity);
        let all = load_all(&mut game);
        let error = game.loader.wait(&all).unwrap_err();
        let is_timeout = |it: &io::Error| it.kind() == io::ErrorKind::TimedOut;
        assert!(matches!(error.kind(), ErrorKind::Io(it) if is_timeout(it)), "{error}");
        game.loader.finish();

        game.loader.retry();
        match game.loader.wait(&all) {
            Ok(()) => assert_is_whole(&game),
            Err(error) => assert!(matches!(error.kind(), ErrorKind::StorageFull(_)), "{error}"),
        }
        assert_eq!(all.is_ready(), has_other_room);
    }
}

#[test]
fn a_stalled_read_of_a_dropped_load_lets_the_loader_finish() {
    let (mut game, device) = stalling_game(1 << 20);
    let all = load_all(&mut game);
    while device.device.strikes() == 0 {
        game.loader.update(lip_stream::Budget::FRAME);
    }
    drop(all);
    assert_eq!(game.labels(), [""; 0]);
}
