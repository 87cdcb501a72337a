//! Opens an archive, and checks that its segments are complete and of one build.

use super::{
    Archive, ArchiveHeader, Contents, Extent, Joined, JoinedFile, OpenFiles, malformed, read_all,
};
use crate::{
    device::{Advice, Device, Folder, read_essential},
    limits::MAX_SEGMENTS,
};
use lip::{Error, ErrorKind};
use std::{cmp::Ordering, io, path::Path, sync::Arc};

/// Called with the error of a damaged segment. It returns `Ok` to go on opening the archive.
type OnDamage<'a> = &'a mut dyn FnMut(Error) -> Result<(), Error>;

impl Archive {
    /// Opens the archive at `path`, and the further segments beside it.
    ///
    /// # Errors
    /// If a segment cannot be read, has the wrong size or is of another build, or the header or
    /// contents are damaged.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_despite(path.as_ref(), &mut Err)
    }

    /// As [`open`](Self::open), but `on_damage` may accept a segment that is missing, of the wrong
    /// size or of another build. Entries must then be verified before they are trusted.
    #[doc(hidden)] // For `lip-pack` and `lip-tools`.
    pub fn open_despite(path: &Path, on_damage: OnDamage<'_>) -> Result<Self, Error> {
        let name = path.file_name().and_then(|name| name.to_str()).ok_or_else(|| {
            let error = io::Error::other("an archive needs a file name in UTF-8");
            Error::from(error).in_file(path.display())
        })?;
        let folder = Folder::local(path.parent().unwrap_or(path)).with_any_name();
        Self::open_segments(folder, name, on_damage)
    }

    /// Opens the archive that `folder` has under `name`.
    ///
    /// A folder that cannot block, as in a browser, returns
    /// [`WouldBlock`](io::ErrorKind::WouldBlock) for the files and bytes that it has not fetched
    /// yet. This function then requests all that it can at once, and fails with that error. Call it
    /// again when the bytes have arrived.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_in(folder: impl Into<Folder>, name: &str) -> Result<Self, Error> {
        Self::open_segments(folder.into(), name, &mut Err)
    }

    fn open_segments(folder: Folder, name: &str, on_damage: OnDamage<'_>) -> Result<Self, Error> {
        let files = OpenFiles::new(folder.clone(), MAX_SEGMENTS as usize);
        let name_of = |segment| ArchiveHeader::segment_name(name, segment);
        let path_of = |segment| folder.path_of(&name_of(segment));
        let first = files.open(name)?;
        let in_first = |error: Error| error.in_file(path_of(0));
        let header = read_header(&first).map_err(in_first)?;
        let stable_contents = read_stable_contents(header, &first).map_err(in_first)?;
        let known = stable_contents.as_ref();

        let sizes = header.segment_sizes(known.unwrap_or(&Contents::default()));
        let segments = sizes.iter().enumerate().filter(|&(_, &size)| size > 0);
        let checks = segments.map(|(segment, &size)| {
            let checked = files.open(&name_of(segment)).and_then(|file| {
                // In the stable layout, a wrong size most likely means a segment of another build.
                let is_foreign = segment > 0 && header.is_stable();
                check_size(&file, size).map_err(|error| match is_foreign {
                    true => ErrorKind::ForeignSegment { table: path_of(0) }.into(),
                    false => error,
                })
            });
            checked.map_err(|error| error.in_file(path_of(segment)))
        });
        report_failures(checks, on_damage)?;
        let extents = header.extents(known.unwrap_or(&Contents::default()));
        let member = |it: &Extent| JoinedFile {
            name: name_of(it.segment),
            bytes: it.bytes.clone(),
            offset: it.offset,
        };
        let device = match extents.len() {
            1 => first,
            _ => Arc::new(Joined::new(files, extents.iter().map(member).collect(), &first)),
        };
        let archive = Self::read(path_of(0), header, stable_contents, device)?;
        archive.check_marks(&extents, &path_of, on_damage).map(|()| archive)
    }

    /// Opens an archive whose segments follow each other on `device`. Errors call it `name`.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn from_device(name: &str, device: impl Device + 'static) -> Result<Self, Error> {
        let mut device: Arc<dyn Device> = Arc::new(device);
        let named = |error: Error| error.in_file(name);
        let header = read_header(&device).map_err(named)?;
        check_size(&device, header.size()).map_err(named)?;
        let stable_contents = read_stable_contents(header, &device).map_err(named)?;
        let extents = header.extents(stable_contents.as_ref().unwrap_or(&Contents::default()));
        if stable_contents.is_some() {
            // The table lies before the other segments, and not after them.
            let table_size = header.size() - header.contents().start;
            let member = |it: &Extent| JoinedFile {
                name: "all".into(),
                bytes: it.bytes.clone(),
                offset: if it.segment == 0 { it.offset } else { it.bytes.start + table_size },
            };
            let all = device.clone();
            let files = OpenFiles::new(Folder::new(name, move |_| Ok(all.clone())), 1);
            device = Arc::new(Joined::new(files, extents.iter().map(member).collect(), &device));
        }
        let archive = Self::read(name.into(), header, stable_contents, device)?;
        let path_of = |segment| ArchiveHeader::segment_name(name, segment);
        archive.check_marks(&extents, &path_of, &mut Err).map(|()| archive)
    }

    fn read(
        name: String,
        header: ArchiveHeader,
        known: Option<Contents>,
        device: Arc<dyn Device>,
    ) -> Result<Self, Error> {
        let contents = known.map_or_else(|| Contents::read(&*device, header.contents()), Ok);
        let contents = contents.and_then(|it| it.check_within(header.entries()).map(|()| it));
        let contents = contents.map_err(|error| error.in_file(&name))?;
        Ok(Self { name, header, contents, device })
    }

    fn check_marks(
        &self,
        extents: &[Extent],
        path_of: &dyn Fn(usize) -> String,
        on_damage: OnDamage<'_>,
    ) -> Result<(), Error> {
        let segment_at = |offset| {
            let extent = extents.get(extents.partition_point(|it| it.bytes.end <= offset));
            path_of(extent.map_or(0, |it| it.segment))
        };
        let checks = self.contents.marks.iter().map(|mark| {
            let checked = read_essential(&self.device, mark.bytes(), || {
                if mark.matches(&read_all(&self.device, mark.bytes())?) {
                    return Ok(());
                }
                let table = segment_at(self.header.contents().start);
                Err(ErrorKind::ForeignSegment { table }.into())
            });
            checked.map_err(|error| error.in_file(segment_at(mark.bytes().start)))
        });
        report_failures(checks, on_damage)
    }
}

