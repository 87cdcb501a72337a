//! Counts what the glTF models of a unit hold.

use super::{first_release, loaded};
use anyhow::{Context, Result, ensure};
use lip::{Storage, UnitId};
use lip_assets::{Extension, Indices, Model, Semantic, Stream};
use serde::Serialize;
use std::fmt;

/// Totals over the models of a unit.
///
/// A mesh counts once however many nodes use it, and a geometry once for each primitive that does. No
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
        let mut stats = Self::default();
        let mut count = first_release::add_models(&mut stats, storage, unit)?;
        for (_, model) in storage.iter_in::<Model>(unit) {
            stats.add_model(storage, model)?;
            count += 1;
        }
        ensure!(count > 0, "the unit holds no model: make one with `lip-demo cook`");
        Ok(stats)
    }

    fn add_model(&mut self, storage: &Storage, model: &Model) -> Result<()> {
        self.nodes += model.nodes.len();
        self.materials += loaded(storage, &model.materials)?.len();
        self.images += model.textures.len();
        self.animations += loaded(storage, &model.animations)?.len();
        self.skins += model.skins.len();
        for mesh in loaded(storage, &model.meshes)? {
            self.meshes += 1;
            let geometries: Vec<_> = mesh.primitives.iter().map(|it| it.geometry).collect();
            for geometry in
                loaded(storage, &geometries).with_context(|| format!("mesh {:?}", mesh.name))?
            {
                self.add_primitive(
                    geometry.attribute(&Semantic::Position),
                    geometry.indices.as_ref(),
                );
            }
        }
        if let Some(Extension::Text(names)) = model.extensions.get("gltf.extensionsRequired") {
            names.split(' ').for_each(|name| self.add_extension(name));
        }
        Ok(())
    }

    pub(super) fn add_primitive(&mut self, positions: Option<&Stream>, indices: Option<&Indices>) {
        let positions = positions.map(Stream::values).unwrap_or_default();
        let indices = indices.map(Indices::values).unwrap_or_default();
        self.primitives += 1;
        self.vertices += positions.len() as u64 / 3;
        self.position_sum += positions.iter().sum::<f64>();
        self.position_abs_sum += positions.iter().map(|value| value.abs()).sum::<f64>();
        self.indices += indices.len() as u64;
        self.index_sum += indices.into_iter().map(u128::from).sum::<u128>();
    }

    pub(super) fn add_extension(&mut self, name: &str) {
        if !self.extensions_required.iter().any(|known| known == name) {
            self.extensions_required.push(name.into());
        }
    }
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
