//! Loads a cooked unit, and measures its models from the loaded structs.

use crate::assets::{Model, Primitive, Semantic};
use anyhow::{Context, Result, ensure};
use lip::{Item, ItemId, MemoryClass, Ref, Storage, UnitHead, UnitId, storage::Pool};
use serde::Serialize;
use std::{fmt, fs, path::Path};

/// Loads the unit at `path` into a storage of its own, with a main pool and a GPU pool.
///
/// # Errors
/// If the file cannot be read, or is not a sound unit of this program's types.
pub fn load(path: &Path) -> Result<(Storage, UnitId)> {
    let mut storage = storage_for(path).with_context(|| path.display().to_string())?;
    let unit = storage.load_file(path)?;
    Ok((storage, unit))
}

fn storage_for(path: &Path) -> Result<Storage> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    let head = UnitHead::read(&mut fs::File::open(path)?, metadata.len())?;
    let pool = |gpu: bool| {
        let items = head.items().filter(|item| (item.class == MemoryClass::Gpu) == gpu);
        // Each item may need padding before it, and its block may need as much again.
        let sizes = items.map(|item| item.size.saturating_add(2 * item.align));
        Pool::compacting(sizes.fold(0, usize::saturating_add))
    };
    Ok(Storage::new(pool(false), [(MemoryClass::Gpu, pool(true))])?)
}

/// Totals over the models of a unit.
///
/// A mesh counts once however many nodes use it, and a block once for each primitive that does. No
/// transform, skin, morph or instancing is applied.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Stats {
    /// How many nodes there are.
    pub nodes: usize,
    /// How many meshes there are.
    pub meshes: usize,
    /// How many materials there are.
    pub materials: usize,
    /// How many images there are.
    pub images: usize,
    /// How many animations there are.
    pub animations: usize,
    /// How many skins there are.
    pub skins: usize,
    /// How many primitives the meshes have.
    pub primitives: usize,
    /// How many positions the primitives have.
    pub vertices: u64,
    /// How many indices they store. Strips, fans and loops are not expanded.
    pub indices: u64,
    /// The sum of every x, y and z of every position.
    pub position_sum: f64,
    /// The sum of their absolute values.
    pub position_abs_sum: f64,
    /// The sum of every index.
    pub index_sum: u128,
    /// The glTF extensions that the models required.
    pub extensions_required: Vec<String>,
}

impl Stats {
    /// Measures the models in `unit`.
    ///
    /// # Errors
    /// If it has none, or an item that they list is not loaded.
    pub fn of(storage: &Storage, unit: UnitId) -> Result<Self> {
        let mut models = storage.iter_in::<Model>(unit).peekable();
        ensure!(models.peek().is_some(), "the unit holds no model: make one with `lip-demo cook`");
        let mut stats = Self::default();
        for (_, model) in models {
            stats.nodes += loaded(storage, &model.nodes)?.len();
            stats.materials += loaded(storage, &model.materials)?.len();
            stats.images += loaded(storage, &model.images)?.len();
            stats.animations += loaded(storage, &model.animations)?.len();
            stats.skins += loaded(storage, &model.skins)?.len();
            for mesh in loaded(storage, &model.meshes)? {
                stats.meshes += 1;
                for primitive in &mesh.primitives {
                    stats
                        .add(storage, primitive)
                        .with_context(|| format!("mesh {:?}", mesh.name))?;
                }
            }
            for name in &model.extensions_required {
                if !stats.extensions_required.iter().any(|known| known == name.as_str()) {
                    stats.extensions_required.push(name.to_string());
                }
            }
        }
        Ok(stats)
    }

    fn add(&mut self, storage: &Storage, primitive: &Primitive) -> Result<()> {
        self.primitives += 1;
        if let Some(stream) = primitive.attribute(&Semantic::Position) {
            let positions = stream.values(storage).context("its positions are not loaded")?;
            self.vertices += positions.len() as u64 / 3;
            self.position_sum += positions.iter().sum::<f64>();
            self.position_abs_sum += positions.iter().map(|value| value.abs()).sum::<f64>();
        }
        if let Some(indices) = primitive.indices.as_ref() {
            let indices = indices.values(storage).context("its indices are not loaded")?;
            self.indices += indices.len() as u64;
            self.index_sum += indices.into_iter().map(u128::from).sum::<u128>();
        }
        Ok(())
    }
}

fn loaded<'a, T: Item>(storage: &'a Storage, items: &[Ref<T>]) -> Result<Vec<&'a T>> {
    let missing = |id: ItemId| format!("the model needs item {id}, which is not loaded");
    items.iter().map(|&item| storage.get(item).with_context(|| missing(item.id()))).collect()
}

/// A table with one figure on each line.
impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extensions = self.extensions_required.join(", ");
        let rows: [(&str, &dyn fmt::Display); _] = [
            ("nodes", &self.nodes),
            ("meshes", &self.meshes),
            ("materials", &self.materials),
            ("images", &self.images),
            ("animations", &self.animations),
            ("skins", &self.skins),
            ("primitives", &self.primitives),
            ("vertices", &self.vertices),
            ("indices", &self.indices),
            ("position sum", &self.position_sum),
            ("position abs sum", &self.position_abs_sum),
            ("index sum", &self.index_sum),
            ("extensions required", if extensions.is_empty() { &"none" } else { &extensions }),
        ];
        rows.iter().try_for_each(|(label, value)| writeln!(f, "{label:<21}{value}"))
    }
}
