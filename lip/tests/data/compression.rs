//! Presets, a game's codec, threads, copies that keep their blocks, and the packed table of items.

use crate::forge::{BLOCKS, Forge, ITEMS};
use lip::{
    Array, Block, Codec, Compression, ErrorKind, Lip, Ref, Storage, Str, Target, UnitHead,
    UnitWriter, value::UnitReader,
};
use std::sync::atomic::{AtomicUsize, Ordering};

const LATER_CODECS: usize = 11;
const PACKED_ITEMS: usize = 12;

#[derive(Lip, Debug, PartialEq)]
#[lip(item)]
#[repr(C)]
struct Terrain {
    heights: Array<[u32; 3]>,
    names: Array<Str>,
}

fn terrain(points: u32) -> Terrain {
    Terrain {
        heights: (0..points).map(|n| [n * 3, 70_000 + n * 7, n * n / 512]).collect(),
        names: (0..points / 16).map(|n| format!("hill {}", n % 90).into()).collect(),
    }
}

/// A unit with a terrain of each size, called by its number.
fn written(mut unit: UnitWriter, sizes: &[u32]) -> Vec<u8> {
    for (number, &points) in sizes.iter().enumerate() {
        unit.add(&number.to_string(), &terrain(points)).unwrap();
    }
    unit.into_bytes().unwrap()
}

fn writer() -> UnitWriter {
    UnitWriter::new(Target::HOST).block_size(32 << 10)
}

fn head(unit: &[u8]) -> UnitHead {
    UnitHead::parse(unit, unit.len() as u64).unwrap()
}

fn assert_loads(unit: &[u8], sizes: &[u32]) {
    let mut storage = Storage::with_capacity(1 << 20);
    storage.load_bytes(unit).unwrap();
    for (number, &points) in sizes.iter().enumerate() {
        assert!(storage[Ref::<Terrain>::named(&number.to_string())] == terrain(points));
    }
}

#[test]
fn every_compression_gives_the_same_values_on_every_path() {
    for &compression in Compression::ALL {
        let unit = written(writer().compression(compression), &[9000, 3, 500]);
        assert_eq!(head(&unit).compression(), compression);
        assert_loads(&unit, &[9000, 3, 500]);
        let mut reader = UnitReader::from_bytes(&*unit).unwrap();
        let foreign = reader.to_target(Target::BE32).unwrap().into_bytes().unwrap();
        let back = UnitReader::from_bytes(foreign).unwrap().to_target(Target::HOST).unwrap();
        assert!(back.into_bytes().unwrap() == unit, "{compression:?}");

        let one = written(writer().compression(compression), &[9000]);
        assert!(*lip::load::<Terrain>(one).unwrap() == terrain(9000));
    }
}

#[test]
fn the_default_splits_arrays_by_their_elements() {
    let size = |unit: UnitWriter| written(unit.strip(), &[20_000]).len();
    let (default, lz4) = (size(writer()), size(writer().compression(Compression::Lz4)));
    assert!(default < lz4 / 4, "{default} and {lz4}");
}

#[test]
fn only_a_unit_with_a_later_codec_has_sections_that_the_first_release_refuses() {
    let later_sections = |compression| {
        let forge = Forge(written(writer().compression(compression), &[100; 70]));
        [LATER_CODECS, PACKED_ITEMS].map(|kind| Some(forge.0[forge.section(kind)?.start - 6]))
    };
    assert_eq!(later_sections(Compression::Balanced), [Some(0); 2], "none may be skipped");
    assert_eq!(later_sections(Compression::Lz4), [None; 2]);
    assert_eq!(later_sections(Compression::None), [None; 2]);
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let sizes = [40_000, 3, 500, 2000, 1, 30_000];
    let alone = written(writer(), &sizes);
    for threads in [0, 2, 5] {
        assert!(written(writer().threads(threads), &sizes) == alone, "{threads}");
    }
}

#[test]
fn many_small_items_take_little_more_than_their_hashes() {
    let unit = written(writer().strip(), &[1; 2000]);
    assert!(head(&unit).as_bytes().len() < 2000 * 18, "{}", head(&unit).as_bytes().len());
    assert!(Forge(unit.clone()).section(ITEMS).is_none());
    assert_loads(&unit, &[1; 2000]);
}

#[test]
fn a_packed_table_with_a_wrong_count_is_damaged() {
    let unit = written(writer(), &[1; 100]);
    for count in [0, 99, 101, u32::MAX as usize] {
        let mut forge = Forge(unit.clone());
        forge.set_u32(forge.section(PACKED_ITEMS).unwrap().start, count);
        let error = Storage::with_capacity(1 << 16).load_bytes(&forge.sealed()).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::Malformed { .. }), "{error}");
    }
}

