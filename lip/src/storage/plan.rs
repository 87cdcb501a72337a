//! Plans a load: claims its items' slots, and works out the allocations that the new items need.

use super::{
    Admit, LoadOptions, Storage, compact::OpeningStage, ledger::Hold, options::with_unit_name,
    pending::SharedLoad, spans::SpanId, table::Slot,
};
use crate::{
    Error, ErrorKind, ItemType,
    format::{Head, ItemRecord},
    limits::MIN_ITEM_ALIGN,
    load::RootLast,
    registry,
};
use alloc::{sync::Arc, vec::Vec};
use core::cmp::Reverse;

/// The storage's side of a load, from its claims to the end of its commit.
pub(super) struct Load {
    pub(super) shared: Arc<SharedLoad>,
    /// One for each item in the load's scope that has been planned so far.
    pub(super) item_plans: Vec<ItemPlan>,
    pub(super) allocations: Vec<Allocation>,
    /// Indices of the allocations that have no span yet, sorted by alignment and then by size. The
    /// last is placed first.
    pub(super) unplaced: Vec<usize>,
    pub(super) opening: OpeningStage,
    /// How many of `item_plans` have been committed or skipped.
    pub(super) committed: usize,
    pub(super) holds: Vec<Option<Hold>>,
}

/// What a load does with one of its items.
#[derive(Clone, Copy)]
pub(super) enum ItemPlan {
    Skipped,
    /// The storage has the item already, and the load's claim keeps it loaded.
    Present(Slot),
    /// The item will be loaded `offset` bytes into an allocation.
    New {
        slot: Slot,
        ty: &'static ItemType,
        allocation: u32,
        offset: u32,
        replace: bool,
    },
}

impl ItemPlan {
    /// The slot that the load has claimed for the item.
    pub(super) fn slot(self) -> Option<Slot> {
        match self {
            Self::Skipped => None,
            Self::Present(slot) | Self::New { slot, .. } => Some(slot),
        }
    }
}

/// Room in a pool for a whole group of blocks, or for one of the group's items.
pub(super) struct Allocation {
    pub(super) arena: usize,
    pub(super) size: usize,
    pub(super) align: usize,
    /// Whether the group's blocks decompress straight into the allocation.
    pub(super) direct: bool,
    /// The index in `Load::item_plans` of the last new item in the allocation.
    pub(super) last_item: usize,
    pub(super) span: Option<SpanId>,
}

impl Storage {
    /// Fills in the item plans and allocations of a new load. After an error, the caller must
    /// `abandon` the load.
    pub(super) fn plan(
        &mut self,
        load: &mut Load,
        shared: &SharedLoad,
        admits: &[Admit],
        options: &LoadOptions<'_>,
    ) -> Result<(), Error> {
        let head = &shared.head.view();
        head.check_target()?;
        let (items, mut last_type, mut next_slot) = (head.items(), None, 0);
        for group in shared.scope.groups(&shared.head) {
            let admits = &admits[load.item_plans.len()..][..group.items.len()];
            let arena = self.arena_of(options.class.unwrap_or(items[group.items.start].class()));
            let direct = self.arenas[arena].chunk.is_none()
                && !admits.contains(&Admit::Skip)
                && !items[group.items.clone()].iter().any(is_root_last);
            let first_allocation = load.allocations.len();
            for (index, &admit) in group.items.clone().zip(admits) {
                let item = &items[index];
                let in_item =
                    |kind: ErrorKind| Error::from(kind).in_item(item.id(), head.name(index));
                if admit == Admit::Skip {
                    load.item_plans.push(ItemPlan::Skipped);
                    continue;
                }
                let ty = item_type(head, item, &mut last_type).map_err(in_item)?;
                let slot = self.ledger.slot_near(next_slot, item.id());
                next_slot = slot + 1;
                let item_plan = if self.is_new(load, slot, item, admit).map_err(in_item)? {
                    let offset = if direct {
                        self.join_shared_allocation(
                            load,
                            first_allocation,
                            arena,
                            &items[group.items.clone()],
                        );
                        item.offset()
                    } else {
                        self.add_own_allocation(load, arena, ty, item, group.items.len() == 1)
                            .map_err(in_item)?;
                        0
                    };
                    let (allocation, replace) =
                        (load.allocations.len() as u32 - 1, admit == Admit::Replace);
                    ItemPlan::New { slot, ty, allocation, offset: offset as u32, replace }
                } else {
                    ItemPlan::Present(slot)
                };
                self.ledger.claim(slot, load.shared.unit.load, item.content());
                load.item_plans.push(item_plan);
            }
        }
        load.unplaced = (0..load.allocations.len()).collect();
        load.unplaced.sort_unstable_by_key(|&i| {
            (load.allocations[i].align, load.allocations[i].size, Reverse(i))
        });
        match (0..self.arenas.len())
            .find(|&arena| load.needs(arena) > self.arenas[arena].spans.free())
        {
            Some(arena) => Err(self.shortage(load, arena, false)),
            None => Ok(()),
        }
    }

