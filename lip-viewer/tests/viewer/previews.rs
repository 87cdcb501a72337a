//! Textures, models, voxels, colours, and any bytes as an image.

use crate::user::User;
use egui::{Key, vec2};
use egui_kittest::kittest::Queryable;
use image::RgbaImage;
use lip::{Block, Lip, Ref, SoftRef, Target, UnitWriter};
use lip_assets::{
    Attribute, Components, Geometry, Lod, Material, Mesh, Model, Node, Primitive, Region, Scene,
    Semantic, Stream, Texels, Texture, TextureFormat, TextureKind, TextureLayout, TextureSlot,
    Topology, Transform, VoxelInstance, VoxelModel, VoxelScene,
};
use lip_stream::octree::{self, CutOctree, CutOptions, Octree};

/// A texture of 8 by 8 whose level 0 loads on request in two pieces, and whose level 1 is coarse.
/// `block` gives the bytes of one block of a piece.
fn add_texture(
    unit: &mut UnitWriter,
    format: TextureFormat,
    block: impl Fn(usize) -> Vec<u8>,
) -> Ref<Texture> {
    let regions = [(0, 0, 8), (0, 4, 8), (1, 0, 4)];
    let pieces = [0, 1, 2].map(|number| {
        let (level, y, width) = regions[number];
        let size = format.image_size(width, 4) as u32;
        let bytes = block(number).repeat(size as usize / usize::from(format.block_size));
        let regions = [Region { level, layer: 0, y, width, height: 4, offset: 0, size }].into();
        let texels =
            Texels { texture: SoftRef::named("wall"), version: 1, regions, bytes: bytes.into() };
        unit.add(&format!("wall/{number}"), &texels).unwrap()
    });
    let (kind, premultiplied) = (TextureKind::Flat, false);
    let layout =
        TextureLayout { format, kind, premultiplied, width: 8, height: 8, layers: 1, levels: 2 };
    let fine = [[SoftRef::named("wall/1"), SoftRef::named("wall/0")].into()].into();
    let texture = Texture {
        layout,
        version: 1,
        fine,
        coarse: [pieces[2]].into(),
        extensions: Default::default(),
    };
    unit.add("wall", &texture).unwrap()
}

fn open(fill: impl FnOnce(&mut UnitWriter), item: &str) -> User {
    let mut unit = UnitWriter::new(Target::BE32);
    fill(&mut unit);
    let mut user = User::of_bytes(&unit.into_bytes().unwrap());
    user.find(item).click("Preview");
    user
}

fn exported(user: &mut User, name: &str) -> RgbaImage {
    image::load_from_memory(&user.click("Export…").exported(name)).unwrap().into_rgba8()
}

fn hover_by(user: &mut User, x: f32, y: f32) {
    let centre = user.rect("The picture").center();
    user.hover(centre + vec2(x, y));
}

#[test]
fn a_texture_shows_its_mips_and_the_values_of_its_pixels() {
    let colours = [[0x00, 0xf8], [0xe0, 0x07], [0x1f, 0x00]];
    let bc1 = |piece: usize| [&colours[piece][..], &[0; 6]].concat();
    let mut user = open(|unit| _ = add_texture(unit, TextureFormat::BC1_SRGB, bc1), "wall");
    hover_by(user.sees("BC1_SRGB, 8 × 8"), 5.0, -5.0);
    user.sees("4, 3:  R 255  G 0  B 0  A 255");
    let finest = exported(&mut user, "wall.png");
    assert_eq!([finest[(0, 3)].0, finest[(7, 4)].0], [[255, 0, 0, 255], [0, 255, 0, 255]]);

    hover_by(user.choose("Mip 0: 8 × 8", "Mip 1: 4 × 4"), 5.0, 5.0);
    user.sees("2, 2:  R 0  G 0  B 255  A 255").click("1:1").sees("BC1_SRGB, 4 × 4, at 50%");
    user.find("wall/2").sees("BC1_SRGB, 4 × 4");
    user.find("wall")
        .click("Size map")
        .sees("4 items: ")
        .sees("Exclusive/GPU memory/wall: ")
        .click("Streamed mips")
        .sees("2 items: ");
}

