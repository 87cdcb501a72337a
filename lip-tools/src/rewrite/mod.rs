//! Writes a unit, a folder or an archive again: converted, migrated, edited or mended.

mod archive;
mod loose;
mod patch;

use crate::{
    Build, Damage, ItemReader, Output, Progress, Source, SourceKind, output::is_read_only, refusal,
    source::VerifiedUnit,
};
use lip::{
    Compression, Error, ErrorKind, ItemId, Language, Target, TypeHash, UnitHead, UnitWriter,
    schema::Schema,
    value::{Loss, Migration, OwnedValue, UnitItem},
};
use lip_pack::{
    __private::{SchemaFiles, Tally},
    Dangling,
};
use lip_stream::archive::UnitEntry;
use std::{
    collections::{HashMap, HashSet},
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

/// Writes a new version of a unit with its language files, a folder or an archive.
///
/// Whatever you do not ask to change is kept: names, copies, load lists, deletions, and sections
/// that a later release has written.
///
/// Everything is verified before it is written. Damage is mended from an intact copy, and is an
/// error if there is none.
///
/// ```standalone_crate
/// use lip::value::json::Json;
/// use lip_tools::{Build, ItemReader, Output, Rewrite};
///
/// # use lip::{Lip, Ref, Target, UnitWriter};
/// # #[derive(Lip)] #[lip(item)] #[repr(C)] struct Material { roughness: f32 }
/// # #[derive(Lip)] #[lip(item)] #[repr(C)] struct Mesh { material: Ref<Material> }
/// # let folder = tempfile::tempdir()?;
/// # let castle = folder.path().join("castle.lip");
/// # let mut unit = UnitWriter::new(Target::HOST);
/// # let material = unit.add("stone", &Material { roughness: 0.5 })?;
/// # unit.add("tower", &Mesh { material })?;
/// # unit.save(&castle)?;
/// let output = Output::claim(&castle)?;
/// let build = Build::open(&castle)?;
/// let stone = build.find("stone")?[0];
/// let mut value = ItemReader::default().read(stone)?.value()?.clone();
/// value.set(&"roughness".parse()?, &Json::of(&0.25)?)?;
/// Rewrite::new().edit(stone.id(), stone.language(), value).write(&build, output)?;
///
/// let saved = ItemReader::default().read(Build::open(&castle)?.find("stone")?[0])?;
/// assert_eq!(saved.value()?.load::<Material>()?.roughness, 0.25);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Rewrite<'a> {
    target: Option<Target>,
    compression: Option<Compression>,
    block_size: Option<usize>,
    strips: Option<bool>,
    new_types: Option<Arc<Schema>>,
    allows_loss: bool,
    salvages: bool,
    edits: HashMap<(ItemId, Option<Language>), OwnedValue>,
    progress: Progress<'a>,
    may_replace: &'a (dyn Fn(&Path) -> bool + Sync),
}

/// What a [`Rewrite`] has done.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Rewritten {
    /// The number of items in the units that were converted, migrated or edited.
    pub item_count: usize,
    /// What a migration has dropped or rounded.
    pub losses: Vec<Loss>,
    /// The damage that was mended from an intact copy.
    pub mended: Vec<Error>,
    /// The damage that a [salvage](Rewrite::salvage) had to leave out.
    pub lost: Vec<Error>,
    /// The references that edits have added, and that lead to nothing in the build.
    pub dangling: Dangling,
    /// The files that were replaced although they were read-only.
    pub read_only: Vec<PathBuf>,
    /// The files in the output folder that the build does not have. They are left in place.
    pub stale: Vec<String>,
    /// The files that were skipped, such as a folder's hidden files, each with the reason.
    pub skipped: Vec<String>,
}

impl<'a> Rewrite<'a> {
    /// A rewrite that changes nothing.
    pub fn new() -> Self {
        Self {
            target: None,
            compression: None,
            block_size: None,
            strips: None,
            new_types: None,
            allows_loss: false,
            salvages: false,
            edits: HashMap::new(),
            progress: &|_| (),
            may_replace: &|_| true,
        }
    }

