//! What a game tells the packer: the root items of each region, and which files are music.

use crate::{
    PlanError,
    json::{self, Label, Number},
    limits::check_counts,
    weights,
};
use lip::ItemId;
use lip_stream::archive::LoadList;
use serde::{Deserialize, de::IgnoredAny};
use std::{collections::HashMap, path::Path};

/// The regions of a game, by the names of the items that they ask for.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Regions {
    /// The regions, each of which becomes a load list.
    pub regions: Vec<RegionRoots>,
    /// The raw files that play while regions load, or folders of them.
    pub music: Vec<String>,
}

/// One region, which needs its roots and everything that their `Ref`s lead to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RegionRoots {
    /// The region's name, which its load list gets.
    pub name: String,
    /// The names of the root items. A name stands for all items of that name, whatever their types.
    pub roots: Vec<String>,
    /// How often the region loads, relative to the other regions.
    pub weight: f64,
    /// Whether the region loads during play. If so, its items are kept on one layer of the disc.
    pub streamed: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with \"regions\"")]
struct RegionsForm {
    #[serde(default, rename = "lip")]
    _version: IgnoredAny,
    regions: Vec<RegionForm>,
    #[serde(default)]
    music: Vec<Label>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a region: an object with \"name\" and \"roots\"")]
struct RegionForm {
    name: Label,
    roots: Vec<Label>,
    weight: Option<Number>,
    #[serde(default)]
    streamed: bool,
}

impl RegionRoots {
    /// A region with a weight of 1 that is not streamed.
    pub fn new(name: impl Into<String>, roots: impl IntoIterator<Item: Into<String>>) -> Self {
        let roots = roots.into_iter().map(Into::into).collect();
        Self { name: name.into(), roots, weight: 1.0, streamed: false }
    }
}

impl Regions {
    /// Regions with no music.
    pub fn new(regions: impl IntoIterator<Item = RegionRoots>) -> Self {
        Self { regions: regions.into_iter().collect(), music: Vec::new() }
    }

    /// Reads a file, as [`from_json`](Self::from_json) does.
    ///
    /// # Errors
    /// [`PlanError::File`], with the file's name and the cause.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, PlanError> {
        json::open(path.as_ref(), Self::from_json)
    }

    /// Reads regions from JSON, as leniently as
    /// [`Manifest::from_json`](crate::Manifest::from_json).
    ///
    /// # Errors
    /// If the JSON has the wrong form or version or an unknown member, a weight is negative, two
    /// regions have the same name, or a [limit](crate::limits) is exceeded.
    pub fn from_json(bytes: &[u8]) -> Result<Self, PlanError> {
        let form: RegionsForm = json::read(bytes)?;
        let region = |form: RegionForm| RegionRoots {
            weight: form.weight.map_or(1.0, |weight| weight.0),
            streamed: form.streamed,
            ..RegionRoots::new(form.name.0, form.roots.into_iter().map(|root| root.0))
        };
        let music = form.music.into_iter().map(|name| name.0).collect();
        let regions = Self { music, ..Self::new(form.regions.into_iter().map(region)) };
        regions.check().map(|()| regions)
    }

    pub(crate) fn check(&self) -> Result<(), PlanError> {
        check_counts(0, self.regions.len()).map_err(PlanError::Regions)?;
        let mut names = HashMap::new();
        for RegionRoots { name, weight, .. } in &self.regions {
            if name.is_empty() {
                return Err(PlanError::Regions("a region has an empty name".into()));
            }
            weights::check(name, *weight).map_err(PlanError::Regions)?;
            if let Some(first) = names.insert(ItemId::hash_of(name), name) {
                return Err(PlanError::Regions(format!(
                    "{first:?} and {name:?} have one name: rename one"
                )));
            }
        }
        Ok(())
    }

    /// The weight of each of `lists`. A list that belongs to no region has the weight 1.
    pub(crate) fn weights_of(&self, lists: &[LoadList]) -> Vec<f64> {
        let weights: HashMap<_, _> =
            self.regions.iter().map(|it| (ItemId::hash_of(&it.name), it.weight)).collect();
        lists.iter().map(|list| weights.get(&list.name_hash).copied().unwrap_or(1.0)).collect()
    }
}
