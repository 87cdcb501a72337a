//! The input and output of a planning method, in which assets are merged into groups.

/// Assets that are needed by the same regions, and so can always stay together.
pub(crate) struct Group {
    /// The regions that need the group, in ascending order. Never empty.
    pub(crate) needed_by: Vec<u32>,
    /// The bytes of one copy.
    pub(crate) bytes: u64,
    /// The indices in `Problem::previous` of the stretches that held the group.
    pub(crate) previous: Vec<u32>,
    /// Whether the copies in those stretches are up to date.
    pub(crate) unchanged: bool,
}

pub(crate) struct Problem {
    /// The groups, largest first. Never empty.
    pub(crate) groups: Vec<Group>,
    /// The weight of each region. The mean over the whole manifest is 1.
    pub(crate) weights: Vec<f64>,
    /// The readers of each stretch of the previous layout, in disc order.
    pub(crate) previous: Vec<Vec<u32>>,
    /// The bytes that the drive could read in the time of one seek.
    pub(crate) seek_bytes: f64,
    /// The bytes of framing for each stretch.
    pub(crate) stretch_bytes: u64,
    /// The most bytes to use. At least `least_size()`.
    pub(crate) budget: u64,
}

/// A contiguous part of the disc that one set of regions reads.
pub(crate) struct Stretch {
    /// The regions that read the stretch, in ascending order.
    pub(crate) readers: Vec<u32>,
    /// The groups with a copy here, in ascending order.
    pub(crate) groups: Vec<u32>,
    /// The stretch's index in `Problem::previous`, unless it is new.
    pub(crate) origin: Option<u32>,
}

/// Stretches in disc order.
pub(crate) type Arrangement = Vec<Stretch>;

impl Problem {
    /// The time to read `bytes`, in seeks.
    pub(crate) fn seeks(&self, bytes: u64) -> f64 {
        bytes as f64 / self.seek_bytes
    }

    /// The bytes of one stretch that holds everything.
    pub(crate) fn least_size(&self) -> u64 {
        self.stretch_bytes + self.groups.iter().map(|group| group.bytes).sum::<u64>()
    }

    /// The size at which each region has a stretch of its own. More space than this gains nothing.
    pub(crate) fn full_size(&self) -> u64 {
        let copies = self.groups.iter().map(|group| group.bytes * group.needed_by.len() as u64);
        self.stretch_bytes.saturating_mul(self.weights.len() as u64) + copies.sum::<u64>()
    }
}
