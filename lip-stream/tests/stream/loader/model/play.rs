//! One random game: what it does in a frame, and what must hold after each.

use super::content::*;
use crate::loader::game::*;
use fastrand::Rng;
use lip::{
    ErrorKind, Language, MemoryClass, Ref, Storage,
    storage::{Lock, Pool, Reader},
};
use lip_stream::{
    Archive, Budget, Load, LoadState, Loader, LoaderOptions, Mount, MountId, Priority, Scheduler,
};
use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

/// The most frames that a load may take while the churn goes on, with room for all and without.
const BOUND_WITH_ROOM: usize = 150;
const BOUND_WITHOUT: usize = 1200;

#[derive(Clone, Copy, Debug)]
pub(super) struct Setup {
    pub(super) seed: u64,
    pub(super) has_threads: bool,
    pub(super) has_room: bool,
    pub(super) caches: bool,
    pub(super) moves_under_readers: bool,
}

impl Setup {
    pub(super) fn of(seed: u64) -> Self {
        let [has_room, caches, moves_under_readers] = [1, 2, 4].map(|bit| seed & bit == 0);
        Self { seed, has_threads: false, has_room, caches, moves_under_readers }
    }
}

struct Held {
    load: Load,
    roots: Vec<usize>,
    /// How many frames in a row it has been loading, and its last progress.
    waited: usize,
    fraction: f32,
}

pub(super) struct Play {
    pub(super) game: Game,
    setup: Setup,
    rng: Rng,
    archives: Vec<(Layer, Archive)>,
    /// In the order of mounting. The loose folder has no archive's number.
    mounted: Vec<(MountId, Option<usize>)>,
    loose: Layer,
    languages: Vec<Language>,
    /// How many of the next reads fail.
    bad_reads: Arc<AtomicU32>,
    held: Vec<Held>,
    reader: Option<Reader>,
    lock: Option<Lock<Prop>>,
    /// The label and the needs that each item had when it was last seen in the storage.
    last_seen: BTreeMap<usize, (String, Vec<usize>)>,
    seen: BTreeMap<&'static str, u64>,
}

fn reference(item: usize) -> Ref<Prop> {
    Ref::named(&name(item))
}

impl Play {
    pub(super) fn new(setup: Setup) -> Self {
        let mut rng = Rng::with_seed(setup.seed);
        // Even with room for all, the transient items have to take turns.
        let staging = (MemoryClass::Gpu, Pool::compacting(3 * LARGEST_TRANSIENT));
        let main = Pool::compacting(if setup.has_room { 400_000 } else { rng.usize(8000..40_000) });
        let mut storage = Storage::new(main, [staging]).unwrap();
        storage.set_moves_under_readers(setup.moves_under_readers);
        let loader = match setup.has_threads {
            true => Loader::new(storage).unwrap(),
            false => Loader::with_scheduler(storage, Scheduler::with_virtual_clock()),
        };
        let options = LoaderOptions::new();
        let options = if setup.caches { options.cache_unused() } else { options };
        let mut game = Game { loader: loader.with_options(options), ..Game::new() };
        let mut layers: Vec<_> = (0..4).map(|n| Layer::random(n == 0, &mut rng)).collect();
        let pack = |(n, layer): (usize, Layer)| {
            let archive = layer.pack(&game, &format!("{n}.lipa"), &mut rng);
            (layer, archive)
        };
        let archives = layers.drain(..).enumerate().map(pack).collect();
        game.save("loose/readme.txt", b"");
        game.loader.set_languages(LANGUAGES);
        let (mounted, loose, bad_reads, held, last_seen, seen) = Default::default();
        let (languages, reader, lock) = (LANGUAGES.into(), None, None);
        #[rustfmt::skip]
        let mut play = Self {
            game, setup, rng, archives, mounted, loose, languages, bad_reads, held, reader, lock,
            last_seen, seen,
        };
        play.toggle_mount(Some(0));
        play.toggle_mount(None);
        play
    }

    fn count(&mut self, what: &'static str) {
        *self.seen.entry(what).or_default() += 1;
    }

