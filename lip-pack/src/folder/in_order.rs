//! Packs a loose folder into an archive or a patch, in the order of its files.

use super::{
    PackNotes, PackOptions, PackWarning, base::Base, check_output_is_not_input, dangling::ids_of,
    graph::DependencyGraph, input::InputFolder, needs::Dependencies, planned::bucket_of,
};
use crate::{ArchiveOptions, ArchiveWriter, Dangling, PackError, Regions, tally::Tally};
use lip::{Compression, ItemId};
use lip_stream::{
    Archive,
    archive::{ArchiveHeader, Contents, LoadList},
};
use std::{collections::HashSet, fmt, path::Path};

/// A patch may delete this many assets without a warning, however small its base is.
const MAX_UNREMARKED_DELETIONS: usize = 10;

/// Checks the units of a folder, and packs them with its raw files and load lists, in the order of
/// their paths. The same folder gives the same archive.
///
/// ```
/// use lip_pack::FolderPacker;
/// use lip_stream::Archive;
///
/// # let folder = tempfile::tempdir()?;
/// # let [assets, game] = ["assets", "game.lipa"].map(|name| folder.path().join(name));
/// # std::fs::create_dir(&assets)?;
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("levels/quarry", &lip::Block::<16>::from([7; 100]))?;
/// # unit.save(assets.join("quarry.lip"))?;
/// # let patch = folder.path().join("patch1.lipa");
/// FolderPacker::new().pack(&assets, &game)?;
///
/// // A patch holds only what has changed or gone since its base.
/// std::fs::write(assets.join("credits.txt"), "Thank you for playing")?;
/// let packed = FolderPacker::new().base(&Archive::open(&game)?).pack(&assets, &patch)?;
/// assert_eq!((packed.contents.units.len(), packed.contents.files.len()), (0, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct FolderPacker<'a> {
    sizes: ArchiveOptions,
    compression: Option<Compression>,
    options: PackOptions<'a>,
    base: Vec<&'a Archive>,
    previous: Option<&'a Archive>,
    lists: ListSource<'a>,
    allows_dangling: bool,
    keeps_missing: bool,
    progress: &'a (dyn Fn(f64) + Sync),
}

/// What gets a load list.
#[derive(Clone, Debug)]
enum ListSource<'a> {
    Roots(Vec<String>),
    Regions(&'a Regions),
}

/// An archive that a [`FolderPacker`] has written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackedFolder {
    /// The archive's header, with its sizes.
    pub header: ArchiveHeader,
    /// The archive's table of contents.
    pub contents: Contents,
    /// The dangling references that were allowed.
    pub dangling: Dangling,
    /// What was left out, and what may be a mistake.
    pub notes: PackNotes,
}

impl<'a> FolderPacker<'a> {
    /// A packer that makes a load list for each item that needs others and that no `Ref` names.
    pub fn new() -> Self {
        Self {
            sizes: ArchiveOptions::default(),
            compression: None,
            options: PackOptions::new(),
            base: Vec::new(),
            previous: None,
            lists: ListSource::Roots(Vec::new()),
            allows_dangling: false,
            keeps_missing: false,
            progress: &|_| (),
        }
    }

    /// Sets the sizes of sectors and segments.
    pub fn archive_options(self, options: ArchiveOptions) -> Self {
        Self { sizes: options, ..self }
    }

    /// Sets which files are packed, and in which form.
    pub fn options(self, options: PackOptions<'a>) -> Self {
        Self { options, ..self }
    }

    /// Keeps the unchanged segments of this earlier build as they are, if it has the [stable
    /// layout](ArchiveOptions::stable). The new archive then gets the same layout, sector size and
    /// segment size.
    pub fn previous(self, archive: &'a Archive) -> Self {
        Self { previous: Some(archive), ..self }
    }

    /// Recompresses all units with `compression`, on all cores. By default, each unit keeps its
    /// own.
    pub fn compression(self, compression: Compression) -> Self {
        Self { compression: Some(compression), ..self }
    }

