//! `lip build`. A text without a schema of its own gets that of the program's types.

use crate::{ok, samples};
use lip::{
    Target, UnitWriter,
    schema::Schema,
    value::{UnitReader, json},
};
use std::sync::{Arc, LazyLock};

static SCHEMA: LazyLock<Arc<Schema>> = LazyLock::new(|| Schema::of_registry().unwrap().into());

const SCHEMA_KEY: &[u8] = b",\n  \"schema\"";

fn schema_start(text: &[u8]) -> Option<usize> {
    text.windows(SCHEMA_KEY.len()).position(|window| window == SCHEMA_KEY)
}

fn dump(unit: &mut UnitReader<'_>) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    ok(json::dump(unit, &mut text, |_| {})).map(|()| text)
}

pub fn run(text: &[u8]) -> Option<()> {
    let schema = schema_start(text).is_none().then(|| SCHEMA.clone());
    let bytes = ok(ok(json::build(text, schema.clone(), |_| {}))?.into_bytes())?;
    let mut unit = UnitReader::from_bytes(&*bytes).unwrap();
    unit.verify(|_, item| item.map(drop)).unwrap();
    let text = dump(&mut unit)?;
    if schema.is_some() {
        let again = json::build(&text, None, |_| {}).unwrap().into_bytes().unwrap();
        assert!(dump(&mut UnitReader::from_bytes(again).unwrap()).unwrap() == text);
    }
    Some(())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let text = |unit: Vec<u8>| dump(&mut UnitReader::from_bytes(unit).unwrap()).unwrap();
    let units = (0..).zip(samples::TARGETS).map(|(seed, target)| samples::single(seed, target));
    let units = units.chain([samples::several(UnitWriter::new(Target::HOST))]);
    let bare = units.map(text).map(|text| {
        let text = str::from_utf8(&text[..schema_start(&text).unwrap()]).unwrap();
        text.lines().map(str::trim).chain(["}"]).collect::<String>().into_bytes()
    });
    bare.chain(samples::small_values().into_iter().map(text)).collect()
}
