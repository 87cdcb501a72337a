//! Times the load of the cooked glTF samples, against `gltf::import`, which decodes images with `image`.
//!
//! Both sides start from files in the system's cache, and end with all vertices, indices and texels
//! copied as to a GPU. LIP's time includes starting a loader and mounting the archive. The import does
//! less: it checks no checksum, and makes no mips, tangents or levels of detail.

use crate::{
    Result, cook,
    gpu::{Gpu, start_game},
};
use lip::{
    Ref, Storage,
    storage::{HookError, Hooks},
};
use lip_assets::{Geometry, Model};
use lip_benches::{Table, Trial, Unit, files_in, race};
use lip_cook::{Cooker, Report};
use lip_stream::Priority;
use std::{cell::Cell, fs, path::Path};

const ROUNDS: usize = 9;

impl Hooks<Gpu> for Geometry {
    fn loaded(
        &self,
        this: Ref<Self>,
        storage: &Storage,
        gpu: &mut Gpu,
    ) -> std::result::Result<(), HookError> {
        let displacements = self.targets.iter().flat_map(|it| &it.displacements);
        self.attributes.iter().chain(displacements).for_each(|it| gpu.copy(it.stream.bytes()));
        self.indices.as_ref().into_iter().for_each(|it| gpu.copy(it.bytes()));
        Ok(storage.release_later(this)?)
    }
}

/// Returns the bytes that the GPU has got. Textures get the levels for a size of `pixels`.
fn load(archive: &Path, models: &[String], pixels: f32) -> Result<u64> {
    let ((mut loader, _, mut streamer), mut gpu) = (start_game(archive, u64::MAX)?, Gpu::default());
    loader.storage_mut().add_hooks::<Geometry, Gpu>()?;
    let all =
        loader.load_all(models.iter().map(|it| Ref::<Model>::named(it).id()), Priority::Normal);
    streamer.finish(&mut loader, &mut gpu, Storage::run_hooks)?;
    gpu.textures().for_each(|texture| streamer.appears(texture, pixels));
    streamer.finish(&mut loader, &mut gpu, Storage::run_hooks)?;
    assert!(all.is_ready() && streamer.stats().failures == 0);
    Ok(gpu.uploaded)
}

/// Returns the bytes that a GPU needs for it, which takes no texels of three bytes.
fn import(path: &Path, gpu: &mut Gpu) -> gltf::Result<u64> {
    let (document, buffers, images) = gltf::import(path)?;
    let mut views = std::collections::BTreeMap::new();
    for primitive in document.meshes().flat_map(|mesh| mesh.primitives()) {
        let targets = primitive
            .morph_targets()
            .flat_map(|it| [it.positions(), it.normals(), it.tangents()])
            .flatten();
        let accessors =
            primitive.attributes().map(|it| it.1).chain(primitive.indices()).chain(targets);
        views.extend(accessors.filter_map(|it| it.view()).map(|view| (view.index(), view)));
    }
    views.values().for_each(|view| {
        gpu.copy(&buffers[view.buffer().index()][view.offset()..][..view.length()])
    });
    images.iter().for_each(|image| gpu.copy(&image.pixels));
    let texels = images.iter().map(|it| 4 * u64::from(it.width) * u64::from(it.height));
    Ok(views.values().map(|view| view.length() as u64).chain(texels).sum())
}

fn source_size(folder: &Path, report: &Report, models: &[String]) -> Result<u64> {
    let steps = report.steps.iter().filter(|step| models.contains(&step.source));
    let files = std::collections::BTreeSet::from_iter(steps.flat_map(|step| &step.inputs));
    files.into_iter().map(|file| Ok(fs::metadata(folder.join(file))?.len())).sum()
}

pub(crate) fn measure(folder: &Path) -> Result<bool> {
    let (paths, refused): (Vec<_>, Vec<_>) =
        files_in(folder, &["gltf", "glb"]).into_iter().partition(|it| gltf::import(it).is_ok());
    let name =
        |path: &Path| path.strip_prefix(folder).unwrap_or(path).to_string_lossy().into_owned();
    let models = Vec::from_iter(paths.iter().map(|it| name(it)));
    let scratch = tempfile::tempdir()?;
    let [output, settings, archive] =
        ["out", "settings.toml", "game.lipa"].map(|it| scratch.path().join(it));
    let skipped = refused
        .iter()
        .map(|it| name(it.parent().unwrap_or(it)))
        .chain(["*.md".into(), "*.json".into()]);
    fs::write(
        &settings,
        format!("[[rule]]\nfiles = {:?}\nimporter = 'skip'", Vec::from_iter(skipped)),
    )?;
    let report = cook(&Cooker::new(folder, &output).settings(&settings))?;
    lip_pack::FolderPacker::new().pack(&output, &archive)?;

    let in_gpu = [const { Cell::new(0) }; 3];
    let cooked = |name: &str, row: usize, pixels: f32| {
        let (archive, models, in_gpu) = (&archive, &models, &in_gpu[row]);
        Trial::new(name, move |meter| {
            in_gpu.set(
                meter.measure(|| load(archive, models, pixels)).expect("LIP loads what it wrote"),
            )
        })
    };
    let mut trials = [
        Trial::new("gltf and image", |meter| {
            let mut gpu = Gpu::default();
            in_gpu[0].set(meter.measure(|| {
                paths.iter().map(|it| import(it, &mut gpu).expect("it was imported before")).sum()
            }));
        }),
        cooked("LIP, all mips", 1, f32::MAX),
        cooked("LIP, coarse mips", 2, 0.0),
    ];
    let seconds = race(&mut trials, ROUNDS);
    let on_disc = [source_size(folder, &report, &models)?, fs::metadata(&archive)?.len()];
    let mut table = Table::new([
        &*format!("{} models", models.len()),
        "Time",
        "Speed",
        "On disc",
        "In GPU memory",
    ]);
    for (row, trial) in trials.iter().enumerate() {
        let sizes =
            [on_disc[row.min(1)], in_gpu[row].get()].map(|it| Unit::Bytes.format(it as f64));
        table.row(
            [
                trial.name().into(),
                Unit::Seconds.format(seconds[row]),
                format!("{:.1}×", seconds[0] / seconds[row]),
            ]
            .into_iter()
            .chain(sizes),
        );
    }
    println!(
        "{table}\nThe `gltf` crate refuses {:?}.",
        Vec::from_iter(refused.iter().map(|it| name(it)))
    );
    Ok(seconds[0] / seconds[1] >= 10.0)
}