#[test]
fn the_wheel_zooms_at_the_pointer_and_floats_show_exactly() {
    let halves = |_| [0x4100_u16, 0x3400, 0, 0x3c00].map(u16::to_le_bytes).concat();
    let mut user = open(|unit| _ = add_texture(unit, TextureFormat::RGBA16_FLOAT, halves), "wall");
    hover_by(&mut user, 100.0, 100.0);
    let before = user.sees("R 2.5  G 0.25  B 0  A 1").labels(":  R ");
    user.window.event(egui::Event::Zoom(0.5));
    assert_eq!(user.settle().labels(":  R "), before);
    user.drag("The picture", vec2(60.0, 0.0));
    hover_by(&mut user, 100.0, 100.0);
    assert_ne!(user.labels(":  R "), before);
}

#[test]
fn channels_are_shown_alone_in_grey() {
    let mut user =
        open(|unit| _ = add_texture(unit, TextureFormat::RGBA8, |_| vec![10, 20, 30, 40]), "wall");
    user.click("R").click("B").window.get_by_label("A").click();
    // The harness hands a frame's new textures to its renderer, so they are caught on their way.
    let uploads = Uploads::default();
    user.window.ctx.add_plugin(uploads.clone());
    user.settle();
    assert_eq!(*uploads.0.lock().unwrap(), Some(egui::Color32::from_gray(20)));
}

/// The first pixel of the last image of 8 by 8 that has gone to the GPU.
#[derive(Clone, Default)]
struct Uploads(std::sync::Arc<std::sync::Mutex<Option<egui::Color32>>>);

impl egui::Plugin for Uploads {
    fn debug_name(&self) -> &'static str {
        "uploads"
    }

    fn output_hook(&mut self, _: &egui::Context, output: &mut egui::FullOutput) {
        for delta in output.textures_delta.set.values().flatten() {
            let egui::ImageData::Color(image) = &delta.image;
            if image.size == [8, 8] {
                *self.0.lock().unwrap() = Some(image.pixels[0]);
            }
        }
    }
}

#[test]
fn a_texture_whose_piece_is_missing_says_so() {
    let mut user = open(|unit| _ = add_texture(unit, TextureFormat::R8, |_| vec![1]), "wall");
    user.set("fine[0][0]", "wall/0")
        .go_to("layout")
        .click("Preview")
        .sees("Mip 0 cannot be shown: some rows of level 0 are missing")
        .sees("R8, 4 × 4");
    user.set("layout.levels", "200").ctrl(Key::S).sees("A game will not load wall: ");
}

#[test]
fn a_model_turns_and_has_its_texture() {
    let fill = |unit: &mut UnitWriter| {
        let texture = add_texture(unit, TextureFormat::RGBA8, |_| vec![200, 0, 0, 255]);
        let slot = TextureSlot {
            texture,
            sampler: Default::default(),
            tex_coord: 0,
            transform: Default::default(),
        };
        let material = Material { base_color_texture: Some(slot).into(), ..Material::default() };
        let components = Components::F32(
            vec![0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0].into(),
        );
        let position = Attribute {
            semantic: Semantic::Position,
            stream: Stream { components, width: 3, normalized: false },
        };
        let primitive = Primitive {
            geometry: unit
                .add(
                    "flag/geometry",
                    &Geometry { attributes: [position].into(), ..Geometry::default() },
                )
                .unwrap(),
            material: unit.add("flag/material", &material).unwrap(),
            topology: Topology::TriangleStrip,
            bounds: Default::default(),
            lods: [4, 3].map(|count| Lod { first: 0, count, error: 0.0 }).into(),
            extras: Default::default(),
            extensions: Default::default(),
        };
        let mesh = unit
            .add("flag/mesh", &Mesh { primitives: [primitive].into(), ..Mesh::default() })
            .unwrap();
        let transform = Transform { scale: [3.0, 2.0, 1.0], ..Transform::default() };
        let (nodes, meshes) = ([Node { mesh, transform, ..Node::default() }].into(), [mesh].into());
        let scenes = [Scene { roots: [0].into(), ..Scene::default() }].into();
        unit.add("flag", &Model { scenes, nodes, meshes, ..Model::default() }).unwrap();
    };
    let mut user = open(fill, "flag");
    let covered = |image: &RgbaImage| image.pixels().filter(|pixel| pixel[3] > 0).count();
    let slanted = exported(user.sees("2 triangles, 3 × 2 × 0"), "flag.png");
    let [red, green, ..] = slanted[(1024, 1000)].0;
    assert!(red > 100 && green == 0, "{red} {green}");
    // This drag undoes the turn that it starts with, so that it faces the eye.
    let facing = covered(&exported(user.drag("The model", vec2(60.0, -45.0)), "flag.png"));
    let expected = {
        let height_at_first = 2.0 * 0.45_f64.cos() + 3.0 * 0.45_f64.sin();
        3.0 * 2.0 * (0.95 * 2048.0 / height_at_first).powi(2)
    };
    assert!(
        (facing as f64 / expected - 1.0).abs() < 0.01 && covered(&slanted) < facing,
        "{facing}"
    );

    user.window.get_by_role(egui::accesskit::Role::SpinButton).focus();
    user.settle().press(Key::ArrowUp).write("1").press(Key::Enter).sees("1 triangle, ");
}

