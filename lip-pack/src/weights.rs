//! Region weights, and weighted means.

use std::time::Duration;

pub(crate) fn check(region: &str, weight: f64) -> Result<(), String> {
    if !weight.is_finite() || weight < 0.0 {
        return Err(format!("region {region:?} has weight {weight}; give 0 or more"));
    }
    Ok(())
}

/// Scales weights to a mean of 1. A weight of 0 is raised slightly, so that every region counts.
pub(crate) fn scaled(weights: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    const LEAST: f64 = 1e-4;
    let most = weights.clone().fold(f64::MIN_POSITIVE, f64::max);
    let weights: Vec<_> = weights.map(|weight| (weight / most).max(LEAST)).collect();
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight * weights.len() as f64 / total).collect()
}

/// The mean of a figure of `regions`, by their [`scaled`] weights.
pub(crate) fn mean<T>(regions: &[T], weights: &[f64], figure: impl Fn(&T) -> f64) -> f64 {
    let weighted = regions.iter().zip(weights).map(|(region, weight)| figure(region) * weight);
    weighted.fold(0.0, |sum, it| sum + it) / regions.len().max(1) as f64
}

pub(crate) fn mean_time<T>(regions: &[T], weights: &[f64], time: fn(&T) -> Duration) -> Duration {
    let seconds = mean(regions, weights, |region| time(region).as_secs_f64());
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}
