//! Runs the `lip` command as a user does.

mod folder;
mod serve;
mod usage;
