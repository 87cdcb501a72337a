//! A running game as a source of items.

use super::{Save, SaveExtent, Source};
use crate::{
    Failure,
    document::{Catalog, Content, Entry, EntryKind, Key},
    jobs::{Progress, Shared},
};
use lip::{Compression, ItemId, Target, UnitWriter, value::UnitItem};
use lip_stream::live::{Client, LinkError, LoadedItem};
use lip_tools::Build;
use std::sync::{Mutex, PoisonError};

/// The address of a game's live link, and the token that it requires.
#[derive(Clone, Default)]
pub(crate) struct Endpoint {
    pub(crate) address: String,
    /// The token, or an empty string if there is none.
    pub(crate) token: String,
}

/// A connection that is made when it is first needed, and again after it has failed.
pub(super) struct Connection {
    endpoint: Endpoint,
    client: Option<Client>,
}

impl Connection {
    pub(super) fn to(endpoint: Endpoint) -> Self {
        Self { endpoint, client: None }
    }

    pub(super) fn client(&mut self) -> Result<&mut Client, LinkError> {
        let Endpoint { address, token } = &self.endpoint;
        let token = Some(&**token).filter(|token| !token.is_empty());
        let client =
            self.client.take().map_or_else(|| Client::connect(address.trim(), token), Ok)?;
        Ok(self.client.insert(client))
    }

    pub(super) fn fetch(&mut self, id: ItemId) -> Result<UnitItem, LinkError> {
        self.client()?.fetch(id)
    }
}

pub(super) fn content(fetched: &Result<UnitItem, LinkError>) -> Content {
    match fetched.as_ref().map(UnitItem::value) {
        Ok(Ok(value)) => Content::of_value(value),
        Ok(Err(error)) => Content::absent(error),
        Err(error) => Content::absent(error),
    }
}

pub(super) fn catalog(items: &[LoadedItem], target: Target) -> Catalog {
    let mut catalog = Catalog::default();
    catalog.target = Some(target);
    catalog.names.extend(items.iter().filter_map(|item| item.name.as_ref()));
    for item in items {
        catalog.add_type(item.id.type_hash(), item.type_name.clone());
        catalog.add(Entry {
            key: Key { id: item.id, language: None },
            name: item.name.clone().unwrap_or_else(|| item.id.to_string()),
            size: item.size,
            stored: 0,
            class: Some(item.class),
            mount: 0,
            kind: EntryKind::Game,
        });
    }
    catalog
}

/// The source for jobs, whose calls block until the game answers. The UI thread uses a
/// [`GameLink`](super::GameLink) instead.
pub(super) struct Game {
    pub(super) connection: Mutex<Connection>,
    pub(super) link: super::GameLink,
}

impl Game {
    fn fetch(&self, id: ItemId) -> Result<UnitItem, LinkError> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner).fetch(id)
    }
}

impl Source for Game {
    fn item(&self, entry: &Entry) -> Result<UnitItem, Failure> {
        Ok(self.fetch(entry.key.id)?)
    }

    fn read(&self, entry: &Entry) -> Content {
        content(&self.fetch(entry.key.id))
    }

    fn files(&self) -> Option<&Shared<Build>> {
        None
    }

    /// Copies the game's items into a temporary unit. The file is deleted at once, and stays
    /// readable while it is open.
    fn build(&self, catalog: &Catalog, progress: &Progress) -> Result<Shared<Build>, Failure> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("game.lip");
        let unit = UnitWriter::new(catalog.target.unwrap_or(Target::HOST));
        let mut unit = unit.compression(Compression::None).spool_beside(&path)?;
        for (number, entry) in catalog.entries().iter().enumerate() {
            progress.step(number, catalog.entries().len())?;
            match self.fetch(entry.key.id) {
                Ok(item) => unit.copy(&item)?,
                // The game has answered that it has unloaded or released the item.
                Err(error) if error.reason().is_some() => {}
                Err(error) => return Err(error.into()),
            }
        }
        unit.save(&path)?;
        Ok(Build::open(&path)?.into())
    }

    /// Writes only the edited items, as a unit that can patch the game's files.
    fn save(&self, save: &Save<'_>) -> Result<Vec<String>, Failure> {
        let mut items: Vec<_> =
            save.edits.keys().filter_map(|key| self.link.edited(key.id)).collect();
        items.sort_by_key(UnitItem::id);
        let first = items.first().ok_or("no item of the game has been edited")?;
        let mut unit = UnitWriter::new(match save.extent {
            SaveExtent::Converted(target) => target,
            SaveExtent::Whole | SaveExtent::Patch => first.value()?.target(),
        });
        items.iter().try_for_each(|item| unit.copy(item))?;
        Ok(unit.save(save.path).map(|()| Vec::new())?)
    }
}
