//! Units, folders and archives as a source of items.

use super::{Opened, Save, SaveExtent, Source};
use crate::{
    Failure,
    document::{Catalog, Content, Entry, EntryKind, is_wrong_schema},
    jobs::{Progress, Shared},
};
use lip::value::UnitItem;
use lip_tools::{Build, BuildItem, Damage, ItemReader, OpenOptions, Output, Remains, Rewrite};
use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

/// The name in the list under which a file that is damaged as a whole shows its bytes.
const DAMAGE: &str = "(the damaged file)";
const ABSENT: &str = "the build has no such item";

struct FileSource {
    build: Shared<Build>,
    /// A pool of idle readers. Each thread takes its own, so that reading a large item does not
    /// block other threads.
    readers: Mutex<Vec<ItemReader>>,
}

/// Opens the files whatever their extensions, and salvages what it can from damaged ones. Later
/// paths override earlier ones.
pub(crate) fn open(paths: &[PathBuf]) -> Result<Opened, Failure> {
    let build = OpenOptions::new().salvage().open(paths)?;
    let files = FileSource { build: build.into(), readers: Mutex::default() };
    let mut catalog = Catalog::of(&files.build);
    let first = files.build.items().next().map(|item| files.read_item(item));
    catalog.warning = first.and_then(Result::err).filter(is_wrong_schema).map(|it| it.to_string());
    if let Some(damage) = files.damage() {
        catalog.add_damage(DAMAGE, damage.place.as_ref().map_or(0, |it| it.0.size()));
    }
    let damage = files.damage().map(|damage| damage.error.to_string());
    Ok(Opened { source: Shared(Arc::new(files)), catalog, damage })
}

impl FileSource {
    fn damage(&self) -> Option<&Damage> {
        self.build.sources().flat_map(|source| source.damage()).next()
    }

    fn read_item(&self, item: BuildItem<'_>) -> Result<UnitItem, lip::Error> {
        let readers = || self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let mut reader = readers().pop().unwrap_or_default();
        let read = reader.read(item);
        readers().push(reader);
        read
    }

    fn content(&self, item: BuildItem<'_>) -> Content {
        self.read_item(item).map_or_else(
            |error| Content::of_remains(Remains::of(item), &error),
            |read| Content::of_item(&read),
        )
    }
}

impl Source for FileSource {
    fn item(&self, entry: &Entry) -> Result<UnitItem, Failure> {
        Ok(self.read_item(self.build.item(entry.key.id, entry.key.language).ok_or(ABSENT)?)?)
    }

    fn read(&self, entry: &Entry) -> Content {
        let content = match entry.kind {
            EntryKind::Item => {
                self.build.item(entry.key.id, entry.key.language).map(|item| self.content(item))
            }
            EntryKind::Raw => self.build.file(&entry.name).map(Content::raw_file),
            _ => self.damage().map(|it| Content::fault_in_file(it.place.as_ref(), &it.error)),
        };
        content.unwrap_or_else(|| Content::absent(ABSENT))
    }

    fn files(&self) -> Option<&Shared<Build>> {
        Some(&self.build)
    }

    fn build(&self, _: &Catalog, _: &Progress) -> Result<Shared<Build>, Failure> {
        Ok(self.build.clone())
    }

    fn save(&self, save: &Save<'_>) -> Result<Vec<String>, Failure> {
        let progress = |share| save.progress.set(share);
        let mut rewrite = Rewrite::new().on_progress(&progress).on_read_only(save.may_replace);
        for (key, edited) in save.edits {
            rewrite = rewrite.edit(key.id, key.language, edited.value.clone());
        }
        let output = Output::claim(save.path)?;
        let done = match save.extent {
            SaveExtent::Whole => rewrite.write(&self.build, output),
            SaveExtent::Converted(target) => rewrite.target(target).write(&self.build, output),
            SaveExtent::Patch => rewrite.write_patch(&self.build, output),
        }?;
        let dangling = done.dangling.first.iter().map(|it| format!("A reference dangles: {it}"));
        let mended = done.mended.iter().map(|it| format!("Mended from another copy: {it}"));
        let skipped = done.skipped.iter().map(|it| format!("Skipped: {it}"));
        let stale = done.stale.iter().map(|it| format!("The folder still has {it}"));
        let remarks = dangling.chain(mended).chain(skipped).chain(stale);
        Ok(remarks.take(lip_tools::limits::MAX_LISTED).collect())
    }
}
