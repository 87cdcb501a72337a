//! The two forms of a manifest file: ours, and that of Insomniac's `dedupe`.

use super::{Asset, Manifest, Region, Usage};
use crate::{
    PlanError,
    json::{Label, Number, WholeNumber},
};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
#[serde(expecting = "a manifest: an object with \"assets\" and \"regions\"")]
pub(super) struct EitherForm {
    assets: Option<Vec<AssetForm>>,
    #[serde(rename = "Items")]
    items: Option<Vec<WholeNumber<u64>>>,
    #[serde(alias = "Buckets")]
    regions: Option<Vec<RegionForm>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an asset: an object with \"name\" and \"size\"")]
struct AssetForm {
    name: Option<Label>,
    size: WholeNumber<u64>,
    usage: Option<UsageForm>,
    group: Option<Label>,
    hash: Option<Label>,
}

#[derive(Deserialize)]
#[serde(try_from = "Label")]
struct UsageForm(Usage);

impl TryFrom<Label> for UsageForm {
    type Error = String;

    fn try_from(Label(text): Label) -> Result<Self, String> {
        match &*text.trim().to_ascii_lowercase() {
            "loaded" => Ok(Self(Usage::Loaded)),
            "streamed" => Ok(Self(Usage::Streamed)),
            "music" => Ok(Self(Usage::Music)),
            "once" => Ok(Self(Usage::Once)),
            _ => Err(format!("expected loaded, streamed, music or once, found {text:?}")),
        }
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a region: an object with \"name\" and \"assets\"")]
struct RegionForm {
    #[serde(alias = "Name")]
    name: Option<Label>,
    #[serde(alias = "Refs")]
    assets: Vec<WholeNumber<u32>>,
    #[serde(alias = "Weight")]
    weight: Option<Number>,
}

impl EitherForm {
    pub(super) fn into_manifest(self) -> Result<Manifest, PlanError> {
        let (assets, regions) = match (self.assets, self.items, self.regions) {
            (Some(assets), None, Some(regions)) => (named_assets(assets), regions),
            (None, Some(sizes), Some(regions)) => {
                let asset =
                    |(index, WholeNumber(size))| Asset::new(name_or_index(None, index), size);
                (sizes.into_iter().enumerate().map(asset).collect(), regions)
            }
            _ => {
                let why = r#"it needs either "assets" and "regions", or "Items" and "Buckets""#;
                return Err(PlanError::Manifest(why.into()));
            }
        };
        let region = |(index, form): (usize, RegionForm)| Region {
            weight: form.weight.map_or(1.0, |weight| weight.0),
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
            usage: form.usage.map(|usage| usage.0).unwrap_or_default(),
            group: form.group.map_or(0, |name| *groups.entry(name.0).or_insert(next)),
            hash: form.hash.map(|hash| hash.0),
        }
    };
    forms.into_iter().enumerate().map(asset).collect()
}

fn name_or_index(name: Option<Label>, index: usize) -> String {
    name.map_or_else(|| index.to_string(), |name| name.0)
}
