//! A loader whose reads and jobs an engine does.

use super::{
    game::*,
    options::{Gate, old},
};
use lip::{Ref, Storage};
use lip_pack::{ArchiveOptions, ArchiveWriter};
use lip_stream::{
    Archive, Budget, Loader, LoaderOptions, Mount, Priority, Scheduler,
    device::{Device, DeviceRange, EnginePlace, Folder},
    scheduler::{EngineRead, Request, SchedulerOptions, Source, Work},
};
use std::{
    cell::Cell,
    fs, io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    task::{Context, Poll, Wake, Waker},
    thread::{self, Thread},
    time::Duration,
};

/// A file of the engine's. Once its archive is open, a call that blocks is refused, as in a browser.
struct EngineFile {
    bytes: Arc<Vec<u8>>,
    may_block: Arc<AtomicBool>,
}

impl Device for EngineFile {
    fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        assert!(self.may_block.load(Relaxed));
        io::Read::read(&mut &self.bytes[offset as usize..], buffer)
    }

    fn queue_depth(&self) -> std::num::NonZeroU32 {
        4.try_into().unwrap()
    }

    fn engine_place(&self, offset: u64) -> Option<EnginePlace> {
        Some(EnginePlace::new(self.bytes.clone(), offset..self.size()))
    }
}

fn source(bytes: &[u8]) -> Source {
    Source::new(EngineFile { bytes: Arc::new(bytes.into()), may_block: Arc::default() })
}

/// Reads at most `most` bytes.
fn finish(mut read: EngineRead, most: usize) {
    let (file, offset) = (read.file::<Vec<u8>>().unwrap(), read.offset() as usize);
    let count = read.buffer().len().min(most);
    read.buffer()[..count].copy_from_slice(&file[offset..][..count]);
    read.finish(Ok(count));
}

fn perform(work: Work) {
    match work {
        Work::Read(read) => finish(read, usize::MAX),
        Work::Job(job) => job.run(),
    }
}

fn engine_game(options: LoaderOptions) -> Game {
    let mut four_buffers = SchedulerOptions::engine();
    four_buffers.buffers = 4;
    let scheduler = Scheduler::with_options(four_buffers).unwrap();
    let loader = Loader::with_scheduler(Storage::with_capacity(16 << 20), scheduler);
    Game { loader: loader.with_options(options), ..Game::new() }
}

/// Mounts an archive of these units, in segments that each lie within a larger file of the engine's.
fn mount(game: &mut Game, units: &[Vec<u8>]) {
    let mut options = ArchiveOptions::default();
    options.segment_size = 64 << 10;
    let mut archive = ArchiveWriter::create(game.path("game.lipa"), options).unwrap();
    (0..).zip(units).for_each(|(n, unit)| _ = add(&mut archive, &format!("{n}.lip"), unit));
    archive.finish().unwrap();
    let (path, is_opening) = (game.path(""), Arc::new(AtomicBool::new(true)));
    let may_block = is_opening.clone();
    let folder = Folder::new("pak", move |name| {
        let segment = fs::read(path.join(name))?;
        let bytes = Arc::new([b"before", &segment[..], b"after"].concat());
        DeviceRange::new(
            EngineFile { bytes, may_block: may_block.clone() },
            6..6 + segment.len() as u64,
        )
    });
    game.loader.mount(Archive::open_in(folder, "game.lipa").unwrap());
    is_opening.store(false, Relaxed);
}

/// Plays frames on this thread alone, until the loader is idle.
fn play(game: &mut Game, mut perform: impl FnMut(Work)) {
    for _ in 0..100_000 {
        game.loader.update(Budget::FRAME);
        if game.loader.is_idle() {
            return;
        }
        while let Some(work) = game.loader.scheduler().try_work() {
            perform(work);
        }
    }
    panic!("{:?} never falls idle", game.loader);
}

#[test]
fn work_may_be_done_in_any_order_and_reads_may_be_short_or_fail() {
    for seed in 0..20 {
        let (mut game, mut random) =
            (engine_game(LoaderOptions::new()), fastrand::Rng::with_seed(seed));
        mount(&mut game, &[level("town", 300), unit([heavy("map", 300_000)])]);
        let [town, map] = ["town", "map"].map(|name| game.loader.load::<Prop>(name));
        let (mut held, mut failures) = (Vec::new(), 2);
        while town.is_loading() || map.is_loading() {
            game.loader.update(Budget::FRAME);
            held.extend(std::iter::from_fn(|| game.loader.scheduler().try_work()));
            random.shuffle(&mut held);
            match held.pop() {
                Some(Work::Read(read)) if failures > 0 && random.u8(..8) == 0 => {
                    failures -= 1;
                    if random.bool() {
                        read.finish(Err(io::Error::other("bad sector")))
                    }
                }
                Some(Work::Read(read)) => finish(read, random.usize(1..100_000)),
                Some(Work::Job(job)) => job.run(),
                None => {}
            }
        }
        assert_eq!(game.loader.get(&map), Some(&heavy("map", 300_000)), "seed {seed}");
        assert_eq!(game.loader.get(&town).unwrap().needs.len(), 300);
    }
}

