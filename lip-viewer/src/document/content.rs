//! What could be read of one entry.

use crate::limits::MAX_RAW_BYTES;
use lip::{
    Error,
    value::{OwnedValue, UnitReader},
};
use lip_stream::device::Device;
use std::{ops::Range, sync::Arc};

/// How many bytes before a fault in a file are shown with it.
const LEAD: u64 = 4096;

#[derive(Clone)]
pub(crate) struct Content {
    pub(crate) body: Body,
    pub(crate) fault: Option<Fault>,
}

#[derive(Clone)]
pub(crate) enum Body {
    Value(OwnedValue),
    /// An item that is no value, or that has no schema.
    Item(Arc<[u8]>),
    /// The start of a raw file.
    Raw(Arc<[u8]>),
    /// A game has not answered yet.
    Awaited,
    /// Part of the file that was opened.
    Stored {
        start: u64,
        bytes: Arc<[u8]>,
    },
}

#[derive(Clone)]
pub(crate) struct Fault {
    pub(crate) message: String,
    /// Which of the body's bytes are at fault. It is empty if that is not known.
    pub(crate) bytes: Range<usize>,
}

impl Content {
    pub(crate) const AWAITED: Self = Self { body: Body::Awaited, fault: None };

    /// Item number `index` of `unit`. It fails only if there are not even bytes to show.
    pub(crate) fn of_item(unit: &mut UnitReader<'_>, index: usize) -> Result<Self, Error> {
        let error = match unit.item(index) {
            Ok(item) => {
                let value = item.value().cloned();
                let body = value.map_or_else(|_| Body::Item(item.bytes().into()), Body::Value);
                return Ok(Self { body, fault: None });
            }
            Err(error) => error,
        };
        let body = Body::Item(unit.bytes(index)?.into());
        let bytes = error.offset().map_or(0..0, |offset| offset..offset + 1);
        Ok(Self { body, fault: Some(Fault { message: error.to_string(), bytes }) })
    }

    pub(crate) fn absent(why: impl ToString) -> Self {
        let fault = Fault { message: why.to_string(), bytes: 0..0 };
        Self { body: Body::Item([].into()), fault: Some(fault) }
    }

    pub(crate) fn raw_file(device: &dyn Device, start: u64, size: u64) -> Self {
        let bytes = read(device, start..start + size);
        bytes.map_or_else(Self::absent, |bytes| Self { body: Body::Raw(bytes), fault: None })
    }

    /// The bytes of `device` around `faulty`, or its last ones if it ends before them.
    pub(crate) fn fault_in_file(device: &dyn Device, error: &Error, faulty: Range<u64>) -> Self {
        let first = faulty.start.min(device.size().saturating_sub(1));
        let start = first.saturating_sub(LEAD) / LEAD * LEAD;
        let Ok(shown) = read(device, start..faulty.end.saturating_add(LEAD).min(device.size()))
        else {
            return Self::absent(error);
        };
        let end = (faulty.end - start).min(shown.len() as u64);
        let fault =
            Fault { message: error.to_string(), bytes: (first - start) as usize..end as usize };
        Self { body: Body::Stored { start, bytes: shown }, fault: Some(fault) }
    }

    pub(crate) fn value(&self) -> Option<&OwnedValue> {
        if let Body::Value(value) = &self.body { Some(value) } else { None }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        match &self.body {
            Body::Value(value) => value.bytes(),
            Body::Awaited => &[],
            Body::Item(bytes) | Body::Raw(bytes) | Body::Stored { bytes, .. } => bytes,
        }
    }
}

fn read(device: &dyn Device, range: Range<u64>) -> std::io::Result<Arc<[u8]>> {
    let mut bytes = vec![0; (range.end - range.start).min(MAX_RAW_BYTES) as usize];
    device.read_exact_at(range.start, &mut bytes)?;
    Ok(bytes.into())
}
