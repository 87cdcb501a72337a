//! Delivers queued notices to the hooks of item types, together with the engine's context.

use super::{AnyItem, Storage, listeners::Notice};
use crate::{Error, ErrorKind, Item, Ref};
use alloc::boxed::Box;
use core::any::TypeId;

/// Why a [`Hooks::loaded`] failed. Any error or string converts into it.
pub type HookError = Box<dyn core::error::Error + Send + Sync>;

/// Functions that run when an item of this type is loaded, moved or unloaded. Each gets a `Context`
/// from the engine, such as a renderer.
///
/// [`Storage::add_hooks`] turns them on, and [`Storage::run_hooks`] runs those that are due. A type
/// can have hooks for several contexts.
///
/// ```
/// use lip::{Lip, Ref, Runtime, Storage, storage::{HookError, Hooks}};
///
/// #[derive(Lip)]
/// #[lip(item)]
/// #[repr(C)]
/// struct Sound { volume: f32, voice: Runtime<usize> }
///
/// struct Mixer { voices: Vec<f32> }
///
/// impl Hooks<Mixer> for Sound {
///     fn loaded(&self, _: Ref<Self>, _: &Storage, mixer: &mut Mixer) -> Result<(), HookError> {
///         self.voice.get_or_init(|| mixer.voices.len());
///         mixer.voices.push(self.volume);
///         Ok(())
///     }
/// }
///
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("wind", &Sound { volume: 0.5, voice: Runtime::new() })?;
/// # let unit = unit.into_bytes()?;
/// let mut mixer = Mixer { voices: Vec::new() };
/// let mut storage = Storage::with_capacity(1 << 20);
/// storage.add_hooks::<Sound, Mixer>()?;
/// storage.load_bytes(&unit)?;
/// storage.run_hooks(&mut mixer)?;
/// assert_eq!(mixer.voices, [0.5]);
/// # Ok::<(), lip::Error>(())
/// ```
#[allow(unused_variables, reason = "the names document the parameters")]
pub trait Hooks<Context: ?Sized>: Item {
    /// A load's second pass, which runs once the item and the rest of its unit are in the table.
    ///
    /// # Errors
    /// If the engine cannot use the item. The item stays loaded, and gets no more hooks for this
    /// context.
    fn loaded(
        &self,
        this: Ref<Self>,
        storage: &Storage,
        context: &mut Context,
    ) -> Result<(), HookError> {
        Ok(())
    }

    /// Runs after the item has moved, once or more. Any address kept from it is stale.
    fn moved(&self, this: Ref<Self>, storage: &Storage, context: &mut Context) {}

    /// Runs once the item has left the table, and no reader or lock can reach it. Its bytes are
    /// freed afterwards.
    fn unloading(&self, this: Ref<Self>, storage: &Storage, context: &mut Context) {}

    /// As [`unloading`](Self::unloading), for a transient item whose bytes have been released.
    fn unloading_released(this: Ref<Self>, storage: &Storage, context: &mut Context) {}
}

/// Calls the hook for one notice, if there is one. Returns whether a hook was called.
type Dispatch<C> = fn(Notice, AnyItem<'_>, &Storage, &mut C) -> Result<bool, HookError>;

fn dispatch<T: Hooks<C>, C: ?Sized>(
    notice: Notice,
    item: AnyItem<'_>,
    storage: &Storage,
    context: &mut C,
) -> Result<bool, HookError> {
    let this = item.reference::<T>().expect("hooks are filed under their type");
    match (notice, item.get::<T>()) {
        (Notice::Loaded, Some(value)) => value.loaded(this, storage, context)?,
        (Notice::Moved, Some(value)) => value.moved(this, storage, context),
        (Notice::Unloading, Some(value)) => value.unloading(this, storage, context),
        (Notice::Unloading, None) => T::unloading_released(this, storage, context),
        _ => return Ok(false),
    }
    Ok(true)
}

impl Storage {
    /// Turns on the hooks that `T` has for `Context`. They also run for the items that are loaded
    /// already.
    ///
    /// From then on an unloaded `T` keeps its bytes until [`run_hooks`](Self::run_hooks) has been
    /// called with that context.
    ///
    /// # Errors
    /// If the storage has [`MAX_LISTENERS`](crate::limits::MAX_LISTENERS) already.
    pub fn add_hooks<T: Hooks<Context>, Context: ?Sized + 'static>(&mut self) -> Result<(), Error> {
        let listeners = &mut self.ledger.listeners;
        let listener = listeners.find_or_add(Some(TypeId::of::<Context>()))?;
        listeners.all[listener]
            .hooks
            .insert(TypeId::of::<T>(), Box::new(dispatch::<T, Context> as Dispatch<Context>));
        self.announce_loaded_items();
        Ok(())
    }

    /// Runs the hooks for this context that are due, in the order in which things happened.
    ///
    /// # Errors
    /// If no hooks were added for `Context`, or a `loaded` hook fails. After a hook fails or
    /// panics, the later hooks stay queued for the next call.
    pub fn run_hooks<Context: ?Sized + 'static>(
        &mut self,
        context: &mut Context,
    ) -> Result<(), Error> {
        self.run_some_hooks(context, usize::MAX).map(drop)
    }

    /// As [`run_hooks`](Self::run_hooks), but runs at most `budget` hooks. Returns whether none is
    /// left.
    ///
    /// # Errors
    /// As for [`run_hooks`](Self::run_hooks).
    pub fn run_some_hooks<Context: ?Sized + 'static>(
        &mut self,
        context: &mut Context,
        budget: usize,
    ) -> Result<bool, Error> {
        let listener = self.ledger.listeners.find(Some(TypeId::of::<Context>()));
        let listener =
            listener.ok_or(ErrorKind::NoHooks { context: core::any::type_name::<Context>() })?;
        self.deliver(listener, budget, |notice, item, storage| {
            let hooks = &storage.ledger.listeners.all[listener].hooks[&item.ty().rust_id()];
            let dispatch =
                hooks.downcast_ref::<Dispatch<Context>>().expect("a listener has one context");
            dispatch(notice, item, storage, context)
                .map_err(|error| storage.item_error(item.id(), ErrorKind::Hook(error)))
        })
    }
}
