//! A document with its selection, and the history of selections for Back and Forward.

use crate::{
    Failure,
    command::Browse,
    document::{Content, Direction, Document, Edit, Entry, Gesture, Key, Location},
    inspect::{LinkTarget, MemberRow, Outline, child_at, child_count},
};
use lip::{
    ItemId, MemoryClass,
    value::{self, OwnedValue, Value, View},
};
use std::collections::HashMap;

pub(crate) struct Browser {
    pub(crate) document: Document,
    pub(crate) selection: Option<Selection>,
    /// Incremented whenever the selection is set, so that views know when to scroll to it.
    pub(crate) moves: u64,
    /// Incremented whenever the selected item's content changes.
    pub(crate) version: u64,
    outlines: HashMap<Key, Outline>,
    /// An action that waits for an item that is still being read.
    pending_action: Option<(Key, PendingAction)>,
    back: Vec<Location>,
    forward: Vec<Location>,
}

enum PendingAction {
    /// Selects the first reference to this item.
    FindReference(ItemId),
    Edit(Location, Edit, Gesture),
}

pub(crate) struct Selection {
    pub(crate) location: Location,
    pub(crate) content: Content,
    pub(crate) outline: Outline,
    /// The byte that the hex view's cursor is on.
    pub(crate) byte: usize,
}

impl Selection {
    pub(crate) fn member_row(&self) -> Option<MemberRow<'_>> {
        Some(MemberRow::at(self.content.value()?.root(), &self.location.address))
    }

    /// The command for an edit of what is selected.
    pub(crate) fn edit(&self, edit: Edit) -> Browse {
        Browse::Edit(self.location.clone(), edit, Gesture::Single)
    }

    fn value(&self) -> Result<&OwnedValue, Failure> {
        self.content.value().ok_or_else(|| "this item has no members".into())
    }
}

impl Browser {
    /// Starts at `wanted` if the document has it, and else at its first item.
    pub(crate) fn new(document: Document, wanted: Option<Location>) -> Self {
        let wanted = wanted.filter(|it| document.catalog().get(it.key).is_some());
        let mut browser = Self {
            document,
            selection: None,
            moves: 0,
            version: 0,
            outlines: HashMap::new(),
            pending_action: None,
            back: Vec::new(),
            forward: Vec::new(),
        };
        if let Some(start) = wanted {
            browser.show(start);
        }
        browser
    }

    /// Collects the results of reads and a game's updates, and selects an item if none is selected.
    pub(crate) fn refresh(&mut self) -> Result<(), Failure> {
        let has_changed = self.document.refresh();
        match self.selection.take() {
            // The pending item has arrived. Show it as if it had just been selected.
            Some(selection) if has_changed && selection.content.value().is_none() => {
                self.show(selection.location);
            }
            Some(mut selection) => {
                if has_changed {
                    selection.content = self.document.watch(selection.location.key);
                    let last = selection.content.bytes().len().saturating_sub(1);
                    selection.byte = selection.byte.min(last);
                    self.version += 1;
                }
                self.selection = Some(selection);
            }
            None => {
                // Prefer an item in main memory, which is more informative than a block of
                // vertices.
                let entries = self.document.catalog().entries();
                let first = entries.iter().find(|it| it.class == Some(MemoryClass::Main));
                if let Some(key) = first.or(entries.first()).map(|entry| entry.key) {
                    self.show(Location::root_of(key));
                }
            }
        }
        self.run_pending_action()
    }

    /// Runs the pending action, if the selected item has arrived.
    fn run_pending_action(&mut self) -> Result<(), Failure> {
        let Some(selection) = self.selection.as_ref().filter(|it| !it.content.is_pending()) else {
            return Ok(());
        };
        match self.pending_action.take().filter(|(key, _)| *key == selection.location.key) {
            Some((key, PendingAction::FindReference(id))) => self.select_reference(key, id),
            Some((_, PendingAction::Edit(location, edit, gesture))) => {
                self.edit(location, &edit, gesture)?
            }
            None => {}
        }
        Ok(())
    }

