//! A loader that reads as any other does, and stores nothing.

use super::{Loader, asset::Held, launch::FlightId};
use crate::{Scheduler, mount::Place};
use lip::Storage;
use std::sync::Arc;

impl Loader {
    /// A loader for tools that lack the game's types. It makes the reads that a loader with room for
    /// everything would, but does not look at the bytes, and its storage stays empty.
    ///
    /// So it follows no `Ref`: a load is its roots and all that its load list has.
    #[must_use]
    #[doc(hidden)] // For `lip-pack`.
    pub fn dry_run(scheduler: Scheduler) -> Self {
        Self { is_dry: true, ..Self::with_scheduler(Storage::with_capacity(0), scheduler) }
    }

    /// Takes the place of a commit, and returns its steps.
    pub(super) fn land_dry(&mut self, flight: FlightId) -> usize {
        self.launch.out -= 1;
        let Some(flight) = self.flights.remove(&flight) else { return 0 };
        for &(id, index) in &flight.assets {
            let place = Place { index, ..flight.place.clone() };
            self.arrive(id, Held { unit: None, place, needs: Arc::default() });
        }
        flight.assets.len()
    }
}
