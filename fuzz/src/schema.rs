//! The schema path: any types, and any bytes for them. `frame` describes an input.

use crate::{frame, inspect, ok, samples};
use lip::value::{UnitReader, json};

pub fn run(input: &[u8]) -> Option<()> {
    let mut unit = ok(UnitReader::from_bytes(frame::unit(input)?))?;
    let item = ok(unit.item(0))?;
    let value = item.value().unwrap();
    ok(value.schema().union(value.schema()));
    inspect::value(value)?;
    let mut text = Vec::new();
    ok(json::dump(&mut unit, &mut text, |_| {}))?;
    // Names that no Rust type could have may make the text ambiguous, so it need not build.
    ok(json::build(&text, None, |_| {})).map(drop)
}

pub fn seeds() -> Vec<Vec<u8>> {
    let large = (0..).zip(samples::TARGETS).map(|(seed, target)| samples::single(seed, target));
    large.chain(samples::small_values()).map(|unit| frame::input(&unit)).collect()
}