    /// Whether the item's bytes are needed.
    #[inline]
    fn is_new(
        &self,
        load: &Load,
        slot: Slot,
        item: &ItemRecord,
        admit: Admit,
    ) -> Result<bool, ErrorKind> {
        let claim = self.ledger.claims.get(slot);
        if claim.is_some_and(|claim| claim.is_by(load.shared.unit.load)) {
            return Err(ErrorKind::DuplicateItem);
        }
        let present = self.ledger.table.record(slot).map(|record| &self.ledger.records[record]);
        let known = present.map(|record| record.hash).or(claim.map(|claim| claim.content));
        if admit == Admit::Strict && known.is_some_and(|content| !item.has_content(content)) {
            return Err(ErrorKind::ConflictingItem);
        }
        Ok(present.is_none_or(|record| admit == Admit::Replace && !record.is_fresh_copy_of(item)))
    }

    /// Gives the load's next item an allocation of its own. `alone` says whether it is the only
    /// item of its group.
    fn add_own_allocation(
        &self,
        load: &mut Load,
        arena: usize,
        ty: &ItemType,
        item: &ItemRecord,
        alone: bool,
    ) -> Result<(), ErrorKind> {
        let (pool, item) = (&self.arenas[arena], item.geometry());
        let size = RootLast::of(ty.ty(), item).map_or(item.size(), RootLast::size);
        let align = match pool.chunk {
            Some(chunk) => item.check_fits_in(size, chunk).map(|()| MIN_ITEM_ALIGN)?,
            None => item.align(),
        };
        let (size, last_item) = (pool.footprint(size), load.item_plans.len());
        load.allocations.push(Allocation {
            arena,
            size,
            align,
            direct: alone,
            last_item,
            span: None,
        });
        Ok(())
    }

    /// Puts the load's next item in allocation `number`, which has room for all of `group`. The
    /// group's first new item creates that allocation.
    #[inline]
    fn join_shared_allocation(
        &self,
        load: &mut Load,
        number: usize,
        arena: usize,
        group: &[ItemRecord],
    ) {
        let last_item = load.item_plans.len();
        if let Some(allocation) = load.allocations.get_mut(number) {
            allocation.last_item = last_item;
            return;
        }
        let last = &group[group.len() - 1];
        let size = self.arenas[arena].footprint(last.offset() + last.geometry().size());
        let align =
            group.iter().fold(MIN_ITEM_ALIGN, |align, item| align.max(item.geometry().align()));
        load.allocations.push(Allocation {
            arena,
            size,
            align,
            direct: true,
            last_item,
            span: None,
        });
    }

    /// Frees the spans and claims of a load's uncommitted items. Nothing may be able to fill the
    /// load any more.
    pub(super) fn abandon(&mut self, load: &Load) {
        for allocation in &load.allocations {
            if let Some(span) = allocation.span {
                self.arenas[allocation.arena].spans.remove(span);
            }
        }
        for slot in
            load.item_plans[load.committed..].iter().filter_map(|item_plan| item_plan.slot())
        {
            self.ledger.drop_claim(slot);
        }
    }

    #[cold]
    pub(super) fn shortage(&self, load: &Load, arena: usize, readers: bool) -> Error {
        ErrorKind::StorageFull(self.shortage_in(arena, load.needs(arena), readers)).into()
    }
}

impl Load {
    pub(super) fn new(shared: Arc<SharedLoad>) -> Self {
        Self {
            item_plans: Vec::with_capacity(shared.scope.items.len()),
            allocations: Vec::with_capacity(shared.scope.blocks.len()),
            unplaced: Vec::new(),
            opening: OpeningStage::default(),
            committed: 0,
            holds: Vec::new(),
            shared,
        }
    }

    /// Fails if a block is not filled, or its items have not passed the load pass.
    pub(super) fn check_filled(&self) -> Result<(), Error> {
        match self.shared.fill_state().unfinished_block() {
            Some(block) => Err(with_unit_name(
                self.shared.name.as_deref(),
                ErrorKind::Unfilled { block }.into(),
            )),
            None => Ok(()),
        }
    }

    fn needs(&self, arena: usize) -> usize {
        self.allocations
            .iter()
            .filter(|allocation| allocation.arena == arena)
            .fold(0, |sum, allocation| sum.saturating_add(allocation.size))
    }
}

/// Whether `item` has the [`RootLast`] layout in a pool, which differs from its layout in the file.
#[inline]
fn is_root_last(item: &ItemRecord) -> bool {
    let geometry = item.geometry();
    let ty = || registry::find::<ItemType>(item.id().type_hash()).ok().flatten();
    geometry.align() > MIN_ITEM_ALIGN
        && ty().is_some_and(|ty| RootLast::of(ty.ty(), geometry).is_some())
}

/// The registered type of `item`, if the unit was written for that type's version. `last` caches
/// the previous result, because neighbouring items often have the same type.
#[inline]
fn item_type(
    head: &Head<'_>,
    item: &ItemRecord,
    last: &mut Option<&'static ItemType>,
) -> Result<&'static ItemType, ErrorKind> {
    let id = item.id().type_hash();
    if let Some(ty) = last.filter(|ty| ty.ty().id() == id) {
        return Ok(ty);
    }
    let ty = registry::find::<ItemType>(id)?
        .ok_or_else(|| ErrorKind::UnknownType { id, name: head.type_name(id) })?;
    head.check_version(ty.ty())?;
    Ok(last.insert(ty))
}
