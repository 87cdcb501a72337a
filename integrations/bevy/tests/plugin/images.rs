//! Cooked images as Bevy's.

use crate::support::*;
use bevy::{
    image::{ImageLoaderSettings, ImageSampler},
    prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_lip::LipLoader;
use lip::MemoryClass;

#[test]
fn an_image_larger_than_the_staging_memory_arrives_whole_and_leaves_nothing_behind() {
    let project = Project::new();
    project.write("art/lip-cook.toml", PLAIN).image("art/wall.png", 1024, noise);
    let mut app = app(project.cook().pack().staging_memory(3 << 20));

    let wall = app.load::<Image>("wall.png");
    let (descriptor, texels) =
        (&app.get(&wall).texture_descriptor, app.get(&wall).data.as_ref().unwrap());
    assert_eq!(
        (descriptor.format, descriptor.mip_level_count),
        (TextureFormat::Rgba8UnormSrgb, 11)
    );
    assert_eq!(texels.len(), (0..11).map(|level| 4 << (2 * level)).sum::<usize>());
    let source = image::open(project.path("art/wall.png")).unwrap();
    assert!(texels.starts_with(source.as_bytes()));
    assert!(texels.as_chunks::<4>().0.iter().all(|texel| texel[3] == 255));

    app.run_until(|world| world.resource::<LipLoader>().is_idle());
    let storage = app.world().resource::<LipLoader>().storage();
    assert_eq!((storage.len(), storage.usage(MemoryClass::Gpu).used), (0, 0));
}

#[test]
fn bevys_settings_and_meta_files_hold_for_cooked_images() {
    let project = Project::new();
    let settings = "(format: FromExtension, is_srgb: false, sampler: Default, asset_usage: (\"RENDER_WORLD\"))";
    let loader = bevy::image::ImageLoader::type_path();
    let meta = format!(
        "(meta_format_version: \"1.0\", asset: Load(loader: \"{loader}\", settings: {settings}))"
    );
    project.image("art/a.png", 8, noise).image("art/b.png", 8, noise).write("art/b.png.meta", meta);
    let mut app = app(project.cook().pack());

    let nearest = |it: &mut ImageLoaderSettings| it.sampler = ImageSampler::nearest();
    let a: Handle<Image> = app.server().load_builder().with_settings(nearest).load("a.png");
    app.wait(&a).unwrap();
    assert_eq!(app.get(&a).sampler, ImageSampler::nearest());
    assert_eq!(app.get(&a).texture_descriptor.format, TextureFormat::Bc7RgbaUnormSrgb);
    let b = app.load::<Image>("b.png");
    assert_eq!(app.get(&b).texture_descriptor.format, TextureFormat::Bc7RgbaUnorm);
}

#[test]
fn a_new_cook_reloads_an_image() {
    let project = Project::new();
    project.image("art/ui/a.png", 4, noise).cook();
    let mut app = app_with(project.plugin("assets"), watching());
    let image = app.load::<Image>("ui/a.png");
    project.image("art/ui/a.png", 8, noise).cook();
    app.run_until(|world| world.resource::<Assets<Image>>().get(&image).unwrap().width() != 4);
    assert_eq!(app.get(&image).width(), 8);
}

#[test]
fn an_image_loads_whole_while_it_also_streams() {
    let project = Project::new();
    project.write("art/lip-cook.toml", PLAIN).image("art/wall.png", 256, noise);
    let mut app = app(project.cook().pack().mip_budget(1 << 20));
    let streamed = app.load::<Image>("streamed://wall.png");
    app.run_until(|world| {
        world.resource::<bevy_lip::MipStreaming>().first_level(&streamed) == Some(2)
    });
    assert_eq!((app.get(&streamed).width(), &app.get(&streamed).data), (256, &None));

    let whole = app.load::<Image>("wall.png");
    let texels = app.get(&whole).data.as_ref().unwrap();
    assert!(texels.as_chunks::<4>().0.iter().all(|texel| texel[3] == 255));
}
