//! The loader, on archives and loose folders.

mod archives;
mod budget;
mod errors;
mod faults;
pub(crate) mod game;
mod http;
mod languages;
mod lists;
mod loading;
mod loose;
mod names;
mod patches;
mod threads;
