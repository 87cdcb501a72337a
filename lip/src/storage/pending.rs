//! The loads that are being reserved or filled, and how the storage learns that one was dropped.

use super::{UnitId, memory::PoolMemory, part::LoadScope, plan::Load, reservation::FillState};
use crate::{Error, ErrorKind, Runtime, UnitHead};
use alloc::{
    collections::btree_map::{BTreeMap, Entry},
    string::String,
    sync::Arc,
    vec::Vec,
};
use core::{
    ops::Deref,
    sync::atomic::{AtomicBool, Ordering},
};

/// The state of a load that its [`LoadToken`] shares with the storage.
pub(super) struct SharedLoad {
    pub(super) unit: UnitId,
    pub(super) head: UnitHead,
    pub(super) scope: LoadScope,
    pub(super) name: Option<String>,
    pub(super) fill_state: Runtime<FillState>,
    /// Set once the token has been dropped or returned to the storage. Nothing fills the load after
    /// that.
    closed: AtomicBool,
    /// Shared with [`Pending::any_dropped`].
    any_dropped: Arc<AtomicBool>,
    /// Keeps the pools alive. It is set together with `fill_state`: until then the load touches no
    /// pool, and may outlive the engine's memory.
    pub(super) memory: Runtime<Arc<PoolMemory>>,
}

/// The caller's side of a load, inside a `Reserving`, `Reservation` or `Committing`. A load has
/// only one token, and dropping it cancels the load.
pub(super) struct LoadToken(Arc<SharedLoad>);

impl LoadToken {
    pub(super) fn new(
        unit: UnitId,
        head: UnitHead,
        scope: LoadScope,
        name: Option<String>,
        pending: &Pending,
    ) -> Self {
        let (fill_state, memory, closed) = Default::default();
        let any_dropped = pending.any_dropped.clone();
        Self(Arc::new(SharedLoad {
            unit,
            head,
            scope,
            name,
            fill_state,
            closed,
            any_dropped,
            memory,
        }))
    }

    pub(super) fn share(&self) -> Arc<SharedLoad> {
        self.0.clone()
    }
}

impl Deref for LoadToken {
    type Target = SharedLoad;

    fn deref(&self) -> &SharedLoad {
        &self.0
    }
}

impl Drop for LoadToken {
    fn drop(&mut self) {
        if !self.closed.swap(true, Ordering::Release) {
            self.any_dropped.store(true, Ordering::Release);
        }
    }
}

#[derive(Default)]
pub(super) struct Pending {
    loads: BTreeMap<UnitId, Load>,
    /// Whether a token has been dropped since the storage last checked.
    any_dropped: Arc<AtomicBool>,
}

impl Pending {
    pub(super) fn insert(&mut self, load: Load) {
        self.loads.insert(load.shared.unit, load);
    }

    /// Takes out the load of `token`. The caller works on it, and then inserts it again or abandons
    /// it.
    pub(super) fn take(&mut self, token: &LoadToken) -> Result<Load, Error> {
        match self.loads.entry(token.unit) {
            // The serial numbers of storages wrap on 32-bit targets, so equal ids prove nothing.
            Entry::Occupied(load) if Arc::ptr_eq(&load.get().shared, &token.0) => Ok(load.remove()),
            _ => Err(ErrorKind::ForeignReservation.into()),
        }
    }

    /// Takes out the load of `token` for good, and consumes the token.
    pub(super) fn close(&mut self, token: LoadToken) -> Result<Load, Error> {
        let load = self.take(&token)?;
        token.closed.store(true, Ordering::Relaxed);
        Ok(load)
    }

    /// Takes out the loads whose tokens have been dropped. Searches only if there are any.
    pub(super) fn dropped(&mut self) -> Vec<Load> {
        let flag = &self.any_dropped;
        if !(flag.load(Ordering::Relaxed) && flag.swap(false, Ordering::Acquire)) {
            return Vec::new();
        }
        let closed =
            self.loads.extract_if(.., |_, load| load.shared.closed.load(Ordering::Acquire));
        closed.map(|(_, load)| load).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::{ErrorKind, Storage, Target, UnitHead, UnitWriter, storage::LoadOptions};

    #[test]
    fn a_storage_with_the_same_serial_number_refuses_the_reservation() {
        let unit = UnitWriter::new(Target::HOST).into_bytes().unwrap();
        let head = UnitHead::parse(&unit, unit.len() as u64).unwrap();
        let [mut first, mut second] = [64, 64].map(Storage::with_capacity);
        second.serial = first.serial;
        let foreign = first.reserve(&head, &LoadOptions::new()).unwrap();
        let own = second.reserve(&head, &LoadOptions::new()).unwrap();
        let error = second.cancel(foreign).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::ForeignReservation));
        let unit = second.commit(own).unwrap();
        assert!(second.is_loaded(unit));
    }
}
