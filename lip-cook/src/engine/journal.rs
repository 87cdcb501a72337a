//! The journal: a file in the output folder that records what has been cooked into the folder.
//!
//! Each line is one JSON value. A step's record is appended before its outputs are written, so even
//! after a cook has been killed, the next cook knows every file that it may remove. A cook that has
//! changed anything ends by rewriting the journal.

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
enum JournalLine<'a> {
    Step(Cow<'a, Record>),
    /// An output that no record has any more, and that could not be removed yet.
    Stale(Cow<'a, str>, Cow<'a, OwnedOutput>),
    Source(Cow<'a, str>, Stamp, Digest),
    Output(Cow<'a, str>, Stamp, Digest),
    /// The last line, if the cook was not interrupted.
    End,
}

/// A file that a cook has written, or was about to.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct OwnedOutput {
    pub(super) source: String,
    /// The digests of the contents that a cook may have written. A file with any other content has
    /// been changed by the user, and is never removed.
    pub(super) digests: Vec<Digest>,
}

/// The contents of the journal, as earlier cooks have left it.
#[derive(Default)]
pub(super) struct History {
    /// The last record of each source.
    pub(super) records: HashMap<String, Record>,
    pub(super) owned: BTreeMap<String, OwnedOutput>,
    pub(super) source_stamps: Stamps,
    pub(super) output_stamps: Stamps,
    pub(super) was_interrupted: bool,
}

impl History {
    /// Reads the journal. A line that cannot be parsed, such as one that a kill has truncated, is
    /// skipped, which only costs time.
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            bytes => bytes.with_context(|| path.display().to_string())?,
        };
        let mut history = Self::default();
        for line in String::from_utf8_lossy(&bytes).lines() {
            let line = serde_json::from_str(line);
            history.was_interrupted = !matches!(line, Ok(JournalLine::End));
            match line {
                Ok(JournalLine::Step(record)) => {
                    add_owned_outputs(&mut history.owned, &record);
                    history.records.insert(record.recipe.source.clone(), record.into_owned());
                }
                Ok(JournalLine::Stale(name, owned)) => {
                    _ = history.owned.insert(name.into(), owned.into_owned())
                }
                Ok(JournalLine::Source(name, stamp, digest)) => {
                    _ = history.source_stamps.insert(name.into(), (stamp, digest))
                }
                Ok(JournalLine::Output(name, stamp, digest)) => {
                    _ = history.output_stamps.insert(name.into(), (stamp, digest))
                }
                Ok(JournalLine::End) | Err(_) => {}
            }
        }
        history.owned.retain(|name, _| Folder::is_safe_name(name));
        Ok(history)
    }
}

/// Adds the outputs of `record` to those that are owned.
pub(super) fn add_owned_outputs(owned: &mut BTreeMap<String, OwnedOutput>, record: &Record) {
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
    /// The journal file, which is opened when the first record is appended.
    appended: Mutex<Option<File>>,
}

impl Journal {
    pub(super) fn new(folder: &Path) -> Self {
        Self { path: folder.join(FILE_NAME), appended: Mutex::new(None) }
    }

    pub(super) fn append(&self, record: &Record) -> Result<()> {
        // The line break comes first, in case the line before has been cut short.
        let mut line = vec![b'\n'];
        serde_json::to_writer(&mut line, &JournalLine::Step(Cow::Borrowed(record)))?;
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

    /// Replaces the journal with a file that holds only the current state.
    pub(super) fn rewrite<'a>(
        &self,
        records: impl Iterator<Item = &'a Record>,
        stale: &'a BTreeMap<String, OwnedOutput>,
        [sources, outputs]: [&'a Stamps; 2],
    ) -> Result<()> {
        *self.appended.lock().expect("nothing panics under this lock") = None;
        let lines = (stale
            .iter()
            .map(|(name, owned)| JournalLine::Stale(name.into(), Cow::Borrowed(owned))))
        .chain(records.map(|record| JournalLine::Step(Cow::Borrowed(record))))
        .chain(sources.iter().map(|(name, it)| JournalLine::Source(name.into(), it.0, it.1)))
        .chain(outputs.iter().map(|(name, it)| JournalLine::Output(name.into(), it.0, it.1)));
        let mut file = StagedFile::create(&self.path)?;
        for line in lines.chain([JournalLine::End]) {
            let written = serde_json::to_writer(&mut file, &line).map_err(io::Error::from);
            written
                .and_then(|()| writeln!(file))
                .with_context(|| self.path.display().to_string())?;
        }
        Ok(file.publish()?)
    }
}