#[test]
fn voxels_show_their_outer_faces_in_the_colours_of_their_palette() {
    let fill = |unit: &mut UnitWriter| {
        let voxels =
            [[0, 0, 0], [1, 0, 0], [2, 0, 0]].map(|at| (at, octree::Material::new(2).unwrap()));
        let octree = CutOctree::new(
            "beam/0",
            Octree::from_voxels(4, voxels).unwrap(),
            CutOptions::default(),
        );
        let models =
            [VoxelModel { size: [3, 1, 1], octree: { octree }.write(unit).unwrap() }].into();
        let (name, layer, rotation) = ("".into(), "".into(), [[0, 1, 0], [0, 0, 1], [1, 0, 0]]);
        let instances =
            [VoxelInstance { name, layer, model: 0, rotation, translation: [0; 3], hidden: false }]
                .into();
        let palette = [[255, 0, 0, 255], [0, 0, 200, 255]].into();
        unit.add("beam", &VoxelScene { models, instances, palette, ..VoxelScene::default() })
            .unwrap();
    };
    let mut user = open(fill, "beam");
    // The instance stands the beam on its end.
    let [red, _, blue, _] =
        exported(user.sees("28 triangles, 1 × 3 × 1 voxels"), "beam.png")[(1024, 1024)].0;
    assert!(red == 0 && blue > 80);
    user.find("beam/0").sees("28 triangles, 3 × 1 × 1 voxels");
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Sky {
    #[lip(custom(color))]
    dawn: u32,
    sun_color: [f32; 3],
    position: [f32; 3],
    tint: [u8; 4],
    clouds: Block<16>,
}

fn sky() -> User {
    let clouds = (0..64).collect::<Vec<u8>>().into();
    let sky = Sky {
        dawn: 0x1020_30ff,
        sun_color: [1.0, 0.5, 0.0],
        position: [1.0; 3],
        tint: [1, 2, 3, 255],
        clouds,
    };
    open(|unit| _ = unit.add("sky", &sky).unwrap(), "sky")
}

#[test]
fn colours_get_swatches_and_other_vectors_do_not() {
    let mut user = sky();
    let expected = [
        "Swatch of dawn: #102030ff",
        "Swatch of sun_color: #ffbc00ff",
        "Swatch of tint: #010203ff",
    ];
    assert_eq!(user.labels("Swatch"), expected);
    user.click("Members").sees("tint = [1, 2, 3, 255], the colour #010203ff");
}

#[test]
fn any_bytes_are_shown_with_a_width_and_a_format() {
    let mut user = sky();
    user.click("Show as image").sees("RGBA8, 4 × 4").choose("RGBA8", "R8").sees("R8, 4 × 16");
    for (field, number) in [("Width", "10"), ("Bytes to skip", "2")] {
        user.window.get_by_role_and_label(egui::accesskit::Role::SpinButton, field).click();
        user.settle().write(number).press(Key::Enter);
    }
    let image = exported(user.sees("R8, 10 × 6, and 2 bytes more"), "sky.png");
    assert_eq!(image[(3, 1)].0, [15, 15, 15, 255]);
}
