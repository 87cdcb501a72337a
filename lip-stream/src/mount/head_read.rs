//! Reads a unit's head from the file itself, when the table of contents is stale or lacks the
//! schema.

use super::{ByteSource, MountId, MountedUnit};
use crate::archive::{
    FileEntry, Joined, JoinedFile, OpenFiles, UnitEntry, has_extension, is_absent, is_left_out,
    language_file, read_head,
};
use crate::device::Forbidden;
use lip::{Error, Language, UnitHead, storage::Parts};
use std::{
    sync::Arc,
    time::{SystemTime, UNIX_EPOCH},
};

/// A job that reads a head. It blocks on a device, so it must not run on the game's thread.
pub(crate) struct HeadRead {
    mount: MountId,
    target: HeadReadTarget,
}

enum HeadReadTarget {
    /// A loose file that may have been added, changed or removed.
    Loose { files: Arc<OpenFiles>, name: String, known: Option<Arc<MountedUnit>> },
    /// A unit whose schema would explain an error.
    Archived { bytes: ByteSource, known: Arc<MountedUnit> },
}

/// What a [`HeadRead`] has found.
pub(crate) struct HeadReadOutput {
    pub(super) mount: MountId,
    /// The files to put in the catalog, by name.
    pub(super) files: Vec<(String, FoundFile)>,
    /// Whether any unit's items differ from those in the catalog.
    pub(crate) changed: bool,
    /// Whether a server has answered 403 for a unit that no index has.
    pub(super) was_forbidden: bool,
}

pub(super) enum FoundFile {
    Nothing,
    Unit(Arc<MountedUnit>),
    Raw(FileEntry),
}

impl HeadRead {
    pub(super) fn loose(
        mount: MountId,
        files: Arc<OpenFiles>,
        name: &str,
        known: Option<Arc<MountedUnit>>,
    ) -> Self {
        Self { mount, target: HeadReadTarget::Loose { files, name: name.into(), known } }
    }

    pub(super) fn archived(mount: MountId, bytes: ByteSource, known: Arc<MountedUnit>) -> Self {
        Self { mount, target: HeadReadTarget::Archived { bytes, known } }
    }

    /// The unit whose head is to be read, and its device. `None` for a loose file.
    pub(crate) fn archived_unit(&mut self) -> Option<(&MountedUnit, &mut ByteSource)> {
        match &mut self.target {
            HeadReadTarget::Archived { bytes, known } => Some((known, bytes)),
            HeadReadTarget::Loose { .. } => None,
        }
    }

    pub(crate) fn run(self) -> Result<HeadReadOutput, Error> {
        let mut output = HeadReadOutput {
            mount: self.mount,
            files: Vec::new(),
            changed: false,
            was_forbidden: false,
        };
        match self.target {
            HeadReadTarget::Archived { bytes, known } => {
                let head = read_head(&bytes.device, known.entry.copies[0], known.entry.size())
                    .map_err(|error| error.in_file(known.path()))?;
                if let Some(unit) = with_schema(&known, &head) {
                    output.files.push((known.entry.name.clone(), FoundFile::Unit(unit)));
                }
            }
            HeadReadTarget::Loose { name, .. } if is_left_out(&name) => {}
            HeadReadTarget::Loose { files, name, known } => {
                let language = known
                    .as_ref()
                    .map_or_else(|| language_of(&files, &name), |it| it.entry.language);
                let head = output.add_file(&files, &name, language, known.as_deref())?;
                let head = head.filter(|_| output.changed);
                for language in head.iter().flat_map(UnitHead::languages) {
                    output.add_file(
                        &files,
                        &language_file(&name, language),
                        Some(language),
                        None,
                    )?;
                }
            }
        }
        Ok(output)
    }
}

/// The language of a new file such as `menu.de.lip`, if `menu.lip` beside it lists that language.
fn language_of(files: &Arc<OpenFiles>, name: &str) -> Option<Language> {
    let (stem, extension) = name.rsplit_once('.').filter(|_| has_extension(name, "lip"))?;
    let (stem, tag) = stem.rsplit_once('.')?;
    let language = tag.parse().ok()?;
    let common = format!("{stem}.{extension}");
    let file = files.folder.open(&common).ok()?;
    read_head(&*file, 0, file.size()).ok()?.languages().find(|&listed| listed == language)
}

/// `known` with its full head, including the schema. `None` if `head` belongs to another version of
/// the unit.
fn with_schema(known: &MountedUnit, head: &UnitHead) -> Option<Arc<MountedUnit>> {
    known.entry.describes(head).then(|| {
        let entry =
            UnitEntry { parts: Parts::new(head.clone()), omitted: 0, ..known.entry.clone() };
        let (file, own_bytes) = (known.file.clone(), known.own_bytes.clone());
        Arc::new(MountedUnit { entry, file, own_bytes, migrated_from: None })
    })
}

impl HeadReadOutput {
    /// Opens a file, and records whether it is missing, raw or a unit. Returns the head if it is a
    /// unit.
    fn add_file(
        &mut self,
        files: &Arc<OpenFiles>,
        name: &str,
        language: Option<Language>,
        known: Option<&MountedUnit>,
    ) -> Result<Option<UnitHead>, Error> {
        files.close(name);
        let file = match files.open(name) {
            Err(error) if is_absent(&error) => {
                self.changed |= known.is_some();
                self.files.push((name.into(), FoundFile::Nothing));
                return Ok(None);
            }
            Err(error)
                if Forbidden::is(&error) && known.is_none() && has_extension(name, "lip") =>
            {
                self.was_forbidden = true;
                return Ok(None);
            }
            file => file?,
        };
        let path = files.folder.path_of(name);
        let head = has_extension(name, "lip").then(|| read_head(&*file, 0, file.size()));
        let head = head.transpose().map_err(|error| error.in_file(&path))?;
        let Some(head) = head.filter(|it| !it.is_single_value()) else {
            files.close(name);
            self.changed |= known.is_some();
            self.files.push((name.into(), FoundFile::Raw(FileEntry::new(name, file.size(), 0))));
            return Ok(None);
        };
        let unit = known.and_then(|known| with_schema(known, &head)).unwrap_or_else(|| {
            self.changed = true;
            let mut entry = UnitEntry::whole(name, language, head.clone());
            entry.modified = now();
            let member = JoinedFile { name: name.into(), bytes: 0..file.size(), offset: 0 };
            let bytes = ByteSource::new(Arc::new(Joined::new(files.clone(), vec![member], &file)));
            Arc::new(MountedUnit::new(entry, path, Some(bytes)))
        });
        self.files.push((name.into(), FoundFile::Unit(unit)));
        Ok(Some(head))
    }
}

/// The current time in nanoseconds since 1970, or 0 on a target without a clock.
fn now() -> u64 {
    let time = crate::sync::HAS_SYSTEM.then(|| SystemTime::now().duration_since(UNIX_EPOCH));
    time.and_then(Result::ok).map_or(0, |time| time.as_nanos() as u64)
}