    /// Converts all items for `target`.
    pub fn target(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Compresses all blocks with `compression`.
    pub fn compression(self, compression: Compression) -> Self {
        Self { compression: Some(compression), ..self }
    }

    /// Makes blocks of at most this many raw bytes.
    pub fn block_size(self, bytes: usize) -> Self {
        Self { block_size: Some(bytes), ..self }
    }

    /// Removes the names and schemas from all units.
    pub fn strip(self) -> Self {
        Self { strips: Some(true), ..self }
    }

    /// Puts the schemas back into stripped units. The names cannot be restored.
    pub fn unstrip(self) -> Self {
        Self { strips: Some(false), ..self }
    }

    /// Migrates all items to the types of `schema`, as a [`Migration`] does. Any schema files among
    /// the raw files are replaced by `schema`.
    pub fn migrate(self, schema: impl Into<Arc<Schema>>) -> Self {
        Self { new_types: Some(schema.into()), ..self }
    }

    /// Lets a migration [drop or round](Migration::allow_loss) what has no place in the new types.
    pub fn allow_loss(self) -> Self {
        Self { allows_loss: true, ..self }
    }

    /// Sets the `value` of the item `id` in `language`, in every copy of the item.
    pub fn edit(mut self, id: ItemId, language: Option<Language>, value: OwnedValue) -> Self {
        self.edits.insert((id, language), value);
        self
    }

    /// Leaves out what is damaged in every copy, and lists it as [`lost`](Rewritten::lost).
    pub fn salvage(self) -> Self {
        Self { salvages: true, ..self }
    }

    /// Sets a callback that gets the share of the work that is done.
    pub fn on_progress(self, progress: Progress<'a>) -> Self {
        Self { progress, ..self }
    }

    /// Sets a callback that decides whether a read-only file may be replaced. If it returns
    /// `false`, the rewrite fails and replaces nothing. By default, such files are replaced.
    pub fn on_read_only(self, may_replace: &'a (dyn Fn(&Path) -> bool + Sync)) -> Self {
        Self { may_replace, ..self }
    }

    /// Writes `build` to `output`, which may be the build's own path. A unit is written as a unit,
    /// a folder as a folder, and an archive as an archive.
    ///
    /// # Errors
    /// If `build` has several sources or is damaged, an item cannot be converted or migrated, an
    /// edited item does not exist, or writing fails. The output is then unchanged.
    pub fn write(&self, build: &Build, output: Output) -> Result<Rewritten, Error> {
        let [source] = &build.sources[..] else {
            return Err(refusal("only one unit, folder or archive can be written at a time"));
        };
        let mut done = Rewritten { dangling: self.dangling(build)?, ..Rewritten::default() };
        self.check_damage(source)?;
        done.skipped.extend(source.absent_languages.iter().map(Error::to_string));
        let migration = self.new_types.clone().map(Migration::to);
        let mut job = RewriteJob {
            options: self,
            source,
            migration: migration.map(|it| if self.allows_loss { it.allow_loss() } else { it }),
            renamed_types: HashMap::new(),
            tally: Tally::new(source.contents().stored_size(), self.progress),
            done,
        };
        match source.archive() {
            Some(archive) => job.write_archive(archive, &output)?,
            None => job.write_loose(&output)?,
        }
        // For an archive, `lost` already lists each entry that the damage has cost. If it lists
        // none, the damage is mended.
        let is_mended = job.done.lost.is_empty() && source.archive().is_some();
        let list = if is_mended { &mut job.done.mended } else { &mut job.done.lost };
        list.extend(source.damage().iter().map(|damage| refusal(damage.error.to_string())));
        let losses = job.migration.map(|it| it.losses().into()).unwrap_or_default();
        Ok(Rewritten { losses, ..job.done })
    }

    /// Refuses a source that had damage when it was opened, unless salvage is both allowed and
    /// possible.
    fn check_damage(&self, source: &Source) -> Result<(), Error> {
        let Some(damage) = source.damage().first() else { return Ok(()) };
        let has_a_head = source.contents().units.first().is_some_and(|it| it.language.is_none());
        let advice = match source.kind() {
            SourceKind::Archive if source.archive().is_none() => {
                "\n  its table of contents is lost: extract the units that are left"
            }
            SourceKind::Unit if !has_a_head => "",
            // Each entry is verified before it is written, so a wrong segment mark alone is
            // harmless.
            _ if self.salvages || source.damage().iter().all(is_wrong_segment_mark) => {
                return Ok(());
            }
            _ => "",
        };
        Err(refusal(format!("a damaged file cannot be saved: {}{advice}", damage.error)))
    }

    /// Finds the dangling references that the edits add.
    fn dangling(&self, build: &Build) -> Result<Dangling, Error> {
        let (mut dangling, mut reader) = (Dangling::default(), ItemReader::default());
        let layers = build.layers();
        let mut ids = HashSet::new();
        let mut edits: Vec<_> = self.edits.iter().collect();
        edits.sort_unstable_by_key(|&(key, _)| key);
        for (&(id, language), value) in edits {
            let absent = || Error::from(ErrorKind::NoSuchItem { name: id.to_string() });
            let item = build.item(id, language).ok_or_else(|| absent().in_file(build.title()))?;
            let old = reader.read(item)?;
            ids.extend(old.value().into_iter().flat_map(OwnedValue::references).map(|it| it.1));
            ids.extend(value.references().map(|it| it.1).filter(|&id| build.has(id)));
            dangling.check(&item.unit().name, &old.with_value(value.clone()), &ids);
        }
        dangling.find_names(&layers, &[]);
        Ok(dangling)
    }

    /// If `path` is read-only, asks `may_replace`, and then either fails or adds the path to
    /// `done`.
    fn check_read_only(&self, path: &Path, done: &mut Rewritten) -> Result<(), Error> {
        if is_read_only(path) {
            if !(self.may_replace)(path) {
                return Err(refusal("it is read-only").in_file(path.display()));
            }
            done.read_only.push(path.into());
        }
        Ok(())
    }

    /// Whether the options change how `unit` is stored, rather than just some of its values.
    fn converts(&self, unit: &UnitEntry) -> bool {
        self.target.is_some_and(|target| target != unit.head().target())
            || self.compression.is_some()
            || self.block_size.is_some()
            || self.strips.is_some()
            || self.new_types.is_some()
    }

    fn edits(&self, unit: &UnitEntry) -> bool {
        !self.edits.is_empty()
            && unit.head().items().any(|item| self.edits.contains_key(&(item.id, unit.language)))
    }

    /// `item` with its edit, if it has one.
    fn edited(&self, item: UnitItem, language: Option<Language>) -> UnitItem {
        match self.edits.get(&(item.id(), language)) {
            Some(value) => item.with_value(value.clone()),
            None => item,
        }
    }

    fn changes(&self, unit: &UnitEntry) -> bool {
        self.converts(unit) || self.edits(unit)
    }

    fn writer(&self, head: &UnitHead) -> UnitWriter {
        let mut unit = UnitWriter::like(head, self.target.unwrap_or(head.target())).threads(0);
        if let Some(compression) = self.compression {
            unit = unit.compression(compression);
        }
        if let Some(bytes) = self.block_size {
            unit = unit.block_size(bytes);
        }
        match self.strips {
            Some(true) => unit.strip(),
            Some(false) => unit.unstrip(),
            None => unit,
        }
    }
}

fn is_wrong_segment_mark(damage: &Damage) -> bool {
    matches!(damage.error.kind(), ErrorKind::ForeignSegment { .. })
}

/// A unit or a raw file, by its index in the table of contents.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum EntryIndex {
    Unit(usize),
    File(usize),
}

