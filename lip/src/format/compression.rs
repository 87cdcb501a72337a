//! The compression methods that a writer can use for its blocks.

use super::{Codec, block, codec};

/// How a [`UnitWriter`](crate::UnitWriter) stores its blocks.
///
/// The three presets use LIP's own codec. The other choices write blocks that the first release can
/// read. With every choice, a block that would shrink by less than 3% is stored uncompressed.
///
/// ```
/// use lip::{Block, Compression, Target, UnitWriter};
///
/// let mut unit = UnitWriter::new(Target::HOST).compression(Compression::Fastest);
/// unit.add("sky", &Block::<16>::from(vec![7; 100_000]))?;
/// assert!(unit.into_bytes()?.len() < 10_000);
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compression {
    /// No compression.
    None = 0,
    /// With LZ4.
    Lz4 = 1,
    /// With LZ4's slow compressor, whose blocks are smaller and decode faster.
    #[cfg(feature = "lz4-hc")]
    Lz4Hc = 2,
    /// With zstd, whose blocks are smaller still and decode slower. Loading needs the feature too.
    #[cfg(feature = "zstd")]
    Zstd = 3,
    /// The preset for the shortest load from memory or a very fast drive.
    Fastest = 4,
    /// The preset for most games: small files that decode at several gigabytes a second.
    #[default]
    Balanced = 5,
    /// The preset for downloads and slow drives. It writes slowly, and loading needs the feature too.
    #[cfg(feature = "zstd")]
    Smallest = 6,
}

impl Compression {
    /// Every compression that this build can write.
    pub const ALL: &[Self] = &[
        Self::None,
        Self::Lz4,
        #[cfg(feature = "lz4-hc")]
        Self::Lz4Hc,
        #[cfg(feature = "zstd")]
        Self::Zstd,
        Self::Fastest,
        Self::Balanced,
        #[cfg(feature = "zstd")]
        Self::Smallest,
    ];

    /// The name in command lines and JSON: `none`, `lz4`, `lz4-hc`, `zstd`, `fastest`, `balanced`
    /// or `smallest`.
    #[must_use]
    pub const fn name(self) -> &'static str {
        ["none", "lz4", "lz4-hc", "zstd", "fastest", "balanced", "smallest"][self as usize]
    }

    pub(crate) fn preset(self) -> Option<lip_codec::Preset> {
        match self {
            Self::Fastest => Some(lip_codec::Preset::Fastest),
            Self::Balanced => Some(lip_codec::Preset::Balanced),
            #[cfg(feature = "zstd")]
            Self::Smallest => Some(lip_codec::Preset::Smallest),
            _ => None,
        }
    }
}

/// One of LIP's compressions, or a game's codec.
#[derive(Clone, Copy)]
pub(crate) enum Method {
    BuiltIn(Compression),
    Custom(&'static dyn Codec),
}

impl Method {
    /// The method's code in a unit's settings.
    pub(crate) fn code(self) -> u32 {
        match self {
            Self::BuiltIn(compression) => compression as u32,
            Self::Custom(codec) => u32::from_le_bytes(codec.id()),
        }
    }

    /// The codec id in the record of a block that this method has compressed.
    pub(super) fn codec(self) -> u32 {
        match self {
            Self::Custom(_) => self.code(),
            Self::BuiltIn(compression) if compression.preset().is_some() => block::SEGMENTS,
            #[cfg(feature = "zstd")]
            Self::BuiltIn(Compression::Zstd) => block::ZSTD,
            Self::BuiltIn(_) => block::LZ4,
        }
    }

    /// The method with this code, or the default compression if this program does not have that
    /// method.
    pub(super) fn from_code(code: u32) -> Self {
        let built_in = Compression::ALL.iter().copied().find(|&it| it as u32 == code);
        codec::find(code).map_or(Self::BuiltIn(built_in.unwrap_or_default()), Self::Custom)
    }

    /// The built-in compression, or the default for a custom codec.
    pub(crate) fn compression(self) -> Compression {
        match self {
            Self::BuiltIn(compression) => compression,
            Self::Custom(_) => Compression::default(),
        }
    }

    pub(crate) fn is_raw(self) -> bool {
        matches!(self, Self::BuiltIn(Compression::None))
    }

    /// Whether the first release cannot decode this method's blocks. If so, the head is free to use
    /// later features too.
    pub(crate) fn is_after_first_release(self) -> bool {
        self.compression().preset().is_some()
    }
}
