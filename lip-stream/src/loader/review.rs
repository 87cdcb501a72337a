//! Brings every asset up to date after the mounts or the language have changed.

use super::{Loader, asset::Activity, request::RequestId};
use lip::ItemId;
use std::{mem, ops::Bound};

#[derive(Default)]
pub(super) struct Review {
    assets_are_stale: bool,
    /// Whether an asset has another outcome than a walk may have seen.
    pub(super) walks_are_stale: bool,
    /// Where each of the two sweeps goes on.
    assets: Option<Bound<ItemId>>,
    walks: Option<Bound<RequestId>>,
}

impl Review {
    pub(super) fn begin(&mut self) {
        (self.assets_are_stale, self.walks_are_stale) = (true, true);
    }

    pub(super) fn is_done(&self) -> bool {
        let is_sweeping = self.assets.is_some() || self.walks.is_some();
        !(is_sweeping || self.assets_are_stale || self.walks_are_stale)
    }
}

impl Loader {
    /// Reviews one asset or, after them all, starts one walk again. Returns the steps of that.
    pub(super) fn review(&mut self) -> usize {
        let review = &mut self.review;
        if let Some(from) = review.assets {
            let next = self.assets.range((from, Bound::Unbounded)).next().map(|(&id, _)| id);
            review.assets = next.map(Bound::Excluded);
            next.inspect(|&id| self.review_asset(id));
        } else if let Some(from) = review.walks {
            let next = self.requests.all.range((from, Bound::Unbounded)).next().map(|(&id, _)| id);
            review.walks = next.map(Bound::Excluded);
            next.inspect(|&id| self.requests.restart(id, &self.mounts));
        } else if mem::take(&mut review.assets_are_stale) {
            review.assets = Some(Bound::Unbounded);
        } else if mem::take(&mut review.walks_are_stale) {
            review.walks = Some(Bound::Unbounded);
        } else {
            return 0;
        }
        self.mounts.steps_to_find()
    }

    fn review_asset(&mut self, id: ItemId) {
        let asset = self.assets.get_mut(&id).expect("the sweep has just found it");
        match &asset.activity {
            Activity::Looking => {}
            Activity::Reading(place, _) => {
                let winner = self.mounts.find(id);
                asset.is_outdated = !winner.first().is_some_and(|it| it.has_same_content(place));
            }
            Activity::Queued(place) => {
                let place = place.clone();
                self.fetch(id, Some(&place));
            }
            Activity::Idle => {
                self.review.walks_are_stale |= asset.error.take().is_some();
                self.fetch(id, None);
            }
        }
    }
}
