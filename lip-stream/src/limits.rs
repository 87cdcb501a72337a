//! The limits of archives, mounts, the loader, regions and octrees. The
//! [scheduler](crate::scheduler::limits) and the live link have modules of their own.
//!
//! A later release may raise a limit, or change a delay or the size of a cache.

/// The most segment files in one archive. All of them are kept open.
pub const MAX_SEGMENTS: u64 = 1024;

/// The largest sector size of an archive, in bytes.
pub const MAX_SECTOR_SIZE: u32 = 1 << 20;

/// The most bytes of a table of contents or a folder's index, both stored and decompressed.
pub const MAX_CONTENTS_SIZE: u64 = 1 << 30;

/// The most files that a loose folder keeps open. On Windows, a local one keeps none.
pub const MAX_OPEN_FILES: usize = 16;

/// The most loose folders of one process that keep files open.
pub const MAX_OPEN_FOLDERS: usize = 8;

/// How long a changed file must stay unchanged before hot reload reads it.
pub const SAVE_DELAY: std::time::Duration = std::time::Duration::from_millis(100);

/// How long a file must be missing before hot reload removes its items.
pub const REMOVAL_DELAY: std::time::Duration = std::time::Duration::from_secs(2);

/// The most files that one update of hot reload passes to the loader. The rest wait for a later
/// update.
pub const MAX_RELOADED_FILES: usize = 64;

/// The most errors that a loader keeps for [`take_errors`](crate::Loader::take_errors).
pub const MAX_ERRORS: usize = 256;

/// The size in bytes of a loader's block cache. It holds blocks from which only some items were
/// wanted, as they are stored.
pub const BLOCK_CACHE_SIZE: usize = 4 << 20;

/// How many updates a load waits for room without the engine freeing any, before the load fails.
pub const ROOM_PATIENCE: usize = 120;

/// After this many updates in a row have run out of budget, the loader stops working strictly by
/// priority. All kinds of work then take turns, so that none is starved.
pub const STRICT_UPDATES: usize = 240;

/// The most faces that a region's volume may be given, and the most corners of its outline.
pub const MAX_FACES: usize = 256;

/// The greatest absolute value of a coordinate in a region's volume.
pub const MAX_COORDINATE: f64 = 1e9;

/// The most tests of a volume against a piece of space that one memory check may make.
pub const MAX_CHECK_STEPS: u64 = 50_000_000;

/// The most levels of an octree above its voxels, so that the number of voxels fits in 64 bits.
pub const MAX_OCTREE_DEPTH: u8 = 21;

/// An octree's tile is cut again once edits have made it this many times as large.
pub const MAX_TILE_GROWTH: u64 = 4;
