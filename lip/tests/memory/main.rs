//! What work asks of the heap.

mod allocations;
#[allow(dead_code, reason = "the tests of data use the rest")]
#[path = "../data/forge.rs"]
mod forge;
#[allow(unsafe_code, reason = "it has a global allocator")]
mod heap;
mod limits;
