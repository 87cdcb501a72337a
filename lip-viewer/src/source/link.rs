//! Talks to a game on a separate thread, so that a game at a breakpoint does not freeze the window.

use super::{
    Opened,
    game::{self, Connection, Endpoint, Game},
};
use crate::{
    document::{Catalog, Content},
    jobs,
};
use lip::{
    ItemId,
    value::{OwnedValue, UnitItem},
};
use lip_stream::live::{LinkError, LoadedItem, Memory, Reason, limits::MAX_COPIED_ITEM};
use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak},
    time::{Duration, Instant},
};

/// How often the game is asked for its items, its memory map and the selected item.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// How long the window waits for an item before it goes on without.
const FETCH_TIMEOUT: Duration = Duration::from_millis(4);

/// The latest information from the game.
#[derive(Clone, Default)]
pub(crate) struct GameStatus {
    pub(crate) catalog: Option<jobs::Shared<Catalog>>,
    pub(crate) memory: Option<Arc<Memory>>,
    /// Why the game does not answer.
    pub(crate) connection_error: Option<String>,
    /// Why the game has not accepted the last edit.
    pub(crate) refusal: Option<String>,
    /// Incremented whenever the watched item changes.
    pub(crate) version: u64,
}

#[derive(Default)]
struct LinkState {
    game_status: GameStatus,
    /// The item that the window shows, and what is known of it.
    watched: Option<ItemId>,
    content: Option<Content>,
    /// The watched item as it was last fetched.
    fetched: Option<UnitItem>,
    /// The last edit of each item that the game has not refused.
    edited: HashMap<ItemId, UnitItem>,
    /// The newest version of each item that has still to be sent.
    outbox: BTreeMap<ItemId, UnitItem>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<LinkState>,
    changed: Condvar,
}

/// The UI's handle to the thread that talks to the game. The thread ends when the last clone is
/// dropped.
#[derive(Clone, Default)]
pub(crate) struct GameLink(Arc<Shared>);

pub(crate) fn attach(endpoint: &Endpoint) -> (Opened, GameLink) {
    let link = GameLink::default();
    let worker = Worker {
        connection: Connection::to(endpoint.clone()),
        listed: None,
        accepted: HashMap::new(),
    };
    let shared = Arc::downgrade(&link.0);
    std::thread::spawn(move || worker.run(&shared));
    let game = Game { connection: Connection::to(endpoint.clone()).into(), link: link.clone() };
    (
        Opened { source: jobs::Shared(Arc::new(game)), catalog: Catalog::default(), damage: None },
        link,
    )
}

impl GameLink {
    fn state(&self) -> MutexGuard<'_, LinkState> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while(
        &self,
        timeout: Duration,
        waits: impl FnMut(&mut LinkState) -> bool,
    ) -> MutexGuard<'_, LinkState> {
        let waited = self.0.changed.wait_timeout_while(self.state(), timeout, waits);
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    pub(crate) fn status(&self) -> GameStatus {
        self.state().game_status.clone()
    }

    /// Makes `id` the watched item, which is kept up to date until another is watched. Returns its
    /// content, which is pending unless the game answers quickly.
    pub(crate) fn watch(&self, id: ItemId) -> Content {
        let mut state = self.state();
        if state.watched.replace(id) != Some(id) {
            state.content = None;
            state.fetched = None;
        }
        drop(state);
        self.0.changed.notify_all();
        let state = self.wait_while(FETCH_TIMEOUT, |state| state.content.is_none());
        state.content.clone().unwrap_or(Content::PENDING)
    }

    /// Sends a new value for an item that is watched, or has been edited before.
    pub(crate) fn send(&self, id: ItemId, value: &OwnedValue) {
        let state = &mut *self.state();
        let fetched = state.fetched.as_ref().filter(|item| item.id() == id);
        let Some(item) = fetched.or(state.edited.get(&id)).cloned() else { return };
        let item = item.with_value(value.clone());
        if state.watched == Some(id) {
            state.show(Ok(item.clone()));
        }
        state.edited.insert(id, item.clone());
        state.outbox.insert(id, item);
        self.0.changed.notify_all();
    }

    pub(super) fn edited(&self, id: ItemId) -> Option<UnitItem> {
        self.state().edited.get(&id).cloned()
    }
}

