//! Many small files, from a folder, from `bevy-histrion-packer`'s archive and from LIP's.

use crate::{ROUNDS, judge, median, milliseconds_since, wait_for};
use bevy::{
    asset::{
        AssetLoader, AssetMetaCheck, LoadContext,
        io::{AssetSourceBuilder, AssetSourceId, Reader},
    },
    prelude::*,
};
use bevy_histrion_packer::{CompressionMethod, HpakReader, writer::HpakWriter};
use bevy_lip::LipPlugin;
use lip_pack::FolderPacker;
use std::{env, fs, path::Path, process::Command, time::Instant};

/// The argument with which this program times one way, in a process that has a limit of open files.
pub(crate) const CHILD: &str = "time-files";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Lip,
    Folder,
    FolderWithoutLimit,
    Histrion,
    HistrionWithoutMeta,
}

const WAYS: [(Way, &str); 5] = [
    (Way::Lip, "LIP"),
    (Way::Folder, "A folder"),
    (Way::FolderWithoutLimit, "A folder, with no limit of open files"),
    (Way::Histrion, "`bevy-histrion-packer`"),
    (Way::HistrionWithoutMeta, "The same, told to skip its `.meta` files"),
];

#[derive(Asset, TypePath)]
struct Bytes(Vec<u8>);

#[derive(TypePath)]
struct BytesLoader;

impl AssetLoader for BytesLoader {
    type Asset = Bytes;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        _: &mut LoadContext<'_>,
    ) -> std::io::Result<Bytes> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(Bytes(bytes))
    }
}

/// The name and the size of each file, in the order in which a game might ask for them.
fn files() -> Vec<(String, usize)> {
    let count =
        env::var("LIP_FILES").map_or(20_000, |it| it.parse().expect("LIP_FILES is a number"));
    let mut random = fastrand::Rng::with_seed(1);
    let mut files = Vec::from_iter(
        (0..count).map(|it: u32| (format!("{}/{it}.dat", it % 100), random.usize(200..8000))),
    );
    random.shuffle(&mut files);
    files
}

fn write_all_forms(root: &Path) -> Result {
    let (folder, mut random) = (root.join("files"), fastrand::Rng::with_seed(2));
    for (name, size) in files() {
        fs::create_dir_all(folder.join(&name).with_file_name(""))?;
        fs::write(folder.join(name), Vec::from_iter((0..size).map(|_| random.u8(..))))?;
    }
    FolderPacker::new().pack(&folder, root.join("files.lipa"))?;

    // The peer packs only files that have a `.meta`.
    let meta = format!(
        "(meta_format_version: \"1.0\", asset: Load(loader: \"{}\", settings: ()))",
        BytesLoader::type_path()
    );
    let metas = Vec::from_iter(files().into_iter().map(|(name, _)| folder.join(name + ".meta")));
    metas.iter().try_for_each(|path| fs::write(path, &meta))?;
    let mut writer = HpakWriter::new(root.join("files.hpak"))?;
    writer
        .meta_compression(CompressionMethod::None)
        .default_data_compression(CompressionMethod::None);
    writer.add_paths_from_dir(&folder)?.build()?;
    Ok(metas.iter().try_for_each(fs::remove_file)?)
}

/// Prints the milliseconds from opening the source until all files are loaded, and how many failed.
pub(crate) fn time_one_way(way: &str, root: &Path) -> Result {
    let (way, _) =
        WAYS.into_iter().find(|(it, _)| format!("{it:?}") == way).ok_or("no such way")?;
    let (files, mut app) = (files(), App::new());
    let mut assets =
        AssetPlugin { file_path: root.join("files").display().to_string(), ..default() };
    app.add_plugins(MinimalPlugins);
    // Out of files, Bevy's reader may panic on its own thread, and its loads then never end.
    let count = files.len();
    std::panic::set_hook(Box::new(move |panic| {
        eprintln!("{panic}");
        println!("inf {count}");
        std::process::exit(i32::from(way != Way::Folder));
    }));

    let start = Instant::now();
    match way {
        Way::Lip => {
            _ = app.add_plugins(LipPlugin::new(root.join("files.lipa").display().to_string()))
        }
        Way::Folder | Way::FolderWithoutLimit => {}
        Way::Histrion | Way::HistrionWithoutMeta => {
            let archive = root.join("files.hpak");
            let open =
                move || Box::new(HpakReader::new(&archive).expect("it has been written")) as _;
            app.register_asset_source(AssetSourceId::Default, AssetSourceBuilder::new(open));
        }
    }
    if way == Way::HistrionWithoutMeta {
        assets.meta_check = AssetMetaCheck::Never;
    }
    app.add_plugins(assets).init_asset::<Bytes>().register_asset_loader(BytesLoader);
    app.finish();
    app.cleanup();
    let server = app.world().resource::<AssetServer>().clone();
    let handles: Vec<Handle<Bytes>> = files.iter().map(|(name, _)| server.load(name)).collect();
    let failures = wait_for(&mut app, &handles);
    println!("{} {failures}", milliseconds_since(start));

    let loaded = app.world().resource::<Assets<Bytes>>();
    assert!(
        handles
            .iter()
            .zip(&files)
            .all(|(it, (_, size))| loaded.get(it).is_none_or(|it| it.0.len() == *size))
    );
    Ok(())
}

fn time_in_a_child(way: Way, root: &Path) -> Result<(f64, f64)> {
    let limit = if way == Way::FolderWithoutLimit { "$(ulimit -Hn)" } else { "256" };
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit -n {limit} && exec \"$@\""), "sh"]).arg(env::current_exe()?);
    let output = shell.args([CHILD, &format!("{way:?}")]).arg(root).output()?;
    let printed = String::from_utf8(output.stdout)?;
    let (time, failures) =
        printed.trim().split_once(' ').filter(|_| output.status.success()).ok_or_else(|| {
            format!("{way:?} has failed: {}", String::from_utf8_lossy(&output.stderr))
        })?;
    Ok((time.parse()?, failures.parse()?))
}

pub(crate) fn compare() -> Result<bool> {
    let root = tempfile::tempdir()?;
    write_all_forms(root.path())?;
    let mut samples = WAYS.map(|_| (Vec::new(), Vec::new()));
    for _ in 0..ROUNDS {
        for ((way, _), (times, failures)) in WAYS.iter().zip(&mut samples) {
            let (time, failed) = time_in_a_child(*way, root.path())?;
            times.push(time);
            failures.push(failed);
        }
    }
    let has_lip_failed = samples[0].1.iter().any(|&failed| failed > 0.0);
    let results = samples.map(|(times, failures)| (median(times), median(failures)));
    let [lip, folder, unlimited, histrion, _] = results.map(|(time, _)| time);

    println!(
        "\n| {} small files from | Time | Times LIP's | Failed |\n| --- | ---: | ---: | ---: |",
        files().len()
    );
    for ((_, name), (time, failures)) in WAYS.iter().zip(results) {
        println!("| {name} | {time:.0} ms | {:.2} | {failures} |", time / lip);
    }
    let beats_folder = judge("Against a folder", folder.min(unlimited) / lip, 2.0);
    Ok(judge("Against bevy-histrion-packer", histrion / lip, 1.0)
        && beats_folder
        && !has_lip_failed)
}
