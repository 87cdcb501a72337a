//! `lip-stream` through its public API, with a module for each subject.

mod devices;
mod drives;
mod live;
mod loader;
mod octree;
mod regions;
mod reload;
mod scheduler;
