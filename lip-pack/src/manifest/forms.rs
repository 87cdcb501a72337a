//! The two forms of a manifest file: ours, and that of Insomniac's `dedupe`.

use super::{Asset, Manifest, Region, Usage};
use crate::{
    PlanError,
    json::{Label, Whole},
};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
#[serde(expecting = "a manifest: an object with \"assets\" and \"regions\"")]
pub(super) struct EitherForm {
    assets: Option<Vec<AssetForm>>,
    #[serde(rename = "Items")]
    items: Option<Vec<Whole<u64>>>,
    #[serde(alias = "Buckets")]
    regions: Option<Vec<RegionForm>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an asset: an object with \"name\" and \"size\"")]
struct AssetForm {
    name: Option<Label>,
    size: Whole<u64>,
    usage: Option<UsageForm>,
    group: Option<Label>,
    hash: Option<Label>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum UsageForm {
    Loaded,
    Streamed,
    Music,
    Once,
}

#[derive(Deserialize)]
#[serde(expecting = "a region: an object with \"name\" and \"assets\"")]
struct RegionForm {
    #[serde(alias = "Name")]
    name: Option<Label>,
    #[serde(alias = "Refs")]
    assets: Vec<Whole<u32>>,
    #[serde(alias = "Weight")]
    weight: Option<f64>,
}

impl EitherForm {
    pub(super) fn into_manifest(self) -> Result<Manifest, PlanError> {
        let (assets, regions) = match (self.assets, self.items, self.regions) {
            (Some(assets), None, Some(regions)) => (named_assets(assets), regions),
            (None, Some(sizes), Some(regions)) => {
                let asset = |(index, Whole(size))| Asset::new(name_or_index(None, index), size);
                (sizes.into_iter().enumerate().map(asset).collect(), regions)
            }
            _ => {
                let why = r#"it needs either "assets" and "regions", or "Items" and "Buckets""#;
                return Err(PlanError::Manifest(why.into()));
            }
        };
        let region = |(index, form): (usize, RegionForm)| Region {
            weight: form.weight.unwrap_or(1.0),
            ..Region::new(name_or_index(form.name, index), form.assets.iter().map(|it| it.0))
        };
        Ok(Manifest::new(assets, regions.into_iter().enumerate().map(region).collect()))
    }
}

/// Groups are numbered from 1, as their names first appear.
fn named_assets(forms: Vec<AssetForm>) -> Vec<Asset> {
    let mut groups = BTreeMap::new();
    let asset = |(index, form): (usize, AssetForm)| {
        let next = groups.len() as u32 + 1;
        Asset {
            name: name_or_index(form.name, index),
            size: form.size.0,
            usage: match form.usage {
                None | Some(UsageForm::Loaded) => Usage::Loaded,
                Some(UsageForm::Streamed) => Usage::Streamed,
                Some(UsageForm::Music) => Usage::Music,
                Some(UsageForm::Once) => Usage::Once,
            },
            group: form.group.map_or(0, |name| *groups.entry(name.0).or_insert(next)),
            hash: form.hash.map(|hash| hash.0),
        }
    };
    forms.into_iter().enumerate().map(asset).collect()
}

fn name_or_index(name: Option<Label>, index: usize) -> String {
    name.map_or_else(|| index.to_string(), |name| name.0)
}
