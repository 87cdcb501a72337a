//! Support for other crates' types and traits, each behind a feature.

#[cfg(any(feature = "glam", feature = "glam-032", feature = "glam-033", feature = "mint"))]
mod math;
#[cfg(feature = "serde")]
pub(super) mod serde;
#[cfg(feature = "uuid")]
mod uuid;
