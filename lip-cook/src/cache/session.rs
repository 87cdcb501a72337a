//! One cook's use of a cache. It stops using the cache after the first failure, so that a dead
//! server's timeout is waited for only once.

use super::{Area, Cache, action};
use crate::{
    engine::{
        digest::Digest,
        record::{Answer, Output, Question, Recipe, Record},
        world::World,
    },
    settings::UNIT,
};
use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

/// The maximum size of an entry in the action cache. A longer entry counts as damaged.
const MAX_ACTION_SIZE: u64 = 4 << 20;

/// The maximum size of an output that is fetched.
const MAX_OUTPUT_SIZE: u64 = 4 << 30;

pub(crate) struct CacheSession<'a> {
    cache: &'a Cache,
    read_failure: OnceLock<String>,
    write_failure: OnceLock<String>,
    damaged: AtomicUsize,
}

/// The inputs that are known before a step runs. The first key covers these and the recipe.
fn first_questions(recipe: &Recipe) -> [Question; 3] {
    let source = || recipe.source.clone();
    [
        Question::Content(source()),
        Question::Settings(source(), UNIT.into()),
        Question::Settings(source(), recipe.importer.clone()),
    ]
}

/// The key for `recipe` with these answers.
fn key<'q>(recipe: &Recipe, inputs: impl IntoIterator<Item = (&'q Question, Answer)>) -> Digest {
    Digest::of_value(&("lip-cook 1", recipe, Vec::from_iter(inputs)))
}

impl<'a> CacheSession<'a> {
    pub(crate) fn new(cache: &'a Cache) -> Self {
        Self {
            cache,
            read_failure: OnceLock::new(),
            write_failure: OnceLock::new(),
            damaged: AtomicUsize::new(0),
        }
    }

    /// Looks up the record of an earlier run whose inputs were the same as the current ones.
    pub(crate) fn find(&self, world: &World<'_>, recipe: &Recipe) -> Option<Record> {
        let first = first_questions(recipe);
        let record =
            self.record(key(recipe, first.iter().map(|it| (it, world.answer(it)))), recipe)?;
        if world.first_change(&record.inputs).is_none() {
            return Some(record);
        }
        let second = key(recipe, record.inputs.iter().map(|(it, _)| (it, world.answer(it))));
        self.record(second, recipe).filter(|it| world.first_change(&it.inputs).is_none())
    }

    fn record(&self, key: Digest, recipe: &Recipe) -> Option<Record> {
        let is_valid = |record: &Record| {
            let is_allowed = |it: &Output| recipe.may_write(&it.name) && it.size <= MAX_OUTPUT_SIZE;
            record.recipe == *recipe
                && !record.is_local()
                && !record.outputs.is_empty()
                && record.outputs.iter().all(is_allowed)
        };
        let bytes = self.get(Area::Actions, key, MAX_ACTION_SIZE)?;
        self.count_if_damaged(action::decode(key, &bytes).filter(is_valid))
    }

    pub(crate) fn fetch(&self, output: &Output) -> Option<Vec<u8>> {
        // Asking for one more byte detects an entry that is too long. It also reads the body to its
        // end, so that the connection can be reused.
        let bytes = self.get(Area::Content, output.digest, output.size + 1)?;
        self.count_if_damaged(Some(bytes).filter(|bytes| Digest::of(bytes) == output.digest))
    }

    fn get(&self, area: Area, key: Digest, limit: u64) -> Option<Vec<u8>> {
        if self.read_failure.get().is_some() {
            return None;
        }
        match self.cache.get(area, key, limit) {
            Ok(entry) => entry,
            Err(error) => {
                _ = self.read_failure.set(format!("{error:#}"));
                None
            }
        }
    }

    fn count_if_damaged<T>(&self, entry: Option<T>) -> Option<T> {
        if entry.is_none() {
            self.damaged.fetch_add(1, Relaxed);
        }
        entry
    }

    /// Adds a step that has run, with the bytes of each of its outputs.
    pub(crate) fn store(&self, world: &World<'_>, record: &Record, files: &[Vec<u8>]) {
        let has_failed = self.read_failure.get().or(self.write_failure.get()).is_some();
        if self.cache.is_read_only || has_failed || record.is_local() {
            return;
        }
        let first = first_questions(&record.recipe);
        // Prefer the recorded answers, since the source may have changed after the step read it.
        let recorded =
            |question: &Question| record.inputs.iter().find(|it| it.0 == *question).map(|it| it.1);
        let answers = first.iter().map(|it| (it, recorded(it).unwrap_or_else(|| world.answer(it))));
        let all = record.inputs.iter().map(|(question, answer)| (question, *answer));
        let keys = [key(&record.recipe, all), key(&record.recipe, answers)];
        let store = || {
            // Store the content first, so that no record refers to missing content.
            for (output, bytes) in record.outputs.iter().zip(files) {
                self.cache.put(Area::Content, output.digest, bytes)?;
            }
            keys.into_iter().try_for_each(|key| {
                self.cache.put(Area::Actions, key, &action::encode(key, record))
            })
        };
        if let Err(error) = store() {
            _ = self.write_failure.set(format!("{error:#}"));
        }
    }

    pub(crate) fn into_warnings(self) -> Vec<String> {
        let (cache, damaged) = (self.cache, self.damaged.into_inner());
        let warnings = [
            self.read_failure.into_inner().map(|why| {
                format!("the cache {cache} cannot be read, so the cook went on without it: {why}")
            }),
            self.write_failure
                .into_inner()
                .map(|why| format!("the cache {cache} cannot be written to: {why}")),
            (damaged > 0).then(|| {
                format!(
                    "the cache {cache} had damaged entries, whose steps were cooked anew: {damaged}"
                )
            }),
        ];
        warnings.into_iter().flatten().collect()
    }
}
