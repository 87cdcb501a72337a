//! Reads a game's own type in an app without a renderer, such as a dedicated server.
//! It needs none of the plugin's features.

use bevy::prelude::*;
use bevy_lip::prelude::*;
use lip::{Array, Lip, Target, UnitWriter};

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct NavMesh {
    corners: Array<Vec3>,
}

#[derive(Resource)]
struct Ground(Handle<InPlace<NavMesh>>);

fn main() -> Result<AppExit> {
    // A game's exporter would do this.
    let folder = tempfile::tempdir()?;
    let mut unit = UnitWriter::new(Target::HOST);
    unit.add("quarry/nav", &NavMesh { corners: [Vec3::ZERO, Vec3::X, Vec3::Z].into() })?;
    unit.save(folder.path().join("quarry.lip"))?;

    let lip = LipPlugin::new(folder.path().to_string_lossy());
    Ok(App::new()
        .add_plugins((lip, MinimalPlugins, AssetPlugin::default()))
        .init_item::<NavMesh>()
        .add_systems(Startup, load)
        .add_systems(Update, report_and_exit)
        .run())
}

fn load(assets: Res<AssetServer>, mut commands: Commands) {
    commands.insert_resource(Ground(assets.load("quarry/nav")));
}

fn report_and_exit(
    ground: Res<Ground>,
    meshes: Items<NavMesh>,
    assets: Res<AssetServer>,
    mut exit: MessageWriter<AppExit>,
) {
    if let Some(mesh) = meshes.get(&ground.0) {
        println!("the ground has {} corners", mesh.corners.len());
        exit.write(AppExit::Success);
    } else if let bevy::asset::LoadState::Failed(error) = assets.load_state(&ground.0) {
        eprintln!("{error}");
        exit.write(AppExit::error());
    }
}