/// Passes each failure to `on_damage`. A `WouldBlock` is returned only after all checks have run,
/// so that they all start their fetches.
fn report_failures(
    checks: impl Iterator<Item = Result<(), Error>>,
    on_damage: OnDamage<'_>,
) -> Result<(), Error> {
    let mut blocked = Ok(());
    for error in checks.filter_map(Result::err) {
        match error.kind() {
            ErrorKind::Io(cause) if cause.kind() == io::ErrorKind::WouldBlock => {
                blocked = Err(error)
            }
            _ => on_damage(error)?,
        }
    }
    blocked
}

fn read_header(device: &impl Device) -> Result<ArchiveHeader, Error> {
    let bytes = 0..device.size().min(ArchiveHeader::SIZE as u64);
    read_essential(device, bytes.clone(), || ArchiveHeader::parse(&read_all(device, bytes)?))
}

/// Reads the table of contents from the `first` segment, or returns `None` unless the layout is
/// stable.
fn read_stable_contents(
    header: ArchiveHeader,
    first: &impl Device,
) -> Result<Option<Contents>, Error> {
    if !header.is_stable() {
        return Ok(None);
    }
    let table = header.table_in_first_segment();
    check_size(first, first.size().max(table.end))?;
    let contents = Contents::read(first, table.clone())?;
    let sizes = &contents.stable_segments;
    let end = sizes.iter().try_fold(table.start, |end, &size| end.checked_add(size));
    if end != Some(header.contents().start) || sizes.len() as u64 >= MAX_SEGMENTS {
        return Err(malformed("the segments do not add up to the size of the archive"));
    }
    Ok(Some(contents))
}

/// Checks the size of `file`. If it is wrong, the device is advised of damage, since a cache may
/// have kept the size of a half-uploaded file.
fn check_size(file: &impl Device, expected: u64) -> Result<(), Error> {
    let found = file.size();
    let error = match found.cmp(&expected) {
        Ordering::Less => ErrorKind::Truncated { expected, found },
        Ordering::Equal => return Ok(()),
        Ordering::Greater => ErrorKind::TrailingBytes { expected, found },
    };
    file.advise(0..1, Advice::Damaged);
    Err(error.into())
}
