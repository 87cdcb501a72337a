//! Everything that a step may depend on: files, settings and types. All of a step's questions are
//! answered here.

use super::{
    digest::Digest,
    files::Files,
    memory::MemoryLimit,
    record::{Answer, Question, Recipe},
};
use crate::{
    Platform,
    settings::{FileHandling, Settings},
};
use lip::{TypeHash, schema::Schema};
use std::{collections::HashMap, sync::Mutex};

pub(crate) struct World<'a> {
    pub(crate) sources: Files,
    pub(crate) settings: Settings<'a>,
    pub(crate) platform: Platform,
    pub(crate) memory: MemoryLimit,
    /// Whether other sources are cooked too. If not, the unit must hold every item that it needs.
    pub(crate) has_other_steps: bool,
    types: Mutex<HashMap<u32, Digest>>,
}

impl<'a> World<'a> {
    pub(crate) fn new(
        sources: Files,
        settings: Settings<'a>,
        platform: Platform,
        memory: u64,
    ) -> Self {
        let (memory, types) = (MemoryLimit::new(memory), Mutex::default());
        Self { sources, settings, platform, memory, has_other_steps: true, types }
    }

    pub(crate) fn recipe(&self, source: &str, choice: FileHandling<'_>) -> Recipe {
        let (version, release, platform) = match choice {
            FileHandling::Import(it) => {
                (it.version, env!("CARGO_PKG_VERSION").into(), self.platform.to_string())
            }
            FileHandling::Raw | FileHandling::Skip => Default::default(),
        };
        Recipe { source: source.into(), importer: choice.name().into(), version, release, platform }
    }

    /// What the cook does with a file, which may lie outside the source folder.
    pub(crate) fn choice(&self, name: &str) -> FileHandling<'a> {
        let is_scanned =
            name.split('/').all(|it| !it.is_empty() && !it.starts_with('.') && !it.contains(':'));
        if is_scanned && self.has_other_steps {
            self.settings.choice(name).0
        } else {
            FileHandling::Skip
        }
    }

    pub(crate) fn answer(&self, question: &Question) -> Answer {
        match question {
            Question::Content(file) => self.sources.digest(file).ok(),
            Question::Spelling(file) => self.sources.find(file).map(Digest::of),
            Question::Importer(file) => Some(Digest::of(self.choice(file).name())),
            Question::Settings(file, table) => {
                let table = self.settings.table(file, table);
                (!table.is_empty()).then(|| Digest::of(sorted(&table.into())))
            }
            Question::Type(id, _) => self.type_digest(*id),
        }
    }

    /// The first of these questions whose answer has changed.
    pub(crate) fn first_change<'q>(
        &self,
        inputs: &'q [(Question, Answer)],
    ) -> Option<&'q Question> {
        let has_changed = |(question, answer): &&(Question, Answer)| {
            // A type that is not registered cannot be compared, so it always counts as changed.
            matches!((question, answer), (Question::Type(..), None))
                || self.answer(question) != *answer
        };
        inputs.iter().find(has_changed).map(|it| &it.0)
    }

    /// Hashes the type's schema. That covers what the type's build version does, and also the
    /// default values, which fill the gaps in a table.
    fn type_digest(&self, id: u32) -> Answer {
        let mut types = self.types.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if let Some(&known) = types.get(&id) {
            return Some(known);
        }
        let digest = Digest::of(Schema::of_registered(TypeHash::from_bits(id))?.to_bytes().ok()?);
        types.insert(id, digest);
        Some(digest)
    }
}

/// A value as JSON with its keys in order, whichever features `toml` and `serde_json` have been given.
fn sorted(value: &toml::Value) -> String {
    let mut json = serde_json::to_value(value).expect("all keys are text");
    json.sort_all_objects();
    json.to_string()
}
