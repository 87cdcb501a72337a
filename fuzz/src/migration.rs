//! Migration from any types to the program's, and back. `frame` describes an input.

use crate::{
    everything::Everything,
    frame, ok,
    samples::{self, Successor},
};
use lip::{
    Target,
    schema::Schema,
    value::{Migration, OwnedValue, UnitItem, UnitReader},
};
use std::sync::{Arc, LazyLock};

static CURRENT: LazyLock<Arc<Schema>> =
    LazyLock::new(|| Schema::of::<Everything>().unwrap().into());
static NEXT: LazyLock<Arc<Schema>> = LazyLock::new(|| Schema::of::<Successor>().unwrap().into());
static ITEM: LazyLock<UnitItem> =
    LazyLock::new(|| UnitItem::new("it", OwnedValue::of(&Everything::random(1)).unwrap()));

pub fn run(input: &[u8]) -> Option<()> {
    let mut unit = ok(UnitReader::from_bytes(frame::unit(input)?))?;
    // `lip migrate --to` takes the new types from a file too.
    ok(Migration::to(ok(unit.schema())??).allow_loss().item(ITEM.clone()));
    ok(unit.item(0))?;
    for mut migration in
        [Migration::to(CURRENT.clone()), Migration::to(CURRENT.clone()).allow_loss()]
    {
        ok(migration.load::<Everything>(&mut unit)).map(|loaded| loaded.read_all());
    }
    let mut migration = Migration::to(NEXT.clone()).allow_loss();
    let loaded = ok(migration.load::<Successor>(&mut unit))?;
    assert!(!format!("{loaded:?} {:?}", migration.losses()).is_empty());
    lip::to_bytes(&*loaded).unwrap();
    Some(())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let targets = samples::TARGETS.into_iter().chain([Target::HOST; 3]);
    (0..).zip(targets).map(|(seed, target)| frame::input(&samples::single(seed, target))).collect()
}