    fn toggle_mount(&mut self, archive: Option<usize>) {
        if let Some(position) = self.mounted.iter().position(|it| it.1 == archive) {
            self.game.loader.unmount(self.mounted.remove(position).0).unwrap();
            return;
        }
        let mount = match archive.map(|number| &self.archives[number]) {
            Some((layer, archive)) => Mount::from(archive.clone()).priority(layer.priority),
            None => Mount::open(self.game.path("loose")).unwrap(),
        };
        let bad_reads = self.bad_reads.clone();
        let tap = move || match bad_reads.fetch_update(Relaxed, Relaxed, |it| it.checked_sub(1)) {
            Ok(_) => Err(io::Error::other("a scratch")),
            Err(_) => Ok(()),
        };
        self.mounted.push((self.game.loader.mount(mount.through(|it| Tapped(it, tap))), archive));
    }

    fn save(&mut self) {
        let number = self.rng.usize(..LOOSE_FILES);
        let file = format!("{number}.lip");
        self.game.save(&format!("loose/{file}"), &self.loose.edit_file(number, &mut self.rng));
        if let Some(&(mount, _)) = self.mounted.iter().find(|it| it.1.is_none()) {
            self.game.loader.refresh(mount, &file);
        }
    }

    fn act(&mut self) {
        let (rng, loader) = (&mut self.rng, &mut self.game.loader);
        let (item, other) = (rng.usize(..ITEMS), rng.usize(..ITEMS));
        let priority = [Priority::Low, Priority::Normal, Priority::High][rng.usize(..3)];
        let held = rng.choice(0..self.held.len());
        let mut hold = |load, roots| self.held.push(Held { load, roots, waited: 0, fraction: 0.0 });
        match rng.u8(..100) {
            0..16 => hold(loader.load_with::<Prop>(&name(item), priority).into(), vec![item]),
            16..19 => hold(loader.load_ref(reference(item), priority).into(), vec![item]),
            19..22 => {
                let ids = [item, other].map(|it| reference(it).id());
                hold(loader.load_all(ids, priority), vec![item, other]);
            }
            22..50 if self.held.len() > 4 => drop(held.map(|it| self.held.swap_remove(it))),
            50..58 => _ = held.map(|it| loader.set_priority(&self.held[it].load, priority)),
            58..61 => self.toggle_mount(Some(1 + item % 3)),
            61 if item < 8 => self.toggle_mount(None),
            62..66 => self.save(),
            66 | 67 => {
                let is_kept = |it: &Language| *it == LANGUAGES[2] && item > 2 || rng.bool();
                self.languages = LANGUAGES.into_iter().filter(is_kept).collect();
                loader.set_languages(self.languages.clone());
            }
            68..71 => loader.retry(),
            71..74 => loader.reload(reference(item)),
            74 => loader.reload_all(),
            75 => _ = loader.storage_mut().unload_item(reference(item)),
            76 => self.bad_reads.store(rng.u32(..12), Relaxed),
            77..80 => self.reader = Some(loader.storage_mut().reader()),
            80..86 => self.reader = None,
            86 | 87 => self.lock = loader.storage().lock(reference(item)),
            88..93 => self.lock = None,
            93 => _ = loader.storage_mut().defragment(2000),
            94 if item < 4 => loader.clear_cache(),
            _ => {}
        }
    }

    pub(super) fn frame(&mut self) {
        (0..self.rng.usize(..3)).for_each(|_| self.act());
        let steps = [20, 60, 200, 5000][self.rng.usize(..4)];
        self.update(Budget::steps(steps).moving(2000));
    }

    fn update(&mut self, budget: Budget) {
        self.game.loader.update(budget);
        self.look_at_storage();
        self.check_loads();
        for item in (0..ITEMS).filter(|&item| is_transient(item)) {
            let storage = self.game.loader.storage_mut();
            if storage.get(reference(item)).is_some() && self.rng.u8(..3) == 0 {
                storage.release(reference(item)).unwrap();
                self.count("released");
            }
        }
        match self.setup.has_threads {
            true => std::thread::sleep(std::time::Duration::from_micros(100)),
            false if self.rng.u8(..4) > 0 => self.game.loader.scheduler().run_until_idle(),
            false => {}
        }
    }

    fn look_at_storage(&mut self) {
        for item in 0..ITEMS {
            let Some(prop) = self.game.loader.storage().get(reference(item)) else { continue };
            assert!(prop.label.starts_with(&format!("{} ", name(item))), "{:?}", self.setup);
            if self.last_seen.get(&item).is_none_or(|it| it.0 != *prop.label) {
                assert_eq!(prop.data, heavy("", prop.data.len()).data, "{:?}", self.setup);
                let number_of = |need: &Ref<Prop>| (0..=ITEMS).find(|&it| reference(it) == *need);
                let needs = prop.needs.iter().filter_map(number_of).collect();
                self.last_seen.insert(item, (prop.label.to_string(), needs));
                self.count("replaced");
            }
        }
    }

