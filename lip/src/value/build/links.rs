//! Resolves the targets of weak pointers, once the whole item is laid out.

use super::{Builder, Edit, Origin};
use crate::{
    BadLink, ErrorKind, Path, TypeHash,
    value::{Elements, Value, View, data::ValuePlace},
};
use alloc::{format, vec::Vec};
use core::ops::Range;
use hashbrown::HashMap;

/// What a weak pointer is to point at.
pub(in crate::value) enum WeakTarget<'a> {
    /// The targets in an existing item, of which there is at least one. Targets in the original are
    /// followed to their new offsets. Any others are found by their path.
    Values(Elements<'a>, Origin),
    #[cfg(any(feature = "json", feature = "serde"))]
    Path(Path),
}

struct PendingWeak<'a> {
    place: ValuePlace,
    link: WeakTarget<'a>,
    json: Option<(&'a str, &'a str)>,
}

#[derive(Default)]
pub(super) struct WeakPointers<'a> {
    pending: Vec<PendingWeak<'a>>,
    /// The offsets in the original of the first and last target of each link, and of the edit. Sorted.
    watched: Vec<usize>,
    /// The new offset of each watched value, by its old place and the id of its new type.
    moved: HashMap<(ValuePlace, TypeHash), usize>,
    /// Whether a target that no longer exists is looked up by its path instead, as it is after a
    /// replacement.
    falls_back_to_paths: bool,
}

impl<'a> WeakPointers<'a> {
    pub(super) fn of(original: Value<'a>, edit: Option<&(ValuePlace, Edit<'a>)>) -> Self {
        let ends = original.data.links.iter().flat_map(|&link| match original.with(link).view() {
            View::WeakArray(targets) => [targets.get(0), targets.last()],
            View::Weak(target) => [target, None],
            _ => [None; 2],
        });
        let places = ends.flatten().map(|target| target.place).chain(edit.map(|edit| edit.0));
        let mut watched: Vec<_> = places.map(ValuePlace::at).collect();
        watched.sort_unstable();
        watched.dedup();
        Self {
            watched,
            falls_back_to_paths: matches!(edit, Some((_, Edit::Replace(_)))),
            ..Self::default()
        }
    }

    /// Whether these bytes of the original contain a watched offset. If so, their values must be
    /// visited one by one instead of copied in bulk.
    pub(super) fn watches(&self, bytes: Range<usize>) -> bool {
        let next = self.watched.get(self.watched.partition_point(|&at| at < bytes.start));
        next.is_some_and(|at| bytes.contains(at))
    }

    /// Records that `value` of the original moves to `place`, whose type has the id `ty`.
    pub(super) fn note(&mut self, value: Value<'a>, ty: TypeHash, place: ValuePlace) {
        if self.watched.binary_search(&value.place.at()).is_ok() {
            self.moved.insert((value.place, ty), place.at());
        }
    }

    pub(super) fn add(
        &mut self,
        place: ValuePlace,
        link: WeakTarget<'a>,
        json: Option<(&'a str, &'a str)>,
    ) {
        self.pending.push(PendingWeak { place, link, json });
    }

    /// The offset and the length that the weak pointer `pointer` is to have.
    fn words(&self, pointer: Value<'_>, link: &WeakTarget<'_>) -> Result<[usize; 2], BadLink> {
        let (wanted, several) = pointer.link_type().expect("only weak pointers are links");
        if let WeakTarget::Values(targets, Origin::Original) = link {
            let moved = |end: Option<Value<'_>>| self.moved.get(&(end?.place, wanted.id)).copied();
            match (moved(targets.get(0)), moved(targets.clone().last())) {
                (Some(first), Some(last)) if first <= last => {
                    let stride = wanted.layout(pointer.target()).size.max(1);
                    return Ok([first, (last - first) / stride + 1]);
                }
                _ if self.falls_back_to_paths => {}
                _ => return Err(BadLink::Removed),
            }
        }
        let root = Value::root(pointer.schema, pointer.data);
        let targets = root.link_to(&link.path(several), wanted, several)?;
        Ok(targets.get(0).map_or([0, 0], |first| [first.place.at(), targets.len()]))
    }
}

impl WeakTarget<'_> {
    fn path(&self, several: bool) -> Path {
        match self {
            Self::Values(targets, _) if several => targets.path().unwrap_or_default(),
            Self::Values(target, _) => target.first.path(),
            #[cfg(any(feature = "json", feature = "serde"))]
            Self::Path(path) => path.clone(),
        }
    }
}

impl Builder<'_> {
    pub(super) fn resolve_links(&mut self) -> Result<(), (ValuePlace, ErrorKind)> {
        for PendingWeak { place, link, json } in core::mem::take(&mut self.links.pending) {
            self.json = json;
            let Err(cause) = self.resolve_link(place, &link) else { continue };
            let several =
                Value::new(self.schema, &self.data, place).link_type().is_some_and(|it| it.1);
            let path = link.path(several);
            if self.losses.is_none() {
                return Err((place, ErrorKind::BadLink { path, cause }));
            }
            self.set_link(place, [0, 0]);
            let what = format!("cannot point at {path:?}: {cause}");
            self.record_loss(place, (None, what)).map_err(|kind| (place, kind))?;
        }
        Ok(())
    }

    fn resolve_link(&mut self, place: ValuePlace, link: &WeakTarget<'_>) -> Result<(), BadLink> {
        let words = self.links.words(Value::new(self.schema, &self.data, place), link)?;
        if words != [0, 0] {
            self.set_link(place, words);
            Value::new(self.schema, &self.data, place).link_target().ok_or(BadLink::InPayload)?;
            self.data.links.push(place);
        }
        Ok(())
    }

    fn set_link(&mut self, place: ValuePlace, [offset, len]: [usize; 2]) {
        self.data.set_word(place.at(), 0, offset);
        self.data.set_word(place.at(), 1, len);
    }
}
