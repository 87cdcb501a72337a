//! Builds a unit around a schema and an item, so that a mutation need not also mend sizes and hashes.
//!
//! An input is a target's code, the index of a root, the sizes of the item's string pool and of the
//! schema in two bytes each, the schema, and the item.

use crate::ok;
use lip::{UnitHead, schema::Schema, value::UnitReader};

const TYPES: u16 = 1;
const ITEMS: u16 = 2;
const BLOCKS: u16 = 3;
const SCHEMA: u16 = 5;

fn unit_of(target: u8, sections: &[(u16, &[u8])], item: &[u8]) -> Vec<u8> {
    let mut unit = [*b"\x89LIP", [0; 4], [1, 0, target, 0], [0; 4], [0; 4], [0; 4]].concat();
    for (kind, bytes) in sections {
        unit.extend(u32::from(*kind).to_le_bytes());
        unit.extend((bytes.len() as u32).to_le_bytes());
        unit.extend(*bytes);
    }
    let head = unit.len().next_multiple_of(16);
    unit.resize(head, 0);
    unit[12..16].copy_from_slice(&(head as u32).to_le_bytes());
    unit[16..24].copy_from_slice(&((head + item.len()) as u64).to_le_bytes());
    let checksum = crc32fast::hash(&unit[8..]);
    unit[4..8].copy_from_slice(&checksum.to_le_bytes());
    unit.extend(item);
    unit
}

fn section(unit: &[u8], kind: u16) -> &[u8] {
    let word = |at: usize| u32::from_le_bytes(*unit[at..].first_chunk().unwrap()) as usize;
    let mut at = UnitHead::HEADER_SIZE;
    while word(at) as u16 != kind {
        at += 8 + word(at + 4);
    }
    &unit[at + 8..][..word(at + 4)]
}

/// All of a unit that does not depend on its item.
pub(crate) struct Frame<'a> {
    target: u8,
    root: u32,
    types: Vec<u8>,
    schema: &'a [u8],
}

impl<'a> Frame<'a> {
    /// The frame that `input` starts with, unless its schema is refused.
    pub(crate) fn new(input: &'a [u8]) -> Option<Self> {
        let (&[target, root, _, _, a, b], rest) = input.split_first_chunk()?;
        let encoded = rest.get(..u16::from_le_bytes([a, b]).into())?;
        let schema = ok(Schema::from_bytes(&unit_of(0, &[(SCHEMA, encoded)], &[])))?;
        let root = schema[schema.roots().nth(root.into())?.0].id.get();
        let types = section(&ok(schema.to_bytes())?, TYPES).into();
        Some(Self { target: target % 8, root, types, schema: encoded })
    }

    /// The unit for `item`, of which the last `pool` bytes are strings.
    pub(crate) fn unit(&self, pool: u16, item: &[u8]) -> Option<Vec<u8>> {
        let (size, align_log2) = (item.len() as u32, 6);
        let strings = size.checked_sub(pool.into())?;
        let bytes =
            |words: &[u32]| words.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
        let sections = [
            (TYPES, &*self.types),
            (ITEMS, &bytes(&[self.root, 1, 1, 0, size, strings, 0, 0, align_log2])),
            (BLOCKS, &bytes(&[size, size, crc32fast::hash(item), 1, 0])),
            (SCHEMA, self.schema),
        ];
        Some(unit_of(self.target, &sections, item))
    }
}

/// The unit that `input` stands for.
pub(crate) fn unit(input: &[u8]) -> Option<Vec<u8>> {
    let frame = Frame::new(input)?;
    frame.unit(u16::from_le_bytes([input[2], input[3]]), &input[6 + frame.schema.len()..])
}

/// The input that stands for the first item of `unit`.
pub(crate) fn input(unit: &[u8]) -> Vec<u8> {
    let mut reader = UnitReader::from_bytes(unit).unwrap();
    let (item, schema) = (reader.item(0).unwrap(), reader.schema().unwrap().unwrap());
    let root = schema.roots().position(|(root, _)| schema[root].id == item.id().type_hash());
    let strings = u32::from_le_bytes(*section(unit, ITEMS)[20..].first_chunk().unwrap());
    let pool = item.bytes().len() as u16 - strings as u16;
    let encoded = section(unit, SCHEMA);
    let sizes = [pool, encoded.len() as u16].map(u16::to_le_bytes).concat();
    [&[unit[10], root.unwrap() as u8], &*sizes, encoded, item.bytes()].concat()
}
