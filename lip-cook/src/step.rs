//! The [`Step`], through which an importer reads its input and writes its items.

use crate::{
    ImportError, Importer, Platform,
    engine::{
        memory::MemoryShare,
        record::{Answer, Question, Recipe, Record},
        world::World,
    },
    settings::{self, FileHandling, UnitSettings},
};
use anyhow::{Context, Result, anyhow, ensure};
use lip::{Item, Ref, UnitWriter};
use serde::de::DeserializeOwned;
use std::{
    collections::HashMap,
    fmt,
    panic::{self, AssertUnwindSafe},
    path::{Component, Path, PathBuf},
};

/// A step's warnings beyond this many are only counted.
const MAX_WARNINGS: usize = 100;

/// The largest file that an importer can read.
const MAX_FILE_SIZE: u64 = 4 << 30;

/// The estimated memory for each byte that a step reads: for the bytes, the parsed values and the
/// unit.
const MEMORY_PER_BYTE: u64 = 4;

/// One run of an importer on one source. The step records every input that the importer asks for,
/// and runs again only when one of those inputs changes.
///
/// A path that is passed to a method is relative to the source's own folder. It may use `/` or `\`,
/// and its case does not matter. [`Importer`] has an example.
pub struct Step<'a> {
    world: &'a World<'a>,
    record: Record,
    answers: HashMap<Question, Answer>,
    name: String,
    /// The source's bytes, if they have been read already.
    source: Option<Vec<u8>>,
    unit: UnitWriter,
    records_types: bool,
    memory: MemoryShare<'a>,
    bytes_read: u64,
    more_warnings: usize,
}

/// What remains of a step after its importer has returned or failed.
pub(crate) struct FinishedStep<'a> {
    pub(crate) record: Record,
    pub(crate) unit: UnitWriter,
    /// Whether the unit depends on this program's types.
    pub(crate) records_types: bool,
    /// Keeps the step's memory reserved until its outputs have been written.
    pub(crate) _memory: MemoryShare<'a>,
}

impl<'a> Step<'a> {
    /// The name for the source's item, which is its path in the source folder.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The platform that is being cooked for.
    #[must_use]
    pub fn platform(&self) -> Platform {
        self.world.platform
    }

    /// The bytes of the source.
    ///
    /// # Errors
    /// If the source cannot be read.
    pub fn bytes(&mut self) -> Result<Vec<u8>, ImportError> {
        Ok(self.read_source()?)
    }

    /// The source as text, from UTF-8 or from UTF-16 with a byte order mark. Lines end with `\n`.
    ///
    /// # Errors
    /// If the source cannot be read, or is in neither encoding.
    pub fn text(&mut self) -> Result<String, ImportError> {
        Ok(lip::value::json::decode_text(&self.read_source()?)?
            .replace("\r\n", "\n")
            .replace('\r', "\n"))
    }

    /// Reads another file, which then counts as part of this source.
    ///
    /// Such a file is not copied or cooked as a texture by itself, unless a rule gives it an
    /// importer or a step [refers](Self::refer) to it.
    ///
    /// # Errors
    /// If the file cannot be read. An importer may carry on without the file: the step runs again
    /// when the file appears.
    pub fn read(&mut self, path: &str) -> Result<Vec<u8>, ImportError> {
        let name = self.find(path)?;
        Ok(self.read_named(&name)?)
    }

    /// A reference to the item that another source becomes, such as the texture of an image.
    ///
    /// # Errors
    /// If there is no such file, or it has no importer.
    pub fn refer<T: Item>(&mut self, path: &str) -> Result<Ref<T>, ImportError> {
        let name = self.find(path)?;
        if self.importer_of(&name).is_none() {
            return Err(format!("{name} has no importer, so it has no item").into());
        }
        Ok(self.refer_named(&name))
    }

