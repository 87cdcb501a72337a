//! The loader, on archives and loose folders.

mod archives;
mod budget;
mod cached;
mod engine;
mod errors;
mod faults;
pub(crate) mod game;
mod gpu;
mod http;
mod in_place;
mod languages;
mod lists;
mod loading;
mod loose;
mod model;
mod names;
mod options;
mod patches;
mod progress;
mod questions;
mod raw;
mod redirects;
mod references;
mod requester;
mod threads;
mod truth;
mod work;
