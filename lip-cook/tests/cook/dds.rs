//! DDS files with the headers of Direct3D 9, which most tools still write.

use crate::{
    fixtures::{dds, dds_code},
    project::{Project, named},
    textures::plain_levels,
};
use lip_assets::{Texture, TextureFormat, TextureKind};

const RGB: u32 = 0x40;
const RGBA: u32 = 0x41;
const LUMINANCE: u32 = 0x2_0000;
const SIGNED: u32 = 0x8_0000;

#[test]
fn packed_texels_keep_their_colours_and_unused_bits_are_not_alpha() {
    for (pixel_format, stored, expected) in [
        ([RGB, 0, 32, 0xff_0000, 0xff00, 0xff, 0], &[30, 20, 10, 0][..], [10, 20, 30, 255]),
        ([RGB, 0, 24, 0xff_0000, 0xff00, 0xff, 0], &[30, 20, 10], [10, 20, 30, 255]),
        ([RGB, 0, 16, 0xf800, 0x7e0, 0x1f, 0], &[0xe0, 0xff], [255, 255, 0, 255]),
        ([RGBA, 0, 16, 0xf00, 0xf0, 0xf, 0xf000], &[0x23, 0x41], [0x11, 0x22, 0x33, 0x44]),
        ([LUMINANCE, 0, 8, 0xff, 0, 0, 0], &[77], [77, 77, 77, 255]),
        ([SIGNED, 0, 16, 0xff, 0xff00, 0, 0], &[0x81, 0x7f], [0, 255, 0, 255]),
    ] {
        let levels = plain_levels("a.dds", dds(pixel_format, 0, &stored.repeat(16)), "");
        assert_eq!(levels[0], [expected; 16], "{pixel_format:x?}");
    }
}

#[test]
fn signed_and_unsigned_blocks_give_the_same_normals() {
    let blocks = |x: u8, y: u8| [[x, x, 0, 0, 0, 0, 0, 0], [y, y, 0, 0, 0, 0, 0, 0]].concat();
    for (code, x, y) in [(b"ATI2", 192, 63), (b"BC5U", 192, 63), (b"BC5S", 64, -64_i8 as u8)] {
        let levels = plain_levels("wall_n.dds", dds(dds_code(code), 0, &blocks(x, y)), "");
        assert_eq!(levels[2], [[192, 63, 0, 255]], "{code:?}");
    }
}

#[test]
fn a_cube_of_premultiplied_blocks_stays_one() {
    let project = Project::new();
    project.write("a.dds", dds(dds_code(b"DXT4"), 0xfe00, &[0; 6 * 16]));
    project.rule("*", "texture.mips = false").cook();
    let layout = named::<Texture>(&project.storage(), "a.dds").layout;
    assert_eq!(
        (layout.format, layout.kind, layout.layers, layout.premultiplied),
        (TextureFormat::BC3_SRGB, TextureKind::Cube, 6, true)
    );
}

#[test]
fn a_file_that_lacks_data_is_refused() {
    for (caps2, size, cause) in [(0, 7, "is cut short"), (0x7e00, 6 * 8, "lacks a face")] {
        let failure =
            Project::new().write("a.dds", dds(dds_code(b"DXT1"), caps2, &vec![0; size])).failure();
        assert!(failure.contains(cause), "{failure}");
    }
}
