//! `get` beside slotmap's.
//!
//! Each side looks up every item once, in the same shuffled order. "Get" stops at the reference, and
//! "get and read" also reads a member. The items have 16 bytes and slotmap holds them inline, so the
//! read costs it no second cache miss.

use crate::items::{Marker, markers};
use lip::Storage;
use lip_benches::{Rng, Table, Trial, Unit, race};
use slotmap::SlotMap;

pub(crate) fn table(count: usize, rounds: usize) -> Table {
    let (unit, named) = markers("marker", count);
    let mut storage = Storage::with_capacity(count * size_of::<Marker>());
    storage.load_bytes(&unit).unwrap();
    let reader = storage.reader();
    let mut map = SlotMap::with_capacity(count);
    let mut pairs: Vec<_> =
        named.into_iter().enumerate().map(|(i, it)| (it, map.insert(Marker::new(i)))).collect();
    Rng::new(1).shuffle(&mut pairs);
    let (named, keys): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    let resolved: Vec<_> = named.iter().map(|&it| storage.resolve(it)).collect();

    let mut trials = [
        trials("slotmap", &keys, |key| map.get(key)),
        trials("`Storage::get`", &resolved, |it| storage.get(it)),
        trials("`Reader::get`", &resolved, |it| reader.get(it)),
        trials("`Storage::get`, with no slot", &named, |it| storage.get(it)),
    ];
    let seconds = race(trials.as_flattened_mut(), rounds);
    let mut table = Table::new([&*format!("{count} items"), "get", "get and read"]);
    for ([trial, _], times) in trials.iter().zip(seconds.chunks(2)) {
        let cell = |i: usize| {
            format!(
                "{} ({:.2}×)",
                Unit::Seconds.format(times[i] / count as f64),
                times[i] / seconds[i]
            )
        };
        table.row([trial.name().into(), cell(0), cell(1)]);
    }
    table
}

/// One trial that adds up the items' addresses, and one that adds up a member of each.
fn trials<'a, K: Copy>(
    name: &str,
    keys: &'a [K],
    get: impl Fn(K) -> Option<&'a Marker> + Copy + 'a,
) -> [Trial<'a>; 2] {
    let addresses = move || {
        keys.iter()
            .map(|&key| std::ptr::from_ref(get(key).unwrap()).addr())
            .fold(0, usize::wrapping_add)
    };
    let numbers = move || keys.iter().map(|&key| u64::from(get(key).unwrap().number)).sum::<u64>();
    let expected = (addresses(), (0..keys.len() as u64).sum::<u64>());
    [
        Trial::new(name, move |meter| assert_eq!(meter.measure(addresses), expected.0)),
        Trial::new(name, move |meter| assert_eq!(meter.measure(numbers), expected.1)),
    ]
}