impl LinkState {
    fn show(&mut self, fetched: Result<UnitItem, LinkError>) {
        let content = game::content(&fetched);
        let is_same = |old: &Content| old.bytes() == content.bytes();
        if !self.content.as_ref().is_some_and(is_same) {
            self.game_status.version += 1;
        }
        self.content = Some(content);
        if let Ok(item) = fetched {
            self.fetched = Some(item);
        }
    }

    fn has_work(&self) -> bool {
        !self.outbox.is_empty() || (self.watched.is_some() && self.content.is_none())
    }
}

struct Worker {
    connection: Connection,
    listed: Option<Vec<LoadedItem>>,
    /// The last version of each item that the game has accepted.
    accepted: HashMap<ItemId, UnitItem>,
}

impl Worker {
    fn run(mut self, shared: &Weak<Shared>) {
        let mut next_poll = Instant::now();
        while let Some(link) = shared.upgrade().map(GameLink) {
            let is_refused = self.send(&link);
            let is_due = Instant::now() >= next_poll;
            self.fetch(&link, is_due, is_refused);
            if is_due {
                let polled = self.poll(&link);
                link.state().game_status.connection_error =
                    polled.as_ref().err().map(LinkError::to_string);
                if polled.is_err_and(|error| error.reason() == Some(Reason::Token)) {
                    return;
                }
                next_poll = Instant::now() + POLL_INTERVAL;
            }
            let rest = next_poll.saturating_duration_since(Instant::now());
            drop(link.wait_while(rest, |state| !state.has_work()));
        }
    }

    /// Sends the queued edits. Returns whether any has failed.
    fn send(&mut self, link: &GameLink) -> bool {
        let outbox = std::mem::take(&mut link.state().outbox);
        let mut errors = Vec::new();
        for (&id, item) in &outbox {
            match self.connection.client().and_then(|client| client.send(item)) {
                Ok(_) => drop(self.accepted.insert(id, item.clone())),
                Err(error) => {
                    let state = &mut *link.state();
                    if error.reason().is_some() && !state.outbox.contains_key(&id) {
                        state.edited.remove(&id);
                        state.edited.extend(self.accepted.get(&id).map(|item| (id, item.clone())));
                    }
                    errors.push(error);
                }
            }
        }
        if !outbox.is_empty() {
            let refusal =
                errors.first().map(|error| format!("The game has not taken the edit: {error}"));
            link.state().game_status.refusal = refusal;
        }
        !errors.is_empty()
    }

    /// Fetches the watched item if necessary. A large item is not fetched again with every poll,
    /// since fetching locks it in the game.
    fn fetch(&mut self, link: &GameLink, is_due: bool, is_refused: bool) {
        let state = link.state();
        let is_stale = |it: &Content| is_refused || (is_due && it.bytes().len() <= MAX_COPIED_ITEM);
        let Some(id) = state.watched.filter(|_| state.content.as_ref().is_none_or(is_stale)) else {
            return;
        };
        drop(state);
        let fetched = self.connection.fetch(id);
        let mut state = link.state();
        if state.watched == Some(id) {
            // An edit that was made meanwhile is newer.
            let newer = state.outbox.get(&id).cloned();
            state.show(newer.map_or(fetched, Ok));
            link.0.changed.notify_all();
        }
    }

    fn poll(&mut self, link: &GameLink) -> Result<(), LinkError> {
        let client = self.connection.client()?;
        let (items, memory) = (client.list()?, client.memory()?);
        if self.listed.as_ref() != Some(&items) {
            let catalog = game::catalog(&items, client.target()).into();
            link.state().game_status.catalog = Some(catalog);
            self.listed = Some(items);
        }
        link.state().game_status.memory = Some(memory.into());
        Ok(())
    }
}
