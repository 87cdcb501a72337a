//! A document with what is selected in it, and the way back to what was.

use crate::{
    Failure,
    command::Browse,
    document::{Content, Direction, Document, Edit, Entry, Gesture, Key, Location},
    inspect::{Link, Outline, Spot, part, part_count},
};
use lip::{
    ItemId, MemoryClass,
    value::{self, OwnedValue, Value, View},
};
use std::collections::HashMap;

pub(crate) struct Browser {
    pub(crate) document: Document,
    pub(crate) selection: Option<Selection>,
    /// Grows whenever the selection is set, so that views know when to scroll to it.
    pub(crate) moves: u64,
    /// Grows whenever the selection gets other content.
    pub(crate) version: u64,
    outlines: HashMap<Key, Outline>,
    /// What is to be done in an item that is still being read.
    errand: Option<(Key, Errand)>,
    back: Vec<Location>,
    forward: Vec<Location>,
}

enum Errand {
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
    pub(crate) fn spot(&self) -> Option<Spot<'_>> {
        Some(Spot::at(self.content.value()?.root(), &self.location.address))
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
        let (selection, outlines, errand, back, forward) = Default::default();
        let mut browser =
            Self { document, selection, moves: 0, version: 0, outlines, errand, back, forward };
        wanted.into_iter().for_each(|start| browser.show(start));
        browser
    }

    /// Takes in what has been read, keeps up with a game, and selects an item if none is.
    pub(crate) fn refresh(&mut self) -> Result<(), Failure> {
        let has_changed = self.document.refresh();
        match self.selection.take() {
            // An item that was awaited has come, and is shown as if it had just been selected.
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
                // What is in main memory says more than a block of vertices.
                let entries = self.document.catalog().entries();
                let first = entries.iter().find(|it| it.class == Some(MemoryClass::Main));
                if let Some(key) = first.or(entries.first()).map(|entry| entry.key) {
                    self.show(Location::root_of(key));
                }
            }
        }
        self.do_errand()
    }

    /// Does what had to wait for the selected item, once that is there.
    fn do_errand(&mut self) -> Result<(), Failure> {
        let Some(selection) = self.selection.as_ref().filter(|it| !it.content.is_awaited()) else {
            return Ok(());
        };
        match self.errand.take().filter(|(key, _)| *key == selection.location.key) {
            Some((key, Errand::FindReference(id))) => self.select_reference(key, id),
            Some((_, Errand::Edit(location, edit, gesture))) => {
                self.edit(location, &edit, gesture)?
            }
            None => {}
        }
        Ok(())
    }

    /// Whether `value` is a reference that leads nowhere. In a game, a `SoftRef` may do so.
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
        !if direction == Direction::Back { &self.back } else { &self.forward }.is_empty()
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
                self.errand = Some((key, Errand::FindReference(id)));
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
                self.errand = Some((location.key, Errand::Edit(location, edit, gesture)));
            }
            Browse::Step(direction) => {
                self.document.step(direction).into_iter().for_each(|it| self.show_anew(it));
            }
        }
        self.do_errand()
    }

    fn selected(&self) -> Result<&Selection, Failure> {
        self.selection.as_ref().ok_or_else(|| "no item is selected".into())
    }

    /// Selects `location`, or what is left of it, and opens the rows above it.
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
        let spot = content.value().map(|it| Spot::at(it.root(), &location.address));
        let fault = content.fault.as_ref().map_or(0, |fault| fault.bytes.start);
        let byte = spot.as_ref().map_or(fault, |spot| spot.value.range().start);
        location.address = spot.map_or(location.address, |spot| spot.address);
        outline.reveal(&location.address);
        self.selection = Some(Selection { location, content, outline, byte });
        self.moves += 1;
    }

    /// As [`show`](Self::show), for an item that has changed.
    fn show_anew(&mut self, location: Location) {
        if let Some(selection) =
            self.selection.as_mut().filter(|it| it.location.key == location.key)
        {
            selection.content = self.document.watch(location.key);
            self.version += 1;
        }
        self.show(location);
    }

    /// As [`show`](Self::show), with a way back.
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
        let owner = content.value().and_then(|it| Some(Spot::of(it.root(), it.value_at(offset)?)));
        let address = owner.map_or_else(|| location.address.clone(), |spot| spot.address);
        self.show(Location { key: location.key, address });
        self.selection.iter_mut().for_each(|selection| selection.byte = offset);
    }

    fn follow(&mut self, from: Location) -> Result<(), Failure> {
        self.show(from.clone());
        let root = self.selected()?.value()?.root();
        let spot = Spot::at(root, &from.address);
        let to = match spot.link() {
            Some(Link::Within(value)) => {
                Location { address: Spot::of(root, value).address, ..from }
            }
            Some(Link::Item(id)) => {
                let found = self.document.catalog().resolve(id, from.key);
                let name = spot.value.innermost().reference_name();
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
        // A reference may have a former name of the item.
        let renamed = |named| self.document.catalog().resolve(named, key).map(|it| it.key.id);
        let found = item.references().find(|it| it.1 == id);
        let found = found.or_else(|| item.references().find(|it| renamed(it.1) == Some(id)));
        if let Some((value, _)) = found {
            self.show(Location { key, address: Spot::of(item.root(), value).address });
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
                let address = Spot::of(item.root(), item.get(&text.parse()?)?).address;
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
        let spot = Spot::at(item.root(), &location.address);
        match (edit, location.address.last_mut()) {
            (Edit::Append, _) => location.address.push(part_count(spot.value)),
            (Edit::AddKey(_), _) => {
                let entry = value::diff(item.root(), edited.root())?.find_map(|change| change.new);
                if let Some((_, new_value)) = entry.and_then(|entry| part(entry, 1)) {
                    location.address = Spot::of(edited.root(), new_value).address;
                }
            }
            (Edit::Duplicate, Some(index)) => *index += 1,
            (Edit::Remove, Some(index)) => {
                *index = (*index).min(spot.parent.map_or(0, part_count).saturating_sub(2));
            }
            _ => {}
        }
        self.show_anew(location);
        Ok(())
    }
}
