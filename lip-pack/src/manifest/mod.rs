//! What the planner is given: assets, and which of them each region needs.

mod forms;
pub(crate) mod json;

use crate::PlanError;
use serde::Deserialize;

/// The assets of a game, and the regions that load them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Manifest {
    /// Everything that goes on the disc. Regions and layouts name assets by their index here.
    pub assets: Vec<Asset>,
    /// The sets of assets that load together.
    pub regions: Vec<Region>,
    /// What the archive needs besides the assets' own bytes.
    pub framing: Framing,
}

/// Something that is stored whole, in one copy or several.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Asset {
    /// What identifies it from one build to the next.
    pub name: String,
    /// Its bytes as stored.
    pub size: u64,
    /// When the game reads it.
    pub usage: Usage,
    /// Assets share a bucket only if this is equal. Give each language its own.
    pub group: u32,
    /// Any text that changes when the content does. Without it, only a new size shows a change.
    pub hash: Option<String>,
}

/// When an asset is read, which decides where on the disc it goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Usage {
    /// With its regions. What is read most goes to the outer edge.
    #[default]
    Loaded,
    /// With its regions, while the game is being played. All such data goes on one layer.
    Streamed,
    /// Between other reads. It is stored once, in the middle.
    Music,
    /// Seldom, like a video or the executable. It is stored once, at the inner edge, as is any
    /// loaded asset that no region needs.
    Once,
}

/// A set of assets that load together, such as a level.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// What identifies it from one build to the next.
    pub name: String,
    /// Indices into [`Manifest::assets`], in any order. One given twice counts once.
    pub assets: Vec<u32>,
    /// How often it loads, compared with the others.
    pub weight: f64,
}

/// The bytes that tables and alignment take, which count against the budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Framing {
    /// Once, before the first bucket.
    pub disc: u64,
    /// For each bucket.
    pub bucket: u64,
    /// For each copy of an asset.
    pub copy: u64,
}

impl Asset {
    /// A loaded asset of group 0.
    pub fn new(name: impl Into<String>, size: u64) -> Self {
        Self { name: name.into(), size, ..Self::default() }
    }
}

impl Region {
    /// A region with a weight of 1.
    pub fn new(name: impl Into<String>, assets: impl IntoIterator<Item = u32>) -> Self {
        Self { name: name.into(), assets: assets.into_iter().collect(), weight: 1.0 }
    }
}

impl Manifest {
    /// The most regions.
    pub const MAX_REGIONS: usize = 4096;
    /// The most bytes, with every asset in a bucket of its own and stored once.
    pub const MAX_BYTES: u64 = 1 << 48;

    /// A manifest with no framing.
    #[must_use]
    pub fn new(assets: Vec<Asset>, regions: Vec<Region>) -> Self {
        Self { assets, regions, framing: Framing::default() }
    }

    /// Reads either form of manifest, in UTF-8 or UTF-16. Trailing commas and comments are allowed.
    ///
    /// # Errors
    /// If it is neither form, a region names an asset that does not exist, or a limit is passed.
    pub fn from_json(bytes: &[u8]) -> Result<Self, PlanError> {
        let manifest = json::read::<forms::EitherForm>(bytes)?.into_manifest()?;
        manifest.check().map(|()| manifest)
    }

    pub(crate) fn check(&self) -> Result<(), PlanError> {
        let invalid = |why| Err(PlanError::Manifest(why));
        let (assets, regions) = (self.assets.len(), self.regions.len());
        if regions > Self::MAX_REGIONS {
            return invalid(format!(
                "it has {regions} regions; the limit is {}",
                Self::MAX_REGIONS
            ));
        }
        let Framing { disc, bucket, copy } = self.framing;
        let parts = self.assets.iter().flat_map(|asset| [asset.size, bucket, copy]);
        if parts.fold(disc, u64::saturating_add) > Self::MAX_BYTES {
            return invalid(format!("its assets pass the limit of {} bytes", Self::MAX_BYTES));
        }
        for Region { name, assets: needed, weight } in &self.regions {
            if let Some(index) = needed.iter().find(|&&index| index as usize >= assets) {
                return invalid(format!(
                    "region {name:?} needs asset {index}, but there are {assets}, counted from 0"
                ));
            }
            if !weight.is_finite() || *weight < 0.0 {
                return invalid(format!("region {name:?} has weight {weight}; give 0 or more"));
            }
        }
        Ok(())
    }

    /// A little more than the `least` budget, which has room for only one bucket.
    pub(crate) fn modest_budget(&self, least: u64) -> u64 {
        least + least / 100 + 4 * self.regions.len() as u64 * self.framing.bucket
    }

    /// The bytes of one copy of an asset.
    pub(crate) fn copy_size(&self, asset: u32) -> u64 {
        self.assets[asset as usize].size + self.framing.copy
    }

    /// The regions' weights, [`scaled`].
    pub(crate) fn weights(&self) -> Vec<f64> {
        scaled(self.regions.iter().map(|region| region.weight))
    }
}

/// Scales weights to a mean of 1. None is quite 0, so that every region counts.
pub(crate) fn scaled(weights: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    const LEAST: f64 = 1e-4;
    let most = weights.clone().fold(f64::MIN_POSITIVE, f64::max);
    let weights: Vec<_> = weights.map(|weight| (weight / most).max(LEAST)).collect();
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight * weights.len() as f64 / total).collect()
}
