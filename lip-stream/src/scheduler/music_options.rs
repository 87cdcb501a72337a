//! The options of a music stream, and how much drive time they leave for other data.

use super::limits::MAX_TRANSFER_TIME;
use crate::drive::DriveModel;
use std::time::Duration;

/// The settings of a [`Music`](crate::scheduler::Music) stream.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MusicOptions {
    /// How fast the stream is played. Give the highest rate, if it varies.
    pub bytes_per_second: u32,
    /// How much playing time is buffered, by default 2 s. The buffer is refilled when half is left.
    pub buffer: Duration,
    /// Whether the track starts again at its end. By default it does not.
    pub looping: bool,
}

impl MusicOptions {
    /// The default settings for a stream of this rate.
    #[must_use]
    pub const fn new(bytes_per_second: u32) -> Self {
        Self { bytes_per_second, buffer: Duration::from_secs(2), looping: false }
    }

    /// Sets [`buffer`](field@Self::buffer).
    #[must_use]
    pub fn buffer(self, buffer: Duration) -> Self {
        Self { buffer, ..self }
    }

    /// Sets [`looping`](field@Self::looping).
    #[must_use]
    pub fn looping(self, looping: bool) -> Self {
        Self { looping, ..self }
    }

    /// How many bytes of other data `drive` can read between two refills, at its slowest rate and
    /// with its longest seek to the music and back. `None` if the buffer could run dry.
    #[must_use]
    pub fn data_budget(&self, drive: &DriveModel) -> Option<u64> {
        let end = drive.disc.map_or(0, |disc| disc.capacity());
        let places = [end / 2, (end / 2).saturating_sub(1), end.saturating_sub(1)];
        let seek = places.map(|to| drive.seek_time(0, to)).into_iter().max()?;
        let seeks = 2.0 * (seek.as_secs_f64() + drive.per_request.as_secs_f64());
        let (rate, period) =
            (drive.inner_rate.min(drive.outer_rate), self.buffer.as_secs_f64() / 2.0);
        let spare = period - seeks - period * f64::from(self.bytes_per_second) / rate;
        (spare > MAX_TRANSFER_TIME.as_secs_f64()).then_some((spare * rate) as u64)
    }
}