    /// What an item needs in the version that the storage has.
    fn stored_needs(&self, item: usize) -> Option<Vec<usize>> {
        let is_stored = self.game.loader.storage().contains(reference(item));
        is_stored.then(|| self.last_seen[&item].1.clone())
    }

    fn check_loads(&mut self) {
        let (setup, mut held) = (self.setup, std::mem::take(&mut self.held));
        for Held { load, roots, waited, fraction } in &mut held {
            let state = load.state();
            let before = std::mem::replace(fraction, load.progress().fraction());
            let had_ended = before == 1.0;
            assert!(
                had_ended || before <= *fraction,
                "{setup:?}: the progress of {roots:?} has fallen"
            );
            *waited = if matches!(state, LoadState::Loading) { *waited + 1 } else { 0 };
            let bound = if setup.has_room { BOUND_WITH_ROOM } else { BOUND_WITHOUT };
            assert!(*waited < bound || setup.has_threads, "{setup:?}: {roots:?} does not end");
            match state {
                LoadState::Loading => {}
                LoadState::Ready => {
                    for item in closure(roots, |item| self.stored_needs(item)) {
                        let is_there = self.stored_needs(item).is_some();
                        assert!(is_there, "{setup:?}: {roots:?} is ready without {item}");
                    }
                    self.count("ready");
                }
                LoadState::Failed(error) => self.count(match error.kind() {
                    ErrorKind::NotMounted => "missing",
                    ErrorKind::StorageFull(_) | ErrorKind::ReadersAlive => {
                        assert!(!setup.has_room || setup.has_threads, "{setup:?}: {error}");
                        "no room"
                    }
                    _ => "bad read",
                }),
            }
        }
        self.held = held;
    }

    /// Ends the churn and the faults, and holds all against the reference once the loader is idle.
    pub(super) fn come_to_rest(&mut self) {
        let setup = self.setup;
        self.bad_reads.store(0, Relaxed);
        self.reader = None;
        self.lock = None;
        for round in 0..2 {
            if round > 0 {
                self.game.loader.retry();
            }
            let mut frames = 0..if setup.has_threads { 100_000 } else { BOUND_WITHOUT };
            while !self.game.loader.is_idle() {
                assert!(frames.next().is_some(), "{setup:?}: it never comes to rest");
                self.update(Budget::UNLIMITED);
            }
        }
        self.game.loader.clear_cache();
        self.game.loader.finish();

        let layers =
            self.mounted.iter().map(|it| it.1.map_or(&self.loose, |n| &self.archives[n].0));
        let layers: Vec<_> = layers.collect();
        let winner = |item| winner(&layers, &self.languages, item);
        let mut kept = BTreeSet::new();
        for Held { load, roots, .. } in &self.held {
            assert!(!load.is_loading(), "{setup:?}: {roots:?} is loading in an idle loader");
            let wanted = closure(roots, |item| Some(winner(item)?.needs.clone()));
            let is_whole = wanted.iter().all(|&item| winner(item).is_some());
            for &item in wanted.iter().filter(|_| is_whole && setup.has_room) {
                assert!(load.is_ready(), "{setup:?}: {load:?}");
                assert_eq!(self.last_seen[&item].0, winner(item).unwrap().label, "{setup:?}");
            }
            kept.append(&mut closure(roots, |item| self.stored_needs(item)));
        }
        for item in (0..ITEMS).filter(|&item| self.stored_needs(item).is_some()) {
            assert!(kept.contains(&item), "{setup:?}: nothing needs {item}");
            assert!(winner(item).is_some(), "{setup:?}: no mount has {item}");
        }
    }

    /// Drops every load, and returns how often each thing has happened.
    pub(super) fn end(mut self) -> BTreeMap<&'static str, u64> {
        self.held.clear();
        self.game.loader.finish();
        self.game.loader.clear_cache();
        self.game.assert_empties();
        assert_eq!(self.game.loader.storage().usage(MemoryClass::Gpu).used, 0);
        self.seen.insert("moved", self.game.loader.storage().bytes_moved());
        self.seen
    }
}
