//! Tracks which slots of the asset table the loads in progress have claimed.
//!
//! A claim keeps a slot, and any item in it, from a load's reservation to its commit. Pages are
//! allocated only for slots that have claims.

use super::table::{PAGE, Slot};
use alloc::{boxed::Box, vec::Vec};

/// How many emptied pages are kept for reuse, so that a stream of small loads allocates none.
const SPARE_PAGES: usize = 16;

/// The claims that loads in progress have on one slot.
#[derive(Clone, Copy, Default)]
pub(super) struct Claim {
    count: u32,
    /// The low 32 bits of the number of the last load that claimed the slot.
    last_load: u32,
    /// The content hash of the item in the first load that claimed the slot.
    pub(super) content: u64,
}

impl Claim {
    pub(super) fn is_by(&self, load: u64) -> bool {
        self.last_load == load as u32
    }
}

struct ClaimPage {
    claims: [Claim; PAGE],
    /// The sum of the counts in `claims`.
    count: usize,
}

#[derive(Default)]
pub(super) struct Claims {
    pages: Vec<Option<Box<ClaimPage>>>,
    spare: Vec<Box<ClaimPage>>,
}

impl Claims {
    /// `None` if no load has claimed the slot.
    #[inline]
    pub(super) fn get(&self, slot: Slot) -> Option<&Claim> {
        let page = self.pages.get(slot as usize / PAGE)?.as_ref()?;
        Some(&page.claims[slot as usize % PAGE]).filter(|claim| claim.count > 0)
    }

    #[inline]
    pub(super) fn add(&mut self, slot: Slot, load: u64, content: u64) {
        let number = slot as usize / PAGE;
        if self.pages.len() <= number {
            self.pages.resize_with(number + 1, || None);
        }
        let page =
            self.pages[number].get_or_insert_with(|| self.spare.pop().unwrap_or_else(new_page));
        page.count += 1;
        let claim = &mut page.claims[slot as usize % PAGE];
        if claim.count == 0 {
            claim.content = content;
        }
        claim.count += 1;
        claim.last_load = load as u32;
    }

    /// Removes one claim from a slot, which must have one.
    #[inline]
    pub(super) fn remove(&mut self, slot: Slot) {
        let entry = &mut self.pages[slot as usize / PAGE];
        let page = entry.as_mut().expect("the slot is claimed");
        page.claims[slot as usize % PAGE].count -= 1;
        page.count -= 1;
        if page.count == 0 {
            let emptied = entry.take();
            if self.spare.len() < SPARE_PAGES {
                self.spare.extend(emptied);
            }
        }
    }
}

#[cold]
fn new_page() -> Box<ClaimPage> {
    Box::new(ClaimPage { claims: [Claim::default(); _], count: 0 })
}
