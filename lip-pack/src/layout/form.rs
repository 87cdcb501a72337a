//! A layout as a JSON file.

use super::{AssetStamp, Bucket, Layout, RegionBuckets};
use crate::{
    PlanError,
    manifest::json::{self, Label, Whole},
};
use serde::{Deserialize, Serialize};
use std::io::{self, Write};

#[derive(Deserialize)]
#[serde(expecting = "a layout: an object with \"buckets\" and \"regions\"")]
struct LayoutForm {
    buckets: Vec<BucketForm>,
    regions: Vec<RegionForm>,
    #[serde(default)]
    assets: Vec<StampForm>,
}

#[derive(Deserialize)]
#[serde(expecting = "a bucket: an object with \"assets\"")]
struct BucketForm {
    assets: Vec<Whole<u32>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a region: an object with \"name\" and \"buckets\"")]
struct RegionForm {
    name: Label,
    buckets: Vec<Whole<u32>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an asset: an object with \"name\" and \"size\"")]
struct StampForm {
    name: Label,
    size: Whole<u64>,
    hash: Option<Label>,
}

impl Layout {
    /// Reads a layout, as leniently as [`Manifest::from_json`](crate::Manifest::from_json).
    ///
    /// # Errors
    /// If it is not in the layout form.
    pub fn from_json(bytes: &[u8]) -> Result<Self, PlanError> {
        let form: LayoutForm = json::read(bytes)?;
        let numbers = |list: Vec<Whole<u32>>| list.iter().map(|it| it.0).collect::<Vec<_>>();
        let region = |it: RegionForm| {
            let mut buckets = numbers(it.buckets);
            buckets.sort_unstable();
            buckets.dedup();
            RegionBuckets { name: it.name.0, buckets }
        };
        let stamp = |it: StampForm| AssetStamp {
            name: it.name.0,
            size: it.size.0,
            hash: it.hash.map(|hash| hash.0),
        };
        Ok(Self {
            buckets: form
                .buckets
                .into_iter()
                .map(|it| Bucket { assets: numbers(it.assets) })
                .collect(),
            regions: form.regions.into_iter().map(region).collect(),
            assets: form.assets.into_iter().map(stamp).collect(),
        })
    }

    /// Writes it with one bucket, region or asset on each line.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        write_list(&mut out, "{\"buckets\"", &self.buckets)?;
        write_list(&mut out, ",\"regions\"", &self.regions)?;
        write_list(&mut out, ",\"assets\"", &self.assets)?;
        writeln!(out, "}}")
    }
}

fn write_list(out: &mut impl Write, opening: &str, list: &[impl Serialize]) -> io::Result<()> {
    write!(out, "{opening}:[")?;
    for (index, entry) in list.iter().enumerate() {
        writeln!(out, "{}", if index == 0 { "" } else { "," })?;
        serde_json::to_writer(&mut *out, entry)?;
    }
    write!(out, "\n]")
}
