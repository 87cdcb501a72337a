//! One cook of a whole folder, or of one source.

use super::{
    files::{Files, Stamps},
    journal::{self, History, Journal},
    outputs::{self, Removals},
    record::Record,
    runner::{Runner, StepResult},
    scan::{SourceFile, scan},
};
use crate::{
    CookProgress, Cooker, LeftOut, Outcome, PlannedStep, Report, cache::CacheSession,
    settings::FileHandling,
};
use anyhow::{Context, Result, ensure};
use lip_pack::__private::OutputLock;
use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    fs,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

/// The stack size of a step's thread, which is enough for the recursive parsers that importers use.
const STACK_SIZE: usize = 16 << 20;

/// What becomes of the last good outputs of a source that fails.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OnFailure {
    /// Remove the outputs, since a clean cook would not have them.
    Remove,
    /// Keep the outputs, since a running game may be using them.
    #[cfg_attr(not(feature = "watch"), allow(dead_code))]
    Keep,
}

pub(crate) fn cook_all(cooker: &Cooker, on_failure: OnFailure) -> Result<Report> {
    // Check the settings before creating anything or waiting for the lock.
    let mut world = cooker.world()?;
    let _lock = OutputLock::wait(&cooker.output)?;
    fs::create_dir_all(&cooker.output).with_context(|| cooker.output.display().to_string())?;
    let History { records, mut owned, source_stamps, output_stamps, was_interrupted } =
        History::read(&cooker.output)?;
    world.sources = Files::new(&cooker.source, source_stamps);
    let outputs = Files::new(&cooker.output, output_stamps);
    let found = scan(&world, &cooker.own_files())?;
    if was_interrupted {
        outputs::remove_temporary_files(&outputs, &owned);
    }
    // Remove the outputs of deleted sources first, since a new folder may need the name of an old
    // file.
    let mut removals = Removals::default();
    let names: HashSet<&str> = found.sources.iter().map(|it| &*it.name).collect();
    removals.remove(&outputs, &mut owned, |_, file| !names.contains(&*file.source));

    let (journal, cache) =
        (Journal::new(&cooker.output), cooker.cache.as_ref().map(CacheSession::new));
    let runner =
        Runner { world: &world, outputs: &outputs, journal: Some(&journal), cache: cache.as_ref() };
    let steps = StepPool {
        cooker,
        runner,
        last_records: &records,
        done: AtomicUsize::new(0),
        total: found.sources.len(),
    };
    // Sources that may be part of another go last, once it is known which files the others read.
    let (possible_parts, first): (Vec<_>, Vec<_>) =
        found.sources.iter().partition(|it| it.may_be_part);
    let mut ended = steps.run(first)?;
    let (possible_parts, parts) = without_parts(possible_parts, &ended);
    steps.done.fetch_add(parts.len(), Relaxed);
    ended.extend(steps.run(possible_parts)?);

    let mut report = Report { steps: found.failed, ..Report::default() };
    let mut current = Vec::new();
    for StepResult { report: step, record } in ended {
        journal::add_owned_outputs(&mut owned, &record);
        match step.outcome {
            Outcome::Failed(_) if on_failure == OnFailure::Remove => {}
            Outcome::Failed(_) => {
                current.extend(records.get(&step.source).map(std::borrow::Cow::Borrowed))
            }
            _ => current.push(record),
        }
        report.steps.push(step);
    }
    let wanted: HashSet<&str> =
        current.iter().flat_map(|it| &it.outputs).map(|it| &*it.name).collect();
    owned.retain(|name, _| !wanted.contains(&**name));
    removals.remove(&outputs, &mut owned, |_, _| true);

    let (sources, has_new_source) = world.sources.take_stamps();
    let (outputs, has_new_output) = outputs.take_stamps();
    if journal.has_grown()
        || removals.has_disowned
        || was_interrupted
        || has_new_source
        || has_new_output
    {
        journal.rewrite(current.iter().map(|it| &**it), &owned, [&sources, &outputs])?;
    }
    report.steps.sort_by(|a, b| a.source.cmp(&b.source));
    report.removed = removals.removed;
    report.left_out = [found.left_out, parts].concat();
    report.warnings = [
        found.warnings,
        removals.warnings,
        cache.map(CacheSession::into_warnings).unwrap_or_default(),
    ]
    .concat();
    Ok(report)
}

