//! What a game tells a tool.

use crate::Keeper;
use lip::{ItemId, MemoryClass, TypeHash, storage::ItemInfo};

/// One item that the game has loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadedItem {
    /// The item's id.
    pub id: ItemId,
    /// The item's name, unless it came from a stripped unit.
    pub name: Option<String>,
    /// The name of the item's type.
    pub type_name: String,
    /// The item's size in bytes, with all that it owns.
    pub size: u64,
    /// The memory class of the item's pool.
    pub class: MemoryClass,
    /// Whether the item's bytes have been released. It can then be sent, but not fetched.
    pub released: bool,
}

impl LoadedItem {
    pub(super) fn new(
        ItemInfo { id, ty, size, class, released, .. }: ItemInfo,
        name: Option<&str>,
    ) -> Self {
        let name = name.filter(|name| !name.is_empty()).map(Into::into);
        Self { id, name, type_name: ty.to_string(), size: size as u64, class, released }
    }
}

/// Whether `text` stands for an item: its name in any spelling, `Type:name`, or its id.
pub(super) fn stands_for(text: &str, id: ItemId, type_name: &str) -> bool {
    candidate_ids(text, id.type_hash(), type_name).any(|meant| meant == id)
}

/// The items of one type that `text` could stand for.
pub(super) fn candidate_ids(
    text: &str,
    ty: TypeHash,
    type_name: &str,
) -> impl Iterator<Item = ItemId> + use<> {
    let untyped = text.strip_prefix(type_name).and_then(|rest| rest.strip_prefix(':'));
    let ids =
        [Some(ItemId::new(ty, text)), untyped.map(|name| ItemId::new(ty, name)), text.parse().ok()];
    ids.into_iter().flatten().filter(move |id| id.type_hash() == ty)
}

/// Why the game has an item loaded, as [`Loader::why`](crate::Loader::why) says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chain {
    /// What keeps the item.
    pub keeper: Keeper,
    /// The name of the load, if a load keeps the item.
    pub load: Option<String>,
    /// The chain of references: each item refers to the next, and the last is the item that was
    /// asked about.
    pub items: Vec<LoadedItem>,
}

/// What the game has done with a sent unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sent {
    /// How many of the unit's items were loaded, and now have the content that was sent.
    pub replaced: u32,
    /// How many of the unit's items were not loaded before.
    pub added: u32,
}

/// Where the game's memory goes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// Each pool.
    pub pools: Vec<PoolMap>,
    /// The items of each type, the largest total first.
    pub by_type: Vec<Total>,
    /// The items of each unit, the largest total first. An item counts for every unit that holds it.
    pub by_unit: Vec<Total>,
}

/// One pool. All figures are bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolMap {
    /// The memory class that the pool was made for.
    pub class: MemoryClass,
    /// The pool's size.
    pub capacity: u64,
    /// The bytes taken by items and by loads in progress.
    pub used: u64,
    /// The size of the largest free range.
    pub largest_hole: u64,
    /// The ranges that are in use, in address order.
    pub spans: Vec<Span>,
}

/// A range of a pool that is in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// The offset from the start of the pool.
    pub offset: u64,
    /// The size in bytes.
    pub size: u64,
    /// What the range is used for.
    pub kind: SpanKind,
    /// The item in the range, or `None` if it is only reserved.
    pub item: Option<ItemId>,
}

/// What a span is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpanKind {
    /// A load in progress.
    Reserved = 0,
    /// An item that can move.
    Loaded = 1,
    /// An item that a lock pins.
    Locked = 2,
    /// An item that has been unloaded or replaced, and waits for a reader, a lock or a hook.
    Waiting = 3,
}

/// The items of one type or unit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Total {
    /// The name of the type or unit. It is empty for units that have none.
    pub name: String,
    /// How many items.
    pub items: u64,
    /// The bytes that they take.
    pub bytes: u64,
}
