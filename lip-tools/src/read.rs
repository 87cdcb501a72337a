//! Reads the items of a build: one at a time, all in parallel, or what is left of a damaged item.

use crate::{Build, BuildItem, Progress, source::UnitCache};
use lip::{Checksums, Error, ErrorKind, schema::Schema, value::UnitItem};
use lip_pack::__private::Tally;
use lip_stream::device::Device;
use rayon::prelude::*;
use std::{fmt, ops::Range, sync::Arc};

/// Reads items, and keeps the last few units open.
///
/// ```standalone_crate
/// use lip_tools::{Build, ItemReader};
///
/// # use lip::{Lip, Ref, Target, UnitWriter};
/// # #[derive(Lip)] #[lip(item)] #[repr(C)] struct Material { roughness: f32 }
/// # #[derive(Lip)] #[lip(item)] #[repr(C)] struct Mesh { material: Ref<Material> }
/// # let folder = tempfile::tempdir()?;
/// # let castle = folder.path().join("castle.lip");
/// # let mut unit = UnitWriter::new(Target::HOST);
/// # let material = unit.add("stone", &Material { roughness: 0.5 })?;
/// # unit.add("tower", &Mesh { material })?;
/// # unit.save(&castle)?;
/// let build = Build::open(&castle)?;
/// let stone = ItemReader::default().read(build.find("stone")?[0])?;
/// assert_eq!(stone.value()?.root().ty().name, "Material");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct ItemReader(UnitCache);

/// What is left of an item that cannot be read. Nothing in it can be trusted.
#[non_exhaustive]
pub struct Remains {
    /// The item, if its value is still valid when checksums are ignored.
    pub item: Option<UnitItem>,
    /// If the value is not valid: the item's bytes, if they still decompress, and the value's
    /// error.
    pub bytes: Option<(Vec<u8>, Error)>,
    /// The file that holds the item, and the range of bytes there that is at fault.
    pub place: Option<(Arc<dyn Device>, Range<u64>)>,
}

impl ItemReader {
    /// Reads `item` from any copy that is intact. Its value is checked if there is a schema.
    ///
    /// # Errors
    /// If all copies are damaged, or reading fails.
    pub fn read(&mut self, item: BuildItem<'_>) -> Result<UnitItem, Error> {
        let placed = item.placed();
        let read = self.0.item(item.shared_source(), placed.unit as usize, placed.index as usize);
        read.map_err(|error| {
            let truncation = if error.is_damaged() { truncation_error(item) } else { None };
            item.blame(truncation.unwrap_or(error))
        })
    }
}

/// Where the first copy of `item` is stored.
fn stored_range(item: BuildItem<'_>) -> Option<Range<u64>> {
    let (stored, copy) =
        (item.unit().stored_range(item.placed().index as usize)?, item.unit().copies[0]);
    Some(copy.saturating_add(stored.start)..copy.saturating_add(stored.end))
}

/// The error for an item whose file ends before it does.
fn truncation_error(item: BuildItem<'_>) -> Option<Error> {
    let found = item.source().unit_device(item.placed().unit as usize).ok()?.size();
    let expected = stored_range(item)?.end;
    (expected > found).then(|| ErrorKind::Truncated { expected, found }.into())
}

impl Remains {
    /// Reads what is left of the first copy of `item`.
    #[must_use]
    pub fn of(item: BuildItem<'_>) -> Self {
        let (unit, index) = (item.placed().unit as usize, item.placed().index as usize);
        let (source, copy) = (item.source(), item.unit().copies[0]);
        let reader = source.open_copy(unit, copy);
        let place = source.unit_device(unit).ok().map(|file| {
            match stored_range(item).filter(|_| reader.is_ok()) {
                Some(stored) if stored.end > file.size() => (file.clone(), file.size()..stored.end),
                Some(stored) => (file, stored),
                None => (file, copy..copy + lip::UnitHead::HEADER_SIZE as u64),
            }
        });
        let mut remains = Self { item: None, bytes: None, place };
        if let Ok(reader) = reader {
            let mut reader = reader.checksums(Checksums::Skip);
            match reader.item(index) {
                Ok(item) => remains.item = Some(item),
                Err(error) => remains.bytes = reader.bytes(index).ok().map(|bytes| (bytes, error)),
            }
        }
        remains
    }
}

impl Build {
    /// Calls `visit` for every item, on all cores. The items are split into runs, each with a state
    /// of its own, and the states are returned in stored order. An error from `visit` ends its run.
    /// Units that `schema` describes are read with it.
    pub(crate) fn visit_items<S: Default + Send, E: Send>(
        &self,
        schema: Option<&Arc<Schema>>,
        progress: Progress<'_>,
        visit: impl Fn(&mut S, BuildItem<'_>, Result<UnitItem, Error>) -> Result<(), E> + Sync,
    ) -> Result<Vec<S>, E> {
        /// Each run opens its units again, so the runs are kept few.
        const RUNS_PER_THREAD: usize = 4;
        const ITEMS_PER_REPORT: usize = 256;
        let order = &self.stored_order;
        let tally = Tally::new(order.len() as u64, progress);
        let run_length = order.len().div_ceil(RUNS_PER_THREAD * rayon::current_num_threads());
        let runs = order.par_chunks(run_length.max(1)).map(|run| {
            let (mut state, mut reader) = (S::default(), ItemReader::default());
            reader.0.schema = schema.cloned();
            for batch in run.chunks(ITEMS_PER_REPORT) {
                for item in batch.iter().map(|&number| self.item_at(number as usize)) {
                    visit(&mut state, item, reader.read(item))?;
                }
                tally.add(batch.len() as u64);
            }
            Ok(state)
        });
        // Rayon would return whichever error came first in time.
        runs.collect::<Vec<_>>().into_iter().collect()
    }
}

impl fmt::Debug for ItemReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ItemReader").finish_non_exhaustive()
    }
}

impl fmt::Debug for Remains {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Remains").field("item", &self.item).finish_non_exhaustive()
    }
}
