//! Plays seeded random games against a plain reference. `LIP_MODEL_SEEDS` makes the runs longer.

mod content;
mod play;

use super::game::*;
use content::{ITEMS, name};
use fastrand::Rng;
use lip_stream::Priority;
use play::{Play, Setup};
use std::{
    collections::BTreeMap,
    sync::{
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc,
    },
    thread,
};

fn seeds(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("LIP_MODEL_SEEDS").map_or(default, |count| count.parse().unwrap())
}

#[test]
fn ready_is_true_and_loads_end_under_churn_and_the_storage_ends_as_the_reference_says() {
    let mut seen = BTreeMap::new();
    for seed in seeds(16) {
        let mut play = Play::new(Setup::of(seed));
        for _ in 0..4 {
            (0..400).for_each(|_| play.frame());
            play.come_to_rest();
        }
        play.end().into_iter().for_each(|(what, count)| *seen.entry(what).or_insert(0) += count);
    }
    for what in ["ready", "missing", "no room", "bad read", "released", "replaced", "moved"] {
        assert!(seen.get(what) > Some(&10), "too little of {what:?} in {seen:?}");
    }
}

#[test]
fn the_same_holds_with_real_threads_that_read_the_storage_and_ask_for_loads() {
    for seed in seeds(4) {
        let mut play = Play::new(Setup { has_threads: true, ..Setup::of(seed) });
        let (requester, is_over) = (play.game.loader.requester(), &AtomicBool::new(false));
        let (readers, received) = mpsc::sync_channel::<lip::storage::Reader>(1);
        thread::scope(|scope| {
            scope.spawn(move || {
                for reader in received {
                    for (_, prop) in reader.iter::<Prop>() {
                        assert_eq!(prop.data, heavy("", prop.data.len()).data, "seed {seed}");
                    }
                }
            });
            scope.spawn(move || {
                let (mut rng, mut loads) = (Rng::with_seed(seed), [None, None, None]);
                while !is_over.load(Relaxed) {
                    let load = requester.load::<Prop>(&name(rng.usize(..ITEMS)));
                    requester.set_priority(&load, Priority::High);
                    assert!((0.0..=1.0).contains(&load.progress().fraction()));
                    loads[rng.usize(..3)] = Some(load);
                    thread::park_timeout(std::time::Duration::from_micros(500));
                }
            });
            let frames = std::panic::AssertUnwindSafe(|| {
                for _ in 0..1000 {
                    play.frame();
                    _ = readers.try_send(play.game.loader.storage_mut().reader());
                }
            });
            let outcome = std::panic::catch_unwind(frames);
            is_over.store(true, Relaxed);
            drop(readers);
            outcome.unwrap();
        });
        play.come_to_rest();
        assert!(play.end()["ready"] > 0);
    }
}
