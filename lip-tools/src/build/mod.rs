//! A build: units, folders and archives, where later ones override earlier ones.

mod asset;
mod find;
mod options;

pub use asset::{Asset, BuildFile, BuildItem};
pub use options::OpenOptions;

use crate::Source;
use lip::{
    Error, ErrorKind, ItemId, Language, Redirects, Target, TypeHash, schema::Schema,
    value::json::Names,
};
use lip_pack::__private::{Overlay, SchemaFiles};
use lip_stream::archive::{Contents, LoadList, Stacked, UnitEntry};
use std::{
    collections::{BTreeSet, HashMap},
    fmt,
    path::Path,
    sync::{Arc, OnceLock},
};

/// A unit, a folder, an archive, or a game with its patches and mods.
///
/// A build shows each item and raw file as the player gets it: from the last source that has it,
/// unless a later source deletes it. Opening a build reads only its tables. The default build is
/// empty.
///
/// ```
/// use lip_tools::OpenOptions;
///
/// # let folder = tempfile::tempdir()?;
/// # let save = |file: &str, items: &[&str]| {
/// #     let (path, mut unit) = (folder.path().join(file), lip::UnitWriter::new(lip::Target::HOST));
/// #     for name in items {
/// #         unit.add(name, &lip::Block::<16>::from([7; 100]))?;
/// #     }
/// #     unit.save(&path).map(|()| path)
/// # };
/// # let game = save("game.lip", &["signs/exit", "signs/shop"])?;
/// # let a_mod = save("mod.lip", &["signs/exit"])?;
/// // Both units have "signs/exit", so the later one supplies it.
/// let build = OpenOptions::new().open([&game, &a_mod])?;
/// assert_eq!(build.find("signs/exit")?[0].source().path(), a_mod);
/// assert_eq!(build.find("signs/shop")?[0].source().path(), game);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Build {
    pub(crate) sources: Vec<Arc<Source>>,
    pub(crate) overlay: Overlay,
    /// Indices into `overlay.items`, in the order in which the items are stored.
    pub(crate) stored_order: Vec<u32>,
    redirects: Redirects,
    /// Names for stripped items, from `with_names`.
    pub(crate) given_names: Names,
    type_names: OnceLock<HashMap<TypeHash, String>>,
}

