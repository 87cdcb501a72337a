//! Prints the bytes and requests that it takes to a first full view of voxel models, for three ways
//! to cut them and for the whole file. Give it `.vox` files. It needs nginx.

use anyhow::{Context, Result, ensure};
use lip::{Ref, Storage, Target, UnitWriter};
use lip_pack::{ArchiveOptions, ArchiveWriter};
use lip_stream::{
    Archive, Loader, Scheduler,
    device::{HttpFolder, HttpOptions},
    octree::{ClientOptions, CutOctree, CutOptions, Material, Octree, OctreeClient, Pose, Viewer},
};
use lip_testing::nginx::Nginx;
use std::{env, fs, path::PathBuf};

const NAME: &str = "model";
const ARCHIVE: &str = "model.lipa";
const LAND_WIDTH: u32 = 1024;
/// How far above the model the distant viewer is, in voxels.
const AFAR: f64 = 1000.0;

fn main() -> Result<()> {
    let nginx = Nginx::start("").context("it needs nginx")?;
    println!("| Model | Seen | Tiles | Depth 4 | Depth 5 | Whole unit | Whole `.vox` |");
    println!("| --- | --- | ---: | ---: | ---: | ---: | ---: |");
    for path in env::args_os().skip(1).map(PathBuf::from) {
        let source = dot_vox::load_bytes(&fs::read(&path)?).map_err(anyhow::Error::msg)?;
        let models = source.models.iter().map(octree).collect::<Result<Vec<_>>>()?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let models: Vec<_> = models.iter().map(|(size, octree)| (*size, octree)).collect();
        compare(&nginx, &name, &models, &kilobytes(fs::metadata(&path)?.len()))?;
    }
    compare(&nginx, "generated land", &[([LAND_WIDTH, LAND_WIDTH, 128], &land()?)], "")
}

fn octree(model: &dot_vox::Model) -> Result<([u32; 3], Octree)> {
    let size @ [x, y, z] = [model.size.x, model.size.y, model.size.z];
    // `dot_vox` counts colours from 0, and materials start at 1.
    let voxel = |it: &dot_vox::Voxel| {
        Some(([it.x, it.y, it.z].map(u32::from), Material::new(u16::from(it.i) + 1)?))
    };
    Ok((size, Octree::from_voxels(x.max(y).max(z), model.voxels.iter().filter_map(voxel))?))
}

/// Hills of several sizes, one voxel thick, in bands of colour with some speckles.
fn land() -> Result<Octree> {
    let mut random = fastrand::Rng::with_seed(1);
    let ground = (0..LAND_WIDTH * LAND_WIDTH).filter_map(|index| {
        let (x, y) = (index % LAND_WIDTH, index / LAND_WIDTH);
        let wave = |length: f64| (f64::from(x) / length).sin() * (f64::from(y) / length).cos();
        let height = (64.0 + 45.0 * wave(171.0) + 14.0 * wave(43.0) + 3.0 * wave(11.0)) as u32;
        let material = 1 + height as u16 / 8 + u16::from(random.u8(..16) == 0);
        Some(([x, y, height], Material::new(material)?))
    });
    Ok(Octree::from_voxels(LAND_WIDTH, ground)?)
}

fn fixed_depth(levels: u8) -> CutOptions {
    let mut options = CutOptions::default();
    (options.min_size, options.levels, options.whole_levels) = (0, levels, levels);
    options
}

/// Prints a row for a viewer on top of the first model's middle, and one for a viewer far above it.
fn compare(nginx: &Nginx, name: &str, models: &[([u32; 3], &Octree)], file: &str) -> Result<()> {
    let [x, y, z] = models[0].0.map(f64::from);
    let mut rows = [("near", z), ("afar", z + AFAR)].map(|(label, height)| {
        // 1,080 pixels across 60 degrees, and 4 for the smallest node.
        let viewer = Viewer::with_screen([x / 2.0, y / 2.0, height], 60_f64.to_radians(), 270.0);
        (viewer, format!("| {name} | {label} |"))
    });
    for options in [CutOptions::default(), fixed_depth(4), fixed_depth(5)] {
        publish(nginx, &cook(models, options)?)?;
        for (viewer, row) in &mut rows {
            let (bytes, requests) = first_view(nginx, models.len(), *viewer)?;
            *row += &format!(" {} in {requests} |", kilobytes(bytes));
        }
    }
    let whole = kilobytes(cook(models, fixed_depth(u8::MAX))?.len() as u64);
    rows.iter().for_each(|(_, row)| println!("{row} {whole} | {file} |"));
    Ok(())
}

fn cook(models: &[([u32; 3], &Octree)], options: CutOptions) -> Result<Vec<u8>> {
    let mut unit = UnitWriter::new(Target::HOST).strip();
    for (index, &(_, octree)) in models.iter().enumerate() {
        CutOctree::new(&format!("{NAME}/{index}"), octree.clone(), options).write(&mut unit)?;
    }
    Ok(unit.into_bytes()?)
}

fn publish(nginx: &Nginx, unit: &[u8]) -> Result<()> {
    let (folder, mut options) = (tempfile::tempdir()?, ArchiveOptions::default());
    options.sector_size = 1;
    let mut archive = ArchiveWriter::create(folder.path().join(ARCHIVE), options)?;
    archive.add_unit("model.lip", None, unit, unit.len() as u64)?;
    archive.finish()?;
    nginx.publish(ARCHIVE, &fs::read(folder.path().join(ARCHIVE))?);
    Ok(())
}

/// The bytes and the requests in nginx's log, from opening the archive until nothing is missing.
fn first_view(nginx: &Nginx, models: usize, viewer: Viewer) -> Result<(u64, usize)> {
    let earlier = nginx.requests().len();
    let mut options = HttpOptions::default();
    options.max_gap = 0;
    let archive = Archive::open_in(HttpFolder::with_options(&nginx.url(""), options)?, ARCHIVE)?;
    let size = archive.header().size();
    // The virtual clock has no threads, so every run makes the same requests.
    let scheduler = Scheduler::with_virtual_clock();
    let mut loader = Loader::with_scheduler(Storage::with_capacity(256 << 20), scheduler);
    loader.mount(archive);
    let mut options = ClientOptions::default();
    options.max_outstanding = 64;
    let mut client = OctreeClient::new(options);
    for index in 0..models {
        client.add(Ref::named(&format!("{NAME}/{index}")), Pose::default());
    }
    while !client.update(&mut loader, &[viewer]).is_settled() {
        loader.finish();
    }
    let status = client.update(&mut loader, &[viewer]);
    ensure!(status.is_complete(), "the view is not complete: {status:?}");

    let requests = nginx.requests().split_off(earlier);
    let bytes = requests.iter().map(|request| {
        let (first, last) = request.range.strip_prefix("bytes=")?.split_once('-')?;
        Some(size.min(last.parse::<u64>().ok()? + 1) - first.parse::<u64>().ok()?)
    });
    Ok((bytes.sum::<Option<u64>>().context("a request has no range")?, requests.len()))
}

fn kilobytes(bytes: u64) -> String {
    format!("{:.1}", bytes as f64 / 1000.0)
}
