//! Finds the sources of a folder, and what is to be done with each.

use super::world::World;
use crate::{LeftOut, Outcome, StepReport, settings::FileHandling};
use anyhow::Result;
use lip::ItemId;
use lip_stream::archive::{FolderScan, Omission, Treatment};
use std::collections::{HashMap, hash_map::Entry};

pub(super) struct SourceFile<'a> {
    pub(super) name: String,
    pub(super) size: u64,
    pub(super) choice: FileHandling<'a>,
    /// Whether the source is left out if another step reads it, as a model reads its `.bin` file.
    pub(super) may_be_part: bool,
}

#[derive(Default)]
pub(super) struct Scan<'a> {
    /// The sources, sorted by path.
    pub(super) sources: Vec<SourceFile<'a>>,
    pub(super) failed: Vec<StepReport>,
    pub(super) left_out: Vec<LeftOut>,
    pub(super) warnings: Vec<String>,
}

/// `own_files` are the names of the cook's output, settings and cache, where those lie among the sources.
pub(super) fn scan<'a>(world: &World<'a>, own_files: &[String]) -> Result<Scan<'a>> {
    let (folder, mut scan) = (world.sources.folder(), Scan::default());
    let is_own =
        |name: &str| own_files.iter().any(|own_file| own_file == name.trim_end_matches('/'));
    let found = FolderScan::with(folder, &mut |name| match world.settings.choice(name).0 {
        _ if is_own(name) => Treatment::Exclude,
        FileHandling::Skip => Treatment::Exclude,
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

    // A folder that another cook has written, such as for another platform, holds no sources.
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
        let (choice, is_from_user) = world.settings.choice(&file.name);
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
                let may_be_part =
                    !is_from_user && !matches!(choice, FileHandling::Import(it) if !it.may_be_part);
                scan.sources.push(SourceFile {
                    name: file.name.clone(),
                    size: file.size,
                    choice,
                    may_be_part,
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