    /// Whether `value` is a dangling reference. In a running game a `SoftRef` never counts, since
    /// its item need not be loaded.
    pub(crate) fn dangles(&self, value: Value<'_>, from: Key) -> bool {
        let inner = value.innermost();
        let id = match inner.text_range().is_none().then(|| inner.view()) {
            Some(View::Ref(id)) => id,
            Some(View::SoftRef(id)) if self.document.files().is_some() => id,
            _ => return false,
        };
        id != ItemId::NULL && self.document.catalog().resolve(id, from).is_none()
    }

    pub(crate) fn entry(&self) -> Option<&Entry> {
        self.document.catalog().get(self.selection.as_ref()?.location.key)
    }

    /// Whether neither the selected item nor a file as a whole is damaged.
    pub(crate) fn is_intact(&self) -> bool {
        let fault = self.selection.as_ref().and_then(|it| it.content.fault.as_ref());
        fault.is_none() && self.document.damage.is_none()
    }

    pub(crate) fn can_travel(&self, direction: Direction) -> bool {
        match direction {
            Direction::Back => !self.back.is_empty(),
            Direction::Forward => !self.forward.is_empty(),
        }
    }

    pub(crate) fn run(&mut self, command: Browse) -> Result<(), Failure> {
        let Some(selection) = &mut self.selection else { return Ok(()) };
        let key = selection.location.key;
        match command {
            Browse::Item(other) if other == key => {}
            Browse::Item(key) => self.go(Location::root_of(key)),
            Browse::Visit(location) => self.go(location),
            Browse::Cell(location) => self.show(location),
            Browse::Referrer(key, id) => {
                self.go(Location::root_of(key));
                self.pending_action = Some((key, PendingAction::FindReference(id)));
            }
            Browse::Row(address) => self.show(Location { key, address }),
            Browse::Byte(offset) => self.select_byte(offset),
            Browse::Toggle(address) => {
                selection.outline.toggle(&address);
                self.show(Location { key, address });
            }
            Browse::Follow(address) => self.follow(Location { key, address })?,
            Browse::GoTo(text) => self.go_to(text.trim())?,
            Browse::Survey => self.document.start_survey(),
            Browse::Travel(direction) => self.travel(direction),
            Browse::Edit(location, edit, gesture) => {
                self.show(location.clone());
                self.pending_action =
                    Some((location.key, PendingAction::Edit(location, edit, gesture)));
            }
            Browse::Step(direction) => {
                if let Some(location) = self.document.step(direction) {
                    self.show_changed(location);
                }
            }
        }
        self.run_pending_action()
    }

    fn selected(&self) -> Result<&Selection, Failure> {
        self.selection.as_ref().ok_or_else(|| "no item is selected".into())
    }

    /// Selects `location`, or its nearest ancestor that still exists, and opens the rows above it.
    fn show(&mut self, mut location: Location) {
        let (content, mut outline) = match self.selection.take() {
            Some(old) if old.location.key == location.key => (old.content, old.outline),
            old => {
                let old = old.filter(|old| old.content.value().is_some());
                self.outlines.extend(old.map(|old| (old.location.key, old.outline)));
                self.version += 1;
                let content = self.document.watch(location.key);
                let known = self.outlines.get(&location.key).cloned();
                let outline = known.or_else(|| content.value().map(|it| Outline::first(it.root())));
                (content, outline.unwrap_or_default())
            }
        };
        let member_row = content.value().map(|it| MemberRow::at(it.root(), &location.address));
        let fault = content.fault.as_ref().map_or(0, |fault| fault.bytes.start);
        let byte = member_row.as_ref().map_or(fault, |member_row| member_row.value.range().start);
        location.address = member_row.map_or(location.address, |member_row| member_row.address);
        outline.reveal(&location.address);
        self.selection = Some(Selection { location, content, outline, byte });
        self.moves += 1;
    }

    /// As [`show`](Self::show), for an item that has changed.
    fn show_changed(&mut self, location: Location) {
        if let Some(selection) =
            self.selection.as_mut().filter(|it| it.location.key == location.key)
        {
            selection.content = self.document.watch(location.key);
            self.version += 1;
        }
        self.show(location);
    }

    /// As [`show`](Self::show), and adds the old selection to the history for Back.
    fn go(&mut self, location: Location) {
        self.back.extend(self.selection.as_ref().map(|it| it.location.clone()));
        self.forward.clear();
        self.show(location);
    }

