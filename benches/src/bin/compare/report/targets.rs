//! Holds the figures against the project's targets.
//!
//! A ratio is the rival's figure over LIP's, so more is better, and a target is met if the ratio is
//! at least its goal. There is no allowance for noise: "as fast as" is a goal of 1. "Constant time"
//! means that a hundred times the triangles take at most twice as long.

use super::{Quantity, Report};
use crate::{
    contenders::{
        LIP,
        Preset::{Balanced, Fastest, Smallest},
        RKYV,
    },
    measures::{HUNDREDTH, NATIVE, ONE_THREAD, SERDE, TWO_THREADS},
};

pub(super) struct Target<'a> {
    pub(super) quantity: Quantity,
    pub(super) data: &'a str,
    pub(super) contender: &'static str,
    pub(super) rival: &'static str,
    pub(super) goal: f64,
    pub(super) ratio: f64,
}

impl Target<'_> {
    pub(super) fn is_met(&self) -> bool {
        self.ratio >= self.goal
    }
}

/// Who must beat whom, and by what ratio.
fn goal(quantity: Quantity, data: &str) -> Option<(&'static str, &'static str, f64)> {
    Some(match (quantity, data) {
        (Quantity::Load, "logs") => (LIP, RKYV, 8.0),
        (Quantity::Load, "scene") => (LIP, RKYV, 6.0),
        (Quantity::Load, "players" | "updates") => (LIP, RKYV, 3.0),
        (Quantity::Scaling, _) => (LIP, HUNDREDTH, 0.5),
        (Quantity::Checksum, "logs" | "scene") => (LIP, RKYV, 3.0),
        (Quantity::Compressed(Balanced), "tiny") | (Quantity::Checksum, "tiny") => (LIP, RKYV, 0.6),
        (Quantity::Compressed(_) | Quantity::Size(_), "tiny") => return None,
        (Quantity::Compressed(Balanced), "logs" | "scene" | "players" | "updates") => {
            (LIP, RKYV, 2.0)
        }
        (Quantity::Compressed(Fastest), "logs" | "scene" | "players") => (LIP, RKYV, 3.0),
        (Quantity::Compressed(Fastest), "updates") => (LIP, RKYV, 2.4),
        (Quantity::Compressed(Smallest), _) => (LIP, RKYV, 1.4),
        (Quantity::Compressed(_) | Quantity::Write | Quantity::ToBytes, _) => (LIP, RKYV, 1.0),
        (Quantity::Size(Some(Balanced)), "mesh") => (LIP, RKYV, 1.0 / 0.75),
        (Quantity::Size(Some(Balanced)), _) => (LIP, RKYV, 1.0 / 0.85),
        (Quantity::Size(Some(Smallest)), _) => (LIP, RKYV, 1.0 / 0.9),
        (Quantity::Read, _) => (LIP, NATIVE, 1.0),
        (Quantity::Threads, _) => (TWO_THREADS, ONE_THREAD, 1.7),
        (Quantity::Compile, _) => (LIP, SERDE, 1.0),
        _ => return None,
    })
}

impl Report {
    /// The targets that this run has the figures for.
    pub(super) fn targets(&self) -> Vec<Target<'_>> {
        let targets = self.figures.iter().filter_map(|figure| {
            let (quantity, data) = (figure.quantity, figure.data.as_str());
            let (contender, rival, goal) = goal(quantity, data)?;
            let ratio = self.find(quantity, data, rival)?.value / figure.value;
            let target = Target { quantity, data, contender, rival, goal, ratio };
            (figure.contender == contender).then_some(target)
        });
        let mut targets = Vec::from_iter(targets);
        targets.sort_by_key(|target| target.quantity);
        targets
    }
}
