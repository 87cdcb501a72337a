//! Times the load of cooked glTF samples, against the `gltf` crate's import of their sources.
//!
//! One timing loads every `.gltf` and `.glb` file that both sides accept, from the system's file
//! cache. LIP makes a `Storage` for each model and calls `load_file` on the unit that `lip-demo` has
//! cooked, with each preset, LZ4 and none. The `gltf` side is `Gltf::open` and `import_buffers`, and reads the
//! image files. The demo keeps images encoded, so neither side decodes one.
//!
//! The import does less: it has no checksum, and leaves accessors and images in data URIs as they
//! are, while cooked vertices are ready for the GPU. In each round, both sides must give the source's
//! numbers of nodes, meshes and vertices, and its sums of indices and of coordinates.

use crate::{
    contenders::{LIP, pool_size},
    data::real::files_in,
    report::{Quantity, Report},
};
use gltf::{Gltf, buffer, image};
use lip::{Compression, Storage, Target, UnitId, UnitWriter};
use lip_benches::{Trial, race};
use lip_demo::{cook::cook_file, stats::Stats};
use std::{
    error::Error,
    fs,
    path::{Path, PathBuf},
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const GLTF: &str = "gltf";
const COOKINGS: [(&str, Compression); 5] = [
    (LIP, Compression::Balanced),
    ("lip fastest", Compression::Fastest),
    ("lip smallest", Compression::Smallest),
    ("lip LZ4", Compression::Lz4),
    ("lip raw", Compression::None),
];

struct Import {
    gltf: Gltf,
    buffers: Vec<buffer::Data>,
    images: Vec<Vec<u8>>,
}

impl Import {
    fn of(path: &Path) -> Result<Self> {
        let (mut gltf, folder) = (Gltf::open(path)?, path.parent().ok_or("it has no folder")?);
        let buffers = gltf::import_buffers(&gltf.document, Some(folder), gltf.blob.take())?;
        let images = gltf.images().filter_map(|image| match image.source() {
            image::Source::Uri { uri, .. } if !uri.starts_with("data:") => {
                let source = buffer::Data::from_source(buffer::Source::Uri(uri), Some(folder));
                Some(source.map(|data| data.0))
            }
            _ => None,
        });
        let images = images.collect::<gltf::Result<_>>()?;
        Ok(Self { gltf, buffers, images })
    }

    /// The size of the file at `path`, and of the files that it names.
    fn size(&self, path: &Path) -> Result<usize> {
        let external = self.gltf.buffers().filter(
            |buffer| matches!(buffer.source(), buffer::Source::Uri(uri) if !uri.starts_with("data:")),
        );
        let sizes = external.map(|buffer| buffer.length()).chain(self.images.iter().map(Vec::len));
        Ok(fs::metadata(path)?.len() as usize + sizes.sum::<usize>())
    }

    fn stats(&self) -> Stats {
        let (nodes, meshes) = (self.gltf.nodes().len(), self.gltf.meshes().len());
        let mut stats = Stats { nodes, meshes, ..Stats::default() };
        for primitive in self.gltf.meshes().flat_map(|mesh| mesh.primitives()) {
            let reader = primitive.reader(|buffer| Some(&self.buffers[buffer.index()]));
            for position in reader.read_positions().into_iter().flatten() {
                stats.vertices += 1;
                stats.position_abs_sum +=
                    position.map(|it| f64::from(it.abs())).iter().sum::<f64>();
            }
            let indices = reader.read_indices().into_iter().flat_map(|it| it.into_u32());
            stats.index_sum += indices.map(u128::from).sum::<u128>();
        }
        stats
    }
}

struct Model {
    source: PathBuf,
    expected: Stats,
    /// A file and its pool's size, for each of [`COOKINGS`].
    units: Vec<(PathBuf, usize)>,
    /// Those files' sizes, and then the source's.
    sizes: Vec<usize>,
}

impl Model {
    fn cook(source: &Path, out: &Path) -> Result<Self> {
        let (import, mut units, mut sizes) = (Import::of(source)?, Vec::new(), Vec::new());
        for (name, compression) in COOKINGS {
            let mut writer = UnitWriter::new(Target::HOST).compression(compression);
            cook_file(source, &mut writer)?;
            let (bytes, path) = (writer.into_bytes()?, out.with_extension(name));
            fs::write(&path, &bytes)?;
            units.push((path, pool_size(&bytes)));
            sizes.push(bytes.len());
        }
        sizes.push(import.size(source)?);
        Ok(Self { source: source.into(), expected: import.stats(), units, sizes })
    }

    fn load(&self, cooking: usize) -> (Storage, UnitId) {
        let (path, size) = &self.units[cooking];
        let mut storage = Storage::with_capacity(*size);
        let unit = storage.load_file(path).expect("LIP loads what it wrote");
        (storage, unit)
    }

    fn check(&self, found: &Stats) {
        let counts = |it: &Stats| (it.nodes, it.meshes, it.vertices, it.index_sum);
        let sum = self.expected.position_abs_sum;
        assert_eq!(counts(found), counts(&self.expected), "{}", self.source.display());
        assert!((found.position_abs_sum - sum).abs() <= sum * 1e-9, "{}", self.source.display());
    }
}

pub(super) fn measure(folder: &Path, rounds: usize, report: &mut Report) -> Result<()> {
    let sources = files_in(folder, &["gltf", "glb"]);
    let (scratch, mut models) = (tempfile::tempdir()?, Vec::new());
    for (index, source) in sources.iter().enumerate() {
        match Model::cook(source, &scratch.path().join(index.to_string())) {
            Ok(model) => models.push(model),
            Err(error) => {
                let name = source.strip_prefix(folder)?.display();
                let error = error.to_string();
                report.note(format!("Left out {name}: {error:.100}"));
            }
        }
    }
    if models.is_empty() {
        report.note("The glTF samples were skipped: name their folder with `--models DIR`.");
        return Ok(());
    }

    let models = &models;
    let cooked = COOKINGS.iter().enumerate().map(|(cooking, &(name, _))| {
        Trial::new(name, move |meter| {
            let loaded = meter.measure(|| Vec::from_iter(models.iter().map(|it| it.load(cooking))));
            for (model, (storage, unit)) in models.iter().zip(loaded) {
                model.check(&Stats::of(&storage, unit).expect("the unit is whole"));
            }
        })
    });
    let imported = Trial::new(GLTF, |meter| {
        let loaded =
            meter.measure(|| Vec::from_iter(models.iter().map(|it| Import::of(&it.source))));
        for (model, import) in models.iter().zip(loaded) {
            model.check(&import.expect("it was imported before").stats());
        }
    });
    let mut trials = Vec::from_iter(cooked.chain([imported]));
    let data = format!("{} models", models.len());
    for (index, seconds) in race(&mut trials, rounds).into_iter().enumerate() {
        let size: usize = models.iter().map(|model| model.sizes[index]).sum();
        report.add(Quantity::Models, &data, trials[index].name(), seconds);
        report.add(Quantity::ModelSize, &data, trials[index].name(), size as f64);
    }
    Ok(())
}
