//! How texels are stored.

use lip::Lip;

/// A texel format, identified by its number in Vulkan and KTX2.
///
/// A volume texture may have any Vulkan format, including one that has no constant here.
///
/// Numbers of more than one byte are little-endian on every target.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[lip(name = "LipTextureFormat")]
#[repr(C)]
pub struct TextureFormat {
    /// The format's `VkFormat` number.
    pub vulkan: u32,
    /// The width and height of a block in texels. Both are 1 in an uncompressed format.
    pub block: [u8; 2],
    /// The size of a block in bytes.
    pub block_size: u8,
}

macro_rules! formats {
    ($($(#[$doc:meta])* $name:ident = $vulkan:literal, $side:literal, $size:literal;)+) => {
        impl TextureFormat {
            $(
                $(#[$doc])*
                pub const $name: Self = Self { vulkan: $vulkan, block: [$side; 2], block_size: $size };
            )+

            /// The name of the constant for this format, such as `"BC7"`, if there is one.
            #[must_use]
            pub fn name(self) -> Option<&'static str> {
                match self {
                    $(Self::$name => Some(stringify!($name)),)+
                    _ => None,
                }
            }
        }
    };
}

formats! {
    /// One byte: red.
    R8 = 9, 1, 1;
    /// Two bytes: red and green.
    RG8 = 16, 1, 2;
    /// Four bytes: red, green, blue and alpha.
    RGBA8 = 37, 1, 4;
    /// The same, with colours in sRGB.
    RGBA8_SRGB = 43, 1, 4;
    /// Red, as a fraction of 16 bits.
    R16 = 70, 1, 2;
    /// Four 16-bit floats.
    RGBA16_FLOAT = 97, 1, 8;
    /// BC1, also called DXT1: colour in 4 bits a texel.
    BC1 = 133, 4, 8;
    /// The same in sRGB.
    BC1_SRGB = 134, 4, 8;
    /// BC2, also called DXT3: colour with 4 bits of alpha.
    BC2 = 135, 4, 16;
    /// The same in sRGB.
    BC2_SRGB = 136, 4, 16;
    /// BC3, also called DXT5: colour with smooth alpha.
    BC3 = 137, 4, 16;
    /// The same in sRGB.
    BC3_SRGB = 138, 4, 16;
    /// BC4: red.
    BC4 = 139, 4, 8;
    /// BC5: red and green.
    BC5 = 141, 4, 16;
    /// BC6H: colour of high dynamic range, without negative values.
    BC6H = 143, 4, 16;
    /// BC7: colour and alpha in 8 bits a texel.
    BC7 = 145, 4, 16;
    /// The same in sRGB.
    BC7_SRGB = 146, 4, 16;
    /// ASTC in 8 bits a texel.
    ASTC_4X4 = 157, 4, 16;
    /// The same in sRGB.
    ASTC_4X4_SRGB = 158, 4, 16;
    /// ASTC in 2 bits a texel.
    ASTC_8X8 = 171, 8, 16;
    /// The same in sRGB.
    ASTC_8X8_SRGB = 172, 8, 16;
}

impl TextureFormat {
    /// The size in bytes of one row of blocks that is `width` texels wide.
    #[must_use]
    pub fn row_size(self, width: u32) -> u64 {
        u64::from(width.div_ceil(self.block[0].max(1).into())) * u64::from(self.block_size)
    }

    /// The size in bytes of an image of `width` by `height` texels.
    ///
    /// ```
    /// use lip_assets::TextureFormat;
    ///
    /// assert_eq!(TextureFormat::BC1.name(), Some("BC1"));
    /// assert_eq!(TextureFormat::BC1.image_size(6, 4), 16); // two blocks of 8 bytes
    /// ```
    #[must_use]
    pub fn image_size(self, width: u32, height: u32) -> u64 {
        self.row_size(width).saturating_mul(height.div_ceil(self.block[1].max(1).into()).into())
    }
}
