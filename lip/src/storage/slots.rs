//! Chooses the slot for a new id: an unused slot of its type, or the slot of an absent item.

use super::table::{PAGE, Slot};
use crate::TypeHash;
use alloc::vec::Vec;
use hashbrown::HashMap;

/// Each type may keep this many slots for absent items, plus one for each busy slot. Beyond that,
/// slots are reused.
const SPARE: usize = 8 << 10;

/// The slot of a null reference. It is never assigned, because a nameless item has the same name
/// hash and would match.
const NULL_SLOT: Slot = 0;

/// The slots of one type.
#[derive(Default)]
struct TypeSlots {
    /// The first slot of each of the type's pages.
    pages: Vec<Slot>,
    /// How many slots of those pages have been assigned.
    len: usize,
    /// At least the number of slots that have an item or a claim.
    busy: usize,
    /// The index at which the search for a slot to reuse resumes.
    cursor: usize,
}

#[derive(Default)]
pub(super) struct Slots {
    types: Vec<TypeSlots>,
    by_type: HashMap<TypeHash, usize>,
    by_page: Vec<usize>,
}

impl Slots {
    /// The `busy` count of the type that `slot` belongs to.
    #[inline]
    pub(super) fn busy(&mut self, slot: Slot) -> &mut usize {
        &mut self.types[self.by_page[slot as usize / PAGE]].busy
    }

    /// A vacant slot of type `ty` to reuse, if the type has reached its limit of spare slots.
    pub(super) fn recycle(
        &mut self,
        ty: TypeHash,
        is_vacant: impl Fn(Slot) -> bool,
    ) -> Option<Slot> {
        let slots = &mut self.types[*self.by_type.get(&ty)?];
        // More than half the slots are then vacant, so the search is soon over.
        while slots.len >= SPARE + 2 * slots.busy {
            slots.cursor = (slots.cursor + 1) % slots.len;
            let slot = slots.slot(slots.cursor);
            if slot != NULL_SLOT && is_vacant(slot) {
                return Some(slot);
            }
        }
        None
    }

    /// A slot of type `ty` that has never been used.
    pub(super) fn fresh(&mut self, ty: TypeHash, add_page: impl FnOnce() -> Slot) -> Slot {
        let number = *self.by_type.entry(ty).or_insert_with(|| {
            self.types.push(TypeSlots::default());
            self.types.len() - 1
        });
        let slots = &mut self.types[number];
        if slots.len == slots.pages.len() * PAGE {
            slots.pages.push(add_page());
            self.by_page.push(number);
        }
        slots.len += if slots.slot(slots.len) == NULL_SLOT { 2 } else { 1 };
        slots.slot(slots.len - 1)
    }
}

impl TypeSlots {
    fn slot(&self, index: usize) -> Slot {
        self.pages[index / PAGE] + (index % PAGE) as Slot
    }
}
