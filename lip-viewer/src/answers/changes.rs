//! The Changes report: how the edits differ from the open build, and how that differs from an
//! earlier build, value by value.

use super::{Line, LineTarget, Report, Tone, Topic};
use crate::{
    Failure,
    document::{Key, Location, Snapshot},
    inspect::{
        MemberRow,
        text::{self, count, name_order},
    },
    jobs::{Progress, Shared},
    limits::MAX_LISTED_VALUES,
};
use lip::value::{self, OwnedValue, Value};
use lip_tools::{Asset, Build, Difference, ItemReader, OpenOptions};
use std::path::PathBuf;

/// If more items than this have changed, their groups start closed.
const OPEN_UP_TO: usize = 20;

/// The items that differ between two builds. An item's values are compared again when its group is
/// opened.
pub(crate) struct Comparison {
    builds: [Shared<Build>; 2],
    added: Vec<ChangedItem>,
    removed: Vec<ChangedItem>,
    changed: Vec<ChangedItem>,
    lists: Vec<(String, &'static str)>,
}

struct ChangedItem {
    key: Key,
    title: String,
    /// What differs, or `None` if the values do.
    note: Option<&'static str>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Changes {
    pub(crate) snapshot: Snapshot,
    pub(crate) comparison: Option<Shared<Comparison>>,
}

impl Comparison {
    pub(crate) fn of(
        (old, new): &(Vec<PathBuf>, Shared<Build>),
        progress: &Progress,
    ) -> Result<Shared<Self>, Failure> {
        let old: Shared<Build> = OpenOptions::new().open(old)?.into();
        let mut added = Vec::new();
        let mut removed = Vec::new();
        let mut changed = Vec::new();
        let mut lists = Vec::new();
        let named = |asset: Asset<'_>, note| ChangedItem {
            key: Key::of(asset),
            title: asset.to_string(),
            note,
        };
        old.compare(new, |difference| {
            match difference {
                Difference::Added(asset) => added.push(named(asset, None)),
                Difference::Removed(asset) => removed.push(named(asset, None)),
                Difference::Values { item, .. } => changed.push(named(Asset::Item(item), None)),
                Difference::Bytes(asset) => changed.push(named(asset, Some("other bytes"))),
                Difference::Placement(item) => {
                    changed
                        .push(named(Asset::Item(item), Some("other memory class or transience")));
                }
                Difference::List { old, new, .. } => lists.extend(match (old, new) {
                    (None, new) => new.map(|list| (list.name.clone(), "added")),
                    (Some(list), None) => Some((list.name.clone(), "removed")),
                    (Some(list), Some(_)) => Some((list.name.clone(), "other items")),
                }),
                _ => {}
            }
            progress.check()
        })?;
        for group in [&mut added, &mut removed, &mut changed] {
            group.sort_by_cached_key(|it| name_order(&it.title));
        }
        Ok(Self { builds: [old, new.clone()], added, removed, changed, lists }.into())
    }

    fn versions(&self, key: Key, reader: &mut ItemReader) -> Result<[OwnedValue; 2], Failure> {
        let mut read = |build: &Build| -> Result<OwnedValue, Failure> {
            let item = build.item(key.id, key.language).ok_or("the item is gone")?;
            Ok(reader.read(item)?.value()?.clone())
        };
        Ok([read(&self.builds[0])?, read(&self.builds[1])?])
    }
}

impl Topic for Changes {
    const LABEL: &str = "Comparing values";

    fn answer(&self, report: &mut Report<'_>) -> Result<(), Failure> {
        let snapshot = &self.snapshot;
        let mut edits: Vec<_> = snapshot.edits.iter().collect();
        edits.sort_by_key(|&(&key, _)| (snapshot.catalog.get(key).map(|entry| &entry.name), key));
        report.list(
            count(edits.len(), "item") + " edited here",
            &edits,
            |report, &(&key, it)| {
                let line = Line::of_key(snapshot, key).tone(Tone::Edited);
                report.group(line, edits.len() <= OPEN_UP_TO, |report| {
                    self.values(report, key, &it.original, &it.value)
                })
            },
        )?;
        match &self.comparison {
            Some(comparison) => self.differences(report, comparison)?,
            None => report.add_placeholder("Nothing has been edited."),
        }
        Ok(())
    }
}

impl Changes {
    fn differences(&self, report: &mut Report<'_>, all: &Comparison) -> Result<(), Failure> {
        let Comparison { added, removed, changed, lists, .. } = all;
        let (snapshot, mut reader) = (&self.snapshot, ItemReader::default());
        report.list(count(changed.len(), "item") + " changed", changed, |report, item| {
            let line = Line::of_key(snapshot, item.key);
            if let Some(note) = item.note {
                report.add(line.note(note));
                return Ok(());
            }
            report.group(line, changed.len() <= OPEN_UP_TO, |report| {
                let [old, new] = all.versions(item.key, &mut reader)?;
                self.values(report, item.key, &old, &new)
            })
        })?;
        report.lines(count(added.len(), "item") + " added", added, |item| {
            Line::of_key(snapshot, item.key)
        })?;
        report.lines(count(removed.len(), "item") + " removed", removed, |item| {
            Line::new(&item.title).note("removed").tone(Tone::Faint)
        })?;
        report.lines(count(lists.len(), "load list") + " changed", lists, |(name, note)| {
            Line::new(name).note(*note)
        })?;
        if [added, removed, changed].iter().all(|group| group.is_empty()) && lists.is_empty() {
            report.add(Line::new("The two builds are the same.").tone(Tone::Faint));
        }
        Ok(())
    }

    fn values(
        &self,
        report: &mut Report<'_>,
        key: Key,
        old: &OwnedValue,
        new: &OwnedValue,
    ) -> Result<(), Failure> {
        let summary = |value: Value<'_>| text::summary(value, &self.snapshot.catalog.names);
        let mut changes = value::diff(old.root(), new.root())?;
        for change in changes.by_ref().take(MAX_LISTED_VALUES) {
            let (note, address) = match (change.old, change.new) {
                (Some(was), Some(is)) => {
                    let (before, after) = (summary(was), summary(is));
                    let note = match before == after {
                        true => format!("other content: {after}"),
                        false => format!("{before}  ->  {after}"),
                    };
                    (note, MemberRow::of(new.root(), is).address)
                }
                (None, Some(is)) => {
                    (format!("added: {}", summary(is)), MemberRow::of(new.root(), is).address)
                }
                (Some(was), None) => {
                    let parent = MemberRow::of(old.root(), was).parent_address();
                    (format!("removed: {}", summary(was)), parent)
                }
                (None, None) => continue,
            };
            let path = Some(change.path().to_string()).filter(|path| !path.is_empty());
            let line = Line::new(path.unwrap_or_else(|| new.root().ty().name.clone())).note(note);
            report.add(line.target(LineTarget::Value(Location { key, address })));
        }
        let rest = changes.count();
        if rest > 0 {
            report.add(Line::new(format!("and {}", count(rest, "more value"))).tone(Tone::Faint));
        }
        Ok(())
    }
}
