//! Where one item is stored: its mounts and copies, its languages and its load lists.

use super::{Line, Report, Tone, Topic, mounts::list_line};
use crate::{
    Failure,
    document::{CopyPlace, Damage, Entry, EntryKind, Key, Snapshot},
    inspect::text::count,
    jobs::Shared,
};
use lip::ItemId;
use lip_stream::archive::Contents;
use lip_tools::{Build, Source};

#[derive(Clone, PartialEq)]
pub(crate) struct Storage {
    pub(crate) snapshot: Snapshot,
    pub(crate) damage: Shared<Damage>,
    pub(crate) item: Key,
}

/// One copy of the item.
struct StoredCopy<'a> {
    place: CopyPlace,
    /// The name of its unit or raw file.
    file: &'a str,
    size: u64,
}

impl Topic for Storage {
    const LABEL: &str = "Finding the copies";

    fn answer(&self, report: &mut Report<'_>) -> Result<(), Failure> {
        let Self { snapshot, item, .. } = self;
        let Some(entry) = snapshot.catalog.get(*item) else { return Ok(()) };
        report.add(Line::new("Id").note(item.id.to_string()));
        if let Some(class) = entry.class {
            let line = Line::new("In memory").note(format!("{class} memory"));
            report.add(line.size(snapshot.size_of(entry)));
        }
        let Some(build) = snapshot.source.files().filter(|_| entry.kind != EntryKind::Damage)
        else {
            return Ok(());
        };
        let mount = &snapshot.catalog.mounts[entry.mount];
        report.add(Line::new("Stored").note(format!("in {mount}")).size(entry.stored));
        self.mounts(report, build, entry)?;

        let versions: Vec<_> = snapshot.catalog.versions(item.id).collect();
        if versions.iter().any(|version| version.key.language.is_some()) {
            report.lines(count(versions.len(), "language"), &versions, |version| {
                let mount = &snapshot.catalog.mounts[version.mount];
                Line::of(snapshot, version).note(format!("from {mount}"))
            })?;
        }
        let lists =
            build.lists().filter(|(list, all)| all.items_of(list).any(|it| it.id == item.id));
        let lists: Vec<_> = lists.map(|(list, _)| list).collect();
        let heading = format!("In {}", count(lists.len(), "load list"));
        report.lines(heading, &lists, |list| list_line(snapshot, list))
    }
}

impl Storage {
    /// Each mount that has or deletes the item, from the highest down.
    fn mounts(&self, report: &mut Report<'_>, build: &Build, entry: &Entry) -> Result<(), Failure> {
        let sources: Vec<_> = build.sources().enumerate().collect();
        for &(mount, source) in sources.iter().rev() {
            let name = &self.snapshot.catalog.mounts[mount];
            if self.is_deleted_by(source.contents()) {
                report.add(Line::new(name).note("deletes it from the mounts below"));
            }
            let copies = self.copies(mount, source);
            let role = if mount == entry.mount { "supplies it" } else { "is overridden" };
            let line = Line::new(name).note(format!("{role}, {}", count(copies.len(), "copy")));
            if !copies.is_empty() {
                report.group(line.tone(Tone::Heading), true, |report| {
                    copies.iter().for_each(|copy| report.add(self.copy_line(source, copy)));
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    fn is_deleted_by(&self, contents: &Contents) -> bool {
        let Key { id, language } = self.item;
        let is_file = |name: &String| ItemId::new(lip::FileRef::TYPE_HASH, name) == id;
        contents.deleted_items.iter().any(|it| (it.id, it.language) == (id, language))
            || contents.deleted_files.iter().any(is_file)
    }

    fn copies<'a>(&self, mount: usize, source: &'a Source) -> Vec<StoredCopy<'a>> {
        let mut all = Vec::new();
        let mut add = |entry, file: &'a str, offsets: &[u64], size| {
            let places = offsets.iter().map(|&offset| CopyPlace { mount, entry, offset });
            all.extend(places.map(|place| StoredCopy { place, file, size }));
        };
        for (number, unit) in source.contents().units.iter().enumerate() {
            if unit.language == self.item.language
                && let Some(index) = unit.head().items().position(|it| it.id == self.item.id)
            {
                add(number, &unit.name, &unit.copies, unit.stored_sizes()[index]);
            }
        }
        for (number, file) in source.contents().files.iter().enumerate() {
            if file.id() == self.item.id {
                add(number, &file.name, &file.copies, file.size);
            }
        }
        all
    }

    fn copy_line(&self, source: &Source, copy: &StoredCopy<'_>) -> Line {
        let line = Line::new(copy.file).size(copy.size);
        let mut damaged =
            self.damage.get(self.item).into_iter().flat_map(|entry_damage| &entry_damage.copies);
        match damaged.find(|(place, _)| *place == copy.place) {
            Some((_, damage_message)) => {
                line.note(format!("damaged: {}", damage_message.cause)).tone(Tone::Fault)
            }
            None if source.archive().is_some() => line.note(format!("at {}", copy.place.offset)),
            None => line,
        }
    }
}
