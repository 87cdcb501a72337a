//! What could be read of one entry.

use crate::limits::MAX_RAW_BYTES;
use lip::{
    Error, ErrorKind,
    value::{OwnedValue, UnitItem},
};
use lip_stream::device::Device;
use lip_tools::{BuildFile, Remains};
use std::{io::Read, ops::Range, sync::Arc};

/// How many bytes before a fault in a file are shown with it.
const CONTEXT_BYTES: u64 = 4096;

#[derive(Clone)]
pub(crate) struct Content {
    pub(crate) body: Body,
    pub(crate) fault: Option<Fault>,
}

#[derive(Clone)]
pub(crate) enum Body {
    Value(OwnedValue),
    /// The bytes of an item that cannot be read as a value, because it is damaged or has no schema.
    Item(Arc<[u8]>),
    /// The start of a raw file.
    Raw(Arc<[u8]>),
    /// The entry is still being read, or a game has not answered yet.
    Pending,
    /// Part of the file that was opened.
    Stored {
        start: u64,
        bytes: Arc<[u8]>,
    },
}

#[derive(Clone)]
pub(crate) struct Fault {
    pub(crate) message: String,
    /// The range of the body's bytes that is at fault. It is empty if the place is not known.
    pub(crate) bytes: Range<usize>,
}

impl Content {
    pub(crate) const PENDING: Self = Self { body: Body::Pending, fault: None };

    pub(crate) fn of_value(value: &OwnedValue) -> Self {
        Self { body: Body::Value(value.clone()), fault: None }
    }

    pub(crate) fn of_item(item: &UnitItem) -> Self {
        let body =
            item.value().cloned().map_or_else(|_| Body::Item(item.bytes().into()), Body::Value);
        Self { body, fault: None }
    }

    /// Whatever can still be read of an item whose read has failed with `error`.
    pub(crate) fn of_remains(remains: Remains, error: &Error) -> Self {
        let (body, mut fault) = match (remains.item, remains.bytes) {
            (Some(item), _) => {
                (Self::of_item(&item).body, Fault { message: error.to_string(), bytes: 0..0 })
            }
            (_, Some((bytes, of_value))) => {
                let marked = of_value.offset().map_or(0..0, |offset| offset..offset + 1);
                (Body::Item(bytes.into()), Fault { message: of_value.to_string(), bytes: marked })
            }
            _ => return Self::fault_in_file(remains.place.as_ref(), error),
        };
        if fault.message != error.to_string() {
            fault.message += &format!("\n{error}");
        }
        Self { body, fault: (!is_wrong_schema(error)).then_some(fault) }
    }

    pub(crate) fn absent(why: impl ToString) -> Self {
        let fault = Fault { message: why.to_string(), bytes: 0..0 };
        Self { body: Body::Item([].into()), fault: Some(fault) }
    }

    pub(crate) fn raw_file(file: BuildFile<'_>) -> Self {
        let mut bytes = Vec::new();
        let read = file.open().and_then(|it| Ok(it.take(MAX_RAW_BYTES).read_to_end(&mut bytes)?));
        let fault = read.err().map(|error| Fault { message: error.to_string(), bytes: 0..0 });
        Self { body: Body::Raw(bytes.into()), fault }
    }

    /// The bytes of a file around a fault, or its last bytes if the file ends before the fault.
    pub(crate) fn fault_in_file(
        place: Option<&(Arc<dyn Device>, Range<u64>)>,
        error: &Error,
    ) -> Self {
        let Some((device, faulty)) = place else { return Self::absent(error) };
        let first = faulty.start.min(device.size().saturating_sub(1));
        let start = first.saturating_sub(CONTEXT_BYTES) / CONTEXT_BYTES * CONTEXT_BYTES;
        let Ok(shown) =
            read(device, start..faulty.end.saturating_add(CONTEXT_BYTES).min(device.size()))
        else {
            return Self::absent(error);
        };
        let end = (faulty.end - start).min(shown.len() as u64);
        let fault =
            Fault { message: error.to_string(), bytes: (first - start) as usize..end as usize };
        Self { body: Body::Stored { start, bytes: shown }, fault: Some(fault) }
    }

    pub(crate) fn is_pending(&self) -> bool {
        matches!(self.body, Body::Pending)
    }

    pub(crate) fn value(&self) -> Option<&OwnedValue> {
        if let Body::Value(value) = &self.body { Some(value) } else { None }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        match &self.body {
            Body::Value(value) => value.bytes(),
            Body::Pending => &[],
            Body::Item(bytes) | Body::Raw(bytes) | Body::Stored { bytes, .. } => bytes,
        }
    }
}

/// Whether the error means that the schema file beside a stripped unit is from another build. That
/// does not count as damage.
pub(crate) fn is_wrong_schema(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::SchemaMismatch { .. })
}

fn read(device: &dyn Device, range: Range<u64>) -> std::io::Result<Arc<[u8]>> {
    let mut bytes = vec![0; (range.end - range.start).min(MAX_RAW_BYTES) as usize];
    device.read_exact_at(range.start, &mut bytes)?;
    Ok(bytes.into())
}
