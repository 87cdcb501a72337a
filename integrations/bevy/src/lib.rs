#![doc = include_str!("../README.md")]

#[cfg(feature = "cooked")]
mod cooked;
mod directory;
mod file;
mod items;
mod loader;
#[cfg(feature = "cooked")]
mod mips;
mod mounts;
mod plugin;
mod progress;
mod regions;
#[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
mod reload;
mod server;
mod source;
mod tracker;

pub use items::{InPlace, ItemApp, Items};
#[cfg(feature = "cooked")]
pub use lip_assets::MipStats;
pub use lip_stream::{
    LoaderOptions, Mount, MountId, Priority,
    regions::{Lookahead, Volume},
};
pub use loader::{LipLoader, LipSystems};
#[cfg(feature = "cooked")]
pub use mips::{MipApp, MipStreaming};
pub use plugin::LipPlugin;
pub use progress::Progress;
pub use regions::{Region, RegionLookahead, RegionState, RegionViewer};
pub use server::LipServer;

/// What most games import.
pub mod prelude {
    pub use crate::{
        InPlace, ItemApp, Items, LipLoader, LipPlugin, LipServer, LoaderOptions, Mount, Priority,
        Progress, Region, RegionState, RegionViewer, Volume,
    };
    #[cfg(feature = "cooked")]
    pub use crate::{MipApp, MipStreaming};
}

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Bevy survives a loader's panic, so a poisoned lock must not end all later loads.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
