//! The streamer, through its public API.

mod failures;
mod fixtures;
mod loading;
mod threads;
