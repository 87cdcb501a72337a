//! The `texture` table of a rule in `lip-cook.toml`.

use super::Usage;
use serde::{Deserialize, Deserializer, de::Error};
use std::num::NonZero;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct TextureSettings {
    pub(crate) usage: Option<Usage>,
    /// The default is `Standard` if the image's size is a multiple of the block size, and otherwise
    /// `Plain`.
    pub(super) format: Option<Format>,
    pub(super) quality: Quality,
    pub(super) mips: bool,
    pub(super) stream: bool,
    pub(super) max_size: Option<NonZero<u32>>,
    /// Every mip level keeps the same fraction of texels whose alpha reaches this cutoff. 0 turns
    /// that off.
    #[serde(deserialize_with = "fraction")]
    pub(crate) alpha_cutoff: Option<f32>,
    /// Whether alpha is opacity. If not, it is a channel like any other, and colours are not
    /// weighted by it.
    pub(crate) alpha_is_opacity: bool,
    pub(super) flip_green: bool,
}

impl TextureSettings {
    /// The cutoff of an image that looks like a cut-out, if the settings give none. It is glTF's default.
    pub(crate) const USUAL_CUTOFF: f32 = 0.5;
}

impl Default for TextureSettings {
    fn default() -> Self {
        Self {
            usage: None,
            format: None,
            quality: Quality::Normal,
            mips: true,
            stream: true,
            max_size: None,
            alpha_cutoff: None,
            alpha_is_opacity: true,
            flip_green: false,
        }
    }
}

/// How many bits a texel gets. The platform and the usage then give the format.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Format {
    Plain,
    Standard,
    Small,
}

/// How long the encoder searches.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Quality {
    Fast,
    Normal,
    Best,
}

fn fraction<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f32>, D::Error> {
    let number = Some(f32::deserialize(input)?).filter(|it| (0.0..=1.0).contains(it));
    number.map(Some).ok_or_else(|| D::Error::custom("expected a number from 0 to 1"))
}
