//! Finds the damage in every copy of every item and raw file, including those that a higher mount
//! overrides.

use super::{Key, is_wrong_schema};
use crate::{Failure, jobs::Progress};
use lip::Error;
use lip_tools::{Build, Source};
use std::{collections::BTreeMap, sync::Arc};

#[derive(Clone, Default)]
pub(crate) struct Damage(BTreeMap<Key, EntryDamage>);

/// What is wrong with one item or raw file.
#[derive(Clone, Default)]
pub(crate) struct EntryDamage {
    /// Why a game cannot load the entry, if no copy is intact.
    pub(crate) loss: Option<DamageMessage>,
    pub(crate) copies: Vec<(CopyPlace, DamageMessage)>,
}

/// Names one copy of a unit or of a raw file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct CopyPlace {
    pub(crate) mount: usize,
    /// The index among the mount's units, or among its raw files.
    pub(crate) entry: usize,
    pub(crate) offset: u64,
}

#[derive(Clone)]
pub(crate) struct DamageMessage {
    /// What is wrong, in a few words.
    pub(crate) cause: Arc<str>,
    /// The full message, with the place and advice.
    message: Arc<str>,
}

impl DamageMessage {
    fn of(error: &Error) -> Self {
        let cause = error.kind().to_string();
        Self {
            cause: cause.lines().next().unwrap_or_default().into(),
            message: error.to_string().into(),
        }
    }
}

impl EntryDamage {
    /// The error that makes the entry unloadable, or else that of the first damaged copy.
    pub(crate) fn worst(&self) -> Option<&DamageMessage> {
        self.loss.as_ref().or(self.copies.first().map(|(_, damage_message)| damage_message))
    }

    pub(crate) fn message(&self) -> Option<String> {
        let start =
            if self.loss.is_some() { "" } else { "One copy is damaged, and another serves: " };
        Some(format!("{start}{}", self.worst()?.message))
    }
}

impl Damage {
    pub(crate) fn get(&self, key: Key) -> Option<&EntryDamage> {
        self.0.get(&key)
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (Key, &EntryDamage)> {
        self.0.iter().map(|(&key, entry_damage)| (key, entry_damage))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn add_lost(&mut self, key: Key, error: &Error) {
        self.0.entry(key).or_default().loss = Some(DamageMessage::of(error));
    }

    fn add_copy(&mut self, key: Key, place: CopyPlace, error: DamageMessage) {
        self.0.entry(key).or_default().copies.push((place, error));
    }

    pub(super) fn add_copies(&mut self, build: &Build, progress: &Progress) -> Result<(), Failure> {
        let sizes = build.sources().map(|source| source.contents().stored_size() as f64);
        let (total, mut done) = (sizes.sum::<f64>(), 0.0);
        let mut advance = |bytes: u64| {
            done += bytes as f64;
            progress.set(done / total);
            progress.check()
        };
        for (mount, source) in build.sources().enumerate() {
            for (entry, unit) in source.contents().units.iter().enumerate() {
                for &offset in &unit.copies {
                    self.check_unit(source, CopyPlace { mount, entry, offset }, progress)?;
                }
                advance(unit.size())?;
            }
            // A folder has no checksums for its raw files.
            let files = source.archive().map_or(&[][..], |archive| &archive.contents().files);
            for (entry, file) in files.iter().enumerate() {
                let (key, mut errors) = (Key::common(file.id()), Vec::new());
                for &offset in &file.copies {
                    if let Err(error) = source.verify_file(entry, offset) {
                        let place = CopyPlace { mount, entry, offset };
                        self.add_copy(key, place, DamageMessage::of(&error));
                        errors.push(error);
                    }
                }
                let is_in_use =
                    build.file(&file.name).is_some_and(|it| std::ptr::eq(it.entry(), file));
                if is_in_use
                    && errors.len() == file.copies.len()
                    && let Some(error) = errors.first()
                {
                    self.add_lost(key, error);
                }
                advance(file.size)?;
            }
        }
        Ok(())
    }

    fn check_unit(
        &mut self,
        source: &Source,
        place: CopyPlace,
        progress: &Progress,
    ) -> Result<(), Failure> {
        let unit = &source.contents().units[place.entry];
        let key = |index| unit.item(index).map(|item| Key { id: item.id, language: unit.language });
        let reader = source.open_copy(place.entry, place.offset).map_err(Failure::from);
        let checked = reader.and_then(|mut reader| {
            reader.verify(|index, item| {
                let error = item.err().filter(|error| !is_wrong_schema(error));
                if let Some((key, error)) = key(index).zip(error) {
                    self.add_copy(key, place, DamageMessage::of(&error));
                }
                progress.check()
            })
        });
        progress.check()?;
        if let Err(Ok(error)) = checked.map_err(|error| error.downcast::<Error>())
            && !is_wrong_schema(&error)
        {
            let error = DamageMessage::of(&error);
            (0..).map_while(key).for_each(|key| self.add_copy(key, place, error.clone()));
        }
        Ok(())
    }
}
