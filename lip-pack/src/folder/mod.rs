//! From a loose folder to an archive, a patch, or an index with load lists.

mod base;
mod dangling;
mod graph;
mod index;
mod needs;
mod planned;

pub use dangling::{Dangling, DanglingReference};
pub use index::{IndexedFolder, index_folder};
pub use planned::{PackPhase, Packed, Packer};

use crate::{ArchiveOptions, ArchiveWriter, PackError, Regions};
use base::Base;
use graph::Graph;
use lip::{Error, UnitWriter, value::UnitReader};
use lip_stream::{Archive, ArchiveHeader, Contents, FolderScan, UnitEntry};
use needs::Needs;
use std::{fs::File, io, path::Path};

/// What [`pack_folder`] makes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PackOptions {
    /// How the archive is cut up.
    pub archive: ArchiveOptions,
    /// An archive and then its patches. With any, only what differs from them is packed.
    pub base: Vec<Archive>,
    /// The names of the items that get a load list. With none, every item gets one that needs
    /// others and that no `Ref` names.
    pub roots: Vec<String>,
    /// With these, the load lists are those of the regions, in place of those of `roots`.
    pub regions: Option<Regions>,
}

/// An archive that [`pack_folder`] has written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackedFolder {
    /// Its sizes.
    pub header: ArchiveHeader,
    /// What it holds.
    pub contents: Contents,
    /// The references that only another mount can satisfy, as those of an add-on to its game.
    pub dangling: Dangling,
}

/// Checks the units of `folder`, and packs them with its raw files and load lists, in the order of
/// their paths. `progress` hears the bytes that are done, and of how many.
///
/// # Errors
/// If a file is damaged or cannot be read, one name has two contents, a root is unknown, or the
/// archive cannot be written. An old one then stays as it was.
pub fn pack_folder(
    folder: impl AsRef<Path>,
    archive: impl AsRef<Path>,
    options: &PackOptions,
    mut progress: impl FnMut(u64, u64),
) -> Result<PackedFolder, PackError> {
    let (folder, archive) = (folder.as_ref(), archive.as_ref());
    options.regions.iter().try_for_each(Regions::check)?;
    let contents = scan(folder, archive)?;
    let sizes = contents.units.iter().map(UnitEntry::size);
    let (mut done, total) = (0, sizes.chain(contents.files.iter().map(|file| file.size)).sum());
    let mut advance = |bytes| {
        done += bytes;
        progress(done, total);
    };

    let (mut out, base) =
        (ArchiveWriter::create(archive, options.archive)?, Base::of(&options.base));
    let (mut needs, mut dangling) = (Needs::default(), Dangling::default());
    let ids = dangling::ids_of(&contents.units);
    for unit in &contents.units {
        let path = folder.join(&unit.name);
        needs.read(&path, |item| dangling.check(unit, item, &ids))?;
        add_changed(&mut out, &base, unit, &path)?;
        advance(unit.size());
    }
    for file in &contents.files {
        let path = folder.join(&file.name);
        if !base.has_file(file, || open(&path))? {
            out.add_file(&file.name, open(&path)?)?;
        }
        advance(file.size);
    }
    base.delete_the_rest(&contents, &mut out);
    let graph = Graph::new(&contents.units, &needs);
    let of_regions = options.regions.as_ref().map(|regions| graph.region_lists(regions));
    for mut list in of_regions.unwrap_or_else(|| graph.lists(&options.roots))? {
        if !base.has_list(&list) {
            let items = std::mem::take(&mut list.items);
            let units: Vec<_> = items.iter().flat_map(|item| out.units_with(item.id)).collect();
            out.add_list(list, &items, &units);
        }
    }
    dangling.name_targets(&contents, &options.base, archive);
    let (header, contents) = out.finish()?;
    Ok(PackedFolder { header, contents, dangling })
}

/// All of `folder` that is to go into `archive`.
fn scan(folder: &Path, archive: &Path) -> Result<Contents, PackError> {
    let mut contents = whole(FolderScan::fresh(folder)?)?.contents;
    let is_output = |name: &String| is_part_of(archive, &folder.join(name));
    let mut names =
        contents.units.iter().map(|it| &it.name).chain(contents.files.iter().map(|it| &it.name));
    if names.any(is_output) && Archive::open(archive).is_err() {
        let error = io::Error::other("the output is one of the files to pack: choose another");
        return Err(Error::from(error).in_file(archive.display()).into());
    }
    contents.files.retain(|file| !is_output(&file.name));
    crate::archive::check_agreement(&contents.units).map(|()| contents)
}

/// Adds those items of `unit` that `base` does not have.
fn add_changed(
    out: &mut ArchiveWriter,
    base: &Base<'_>,
    unit: &UnitEntry,
    path: &Path,
) -> Result<(), PackError> {
    let unchanged = base.unchanged_items(unit);
    if unchanged.is_empty() && (base.is_empty() || unit.head().items().len() > 0) {
        out.add_unit(&unit.name, unit.language, open(path)?, unit.size())?;
    } else if unchanged.len() < unit.head().items().len() {
        let mut whole = UnitReader::open(path)?;
        let mut part = UnitWriter::like(whole.head(), whole.head().target());
        whole
            .copy_to(&mut part, |item| Ok(Some(item).filter(|it| !unchanged.contains(&it.id()))))?;
        let part = part.into_bytes()?;
        out.add_unit(&unit.name, unit.language, &part[..], part.len() as u64)?;
    }
    Ok(())
}

/// A scan that has left nothing out.
fn whole(mut scan: FolderScan) -> Result<FolderScan, Error> {
    let first = scan.problems.drain(..).next();
    first.map_or(Ok(scan), Err)
}

fn open(path: &Path) -> Result<File, Error> {
    File::open(path).map_err(|error| Error::from(error).in_file(path.display()))
}

/// Whether `file` is a segment of an earlier `archive`, which has been packed into its own folder.
fn is_part_of(archive: &Path, file: &Path) -> bool {
    let is_numbered =
        file.extension().is_some_and(|it| it.to_string_lossy().parse::<u16>().is_ok());
    let names = [Some(file.into()), is_numbered.then(|| file.with_extension(""))];
    let mut namesakes =
        names.into_iter().flatten().filter(|it| it.file_name() == archive.file_name());
    namesakes.any(|it| it.canonicalize().is_ok_and(|it| archive.canonicalize().ok() == Some(it)))
}
