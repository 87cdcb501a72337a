//! The live link, between a game on the test's thread and a tool on another.

mod editing;
mod game;
mod guards;