    fn travel(&mut self, direction: Direction) {
        let (from, to) = match direction {
            Direction::Back => (&mut self.back, &mut self.forward),
            Direction::Forward => (&mut self.forward, &mut self.back),
        };
        if let Some(location) = from.pop() {
            to.extend(self.selection.as_ref().map(|it| it.location.clone()));
            self.show(location);
        }
    }

    fn select_byte(&mut self, offset: usize) {
        let Some(Selection { location, content, .. }) = &self.selection else { return };
        let owner =
            content.value().and_then(|it| Some(MemberRow::of(it.root(), it.value_at(offset)?)));
        let address =
            owner.map_or_else(|| location.address.clone(), |member_row| member_row.address);
        self.show(Location { key: location.key, address });
        if let Some(selection) = &mut self.selection {
            selection.byte = offset;
        }
    }

    fn follow(&mut self, from: Location) -> Result<(), Failure> {
        self.show(from.clone());
        let root = self.selected()?.value()?.root();
        let member_row = MemberRow::at(root, &from.address);
        let to = match member_row.link() {
            Some(LinkTarget::Within(value)) => {
                Location { address: MemberRow::of(root, value).address, ..from }
            }
            Some(LinkTarget::Item(id)) => {
                let found = self.document.catalog().resolve(id, from.key);
                let name = member_row.value.innermost().reference_name();
                Location::root_of(found.ok_or_else(|| self.describe_dangling(id, name))?.key)
            }
            None => return Ok(()),
        };
        self.go(to);
        Ok(())
    }

    fn describe_dangling(&self, id: ItemId, name: Option<&str>) -> String {
        let title = self.document.title();
        match name {
            Some(name) => format!("{name:?} is not in {title}"),
            None => format!("the item {id} is not in {title}"),
        }
    }

    fn select_reference(&mut self, key: Key, id: ItemId) {
        let Some(item) = self.selection.as_ref().and_then(|it| it.content.value()) else { return };
        // The reference may use an old name of the item, through a redirect.
        let renamed = |named| self.document.catalog().resolve(named, key).map(|it| it.key.id);
        let found = item.references().find(|it| it.1 == id);
        let found = found.or_else(|| item.references().find(|it| renamed(it.1) == Some(id)));
        if let Some((value, _)) = found {
            self.show(Location { key, address: MemberRow::of(item.root(), value).address });
        }
    }

    fn go_to(&mut self, text: &str) -> Result<(), Failure> {
        let selection = self.selected()?;
        let (here, size) = (selection.location.clone(), selection.content.bytes().len());
        let hex = text.strip_prefix("0x").map(|digits| usize::from_str_radix(digits, 16));
        match hex.unwrap_or_else(|| text.parse()) {
            Ok(offset) if offset < size => {
                self.go(here);
                self.select_byte(offset);
            }
            Ok(offset) => {
                return Err(format!("offset {offset} is outside these {size} bytes").into());
            }
            Err(_) => {
                let item = selection.value()?;
                let address = MemberRow::of(item.root(), item.get(&text.parse()?)?).address;
                self.go(Location { address, ..here });
            }
        }
        Ok(())
    }

    fn edit(
        &mut self,
        mut location: Location,
        edit: &Edit,
        gesture: Gesture,
    ) -> Result<(), Failure> {
        let selection = self.selected()?;
        if !self.is_intact() {
            return Err("what is damaged cannot be edited".into());
        }
        let item = selection.value()?.clone();
        let edited = self.document.edit(location.clone(), &item, edit, gesture)?;
        let member_row = MemberRow::at(item.root(), &location.address);
        match (edit, location.address.last_mut()) {
            (Edit::Append, _) => location.address.push(child_count(member_row.value)),
            (Edit::AddKey(_), _) => {
                let entry = value::diff(item.root(), edited.root())?.find_map(|change| change.new);
                if let Some((_, new_value)) = entry.and_then(|entry| child_at(entry, 1)) {
                    location.address = MemberRow::of(edited.root(), new_value).address;
                }
            }
            (Edit::Duplicate, Some(index)) => *index += 1,
            (Edit::Remove, Some(index)) => {
                *index = (*index).min(member_row.parent.map_or(0, child_count).saturating_sub(2));
            }
            _ => {}
        }
        self.show_changed(location);
        Ok(())
    }
}
