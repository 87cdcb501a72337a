//! Where the bytes of a transfer go: into the storage, or in a dry run nowhere.

use crate::{loader::graph::Needs, log::Stage, mount::ItemCopy, scheduler::Piece};
use lip::{
    BlockEntry, Error, ItemId, Storage,
    storage::{__private::Committing, Admit, LoadOptions, Progress, Reservation, Reserving},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::loader) enum Sink {
    Storage,
    /// For a dry run. It has unlimited room and ignores the bytes, so it finds no references.
    Discard,
}

/// The result of trying to reserve room.
pub(super) enum ReserveOutcome {
    Granted(BatchSpace),
    /// There are enough free bytes, but items must move to bring them together.
    NeedsMoves(Reserving),
}

/// Room that a worker fills.
pub(in crate::loader) enum BatchSpace {
    Pool(Reservation),
    Nowhere(Vec<BlockEntry>),
}

/// Items that have been read, and can be committed.
pub(in crate::loader) enum FilledSpace {
    Pool(Committing),
    Nothing,
}

impl Sink {
    /// Tries to reserve room for the items at `indices`, which must all be in the same part as
    /// `any_copy`.
    pub(super) fn reserve(
        self,
        storage: &mut Storage,
        any_copy: &ItemCopy,
        indices: &[u32],
    ) -> Result<ReserveOutcome, Error> {
        let part = any_copy.part();
        if self == Self::Discard {
            return Ok(ReserveOutcome::Granted(BatchSpace::Nowhere(part.blocks().collect())));
        }
        let options = LoadOptions::new().name(any_copy.unit.path());
        let reserving = if indices.len() == part.item_indices().len() {
            storage.begin_reserve_part(part, &options.replace())?
        } else {
            let mut wanted: Vec<_> =
                indices.iter().map(|&index| any_copy.unit.item(index).id).collect();
            wanted.sort_unstable();
            let admit =
                |id| if wanted.binary_search(&id).is_ok() { Admit::Replace } else { Admit::Skip };
            storage.begin_reserve_part(part, &options.admit(&admit))?
        };
        storage.reserve_in_holes(reserving).map(ReserveOutcome::from)
    }
}

impl From<Progress> for ReserveOutcome {
    fn from(progress: Progress) -> Self {
        match progress {
            Progress::Reserved(reservation) => Self::Granted(BatchSpace::Pool(reservation)),
            Progress::Pending(reserving) => Self::NeedsMoves(reserving),
        }
    }
}

impl BatchSpace {
    /// The blocks that have to be read.
    pub(super) fn blocks(&self) -> Vec<BlockEntry> {
        match self {
            Self::Pool(reservation) => reservation.blocks().collect(),
            Self::Nowhere(blocks) => blocks.clone(),
        }
    }

    /// Checks, decompresses and relocates a block. `piece` records the times in the read log.
    pub(super) fn fill(&self, block: usize, stored: &[u8], piece: &Piece) -> Result<(), Error> {
        let Self::Pool(reservation) = self else { return Ok(()) };
        let mut timer = Some(piece.time(Stage::Decompress));
        reservation.fill_in_stages(block, stored, || {
            drop(timer.take());
            timer = Some(piece.time(Stage::Relocate));
        })
    }

    pub(super) fn can_read_in_place(&self, block: usize) -> bool {
        matches!(self, Self::Pool(reservation) if reservation.can_read_in_place(block))
    }

    /// What is left of [`fill`](Self::fill) for a block that has been read in place.
    pub(super) fn relocate(&self, block: usize, piece: &Piece) -> Result<(), Error> {
        let Self::Pool(reservation) = self else { return Ok(()) };
        let _timer = piece.time(Stage::Relocate);
        reservation.relocate(block)
    }

    /// What the item at `index` of the head refers to, unless it has not been filled.
    pub(super) fn needs(&self, index: u32) -> Option<Needs> {
        let Self::Pool(reservation) = self else { return Some(Needs::default()) };
        reservation.needs(index as usize).map(into_needs)
    }

    pub(super) fn cancel(self, storage: &mut Storage) {
        if let Self::Pool(reservation) = self {
            // This fails only if the engine has swapped the loader's storage for another.
            _ = storage.cancel(reservation);
        }
    }

    pub(super) fn into_filled(self, storage: &mut Storage) -> Result<FilledSpace, Error> {
        match self {
            Self::Pool(reservation) => storage.begin_committing(reservation).map(FilledSpace::Pool),
            Self::Nowhere(_) => Ok(FilledSpace::Nothing),
        }
    }
}

/// Converts ids to [`Needs`], without allocating for the many items that have none.
pub(in crate::loader) fn into_needs(needs: Vec<ItemId>) -> Needs {
    if needs.is_empty() { Needs::default() } else { needs.into() }
}

impl FilledSpace {
    /// Commits the items at `indices`, which are ascending indices into the unit of `any_copy`.
    pub(in crate::loader) fn commit(
        &self,
        storage: &mut Storage,
        any_copy: &ItemCopy,
        indices: impl Iterator<Item = u32>,
    ) -> Result<(), Error> {
        let Self::Pool(committing) = self else { return Ok(()) };
        let indices = indices.map(|index| (index, any_copy.unit.original(index).1));
        storage.commit_streamed(committing, &any_copy.unit.original(any_copy.index).0.file, indices)
    }

    /// Drops the items that have not been committed.
    pub(in crate::loader) fn finish(self, storage: &mut Storage) {
        if let Self::Pool(committing) = self {
            storage.cancel_committing(committing);
        }
    }
}
