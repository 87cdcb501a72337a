//! What each mount adds, overrides and deletes, and the load lists.

use super::{Line, LineTarget, Report, Tone, Topic};
use crate::{
    Failure,
    document::{Key, Location, Snapshot, with_language},
    inspect::text::{count, name_order},
};
use lip_stream::archive::LoadList;
use lip_tools::{Build, Source, SourceKind};
use std::collections::HashMap;

#[derive(Clone, PartialEq)]
pub(crate) struct Mounts(pub(crate) Snapshot);

impl Topic for Mounts {
    const LABEL: &str = "Going through the mounts";

    fn answer(&self, report: &mut Report<'_>) -> Result<(), Failure> {
        let Some(build) = self.0.source.files() else {
            report.add_placeholder("A running game does not tell its mounts.");
            return Ok(());
        };
        let overridden = self.overridden(build);
        let sources: Vec<_> = build.sources().enumerate().collect();
        for &(mount, source) in sources.iter().rev() {
            let line = Line::new(&self.0.catalog.mounts[mount]).note(describe(source));
            let line = line.size(source.contents().stored_size()).tone(Tone::Heading);
            report.group(line, true, |report| self.mount(report, mount, source, &overridden))?;
        }

        let mut lists: Vec<_> = build.lists().collect();
        lists.sort_by_cached_key(|(list, _)| name_order(&list.name));
        report.list(count(lists.len(), "load list"), &lists, |report, &(list, contents)| {
            let size = contents.items_of(list).map(|item| u64::from(item.size)).sum();
            report.group(list_line(&self.0, list).size(size), false, |report| {
                for item in contents.items_of(list) {
                    let version = self.0.catalog.versions(item.id).next().map(|entry| entry.key);
                    report.add(Line::of_key(&self.0, version.unwrap_or(Key::common(item.id))));
                }
                Ok(())
            })
        })
    }
}

impl Mounts {
    /// For each entry that overrides another, the highest lower mount that also has the entry.
    fn overridden(&self, build: &Build) -> HashMap<Key, usize> {
        let mut below = HashMap::new();
        for (mount, source) in build.sources().enumerate().take(build.sources().len() - 1) {
            let contents = source.contents();
            let items = contents.units.iter().flat_map(|unit| {
                unit.head().items().map(|item| Key { id: item.id, language: unit.language })
            });
            for key in items.chain(contents.files.iter().map(|file| Key::common(file.id()))) {
                // The version that all languages share hides the localised ones below it.
                let winner = self.0.catalog.get(key).or(self.0.catalog.get(Key::common(key.id)));
                if let Some(winner) = winner.filter(|it| it.mount > mount) {
                    below.insert(winner.key, mount);
                }
            }
        }
        below
    }

    fn mount(
        &self,
        report: &mut Report<'_>,
        mount: usize,
        source: &Source,
        overridden: &HashMap<Key, usize>,
    ) -> Result<(), Failure> {
        let (snapshot, catalog, contents) = (&self.0, &self.0.catalog, source.contents());
        let entries = catalog.by_name().iter().map(|&number| &catalog.entries()[number]);
        let (overrides, adds): (Vec<_>, Vec<_>) = entries
            .filter(|entry| entry.mount == mount)
            .partition(|entry| overridden.contains_key(&entry.key));
        report.lines(
            format!("Overrides {}", count(overrides.len(), "item")),
            &overrides,
            |it| {
                Line::of(snapshot, it).note(format!("over {}", catalog.mounts[overridden[&it.key]]))
            },
        )?;

        let items = contents.deleted_items.iter().map(|deleted| match &*deleted.name {
            "" => with_language(&deleted.id.to_string(), deleted.language),
            name => with_language(name, deleted.language),
        });
        let mut deleted: Vec<_> = items.chain(contents.deleted_files.iter().cloned()).collect();
        deleted.sort_by_cached_key(|name| name_order(name));
        report.lines(format!("Deletes {}", count(deleted.len(), "item")), &deleted, |name| {
            Line::new(name).note("deleted").tone(Tone::Faint)
        })?;

        let verb = if mount == 0 { "Supplies" } else { "Adds" };
        let heading = format!("{verb} {}", count(adds.len(), "item"));
        report.lines(heading, &adds, |entry| Line::of(snapshot, entry))
    }
}

fn describe(source: &Source) -> String {
    let contents = source.contents();
    let kind = match source.kind() {
        SourceKind::Archive if contents.bases().is_empty() => "archive",
        SourceKind::Archive => "patch",
        SourceKind::Folder => "folder",
        _ => return format!("unit in {}", count(contents.units.len(), "file")),
    };
    let build = source.archive().map(|_| format!(", build {}", contents.build_id()));
    let (units, files) = (contents.units.len(), contents.files.len());
    let (units, files) = (count(units, "unit"), count(files, "raw file"));
    format!("{kind} of {units} and {files}{}", build.unwrap_or_default())
}

/// The report's line for a load list. A list without a name is shown under the name of its first
/// root.
pub(super) fn list_line(snapshot: &Snapshot, list: &LoadList) -> Line {
    let root = list.roots.first().and_then(|&root| snapshot.catalog.versions(root).next());
    let line = match root.filter(|_| list.name.is_empty()) {
        Some(root) => Line::new(&root.name).target(LineTarget::Value(Location::root_of(root.key))),
        None => Line::load_list(&list.name),
    };
    line.note(format!("load list of {}", count(list.len(), "item")))
}
