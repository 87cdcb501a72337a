//! Input past a limit of the format is refused by name, for little memory.

use crate::{
    forge::{BLOCKS, Forge, ITEMS},
    heap::capped,
};
use lip::{Array, Error, Storage, UnitHead, limits::*, schema::Schema, value::UnitReader};

const SCHEMA: usize = 5;

/// Enough for an error and its text.
const LITTLE: usize = 16 << 10;

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, cause: &str) {
    let error = result.err().expect("it is refused").to_string();
    assert!(error.contains(cause), "{error}");
}

/// A unit whose one item claims `size` bytes, from `stored` bytes in `codec`.
fn claiming(size: usize, codec: usize, stored: usize) -> Forge {
    let mut unit = Forge::of(&Array::from([0u8; 8])).stored(codec, &vec![0; stored]);
    let (item, block) = (unit.section(ITEMS).unwrap().start, unit.section(BLOCKS).unwrap().start);
    [item + 16, item + 20, block + 4].into_iter().for_each(|at| unit.set_u32(at, size));
    unit
}

#[track_caller]
fn assert_no_reader_takes(unit: Forge, cause: &str) {
    let (unit, mut storage) = (unit.sealed(), Storage::with_capacity(1 << 10));
    capped(LITTLE, || {
        assert_refused(lip::load::<Array<u8>>(&unit), cause);
        assert_refused(storage.load_bytes(&unit), cause);
        assert_refused(UnitReader::from_bytes(&*unit), cause);
    });
}

#[test]
fn a_block_may_expand_only_so_far() {
    for (codec, ratio) in [(1, MAX_LZ4_RATIO), (2, MAX_ZSTD_RATIO)] {
        UnitReader::from_bytes(claiming(1000 * ratio, codec, 1000).sealed()).unwrap();
        assert_no_reader_takes(claiming(1000 * ratio + 1, codec, 1000), "stored size");
    }
}

#[test]
fn an_item_may_be_only_so_large_and_so_aligned() {
    let stored = MAX_ITEM_SIZE / MAX_ZSTD_RATIO + 1;
    UnitReader::from_bytes(claiming(MAX_ITEM_SIZE, 2, stored).sealed()).unwrap();
    assert_no_reader_takes(claiming(MAX_ITEM_SIZE + 1, 2, stored), "out of range");

    let mut unit = claiming(64, 0, 64);
    let item = unit.section(ITEMS).unwrap().start;
    unit.0[item + 32] = MAX_ALIGN.ilog2() as u8 + 1;
    assert_no_reader_takes(unit, "out of range");
}

#[test]
fn a_head_may_be_only_so_large() {
    let mut unit = Forge::of(&0u8);
    unit.set_u32(12, MAX_HEAD_SIZE + 1);
    capped(LITTLE, || assert_refused(UnitHead::read(&mut &*unit.0, 1 << 40), "size of the head"));
    unit.set_u32(12, MAX_HEAD_SIZE);
    capped(LITTLE, || assert_refused(UnitHead::read(&mut &*unit.0, 1000), "cut short"));
}

fn number(mut value: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    [bytes, vec![value as u8]].concat()
}

fn text(text: &str) -> Vec<u8> {
    [number(text.len()), text.into()].concat()
}

fn node(name: &str, shape: &[u8]) -> Vec<u8> {
    [&text(name), &[7, 0, 0][..], shape].concat()
}

/// Reads a schema of `nodes` and then a `u8`, with the first as its root.
fn schema(nodes: impl IntoIterator<Item = Vec<u8>>) -> Result<Schema, Error> {
    let nodes: Vec<_> = nodes.into_iter().chain([node("u8", &[0, 0])]).collect();
    let section = [number(nodes.len()), nodes.concat(), vec![1, 0]].concat();
    let mut file = Forge(Schema::of::<u8>().unwrap().to_bytes().unwrap());
    let start = file.section(SCHEMA).unwrap().start;
    file.0.splice(start.., section.iter().copied());
    file.set_u32(start - 4, section.len());
    [12, 16].into_iter().for_each(|at| file.set_u32(at, start + section.len()));
    let file = file.sealed();
    // A node in memory is larger than one in a file, by a bounded factor.
    capped(LITTLE + 200 * file.len().min(100 << 10) + file.len(), || Schema::from_bytes(&file))
}

#[test]
fn types_may_nest_only_so_deep() {
    for (shape, after) in [(3, &[1][..]), (7, &[])] {
        let chain = |len| (1..=len).map(|to| node("T", &[&[shape], &*number(to), after].concat()));
        schema(chain(MAX_TYPE_DEPTH)).unwrap();
        assert_refused(schema(chain(MAX_TYPE_DEPTH + 1)), "`MAX_TYPE_DEPTH`");
    }
}

#[test]
fn a_type_may_have_only_so_many_parts_and_so_long_a_name() {
    let with_members = |count| {
        let members = (0..count).flat_map(|i: usize| [text(&i.to_string()), vec![1, 0, 0, 0, 0]]);
        let shape = [vec![4, 1], number(count), members.flatten().collect()].concat();
        schema([node("T", &shape)])
    };
    with_members(MAX_PARTS).unwrap();
    assert_refused(with_members(MAX_PARTS + 1), "`MAX_PARTS`");

    let with_name = |len| schema([node(&"n".repeat(len), &[0, 0])]);
    with_name(MAX_NAME_LEN).unwrap();
    assert_refused(with_name(MAX_NAME_LEN + 1), "`MAX_NAME_LEN`");
    assert_refused(with_name(MAX_SCHEMA_SIZE), "`MAX_SCHEMA_SIZE`");
}
