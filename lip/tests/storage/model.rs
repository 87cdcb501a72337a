//! Runs random operations on a storage and on a plain map, and compares the two throughout.

use crate::assets::{fill, head};
use fastrand::Rng;
use lip::{
    Array, Block, Error, ErrorKind, Lip, Lock, MemoryClass, Reader, Ref, Runtime, Storage, Str,
    Target, UnitId, UnitWriter, Weak,
    storage::{Event, LoadOptions, Pool, Progress, Reservation},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, mpsc},
    thread,
};

const KEYS: u32 = 48;

#[derive(Lip)]
#[lip(item, transient)]
#[repr(C)]
struct Thing {
    edit: u32,
    text: Str,
    friend: Ref<Thing>,
    words: Array<u32>,
    last: Weak<u32>,
    aligned: Block<256>,
    token: Runtime<Arc<()>>,
}

fn key(key: u32) -> Ref<Thing> {
    Ref::named(&key.to_string())
}

/// All that a `Thing` is made from.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Value {
    key: u32,
    version: u32,
    edit: u32,
    released: bool,
}

impl Value {
    fn new(key: u32, version: u32) -> Self {
        Self { key, version, edit: 0, released: false }
    }

    fn len(self) -> usize {
        1 + (self.key * 37 + self.version * 101) as usize % 150
    }

    /// Half the keys have some bytes that are aligned more strictly than the rest.
    fn thing(self, aligned: bool) -> Thing {
        Thing {
            edit: 0,
            text: format!("{} v{}", self.key, self.version).into(),
            friend: key((self.key + 1) % KEYS),
            words: vec![self.key ^ self.version; self.len()].into(),
            last: lip::path!(Thing, words[self.len() - 1]).into(),
            aligned: vec![self.key as u8; usize::from(aligned && self.key.is_multiple_of(2))]
                .into(),
            token: Runtime::new(),
        }
    }

    fn check(self, thing: &Thing) {
        assert_eq!(
            (thing.edit, &*thing.text),
            (self.edit, &*format!("{} v{}", self.key, self.version))
        );
        assert_eq!(thing.words, vec![self.key ^ self.version; self.len()]);
        assert!(std::ptr::eq(thing.last.get().unwrap(), thing.words.last().unwrap()));
        assert!(
            thing.aligned.as_ptr().addr().is_multiple_of(256)
                && thing.aligned.iter().all(|&it| it == self.key as u8)
        );
    }
}

type Contents = BTreeMap<u32, Value>;

fn compare<'a>(expected: &Contents, get: impl Fn(Ref<Thing>) -> Option<&'a Thing>) {
    let readable = |key| expected.get(&key).filter(|value| !value.released);
    for k in 0..KEYS {
        assert_eq!(get(key(k)).is_some(), readable(k).is_some(), "item {k}");
        if let Some((thing, value)) = get(key(k)).zip(readable(k)) {
            value.check(thing);
            assert_eq!(get(thing.friend).is_some(), readable((k + 1) % KEYS).is_some());
            get(thing.friend).inspect(|friend| expected[&((k + 1) % KEYS)].check(friend));
        }
    }
}

struct Pending {
    reservation: Reservation,
    values: Vec<Value>,
    replace: bool,
    /// The keys whose bytes it brings.
    brings: BTreeSet<u32>,
}

struct Run {
    rng: Rng,
    storage: Storage,
    aligned: bool,
    events: bool,
    items: Contents,
    units: BTreeMap<UnitId, BTreeSet<u32>>,
    pending: Option<Pending>,
    /// Each with what it locked, and whether that is still the item in the table.
    locks: Vec<(Lock<Thing>, Value, bool)>,
    /// Each thread compares its reader again and again, until it is told to stop.
    readers: Vec<(mpsc::Sender<()>, thread::JoinHandle<()>)>,
    token: Arc<()>,
    announced: isize,
    outcomes: BTreeMap<&'static str, usize>,
}

impl Run {
    fn count(&mut self, outcome: &'static str) {
        *self.outcomes.entry(outcome).or_default() += 1;
    }

    fn is_locked(&self, key: u32) -> bool {
        self.locks.iter().any(|(_, value, current)| *current && value.key == key)
    }

    fn supersede(&mut self, value: Value) {
        self.items.insert(value.key, value);
        self.locks
            .iter_mut()
            .filter(|lock| lock.1.key == value.key)
            .for_each(|lock| lock.2 = false);
    }

    fn expect_shortage(&mut self, error: &Error) {
        let ErrorKind::StorageFull(it) = error.kind() else { panic!("{error}") };
        assert!(it.needed > it.free || it.pinned > 0 || it.readers || self.aligned, "{error}");
        self.count("full");
    }

