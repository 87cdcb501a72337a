//! The typed path. After a byte that chooses, an input is a whole unit or one item's bytes.

use crate::{everything::Everything, frame, ok, samples};
use lip::{
    BadValue, Block, Compression, ErrorKind, Ref, Storage, Target, UnitHead, UnitWriter,
    value::{OwnedValue, UnitReader},
};
use std::sync::LazyLock;

pub fn run(input: &[u8]) -> Option<()> {
    match input {
        [0, unit @ ..] => whole_unit(unit),
        [_, a, b, item @ ..] => one_item([*a, *b], item),
        _ => None,
    }
}

/// The start of a framed input, up to the end of the schema of `Everything`.
static START: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let with_both_colliders = (0..)
        .map(|seed| samples::single(seed, Target::HOST))
        .find(|unit| UnitHead::parse(unit, unit.len() as u64).unwrap().types().len() == 3);
    let input = frame::input(&with_both_colliders.unwrap());
    input[..schema_end(&input)].into()
});

fn schema_end(input: &[u8]) -> usize {
    6 + usize::from(u16::from_le_bytes([input[4], input[5]]))
}

fn one_item(pool: [u8; 2], item: &[u8]) -> Option<()> {
    static UNIT: LazyLock<frame::Frame<'_>> = LazyLock::new(|| frame::Frame::new(&START).unwrap());
    let unit = UNIT.unit(u16::from_le_bytes(pool), item)?;
    let loaded = ok(lip::load::<Everything>(&unit))?;
    let values = loaded.read_all();
    // The schema path must see the same values. It alone insists on zeros after every `None`.
    let expected = OwnedValue::of(&*loaded).unwrap();
    match UnitReader::from_bytes(&*unit).unwrap().item(0) {
        Ok(item) => crate::inspect::assert_same(item.value().unwrap(), &expected),
        Err(error) => assert!(matches!(error.kind(), ErrorKind::BadValue(BadValue::NotZero))),
    }
    let copy = lip::to_bytes(&lip::to_authored(&*loaded)).unwrap();
    assert_eq!(lip::load::<Everything>(copy).unwrap().read_all(), values);
    whole_unit(&unit)
}

fn whole_unit(unit: &[u8]) -> Option<()> {
    static FILLER: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let mut unit = UnitWriter::new(Target::HOST).strip();
        unit.add("filler", &Block::<16>::from([0xAA; 200])).unwrap();
        unit.into_bytes().unwrap()
    });
    ok(lip::load::<Everything>(unit.to_vec())).map(|loaded| loaded.read_all());
    let mut storage = Storage::with_capacity(1 << 18);
    let filler = storage.load_bytes(&FILLER).unwrap();
    let Some(loaded) = ok(storage.load_bytes(unit)) else {
        assert_eq!(storage.len(), 1, "a failed load leaves the storage as it was");
        return None;
    };
    let head = UnitHead::parse(unit, unit.len() as u64).unwrap();
    let read = |storage: &Storage| -> Vec<_> {
        let items = head.items().filter_map(|item| Ref::<Everything>::from_id(item.id));
        let with_referents = items.filter_map(|item| storage.get(item)).flat_map(|item| {
            item.by_item.keys().filter_map(|&other| storage.get(other)).chain([item])
        });
        with_referents.map(Everything::read_all).collect()
    };
    let before = read(&storage);
    storage.unload(filler).unwrap();
    storage.defragment(usize::MAX);
    assert_eq!(read(&storage), before);
    storage.unload(loaded).unwrap();
    assert!(storage.is_empty());
    Some(())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let units = Compression::ALL.iter().map(|&compression| {
        samples::several(UnitWriter::new(Target::HOST).compression(compression).strip())
    });
    let units = units.chain([samples::single(1, Target::HOST), many_blocks()]);
    let items = (0..8).map(|seed| {
        let input = frame::input(&samples::single(seed, Target::HOST));
        [&[1], &input[2..4], &input[schema_end(&input)..]].concat()
    });
    units.map(|unit| [&[0], &*unit].concat()).chain(items).collect()
}

/// A unit whose table of items is packed, and whose items have their roots last in a pool.
fn many_blocks() -> Vec<u8> {
    let mut unit = UnitWriter::new(Target::HOST).strip();
    for number in 0..70 {
        unit.add(&number.to_string(), &Block::<64>::from([number; 20])).unwrap();
    }
    unit.into_bytes().unwrap()
}
