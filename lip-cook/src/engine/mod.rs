//! Decides which steps must run, runs them, and keeps the output folder up to date with the
//! sources.

pub(crate) mod digest;
pub(crate) mod files;
mod journal;
pub(crate) mod memory;
pub(crate) mod outputs;
pub(crate) mod pass;
pub(crate) mod record;
mod runner;
mod scan;
pub(crate) mod world;