    fn reserve(&mut self) {
        let keys: BTreeSet<_> = (0..self.rng.usize(1..8)).map(|_| self.rng.u32(..KEYS)).collect();
        let known = |key| self.items.get(&key).map_or(0, |value| value.version);
        let versions: Vec<_> = keys.iter().map(|&key| known(key)).collect();
        let values: Vec<_> = keys
            .iter()
            .zip(versions)
            .map(|(&key, known)| Value::new(key, known + u32::from(self.rng.u8(..12) == 0)))
            .collect();
        let mut unit = UnitWriter::new(Target::HOST).block_size(128 << self.rng.u8(..6));
        for value in &values {
            unit.add(&value.key.to_string(), &value.thing(self.aligned)).unwrap();
        }
        let (mut bytes, replace) = (unit.into_bytes().unwrap(), self.rng.u8(..4) == 0);
        let conflict = !replace
            && values
                .iter()
                .any(|new| self.items.get(&new.key).is_some_and(|old| old.version != new.version));
        let options = if replace { LoadOptions::new().replace() } else { LoadOptions::new() };

        if self.rng.u8(..8) == 0 {
            let at = self.rng.usize(..bytes.len());
            bytes[at] ^= 0x40;
            assert!(self.storage.load_bytes_with(&bytes, &options).is_err());
            return self.count("damaged");
        }
        let reserved = if self.readers.is_empty() && self.rng.bool() {
            self.storage.begin_reserve(&head(&bytes), &options).and_then(|mut reserving| {
                loop {
                    match self.storage.continue_reserve(reserving, 300)? {
                        Progress::Reserved(reservation) => break Ok(reservation),
                        Progress::Pending(more) => reserving = more,
                    }
                }
            })
        } else {
            self.storage.reserve(&head(&bytes), &options)
        };
        match reserved {
            Err(error) if conflict => {
                assert!(matches!(error.kind(), ErrorKind::ConflictingItem), "{error}");
                self.count("conflict");
            }
            Err(error) => self.expect_shortage(&error),
            Ok(reservation) => {
                assert!(!conflict);
                fill(&reservation, &bytes);
                let brings = values.iter().filter(|new| {
                    self.items.get(&new.key).is_none_or(|old| replace && old != *new)
                });
                let brings = brings.map(|value| value.key).collect();
                self.pending = Some(Pending { reservation, values, replace, brings });
            }
        }
    }

    fn commit(&mut self, pending: Pending) {
        let unit = self.storage.begin_commit(pending.reservation).unwrap();
        while !self.storage.continue_commit(3) {
            self.storage.defragment(100);
        }
        for value in pending.values.iter().filter(|value| pending.brings.contains(&value.key)) {
            if self.items.get(&value.key).is_none_or(|old| pending.replace && old != value) {
                self.supersede(*value);
            }
        }
        self.units.insert(unit, pending.values.iter().map(|value| value.key).collect());
        self.count("loaded");
    }

    fn edit(&mut self, k: u32) {
        let allowed = self.readers.is_empty() && !self.is_locked(k);
        let value = self.items.get_mut(&k).filter(|value| allowed && !value.released);
        let edit = self.storage.edit(key(k));
        assert_eq!(edit.is_ok(), value.is_some());
        if let (Ok(mut thing), Some(value)) = (edit, value) {
            value.edit += 1;
            thing.member(|thing| thing.edit).set(value.edit);
            self.count("edited");
        }
    }

    fn replace(&mut self, k: u32) {
        let Some(old) = self.items.get(&k) else { return };
        let value = Value::new(k, old.version + 1);
        match self.storage.replace(key(k), &value.thing(self.aligned)) {
            Ok(()) => {
                self.supersede(value);
                self.count("replaced");
            }
            Err(error) => self.expect_shortage(&error),
        }
    }

    fn start_reader(&mut self) {
        let (reader, expected): (Reader, _) = (self.storage.reader(), self.items.clone());
        let (stop, stopped) = mpsc::channel();
        let thread = thread::spawn(move || {
            // Each message asks for one more look, and the last look comes after the owner is done.
            for () in [()].into_iter().chain(stopped).chain([()]) {
                compare(&expected, |it| reader.get(it));
            }
        });
        self.readers.push((stop, thread));
        self.count("read");
    }

    fn stop_reader(&mut self) {
        if !self.readers.is_empty() {
            let (stop, thread) = self.readers.remove(self.rng.usize(..self.readers.len()));
            drop(stop);
            thread.join().unwrap();
        }
    }

