//! The formats of pixels that can be shown.

use dds::Format;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PixelFormat {
    pub(crate) name: &'static str,
    pub(super) decoder: Format,
    /// The format's `VkFormat` numbers, including the sRGB variant, which has the same bytes.
    vulkan: &'static [u32],
}

const fn format(name: &'static str, decoder: Format, vulkan: &'static [u32]) -> PixelFormat {
    PixelFormat { name, decoder, vulkan }
}

/// The formats that can be previewed. The first is the default for showing arbitrary bytes as an
/// image.
pub(crate) const FORMATS: [PixelFormat; 47] = [
    format("RGBA8", Format::R8G8B8A8_UNORM, &[37, 43]),
    format("BGRA8", Format::B8G8R8A8_UNORM, &[44, 50]),
    format("RGB8", Format::R8G8B8_UNORM, &[23, 29]),
    format("BGR8", Format::B8G8R8_UNORM, &[30, 36]),
    format("R8", Format::R8_UNORM, &[9, 15]),
    format("RG8", Format::R8G8_UNORM, &[16, 22]),
    format("R16", Format::R16_UNORM, &[70]),
    format("RG16", Format::R16G16_UNORM, &[77]),
    format("RGBA16", Format::R16G16B16A16_UNORM, &[91]),
    format("RGB565", Format::B5G6R5_UNORM, &[4]),
    format("ARGB1555", Format::B5G5R5A1_UNORM, &[8]),
    format("RGB10A2", Format::R10G10B10A2_UNORM, &[64]),
    format("BC1", Format::BC1_UNORM, &[131, 132, 133, 134]),
    format("BC2", Format::BC2_UNORM, &[135, 136]),
    format("BC3", Format::BC3_UNORM, &[137, 138]),
    format("BC4", Format::BC4_UNORM, &[139]),
    format("BC5", Format::BC5_UNORM, &[141]),
    format("BC6H", Format::BC6H_UF16, &[143]),
    format("BC7", Format::BC7_UNORM, &[145, 146]),
    format("R16 float", Format::R16_FLOAT, &[76]),
    format("RG16 float", Format::R16G16_FLOAT, &[83]),
    format("RGBA16 float", Format::R16G16B16A16_FLOAT, &[97]),
    format("R32 float", Format::R32_FLOAT, &[100]),
    format("RG32 float", Format::R32G32_FLOAT, &[103]),
    format("RGB32 float", Format::R32G32B32_FLOAT, &[106]),
    format("RGBA32 float", Format::R32G32B32A32_FLOAT, &[109]),
    format("RG11B10 float", Format::R11G11B10_FLOAT, &[122]),
    format("RGB9E5", Format::R9G9B9E5_SHAREDEXP, &[123]),
    format("RG8 signed", Format::R8G8_SNORM, &[17]),
    format("RG16 signed", Format::R16G16_SNORM, &[78]),
    format("BC4 signed", Format::BC4_SNORM, &[140]),
    format("BC5 signed", Format::BC5_SNORM, &[142]),
    format("BC6H signed", Format::BC6H_SF16, &[144]),
    format("ASTC 4×4", Format::ASTC_4X4_UNORM, &[157, 158]),
    format("ASTC 5×4", Format::ASTC_5X4_UNORM, &[159, 160]),
    format("ASTC 5×5", Format::ASTC_5X5_UNORM, &[161, 162]),
    format("ASTC 6×5", Format::ASTC_6X5_UNORM, &[163, 164]),
    format("ASTC 6×6", Format::ASTC_6X6_UNORM, &[165, 166]),
    format("ASTC 8×5", Format::ASTC_8X5_UNORM, &[167, 168]),
    format("ASTC 8×6", Format::ASTC_8X6_UNORM, &[169, 170]),
    format("ASTC 8×8", Format::ASTC_8X8_UNORM, &[171, 172]),
    format("ASTC 10×5", Format::ASTC_10X5_UNORM, &[173, 174]),
    format("ASTC 10×6", Format::ASTC_10X6_UNORM, &[175, 176]),
    format("ASTC 10×8", Format::ASTC_10X8_UNORM, &[177, 178]),
    format("ASTC 10×10", Format::ASTC_10X10_UNORM, &[179, 180]),
    format("ASTC 12×10", Format::ASTC_12X10_UNORM, &[181, 182]),
    format("ASTC 12×12", Format::ASTC_12X12_UNORM, &[183, 184]),
];

impl PixelFormat {
    pub(super) fn of_vulkan(number: u32) -> Option<Self> {
        FORMATS.into_iter().find(|format| format.vulkan.contains(&number))
    }

    /// The size in bytes of an image of `width` by `height` pixels.
    pub(super) fn image_size(self, width: u32, height: u32) -> u64 {
        let size = dds::Size::new(width, height);
        dds::PixelInfo::from(self.decoder).surface_bytes(size).unwrap_or(u64::MAX)
    }

    /// The side of the largest square image that fits in `bytes`, as a power of two.
    pub(crate) fn likely_width(self, bytes: usize) -> u32 {
        let sides = (0..=crate::limits::MAX_PICTURE_SIDE.ilog2()).map(|power| 1 << power);
        sides.take_while(|&side| self.image_size(side, side) <= bytes as u64).last().unwrap_or(1)
    }
}