/// Leaves out the sources that are part of another source: those that a step has read, and whose
/// items no step refers to. Returns the remaining sources, and those left out.
fn without_parts<'s, 'a>(
    mut sources: Vec<&'s SourceFile<'a>>,
    ended: &[StepResult<'_>],
) -> (Vec<&'s SourceFile<'a>>, Vec<LeftOut>) {
    let mut readers = HashMap::new();
    for StepResult { record, .. } in ended {
        readers.extend(record.files_read().map(|file| (file, &record.recipe.source)));
    }
    for needed in ended.iter().flat_map(|it| &it.record.needs) {
        readers.remove(&**needed);
    }
    let parts = sources.extract_if(.., |source| readers.contains_key(&*source.name));
    let parts = parts.map(|it| LeftOut {
        source: it.name.clone(),
        why: format!("it is part of {}", readers[&*it.name]),
    });
    let parts = parts.collect();
    (sources, parts)
}

struct StepPool<'a> {
    cooker: &'a Cooker,
    runner: Runner<'a>,
    last_records: &'a HashMap<String, Record>,
    done: AtomicUsize,
    total: usize,
}

impl<'a> StepPool<'a> {
    /// Runs the steps of `sources` in parallel, and returns the results sorted by path.
    fn run(&self, mut sources: Vec<&SourceFile<'_>>) -> Result<Vec<StepResult<'a>>> {
        // Start the largest first, so that the cook does not end with one core on a long step.
        sources.sort_by_key(|it| Reverse(it.size));
        let next = AtomicUsize::new(0);
        let work = || {
            let claimed = std::iter::from_fn(|| sources.get(next.fetch_add(1, Relaxed)));
            Vec::from_iter(claimed.map(|source| {
                let ended = self.runner.update(
                    &source.name,
                    source.choice,
                    self.last_records.get(&source.name),
                );
                let done = self.done.fetch_add(1, Relaxed) + 1;
                (self.cooker.on_step)(&ended.report, CookProgress { done, total: self.total });
                ended
            }))
        };
        let mut ended = thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
            let workers = (0..self.cooker.worker_count().min(sources.len())).map(spawn);
            let workers =
                workers.collect::<Result<Vec<_>, _>>().context("cannot start a thread")?;
            let ended = workers
                .into_iter()
                .map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            anyhow::Ok(Vec::from_iter(ended.flatten()))
        })?;
        ended.sort_by(|a, b| a.report.source.cmp(&b.report.source));
        Ok(ended)
    }
}

/// Cooks one source. This keeps no journal and takes no lock, so any number of calls can run at
/// once.
pub(crate) fn cook_one(cooker: &Cooker, source: &str) -> Result<Report> {
    let world = cooker.world()?;
    let choice = world.choice(source);
    ensure!(
        !matches!(choice, FileHandling::Skip),
        "{source} has no step: give a path within {} that the settings do not skip",
        cooker.source.display()
    );
    let (outputs, cache) =
        (Files::new(&cooker.output, Stamps::new()), cooker.cache.as_ref().map(CacheSession::new));
    let runner = Runner { world: &world, outputs: &outputs, journal: None, cache: cache.as_ref() };
    let step = runner.update(source, choice, None).report;
    (cooker.on_step)(&step, CookProgress { done: 1, total: 1 });
    let warnings = cache.map(CacheSession::into_warnings).unwrap_or_default();
    Ok(Report { steps: vec![step], warnings, ..Report::default() })
}

pub(crate) fn list(cooker: &Cooker) -> Result<Vec<PlannedStep>> {
    let world = cooker.world()?;
    let found = scan(&world, &cooker.own_files())?;
    let failed = Report { steps: found.failed, ..Report::default() };
    if let Some((source, cause)) = failed.failures().next() {
        anyhow::bail!("{source}: {cause}");
    }
    let step = |it: SourceFile<'_>| PlannedStep {
        output: world.recipe(&it.name, it.choice).output(None),
        source: it.name,
    };
    Ok(found.sources.into_iter().map(step).collect())
}
