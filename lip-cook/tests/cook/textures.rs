//! Images, checked by an independent decoder.

use crate::{
    fixtures::{png, swatch},
    gpu::{level_bytes, psnr, texels},
    project::{Project, named, sound, warnings},
};
use ctt::{
    AlphaMode, ColorSpace, Container, ConvertSettings, Format, FormatExt, PipelineOutput,
    TargetFormat,
};
use lip_assets::{Texture, TextureFormat as F, TextureKind};
use std::io::Cursor;

type Painter = fn(u32, u32) -> [u8; 4];

fn hills(x: u32, y: u32) -> [u8; 4] {
    [x as u8 * 3, y as u8 * 2 + 40, (x + y) as u8, 255]
}

fn bumps(x: u32, y: u32) -> [u8; 4] {
    let [x, y] = [x, y].map(|it| (it as f32 / 9.0).sin() * 0.5);
    let [x, y, z] = [x, y, (1.0 - x * x - y * y).sqrt()].map(|it| (it * 127.5 + 128.0) as u8);
    [x, y, z, 255]
}

fn all_of(side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<[u8; 4]> {
    (0..side * side).map(|it| texel(it % side, it / side)).collect()
}

#[test]
fn each_use_gets_its_format_on_each_platform_and_decodes_to_its_source() {
    let glass = |x, y| [hills(x, y)[0], 99, 200, 2 * y as u8];
    let images: [(&str, Painter, usize); 5] = [
        ("wall.png", hills, 4),
        ("glass.png", glass, 4),
        ("wall_normal_2k.png", bumps, 2),
        ("wallRoughness.png", hills, 4),
        ("dirt.png", hills, 1),
    ];
    let project = Project::new();
    images.iter().for_each(|(name, texel, _)| _ = project.write(name, png(64, 64, texel)));
    for (platform, format, expected, least) in [
        ("host", "standard", [F::BC7_SRGB, F::BC7_SRGB, F::BC5, F::BC7, F::BC4], 40.0),
        ("host", "small", [F::BC1_SRGB, F::BC7_SRGB, F::BC5, F::BC1, F::BC4], 35.0),
        (
            "aarch64-apple-ios",
            "standard",
            [F::ASTC_4X4_SRGB, F::ASTC_4X4_SRGB, F::ASTC_4X4, F::ASTC_4X4, F::ASTC_4X4],
            40.0,
        ),
        (
            "aarch64-apple-ios",
            "small",
            [F::ASTC_8X8_SRGB, F::ASTC_8X8_SRGB, F::ASTC_8X8, F::ASTC_8X8, F::ASTC_8X8],
            30.0,
        ),
        ("host", "plain", [F::RGBA8_SRGB, F::RGBA8_SRGB, F::RG8, F::RGBA8, F::R8], 55.0),
        ("ps3", "standard", [F::BC1_SRGB, F::BC3_SRGB, F::RG8, F::BC1, F::R8], 35.0),
    ] {
        project.rule(
            "*",
            &format!(
                "texture.format = '{format}'\n[[rule]]\nfiles = 'dirt.png'\ntexture.usage = 'gray'"
            ),
        );
        let textures = platform.parse::<lip_cook::Platform>().unwrap().textures();
        sound(
            project
                .cooker()
                .platform(lip_cook::Platform::new(lip::Target::HOST, textures))
                .cook()
                .unwrap(),
        );
        let storage = project.storage();
        for ((name, texel, channels), expected) in images.iter().zip(expected) {
            let texture = named::<Texture>(&storage, name);
            assert_eq!((texture.layout.format, texture.layout.levels), (expected, 7), "{name}");
            let quality = psnr(&texels(&storage, texture, 0), &all_of(64, texel), *channels);
            assert!(quality > least, "{name} for {platform}, {format}: {quality}");
        }
    }
}

/// The levels of one image, as plain texels.
pub(crate) fn plain_levels(name: &str, file: Vec<u8>, settings: &str) -> Vec<Vec<[u8; 4]>> {
    let project = Project::new();
    project.write(name, file).rule("*", &format!("texture.format = 'plain'\n{settings}")).cook();
    let storage = project.storage();
    let texture = named::<Texture>(&storage, name);
    (0..texture.layout.levels).map(|level| texels(&storage, texture, level)).collect()
}

#[test]
fn plain_texels_are_those_of_the_source_even_where_they_are_clear() {
    let noise = |x: u32, y: u32| {
        (x * 16 + y)
            .wrapping_mul(2_654_435_761)
            .to_le_bytes()
            .map(|it| if x == 3 { it & 0xf0 } else { it })
    };
    let clear = |x, y| if y == 0 { [200, 100, 50, 0] } else { noise(x, y) };
    assert_eq!(plain_levels("a.png", png(16, 16, clear), "")[0], all_of(16, clear));
}

#[test]
fn colours_average_in_linear_light_and_data_as_it_is() {
    let checks = || png(2, 2, |x, y| if x == y { [255; 4] } else { [0, 0, 0, 255] });
    assert_eq!(plain_levels("a.png", checks(), "")[1], [[188, 188, 188, 255]]);
    assert_eq!(plain_levels("a_mask.png", checks(), "")[1], [[128, 128, 128, 255]]);
}

#[test]
fn the_colour_of_clear_texels_does_not_bleed_unless_alpha_is_data() {
    let leaf = || png(2, 2, |x, _| if x == 0 { [0, 255, 0, 255] } else { [255, 0, 0, 0] });
    let [red, green, _, alpha] = plain_levels("a.png", leaf(), "texture.alpha-cutoff = 0")[1][0];
    assert!(red < 5 && green == 255 && alpha == 128);
    assert_eq!(
        plain_levels("a.png", leaf(), "texture.alpha-is-opacity = false")[1],
        [[188, 188, 0, 128]]
    );
}

#[test]
fn mips_of_a_cut_out_keep_its_coverage() {
    let mut random = fastrand::Rng::with_seed(3);
    let solid = Vec::from_iter((0..128 * 128).map(|_| random.f32() < 0.25));
    let coverage = |settings| {
        let levels = plain_levels(
            "a.png",
            png(128, 128, |x, y| [0, 99, 0, 255 * u8::from(solid[(y * 128 + x) as usize])]),
            settings,
        );
        levels[3].iter().filter(|it| it[3] >= 128).count() as f32 / levels[3].len() as f32
    };
    assert_eq!(coverage("texture.alpha-cutoff = 0"), 0.0);
    assert!((coverage("") - 0.25).abs() < 0.05);
}

#[test]
fn mips_of_normals_have_unit_length() {
    // 45 degrees to the right, and 45 degrees up.
    let normals =
        || png(2, 2, |x, _| if x == 0 { [218, 128, 218, 255] } else { [128, 218, 218, 255] });
    assert_eq!(plain_levels("a_nrm.png", normals(), "")[1], [[180, 180, 0, 255]]);
    assert_eq!(
        plain_levels("a_nrm.png", normals(), "texture.flip-green = true")[1],
        [[180, 75, 0, 255]]
    );
}

#[test]
fn a_name_alone_does_not_make_a_normal_map() {
    let project = Project::new();
    let baked = png(64, 64, |x, y| if x < 40 { [0, 0, 0, 255] } else { bumps(x, y) });
    project
        .write("button_normal.png", swatch(8, [140, 140, 140, 255]))
        .write("horn_Normal.png", baked);
    let report = project
        .write("robot_arm.png", swatch(8, [9; 4]))
        .write("n.png", swatch(8, [128, 128, 255, 255]))
        .cook();
    assert!(
        warnings(&report).len() == 1
            && report.steps[0].warnings[0].contains("does not look like one")
    );
    let storage = project.storage();
    let formats =
        report.steps.iter().map(|it| named::<Texture>(&storage, &it.source).layout.format);
    assert_eq!(formats.collect::<Vec<_>>(), [F::BC7_SRGB, F::BC5, F::BC7_SRGB, F::BC7_SRGB]);
}

#[test]
fn a_size_that_is_no_whole_blocks_stays_plain_or_is_stretched_as_asked() {
    let project = Project::new();
    let layout = |settings| {
        let report =
            project.write("a.png", png(514, 131, |_, _| [7; 4])).rule("*", settings).cook();
        let layout = named::<Texture>(&project.storage(), "a.png").layout;
        (layout.format, layout.width, layout.height, layout.levels, warnings(&report).len())
    };
    assert_eq!(layout(""), (F::RGBA8_SRGB, 514, 131, 10, 1));
    assert_eq!(layout("texture.format = 'standard'"), (F::BC7_SRGB, 516, 132, 10, 0));
    assert_eq!(layout("texture.max-size = 200"), (F::BC7_SRGB, 128, 32, 8, 0));
}

fn encoded(image: impl Into<image::DynamicImage>, format: image::ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[test]
fn hdr_and_16_bits_keep_their_range() {
    let project = Project::new();
    let sky = image::Rgb32FImage::from_pixel(8, 8, [1000.0, 0.5, 0.25].into());
    project.write("sky.hdr", encoded(sky, image::ImageFormat::Hdr));
    let sun = image::Rgb32FImage::from_pixel(8, 8, [750.0, 500.0, 250.0].into());
    project.write("sun.hdr", encoded(sun, image::ImageFormat::Hdr));
    let land = image::ImageBuffer::<image::Luma<u16>, _>::from_pixel(4, 4, [0x1234].into());
    project.write("land.png", encoded(land, image::ImageFormat::Png));
    project.rule("land.png", "texture = { format = 'plain', usage = 'gray' }\n[[rule]]\nfiles = 'sky.hdr'\ntexture.format = 'plain'").cook();
    let storage = project.storage();
    let [sky, sun, land] =
        ["sky.hdr", "sun.hdr", "land.png"].map(|it| named::<Texture>(&storage, it));
    assert_eq!([sky, sun, land].map(|it| it.layout.format), [F::RGBA16_FLOAT, F::BC6H, F::R16]);
    assert_eq!(level_bytes(&storage, sky, 3)[..2], half::f16::from_f32(1000.0).to_le_bytes());
    let mut floats = [0.0; 48];
    bcdec_rs::bc6h_float(&level_bytes(&storage, sun, 0), &mut floats, 12, false);
    assert!(
        floats
            .iter()
            .zip([750.0, 500.0, 250.0].repeat(16))
            .all(|(a, b)| (a / b - 1.0).abs() < 0.01),
        "{floats:?}"
    );
    assert_eq!(level_bytes(&storage, land, 2), [0x34, 0x12]);
}

/// A file whose every surface has one grey, which counts up through its layers and levels.
fn container(
    container: Container,
    kind: ctt::TextureKind,
    layers: u8,
    levels: u8,
    target: Format,
) -> Vec<u8> {
    let depth = if kind == ctt::TextureKind::Texture3D { 4 } else { 1 };
    let surface = |layer: u8, level: u8| {
        let (side, grey) = (16 >> level, 20 + 30 * layer + 4 * level);
        let data = [grey, grey, grey, 255].repeat((side * side * depth) as usize);
        ctt::Surface {
            data,
            width: side,
            height: side,
            depth,
            stride: side * 4,
            slice_stride: if depth > 1 { side * side * 4 } else { 0 },
        }
    };
    let color_space: ColorSpace = target.normalize().1;
    let desc = ctt::FormatDesc {
        format: Format::R8G8B8A8_UNORM.with_color_space(color_space),
        color_space,
        alpha: AlphaMode::Straight,
    };
    let surfaces =
        (0..layers).map(|layer| (0..levels).map(|level| surface(layer, level)).collect()).collect();
    let format = Some(match target.is_compressed() {
        true => TargetFormat::Compressed { format: target, encoder: Default::default() },
        false => TargetFormat::Uncompressed(target),
    });
    let image = ctt::Image { surfaces, kind, desc };
    match ctt::convert(image.to_ref(), ConvertSettings { format, container, ..Default::default() })
        .unwrap()
    {
        PipelineOutput::Encoded(file) => file,
        PipelineOutput::Raw(_) => unreachable!(),
    }
}

#[test]
fn ktx2_and_dds_keep_their_layers_and_their_own_mips() {
    use ctt::TextureKind::{Cubemap, Texture2D, Texture3D};
    let project = Project::new();
    let ready = container(Container::Dds, Texture2D, 1, 5, Format::BC7_UNORM_BLOCK);
    project.write("ready.dds", &ready);
    project.write(
        "sky.ktx2",
        container(Container::ktx2_zstd(3), Cubemap, 6, 3, Format::R8G8B8A8_SRGB),
    );
    project.write(
        "phone.ktx2",
        container(Container::ktx2(), Texture2D, 2, 1, Format::ASTC_4x4_UNORM_BLOCK),
    );
    project
        .write(
            "grading.ktx2",
            container(Container::ktx2(), Texture3D, 1, 1, Format::R8G8B8A8_UNORM),
        )
        .cook();
    let storage = project.storage();
    let all = ["ready.dds", "sky.ktx2", "phone.ktx2", "grading.ktx2"]
        .map(|it| named::<Texture>(&storage, it));
    assert_eq!(
        all.map(|it| (it.layout.format, it.layout.kind, it.layout.layers, it.layout.levels)),
        [
            (F::BC7_SRGB, TextureKind::Flat, 1, 5),
            (F::BC7_SRGB, TextureKind::Cube, 6, 3),
            (F::BC7, TextureKind::Flat, 2, 5),
            (F::RGBA8, TextureKind::Volume, 4, 1)
        ]
    );
    assert!(ready.ends_with(
        &(0..5).flat_map(|level| level_bytes(&storage, all[0], level)).collect::<Vec<_>>()
    ));
    assert!(
        texels(&storage, all[1], 2)[0][0].abs_diff(28) <= 1
            && texels(&storage, all[2], 2)[0][0].abs_diff(20) <= 1
    );
    let last_face = &level_bytes(&storage, all[1], 2)[5 * 16..];
    let mut words = [0; 16];
    texture2ddecoder::decode_bc7_block(last_face, &mut words);
    assert!((words[0] as u8).abs_diff(178) <= 1);
}

/// Basis Universal's encoder has made both files from 16 by 16 texels of [`hills`], with mips.
#[test]
fn basis_universal_is_transcoded() {
    for (file, least) in [
        (&include_bytes!("files/uastc.ktx2")[..], 40.0),
        (include_bytes!("files/etc1s.ktx2"), 30.0),
    ] {
        let levels = plain_levels("a.ktx2", file.into(), "");
        assert!(levels.len() == 5 && psnr(&levels[0], &all_of(16, hills), 4) > least);
    }
}

/// Each file has a red frame and a blue one.
#[test]
fn the_frames_that_are_left_out_get_a_warning() {
    for file in [&include_bytes!("files/animated.png")[..], include_bytes!("files/animated.webp")] {
        let report = Project::new().write("a.png", file).cook();
        assert!(warnings(&report)[0].contains("it is an animation"));
        assert!(plain_levels("a.png", file.into(), "")[0].iter().all(|it| it[0] > 250));
    }
}

#[test]
fn a_bad_image_fails_with_its_cause() {
    let jpeg = encoded(
        image::RgbImage::from_fn(64, 64, |x, y| [(x * y) as u8; 3].into()),
        image::ImageFormat::Jpeg,
    );
    let mut huge = container(
        Container::ktx2_zstd(3),
        ctt::TextureKind::Texture2D,
        1,
        1,
        Format::R8G8B8A8_UNORM,
    );
    huge[20..28].copy_from_slice(&[0, 0, 1, 0].repeat(2));
    let mut bloated = include_bytes!("files/uastc.ktx2").to_vec();
    bloated[96..104].copy_from_slice(&(1_u64 << 46).to_le_bytes());
    for (name, file, cause) in [
        ("a.ktx2", bloated, "its level 0 claims 70368744177664 bytes"),
        ("a.png", Vec::new(), "the file is empty"),
        ("a.png", b"version https://git-lfs.github.com/spec/v1\n".into(), "git lfs pull"),
        ("a.png", b"<html>".into(), "it is no PNG"),
        ("a.jpg", jpeg[..jpeg.len() - 200].into(), "the JPEG is cut short"),
        ("a.png", png(16_385, 1, |_, _| [0; 4]), "each side must be from 1 to 16384"),
        ("a.ktx2", huge, "65536 by 65536"),
    ] {
        let failure = Project::new().write(name, file).failure();
        assert!(failure.starts_with(name) && failure.contains(cause), "{failure}");
    }
    assert_eq!(plain_levels("really a jpeg.png", jpeg, "").len(), 7);
}