impl Build {
    /// Opens a unit with the files of its languages, a folder or an archive.
    ///
    /// # Errors
    /// As for [`OpenOptions::open`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        OpenOptions::new().open([path])
    }

    fn of(sources: Vec<Arc<Source>>) -> Self {
        let layers: Vec<_> = sources.iter().map(|source| source.contents()).collect();
        let (overlay, mut redirects) = (Overlay::of(&layers), Redirects::default());
        layers.iter().flat_map(|it| &it.units).for_each(|unit| redirects.add(unit.head()));
        let locations =
            overlay.items.iter().zip(0..).map(|(it, n)| (it.layer, it.unit, it.index, n));
        let mut locations: Vec<_> = locations.collect();
        locations.sort_unstable();
        let stored_order = locations.into_iter().map(|(.., number)| number).collect();
        Self { sources, overlay, stored_order, redirects, ..Self::default() }
    }

    /// Supplies names for stripped items, such as the [`names`](Self::names) of the folder that the
    /// build was packed from.
    #[must_use]
    pub fn with_names(self, names: Names) -> Self {
        Self { given_names: names, ..self }
    }

    /// The build's sources in mount order, so a later source overrides an earlier one.
    pub fn sources(&self) -> impl ExactSizeIterator<Item = &Source> {
        self.sources.iter().map(|source| &**source)
    }

    pub(crate) fn layers(&self) -> Vec<&Contents> {
        self.sources().map(Source::contents).collect()
    }

    /// The build's items in the order in which they are stored, which is the fastest to read. A
    /// localised item comes once for each language.
    ///
    /// If a mod overrides a renamed item under its former name, both are listed, since only the
    /// renamed one records that name. [`find`](Self::find) returns the one that the player gets.
    pub fn items(&self) -> impl ExactSizeIterator<Item = BuildItem<'_>> {
        self.stored_order.iter().map(|&number| self.item_at(number as usize))
    }

    /// The build's [`items`](Self::items), each with its share of its unit's stored size.
    pub fn stored_sizes(&self) -> impl Iterator<Item = (BuildItem<'_>, u64)> {
        let (mut last_unit, mut sizes) = (None, Vec::new());
        self.items().map(move |item| {
            let placed = item.placed();
            if last_unit.replace((placed.layer, placed.unit)) != Some((placed.layer, placed.unit)) {
                sizes = item.unit().stored_sizes();
            }
            (item, sizes[placed.index as usize])
        })
    }

    pub(crate) fn item_at(&self, number: usize) -> BuildItem<'_> {
        BuildItem { build: self, number }
    }

    /// Looks up the item `id` in `language`. `None` asks for the version that all languages share.
    #[must_use]
    pub fn item(&self, id: ItemId, language: Option<Language>) -> Option<BuildItem<'_>> {
        self.overlay.find(id, language).map(|number| self.item_at(number))
    }

    /// The build's raw files, in the order in which they are stored.
    pub fn files(&self) -> impl ExactSizeIterator<Item = BuildFile<'_>> {
        let mut locations: Vec<_> = self.overlay.files.values().copied().collect();
        locations.sort_unstable();
        locations.into_iter().map(|location| self.file_at(location))
    }

    fn file_at(&self, (layer, index): (usize, usize)) -> BuildFile<'_> {
        BuildFile { source: &self.sources[layer], index }
    }

    /// Looks up the raw file `name`, in any spelling.
    #[must_use]
    pub fn file(&self, name: &str) -> Option<BuildFile<'_>> {
        self.overlay.files.get(&ItemId::hash_of(name)).map(|&location| self.file_at(location))
    }

    /// The build's load lists, each with the table of contents that holds it.
    pub fn lists(&self) -> impl Iterator<Item = (&LoadList, &Contents)> {
        self.overlay.lists.values().map(|&(layer, index)| {
            let contents = self.sources[layer].contents();
            (&contents.lists[index], contents)
        })
    }

    /// The languages that the build has items in.
    #[must_use]
    pub fn languages(&self) -> BTreeSet<Language> {
        self.units().filter_map(|(.., unit)| unit.language).collect()
    }

    /// The target of the build's first unit, or `None` if it has no unit.
    #[must_use]
    pub fn target(&self) -> Option<Target> {
        self.units().next().map(|(.., unit)| unit.head().target())
    }

    /// The names of all the build's items. Use them to show references whose names have been
    /// stripped.
    #[must_use]
    pub fn names(&self) -> Names {
        self.items().filter_map(|item| item.entry().name).collect()
    }

    /// The units that are in use, each as its source, its index there and its entry. A unit is left
    /// out if all its items are overridden.
    pub(crate) fn units(&self) -> impl Iterator<Item = (&Source, usize, &UnitEntry)> {
        self.sources().enumerate().flat_map(move |(layer, source)| {
            let units = source.contents().units.iter().enumerate();
            let is_used = move |&(_, unit): &(usize, &UnitEntry)| {
                let mut items = unit.head().items();
                items.len() == 0 || items.any(|item| self.supplies(layer, unit, item.id))
            };
            units.filter(is_used).map(move |(number, unit)| (source, number, unit))
        })
    }

    /// Whether the player gets the item `id` of `unit` from the source `layer`.
    pub(crate) fn supplies(&self, layer: usize, unit: &UnitEntry, id: ItemId) -> bool {
        let found = self.overlay.find(id, unit.language);
        found.is_some_and(|number| self.overlay.items[number].layer as usize == layer)
    }

    /// The name of the type `ty`, if the schema of any unit in the build has it.
    #[must_use]
    pub fn type_name(&self, ty: TypeHash) -> Option<&str> {
        let names = self.type_names.get_or_init(|| {
            let mut names = HashMap::new();
            for (source, number, unit) in self.units() {
                if unit.head().types().any(|(ty, _)| !names.contains_key(&ty))
                    && let Ok(Some(schema)) =
                        source.open_unit(number).and_then(|mut it| it.schema())
                {
                    let roots = schema.roots().map(|(root, _)| &schema[root]);
                    names.extend(roots.map(|root| (root.id, root.name.clone())));
                }
            }
            names
        });
        names.get(&ty).map(String::as_str)
    }

    /// One schema with the types of all the build's units.
    ///
    /// # Errors
    /// If a unit has no schema, or two have different versions of a type.
    pub fn schema(&self) -> Result<Schema, Error> {
        let mut all = Schema::default();
        for (source, number, unit) in self.units() {
            if !SchemaFiles::describes(&all, unit.head()) {
                let mut reader = source.open_unit(number)?;
                let own = reader.schema()?.ok_or(ErrorKind::NoSchema.into());
                all = own.and_then(|own| all.union(&own)).map_err(|error| reader.blame(error))?;
            }
        }
        Ok(all)
    }

    /// Returns an error for each patch that is not mounted over the build that it was made for.
    pub(crate) fn misplaced_patches(sources: &[Arc<Source>]) -> Vec<Error> {
        let archives = sources.iter().filter(|it| it.kind() != crate::SourceKind::Unit);
        let names: Vec<_> = archives.clone().map(|it| it.path().display().to_string()).collect();
        // A patch that is opened alone is not checked, so that it can be inspected without its
        // base.
        let stack =
            archives.zip(&names).filter(|_| names.len() > 1).map(|(source, name)| Stacked {
                name,
                build: source.archive().map(|archive| archive.contents().build_id()),
                bases: source.contents().bases(),
            });
        Stacked::check_all(stack).into_iter().filter_map(Result::err).collect()
    }

    /// The build's name in error messages: the paths of its sources.
    pub(crate) fn title(&self) -> String {
        let paths = self.sources().map(|source| source.path().display().to_string());
        paths.collect::<Vec<_>>().join(" + ")
    }
}

impl fmt::Debug for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Build").field(&self.sources).finish()
    }
}
