//! Reads the blocks of a load list without loading them, so that a cache has them.

use super::LoadError;
use crate::{
    Priority,
    mount::{ItemCopy, ListCursor, Mounts},
    scheduler::{Piece, Request, RequestId, SchedulerHandle},
    sync::lock,
};
use lip::{BlockEntry, Error, Redirects};
use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
};

/// A prefetch in progress, from [`Loader::prefetch_list`](crate::Loader::prefetch_list). Dropping
/// it cancels the remaining reads.
///
/// ```
/// use lip_stream::Priority;
///
/// # #[derive(lip::Lip)]
/// # #[lip(item)]
/// # #[lip(name = "MonsterOfPrefetchExample")] // Doctests share one registry of types.
/// # #[repr(C)]
/// # struct Monster { health: u32 }
/// # let folder = tempfile::tempdir()?;
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("troll", &Monster { health: 80 })?;
/// # let (unit, troll) = (unit.into_bytes()?, lip::Ref::<Monster>::named("troll").id());
/// # let path = folder.path().join("game.lipa");
/// # let mut archive = lip_pack::ArchiveWriter::create(&path, Default::default())?;
/// # let number = archive.add_unit("monsters.lip", None, &unit[..], unit.len() as u64)?;
/// # let list = lip_stream::archive::LoadList::new("cave", vec![troll]);
/// # archive.add_list(list, &[lip_stream::archive::ListedItem::new(troll, 4)], &[number]);
/// # archive.finish()?;
/// # let mut loader = lip_stream::Loader::new(lip::Storage::with_capacity(1 << 20))?;
/// # loader.mount(lip_stream::Mount::open(&path)?);
/// let prefetch = loader.prefetch_list("cave", Priority::Low)?;
/// while prefetch.outcome().is_none() {
///     std::thread::yield_now(); // A game would draw a progress bar.
/// }
/// prefetch.outcome().unwrap()?;
/// assert_eq!(prefetch.bytes(), prefetch.total_bytes());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "dropping it cancels the reads"]
pub struct Prefetch {
    scheduler: SchedulerHandle,
    requests: Vec<RequestId>,
    total_bytes: u64,
    progress: Arc<Mutex<PrefetchProgress>>,
}

#[derive(Debug, Default)]
struct PrefetchProgress {
    bytes: u64,
    ended_requests: usize,
    first_error: Option<LoadError>,
}

/// The read of one block. Dropping it updates the progress, so a cancelled read is counted too.
struct PrefetchRead {
    /// An item in the block.
    copy: ItemCopy,
    block: BlockEntry,
    /// The block's pieces so far, if it has several.
    joined: Vec<u8>,
    outcome: Option<Result<(), Error>>,
    progress: Arc<Mutex<PrefetchProgress>>,
}

impl Prefetch {
    pub(super) fn start(
        mut list: ListCursor,
        mounts: &Mounts,
        redirects: &Redirects,
        scheduler: SchedulerHandle,
        priority: Priority,
    ) -> Self {
        let mut this =
            Self { scheduler, requests: vec![], total_bytes: 0, progress: Arc::default() };
        let mut parts = HashSet::new();
        while let Some((id, listed)) = list.next(mounts) {
            let copies = mounts.find(mounts.supplying_id(id, redirects));
            let is_listed = |it: &&ItemCopy| {
                listed
                    .as_ref()
                    .is_some_and(|own| (own.mount, own.unit_number) == (it.mount, it.unit_number))
            };
            let Some(copy) = copies.iter().find(is_listed).or(copies.first()) else { continue };
            if parts.insert((copy.mount, copy.unit_number, copy.part_number())) {
                this.read_part(copy, mounts, priority);
            }
        }
        this.scheduler.wake();
        this
    }

    fn read_part(&mut self, copy: &ItemCopy, mounts: &Mounts, priority: Priority) {
        let Some(bytes) = mounts.bytes_of(copy) else { return };
        let entry = &copy.unit.entry;
        let name: Arc<str> = copy.unit.path().into();
        for block in copy.part().blocks() {
            let starts = entry.shifts().map(|shift| shift + block.offset);
            let size = block.stored_size as u64;
            let request = Request::of_copies(name.clone(), &bytes.source, starts, size);
            let (copy, progress) = (copy.clone(), self.progress.clone());
            let mut read =
                PrefetchRead { copy, block, joined: Vec::new(), outcome: None, progress };
            let take = move |piece| read.take_piece(piece);
            self.requests.push(self.scheduler.queue_with(request.priority(priority), take));
            self.total_bytes += size;
        }
    }

    /// The stored bytes that have been read and checked.
    #[must_use]
    pub fn bytes(&self) -> u64 {
        lock(&self.progress).bytes
    }

    /// The stored size of all blocks in the prefetch.
    #[must_use]
    pub fn total_bytes(&self) -> u64 {
        self.total_bytes
    }

    /// `None` while reads are in flight. After that, `Ok` if every block has arrived, or else the
    /// first error.
    #[must_use]
    pub fn outcome(&self) -> Option<Result<(), LoadError>> {
        let progress = lock(&self.progress);
        let has_ended = progress.ended_requests == self.requests.len();
        has_ended.then(|| progress.first_error.clone().map_or(Ok(()), Err))
    }
}

impl Drop for Prefetch {
    fn drop(&mut self) {
        if self.outcome().is_none() {
            for &request in &self.requests {
                _ = self.scheduler.cancel(request);
            }
        }
    }
}

impl PrefetchRead {
    fn take_piece(&mut self, piece: Result<Piece, Error>) {
        let piece = match piece {
            Ok(piece) => piece,
            Err(error) => {
                self.outcome = Some(Err(error));
                return;
            }
        };
        let Some(stored) = piece.join(&mut self.joined) else { return };
        match self.copy.unit.entry.head().check_block(self.block.index, stored) {
            Ok(()) => self.outcome = Some(Ok(())),
            Err(error) => piece.reject_from(0, error),
        }
    }
}

impl Drop for PrefetchRead {
    fn drop(&mut self) {
        let mut progress = lock(&self.progress);
        progress.ended_requests += 1;
        let error = match self.outcome.take() {
            Some(Ok(())) => {
                progress.bytes += self.block.stored_size as u64;
                return;
            }
            Some(Err(error)) => LoadError::of_file(Arc::new(error)),
            None => LoadError::abandoned(None, Some(self.copy.unit.path())),
        };
        progress.first_error.get_or_insert(error);
    }
}
