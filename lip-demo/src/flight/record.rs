//! What is noted down during a flight.

use super::FRAME;
use lip::{
    MemoryClass, Storage,
    storage::{MapSpan, SpanState},
};
use lip_stream::{
    Loader,
    drive::DriveStats,
    regions::{RegionId, RegionStreamer, Want},
};
use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

/// The memory map is noted once in this many frames.
pub(super) const FRAMES_PER_MAP: usize = 30;

/// One flight, without its loading screen.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Each frame.
    pub frames: Vec<Frame>,
    /// The frames in which a needed region was not there.
    pub frames_missing: usize,
    /// The frames that the music did not fill.
    pub music_gaps: usize,
    /// The items that could not be loaded.
    pub refused: usize,
    /// The most bytes of the storage in use.
    pub peak_memory: usize,
    /// The bytes of the largest item in any memory map.
    pub largest_item: usize,
    pub(super) drive: DriveStats,
    pub(super) wanted: BTreeSet<RegionId>,
    pub(super) needed: BTreeSet<RegionId>,
    pub(super) late: BTreeSet<RegionId>,
    pub(super) maps: Vec<Vec<MapSpan>>,
}

/// One frame.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// The updates of the regions and of the loader, together.
    pub update: Call,
    /// The call that closes holes in the storage.
    pub defragment: Call,
    pub(super) lacks_region: bool,
    pub(super) lacks_music: bool,
    pub(super) refused: usize,
}

/// What a call on the game's thread has cost.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// By the wall's clock.
    pub time: Duration,
    /// The bytes that it has moved in the storage.
    pub moved: u64,
}

pub(super) fn timed(loader: &mut Loader, call: impl FnOnce(&mut Loader)) -> Call {
    let (moved, start) = (loader.storage().bytes_moved(), Instant::now());
    call(loader);
    Call { time: start.elapsed(), moved: loader.storage().bytes_moved() - moved }
}

impl Record {
    pub(super) fn add(&mut self, frame: Frame, regions: &RegionStreamer, storage: &Storage) {
        if self.frames.len().is_multiple_of(FRAMES_PER_MAP) {
            let (_, spans) = storage.memory_map().pools.swap_remove(0);
            let items = spans.iter().filter(|span| span.state != SpanState::Reserved);
            self.largest_item = items.map(|span| span.size).fold(self.largest_item, usize::max);
            self.maps.push(spans);
        }
        self.frames.push(frame);
        self.frames_missing += usize::from(frame.lacks_region);
        self.music_gaps += usize::from(frame.lacks_music);
        self.refused += frame.refused;
        self.peak_memory = self.peak_memory.max(storage.usage(MemoryClass::Main).used);
        for (region, want) in regions.policy().wants() {
            self.wanted.insert(region);
            self.needed.extend((want == Want::Needed).then_some(region));
        }
        self.late.extend(regions.missing());
    }

    /// How long it has lasted for the player.
    #[must_use]
    pub fn time(&self) -> Duration {
        FRAME * self.frames.len() as u32
    }

    /// Whether a region was missing, the music had a gap, or a load was refused.
    #[must_use]
    pub fn has_flaw(&self) -> bool {
        self.frames_missing + self.music_gaps + self.refused > 0
    }

    /// The time that `call` stays within in this share of the frames.
    #[must_use]
    pub fn percentile(&self, share: f64, call: impl Fn(&Frame) -> Call) -> Duration {
        let mut times: Vec<_> = self.frames.iter().map(|frame| call(frame).time).collect();
        times.sort_unstable();
        let rank = (share * times.len() as f64).ceil() as usize;
        times.get(rank.saturating_sub(1)).copied().unwrap_or_default()
    }
}
