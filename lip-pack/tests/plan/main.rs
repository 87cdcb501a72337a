//! The layout planner.

mod files;
mod games;
mod manifests;
mod packing;
mod placement;
mod previous;
mod search;
