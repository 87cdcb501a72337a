//! The scale of a chart in one direction.

use super::text::{byte_unit, shortened};
use std::ops::Range;

/// The least pixels between two names of rows, and between two numbers.
const ROW_SPACING: f64 = 12.0;
const TICK_SPACING: f64 = 45.0;
const MAX_TICKS: f64 = 10.0;

/// The most characters in the name of a row.
const ROW_NAME: usize = 20;

/// What a [`Chart`](super::Chart) measures in one direction.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) title: String,
    /// The values at the two ends, starting at the left or the bottom.
    range: Range<f64>,
    ticks: Ticks,
}

#[derive(Clone, Debug)]
enum Ticks {
    /// Round numbers of a display unit: the unit's size in the chart's values, and its symbol.
    Numbers(f64, String),
    Rows(Vec<String>),
}

impl Axis {
    /// Numbers in `range`, each with `unit` after it.
    #[must_use]
    pub fn numbers(title: &str, range: Range<f64>, unit: &str) -> Self {
        Self { title: title.into(), range, ticks: Ticks::Numbers(1.0, unit.into()) }
    }

    /// Bytes in `range`, shown in a unit that suits them.
    #[must_use]
    pub fn bytes(title: &str, range: Range<f64>) -> Self {
        let (size, unit) = byte_unit(range.start.max(range.end));
        Self { title: title.into(), range, ticks: Ticks::Numbers(size, unit.into()) }
    }

    /// Named rows from the top down. Row `n` reaches from `n` to `n + 1`.
    pub fn rows(names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let names: Vec<_> = names.into_iter().map(|it| shortened(it.as_ref(), ROW_NAME)).collect();
        Self { title: String::new(), range: names.len() as f64..0.0, ticks: Ticks::Rows(names) }
    }

    pub(super) fn has_rows(&self) -> bool {
        matches!(self.ticks, Ticks::Rows(_))
    }

    /// The position of `value` along the axis, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        let share = (value - self.range.start) / (self.range.end - self.range.start);
        if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
    }

    /// The values to mark over this many pixels, with their text.
    pub(super) fn ticks(&self, pixels: f64) -> Vec<(f64, String)> {
        match &self.ticks {
            Ticks::Rows(names) => {
                let step = (names.len() as f64 * ROW_SPACING / pixels.max(1.0)).ceil().max(1.0);
                let rows = names.iter().enumerate().step_by(step as usize);
                rows.map(|(row, name)| (row as f64 + 0.5, name.clone())).collect()
            }
            Ticks::Numbers(size, unit) => {
                let Range { start, end } = self.range;
                let (low, high) = (start.min(end) / size, start.max(end) / size);
                let step = round_step((high - low) / (pixels / TICK_SPACING).clamp(1.0, MAX_TICKS));
                let decimals = (-step.log10().floor()).clamp(0.0, 9.0) as usize;
                let values =
                    (0..=MAX_TICKS as u32).map(|n| ((low / step).ceil() + f64::from(n)) * step);
                let tick = |value: f64| (value * size, format!("{value:.decimals$} {unit}"));
                values.take_while(|&value| value <= high + step / 1e6).map(tick).collect()
            }
        }
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|&it| it >= least).unwrap_or(10.0 * power)
}
