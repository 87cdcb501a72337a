//! The file in which an output folder keeps what has been cooked into it.
//!
//! It has one JSON value on each line. A step's record is appended before its outputs are written, so
//! after a kill the next cook still knows every file that is its own. A cook ends by writing it anew.

use super::{
    digest::Digest,
    files::{Stamp, Stamps},
    record::Record,
};
use anyhow::{Context, Result};
use lip::StagedFile;
use lip_stream::device::Folder;
use serde::{Deserialize, Serialize};
use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Mutex,
};

pub(super) const FILE_NAME: &str = ".lip-cook";

#[derive(Serialize, Deserialize)]
enum Line<'a> {
    Step(Cow<'a, Record>),
    /// An output that no record has any more, and that could not be removed yet.
    Stale(Cow<'a, str>, Cow<'a, Owned>),
    Source(Cow<'a, str>, Stamp, Digest),
    Output(Cow<'a, str>, Stamp, Digest),
    /// The last line after a cook that has come to its end.
    End,
}

/// A file that a cook has written, or was about to.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Owned {
    pub(super) source: String,
    /// What it may hold. With any other content it has become the user's.
    pub(super) digests: Vec<Digest>,
}

/// What earlier cooks have left.
#[derive(Default)]
pub(super) struct History {
    /// The last record of each source.
    pub(super) records: HashMap<String, Record>,
    pub(super) owned: BTreeMap<String, Owned>,
    pub(super) source_stamps: Stamps,
    pub(super) output_stamps: Stamps,
    pub(super) was_interrupted: bool,
}

impl History {
    /// A line that cannot be read, such as one that a kill has cut short, only costs time.
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            bytes => bytes.with_context(|| path.display().to_string())?,
        };
        let mut history = Self::default();
        for line in String::from_utf8_lossy(&bytes).lines() {
            let line = serde_json::from_str(line);
            history.was_interrupted = !matches!(line, Ok(Line::End));
            match line {
                Ok(Line::Step(record)) => {
                    own(&mut history.owned, &record);
                    history.records.insert(record.recipe.source.clone(), record.into_owned());
                }
                Ok(Line::Stale(name, owned)) => {
                    _ = history.owned.insert(name.into(), owned.into_owned())
                }
                Ok(Line::Source(name, stamp, digest)) => {
                    _ = history.source_stamps.insert(name.into(), (stamp, digest))
                }
                Ok(Line::Output(name, stamp, digest)) => {
                    _ = history.output_stamps.insert(name.into(), (stamp, digest))
                }
                Ok(Line::End) | Err(_) => {}
            }
        }
        history.owned.retain(|name, _| Folder::is_safe_name(name));
        Ok(history)
    }
}

/// Adds the outputs of `record` to those that are owned.
pub(super) fn own(owned: &mut BTreeMap<String, Owned>, record: &Record) {
    for output in &record.outputs {
        let file = owned.entry(output.name.clone()).or_default();
        file.source.clone_from(&record.recipe.source);
        if !file.digests.contains(&output.digest) {
            file.digests.push(output.digest);
        }
    }
}

pub(super) struct Journal {
    path: PathBuf,
    /// It is opened for the first record.
    appended: Mutex<Option<File>>,
}

impl Journal {
    pub(super) fn new(folder: &Path) -> Self {
        Self { path: folder.join(FILE_NAME), appended: Mutex::new(None) }
    }

    pub(super) fn append(&self, record: &Record) -> Result<()> {
        // The line break comes first, in case the line before has been cut short.
        let mut line = vec![b'\n'];
        serde_json::to_writer(&mut line, &Line::Step(Cow::Borrowed(record)))?;
        let mut file = self.appended.lock().expect("nothing panics under this lock");
        let mut append = || match &mut *file {
            Some(file) => file.write_all(&line),
            None => file
                .insert(File::options().append(true).create(true).open(&self.path)?)
                .write_all(&line),
        };
        append().with_context(|| format!("cannot write {}", self.path.display()))
    }

    pub(super) fn has_grown(&self) -> bool {
        self.appended.lock().expect("nothing panics under this lock").is_some()
    }

    /// Replaces the file by one that says only what holds now.
    pub(super) fn rewrite<'a>(
        &self,
        records: impl Iterator<Item = &'a Record>,
        stale: &'a BTreeMap<String, Owned>,
        [sources, outputs]: [&'a Stamps; 2],
    ) -> Result<()> {
        *self.appended.lock().expect("nothing panics under this lock") = None;
        let lines =
            (stale.iter().map(|(name, owned)| Line::Stale(name.into(), Cow::Borrowed(owned))))
                .chain(records.map(|record| Line::Step(Cow::Borrowed(record))))
                .chain(sources.iter().map(|(name, it)| Line::Source(name.into(), it.0, it.1)))
                .chain(outputs.iter().map(|(name, it)| Line::Output(name.into(), it.0, it.1)));
        let mut file = StagedFile::create(&self.path)?;
        for line in lines.chain([Line::End]) {
            let written = serde_json::to_writer(&mut file, &line).map_err(io::Error::from);
            written
                .and_then(|()| writeln!(file))
                .with_context(|| self.path.display().to_string())?;
        }
        Ok(file.publish()?)
    }
}
