//! What a method is given and gives back, with assets merged into groups.

/// Assets that are needed by the same regions, and so can always stay together.
pub(crate) struct Group {
    /// In rising order, and not empty.
    pub(crate) needed_by: Vec<u32>,
    /// The bytes of one copy.
    pub(crate) bytes: u64,
    /// Which of `Problem::previous` held it.
    pub(crate) previous: Vec<u32>,
    /// Whether those copies are still good.
    pub(crate) unchanged: bool,
}

pub(crate) struct Problem {
    /// Largest first, and not empty.
    pub(crate) groups: Vec<Group>,
    /// Of each region. The mean of the whole manifest is 1.
    pub(crate) weights: Vec<f64>,
    /// The readers of each stretch of the previous layout, in disc order.
    pub(crate) previous: Vec<Vec<u32>>,
    /// The bytes that the drive could read in the time of one seek.
    pub(crate) seek_bytes: f64,
    /// The framing of a stretch.
    pub(crate) stretch_bytes: u64,
    /// At least `least_size`.
    pub(crate) budget: u64,
}

/// A piece of disc that the same regions read.
pub(crate) struct Stretch {
    /// In rising order.
    pub(crate) readers: Vec<u32>,
    /// In rising order.
    pub(crate) groups: Vec<u32>,
    /// Which of `Problem::previous` it is.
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

    /// The bytes of a stretch for each region, beyond which more space buys nothing.
    pub(crate) fn full_size(&self) -> u64 {
        let copies = self.groups.iter().map(|group| group.bytes * group.needed_by.len() as u64);
        self.stretch_bytes.saturating_mul(self.weights.len() as u64) + copies.sum::<u64>()
    }
}
