//! LIP with a dataset that is one value.
//!
//! The raw file is what a `ValueWriter` writes, checksum included, and loads where it lies. A
//! compressed file is a `UnitWriter`'s with its defaults: blocks of 256 KiB, names and a schema.

use super::{Codec, Contender, File, LIP, measure_read, small_unit_writer, unanimous, unit_writer};
use crate::fingerprint::{Digest, Fingerprint};
use lip::{Checksums, Item, Loaded, UnitBytes, UnitWriter, ValueWriter};
use lip_benches::Meter;
use std::hint::black_box;

pub(crate) struct Value<T> {
    source: T,
    writer: ValueWriter,
    batch: usize,
}

fn load<'a, T: Item>(bytes: impl Into<UnitBytes<'a>>, checksums: Checksums) -> Loaded<T> {
    lip::load_with(bytes, checksums).expect("LIP loads what it wrote")
}

impl<T: Item + Fingerprint> Value<T> {
    pub(crate) fn boxed(source: T, batch: usize) -> Box<dyn Contender> {
        Box::new(Self { source, writer: ValueWriter::new(), batch })
    }

    fn raw(&mut self) -> &[u8] {
        self.writer.write(black_box(&self.source)).expect("the source is valid")
    }

    fn unit(&self, mut writer: UnitWriter) -> Vec<u8> {
        writer.add("data", &self.source).expect("the source is valid");
        writer.into_bytes().expect("the unit is one file")
    }
}

impl<T: Item + Fingerprint> Contender for Value<T> {
    fn name(&self) -> &'static str {
        LIP
    }

    fn file(&mut self, codec: Option<Codec>) -> File {
        let bytes = if codec.is_some() { self.unit(unit_writer(codec)) } else { self.raw().into() };
        File::unit(bytes, codec)
    }

    fn small_size(&self, codec: Option<Codec>) -> Option<usize> {
        let unit = self.unit(small_unit_writer(codec));
        assert_eq!(load::<T>(&unit, Checksums::Verify).fingerprint(), self.source.fingerprint());
        Some(unit.len())
    }

    fn write(&mut self, meter: &mut Meter) -> Digest {
        self.raw();
        meter.measure_each(0..self.batch, |_| black_box(self.raw()).len());
        load::<T>(self.raw(), Checksums::Verify).fingerprint()
    }

    fn load(&mut self, file: &File, checksums: Checksums, meter: &mut Meter) -> Digest {
        let copies = file.fresh_copies(self.batch);
        let loaded = match file.codec {
            None => meter.measure_each(copies, |bytes| load::<T>(bytes, checksums)),
            // Borrowed, so that freeing the input is not measured.
            Some(_) => meter.measure_each(&copies, |bytes| load::<T>(bytes, checksums)),
        };
        unanimous(loaded.iter().map(|value| value.fingerprint()))
    }

    fn read(&mut self, file: &File, meter: &mut Meter) -> Digest {
        let loaded = load::<T>(file.bytes.clone(), Checksums::Verify);
        measure_read(meter, self.batch, &|| loaded.fingerprint())
    }
}
