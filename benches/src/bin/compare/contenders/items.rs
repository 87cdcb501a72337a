//! LIP with a dataset of many items: a stripped unit, loaded into a `Storage`.
//!
//! A `UnitWriter` cannot be used again, so each write starts with a new one. A timed load goes into
//! a storage that has held the unit before, as a running game's has. A load whose heap use is counted
//! makes its storage, so that the pool and the tables count. A storage always verifies checksums.

use super::{Contender, File, LIP, Preset, measure_read, small_unit_writer, unit_writer};
use crate::fingerprint::Digest;
use lip::{Checksums, Item, Storage, UnitHead, UnitWriter};
use lip_benches::{Meter, count_heap};

pub(crate) struct Items<T, R> {
    items: Vec<(String, T)>,
    read: R,
    storage: Option<Storage>,
}

/// Room for every block of `unit`, at its alignment.
pub(crate) fn pool_size(unit: &[u8]) -> usize {
    let head = UnitHead::parse(unit, unit.len() as u64).expect("LIP reads what it wrote");
    let align = head.items().map(|item| item.align).fold(1, usize::max);
    head.blocks().map(|block| block.raw_size + align).sum()
}

fn load_into(mut storage: Storage, unit: &[u8]) -> Storage {
    storage.load_bytes(unit).expect("LIP loads what it wrote");
    storage
}

impl<T: Item, R: Fn(&Storage) -> Digest + 'static> Items<T, R> {
    pub(crate) fn boxed(items: Vec<(String, T)>, read: R) -> Box<dyn Contender> {
        Box::new(Self { items, read, storage: None })
    }

    fn unit(&self, writer: UnitWriter) -> Vec<u8> {
        let mut writer = writer.strip();
        for (name, item) in &self.items {
            writer.add(name, item).expect("the source is valid");
        }
        writer.into_bytes().expect("the unit is one file")
    }

    fn fingerprint(&self, unit: &[u8]) -> Digest {
        (self.read)(&load_into(Storage::with_capacity(pool_size(unit)), unit))
    }
}

impl<T: Item, R: Fn(&Storage) -> Digest + 'static> Contender for Items<T, R> {
    fn name(&self) -> &'static str {
        LIP
    }

    fn file(&mut self, preset: Option<Preset>) -> File {
        File::unit(self.unit(unit_writer(preset)), preset)
    }

    fn small_size(&self, preset: Option<Preset>) -> Option<usize> {
        let unit = self.unit(small_unit_writer(preset));
        assert_eq!(self.fingerprint(&unit), self.fingerprint(&self.unit(unit_writer(None))));
        Some(unit.len())
    }

    fn can_skip_checksums(&self) -> bool {
        false
    }

    fn write(&mut self, meter: &mut Meter) -> Digest {
        self.unit(unit_writer(None));
        self.fingerprint(&meter.measure(|| self.unit(unit_writer(None))))
    }

    fn bookkeeping(&mut self) -> Option<usize> {
        let unit = self.unit(unit_writer(None));
        let storage = Storage::with_capacity(pool_size(&unit));
        let (_storage, heap) = count_heap(|| load_into(storage, &unit));
        Some(heap.kept.div_ceil(self.items.len()))
    }

    fn load(&mut self, file: &File, _: Checksums, meter: &mut Meter) -> Digest {
        let size = pool_size(&file.bytes);
        let used = self.storage.take().filter(|_| !meter.counts_heap());
        let unit = file.bytes.clone();
        let mut storage = meter
            .measure(|| load_into(used.unwrap_or_else(|| Storage::with_capacity(size)), &unit));
        let digest = (self.read)(&storage);
        storage.unload_all();
        self.storage = Some(storage);
        digest
    }

    fn read(&mut self, file: &File, meter: &mut Meter) -> Digest {
        let storage = load_into(Storage::with_capacity(pool_size(&file.bytes)), &file.bytes);
        measure_read(meter, 1, &|| (self.read)(&storage))
    }
}
