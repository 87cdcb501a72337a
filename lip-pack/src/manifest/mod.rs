//! The planner's input: assets, and which of them each region needs.

mod forms;

use crate::{
    PlanError, json,
    limits::{MAX_DISC_SIZE, check_counts},
    weights,
};
use std::{collections::BTreeSet, path::Path};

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
    /// Up to 20 unknown keys that were ignored in the manifest's file, such as a misspelt
    /// `assets[].usag`.
    pub unknown_keys: BTreeSet<String>,
}

/// Something that is stored whole, in one copy or several.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Asset {
    /// The name that identifies the asset from one build to the next.
    pub name: String,
    /// The stored size in bytes.
    pub size: u64,
    /// When the game reads the asset.
    pub usage: Usage,
    /// Only assets of the same group share a bucket. Give each language a group of its own.
    pub group: u32,
    /// Any text that changes when the content does. Without it, only a new size shows a change.
    pub hash: Option<String>,
}

/// When an asset is read, which decides where on the disc it goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Usage {
    /// Read when its regions load. The data that is read most goes to the outer edge.
    #[default]
    Loaded,
    /// Read when its regions load during play. All such data goes on one layer.
    Streamed,
    /// Read between other reads. It is stored once, in the middle of the disc.
    Music,
    /// Read seldom, like a video or the executable. It is stored once, at the inner edge. So is any
    /// `Loaded` asset that no region needs.
    Once,
}

/// A set of assets that load together, such as a level.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// The name that identifies the region from one build to the next.
    pub name: String,
    /// Indices into [`Manifest::assets`], in any order. A repeated index counts once.
    pub assets: Vec<u32>,
    /// How often the region loads, relative to the other regions.
    pub weight: f64,
}

/// The bytes that tables and alignment take, which count against the budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Framing {
    /// The bytes before the first bucket.
    pub disc: u64,
    /// The extra bytes for each bucket.
    pub bucket: u64,
    /// The extra bytes for each copy of an asset.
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
    /// A manifest with no framing.
    #[must_use]
    pub fn new(assets: Vec<Asset>, regions: Vec<Region>) -> Self {
        Self { assets, regions, ..Self::default() }
    }

    /// Reads a file, as [`from_json`](Self::from_json) does.
    ///
    /// # Errors
    /// [`PlanError::File`], with the file's name and the cause.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, PlanError> {
        json::open(path.as_ref(), Self::from_json)
    }

    /// Reads a manifest in LIP's form or in that of Insomniac's `dedupe`, as UTF-8 or UTF-16.
    /// Trailing commas and comments are allowed.
    ///
    /// # Errors
    /// If the JSON has neither form or a newer version, a region names an asset that does not
    /// exist, or a [limit](crate::limits) is exceeded.
    pub fn from_json(bytes: &[u8]) -> Result<Self, PlanError> {
        let mut unknown_keys = BTreeSet::new();
        let form: forms::EitherForm = json::read_noting(bytes, &mut unknown_keys)?;
        let manifest = Self { unknown_keys, ..form.into_manifest()? };
        manifest.check().map(|()| manifest)
    }

    pub(crate) fn check(&self) -> Result<(), PlanError> {
        let invalid = |why| Err(PlanError::Manifest(why));
        let assets = self.assets.len();
        check_counts(assets, self.regions.len()).or_else(invalid)?;
        let Framing { disc, bucket, copy } = self.framing;
        let parts = self.assets.iter().flat_map(|asset| [asset.size, bucket, copy]);
        if parts.fold(disc, u64::saturating_add) > MAX_DISC_SIZE {
            return invalid(format!("its assets pass the limit of {MAX_DISC_SIZE} bytes"));
        }
        for Region { name, assets: needed, weight } in &self.regions {
            if let Some(index) = needed.iter().find(|&&index| index as usize >= assets) {
                return invalid(format!(
                    "region {name:?} needs asset {index}, but there are {assets}, counted from 0"
                ));
            }
            weights::check(name, *weight).or_else(invalid)?;
        }
        Ok(())
    }

    /// A budget a little above `least`. If buckets have framing, `least` itself has room for only
    /// one bucket, which every region would have to read.
    pub(crate) fn modest_budget(&self, least: u64) -> u64 {
        least + least / 100 + 4 * self.regions.len() as u64 * self.framing.bucket
    }

    pub(crate) fn too_small(&self, budget: u64, minimum: u64) -> PlanError {
        let has_one_bucket = self.framing.bucket > 0 && self.regions.len() > 1;
        let advised = if has_one_bucket { self.modest_budget(minimum) } else { minimum };
        PlanError::BudgetTooSmall { budget, minimum, advised }
    }

    /// The bytes of one copy of an asset.
    pub(crate) fn copy_size(&self, asset: u32) -> u64 {
        self.assets[asset as usize].size + self.framing.copy
    }

    /// The regions' weights, [scaled](weights::scaled).
    pub(crate) fn weights(&self) -> Vec<f64> {
        weights::scaled(self.regions.iter().map(|region| region.weight))
    }
}
