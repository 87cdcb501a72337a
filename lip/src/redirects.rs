//! Tracks the ids that mean the same item because the item has been renamed.

use crate::{Item, ItemId, Ref, UnitHead};
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;

/// The earlier names of renamed items, collected from the [redirects](crate::UnitWriter::redirect)
/// of units.
///
/// A [`Storage`](crate::Storage::redirects) follows redirects by itself. A save game's references
/// keep their old ids, unless a [`Migration`](crate::value::Migration::following) rewrites them.
///
/// ```
/// use lip::{Lip, Ref, Storage, Target, UnitWriter};
///
/// #[derive(Lip)]
/// #[lip(item)]
/// #[repr(C)]
/// struct Weapon {
///     damage: u32,
/// }
///
/// let mut unit = UnitWriter::new(Target::HOST);
/// let sabre = unit.add("sabre", &Weapon { damage: 7 })?;
/// unit.redirect("sword", sabre)?;
///
/// let mut storage = Storage::with_capacity(1 << 10);
/// storage.load_bytes(&unit.into_bytes()?)?;
/// let sword = Ref::<Weapon>::named("sword");
/// assert_eq!(storage[sword].damage, 7);
/// assert_eq!(storage.redirects().follow(sword), sabre);
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Redirects {
    /// For each id, the index of its group in `groups`.
    numbers: HashMap<ItemId, usize>,
    /// Each group has the ids of one item, with the current id first. A group that has been merged
    /// into another is left empty.
    groups: Vec<Vec<ItemId>>,
}

impl Redirects {
    /// Adds the redirects of a unit. If two redirects disagree on which name is current, the one
    /// added later wins.
    pub fn add(&mut self, unit: &UnitHead) {
        unit.redirects().for_each(|(old, new)| self.insert(old, new));
    }

    fn insert(&mut self, old: ItemId, new: ItemId) {
        let [from, mut to] = [old, new].map(|id| {
            *self.numbers.entry(id).or_insert_with(|| {
                self.groups.push(vec![id]);
                self.groups.len() - 1
            })
        });
        // The item keeps its current name, unless that is the name being redirected.
        let current = if self.groups[to][0] == old { new } else { self.groups[to][0] };
        if from != to {
            // Merge the smaller group into the larger, so that no order of redirects takes
            // quadratic time.
            let mut pair = [from, to];
            pair.sort_by_key(|&group| self.groups[group].len());
            to = pair[1];
            let moved = core::mem::take(&mut self.groups[pair[0]]);
            self.numbers.extend(moved.iter().map(|&id| (id, to)));
            self.groups[to].extend(moved);
        }
        let group = &mut self.groups[to];
        if group[0] != current {
            let at = group.iter().rposition(|&id| id == current).expect("it is in the group");
            group.swap(0, at);
        }
    }

    /// Whether adding the redirects of `unit` would change nothing.
    pub(crate) fn cover(&self, unit: &UnitHead) -> bool {
        unit.redirects().all(|(old, new)| {
            self.numbers.get(&old).is_some_and(|it| self.numbers.get(&new) == Some(it))
                && self.current(old) != old
        })
    }

    /// All ids of the item `id`, with the current one first. The slice is empty if the item was
    /// never renamed.
    #[must_use]
    #[inline]
    pub fn ids_of(&self, id: ItemId) -> &[ItemId] {
        self.numbers.get(&id).map_or(&[], |&number| &self.groups[number])
    }

    pub(crate) fn current(&self, id: ItemId) -> ItemId {
        self.ids_of(id).first().copied().unwrap_or(id)
    }

    /// A reference to the same item by its current name.
    #[must_use]
    pub fn follow<T: Item>(&self, reference: Ref<T>) -> Ref<T> {
        let current = self.current(reference.id());
        if current == reference.id() {
            return reference;
        }
        Ref::from_id(current).unwrap_or(reference)
    }
}
