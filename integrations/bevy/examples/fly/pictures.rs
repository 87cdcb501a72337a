//! Draws one lap into files, with no display, and fails if the budget is broken or an asset fails.

use crate::{MIB, Options, flight::Flight, overlay::Reads, world::CookedWorld};
use bevy::{
    asset::UntypedAssetLoadFailedEvent,
    camera::RenderTarget,
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems,
        camera::SortedCameras,
        render_resource::TextureFormat,
        view::screenshot::{Screenshot, save_to_disk},
    },
    time::TimeUpdateStrategy,
};
use bevy_lip::prelude::*;
use std::time::Duration;

const PICTURES: u32 = 10;

const FRAME_TIME: Duration = Duration::from_millis(50);

#[derive(Resource, Default)]
struct Record {
    pictures: u32,
    most_gpu_bytes: u64,
    failures: usize,
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Record>()
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME_TIME))
        .add_systems(Startup, aim_at_an_image)
        .add_systems(Update, (take_pictures, finish).chain());
    app.sub_app_mut(RenderApp)
        .init_resource::<IsPictureDue>()
        .add_systems(ExtractSchedule, see_if_a_picture_is_due)
        .add_systems(
            Render,
            draw_only_pictures.after(RenderSystems::Prepare).before(RenderSystems::Render),
        );
}

#[derive(Resource, Default)]
struct IsPictureDue(bool);

fn see_if_a_picture_is_due(
    mut is_due: ResMut<IsPictureDue>,
    screenshots: Extract<Query<(), With<Screenshot>>>,
) {
    is_due.0 = !screenshots.is_empty();
}

/// A software renderer takes seconds for a frame. The other frames still cull, load and upload.
fn draw_only_pictures(is_due: Res<IsPictureDue>, mut cameras: ResMut<SortedCameras>) {
    if !is_due.0 {
        cameras.0.clear();
    }
}

fn aim_at_an_image(
    mut target: Single<&mut RenderTarget, With<RegionViewer>>,
    mut images: ResMut<Assets<Image>>,
) {
    **target = images
        .add(Image::new_target_texture(1280, 640, TextureFormat::Rgba8UnormSrgb, None))
        .into();
}

fn take_pictures(
    mut record: ResMut<Record>,
    target: Single<&RenderTarget, With<RegionViewer>>,
    (options, flight): (Res<Options>, Res<Flight>),
    mut commands: Commands,
) -> Result {
    let Some(folder) = &options.pictures else { return Ok(()) };
    if record.pictures < PICTURES && flight.laps * PICTURES as f32 >= (record.pictures + 1) as f32 {
        record.pictures += 1;
        std::fs::create_dir_all(folder)?;
        let file = folder.join(format!("{:02}.png", record.pictures));
        commands.spawn(Screenshot(target.clone())).observe(save_to_disk(file));
    }
    Ok(())
}

fn finish(
    mut record: ResMut<Record>,
    mut failures: MessageReader<UntypedAssetLoadFailedEvent>,
    mut exit: MessageWriter<AppExit>,
    unsaved: Query<(), With<Screenshot>>,
    (options, world, flight, reads): (Res<Options>, Res<CookedWorld>, Res<Flight>, Res<Reads>),
    mips: Res<MipStreaming>,
) {
    record.most_gpu_bytes = record.most_gpu_bytes.max(mips.stats().gpu_bytes);
    record.failures += failures.read().count();
    if record.pictures < PICTURES || !unsaved.is_empty() {
        return;
    }
    let [textures, read, most] =
        [world.texture_bytes, reads.total, record.most_gpu_bytes].map(|it| it as f64 / MIB as f64);
    let failures = record.failures + mips.stats().failures as usize;
    println!(
        "The world has {textures:.0} MiB of textures. At most {most:.1} MiB were on the GPU, and {read:.0} MiB were read."
    );
    println!(
        "{} frames lacked a cell within sight, and {failures} loads failed.",
        flight.late_frames
    );
    let is_sound = record.most_gpu_bytes <= options.budget_bytes() && failures == 0;
    exit.write(if is_sound { AppExit::Success } else { AppExit::error() });
}
