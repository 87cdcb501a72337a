//! Items that are one aligned `Block`, which have their root after their data.

use crate::assets::{load_blob, named, used};
use lip::{Block, Compression, Storage, Target, UnitWriter, storage::Pool, value::UnitReader};

type Indices = Block<4096, u16>;
lip::register!(Indices);

fn indices(count: usize) -> Indices {
    (0..count).map(|n| (n * 7 + count) as u16).collect()
}

fn unit(mut unit: UnitWriter, counts: &[usize]) -> Vec<u8> {
    for &count in counts {
        unit.add(&count.to_string(), &indices(count)).unwrap();
    }
    unit.into_bytes().unwrap()
}

#[track_caller]
fn assert_holds(storage: &Storage, counts: &[usize]) {
    for &count in counts {
        let found = &storage[named::<Indices>(&count.to_string())];
        assert!(*found == indices(count), "{count}");
        assert_eq!(found.as_ptr().addr() % 4096, 0);
    }
}

#[test]
fn a_block_takes_its_data_and_its_root() {
    let mut storage = Storage::with_capacity(1 << 16);
    storage.load_bytes(&unit(UnitWriter::new(Target::HOST), &[24])).unwrap();
    assert_eq!(used(&storage), 64);
    assert_holds(&storage, &[24]);
}

#[test]
fn blocks_of_any_size_load_from_any_slicing_and_survive_moves() {
    const COUNTS: [usize; 7] = [0, 1, 24, 2047, 2048, 2049, 9000];
    for compression in [Compression::None, Compression::Balanced] {
        for block_size in [16, 1000, 4096, 4100, 1 << 18] {
            let writer = UnitWriter::new(Target::HOST).compression(compression);
            let mut storage = Storage::with_capacity(1 << 17);
            let filler = load_blob(&mut storage, "filler", 20_000).unwrap();
            let loaded = storage.load_bytes(&unit(writer.block_size(block_size), &COUNTS)).unwrap();
            assert_holds(&storage, &COUNTS);
            storage.unload(filler).unwrap();
            storage.defragment(usize::MAX);
            assert!(storage.bytes_moved() > 0);
            assert_holds(&storage, &COUNTS);
            storage.unload(loaded).unwrap();
            assert_eq!(used(&storage), 0);
        }
    }
}

#[test]
fn a_block_fits_a_chunk_that_has_room_for_its_data_and_its_root() {
    let mut storage = Storage::new(Pool::chunked(4096, 2), []).unwrap();
    storage.load_bytes(&unit(UnitWriter::new(Target::HOST), &[2040, 5])).unwrap();
    assert_holds(&storage, &[2040, 5]);
}

#[test]
fn a_loaded_block_is_written_as_its_source_was() {
    let (bytes, mut storage) =
        (unit(UnitWriter::new(Target::HOST), &[24]), Storage::with_capacity(1 << 16));
    storage.load_bytes(&bytes).unwrap();
    let mut again = UnitWriter::new(Target::HOST);
    again.add("24", &storage[named::<Indices>("24")]).unwrap();
    assert!(again.into_bytes().unwrap() == bytes);
}

#[test]
fn a_wrong_root_is_refused_as_it_is_outside_a_storage() {
    let bytes = unit(UnitWriter::new(Target::HOST).compression(Compression::None), &[24]);
    let head = UnitReader::from_bytes(&*bytes).unwrap().head().as_bytes().len();
    for root in [[1, 24], [0, 25], [0, 23], [0, 0], [0, usize::MAX]] {
        let (mut forged, root) = (bytes.clone(), root.map(usize::to_ne_bytes).concat());
        let old_checksum = crc32fast::hash(&forged[head..]).to_le_bytes();
        forged[head..][..root.len()].copy_from_slice(&root);
        let checksum = crc32fast::hash(&forged[head..]).to_le_bytes();
        let record = forged.windows(4).position(|it| it == old_checksum).unwrap();
        forged[record..][..4].copy_from_slice(&checksum);
        let checksum = crc32fast::hash(&forged[8..head]).to_le_bytes();
        forged[4..8].copy_from_slice(&checksum);

        let error = Storage::with_capacity(1 << 16).load_bytes(&forged).unwrap_err();
        let expected = lip::load::<Indices>(forged).unwrap_err();
        assert_eq!(error.kind().to_string(), expected.kind().to_string());
    }
}