    fn drain_events(&mut self) {
        self.storage.drain_events(|event, _| match event {
            Event::Loaded(_) => self.announced += 1,
            Event::Unloading(item) => {
                item.get::<Thing>()
                    .inspect(|thing| assert_eq!(thing.last.get(), thing.words.last()));
                self.announced -= 1;
            }
            _ => {}
        });
    }

    fn step(&mut self) {
        let k = self.rng.u32(..KEYS);
        match self.rng.u8(..24) {
            0..10 => match self.pending.take() {
                None => self.reserve(),
                Some(_) if self.rng.u8(..10) == 0 => self.count("dropped"),
                Some(pending) => self.commit(pending),
            },
            10..13 => {
                if let Some(&unit) = self.rng.choice(self.units.keys()) {
                    self.storage.unload(unit).unwrap();
                    self.units.remove(&unit);
                }
            }
            13 => {
                assert_eq!(self.storage.unload_item(key(k)).is_ok(), self.items.contains_key(&k));
                self.units.values_mut().for_each(|keys| keys.retain(|&key| key != k));
            }
            14 => self
                .locks
                .extend(self.storage.lock(key(k)).map(|lock| (lock, self.items[&k], true))),
            15 if !self.locks.is_empty() => {
                drop(self.locks.swap_remove(self.rng.usize(..self.locks.len())))
            }
            16 => self.edit(k),
            17 => self.replace(k),
            18 => {
                let budget = self.rng.usize(..3000);
                assert!(self.storage.defragment(budget).bytes < budget + 1200);
            }
            19 if self.readers.len() < 3 => self.start_reader(),
            20 | 21 => self.stop_reader(),
            22 if self.rng.bool() && self.storage.release(key(k)).is_ok() => {
                self.items.get_mut(&k).unwrap().released = true;
            }
            _ => self.drain_events(),
        }
        self.settle();
    }

    /// Unloads from the model what nothing holds, and compares.
    fn settle(&mut self) {
        self.storage.reclaim();
        let claimed =
            self.pending.iter().flat_map(|pending| &pending.values).map(|value| value.key);
        let locked = (0..KEYS).filter(|&key| self.is_locked(key));
        let wanted: BTreeSet<_> =
            self.units.values().flatten().copied().chain(claimed).chain(locked).collect();
        self.items.retain(|key, _| wanted.contains(key));

        assert_eq!(self.storage.len(), self.items.len());
        compare(&self.items, |it| self.storage.get(it));
        self.locks.iter().for_each(|(lock, value, _)| value.check(lock));
        self.readers.iter().for_each(|(again, _)| again.send(()).unwrap());
        for (_, thing) in self.storage.iter::<Thing>() {
            thing.token.get_or_init(|| self.token.clone());
        }
        let (usage, spans) = &self.storage.memory_map().pools[0];
        assert!(spans.is_sorted_by(|a, b| a.offset + a.size <= b.offset));
        assert_eq!(spans.iter().map(|span| span.size).sum::<usize>(), usage.used);
    }
}

#[test]
fn a_storage_does_what_a_plain_map_does() {
    let seeds = std::env::var("LIP_MODEL_SEEDS").map_or(12, |count| count.parse().unwrap());
    let (mut outcomes, mut moved) = (BTreeMap::new(), 0);
    for seed in 0..seeds {
        let pool = if seed % 6 == 5 { Pool::chunked(1280, 36) } else { Pool::compacting(14 << 10) };
        let mut storage = Storage::new(pool, []).unwrap();
        storage.set_moves_under_readers(seed % 4 >= 2);
        let mut run = Run {
            rng: Rng::with_seed(seed),
            storage,
            aligned: seed % 2 == 1,
            events: seed % 3 == 0,
            items: Contents::new(),
            units: BTreeMap::new(),
            pending: None,
            locks: Vec::new(),
            readers: Vec::new(),
            token: Arc::new(()),
            announced: 0,
            outcomes,
        };
        if run.events {
            run.storage.enable_events().unwrap();
        }
        (0..600).for_each(|_| run.step());

        (0..3).for_each(|_| run.stop_reader());
        (run.pending, run.locks) = (None, Vec::new());
        run.storage.unload_all();
        run.drain_events();
        let usage = run.storage.usage(MemoryClass::Main);
        assert_eq!(
            (usage.largest_hole, Arc::strong_count(&run.token), run.announced),
            (usage.capacity, 1, 0)
        );
        moved += run.storage.bytes_moved();
        outcomes = run.outcomes;
    }
    let all = ["conflict", "damaged", "dropped", "edited", "full", "loaded", "read", "replaced"];
    assert!(
        moved > 0 && all.iter().all(|outcome| outcomes.get(outcome) > Some(&10)),
        "{outcomes:?}"
    );
}
