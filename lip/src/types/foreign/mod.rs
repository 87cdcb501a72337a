//! Support for other crates' types and traits, each behind a feature.

#[cfg(any(feature = "glam", feature = "mint"))]
mod math;
#[cfg(feature = "serde")]
mod serde;