/// The state of a running rewrite.
struct RewriteJob<'a> {
    options: &'a Rewrite<'a>,
    source: &'a Arc<Source>,
    migration: Option<Migration>,
    /// The new id of each type that the migration has renamed so far.
    renamed_types: HashMap<TypeHash, TypeHash>,
    tally: Tally<'a>,
    done: Rewritten,
}

impl RewriteJob<'_> {
    fn verified_unit(&mut self, unit: usize) -> Result<VerifiedUnit, Error> {
        let lost = self.options.salvages.then_some(&mut self.done.lost);
        self.source.verified_unit(unit, &mut self.done.mended, lost)
    }

    /// The offset of an intact copy of a raw file. Returns `None` if there is none and salvage is
    /// allowed.
    fn intact_file_copy(&mut self, file: usize) -> Result<Option<u64>, Error> {
        match self.source.intact_file_copy(file, &mut self.done.mended) {
            Err(error) if self.options.salvages => {
                self.done.lost.push(error);
                Ok(None)
            }
            copy => copy.map(Some),
        }
    }

    /// The new bytes of a raw file, if it is a schema file that a migration replaces.
    fn replacement(&mut self, number: usize) -> Result<Option<Vec<u8>>, Error> {
        let file = &self.source.contents().files[number];
        let Rewrite { new_types, target, .. } = self.options;
        let is_value = Path::new(&file.name).extension().is_some_and(|it| it == "lip");
        if is_value && (target.is_some() || new_types.is_some()) {
            self.done.skipped.push(format!("{}: it is a raw file, and stays as it is", file.name));
        }
        let is_schema = |&copy: &u64| {
            let bytes = self.source.file_bytes(number, copy);
            bytes.is_ok_and(|bytes| SchemaFiles::read(bytes, file.size).is_some())
        };
        let is_replaced =
            |_: &_| SchemaFiles::has_schema_extension(file) && file.copies.iter().any(is_schema);
        new_types.as_ref().filter(is_replaced).map(|it| it.to_bytes()).transpose()
    }

    /// Applies all changes to a unit. The writer keeps its blocks in a temporary file beside
    /// `output`.
    fn changed_unit(
        &mut self,
        unit: usize,
        verified: &VerifiedUnit,
        output: &Path,
    ) -> Result<UnitWriter, Error> {
        let entry = &self.source.contents().units[unit];
        let share = entry.size() / entry.head().items().len().max(1) as u64;
        let mut reader = self.source.open_verified(unit, verified)?;
        let mut writer = self.options.writer(reader.head()).spool_beside(output)?;
        reader.copy_to(&mut writer, |item| {
            self.tally.add(share);
            self.changed_item(item, entry.language)
        })?;
        Ok(writer)
    }

    fn changed_item(
        &mut self,
        item: UnitItem,
        language: Option<Language>,
    ) -> Result<Option<UnitItem>, Error> {
        let id = item.id();
        if self.options.strips == Some(false) {
            item.value()?;
        }
        let item = self.options.edited(item, language);
        let item = match &mut self.migration {
            Some(migration) => migration.item(item)?,
            None => Some(item),
        };
        let new_type =
            item.as_ref().map(|it| it.id().type_hash()).filter(|&it| it != id.type_hash());
        if let Some(new_type) = new_type {
            self.renamed_types.insert(id.type_hash(), new_type);
        }
        if item.is_some() {
            self.done.item_count += 1;
        }
        Ok(item)
    }
}

impl Default for Rewrite<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Rewrite<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Rewrite");
        fields
            .field("target", &self.target)
            .field("edits", &self.edits.len())
            .finish_non_exhaustive()
    }
}
