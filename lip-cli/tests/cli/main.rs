//! Runs the `lip` command as a user does.

mod folder;
mod plan;
mod serve;
mod usage;
