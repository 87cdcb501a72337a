//! The layout planner.

mod files;
mod games;
mod manifests;
mod placement;
mod previous;
mod search;
