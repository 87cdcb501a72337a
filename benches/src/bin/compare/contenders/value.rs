//! LIP with a dataset that is one value.
//!
//! The raw file is what a `ValueWriter` writes, checksum included, and loads where it lies. A
//! compressed file is a `UnitWriter`'s with its defaults: blocks of 256 KiB, names and a schema.

use super::{
    Contender, File, LIP, Preset, measure_read, small_unit_writer, unanimous, unit_writer,
};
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

    fn file(&mut self, preset: Option<Preset>) -> File {
        let bytes =
            if preset.is_some() { self.unit(unit_writer(preset)) } else { self.raw().into() };
        File::unit(bytes, preset)
    }

    fn small_size(&self, preset: Option<Preset>) -> Option<usize> {
        let unit = self.unit(small_unit_writer(preset));
        assert_eq!(load::<T>(&unit, Checksums::Verify).fingerprint(), self.source.fingerprint());
        Some(unit.len())
    }

    fn write(&mut self, meter: &mut Meter) -> Digest {
        self.raw();
        meter.measure_each(0..self.batch, |_| black_box(self.raw()).len());
        load::<T>(self.raw(), Checksums::Verify).fingerprint()
    }

    fn write_new(&mut self, meter: &mut Meter) -> Option<Digest> {
        let write = |_| lip::to_bytes(black_box(&self.source)).expect("the source is valid");
        write(0);
        let units = meter.measure_each(0..self.batch, write);
        Some(unanimous(units.into_iter().map(|it| load::<T>(it, Checksums::Verify).fingerprint())))
    }

    fn load(&mut self, file: &File, checksums: Checksums, meter: &mut Meter) -> Digest {
        let copies = file.fresh_copies(self.batch);
        let loaded = match file.preset {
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
