//! From a loose folder to an archive in the order of its files, or to a patch.

use super::{
    bad_output, base::Base, blocks_like, dangling::ids_of, graph::Graph, is_part_of, needs::Needs,
    open, scan, stored_size,
};
use crate::{ArchiveOptions, ArchiveWriter, Dangling, PackError, Regions, tally::Tally};
use lip::{Compression, UnitWriter, value::UnitReader};
use lip_stream::{
    Archive,
    archive::{ArchiveHeader, Contents, UnitEntry},
};
use std::{fmt, path::Path};

/// Checks the units of a folder, and packs them with its raw files and load lists, in the order of
/// their paths. The same folder gives the same archive.
///
/// ```no_run
/// use lip_pack::FolderPacker;
/// use lip_stream::Archive;
///
/// FolderPacker::new().pack("assets", "game.lipa")?;
///
/// // Later: only what has changed or gone since
/// let shipped = Archive::open("game.lipa")?;
/// FolderPacker::new().base(&shipped).pack("assets", "patch1.lipa")?;
/// # Ok::<(), lip_pack::PackError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct FolderPacker<'a> {
    sizes: ArchiveOptions,
    compression: Option<Compression>,
    base: Vec<&'a Archive>,
    lists: Lists<'a>,
    allows_dangling: bool,
    keeps_missing: bool,
    progress: &'a (dyn Fn(f64) + Sync),
}

/// What gets a load list.
#[derive(Clone, Debug)]
enum Lists<'a> {
    Roots(Vec<String>),
    Regions(&'a Regions),
}

/// An archive that a [`FolderPacker`] has written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackedFolder {
    /// Its sizes.
    pub header: ArchiveHeader,
    /// What it holds.
    pub contents: Contents,
    /// The dangling references that were allowed.
    pub dangling: Dangling,
}

impl<'a> FolderPacker<'a> {
    /// A packer that makes a load list for each item that needs others and that no `Ref` names.
    pub fn new() -> Self {
        Self {
            sizes: ArchiveOptions::default(),
            compression: None,
            base: Vec::new(),
            lists: Lists::Roots(Vec::new()),
            allows_dangling: false,
            keeps_missing: false,
            progress: &|_| (),
        }
    }

    /// Sets the sizes of sectors and segments.
    pub fn archive_options(self, options: ArchiveOptions) -> Self {
        Self { sizes: options, ..self }
    }

    /// Compresses all units this way, on all cores. Otherwise each stays as it is.
    pub fn compression(self, compression: Compression) -> Self {
        Self { compression: Some(compression), ..self }
    }

    /// Makes a patch, of what differs from this archive. Call it again for each earlier patch, in
    /// order. The folder must hold the whole game, since the patch deletes what it lacks.
    pub fn base(mut self, archive: &'a Archive) -> Self {
        self.base.push(archive);
        self
    }

    /// Makes a patch that deletes nothing and replaces no load list, so that the folder may hold only
    /// the files that have changed.
    pub fn keep_missing(self) -> Self {
        Self { keeps_missing: true, ..self }
    }

