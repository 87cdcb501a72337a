//! Mounts: the archives and loose folders that a loader finds items in.

mod absence;
mod affected;
mod catalog;
mod head_read;
mod install;
mod list;
mod raw;
mod raw_reader;
mod stack;
mod suggestion;
mod unit;

pub use raw::RawFile;
pub use raw_reader::RawReader;
pub use stack::MountId;

pub(crate) use affected::Affected;
pub(crate) use head_read::{HeadRead, HeadReadOutput};
pub(crate) use install::Installed;
pub(crate) use list::ListCursor;
pub(crate) use stack::Mounts;
pub(crate) use suggestion::Suggestion;
pub(crate) use unit::{ByteSource, ItemCopy, MountedUnit};

use crate::{
    Archive,
    archive::{
        BuildId, Contents, FolderScan, Joined, JoinedFile, OpenFiles, is_absent, read_index,
    },
    device::{Device, Folder, Forbidden, MemoryDevice},
    drive::SimulatedDrive,
};
use catalog::Catalog;
use lip::{Error, ErrorKind};
use std::{fmt, io, path::Path, sync::Arc};

/// Loose files are given offsets at multiples of this, as they would be on a disc.
const LOOSE_ALIGNMENT: u64 = 2048;

/// An archive or a loose folder, ready for [`Loader::mount`](crate::Loader::mount).
///
/// Creating a mount blocks while its table of contents is read. This can be done on any thread.
///
/// ```
/// use lip_stream::Mount;
///
/// # #[derive(lip::Lip)]
/// # #[lip(item)]
/// # #[lip(name = "MonsterOfMountExample")] // Doctests share one registry of types.
/// # #[repr(C)]
/// # struct Monster { health: u32 }
/// # let (game_folder, mod_folder) = (tempfile::tempdir()?, tempfile::tempdir()?);
/// # for (folder, health) in [(&game_folder, 80), (&mod_folder, 500)] {
/// #     let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// #     unit.add("troll", &Monster { health })?;
/// #     unit.save(folder.path().join("monsters.lip"))?;
/// # }
/// # let mut loader = lip_stream::Loader::new(lip::Storage::with_capacity(1 << 20))?;
/// // The troll has 80 health in the game, and 500 in a mod. The higher priority wins.
/// loader.mount(Mount::open(&mod_folder)?.priority(1));
/// loader.mount(Mount::open(&game_folder)?);
///
/// let troll = loader.load::<Monster>("troll");
/// loader.wait(&troll)?;
/// assert_eq!(loader.get(&troll).unwrap().health, 500);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Mount {
    catalog: Catalog,
    device: Arc<dyn Device>,
    /// The files of a loose folder.
    folder: Option<Arc<OpenFiles>>,
    /// Whether `device` has been wrapped in another.
    is_wrapped: bool,
    priority: i32,
    /// The build id, if the mount is an archive.
    build: Option<BuildId>,
    /// The build ids of the bases, if the mount is a patch.
    bases: Vec<BuildId>,
    problems: Vec<Error>,
}

