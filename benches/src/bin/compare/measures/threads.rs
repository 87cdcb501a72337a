//! Times the load of a large compressed unit on two threads against one.
//!
//! The unit has 32 items of 10,000 log records, with the writer's defaults. The time covers parsing
//! its head, `reserve`, every `fill` and `commit`, and starting and joining the second thread. Each
//! thread takes the next block that nobody has. The storage has held the unit before.

use super::Row;
use crate::{
    contenders::pool_size,
    data::{
        LOGS, SEED,
        logs::{self, in_place::Logs},
        shape::Mirror,
    },
    fingerprint::Fingerprint,
    report::Quantity,
};
use lip::{Error, Storage, Target, UnitHead, UnitId, UnitWriter, storage::LoadOptions};
use lip_benches::{Rng, Trial};
use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

pub(crate) const ONE_THREAD: &str = "lip, one thread";
pub(crate) const TWO_THREADS: &str = "lip, two threads";

const ITEMS: usize = 32;

fn load(storage: &mut Storage, unit: &[u8], helped: bool) -> Result<UnitId, Error> {
    let head = UnitHead::parse(unit, unit.len() as u64)?;
    let reservation = storage.reserve(&head, &LoadOptions::new())?;
    let (blocks, next) = (Vec::from_iter(reservation.blocks()), AtomicUsize::new(0));
    let fill = || {
        while let Some(block) = blocks.get(next.fetch_add(1, Ordering::Relaxed)) {
            reservation.fill(block.index, &unit[block.offset as usize..][..block.stored_size])?;
        }
        Ok::<(), Error>(())
    };
    thread::scope(|scope| {
        let helper = helped.then(|| scope.spawn(fill));
        fill()?;
        helper.map_or(Ok(()), |helper| helper.join().expect("filling does not panic"))
    })?;
    storage.commit(reservation)
}

pub(super) fn measure(shrink: usize, row: &mut Row<'_>) {
    let (mut writer, mut rng) = (UnitWriter::new(Target::HOST), Rng::new(SEED));
    let add = |index| {
        let source = logs::generate(&mut rng, LOGS.div_ceil(shrink));
        let item = writer.add::<Logs>(&format!("logs/{index}"), &source.mirror());
        (item.expect("the source is valid"), source.fingerprint())
    };
    let items = &Vec::from_iter((0..ITEMS).map(add));
    let unit = &writer.into_bytes().expect("the unit is one file");
    let trial = |name, helped| {
        let mut storage = Storage::with_capacity(pool_size(unit));
        Trial::new(name, move |meter| {
            meter.measure(|| load(&mut storage, unit, helped)).expect("LIP loads what it wrote");
            for &(item, expected) in items {
                assert_eq!(storage.get(item).map(Logs::fingerprint), Some(expected));
            }
            storage.unload_all();
        })
    };
    row.race(Quantity::Threads, vec![trial(TWO_THREADS, true), trial(ONE_THREAD, false)]);
}
