//! Adds a model's objects to a unit as items, and names them.

use super::{
    Source,
    budget::Budget,
    hierarchy::Hierarchy,
    objects::{Cooked, Object, each, lookup},
    scene::camera,
    stream::Streams,
};
use crate::assets::Model;
use anyhow::Result;
use gltf::json::{Index, Root};
use lip::{Array, Ref, UnitWriter};

/// How many characters of an artist's name go into an item's name.
const LABEL_LENGTH: usize = 64;

/// The state of cooking one model. Each kind of asset adds its methods in its own module.
pub(super) struct Cooker<'a> {
    pub(super) source: &'a Source,
    pub(super) root: &'a Root,
    pub(super) name: &'a str,
    pub(super) unit: &'a mut UnitWriter,
    pub(super) budget: Budget,
    pub(super) streams: Streams,
    /// For each mesh cooked so far, the joints that a skin needs to deform it.
    pub(super) joints_needed: Vec<usize>,
}

impl<'a> Cooker<'a> {
    pub(super) fn new(
        source: &'a Source,
        name: &'a str,
        unit: &'a mut UnitWriter,
        budget: Budget,
    ) -> Self {
        let (root, streams) = (&source.document.root, Streams::default());
        Self { source, root, name, unit, budget, streams, joints_needed: Vec::new() }
    }

    pub(super) fn model(mut self) -> Result<Ref<Model>> {
        let root = self.root;
        let hierarchy = Hierarchy::of(root)?;
        let model = Model {
            copyright: root.asset.copyright.as_deref().unwrap_or_default().into(),
            extensions_required: root.extensions_required.iter().map(|it| (&**it).into()).collect(),
            default_scene: self.optional_link(root.scene)?,
            // Meshes go first, as nodes are checked against them.
            meshes: self.add_all(Self::mesh)?,
            scenes: self.add_all(|cooker, _, scene| cooker.scene(scene, &hierarchy))?,
            nodes: self.add_all(|cooker, _, node| cooker.node(node))?,
            cameras: self.add_all(|_, _, it| camera(it))?,
            materials: self.add_all(|cooker, _, material| cooker.material(material))?,
            textures: self.add_all(|cooker, _, texture| cooker.texture(texture))?,
            images: self.add_all(Self::image)?,
            skins: self.add_all(|cooker, _, skin| cooker.skin(skin))?,
            animations: self.add_all(|cooker, _, animation| cooker.animation(animation))?,
        };
        Ok(self.unit.add(self.name, &model)?)
    }

    fn add_all<T: Cooked>(
        &mut self,
        cook: impl Fn(&mut Self, usize, &T) -> Result<T::Asset>,
    ) -> Result<Array<Ref<T::Asset>>> {
        let items = each(self.root, |index, object| {
            let asset = cook(self, index, object)?;
            Ok(self.unit.add(&self.item_name(index, object), &asset)?)
        });
        Ok(items?.into())
    }

    /// The index makes a name unique, and the label makes it readable.
    fn item_name<T: Object>(&self, index: usize, object: &T) -> String {
        let mut name = format!("{}/{}/{index}", self.name, T::ARRAY);
        if !object.name().is_empty() {
            let label = object.name().chars().take(LABEL_LENGTH);
            name.push('-');
            name.extend(label.map(|c| if c.is_alphanumeric() { c } else { '_' }));
        }
        name
    }

    /// A reference to the item that an object becomes, whether or not that has been added yet.
    pub(super) fn link<T: Cooked>(&self, index: Index<T>) -> Result<Ref<T::Asset>> {
        Ok(Ref::named(&self.item_name(index.value(), lookup(self.root, index)?)))
    }

    pub(super) fn optional_link<T: Cooked>(
        &self,
        index: Option<Index<T>>,
    ) -> Result<Ref<T::Asset>> {
        index.map_or(Ok(Ref::NULL), |index| self.link(index))
    }
}