struct Unparker(Thread);

impl Wake for Unparker {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

#[test]
fn a_pool_that_sleeps_until_it_is_woken_serves_waiting_calls_and_ends_with_the_scheduler() {
    let mut game = engine_game(LoaderOptions::new());
    let pool = [(); 3].map(|()| {
        let scheduler = game.loader.scheduler().handle();
        thread::spawn(move || {
            let waker = Waker::from(Arc::new(Unparker(thread::current())));
            loop {
                match scheduler.poll_work(&mut Context::from_waker(&waker)) {
                    Poll::Ready(Some(work)) => perform(work),
                    Poll::Ready(None) => return,
                    Poll::Pending => thread::park(),
                }
            }
        })
    });
    mount(&mut game, &[level("town", 2000)]);
    let _town = game.loader.load::<Prop>("town");
    assert_eq!(game.labels().len(), 2001);
    let bytes = game.loader.scheduler().read_blocking(Request::whole("file", &source(b"hello")));
    assert_eq!(bytes.unwrap(), b"hello");
    drop(game);
    pool.into_iter().for_each(|thread| thread.join().unwrap());
}

#[test]
fn an_outdated_item_is_explained_or_migrated_without_a_call_that_blocks() {
    for (options, migrates) in
        [(LoaderOptions::new(), false), (LoaderOptions::new().migrate(), true)]
    {
        let (mut game, mut outdated) = (engine_game(options), writer().block_size(16_000));
        outdated.add("map", &heavy("map", 100_000)).unwrap();
        outdated.add("gate", &old::Gate { width: 2, guard: Ref::NULL }).unwrap();
        mount(&mut game, &[outdated.into_bytes().unwrap()]);
        let gate = game.loader.load::<Gate>("gate");
        play(&mut game, perform);
        match game.loader.try_get(&gate) {
            Ok(gate) => assert!(migrates && gate.unwrap().width == 2),
            Err(error) => assert!(!migrates && error.to_string().contains("Gate.motto"), "{error}"),
        }
    }
}

#[test]
fn other_devices_and_loose_files_are_read_by_jobs_that_say_that_they_block() {
    let (mut game, mut blocking) = (engine_game(LoaderOptions::new()), 0);
    game.loader.mount(Mount::open(game.folder.path()).unwrap());
    game.save("lamp.lip", &unit([prop("lamp", &[])]));
    let lamp = game.loader.load::<Prop>("lamp");
    play(&mut game, |work| {
        let Work::Job(job) = work else { panic!("{work:?}") };
        blocking += usize::from(job.may_block());
        job.run();
    });
    assert_eq!((lamp.is_ready(), blocking), (true, 2));
}

#[test]
fn work_that_the_engine_drops_fails_its_load() {
    for drops_reads in [false, true] {
        let mut game = engine_game(LoaderOptions::new());
        mount(&mut game, &[unit([prop("lamp", &[])])]);
        game.loader.mount(Mount::open(game.folder.path()).unwrap());
        let loads = ["lamp", "absent"].map(|name| game.loader.load::<Prop>(name));
        play(&mut game, |work| match work {
            Work::Read(_) if drops_reads => {}
            Work::Job(_) if !drops_reads => {}
            work => perform(work),
        });
        assert!(loads.iter().all(|load| load.error().is_some()), "{loads:?}");
        assert_eq!(game.loader.scheduler().status().free_buffers, 4);
    }
}

#[test]
fn reads_come_by_priority_and_one_that_stalls_by_the_engines_clock_is_made_again() {
    thread_local!(static SECONDS: Cell<u64> = const { Cell::new(1000) });
    let now = || Duration::from_secs(SECONDS.get());
    let scheduler = Scheduler::with_clock(SchedulerOptions::engine(), now).unwrap();
    let file = source(&[7; 500_000]);
    scheduler.read(Request::new("later", &file, 0..10).priority(Priority::Low));
    let urgent =
        scheduler.read(Request::new("urgent", &file, 400_000..400_010).priority(Priority::High));
    let next = || match scheduler.try_work() {
        Some(Work::Read(read)) => Some(read),
        _ => None,
    };
    let (stalled, later) = (next().unwrap(), next().unwrap());
    assert_eq!([stalled.priority(), later.priority()], [Priority::High, Priority::Low]);
    finish(later, 10);
    assert_eq!(scheduler.poll().count(), 1);
    SECONDS.set(1059);
    assert!(next().is_none());
    SECONDS.set(1060);
    finish(next().unwrap(), 10);
    finish(stalled, 5);
    let arrived = Vec::from_iter(scheduler.poll().map(|(id, piece)| (id, piece.unwrap().to_vec())));
    assert_eq!(arrived, [(urgent, vec![7; 10])]);
    SECONDS.set(0);
    assert!(next().is_none() && scheduler.now() == Duration::from_secs(60));
}
