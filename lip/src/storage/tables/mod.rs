//! Tables that never take long to grow, because growing never copies or rehashes what they hold.

mod id_index;
mod paged;
mod slab;

pub use id_index::IdIndex;
pub use paged::Paged;
pub use slab::Slab;
