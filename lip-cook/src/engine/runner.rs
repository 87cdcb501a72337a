//! Brings one step up to date: from its last run, from the shared cache, or by running it.

use super::{
    digest::Digest,
    files::Files,
    journal::Journal,
    outputs,
    record::{Output, Question, Recipe, Record},
    world::World,
};
use crate::{
    Importer, Outcome, Reason, Step, StepReport, cache::CacheSession, settings::FileHandling,
    step::FinishedStep,
};
use anyhow::{Result, ensure};
use lip::UnitHead;
use std::{borrow::Cow, fs::File, io::Write};

pub(super) struct Runner<'a> {
    pub(super) world: &'a World<'a>,
    pub(super) outputs: &'a Files,
    /// `None` for a step that another build tool runs.
    pub(super) journal: Option<&'a Journal>,
    pub(super) cache: Option<&'a CacheSession<'a>>,
}

/// The result of a step. If the step has failed, its record has the inputs that it read before
/// failing.
pub(super) struct StepResult<'a> {
    pub(super) report: StepReport,
    pub(super) record: Cow<'a, Record>,
}

impl<'a> Runner<'a> {
    pub(super) fn update(
        &self,
        source: &str,
        choice: FileHandling<'_>,
        last: Option<&'a Record>,
    ) -> StepResult<'a> {
        let recipe = self.world.recipe(source, choice);
        let reason = match last {
            Some(last) => self.reason(&recipe, last),
            None if self.journal.is_none() => Some(Reason::Requested),
            None => Some(Reason::New),
        };
        let mut report = StepReport::new(source, Outcome::UpToDate, reason);
        let record = match last.filter(|_| report.reason.is_none()) {
            Some(last) => Cow::Borrowed(last),
            None => {
                let mut record = Record::new(recipe);
                let result = match choice {
                    FileHandling::Import(importer) => self.cook(importer, &mut record),
                    FileHandling::Raw | FileHandling::Skip => self.copy(&mut record),
                };
                match result {
                    Ok((outcome, changed)) => {
                        report.outcome = outcome;
                        report.changed = changed;
                    }
                    Err(error) => report.outcome = Outcome::Failed(format!("{error:#}")),
                }
                Cow::Owned(record)
            }
        };
        let others = record.files_read().chain(record.needs.iter().map(String::as_str));
        report.inputs =
            [source].into_iter().chain(others.filter(|&it| it != source)).map(Into::into).collect();
        if !matches!(report.outcome, Outcome::Failed(_)) {
            report.outputs = record.outputs.iter().map(|it| it.name.clone()).collect();
        }
        report.warnings.clone_from(&record.warnings);
        StepResult { report, record }
    }

    /// Why the step must run again, or `None` if it is up to date.
    fn reason(&self, recipe: &Recipe, last: &Record) -> Option<Reason> {
        if last.recipe != *recipe {
            let is_platform =
                last.recipe.importer == recipe.importer && last.recipe.platform != recipe.platform;
            return Some(if is_platform { Reason::Platform } else { Reason::Importer });
        }
        self.world.first_change(&last.inputs).map(Question::reason).or_else(|| {
            let changed_output = last.outputs.iter().find(|it| !outputs::has(self.outputs, it))?;
            Some(Reason::Output(changed_output.name.clone()))
        })
    }

    /// Returns the outcome, and whether an output has changed.
    fn cook(&self, importer: &Importer, record: &mut Record) -> Result<(Outcome, bool)> {
        if let Some(cache) = self.cache
            && let Some(cached) = cache.find(self.world, &record.recipe)
        {
            let missing =
                Vec::from_iter(cached.outputs.iter().filter(|it| !outputs::has(self.outputs, it)));
            let mut memory = self.world.memory.share();
            memory.grow_to(missing.iter().map(|it| it.size).fold(0, u64::saturating_add));
            let files =
                missing.into_iter().map(|output| Some((output.clone(), cache.fetch(output)?)));
            if let Some(files) = files.collect::<Option<Vec<_>>>() {
                *record = cached;
                self.publish(record, files.iter().map(|(output, bytes)| (output, &**bytes)))?;
                return Ok((Outcome::Fetched, !files.is_empty()));
            }
        }

        let mut step = Step::new(self.world, record.recipe.clone())?;
        let result = step.run(importer);
        let FinishedStep { record: recorded, unit, records_types, _memory } = step.finish();
        *record = recorded;
        result?;
        let mut files = Vec::new();
        for (language, bytes) in unit.into_files()? {
            if records_types {
                self.record_types(&bytes, record)?;
            }
            let name = record.recipe.output(language);
            record.outputs.push(Output {
                name,
                digest: Digest::of(&bytes),
                size: bytes.len() as u64,
            });
            files.push(bytes);
        }
        let all = record.outputs.iter().zip(files.iter().map(Vec::as_slice));
        let changed: Vec<_> = all.filter(|it| !outputs::has(self.outputs, it.0)).collect();
        self.publish(record, changed.iter().copied())?;
        if let Some(cache) = self.cache {
            cache.store(self.world, record, &files);
        }
        Ok((Outcome::Cooked, !changed.is_empty()))
    }

    fn record_types(&self, unit: &[u8], record: &mut Record) -> Result<()> {
        for (id, _) in UnitHead::parse(unit, unit.len() as u64)?.types() {
            let ty = lip::registry::item_types().map(|it| it.ty()).find(|ty| ty.id() == id);
            let question =
                Question::Type(id.get(), ty.map_or_else(|| id.to_string(), |ty| ty.to_string()));
            if !record.inputs.iter().any(|it| it.0 == question) {
                let answer = self.world.answer(&question);
                record.inputs.push((question, answer));
            }
        }
        Ok(())
    }

    fn publish<'f>(
        &self,
        record: &Record,
        mut files: impl Iterator<Item = (&'f Output, &'f [u8])>,
    ) -> Result<()> {
        if let Some(journal) = self.journal {
            journal.append(record)?;
        }
        files.try_for_each(|(output, bytes)| {
            outputs::write(self.outputs, output, |file| Ok(file.write_all(bytes)?))
        })
    }

    /// Copies a raw file. The file may be of any size, so it is streamed rather than read into
    /// memory.
    fn copy(&self, record: &mut Record) -> Result<(Outcome, bool)> {
        let (sources, name) = (&self.world.sources, record.recipe.source.clone());
        let output = Output { digest: sources.digest(&name)?, size: sources.size(&name)?, name };
        record.inputs.push((Question::Content(output.name.clone()), Some(output.digest)));
        record.outputs.push(output.clone());
        self.publish(record, [].into_iter())?;
        let is_changed = !outputs::has(self.outputs, &output);
        if is_changed {
            outputs::write(self.outputs, &output, |file| {
                let (digest, _) = Digest::of_copy(File::open(sources.path(&output.name))?, file)?;
                ensure!(digest == output.digest, "its source has changed meanwhile: cook again");
                Ok(())
            })?;
        }
        Ok((Outcome::Copied, is_changed))
    }
}
