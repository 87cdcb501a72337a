//! The geometry of a disc: on which layer, and how far from the centre, an offset lies.

/// A disc with equal bytes per area. Its first layer runs outward, and the next back inward.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Disc {
    /// The bytes of one layer.
    pub layer_size: u64,
    /// The number of layers.
    pub layers: u8,
    /// The radius at which data starts.
    pub inner_mm: f64,
    /// The radius at which data ends.
    pub outer_mm: f64,
}

impl Disc {
    /// A dual-layer DVD, whose layers each hold less than a disc of one layer does.
    pub const DVD: Self = Self::new(4_255_580_160, 2, 24.0, 58.0);

    /// A disc of `layers` that each hold `layer_size` bytes between two radii.
    #[must_use]
    pub const fn new(layer_size: u64, layers: u8, inner_mm: f64, outer_mm: f64) -> Self {
        Self { layer_size, layers, inner_mm, outer_mm }
    }

    /// The bytes of all layers.
    #[must_use]
    pub const fn capacity(&self) -> u64 {
        self.layer_size.saturating_mul(self.layers as u64)
    }

    /// The layer that holds `offset`, from 0. An offset past the end counts as the end.
    #[must_use]
    pub fn layer(&self, offset: u64) -> u8 {
        let layer = offset.checked_div(self.layer_size).unwrap_or(0);
        layer.min(self.layers.saturating_sub(1).into()) as u8
    }

    /// How far `offset` is from the centre. An offset past the end counts as the end.
    #[must_use]
    pub fn radius_mm(&self, offset: u64) -> f64 {
        let layer = self.layer(offset);
        let along = ((offset - self.layer_start(layer)) as f64 / self.layer_size as f64).min(1.0);
        let area = if layer.is_multiple_of(2) { along } else { 1.0 - along };
        let (inner, outer) = (self.inner_mm * self.inner_mm, self.outer_mm * self.outer_mm);
        (inner + area * (outer - inner)).sqrt()
    }

    pub(super) fn layer_start(&self, layer: u8) -> u64 {
        self.layer_size.saturating_mul(layer.into())
    }

    pub(super) fn check(&self) -> Result<(), &'static str> {
        if self.capacity() == 0 {
            Err("its disc needs at least one layer of at least one byte")
        } else if 0.0 <= self.inner_mm && self.inner_mm < self.outer_mm && self.outer_mm.is_finite()
        {
            Ok(())
        } else {
            Err("its disc needs finite radii with 0 <= `inner_mm` < `outer_mm`")
        }
    }
}
