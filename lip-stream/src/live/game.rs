//! The operations that a client's thread can run on the game's thread, and the edits that the link
//! keeps in the game.

use super::{LinkError, Reason, Sent, limits::HANDOVER_UPDATES};
use crate::{Load, Loader, Mount, MountId, Priority};
use lip::{ItemId, Storage, UnitId, storage::Reservation};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex},
};

/// What errors and the memory map call a unit that was sent.
pub(super) const UNIT_NAME: &str = "live link";

/// Work for the game's thread. It is `None` once it has been started, or withdrawn by its client.
pub(super) type GameJob = Arc<Mutex<Option<Box<dyn FnOnce(&mut Game<'_>) + Send>>>>;

pub(super) struct Game<'a> {
    pub(super) owner: ItemOwner<'a>,
    pub(super) edits: &'a mut Edits,
}

/// What holds the game's items.
pub(super) enum ItemOwner<'a> {
    Loader(&'a mut Loader),
    Storage(&'a mut Storage),
}

/// The sent units that are mounted in a loader.
#[derive(Default)]
pub(super) struct Edits {
    /// The mount with the newest version of each item.
    newest: BTreeMap<ItemId, MountId>,
    /// For each mount, its size in bytes, and the number of items whose newest version it has.
    mounts: BTreeMap<MountId, (u64, usize)>,
    handovers: Vec<Handover>,
}

/// Keeps the new items of a sent unit loaded, with the items that they refer to, until the loader
/// has followed their `Ref`s.
struct Handover {
    unit: UnitId,
    _needs: Option<Load>,
    /// The number of updates since the unit was committed.
    age: usize,
}

/// A unit that has passed the checks of a load.
pub(super) struct SentUnit {
    pub(super) reservation: Reservation,
    pub(super) mount: Mount,
    pub(super) size: u64,
    /// The unit's items, in the order of its head.
    pub(super) ids: Vec<ItemId>,
    /// The load of the items outside the unit that it refers to.
    pub(super) needs: Option<Load>,
}

impl Game<'_> {
    pub(super) fn storage(&self) -> &Storage {
        match &self.owner {
            ItemOwner::Loader(loader) => loader.storage(),
            ItemOwner::Storage(storage) => storage,
        }
    }

    pub(super) fn storage_mut(&mut self) -> &mut Storage {
        match &mut self.owner {
            ItemOwner::Loader(loader) => loader.storage_mut(),
            ItemOwner::Storage(storage) => storage,
        }
    }

    pub(super) fn loader(&self) -> Result<&Loader, LinkError> {
        match &self.owner {
            ItemOwner::Loader(loader) => Ok(loader),
            ItemOwner::Storage(_) => Err(Reason::Invalid.because("the game has no loader")),
        }
    }

    /// Starts to load `needs`, the items that a unit with the items `ids` refers to. Nothing is
    /// loaded unless one of `ids` is in use.
    pub(super) fn load_needs(
        &mut self,
        ids: &[ItemId],
        needs: BTreeSet<ItemId>,
    ) -> Result<Option<Load>, LinkError> {
        let ItemOwner::Loader(loader) = &mut self.owner else { return Ok(None) };
        if let Some(need) = needs.iter().find(|&&need| !loader.exists(need)) {
            return Err(Reason::Invalid.because(format_args!(
                "it refers to item {need}, which the game cannot load: send that first, or with it"
            )));
        }
        let is_in_use = ids.iter().any(|&id| loader.storage().contains(id));
        Ok(is_in_use.then(|| loader.load_all(needs, Priority::High)))
    }

    /// Makes a sent unit's items visible. Also returns the mounts that are no longer needed.
    pub(super) fn commit(
        &mut self,
        sent_unit: SentUnit,
        max_kept_size: u64,
    ) -> Result<(Sent, Vec<Mount>), LinkError> {
        if let ItemOwner::Loader(_) = &self.owner {
            self.edits.check(&sent_unit, max_kept_size)?;
        }
        let SentUnit { reservation, mount, size, ids, needs } = sent_unit;
        let storage = self.storage_mut();
        let replaced: Vec<_> = (0..ids.len()).filter(|&it| storage.contains(ids[it])).collect();
        let unit = storage.commit(reservation)?;
        // Whoever held the old version of an item decides how long the new one stays loaded.
        for &index in &replaced {
            _ = storage.unload_from(unit, index);
        }
        let sent =
            Sent { replaced: replaced.len() as u32, added: (ids.len() - replaced.len()) as u32 };
        let ItemOwner::Loader(loader) = &mut self.owner else { return Ok((sent, vec![mount])) };
        loader.forget_contents(&ids);
        self.edits.handovers.push(Handover { unit, _needs: needs, age: 0 });
        Ok((sent, self.edits.mount(loader, mount, size, &ids)))
    }

    pub(super) fn revert(&mut self) -> Result<(u32, Vec<Mount>), LinkError> {
        let ItemOwner::Loader(loader) = &mut self.owner else {
            return Err(Reason::NotFound.because("the game has no loader to load its files again"));
        };
        let Edits { newest, mounts, .. } = self.edits;
        let mounts = std::mem::take(mounts).into_keys().filter_map(|id| loader.unmount(id));
        Ok((std::mem::take(newest).len() as u32, mounts.collect()))
    }
}

impl Edits {
    fn check(&self, sent_unit: &SentUnit, max_kept_size: u64) -> Result<(), LinkError> {
        let mut kept = self.mounts.clone();
        for mount in sent_unit.ids.iter().filter_map(|id| self.newest.get(id)) {
            kept.entry(*mount).and_modify(|(_, items)| *items -= 1);
        }
        let size: u64 = kept.values().filter(|(_, items)| *items > 0).map(|(size, _)| size).sum();
        if size + sent_unit.size > max_kept_size {
            return Err(Reason::TooLarge.because(format_args!(
                "the game keeps at most {max_kept_size} bytes of edits: revert them, or raise its \
                 `max_kept_size`"
            )));
        }
        Ok(())
    }

    fn mount(
        &mut self,
        loader: &mut Loader,
        mount: Mount,
        size: u64,
        ids: &[ItemId],
    ) -> Vec<Mount> {
        let mount = loader.mount(mount);
        self.mounts.insert(mount, (size, ids.len()));
        for outdated in ids.iter().filter_map(|&id| self.newest.insert(id, mount)) {
            self.mounts.entry(outdated).and_modify(|(_, items)| *items -= 1);
        }
        let useless = self.mounts.extract_if(.., |_, (_, items)| *items == 0);
        useless.filter_map(|(id, _)| loader.unmount(id)).collect()
    }

    /// Releases the new items that the loader has had time to take over.
    pub(super) fn hand_over(&mut self, loader: &mut Loader) {
        self.handovers.retain_mut(|Handover { unit, age, .. }| {
            *age += 1;
            let is_over = loader.is_idle() || *age > HANDOVER_UPDATES;
            if is_over {
                _ = loader.storage_mut().unload(*unit);
            }
            !is_over
        });
    }
}
