//! Runs the `lip` command as a user does.

mod archives;
mod builds;
mod castle;
mod comparing;
#[cfg(feature = "importers")]
mod cook;
mod first_release;
mod folder;
#[cfg(target_os = "linux")]
mod full_disk;
mod header;
mod inspecting;
mod live;
mod packing;
mod plan;
mod planned_archives;
mod rewriting;
mod serve;
mod usage;
