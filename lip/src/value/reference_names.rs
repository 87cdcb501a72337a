//! The names that an item's references were written with.

use crate::{ItemId, Runtime, UnitHead};
use alloc::{string::String, sync::Arc};
use hashbrown::HashMap;

/// All names in a unit. The index of its items is built at the first lookup that needs it.
pub(super) struct UnitNames {
    head: UnitHead,
    items_by_hash: Runtime<HashMap<u64, usize>>,
}

impl UnitNames {
    pub(super) fn of(head: &UnitHead) -> Arc<Self> {
        Arc::new(Self { head: head.clone(), items_by_hash: Runtime::new() })
    }

    fn get(&self, hash: u64) -> Option<&str> {
        let head = self.head.view();
        let index = || head.items().iter().map(|item| item.id().name_hash()).zip(0..).collect();
        head.reference_name(hash).or_else(|| {
            let items = head.has_names().then(|| self.items_by_hash.get_or_init(index))?;
            head.name(*items.get(&hash)?)
        })
    }
}

/// The names from the unit that an item was read from, and the names that edits have added.
#[derive(Clone, Default)]
pub(crate) struct ReferenceNames {
    unit: Option<Arc<UnitNames>>,
    added: HashMap<u64, String>,
}

impl ReferenceNames {
    pub(super) fn of_unit(unit: Arc<UnitNames>) -> Self {
        Self { unit: Some(unit), added: HashMap::new() }
    }

    pub(crate) fn get(&self, id: ItemId) -> Option<&str> {
        let hash = id.name_hash();
        self.added.get(&hash).map(String::as_str).or_else(|| self.unit.as_ref()?.get(hash))
    }

    pub(super) fn add(&mut self, id: ItemId, name: impl Into<String>) {
        self.added.entry(id.name_hash()).or_insert_with(|| name.into());
    }
}