    /// Deserialises the source's settings: the tables that have the importer's name, merged from
    /// all rules that match the source.
    ///
    /// # Errors
    /// If the settings do not deserialise as an `S`.
    pub fn settings<S: DeserializeOwned>(&mut self) -> Result<S, ImportError> {
        let importer = self.record.recipe.importer.clone();
        Ok(self.own_settings(&importer)?)
    }

    /// Adds `value` as the source's own item.
    ///
    /// # Errors
    /// As for [`UnitWriter::add`].
    pub fn add<T: Item>(&mut self, value: &T) -> Result<Ref<T>, lip::Error> {
        self.unit.add(&self.name, value)
    }

    /// The step's unit, for adding more items. Start their names with [`name`](Self::name), so that
    /// they are unique among all steps.
    pub fn unit(&mut self) -> &mut UnitWriter {
        &mut self.unit
    }

    /// Warns the user of something that the importer has left out or repaired.
    pub fn warn(&mut self, message: impl fmt::Display) {
        let (message, warnings) = (message.to_string(), &mut self.record.warnings);
        if warnings.contains(&message) {
            return;
        }
        if warnings.len() < MAX_WARNINGS {
            warnings.push(message);
        } else {
            self.more_warnings += 1;
        }
    }

    /// Waits until this many bytes fit within the cook's memory limit. Call this before work that
    /// needs much more memory than the files' size, such as decoding an image.
    pub fn reserve_memory(&mut self, bytes: u64) {
        self.memory.grow_to(bytes.saturating_add(self.bytes_read * MEMORY_PER_BYTE));
    }

    pub(crate) fn new(world: &'a World<'a>, recipe: Recipe) -> Result<Self> {
        let mut step = Self {
            world,
            name: recipe.source.clone(),
            record: Record::new(recipe),
            answers: HashMap::new(),
            source: None,
            unit: UnitWriter::new(world.platform.target()),
            records_types: true,
            memory: world.memory.share(),
            bytes_read: 0,
            more_warnings: 0,
        };
        step.unit =
            step.own_settings::<UnitSettings>(settings::UNIT)?.writer(world.platform.target())?;
        Ok(step)
    }

    /// Overrides the item's name and the source's bytes, which otherwise come from the source's
    /// path.
    pub(crate) fn with_name_and_source(self, name: &str, source: Vec<u8>) -> Self {
        Self { name: name.into(), source: Some(source), ..self }
    }

    /// Runs the importer. A panic, such as in a decoder, is caught and fails only this step.
    pub(crate) fn run(&mut self, importer: &Importer) -> Result<()> {
        if self.source.is_none() {
            self.source = Some(self.read_source()?);
        }
        let result =
            panic::catch_unwind(AssertUnwindSafe(|| (importer.run)(self))).map_err(|panic| {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                anyhow!(
                    "the importer has panicked: {}",
                    text.or(panic.downcast_ref().copied()).unwrap_or("?")
                )
            });
        if self.more_warnings > 0 {
            self.record.warnings.push(format!("{} more warnings", self.more_warnings));
        }
        result?.map_err(anyhow::Error::from_boxed)
    }

