//! Files of every stored format, as each release wrote them. They must open whole, for good.

mod additions;
mod archives;
mod ids;
mod planner;
mod presets;
mod types;
mod units;

use lip::{Ref, Storage};
use std::path::{Path, PathBuf};
use types::Castle;

fn golden(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("golden/v1").join(name)
}

fn read(name: &str) -> Vec<u8> {
    std::fs::read(golden(name)).unwrap()
}

fn assert_is_the_castle(castle: &Castle) {
    assert_eq!(format!("{:?}", lip::to_authored(castle)), format!("{:?}", types::castle()));
    assert_eq!(castle.rooms[2].above.get().unwrap().name, "hall");
    assert_eq!(castle.rooms[0].below.get().unwrap().len(), 2);
}

/// Checks the castle and all that it refers to.
fn assert_holds_the_castle(storage: &Storage, motto: &str) {
    let castle: &Castle = storage.get(Ref::named("castle")).unwrap();
    assert_is_the_castle(castle);
    assert_eq!(storage.get(castle.walls), Some(&types::walls()));
    assert_eq!(storage.get(castle.motto).unwrap().0, motto);
}
