//! The plugin in whole apps. Only the ignored tests, in `rendered`, need a GPU.

mod failures;
mod files;
mod images;
mod items;
mod models;
mod regions;
mod rendered;
mod samples;
mod streaming;
mod support;
