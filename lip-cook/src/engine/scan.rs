//! Finds the sources of a folder, and what is to be done with each.

use super::world::World;
use crate::{LeftOut, Outcome, StepReport, settings::Choice};
use anyhow::Result;
use lip::ItemId;
use lip_stream::archive::{FolderScan, Omission, Treatment};
use std::collections::{HashMap, hash_map::Entry};

pub(super) struct Source<'a> {
    pub(super) name: String,
    pub(super) size: u64,
    pub(super) choice: Choice<'a>,
    /// Whether it is left out if another step has made it part of its own.
    pub(super) yields: bool,
}

#[derive(Default)]
pub(super) struct Scan<'a> {
    /// In the order of their paths.
    pub(super) sources: Vec<Source<'a>>,
    pub(super) failed: Vec<StepReport>,
    pub(super) left_out: Vec<LeftOut>,
    pub(super) warnings: Vec<String>,
}

/// `own_files` are the names of the cook's output, settings and cache, where those lie among the sources.
pub(super) fn scan<'a>(world: &World<'a>, own_files: &[String]) -> Result<Scan<'a>> {
    let (folder, mut scan) = (world.sources.folder(), Scan::default());
    let is_own = |name: &str| own_files.iter().any(|own| own == name.trim_end_matches('/'));
    let found = FolderScan::with(folder, &mut |name| match world.settings.choice(name).0 {
        _ if is_own(name) => Treatment::Exclude,
        Choice::Skip => Treatment::Exclude,
        _ => Treatment::Raw,
    })?;
    let fail = |name: &str, cause: String| StepReport::new(name, Outcome::Failed(cause), None);
    for problem in &found.problems {
        let path = std::path::Path::new(problem.file().unwrap_or_default());
        let name = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
        scan.failed.push(fail(&name, problem.kind().to_string()));
    }
    for left_out in found.left_out.iter().filter(|it| !is_own(&it.name)) {
        let why = match left_out.why {
            Omission::Excluded => "it is skipped".into(),
            why => why.to_string(),
        };
        scan.left_out.push(LeftOut { source: left_out.name.clone(), why });
    }

    // The output of another cook, as for another platform, is no art.
    let journals =
        found.left_out.iter().filter_map(|it| it.name.strip_suffix(super::journal::FILE_NAME));
    let cooked: Vec<_> = journals.filter(|folder| folder.ends_with('/')).collect();
    let why = "it is the output of a cook";
    scan.left_out.extend(cooked.iter().map(|&it| LeftOut { source: it.into(), why: why.into() }));

    let mut outputs = HashMap::new();
    for file in found
        .contents
        .files
        .iter()
        .filter(|it| !cooked.iter().any(|folder| it.name.starts_with(folder)))
    {
        let (choice, is_typed) = world.settings.choice(&file.name);
        match outputs.entry(ItemId::hash_of(&world.recipe(&file.name, choice).output(None))) {
            Entry::Occupied(first) => {
                let cause = format!(
                    "its output would have the same name as that of {}: rename one",
                    first.get()
                );
                scan.failed.push(fail(&file.name, cause));
            }
            Entry::Vacant(free) => {
                free.insert(&file.name);
                let yields = !is_typed && !matches!(choice, Choice::Import(it) if !it.yields);
                scan.sources.push(Source {
                    name: file.name.clone(),
                    size: file.size,
                    choice,
                    yields,
                });
            }
        }
    }
    let names = found.contents.files.iter().map(|it| &*it.name);
    let unused = world
        .settings
        .unused(names.chain(found.left_out.iter().map(|it| it.name.trim_end_matches('/'))));
    scan.warnings.extend(unused.iter().map(|it| format!("the pattern {it:?} matches nothing")));
    Ok(scan)
}