/// Leaves out the zeros at the end of a block, and counts the blocks that it is given.
struct Trimmed {
    id: [u8; 4],
    compressed: AtomicUsize,
}

impl Trimmed {
    const fn called(id: [u8; 4]) -> Self {
        Self { id, compressed: AtomicUsize::new(0) }
    }
}

impl Codec for Trimmed {
    fn id(&self) -> [u8; 4] {
        self.id
    }

    fn compress(&self, raw: &[u8]) -> Option<Vec<u8>> {
        self.compressed.fetch_add(1, Ordering::Relaxed);
        Some(raw[..=raw.iter().rposition(|&byte| byte != 0)?].into())
    }

    fn decompress(&self, stored: &[u8], raw: &mut [u8]) -> Option<usize> {
        raw[..stored.len()].copy_from_slice(stored);
        Some(raw.len())
    }
}

lip::register!(Block<16>);

/// Each kilobyte of its item ends in zeros.
fn stripes(kilobytes: usize) -> Block<16> {
    (16..kilobytes << 10).map(|at| u8::from(at % 1024 < 500)).collect()
}

#[test]
fn a_games_codec_is_named_in_the_file_and_never_shows_old_bytes() {
    static CODEC: Trimmed = Trimmed::called(*b"Trm1");
    let mut unit = UnitWriter::new(Target::HOST).codec(&CODEC).block_size(1024);
    let stripes_item = unit.add("stripes", &stripes(3)).unwrap();
    let unit = unit.into_bytes().unwrap();
    assert_eq!(head(&unit).codec(), Some(*b"Trm1"));
    assert!(head(&unit).blocks().all(|block| block.stored_size == 500));

    let (mut storage, mut old) = (Storage::with_capacity(4096), UnitWriter::new(Target::HOST));
    old.add("secret", &Block::<16>::from(vec![0xcc; 4000])).unwrap();
    let old = storage.load_bytes(&old.into_bytes().unwrap()).unwrap();
    storage.unload(old).unwrap();
    storage.load_bytes(&unit).unwrap();
    assert!(storage[stripes_item] == stripes(3));

    let mut forge = Forge(unit);
    forge.set_u32(forge.section(BLOCKS).unwrap().start + 16, u32::from_le_bytes(*b"Lost") as usize);
    let error = forge.error::<Block<16>>();
    assert!(error.is_outdated() && error.to_string().contains("the codec \"Lost\""), "{error}");
}

#[test]
fn a_copy_compresses_only_the_blocks_that_have_changed() {
    static CODEC: Trimmed = Trimmed::called(*b"Trm2");
    let compressed = || CODEC.compressed.swap(0, Ordering::Relaxed);
    let mut unit = UnitWriter::new(Target::HOST).codec(&CODEC).block_size(1024);
    unit.add("large", &stripes(5)).unwrap();
    for name in ["small", "neighbour"] {
        unit.add(name, &Block::<16>::from([1, 0].repeat(100))).unwrap();
    }
    let unit = unit.into_bytes().unwrap();
    assert_eq!(compressed(), 6);

    let copy = |left_out: &str| {
        let mut reader = UnitReader::from_bytes(&*unit).unwrap();
        let mut copy = UnitWriter::like(reader.head(), Target::HOST);
        reader.copy_to(&mut copy, |it| Ok((it.name() != Some(left_out)).then_some(it))).unwrap();
        copy.into_bytes().unwrap()
    };
    assert!(copy("nothing") == unit);
    assert_eq!(compressed(), 0);
    copy("large");
    assert_eq!(compressed(), 0);
    copy("neighbour");
    assert_eq!(compressed(), 1);
}

#[test]
fn a_copy_of_a_unit_that_mixes_compressions_has_only_the_one_that_is_asked_for() {
    for &first in Compression::ALL {
        for last in [Compression::Lz4, Compression::Balanced] {
            let mut mixed = writer().compression(first);
            mixed.add("0", &terrain(4000)).unwrap();
            let mut mixed = mixed.compression(last);
            mixed.add("1", &terrain(5000)).unwrap();
            let mut reader = UnitReader::from_bytes(mixed.into_bytes().unwrap()).unwrap();
            let copy = reader.to_target(Target::HOST).unwrap().into_bytes().unwrap();
            assert!(copy == written(writer().compression(last), &[4000, 5000]), "{first:?}");
        }
    }
}
