//! Answers the requests that change nothing. The game's thread only copies data for them.

use super::{
    Chain, LinkError, LoadedItem, Memory, PoolMap, Reason, Span, SpanKind, Total,
    limits::MAX_COPIED_ITEM, reports::candidate_ids, session::Session,
};
use crate::{LoadMemory, Why};
use lip::{
    Compression, ItemId, Storage, Target, UnitWriter,
    registry::item_types,
    storage::{self, ItemInfo, MapSpan, PoolUsage, SpanState},
};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

impl Session {
    pub(super) fn list(&self) -> Result<Vec<LoadedItem>, LinkError> {
        let (items, text, names) = self.run_on_game_thread(|game| {
            let (storage, mut text) = (game.storage(), String::new());
            let names = storage.names().map(|(id, name)| {
                text.push_str(name);
                (id, text.len() - name.len()..text.len())
            });
            let names: Vec<_> = names.collect();
            Ok((storage.items().collect::<Vec<_>>(), text, names))
        })?;
        let names: HashMap<_, _> = names.into_iter().filter(|(_, it)| !it.is_empty()).collect();
        let listed =
            |item: ItemInfo| LoadedItem::new(item, names.get(&item.id).map(|it| &text[it.clone()]));
        let mut items: Vec<_> = items.into_iter().map(listed).collect();
        items.sort_by_cached_key(|item| (item.name.is_none(), item.name.clone(), item.id));
        Ok(items)
    }

    pub(super) fn find(&self, text: String) -> Result<Vec<LoadedItem>, LinkError> {
        let types = item_types().map(|it| it.ty());
        let ids: BTreeSet<_> =
            types.flat_map(|ty| candidate_ids(&text, ty.id(), &ty.to_string())).collect();
        self.run_on_game_thread(move |game| Ok(describe(game.storage(), ids)))
    }

    pub(super) fn why(&self, id: ItemId) -> Result<Chain, LinkError> {
        self.run_on_game_thread(move |game| {
            let loader = game.loader()?;
            let not_held = || Reason::NotFound.because("the game's loader does not hold that item");
            let Why { keeper, load, chain } = loader.why(id).ok_or_else(not_held)?;
            Ok(Chain { keeper, load, items: describe(loader.storage(), chain) })
        })
    }

    pub(super) fn memory_by_load(&self) -> Result<Vec<LoadMemory>, LinkError> {
        Ok(self.run_on_game_thread(|game| Ok(game.loader()?.census()))?.count())
    }

    pub(super) fn fetch(&self, id: ItemId) -> Result<Vec<u8>, LinkError> {
        let (mut unit, unwritten) = self.run_on_game_thread(move |game| {
            let (lock, name) = (game.storage().lock_any(id)?, game.storage().name_of(id));
            let mut unit = UnitWriter::new(Target::HOST).compression(Compression::None);
            // A lock keeps the game from editing the item, so a small item is copied here. Only a
            // large one stays locked for the client's thread.
            if lock.size() > MAX_COPIED_ITEM {
                return Ok((unit, Some((lock, name.map(String::from)))));
            }
            lock.add_to(&mut unit, name)?;
            Ok((unit, None))
        })?;
        if let Some((lock, name)) = unwritten {
            lock.add_to(&mut unit, name.as_deref())?;
        }
        Ok(unit.into_bytes()?)
    }

    pub(super) fn memory(&self) -> Result<Memory, LinkError> {
        let (map, by_unit) = self.run_on_game_thread(|game| {
            let (storage, map) = (game.storage(), game.storage().memory_map());
            let name = |unit| storage.unit_name(unit).unwrap_or_default().to_owned();
            let by_unit: Vec<_> =
                map.by_unit.iter().map(|&(it, total)| (name(it), total)).collect();
            Ok((map, by_unit))
        })?;
        Ok(Memory {
            pools: map.pools.iter().map(|(usage, spans)| pool_map(usage, spans)).collect(),
            by_type: totals(map.by_type.iter().map(|&(ty, total)| (ty.to_string(), total))),
            by_unit: totals(by_unit),
        })
    }
}

/// Describes the items of `ids` that are loaded.
fn describe(storage: &Storage, ids: impl IntoIterator<Item = ItemId>) -> Vec<LoadedItem> {
    let items = ids.into_iter().filter_map(|id| storage.info(id));
    items.map(|item| LoadedItem::new(item, storage.name_of(item.id))).collect()
}

fn pool_map(usage: &PoolUsage, spans: &[MapSpan]) -> PoolMap {
    let span = |span: &MapSpan| {
        let (kind, item) = match span.state {
            SpanState::Loaded(id) => (SpanKind::Loaded, Some(id)),
            SpanState::Locked(id) => (SpanKind::Locked, Some(id)),
            SpanState::Waiting(id) => (SpanKind::Waiting, Some(id)),
            _ => (SpanKind::Reserved, None),
        };
        Span { offset: span.offset as u64, size: span.size as u64, kind, item }
    };
    PoolMap {
        class: usage.class,
        capacity: usage.capacity as u64,
        used: usage.used as u64,
        largest_hole: usage.largest_hole as u64,
        spans: spans.iter().map(span).collect(),
    }
}

/// Adds up the totals that have the same name, such as those of the parts of one unit.
fn totals(parts: impl IntoIterator<Item = (String, storage::Total)>) -> Vec<Total> {
    let mut sums = BTreeMap::new();
    for (name, part) in parts {
        let (items, bytes) = sums.entry(name).or_insert((0, 0));
        *items += part.items as u64;
        *bytes += part.bytes as u64;
    }
    let total = |(name, (items, bytes))| Total { name, items, bytes };
    let mut totals: Vec<_> = sums.into_iter().map(total).collect();
    totals.sort_by_key(|total| Reverse(total.bytes));
    totals
}
