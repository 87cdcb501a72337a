//! Asks a loader for loads, from any thread.

use super::{
    Handle, Load,
    requests::{RequestKey, SharedState},
};
use crate::Priority;
use lip::{Item, ItemId, Ref};
use std::{fmt, sync::Arc};

/// Starts loads without `&mut Loader`. Get one from
/// [`Loader::requester`](crate::Loader::requester). Clones are cheap, and can be sent to any
/// thread.
///
/// The methods work as the loader's do. A load begins in the loader's next update.
///
/// ```
/// # #[derive(lip::Lip)]
/// # #[lip(item)]
/// # #[lip(name = "MonsterOfRequesterExample")] // Doctests share one registry of types.
/// # #[repr(C)]
/// # struct Monster { health: u32 }
/// # let folder = tempfile::tempdir()?;
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("troll", &Monster { health: 80 })?;
/// # unit.save(folder.path().join("monsters.lip"))?;
/// # let mut loader = lip_stream::Loader::new(lip::Storage::with_capacity(1 << 20))?;
/// # loader.mount(lip_stream::Mount::open(folder.path())?);
/// let requester = loader.requester();
/// let thread = std::thread::spawn(move || requester.load::<Monster>("troll"));
/// let troll = thread.join().unwrap();
/// loader.wait(&troll)?;
/// assert_eq!(loader.get(&troll).unwrap().health, 80);
///
/// // An async task can await the handle, as long as something keeps updating the loader.
/// async fn enter(requester: lip_stream::Requester) -> Result<(), lip_stream::LoadError> {
///     let troll = requester.load::<Monster>("troll").await?;
///     assert!(troll.is_ready());
///     Ok(())
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Requester(pub(super) Arc<SharedState>);

impl Requester {
    /// As [`Loader::load`](crate::Loader::load).
    pub fn load<T: Item>(&self, name: &str) -> Handle<T> {
        self.load_with(name, Priority::Normal)
    }

    /// As [`Loader::load_with`](crate::Loader::load_with).
    pub fn load_with<T: Item>(&self, name: &str, priority: Priority) -> Handle<T> {
        // The request stores the name, so the reference is made from an id. `Ref::named` may keep
        // the name for the life of the process.
        let item = Ref::from_id(ItemId::new(T::ID, name)).expect("it is the id of a `T`");
        Handle::new(
            Load(self.0.add_request(RequestKey::Item(item.id()), Some(name), priority)),
            item,
        )
    }

    /// As [`Loader::load_ref`](crate::Loader::load_ref).
    pub fn load_ref<T: Item>(&self, item: impl Into<Ref<T>>, priority: Priority) -> Handle<T> {
        let item = item.into();
        Handle::new(
            Load(self.0.add_request(RequestKey::Item(item.id()), item.name().as_deref(), priority)),
            item,
        )
    }

    /// As [`Loader::load_list`](crate::Loader::load_list).
    pub fn load_list(&self, name: &str, priority: Priority) -> Load {
        Load(self.0.add_request(RequestKey::List(ItemId::hash_of(name)), Some(name), priority))
    }

    /// As [`Loader::load_all`](crate::Loader::load_all).
    pub fn load_all(&self, items: impl IntoIterator<Item = ItemId>, priority: Priority) -> Load {
        Load(self.0.add_request(RequestKey::Items(items.into_iter().collect()), None, priority))
    }

    /// As [`Loader::set_priority`](crate::Loader::set_priority).
    pub fn set_priority(&self, load: &Load, priority: Priority) {
        self.0.set_priority(&load.0, priority);
    }
}

impl fmt::Debug for Requester {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Requester").finish_non_exhaustive()
    }
}
