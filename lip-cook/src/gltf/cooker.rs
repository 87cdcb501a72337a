//! Adds a model's objects to a unit as items, and names them.

use super::{
    GltfSettings, NAME,
    budget::DecodeBudget,
    document,
    elements::Elements,
    extensions,
    images::Images,
    mesh::Geometries,
    objects::{Object, each, lookup},
    source::ModelSource,
};
use crate::Step;
use anyhow::Result;
use gltf::json::{Accessor, Index, Root};
use lip::{Array, Item, Ref};
use lip_assets::{Extension, Extensions, Model};
use serde_json::Value;
use std::{collections::HashMap, fmt::Display, rc::Rc};

/// The estimated memory for each byte of decoded data, while it is processed and written.
const MEMORY_PER_BYTE: u64 = 3;

/// The state of cooking one model. Each kind of asset adds its methods in its own module.
pub(super) struct ModelCooker<'s, 'a> {
    pub(super) step: &'s mut Step<'a>,
    pub(super) source: &'s ModelSource,
    pub(super) root: &'s Root,
    pub(super) json: &'s Value,
    pub(super) settings: GltfSettings,
    pub(super) accessors: HashMap<Index<Accessor>, Rc<Elements>>,
    pub(super) images: Images,
    pub(super) geometries: Geometries,
    budget: DecodeBudget,
}

pub(super) fn cook(step: &mut Step<'_>) -> Result<()> {
    let settings = step.own_settings(NAME)?;
    let (source, budget) = ModelSource::read(step)?;
    let (root, json) = (&source.document.root, &source.document.json);
    let cooker = ModelCooker {
        step,
        source: &source,
        root,
        json,
        settings,
        accessors: HashMap::new(),
        images: Images::default(),
        geometries: Geometries::default(),
        budget,
    };
    cooker.model()
}

impl ModelCooker<'_, '_> {
    fn model(mut self) -> Result<()> {
        let (root, json) = (self.root, self.json);
        extensions::left_out(json)
            .iter()
            .for_each(|name| self.warn(format_args!("the extension {name} is left out")));
        // The order matters: meshes depend on their materials, and nodes are checked against their
        // meshes.
        let materials = self.materials()?;
        let meshes = each(root, |index, mesh| self.mesh(index, mesh, &materials))?;
        let animations = each(root, |index, animation| self.animation(index, animation))?;
        let mut model = Model {
            copyright: root.asset.copyright.as_deref().unwrap_or_default().into(),
            skins: each(root, |index, skin| self.skin(index, skin))?.into(),
            materials: self.add_all("Material", &materials)?,
            meshes: self.add_all("Mesh", &meshes)?,
            animations: self.add_all("Animation", &animations)?,
            textures: self.textures_of_images(),
            extras: document::extras(json),
            extensions: self.model_extensions(),
            ..Model::default()
        };
        self.add_scenes(&mut model)?;
        self.step.add(&model)?;
        Ok(())
    }

    fn model_extensions(&self) -> Extensions {
        let required = self.root.extensions_required.join(" ");
        let all = [
            ("gltf.extensionsRequired", required.into()),
            ("gltf.asset.extras", document::extras(&self.json["asset"])),
        ];
        let all = all.into_iter().filter(|it| !it.1.is_empty());
        let texts = all.map(|(name, text)| (name.into(), Extension::Text(text)));
        texts.chain(self.images.numbered_slots()).collect()
    }

    fn add_all<T: Item>(&mut self, label: &str, items: &[T]) -> Result<Array<Ref<T>>> {
        items
            .iter()
            .enumerate()
            .map(|(index, item)| self.add(format_args!("{label}{index}"), item))
            .collect()
    }

    pub(super) fn add<T: Item>(&mut self, label: impl Display, item: &T) -> Result<Ref<T>> {
        let name = self.item_name(label);
        self.step.unit().add(&name, item).map_err(Into::into)
    }

    /// The name of one of the model's items. The labels are the same as Bevy's for the parts of a
    /// glTF file.
    pub(super) fn item_name(&self, label: impl Display) -> String {
        format!("{}#{label}", self.step.name())
    }

    /// A reference to the item that an object becomes, whether or not that has been added yet.
    pub(super) fn item_ref<O: Object, T: Item>(
        &self,
        label: &str,
        index: Option<Index<O>>,
    ) -> Result<Ref<T>> {
        let Some(index) = index else { return Ok(Ref::NULL) };
        lookup(self.root, index)
            .map(|_| Ref::named(&self.item_name(format_args!("{label}{index}"))))
    }

    pub(super) fn warn(&mut self, message: impl Display) {
        self.step.warn(message);
    }

    /// Accounts for `count` elements of `size` bytes, before they are allocated.
    pub(super) fn spend(&mut self, count: usize, size: usize) -> Result<()> {
        self.budget.spend(count, size)?;
        self.step.reserve_memory(self.budget.spent() * MEMORY_PER_BYTE);
        Ok(())
    }
}
