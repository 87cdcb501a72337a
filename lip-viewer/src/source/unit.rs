//! One unit somewhere in a file, read as far as it is intact.

use crate::document::{Content, Edits, Fault, Key};
use lip::{
    Checksums, Error, ErrorKind, Language, Target, UnitHead, UnitWriter, schema::Schema,
    value::UnitReader,
};
use lip_stream::device::Device;
use std::{
    io::{self, Read, Seek, SeekFrom},
    sync::Arc,
};

#[derive(Clone)]
pub(super) struct StoredUnit {
    pub(super) device: Arc<dyn Device>,
    pub(super) start: u64,
    /// What its head says. The device may end sooner.
    pub(super) size: u64,
    pub(super) language: Option<Language>,
    /// From a file beside it, if it is stripped.
    pub(super) schema: Option<Arc<Schema>>,
}

impl StoredUnit {
    /// The unit whose head is at `start`, however many bytes follow that.
    pub(super) fn find(device: &Arc<dyn Device>, start: u64) -> Result<(Self, UnitHead), Error> {
        let size = device.size() - start;
        let mut unit = Self { device: device.clone(), start, size, language: None, schema: None };
        let mut header = Vec::new();
        unit.bytes().take(UnitHead::HEADER_SIZE as u64).read_to_end(&mut header)?;
        // Whatever size the unit claims, its head must be within the file.
        UnitHead::size(&header, size)?;
        let reader = unit.reader().or_else(|error| match *error.kind() {
            ErrorKind::Truncated { expected, .. } | ErrorKind::TrailingBytes { expected, .. } => {
                unit.size = expected;
                unit.reader()
            }
            _ => Err(error),
        })?;
        Ok((unit, reader.head().clone()))
    }

    fn bytes(&self) -> Cursor {
        Cursor { unit: self.clone(), position: 0 }
    }

    pub(super) fn reader(&self) -> Result<UnitReader<'static>, Error> {
        let reader = UnitReader::new(self.bytes())?;
        Ok(match &self.schema {
            Some(schema) => reader.with_schema(schema.clone()),
            None => reader,
        })
    }

    /// Item number `index`, or failing that its bytes, or failing that those of its blocks.
    pub(super) fn read(&self, reader: &mut UnitReader<'_>, index: usize) -> Content {
        let stored = reader.stored_range(index);
        let stored = self.start.saturating_add(stored.start)..self.start.saturating_add(stored.end);
        let found = self.device.size();
        if stored.end > found {
            let error = ErrorKind::Truncated { expected: stored.end, found }.into();
            return Content::fault_in_file(&*self.device, &error, found..stored.end);
        }
        let error = match Content::of_item(reader, index) {
            Ok(content) => return content,
            Err(error) => error,
        };
        let unchecked = self.reader().map(|it| it.checksums(Checksums::Skip));
        match unchecked.and_then(|mut it| Content::of_item(&mut it, index)) {
            Ok(Content { body, fault }) => {
                let (first, bytes) =
                    fault.map(|it| (it.message + "\n", it.bytes)).unwrap_or_default();
                Content { body, fault: Some(Fault { message: format!("{first}{error}"), bytes }) }
            }
            Err(_) => Content::fault_in_file(&*self.device, &error, stored),
        }
    }

    /// The same unit for `target` with `edits`, which waits in a temporary file beside `path`.
    pub(super) fn rewrite(
        &self,
        path: &std::path::Path,
        target: Target,
        edits: &Edits,
    ) -> Result<UnitWriter, Error> {
        let mut reader = self.reader()?;
        let mut unit = UnitWriter::like(reader.head(), target).spool_beside(path)?;
        reader.copy_to(&mut unit, |item| {
            Ok(Some(match edits.get(&Key { id: item.id(), language: self.language }) {
                Some(value) => item.with_value(value.clone()),
                None => item,
            }))
        })?;
        Ok(unit)
    }
}

/// Reads a unit as if it were a file of the size that it claims.
struct Cursor {
    unit: StoredUnit,
    position: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let StoredUnit { device, start, size, .. } = &self.unit;
        let left = (device.size() - start).min(*size).saturating_sub(self.position);
        let count = left.min(buffer.len() as u64);
        if count > 0 {
            device.read_exact_at(start + self.position, &mut buffer[..count as usize])?;
        }
        self.position += count;
        Ok(count as usize)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let (from, by) = match to {
            SeekFrom::Start(position) => (position, 0),
            SeekFrom::End(by) => (self.unit.size, by),
            SeekFrom::Current(by) => (self.position, by),
        };
        self.position = from.checked_add_signed(by).ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
