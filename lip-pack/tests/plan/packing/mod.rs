//! Planned archives.

mod contents;
mod game;
mod layouts;
mod replacing;
mod simulation;