    /// Makes the load lists for the items with these names, if there are any.
    pub fn roots(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { lists: Lists::Roots(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Makes the load lists for `regions`, in place of any roots.
    pub fn regions(self, regions: &'a Regions) -> Self {
        Self { lists: Lists::Regions(regions), ..self }
    }

    /// Accepts references to items that the folder lacks, as an add-on has to those of its game.
    pub fn allow_dangling(self) -> Self {
        Self { allows_dangling: true, ..self }
    }

    /// Has `progress` called with the share of the work that is done, which rises to 1.
    pub fn on_progress(self, progress: &'a (dyn Fn(f64) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// Packs `folder` into `archive`.
    ///
    /// # Errors
    /// If a file is damaged or cannot be read, one name has two contents, a reference dangles, a root
    /// is unknown, or the archive is an input or cannot be written. An old one then stays as it was.
    pub fn pack(
        &self,
        folder: impl AsRef<Path>,
        archive: impl AsRef<Path>,
    ) -> Result<PackedFolder, PackError> {
        let (folder, archive) = (folder.as_ref(), archive.as_ref());
        if self.base.iter().any(|base| is_part_of(Path::new(base.name()), archive)) {
            return Err(bad_output(archive, "a base of the patch"));
        }
        if let Lists::Regions(regions) = self.lists {
            regions.check()?;
        }
        let source = scan(folder, archive)?;
        let (mut out, base) = (ArchiveWriter::create(archive, self.sizes)?, Base::of(&self.base));
        let (needs, dangling) = self.add_entries(folder, &source, &base, &mut out)?;
        let dangling = dangling.judge(self.allows_dangling, &source, &self.base, archive)?;
        if !self.keeps_missing {
            base.delete_the_rest(&source, &mut out);
        }
        self.add_lists(&Graph::new(&source.units, &needs), &base, &mut out)?;
        let (header, contents) = out.finish()?;
        Ok(PackedFolder { header, contents, dangling })
    }

    fn add_entries(
        &self,
        folder: &Path,
        source: &Contents,
        base: &Base<'_>,
        out: &mut ArchiveWriter,
    ) -> Result<(Needs, Dangling), PackError> {
        let tally = Tally::new(stored_size(source), self.progress);
        let (mut needs, mut dangling, mut ids) =
            (Needs::default(), Dangling::default(), ids_of(source));
        ids.extend(base.ids().filter(|_| self.keeps_missing));
        for unit in &source.units {
            let path = folder.join(&unit.name);
            needs.read(&path, |item| dangling.check(unit, item, &ids))?;
            add_changed(out, base, unit, &path, self.compression)?;
            tally.add(unit.size());
        }
        for file in &source.files {
            let path = folder.join(&file.name);
            if !base.has_file(file, || open(&path))? {
                out.add_file(&file.name, open(&path)?)?;
            }
            tally.add(file.size);
        }
        Ok((needs, dangling))
    }

    fn add_lists(
        &self,
        graph: &Graph<'_>,
        base: &Base<'_>,
        out: &mut ArchiveWriter,
    ) -> Result<(), PackError> {
        let lists = match &self.lists {
            Lists::Roots(roots) => graph.lists(roots)?,
            Lists::Regions(regions) => graph.region_lists(regions)?,
        };
        for mut list in lists {
            // A part of a game gives only a part of a list.
            let stays = self.keeps_missing && base.has_list_named(list.name_hash);
            if !stays && !base.has_list(&list) {
                let items = std::mem::take(&mut list.items);
                let units: Vec<_> = items.iter().flat_map(|item| out.units_with(item.id)).collect();
                out.add_list(list, &items, &units);
            }
        }
        Ok(())
    }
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

/// Adds those items of `unit` that `base` does not have.
fn add_changed(
    out: &mut ArchiveWriter,
    base: &Base<'_>,
    unit: &UnitEntry,
    path: &Path,
    compression: Option<Compression>,
) -> Result<(), PackError> {
    let (head, unchanged) = (unit.head(), base.unchanged_items(unit));
    if !base.is_empty() && unchanged.len() == head.items().len() {
        return Ok(());
    }
    if unchanged.is_empty() && compression.is_none() {
        out.add_unit(&unit.name, unit.language, open(path)?, unit.size())?;
    } else {
        let mut whole = UnitReader::open(path)?;
        let part = UnitWriter::like(whole.head(), whole.head().target()).threads(0);
        let mut part = blocks_like(part, whole.head(), compression);
        whole
            .copy_to(&mut part, |item| Ok(Some(item).filter(|it| !unchanged.contains(&it.id()))))?;
        let part = part.into_bytes()?;
        out.add_unit(&unit.name, unit.language, &part[..], part.len() as u64)?;
    }
    Ok(())
}
