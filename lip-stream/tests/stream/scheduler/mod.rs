//! The scheduler, its music streams and its read log.

mod consumers;
mod failures;
mod files;
mod fixtures;
mod log;
mod model;
mod music;
mod order;
mod priorities;
#[cfg(feature = "tracing")]
mod spans;
mod threads;