impl Mount {
    /// The archive or the loose folder at `path`.
    ///
    /// # Errors
    /// As for [`Archive::open`] or [`FolderScan::cached`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if !path.is_dir() {
            let is_unit = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("lip"));
            return Archive::open(path).map(Self::from).map_err(|error| match error.kind() {
                ErrorKind::NotAnArchive if is_unit => {
                    let advice = "a unit cannot be mounted: mount its folder, or an archive";
                    Error::from(io::Error::new(io::ErrorKind::InvalidInput, advice))
                        .in_file(path.display())
                }
                _ => error,
            });
        }
        let (folder, scan) = (Folder::local(path), FolderScan::cached(path)?);
        let like = scan.contents.units.first().and_then(|unit| folder.open(&unit.name).ok());
        let mut mount = Self::loose(folder, scan.contents, like)?;
        mount.problems.splice(..0, scan.problems);
        Ok(mount)
    }

    fn new(catalog: Catalog, device: Arc<dyn Device>) -> Self {
        Self {
            catalog,
            device,
            folder: None,
            is_wrapped: false,
            priority: 0,
            build: None,
            bases: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// A loose folder that cannot be listed, such as one on a server.
    ///
    /// The mount has the items in the folder's index, if there is one. Any other item is looked for
    /// in `<name>.lip`. A server may answer 403 for an index that does not exist, so that answer is
    /// not an error here, but is listed in [`problems`](Self::problems).
    ///
    /// # Errors
    /// If there is an index, and it cannot be read.
    pub fn indexed(folder: impl Into<Folder>) -> Result<Self, Error> {
        let folder = folder.into();
        match read_index(&folder) {
            Ok((contents, index)) => Self::loose(folder, contents, Some(index)),
            Err(error) if is_absent(&error) => Self::loose(folder, Contents::default(), None),
            Err(error) if Forbidden::is(&error) => Ok(Self {
                problems: vec![error],
                ..Self::loose(folder, Contents::default(), None)?
            }),
            Err(error) => Err(error),
        }
    }

    /// One unit in memory, whose head is `head`.
    #[cfg(feature = "live")]
    pub(crate) fn of_unit(name: &str, head: lip::UnitHead, unit: Vec<u8>) -> Self {
        let mut contents = Contents::default();
        contents.units.push(crate::archive::UnitEntry::whole(name, None, head));
        let catalog = Catalog::new("", contents);
        Self::new(catalog, Arc::new(MemoryDevice::new(unit)))
    }

    /// Lays the files out one after another, so that the folder is read as an archive is.
    fn loose(
        folder: Folder,
        mut contents: Contents,
        like: Option<Arc<dyn Device>>,
    ) -> Result<Self, Error> {
        let units = contents.units.iter_mut().map(|it| (it.size(), &it.name, &mut it.copies));
        let files = contents.files.iter_mut().map(|it| (it.size, &it.name, &mut it.copies));
        let mut members = Vec::new();
        let mut start = 0_u64;
        for (size, name, copies) in units.chain(files) {
            let end =
                start.checked_add(size).filter(|&end| end < u64::MAX / 2).ok_or_else(|| {
                    let what = "the files are too large";
                    Error::from(ErrorKind::MalformedContents { what }).in_file(folder.location())
                })?;
            *copies = vec![start];
            members.push(JoinedFile { name: name.clone(), bytes: start..end, offset: 0 });
            start = end.next_multiple_of(LOOSE_ALIGNMENT);
        }
        let like = like.unwrap_or_else(|| Arc::new(MemoryDevice::new([])));
        let catalog = Catalog::new(folder.location(), contents);
        let files = OpenFiles::of_loose_folder(folder);
        let device = Arc::new(Joined::new(files.clone(), members, &like).without_gaps());
        Ok(Self {
            folder: Some(files),
            problems: catalog.conflicts(),
            ..Self::new(catalog, device)
        })
    }

    /// A job that reads the head of the file `name`, if this is a loose folder. `id` is this
    /// mount's id.
    fn head_read_for_file(&self, id: MountId, name: &str) -> Option<HeadRead> {
        Some(HeadRead::loose(
            id,
            self.folder.clone()?,
            name,
            self.catalog.unit_named(name).cloned(),
        ))
    }

    /// The items that the mount has or deletes.
    pub(crate) fn affected(&self) -> Affected {
        let deleted = self.catalog.deleted.iter().map(|&(id, _)| id);
        Affected::new(self.catalog.units().cloned().collect(), deleted.collect())
    }

    pub(crate) fn heads(&self) -> impl Iterator<Item = &lip::UnitHead> {
        self.catalog.units().map(|unit| unit.entry.head())
    }

    pub(crate) fn has_lists(&self) -> bool {
        !self.catalog.lists.is_empty()
    }

    /// Sets the mount's priority, which is 0 by default. Its items override those of mounts with a
    /// lower priority. If two mounts have the same priority, the one mounted later wins.
    #[must_use]
    pub fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Wraps the mount's device in another. `wrap` gets a device that has all the mount's bytes end
    /// to end.
    #[must_use]
    pub fn through<D: Device + 'static>(self, wrap: impl FnOnce(Arc<dyn Device>) -> D) -> Self {
        Self { device: Arc::new(wrap(self.device)), is_wrapped: true, ..self }
    }

    /// Places the mount on a simulated drive, after whatever is there already.
    ///
    /// # Errors
    /// If the disc has no room for it.
    pub fn on_drive(self, drive: &SimulatedDrive) -> io::Result<Self> {
        Ok(Self { device: Arc::new(drive.place(self.device)?), is_wrapped: true, ..self })
    }

    /// An error for each loose file that was skipped because it could not be read, and for each
    /// file that has a different version of an item than another file.
    #[must_use]
    pub fn problems(&self) -> &[Error] {
        &self.problems
    }
}

impl From<Archive> for Mount {
    fn from(archive: Archive) -> Self {
        let (name, contents, device) = archive.into_parts();
        let (build, bases) = (Some(contents.build_id()), contents.bases().into());
        Self { build, bases, ..Self::new(Catalog::new(&name, contents), device) }
    }
}

impl fmt::Debug for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mount")
            .field("location", &self.catalog.location)
            .field("priority", &self.priority)
            .finish_non_exhaustive()
    }
}
