//! What an importer reads its input through, and writes its items to.

use crate::{
    ImportError, Importer, Platform,
    engine::{
        memory::Share,
        record::{Answer, Question, Recipe, Record},
        world::World,
    },
    settings::{self, Choice, UnitSettings},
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

/// What a step is taken to need for each byte that it reads: the bytes, their values, and the unit.
const MEMORY_PER_BYTE: u64 = 4;

/// One run of an importer. It records all that the importer asks for, and the step runs again only
/// when one of the answers changes.
///
/// A path that is given to it leads from the source's own folder, with `/` or `\`, in any case.
pub struct Step<'a> {
    world: &'a World<'a>,
    record: Record,
    answers: HashMap<Question, Answer>,
    name: String,
    /// The source's bytes, if they have been read already.
    source: Option<Vec<u8>>,
    unit: UnitWriter,
    records_types: bool,
    memory: Share<'a>,
    bytes_read: u64,
    more_warnings: usize,
}

/// What a step leaves, also if its importer has failed.
pub(crate) struct Finished<'a> {
    pub(crate) record: Record,
    pub(crate) unit: UnitWriter,
    /// Whether the unit depends on this program's types.
    pub(crate) records_types: bool,
    /// The step's share of the memory lasts until its bytes are written.
    pub(crate) _memory: Share<'a>,
}

impl<'a> Step<'a> {
    /// The name for the source's item, which is its path in the source folder.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the cook is for.
    #[must_use]
    pub fn platform(&self) -> Platform {
        self.world.platform
    }

    /// The bytes of the source.
    ///
    /// # Errors
    /// If it cannot be read.
    pub fn bytes(&mut self) -> Result<Vec<u8>, ImportError> {
        Ok(self.read_source()?)
    }

    /// The source as text, from UTF-8 or from UTF-16 with a byte order mark. Lines end with `\n`.
    ///
    /// # Errors
    /// If it cannot be read, or is no such text.
    pub fn text(&mut self) -> Result<String, ImportError> {
        Ok(lip::value::json::decode_text(&self.read_source()?)?
            .replace("\r\n", "\n")
            .replace('\r', "\n"))
    }

    /// The bytes of another file. That file is then part of this source: unless a rule gives it an
    /// importer or a step [refers](Self::refer) to it, it is not passed through or made a texture.
    ///
    /// # Errors
    /// If it cannot be read. An importer may do without it, and runs again when the file appears.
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

    /// What the rules for the source say in the table that is named for its importer.
    ///
    /// # Errors
    /// If that is no `S`.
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

    /// The step's unit, for further items. Start their names with [`name`](Self::name).
    pub fn unit(&mut self) -> &mut UnitWriter {
        &mut self.unit
    }

    /// Tells the user of something that has been left out or mended.
    pub fn warn(&mut self, message: impl fmt::Display) {
        let (message, warnings) = (message.to_string(), &mut self.record.warnings);
        match warnings.contains(&message) {
            true => {}
            false if warnings.len() < MAX_WARNINGS => warnings.push(message),
            false => self.more_warnings += 1,
        }
    }

    /// Waits until the cook's limit of memory has room for this many bytes. Call it before work that
    /// takes much more than the files do, such as decoding.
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

    /// Gives the item a name, and the source its bytes, that do not come from the source's path.
    pub(crate) fn standing_for(self, name: &str, source: Vec<u8>) -> Self {
        Self { name: name.into(), source: Some(source), ..self }
    }

    /// A panic, as in a decoder, fails this step alone.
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

    pub(crate) fn finish(self) -> Finished<'a> {
        let Self { record, unit, records_types, memory, .. } = self;
        Finished { record, unit, records_types, _memory: memory }
    }

    pub(crate) fn read_source(&mut self) -> Result<Vec<u8>> {
        self.source.take().map_or_else(|| self.read_file(&self.record.recipe.source.clone()), Ok)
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
        let is_same = self.note(Question::Content(name.into()), read.as_ref().ok().map(|it| it.1));
        ensure!(is_same, "it has changed meanwhile: cook again");
        Ok(read?.0)
    }

    /// The name that the file at `path` has in the source folder.
    pub(crate) fn find(&mut self, path: &str) -> Result<String> {
        let wanted = self.name_of(&path.replace('\\', "/"));
        let found = self.world.sources.find(&wanted);
        let answer = found.as_ref().map(crate::engine::digest::Digest::of);
        self.note(Question::Spelling(wanted.clone()), answer);
        found.with_context(|| format!("there is no file {wanted}"))
    }

    /// The path from the source folder, which is absolute only if `path` is and leads elsewhere.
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
            Choice::Import(importer) => Some(&importer.name),
            Choice::Raw | Choice::Skip => None,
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

    /// Has the unit refuse a number outside the range of its member.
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
        self.note(question, answer);
    }

    /// Returns whether the answer is the same as before, if the question has been asked before.
    fn note(&mut self, question: Question, answer: Answer) -> bool {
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
