//! Chooses the slot for a new id: a fresh one of its type, or that of an item long absent.

use super::table::{PAGE, Slot};
use crate::TypeHash;
use alloc::vec::Vec;
use hashbrown::HashMap;

/// Each type keeps this many slots for absent items, and as many again as it has busy ones.
const SPARE: usize = 8 << 10;

/// What a null reference has. It is never given out, as a nameless item has the same name hash.
const NULL_SLOT: Slot = 0;

/// The slots of one type.
#[derive(Default)]
struct Family {
    /// The first slot of each of its pages.
    pages: Vec<Slot>,
    /// How many of their slots have been given out.
    len: usize,
    /// At least the number of slots that have an item or a claim.
    busy: usize,
    /// Where the search for one to use again goes on.
    hand: usize,
}

#[derive(Default)]
pub(super) struct Slots {
    families: Vec<Family>,
    by_type: HashMap<TypeHash, usize>,
    by_page: Vec<usize>,
}

impl Slots {
    /// The count of items and claims that `slot` adds to.
    #[inline]
    pub(super) fn busy(&mut self, slot: Slot) -> &mut usize {
        &mut self.families[self.by_page[slot as usize / PAGE]].busy
    }

    /// A slot of type `ty` to use again, if its spare ones are used up.
    pub(super) fn recycle(
        &mut self,
        ty: TypeHash,
        is_vacant: impl Fn(Slot) -> bool,
    ) -> Option<Slot> {
        let family = &mut self.families[*self.by_type.get(&ty)?];
        // More than half the slots are then vacant, so the search is soon over.
        while family.len >= SPARE + 2 * family.busy {
            family.hand = (family.hand + 1) % family.len;
            let slot = family.slot(family.hand);
            if slot != NULL_SLOT && is_vacant(slot) {
                return Some(slot);
            }
        }
        None
    }

    /// A slot of type `ty` that has never been used.
    pub(super) fn fresh(&mut self, ty: TypeHash, add_page: impl FnOnce() -> Slot) -> Slot {
        let number = *self.by_type.entry(ty).or_insert_with(|| {
            self.families.push(Family::default());
            self.families.len() - 1
        });
        let family = &mut self.families[number];
        if family.len == family.pages.len() * PAGE {
            family.pages.push(add_page());
            self.by_page.push(number);
        }
        family.len += if family.slot(family.len) == NULL_SLOT { 2 } else { 1 };
        family.slot(family.len - 1)
    }
}

impl Family {
    fn slot(&self, index: usize) -> Slot {
        self.pages[index / PAGE] + (index % PAGE) as Slot
    }
}
