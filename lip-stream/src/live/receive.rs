//! Loads a unit that a tool has sent. Only its reservation and its commit need the game's thread.

use super::{
    LinkError, Reason, Sent,
    game::{SentUnit, UNIT_NAME},
    limits::{MAX_MOVED, MAX_SENT_ITEMS},
    session::Session,
};
use crate::{Load, Mount, archive::convert_to_host};
use lip::{
    ItemId, Target, UnitHead,
    storage::{LoadOptions, Progress, Reservation},
};
use std::{collections::BTreeSet, time::Instant};

pub(super) fn check_size(size: u64, most: u32) -> Result<(), LinkError> {
    if size <= most.into() {
        return Ok(());
    }
    Err(Reason::TooLarge.because(format_args!(
        "the unit has {size} bytes, and the game takes {most}: raise its `max_unit_size`"
    )))
}

impl Session {
    pub(super) fn receive(&self, unit: Vec<u8>) -> Result<Sent, LinkError> {
        let (head, unit) = self.for_this_target(unit)?;
        let reservation = self.reserve(head.clone())?;
        for block in reservation.blocks() {
            reservation.fill(block.index, &unit[block.offset as usize..][..block.stored_size])?;
        }
        let ids: Vec<_> = head.items().map(|item| item.id).collect();
        let own: BTreeSet<_> = ids.iter().copied().collect();
        let needs = (0..ids.len()).flat_map(|index| reservation.needs(index).unwrap_or_default());
        let needs = self.load_needs(&own, needs.filter(|need| !own.contains(need)).collect())?;
        let size = unit.len() as u64;
        let mount = Mount::of_unit(UNIT_NAME, head, unit).priority(i32::MAX);
        let sent_unit = SentUnit { reservation, mount, size, ids, needs };
        let most = self.options.max_kept_size;
        // The mounts that the unit has superseded are dropped here, off the game's thread.
        self.run_on_game_thread(move |game| game.commit(sent_unit, most))
            .map(|(sent, _outdated)| sent)
    }

    /// Loads `needs`, the items that a unit with the items `own` refers to, and waits for them. So
    /// no handle is ever ready while a `Ref` of the edit points to an absent item.
    fn load_needs(
        &self,
        own: &BTreeSet<ItemId>,
        needs: BTreeSet<ItemId>,
    ) -> Result<Option<Load>, LinkError> {
        if needs.is_empty() {
            return Ok(None);
        }
        let ids: Vec<_> = own.iter().copied().collect();
        let Some(load) = self.run_on_game_thread(move |game| game.load_needs(&ids, needs))? else {
            return Ok(None);
        };
        let start = Instant::now();
        while load.is_loading() {
            if start.elapsed() > self.options.timeout {
                return Err(
                    Reason::Busy.because("the game has not loaded in time what it refers to")
                );
            }
            self.run_on_game_thread(|_| Ok(()))?;
        }
        match load.error().filter(|error| !own.contains(&error.item())) {
            Some(error) => Err(Reason::Invalid
                .because(format_args!("the game cannot load what it refers to: {error}"))),
            None => Ok(Some(load)),
        }
    }

    pub(super) fn revert(&self) -> Result<u32, LinkError> {
        self.run_on_game_thread(|game| game.revert()).map(|(items, _mounts)| items)
    }

    fn checked_head(&self, unit: &[u8]) -> Result<UnitHead, LinkError> {
        let head = UnitHead::parse(unit, unit.len() as u64)?;
        let count = head.items().len();
        if count > MAX_SENT_ITEMS {
            return Err(Reason::TooLarge.because(format_args!(
                "the unit has {count} items, and the game takes {MAX_SENT_ITEMS} at once"
            )));
        }
        if head.items().any(|item| item.id.is_nameless()) {
            return Err(Reason::Invalid.because("this is a single value, and not a named item"));
        }
        let raw_size = head.blocks().map(|block| block.raw_size as u64).sum();
        check_size(raw_size, self.options.max_unit_size).map(|()| head)
    }

    fn for_this_target(&self, unit: Vec<u8>) -> Result<(UnitHead, Vec<u8>), LinkError> {
        let head = self.checked_head(&unit)?;
        if head.target() == Target::HOST {
            return Ok((head, unit));
        }
        let unit = convert_to_host(unit)?;
        Ok((self.checked_head(&unit)?, unit))
    }

    fn reserve(&self, head: UnitHead) -> Result<Reservation, LinkError> {
        let mut progress = self.run_on_game_thread(move |game| {
            let options = LoadOptions::new().name(UNIT_NAME).replace();
            let reserving = game.storage_mut().begin_reserve(&head, &options)?;
            Ok(game.storage_mut().continue_reserve(reserving, MAX_MOVED)?)
        })?;
        let start = Instant::now();
        loop {
            progress = match progress {
                Progress::Reserved(reservation) => return Ok(reservation),
                Progress::Pending(reserving) if start.elapsed() < self.options.timeout => self
                    .run_on_game_thread(|game| {
                        Ok(game.storage_mut().continue_reserve(reserving, MAX_MOVED)?)
                    })?,
                Progress::Pending(_) => {
                    return Err(Reason::NoRoom.because(
                        "the game has not made room in time: nothing moves while a reader is alive",
                    ));
                }
            };
        }
    }
}
