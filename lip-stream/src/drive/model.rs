//! A drive as data, and the time that it takes to seek and to transfer.
//!
//! Only arithmetic and square roots are used, which give the same result on every platform.

use super::Disc;
use std::{num::NonZeroU32, ops::Range, time::Duration};

/// A long transfer is summed in pieces, each at the rate of its middle. A piece has at least this
/// many bytes, and a layer at most `MAX_PIECES`.
const PIECE_SIZE: u64 = 1 << 20;
const MAX_PIECES: u64 = 1024;

/// The geometry and timings of a drive. Take a preset or [`uniform`](Self::uniform), and set what
/// differs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DriveModel {
    /// The drive reads whole sectors of this many bytes.
    pub sector_size: NonZeroU32,
    /// Where the bytes lie. Without a disc, all are at one radius and any number fits.
    pub disc: Option<Disc>,
    /// The time to move the head, by distance. The first segment is from 0 mm, and the others
    /// follow in order. With none, moving is free.
    pub seek: Vec<SeekSegment>,
    /// The wait for the sector to come round after each seek: half a turn, on average.
    pub rotation: Duration,
    /// The time to focus on another layer, on top of any seek.
    pub layer_switch: Duration,
    /// What every read costs, wherever it starts.
    pub per_request: Duration,
    /// Bytes per second at the inner edge, or everywhere if there is no disc.
    pub inner_rate: f64,
    /// Bytes per second at the outer edge. Between the edges, the rate is linear in the radius.
    pub outer_rate: f64,
}

/// One straight piece of a seek curve: a move of `d` mm takes `base_ms + ms_per_mm * d`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SeekSegment {
    /// The shortest distance that the segment applies to. It applies up to the next segment's.
    pub from_mm: f64,
    /// The fixed part.
    pub base_ms: f64,
    /// The part that grows with the whole distance.
    pub ms_per_mm: f64,
}

impl SeekSegment {
    /// A segment for distances of `from_mm` and more.
    #[must_use]
    pub const fn new(from_mm: f64, base_ms: f64, ms_per_mm: f64) -> Self {
        Self { from_mm, base_ms, ms_per_mm }
    }
}

impl DriveModel {
    /// A drive with one `seek` time and one `rate` in bytes per second, sectors of 2,048 bytes, and
    /// no disc.
    #[must_use]
    pub fn uniform(seek: Duration, rate: f64) -> Self {
        Self {
            sector_size: const { NonZeroU32::new(2048).unwrap() },
            disc: None,
            seek: vec![SeekSegment::new(0.0, seek.as_secs_f64() * 1e3, 0.0)],
            rotation: Duration::ZERO,
            layer_switch: Duration::ZERO,
            per_request: Duration::ZERO,
            inner_rate: rate,
            outer_rate: rate,
        }
    }

    /// The time from leaving offset `from` until offset `to` is under the head: the move, any layer
    /// switch, and the rotation.
    #[must_use]
    pub fn seek_time(&self, from: u64, to: u64) -> Duration {
        let mm = self.disc.map_or(0.0, |disc| (disc.radius_mm(from) - disc.radius_mm(to)).abs());
        let segment = self.seek.iter().rfind(|segment| segment.from_mm <= mm);
        let ms = segment.map_or(0.0, |segment| segment.base_ms + segment.ms_per_mm * mm);
        let switch = self.layer_switch.saturating_mul(self.layers_between(from, to).min(1));
        seconds(ms / 1e3).saturating_add(switch).saturating_add(self.rotation)
    }

    /// Bytes per second at `offset`.
    #[must_use]
    pub fn rate(&self, offset: u64) -> f64 {
        let outward = self.disc.map_or(0.0, |disc| {
            (disc.radius_mm(offset) - disc.inner_mm) / (disc.outer_mm - disc.inner_mm)
        });
        self.inner_rate + outward * (self.outer_rate - self.inner_rate)
    }

    /// The time for `bytes` to pass under the head, without seeks and layer switches.
    #[must_use]
    pub fn transfer_time(&self, bytes: Range<u64>) -> Duration {
        let (mut start, mut total) = (bytes.start, 0.0);
        while start < bytes.end {
            let layer_end = self.disc.map(|it| it.layer_start(it.layer(start) + 1));
            let end = layer_end.filter(|&end| end > start).unwrap_or(u64::MAX).min(bytes.end);
            let pieces = ((end - start) / PIECE_SIZE).clamp(1, MAX_PIECES);
            let size = (end - start) as f64 / pieces as f64;
            let middle = |piece| start + ((piece as f64 + 0.5) * size) as u64;
            total += (0..pieces).map(|piece| size / self.rate(middle(piece))).sum::<f64>();
            start = end;
        }
        seconds(total)
    }

    /// Whether reading the unwanted bytes of `gap` is quicker than seeking past them.
    #[must_use]
    pub fn reads_through(&self, gap: Range<u64>) -> bool {
        let skip = self.seek_time(gap.start, gap.end).saturating_add(self.per_request);
        let switching = self.layer_switch.saturating_mul(self.layers_between(gap.start, gap.end));
        self.transfer_time(gap).saturating_add(switching) <= skip
    }

    pub(super) fn layers_between(&self, a: u64, b: u64) -> u32 {
        self.disc.map_or(0, |disc| disc.layer(a).abs_diff(disc.layer(b)).into())
    }

    pub(super) fn check(&self) -> Result<(), &'static str> {
        self.disc.as_ref().map_or(Ok(()), Disc::check)?;
        let mut figures = self.seek.iter().flat_map(|it| [it.from_mm, it.base_ms, it.ms_per_mm]);
        if ![self.inner_rate, self.outer_rate].iter().all(|rate| rate.is_finite() && *rate > 0.0) {
            Err("`inner_rate` and `outer_rate` must be finite and above zero")
        } else if !figures.all(|figure| figure.is_finite() && figure >= 0.0) {
            Err("the figures of `seek` must be finite and not negative")
        } else if self.seek.first().is_some_and(|first| first.from_mm > 0.0)
            || !self.seek.is_sorted_by(|a, b| a.from_mm < b.from_mm)
        {
            Err("the segments of `seek` must start at 0 mm, and go by rising distance")
        } else {
            Ok(())
        }
    }
}

/// Converts seconds. A value that is not a valid `Duration`, such as NaN, becomes the longest one.
fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}
