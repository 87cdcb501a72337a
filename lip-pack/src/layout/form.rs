//! A layout as a JSON file.

use super::{AssetFingerprint, Bucket, Layout, RegionBuckets};
use crate::{
    PlanError,
    json::{self, Label, WholeNumber},
    save::save,
};
use lip::Error;
use serde::{Deserialize, Serialize};
use std::{
    io::{self, Write},
    path::Path,
};

#[derive(Deserialize)]
#[serde(expecting = "a layout: an object with \"buckets\" and \"regions\"")]
struct LayoutForm {
    buckets: Vec<BucketForm>,
    regions: Vec<RegionForm>,
    #[serde(default)]
    assets: Vec<FingerprintForm>,
}

#[derive(Deserialize)]
#[serde(expecting = "a bucket: an object with \"assets\"")]
struct BucketForm {
    assets: Vec<WholeNumber<u32>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a region: an object with \"name\" and \"buckets\"")]
struct RegionForm {
    name: Label,
    buckets: Vec<WholeNumber<u32>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an asset: an object with \"name\" and \"size\"")]
struct FingerprintForm {
    name: Label,
    size: WholeNumber<u64>,
    hash: Option<Label>,
}

impl Layout {
    /// Reads a file, as [`from_json`](Self::from_json) does.
    ///
    /// # Errors
    /// [`PlanError::File`], with the file's name and the cause.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, PlanError> {
        json::open(path.as_ref(), Self::from_json)
    }

    /// Reads a layout, as leniently as [`Manifest::from_json`](crate::Manifest::from_json).
    ///
    /// # Errors
    /// If the JSON has the wrong form or a newer version, or exceeds a [limit](crate::limits).
    pub fn from_json(bytes: &[u8]) -> Result<Self, PlanError> {
        let form: LayoutForm = json::read(bytes)?;
        let numbers = |list: Vec<WholeNumber<u32>>| list.iter().map(|it| it.0).collect::<Vec<_>>();
        let region = |it: RegionForm| {
            let mut buckets = numbers(it.buckets);
            buckets.sort_unstable();
            buckets.dedup();
            RegionBuckets { name: it.name.0, buckets }
        };
        let fingerprint = |it: FingerprintForm| AssetFingerprint {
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
            assets: form.assets.into_iter().map(fingerprint).collect(),
        })
    }

    /// Writes a file as [`write_json`](Self::write_json) does, whole or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        save(path.as_ref(), |file| self.write_json(file))
    }

    /// Writes the layout as JSON, with one bucket, region or asset on each line.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct BucketRow<'a> {
            assets: &'a [u32],
        }
        #[derive(Serialize)]
        struct RegionRow<'a> {
            name: &'a str,
            buckets: &'a [u32],
        }
        let buckets = self.buckets.iter().map(|it| BucketRow { assets: &it.assets });
        let regions =
            self.regions.iter().map(|it| RegionRow { name: &it.name, buckets: &it.buckets });
        write!(out, "{{\"lip\":{}", json::VERSION)?;
        write_list(&mut out, "buckets", buckets)?;
        write_list(&mut out, "regions", regions)?;
        write_list(&mut out, "assets", self.assets.iter())?;
        writeln!(out, "}}")
    }
}

fn write_list(
    out: &mut impl Write,
    key: &str,
    list: impl Iterator<Item: Serialize>,
) -> io::Result<()> {
    write!(out, ",\"{key}\":[")?;
    for (index, entry) in list.enumerate() {
        writeln!(out, "{}", if index == 0 { "" } else { "," })?;
        serde_json::to_writer(&mut *out, &entry)?;
    }
    write!(out, "\n]")
}
