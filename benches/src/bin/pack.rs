//! Packs a real game's manifest as items, loads every region, and patches it.

use clap::Parser;
use lip::{Array, Block, Lip, Ref, Storage, Target, UnitWriter};
use lip_benches::{Rng, Table, Unit};
use lip_pack::{
    Manifest, PackedRegions, PlanOptions, RegionPacker, RegionRoots, Regions, Report, Simulation,
    Simulator,
};
use lip_stream::{Archive, drive::DrivePreset};
use std::{
    collections::HashSet,
    error::Error,
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

type Outcome<T> = Result<T, Box<dyn Error>>;

const ASSETS_PER_UNIT: usize = 200;

/// Prints the figures of docs/layout.md for packed archives.
#[derive(Parser)]
struct Arguments {
    /// The sizes of the assets, and the regions that need them.
    #[arg(long, default_value = "../shared/data/layout/ig-dedupe/game.json")]
    manifest: PathBuf,
    /// The budget, as a multiple of the bytes of the assets. It must come to under 2 GiB.
    #[arg(long, default_value_t = 1.5)]
    space: f64,
    /// The planner's effort.
    #[arg(long, default_value_t = 1.0)]
    effort: f64,
    /// The drive.
    #[arg(long, default_value_t = DrivePreset::Flat)]
    drive: DrivePreset,
    /// Save the report of the first archive here.
    #[arg(long)]
    html: Option<PathBuf>,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Level {
    assets: Array<Ref<Block<16>>>,
}

fn main() -> Outcome<()> {
    let arguments = Arguments::parse();
    let (manifest, root) =
        (Manifest::from_json(&fs::read(&arguments.manifest)?)?, tempfile::tempdir()?);
    let (folder, path) = (root.path().join("assets"), |name: &str| root.path().join(name));
    fs::create_dir(&folder)?;
    let regions = export_levels(&manifest, &folder)?;
    let unique: u64 = manifest.assets.iter().map(|asset| asset.size).sum();
    let budget = (unique as f64 * arguments.space) as u64;
    let options = PlanOptions::new().drive(arguments.drive.model()).effort(arguments.effort);
    let packer = RegionPacker::new(&regions).budget(budget).plan_options(options);

    let mut table = Table::new([
        "archive",
        "size",
        "of the budget",
        "packing",
        "predicted",
        "loaded",
        "furthest region",
    ]);
    let mut pack =
        |packer: &RegionPacker<'_>, name: &str| -> Outcome<(PackedRegions, Simulation)> {
            let start = Instant::now();
            let packed = packer.pack(&folder, path(name))?;
            let packing = start.elapsed();
            let simulation = arguments.load(&Archive::open(path(name))?, name == "first")?;
            let errors = (simulation.regions.iter().zip(&packed.prediction.regions))
                .map(|(loaded, planned)| loaded.time.div_duration_f64(planned.time) - 1.0);
            let furthest = errors.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
            let [packing, predicted, loaded] = [packing, packed.prediction.time, simulation.time]
                .map(|time| format!("{:.2} s", time.as_secs_f64()));
            let size = packed.header.size() as f64;
            let (share, size) =
                (format!("{:.1}%", size * 100.0 / budget as f64), Unit::Bytes.format(size));
            table.row([name.into(), size, share, packing, predicted, loaded, percent(furthest)]);
            Ok((packed, simulation))
        };
    export_assets(&manifest, &HashSet::new(), &folder)?;
    pack(&packer, "first")?;
    let mut edited: Vec<_> = (0..manifest.assets.len()).collect();
    Rng::new(2).shuffle(&mut edited);
    let edited = edited.into_iter().take(manifest.assets.len().div_ceil(100)).collect();
    export_assets(&manifest, &edited, &folder)?;
    let (update, kept) = pack(&packer.clone().previous(&Archive::open(path("first"))?), "update")?;
    let (_, fresh) = pack(&packer, "fresh")?;
    println!("{table}");

    let ids: HashSet<_> =
        edited.iter().map(|&asset| Ref::<Block<16>>::named(&name(asset)).id()).collect();
    let items = update.contents.units.iter().flat_map(|unit| unit.head().items());
    let copies =
        items.filter(|item| ids.contains(&item.id)).map(|item| item.size as f64).sum::<f64>();
    let mut table =
        Table::new(["patch", "size", "of the edited copies", "load time against fresh"]);
    let slower = percent(kept.time.div_duration_f64(fresh.time) - 1.0);
    for (method, size) in [
        ("zstd delta", delta(&path("first"), &path("update"))?),
        ("new and moved copies", update.changed_bytes.unwrap_or(0) as f64),
    ] {
        table.row([
            method.into(),
            Unit::Bytes.format(size),
            format!("{:.2}", size / copies),
            slower.clone(),
        ]);
    }
    println!("{table}");
    Ok(())
}

impl Arguments {
    /// Really loads every region, which fails unless all that its roots lead to arrives intact.
    fn load(&self, archive: &Archive, is_reported: bool) -> Outcome<Simulation> {
        let simulator = Simulator::new(archive).drive(self.drive.model());
        let simulation = simulator.clone().storage(&|| Storage::with_capacity(1 << 30)).run()?;
        if let Some(html) = self.html.as_ref().filter(|_| is_reported) {
            let mut report = Report::new(format!("A packed game on the {} drive", self.drive));
            report.add_simulation(&simulation);
            report.add_curve(&simulator.curve(self.effort / 10.0)?, &simulation);
            report.save(html)?;
        }
        Ok(simulation)
    }
}

fn name(asset: usize) -> String {
    format!("assets/{asset}")
}

fn percent(share: f64) -> String {
    format!("{:+.2}%", share * 100.0)
}

fn export_levels(manifest: &Manifest, folder: &Path) -> Outcome<Regions> {
    let (mut unit, mut regions) = (UnitWriter::new(Target::HOST), Regions::default());
    for region in &manifest.regions {
        let assets = region.assets.iter().map(|&asset| Ref::named(&name(asset as usize)));
        unit.add(&region.name, &Level { assets: assets.collect() })?;
        regions.regions.push(RegionRoots::new(&region.name, [&region.name]));
    }
    unit.save(folder.join("levels.lip"))?;
    Ok(regions)
}

/// Assets are noise, so that neither an archive nor a patch can compress them. An edited one is all
/// new, and has 0.8 to 1.5 times the size.
fn export_assets(manifest: &Manifest, edited: &HashSet<usize>, folder: &Path) -> Outcome<()> {
    for (assets, first) in
        manifest.assets.chunks(ASSETS_PER_UNIT).zip((0..).step_by(ASSETS_PER_UNIT))
    {
        let mut unit = UnitWriter::new(Target::HOST);
        for (asset, number) in assets.iter().zip(first..) {
            let is_edited = edited.contains(&number);
            let mut rng = Rng::new(Rng::new(2 * number as u64 + u64::from(is_edited)).bits());
            let size = asset.size as usize * if is_edited { rng.range(80..151) } else { 100 } / 100;
            let words: Vec<_> = (0..size.div_ceil(8)).map(|_| rng.bits().to_le_bytes()).collect();
            unit.add(&name(number), &Block::<16>::from(words.into_flattened()))?;
        }
        unit.save(folder.join(format!("{first}.lip")))?;
    }
    Ok(())
}

/// The bytes of what `zstd --patch-from` makes.
fn delta(old: &Path, new: &Path) -> Outcome<f64> {
    let old = fs::read(old)?;
    let mut encoder = zstd::Encoder::with_ref_prefix(Vec::new(), 3, &old)?;
    encoder.window_log(31)?;
    encoder.long_distance_matching(true)?;
    std::io::copy(&mut fs::File::open(new)?, &mut encoder)?;
    Ok(encoder.finish()?.len() as f64)
}
