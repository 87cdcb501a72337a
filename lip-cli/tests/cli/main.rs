//! Runs the `lip` command as a user does.

mod archives;
mod folder;
mod plan;
mod serve;
mod usage;
