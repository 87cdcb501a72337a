//! Whether the time per item stays the same as the storage fills.
//!
//! Each storage has been through one cycle before it is measured. A cycle loads one raw unit of
//! 16-byte items behind a filler, gets each in the order of the unit, moves them all down over the
//! filler, and unloads them. "First load" is that load into a new storage, whose tables have to grow.

use crate::items::{Marker, markers};
use lip::{Ref, Storage};
use lip_benches::{Table, Unit, median};
use std::time::Instant;

const STEPS: [&str; 5] = ["first load", "load again", "get", "move", "unload"];

struct Subject {
    storage: Storage,
    filler: Vec<u8>,
    unit: Vec<u8>,
    items: Vec<Ref<Marker>>,
}

fn timed<R>(work: impl FnOnce() -> R) -> (f64, R) {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    (start.elapsed().as_secs_f64(), result)
}

impl Subject {
    fn new(count: usize) -> Self {
        let (unit, items) = markers("marker", count);
        let storage = Storage::with_capacity((count + 1) * size_of::<Marker>());
        let mut subject = Self { storage, filler: markers("filler", 1).0, unit, items };
        subject.cycle();
        subject
    }

    /// The seconds per item of each step.
    fn cycle(&mut self) -> [f64; STEPS.len()] {
        let Self { storage, filler, unit, items } = self;
        let mut fresh = Storage::with_capacity(items.len() * size_of::<Marker>());
        let (first_load, _) = timed(|| fresh.load_bytes(unit).unwrap());
        assert_eq!(fresh.len(), items.len());
        drop(fresh);
        let filler = storage.load_bytes(filler).unwrap();
        let (load, unit) = timed(|| storage.load_bytes(unit).unwrap());
        items.iter_mut().for_each(|item| *item = storage.resolve(*item));
        let in_order = |storage: &Storage| {
            (0..).zip(&*items).all(|(i, &it)| storage.get(it).unwrap().number == i)
        };
        let (get, found) = timed(|| in_order(storage));
        storage.unload(filler).unwrap();
        let (moves, moved) = timed(|| storage.defragment(usize::MAX).bytes);
        assert!(found && in_order(storage) && moved == items.len() * size_of::<Marker>());
        let (unload, ()) = timed(|| storage.unload(unit).unwrap());
        [first_load, load, get, moves, unload].map(|seconds| seconds / items.len() as f64)
    }
}

pub(crate) fn table(counts: [usize; 2], rounds: usize) -> Table {
    let mut subjects = counts.map(Subject::new);
    let samples: Vec<_> = (0..rounds).map(|_| subjects.each_mut().map(Subject::cycle)).collect();
    let [few, many] = counts.map(|count| format!("{count} items"));
    let mut table = Table::new(["step".into(), few, many, "ratio".into()]);
    for (step, name) in STEPS.into_iter().enumerate() {
        let [few, many] = [0, 1].map(|size| {
            median(&mut samples.iter().map(|round| round[size][step]).collect::<Vec<_>>())
        });
        table.row([
            name.into(),
            Unit::Seconds.format(few),
            Unit::Seconds.format(many),
            format!("{:.2}", many / few),
        ]);
    }
    table
}
