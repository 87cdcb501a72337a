//! What the benchmarks share: timing, counting allocations, tables and seeded random numbers.
//!
//! ```
//! use lip_benches::{Table, Trial, Unit, race};
//!
//! let numbers = vec![3, 1, 2];
//! let mut trials = [Trial::new("sort", |meter| {
//!     let mut copy = numbers.clone();
//!     meter.measure(|| copy.sort());
//!     assert_eq!(copy, [1, 2, 3]);
//! })];
//! let seconds = race(&mut trials, 5);
//!
//! let mut table = Table::new(["trial", "time"]);
//! table.row([trials[0].name().to_owned(), Unit::Seconds.format(seconds[0])]);
//! println!("{table}");
//! ```

#[allow(unsafe_code)]
mod allocator;
mod files;
mod random;
mod table;
mod timing;

pub use allocator::{CountingAllocator, HeapUse, count_heap, settle_heap};
pub use files::files_in;
pub use random::Rng;
pub use table::{Table, Unit};
pub use timing::{Meter, Trial, median, race};
