//! Flies through a world that is much larger than its memory, with an overlay of the storage and the reads.
//!
//! ```sh
//! cargo run --release --example fly
//! cargo run --release --example fly -- --models path/to/gltf --pictures out
//! ```

mod flight;
mod gltf_file;
mod landscape;
mod overlay;
mod pictures;
mod props;
mod world;

use bevy::{
    app::ScheduleRunnerPlugin, prelude::*, render::RenderPlugin, window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_lip::prelude::*;
use clap::Parser;
use std::path::PathBuf;

const MIB: u64 = 1 << 20;

/// Cooks a world, and flies through it.
#[derive(Parser, Resource, Clone)]
struct Options {
    /// A folder of glTF models to stand in the landscape, in place of the generated ones.
    #[arg(long)]
    models: Option<PathBuf>,
    /// How many cells of 100 m the world has on a side. Each has a texture of its own.
    #[arg(long, default_value_t = 16, value_parser = clap::value_parser!(u32).range(2..=64))]
    cells: u32,
    /// The GPU memory for textures, in MiB.
    #[arg(long, default_value_t = 16)]
    budget: u32,
    /// Opens no window, and saves ten pictures of one lap in this folder.
    #[arg(long)]
    pictures: Option<PathBuf>,
    /// Where the world's sources and its archive are kept.
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/target/fly"))]
    work: PathBuf,
}

impl Options {
    fn budget_bytes(&self) -> u64 {
        u64::from(self.budget) * MIB
    }
}

fn main() -> AppExit {
    let options = Options::parse();
    let world = match world::cook(&options) {
        Ok(world) => world,
        Err(error) => {
            eprintln!("{error}");
            return AppExit::error();
        }
    };
    let archives = world.archives.iter().map(|path| path.to_string_lossy());
    let lip = archives
        .fold(LipPlugin::empty(), LipPlugin::mount)
        .item_memory(4 * MIB as usize)
        .staging_memory(world.staging_memory)
        .mip_budget(options.budget_bytes());

    let mut app = App::new();
    if options.pictures.is_some() {
        let no_window = WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        };
        let renderer = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
        let bevy = DefaultPlugins.set(no_window).set(renderer).disable::<WinitPlugin>();
        app.add_plugins((lip, bevy, ScheduleRunnerPlugin::default(), pictures::plugin));
    } else {
        app.add_plugins((lip, DefaultPlugins));
    }
    app.insert_resource(options)
        .insert_resource(world)
        .add_plugins((flight::plugin, overlay::plugin))
        .run()
}
