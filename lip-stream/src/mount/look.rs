//! Reads a unit's head from the unit itself, where the table of contents will not do.

use super::{MountId, Unit};
use crate::{
    archive::{Joined, Member, OpenFiles, UnitEntry, is_absent, language_file, read_head},
    device::Device,
    scheduler::Source,
};
use lip::{Error, Language, UnitHead, storage::Parts};
use std::sync::Arc;

/// A job that blocks on a device, and so is not for the game's thread.
pub(crate) struct Look {
    mount: MountId,
    subject: Subject,
}

enum Subject {
    /// A file that may have come, changed or gone.
    Loose { files: Arc<OpenFiles>, name: String, known: Option<Arc<Unit>> },
    /// A unit whose schema would explain an error.
    Archived { device: Arc<dyn Device>, known: Arc<Unit> },
}

/// What a look has found.
pub(crate) struct Seen {
    pub(super) mount: MountId,
    /// The units to put in the catalog, with `None` for a file that is not there.
    pub(super) units: Vec<(String, Option<Unit>)>,
    /// Whether any has other items than the catalog says.
    pub(crate) changed: bool,
}

impl Look {
    pub(super) fn loose(
        mount: MountId,
        files: Arc<OpenFiles>,
        name: &str,
        known: Option<Arc<Unit>>,
    ) -> Self {
        Self { mount, subject: Subject::Loose { files, name: name.into(), known } }
    }

    pub(super) fn archived(mount: MountId, device: Arc<dyn Device>, known: Arc<Unit>) -> Self {
        Self { mount, subject: Subject::Archived { device, known } }
    }

    pub(crate) fn run(self) -> Result<Seen, Error> {
        let mut seen = Seen { mount: self.mount, units: Vec::new(), changed: false };
        match self.subject {
            Subject::Archived { device, known } => {
                let head = read_head(&*device, known.entry.copies[0], known.entry.size())
                    .map_err(|error| error.in_file(&known.path))?;
                seen.units.extend(with_schema(&known, &head));
            }
            Subject::Loose { files, name, known } => {
                let language = known
                    .as_ref()
                    .map_or_else(|| language_of(&files, &name), |it| it.entry.language);
                let head = seen.add_file(&files, &name, language, known.as_deref())?;
                let head = head.filter(|_| seen.changed);
                for language in head.iter().flat_map(UnitHead::languages) {
                    seen.add_file(&files, &language_file(&name, language), Some(language), None)?;
                }
            }
        }
        Ok(seen)
    }
}

/// The language of a new file, if the unit beside it calls it its file for one.
fn language_of(files: &Arc<OpenFiles>, name: &str) -> Option<Language> {
    let (stem, extension) = name.rsplit_once('.')?;
    let (stem, tag) = stem.rsplit_once('.')?;
    let (language, common) = (tag.parse().ok()?, format!("{stem}.{extension}"));
    let file = files.folder.open(&common).ok()?;
    read_head(&*file, 0, file.size()).ok()?.languages().find(|&listed| listed == language)
}

/// `known` with all of its head, if that is `head`.
fn with_schema(known: &Unit, head: &UnitHead) -> Option<(String, Option<Unit>)> {
    known.entry.describes(head).then(|| {
        let entry =
            UnitEntry { parts: Parts::new(head.clone()), omitted: 0, ..known.entry.clone() };
        let (path, source) = (known.path.clone(), known.source.clone());
        (entry.name.clone(), Some(Unit { entry, path, source }))
    })
}

impl Seen {
    fn add_file(
        &mut self,
        files: &Arc<OpenFiles>,
        name: &str,
        language: Option<Language>,
        known: Option<&Unit>,
    ) -> Result<Option<UnitHead>, Error> {
        files.close(name);
        let file = match files.open(name) {
            Err(error) if is_absent(&error) => {
                self.changed |= known.is_some();
                self.units.push((name.into(), None));
                return Ok(None);
            }
            file => file?,
        };
        let path = files.folder.path_of(name);
        let head = read_head(&*file, 0, file.size()).map_err(|error| error.in_file(&path))?;
        let unit = known.and_then(|known| with_schema(known, &head)).unwrap_or_else(|| {
            self.changed = true;
            let (parts, copies) = (Parts::new(head.clone()), vec![0]);
            let entry =
                UnitEntry { name: name.into(), language, copies, modified: 0, parts, omitted: 0 };
            let member = Member { name: name.into(), bytes: 0..file.size() };
            let source = Source::new(Joined::new(files.clone(), vec![member], &file));
            (name.into(), Some(Unit { entry, path, source: Some(source) }))
        });
        self.units.push(unit);
        Ok(Some(head))
    }
}