    /// Makes a patch that holds only what differs from `archive`. Call it again for each earlier
    /// patch, in order.
    ///
    /// The folder must hold the whole game, since the patch deletes whatever the folder lacks.
    /// Unless you give roots or regions, the patch updates the load lists that the base has.
    pub fn base(mut self, archive: &'a Archive) -> Self {
        self.base.push(archive);
        self
    }

    /// Makes a patch that deletes nothing and replaces no load list, so that the folder may hold only
    /// the files that have changed.
    pub fn keep_missing(self) -> Self {
        Self { keeps_missing: true, ..self }
    }

    /// Makes load lists only for the items with these names. An empty list keeps the default.
    pub fn roots(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { lists: ListSource::Roots(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Makes the load lists for `regions`, in place of any roots.
    pub fn regions(self, regions: &'a Regions) -> Self {
        Self { lists: ListSource::Regions(regions), ..self }
    }

    /// Accepts references to items that the folder lacks. For a DLC, see [`PackOptions::dlc_of`].
    pub fn allow_dangling(self) -> Self {
        Self { allows_dangling: true, ..self }
    }

    /// Sets a callback that gets the share of the work that is done, from 0 to 1.
    pub fn on_progress(self, progress: &'a (dyn Fn(f64) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// Packs `folder` into `archive`.
    ///
    /// # Errors
    /// If a file is damaged or cannot be read, two different assets have one name, a reference
    /// dangles, a root is unknown, or the archive is an input or cannot be written. Any old archive
    /// is then unchanged.
    pub fn pack(
        &self,
        folder: impl AsRef<Path>,
        archive: impl AsRef<Path>,
    ) -> Result<PackedFolder, PackError> {
        let (folder, archive) = (folder.as_ref(), archive.as_ref());
        let earlier = [&self.options.game[..], &self.base].concat();
        check_output_is_not_input(&earlier, archive)?;
        if let ListSource::Regions(regions) = self.lists {
            regions.check()?;
        }
        let mut out = ArchiveWriter::create(archive, self.sizes.or_like(self.previous))?;
        if let Some(previous) = self.previous {
            out.set_previous(previous);
        }
        self.base.iter().for_each(|base| out.add_base(base));
        let source = InputFolder::scan(folder, archive, &self.options, self.compression)?;
        let base = Base::of(self.base.clone(), &source)?;
        // What the folder's references may lead to, besides the folder.
        let game = if self.keeps_missing { &earlier } else { &self.options.game };
        let game = Base::of(game.clone(), &source)?;

        let changes = base.changes(&source.contents.units);
        let (needs, dangling) = self.add_entries(&source, &changes, (&base, &game), &mut out)?;
        let dangling = dangling.refuse_unless_allowed(
            self.allows_dangling,
            &source.contents,
            &earlier,
            archive,
        )?;
        if self.keeps_missing {
            base.copy_hidden_languages(&source, &changes, &mut out)?;
        } else {
            base.delete_the_rest(&source.contents, &mut out);
        }
        let roots: &mut dyn Iterator<Item = _> = match &self.lists {
            ListSource::Roots(names) => &mut names.iter(),
            ListSource::Regions(regions) => &mut regions.regions.iter().flat_map(|it| &it.roots),
        };
        let mut graph = DependencyGraph::with_game(&source.contents.units, &needs, &game, roots)?;
        for mut list in self.needed_lists(&mut graph, &base, &changes)? {
            if source.strips_all()
                && matches!(self.lists, ListSource::Roots(_))
                && is_named_for_its_roots(&list)
            {
                list.name.clear();
            }
            let items = std::mem::take(&mut list.items);
            let units: Vec<_> = items.iter().flat_map(|item| out.units_with(item.id)).collect();
            out.add_list(list, &items, &units);
        }
        let mut notes = source.notes.clone();
        notes.warnings.extend(graph.warnings());
        let previous = self.previous.map_or(&[][..], |archive| &archive.contents().units);
        let was_planned = previous.first().is_some_and(|unit| bucket_of(&unit.name).is_some());
        if was_planned {
            notes.warnings.push(PackWarning::PlanDropped);
        }
        let (header, contents) = out.finish()?;
        let deleted = contents.deleted_items.len() + contents.deleted_files.len();
        if deleted > MAX_UNREMARKED_DELETIONS.max(base.asset_count() / 2) {
            notes.warnings.push(PackWarning::DeletesMost);
        }
        Ok(PackedFolder { header, contents, dangling, notes })
    }

    /// Checks all of `source`, and adds its `changes` and the raw files that the base lacks.
    fn add_entries(
        &self,
        source: &InputFolder<'_>,
        changes: &[HashSet<ItemId>],
        (base, game): (&Base<'_>, &Base<'_>),
        out: &mut ArchiveWriter,
    ) -> Result<(Dependencies, Dangling), PackError> {
        let tally = Tally::new(source.contents.stored_size(), self.progress);
        let (mut needs, mut dangling) = (Dependencies::default(), Dangling::default());
        let mut ids = ids_of(&source.contents);
        ids.extend(game.ids());
        for (unit, changes) in source.contents.units.iter().zip(changes) {
            let mut reader = source.open(unit)?;
            needs.read(&mut reader, |item| dangling.check(&unit.name, item, &ids))?;
            if changes.is_empty() && !base.is_empty() {
                // The base already has every item of this unit.
            } else if changes.len() == reader.item_count() && !source.reshapes(unit) {
                out.add_unit(&unit.name, unit.language, source.bytes(unit)?, unit.size())?;
            } else {
                let part = source.rewrite(&mut reader, |id| changes.contains(&id))?;
                out.add_unit(&unit.name, unit.language, &part[..], part.len() as u64)?;
            }
            tally.add(unit.size());
        }
        for file in &source.contents.files {
            if !base.has_file(file, source)? {
                out.add_file(&file.name, source.open_file(file)?)?;
            }
            tally.add(file.size);
        }
        Ok((needs, dangling))
    }

    /// The load lists to write. A patch gets only the lists that differ from its base's.
    fn needed_lists(
        &self,
        graph: &mut DependencyGraph<'_>,
        base: &Base<'_>,
        changes: &[HashSet<ItemId>],
    ) -> Result<Vec<LoadList>, PackError> {
        let mut lists = match &self.lists {
            ListSource::Regions(regions) => graph.region_lists(regions)?,
            ListSource::Roots(roots) if roots.is_empty() && !base.is_empty() => {
                self.lists_like(base, graph, changes.iter().flatten().copied().collect())
            }
            ListSource::Roots(roots) => graph.lists(roots)?,
        };
        let stays = |list: &LoadList| self.keeps_missing && base.has_list_named(list.name_hash);
        lists.retain(|list| !stays(list) && !base.has_list(list));
        Ok(lists)
    }

    /// Makes the lists of `base` again for this build. `changed` items also get default lists,
    /// unless the base has regions and the folder holds the whole game.
    fn lists_like(
        &self,
        base: &Base<'_>,
        graph: &mut DependencyGraph<'_>,
        changed: HashSet<ItemId>,
    ) -> Vec<LoadList> {
        let has_regions = !base.lists().all(is_named_for_its_roots);
        if has_regions && !self.keeps_missing {
            return base.lists().filter_map(|list| graph.renewed(list)).collect();
        }
        let others = base.lists().filter(|list| !graph.is_default_list(list));
        let mut lists: Vec<_> = others.filter_map(|list| graph.renewed(list)).collect();
        let renewed: HashSet<_> = lists.iter().map(|list| list.name_hash).collect();
        lists.extend(graph.default_lists(|id| {
            let name = id.name_hash();
            !renewed.contains(&name) && (base.has_list_named(name) || changed.contains(&id))
        }));
        lists
    }
}

fn is_named_for_its_roots(list: &LoadList) -> bool {
    list.roots.iter().all(|root| root.name_hash() == list.name_hash)
}

impl Default for FolderPacker<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for FolderPacker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("FolderPacker");
        fields.field("base", &self.base).field("lists", &self.lists).finish_non_exhaustive()
    }
}