    pub(crate) fn finish(self) -> FinishedStep<'a> {
        let Self { record, unit, records_types, memory, .. } = self;
        FinishedStep { record, unit, records_types, _memory: memory }
    }

    pub(crate) fn read_source(&mut self) -> Result<Vec<u8>> {
        match self.source.take() {
            Some(bytes) => Ok(bytes),
            None => self.read_file(&self.record.recipe.source.clone()),
        }
    }

    /// Reads a file by the name that [`find`](Self::find) has given.
    pub(crate) fn read_named(&mut self, name: &str) -> Result<Vec<u8>> {
        self.read_file(name).with_context(|| format!("cannot read {name}"))
    }

    fn read_file(&mut self, name: &str) -> Result<Vec<u8>> {
        let size = self.world.sources.size(name).unwrap_or(0);
        ensure!(size <= MAX_FILE_SIZE, "it has {size} bytes, and an importer reads at most 4 GiB");
        self.bytes_read += size;
        self.reserve_memory(0);
        let read = self.world.sources.read(name);
        let is_same =
            self.record_input(Question::Content(name.into()), read.as_ref().ok().map(|it| it.1));
        ensure!(is_same, "it has changed meanwhile: cook again");
        Ok(read?.0)
    }

    /// Finds the file at `path`, and returns its name in the source folder.
    pub(crate) fn find(&mut self, path: &str) -> Result<String> {
        let wanted = self.name_of(&path.replace('\\', "/"));
        let found = self.world.sources.find(&wanted);
        let answer = found.as_ref().map(crate::engine::digest::Digest::of);
        self.record_input(Question::Spelling(wanted.clone()), answer);
        found.with_context(|| format!("there is no file {wanted}"))
    }

    /// Makes `path` relative to the source folder. An absolute path outside that folder stays
    /// absolute.
    fn name_of(&self, path: &str) -> String {
        let own_folder = Path::new(&self.record.recipe.source).parent().unwrap_or(Path::new(""));
        let folder = std::path::absolute(self.world.sources.folder()).unwrap_or_default();
        let joined = match Path::new(path).strip_prefix(folder) {
            Ok(within) if Path::new(path).has_root() => within.into(),
            _ => own_folder.join(path),
        };
        let mut name = PathBuf::new();
        for part in joined.components().filter(|&part| part != Component::CurDir) {
            if part == Component::ParentDir && name.file_name().is_some() {
                name.pop();
            } else {
                name.push(part);
            }
        }
        name.to_string_lossy().replace('\\', "/")
    }

    /// The name of the importer that a file gets, if it gets one.
    pub(crate) fn importer_of(&mut self, name: &str) -> Option<&'a str> {
        self.ask(Question::Importer(name.into()));
        match self.world.choice(name) {
            FileHandling::Import(importer) => Some(&importer.name),
            FileHandling::Raw | FileHandling::Skip => None,
        }
    }

    pub(crate) fn refer_named<T: Item>(&mut self, name: &str) -> Ref<T> {
        if !self.record.needs.iter().any(|needed| needed == name) {
            self.record.needs.push(name.into());
        }
        Ref::named(name)
    }

    pub(crate) fn own_settings<S: DeserializeOwned>(&mut self, table: &str) -> Result<S> {
        self.settings_of(&self.record.recipe.source.clone(), table)
    }

    /// What the rules for any file say in one table.
    pub(crate) fn settings_of<S: DeserializeOwned>(
        &mut self,
        name: &str,
        table: &str,
    ) -> Result<S> {
        self.ask(Question::Settings(name.into(), table.into()));
        settings::read(&self.world.settings.table(name, table))
            .with_context(|| format!("the settings `{table}`"))
    }

    /// Makes the unit reject a number that is outside its member's range.
    #[cfg(feature = "table")]
    pub(crate) fn check_ranges(&mut self) {
        let unit = std::mem::replace(&mut self.unit, UnitWriter::new(lip::Target::HOST));
        self.unit = unit.check_ranges();
    }

    /// Says that the unit's types come from a file that the step has read, and not from this program.
    #[cfg(feature = "table")]
    pub(crate) fn takes_types_from_a_file(&mut self) {
        self.records_types = false;
    }

    fn ask(&mut self, question: Question) {
        let answer = self.world.answer(&question);
        self.record_input(question, answer);
    }

    /// Records an input. Returns false if the question was asked before and had a different answer.
    fn record_input(&mut self, question: Question, answer: Answer) -> bool {
        let first = self.answers.entry(question).or_insert_with_key(|question| {
            self.record.inputs.push((question.clone(), answer));
            answer
        });
        *first == answer
    }
}

impl fmt::Debug for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Step").field("name", &self.name).finish_non_exhaustive()
    }
}
