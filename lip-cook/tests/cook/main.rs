//! Cooks folders as a game's build does, and loads the results as a game does.

mod cache;
mod dds;
mod fixtures;
mod geometry;
mod golden;
mod gpu;
mod importers;
mod incremental;
mod models;
mod project;
mod samples;
mod streaming;
mod textures;
mod voxels;
