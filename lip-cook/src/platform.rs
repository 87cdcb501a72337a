//! The platform to cook for: a target, and the texture formats that its GPU reads.

use lip::Target;
use std::{fmt, str::FromStr};

/// The texture formats that a GPU reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "command", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum TextureFamily {
    /// BC1 to BC7: desktops and current consoles.
    Bc,
    /// BC1 to BC3 only: older consoles.
    Dxt,
    /// ASTC: phones and tablets.
    Astc,
    /// No compression.
    Plain,
}

/// A target with its texture formats.
///
/// A platform parses from any name that a [`Target`] does. The name also chooses the formats: ASTC
/// for Android and Apple's mobile systems, DXT for `ps3` and `xbox360`, uncompressed texels for
/// `gamecube` and `wii`, and BC for all others.
///
/// ```
/// use lip_cook::{Platform, TextureFamily};
///
/// let phone: Platform = "aarch64-linux-android".parse()?;
/// assert_eq!(phone.textures(), TextureFamily::Astc);
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Platform {
    target: Target,
    textures: TextureFamily,
}

impl Platform {
    /// This machine, with BC textures.
    pub const HOST: Self = Self::new(Target::HOST, TextureFamily::Bc);

    /// Combines any target with any family of texture formats.
    #[must_use]
    pub const fn new(target: Target, textures: TextureFamily) -> Self {
        Self { target, textures }
    }

    /// The target that units are written for.
    #[must_use]
    pub const fn target(self) -> Target {
        self.target
    }

    /// The family of formats that textures are encoded in, unless the settings ask for uncompressed
    /// texels.
    #[must_use]
    pub const fn textures(self) -> TextureFamily {
        self.textures
    }
}

impl FromStr for Platform {
    type Err = lip::Error;

    fn from_str(name: &str) -> Result<Self, lip::Error> {
        let family = |part: &str| match part {
            "android" | "androideabi" | "ios" | "tvos" | "visionos" | "ohos" => {
                Some(TextureFamily::Astc)
            }
            "ps3" | "xbox360" => Some(TextureFamily::Dxt),
            "gamecube" | "wii" => Some(TextureFamily::Plain),
            _ => None,
        };
        let textures = name.trim().to_ascii_lowercase().split('-').find_map(family);
        Ok(Self::new(name.parse()?, textures.unwrap_or(TextureFamily::Bc)))
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} with {:?} textures", self.target.name(), self.textures)
    }
}
