//! The planner's output: buckets in disc order, and which of them each region reads.

mod form;
mod predict;

pub(crate) use predict::check_drive;
pub use predict::{Prediction, RegionLoad};

use crate::{Manifest, PlanError};
use serde::Serialize;
use std::ops::Range;

/// Where every copy of every asset goes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The buckets, in disc order.
    pub buckets: Vec<Bucket>,
    /// The buckets that each region reads, in the manifest's order of regions.
    pub regions: Vec<RegionBuckets>,
    /// The name, size and hash of each asset, from which a later plan tells what has changed. Empty
    /// if unknown.
    pub(crate) assets: Vec<AssetFingerprint>,
}

/// Assets that lie together and are read whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bucket {
    /// Indices into [`Manifest::assets`], in disc order.
    pub assets: Vec<u32>,
}

/// The buckets that a region reads. They hold all that it needs, and may hold more.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegionBuckets {
    /// The region's name.
    pub name: String,
    /// Indices into [`Layout::buckets`], in ascending order.
    pub buckets: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct AssetFingerprint {
    pub(crate) name: String,
    pub(crate) size: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) hash: Option<String>,
}

impl Layout {
    /// Where each bucket lies on the disc, with the manifest's framing.
    ///
    /// # Errors
    /// If this is not a complete layout of `manifest`: an asset is unknown or in no bucket, or a
    /// region does not read an asset that it needs.
    pub fn extents(&self, manifest: &Manifest) -> Result<Vec<Range<u64>>, PlanError> {
        manifest.check()?;
        self.check_indices(manifest.assets.len())?;
        self.check_complete(manifest)?;
        let mut end = manifest.framing.disc;
        let extent = |bucket: &Bucket| {
            let (start, sizes) = (end, bucket.assets.iter().map(|&it| manifest.copy_size(it)));
            end = sizes.chain([manifest.framing.bucket]).fold(start, u64::saturating_add);
            start..end
        };
        Ok(self.buckets.iter().map(extent).collect())
    }

    pub(crate) fn check_indices(&self, assets: usize) -> Result<(), PlanError> {
        let invalid = |why| Err(PlanError::Layout(why));
        for (index, bucket) in self.buckets.iter().enumerate() {
            if let Some(asset) = bucket.assets.iter().find(|&&it| it as usize >= assets) {
                return invalid(format!(
                    "bucket {index} holds asset {asset}, but there are {assets}"
                ));
            }
        }
        let count = self.buckets.len();
        for RegionBuckets { name, buckets } in &self.regions {
            if let Some(bucket) = buckets.iter().find(|&&it| it as usize >= count) {
                return invalid(format!(
                    "region {name:?} reads bucket {bucket}, but there are {count}"
                ));
            }
            if !buckets.is_sorted_by(|a, b| a < b) {
                return invalid(format!("the buckets of region {name:?} are not in rising order"));
            }
        }
        Ok(())
    }

    fn check_complete(&self, manifest: &Manifest) -> Result<(), PlanError> {
        let invalid = |why| Err(PlanError::Layout(why));
        let (here, there) = (self.regions.len(), manifest.regions.len());
        if here != there {
            return invalid(format!("it has {here} regions, and the manifest {there}"));
        }
        // For each asset, its last reader so far: 0 for none, 1 for any bucket, and 2 onwards for
        // the regions.
        let mut read_by = vec![0; manifest.assets.len()];
        self.buckets.iter().flat_map(|it| &it.assets).for_each(|&it| read_by[it as usize] = 1);
        if let Some(asset) = read_by.iter().position(|&reader| reader == 0) {
            return invalid(format!("asset {:?} is in no bucket", manifest.assets[asset].name));
        }
        for ((reads, region), reader) in self.regions.iter().zip(&manifest.regions).zip(2..) {
            let read = reads.buckets.iter().flat_map(|&it| &self.buckets[it as usize].assets);
            read.for_each(|&asset| read_by[asset as usize] = reader);
            if let Some(&asset) = region.assets.iter().find(|&&it| read_by[it as usize] != reader) {
                let asset = &manifest.assets[asset as usize].name;
                return invalid(format!("region {:?} does not read asset {asset:?}", region.name));
            }
        }
        Ok(())
    }
}
