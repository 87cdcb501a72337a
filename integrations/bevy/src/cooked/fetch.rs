//! Gets items for the asset loaders' tasks. Only a system can lock an item, so tasks send requests.

use super::locked::{Locked, Wanted};
use crate::{
    LipLoader,
    loader::{Step, schedules},
    tracker::{Read, Tracker, Tracking},
};
use async_channel::{Receiver, Sender};
use bevy_app::App;
use bevy_ecs::prelude::*;
use lip::{ErrorKind, MemoryClass};
use lip_stream::{Load, LoadState, Loader};
use std::{cmp::Reverse, ops::Deref, sync::Arc};

/// A fetch waits while this many of its own priority or a higher one are under way.
const MAX_ACTIVE: usize = 256;

/// The most bytes of texels that one fetch should ask for.
const MAX_BATCH: u64 = 16 << 20;

/// The tasks' side of [`Fetches`].
#[derive(Clone)]
pub(super) struct Fetcher {
    requests: Sender<Fetch>,
    pub(super) batch_size: u64,
}

/// Items that are locked for a task. They leave the storage when this is dropped.
pub(super) struct Delivery {
    items: Locked,
    _load: Load,
    _outstanding: Arc<()>,
}

struct Fetch {
    wanted: Wanted,
    tracker: Arc<Tracker>,
    leads_to_more: bool,
    reply: Sender<Result<Delivery>>,
    /// Set once the fetch has found no room beside others. It is then tried again alone.
    needs_all_room: bool,
}

struct Active {
    fetch: Fetch,
    load: Load,
    items: Locked,
    _tracking: Tracking,
}

#[derive(Resource)]
pub(super) struct Fetches {
    fetcher: Fetcher,
    requests: Receiver<Fetch>,
    waiting: Vec<Fetch>,
    active: Vec<Active>,
    /// Each [`Delivery`] has a clone.
    outstanding: Arc<()>,
}

pub(super) fn build(app: &mut App, loader: &Loader) {
    let staging = loader.storage().usage(MemoryClass::Gpu).capacity as u64;
    let (sender, requests) = async_channel::unbounded();
    let fetcher = Fetcher { requests: sender, batch_size: MAX_BATCH.min(staging / 4) };
    let (waiting, active, outstanding) = Default::default();
    app.insert_resource(Fetches { fetcher, requests, waiting, active, outstanding });
    for schedule in schedules() {
        app.add_systems(schedule, (start.in_set(Step::Request), deliver.in_set(Step::Collect)));
    }
}

impl Fetcher {
    /// Loads and locks the wanted items. `leads_to_more` says that further fetches will follow,
    /// whose size is known only once these items have arrived.
    pub(super) async fn fetch(
        &self,
        wanted: Wanted,
        tracker: &Arc<Tracker>,
        leads_to_more: bool,
    ) -> Result<Delivery> {
        let (reply, answer) = async_channel::bounded(1);
        let tracker = tracker.clone();
        let fetch = Fetch { wanted, tracker, leads_to_more, reply, needs_all_room: false };
        _ = self.requests.try_send(fetch);
        answer.recv().await.unwrap_or_else(|_| Err("the app has ended".into()))
    }
}

impl Deref for Delivery {
    type Target = Locked;

    fn deref(&self) -> &Locked {
        &self.items
    }
}

impl Fetches {
    pub(super) fn fetcher(&self) -> Fetcher {
        self.fetcher.clone()
    }

    /// How many of the waiting fetches may start. They are sorted by priority.
    fn startable(&self) -> usize {
        if self.active.iter().any(|it| it.fetch.needs_all_room) {
            return 0;
        }
        if self.waiting.first().is_some_and(|it| it.needs_all_room) {
            let is_alone = self.active.is_empty() && Arc::strong_count(&self.outstanding) == 1;
            return if is_alone { 1 } else { 0 };
        }
        let mut active: Vec<_> = self.active.iter().map(|it| it.fetch.tracker.priority()).collect();
        active.sort_unstable_by_key(|&priority| Reverse(priority));
        let may_start = |&(ahead, fetch): &(usize, &Fetch)| {
            let priority = fetch.tracker.priority();
            !fetch.needs_all_room
                && ahead + active.partition_point(|&it| it >= priority) < MAX_ACTIVE
        };
        self.waiting.iter().enumerate().take_while(may_start).count()
    }
}

fn start(mut fetches: ResMut<Fetches>, loader: Res<LipLoader>) {
    let fetches = &mut *fetches;
    fetches.waiting.extend(std::iter::from_fn(|| fetches.requests.try_recv().ok()));
    fetches.waiting.retain(|fetch| !fetch.reply.is_closed());
    fetches.active.retain(|active| !active.fetch.reply.is_closed());
    if fetches.waiting.is_empty() {
        return;
    }
    // Assets that have begun go first, so that they become ready one by one and not all at the end.
    fetches.waiting.sort_by_cached_key(|it| {
        Reverse((it.tracker.priority(), it.needs_all_room, matches!(it.wanted, Wanted::Texels(_))))
    });
    let (count, requester) = (fetches.startable(), loader.requester());
    for fetch in fetches.waiting.drain(..count) {
        let (load, tracking) = fetch.tracker.track(|priority| {
            let load = fetch.wanted.load(&requester, priority);
            (Read::Items { load: load.clone(), leads_to_more: fetch.leads_to_more }, load)
        });
        fetches.active.push(Active { fetch, load, items: Locked::default(), _tracking: tracking });
    }
}

fn deliver(mut fetches: ResMut<Fetches>, mut loader: ResMut<LipLoader>) {
    for mut active in std::mem::take(&mut fetches.active) {
        let state = active.load.state();
        let has_all = active.items.gather(&active.fetch.wanted, &state, &mut loader);
        let result = match state {
            _ if has_all => {
                let outstanding = fetches.outstanding.clone();
                Ok(Delivery { items: active.items, _load: active.load, _outstanding: outstanding })
            }
            LoadState::Loading | LoadState::Ready => {
                fetches.active.push(active);
                continue;
            }
            LoadState::Failed(error) => {
                if matches!(error.kind(), ErrorKind::StorageFull(_)) {
                    if !active.fetch.needs_all_room {
                        fetches.waiting.push(Fetch { needs_all_room: true, ..active.fetch });
                        continue;
                    }
                    let advice =
                        "raise `LipPlugin::staging_memory` for vertices, or else `item_memory`";
                    Err(format!("{error}\n  {advice}").into())
                } else {
                    Err(error.into())
                }
            }
        };
        _ = active.fetch.reply.try_send(result);
    }
}
