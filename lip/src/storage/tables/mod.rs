//! Tables that never take long to grow, because growing never copies or rehashes what they hold.

mod id_index;
mod paged;
mod slab;
mod sparse;

pub use id_index::IdIndex;
pub use paged::Paged;
pub use slab::Slab;
pub(super) use sparse::Sparse;
