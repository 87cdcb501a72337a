//! Finds the code for the type ids in a file.
//!
//! Item types and implementors of polymorphic traits register themselves as the program starts, on
//! Windows, Unix systems and wasm. So does every item type that a registered type can reach through
//! `Ref` or `SoftRef`. Other generic types need [`register!`](crate::register!). On other
//! platforms, call [`add_item`] and [`add_implementor`] before loading.
//!
//! A C linker leaves out the parts of a `staticlib` that nothing calls, and their types with them.
//! Link it with `--whole-archive`, `-force_load` or `/WHOLEARCHIVE`, or call those two functions.

#[doc(hidden)]
pub mod linked;

use crate::{
    Error, ErrorKind, FileRef, Implements, Item, ItemType, Polymorphic, TypeHash,
    once_map::OnceMap,
    schema::{Kind, Roles, Type, VersionHash},
    types::Implementor,
};
use alloc::{vec, vec::Vec};
use core::{
    any::{Any, TypeId},
    sync::atomic::{AtomicUsize, Ordering},
};
use hashbrown::HashSet;

static REGISTRY: OnceMap<Registration> = OnceMap::new();

/// One type, registered either as an item type or as an implementor of one trait.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Registration {
    ty: &'static Type,
    rust_name: fn() -> &'static str,
    /// An `ItemType`, or the `Implementor` of some trait. The Rust type of this value is the
    /// registration's role.
    code: &'static (dyn Any + Send + Sync),
    /// The name of the trait, for an implementor.
    implements: Option<&'static str>,
}

impl Registration {
    pub const fn item<T: Item>() -> Self {
        Self::of_item(ItemType::of::<T>())
    }

    pub const fn implementor<D: Polymorphic + ?Sized, T: Implements<D>>() -> Self {
        Self::of_implementor(Implementor::<D>::of::<T>())
    }

    const fn of_item(item: &'static ItemType) -> Self {
        Self { ty: item.ty(), rust_name: item.passes.rust_name, code: item, implements: None }
    }

    pub(crate) const fn of_implementor<D: Polymorphic + ?Sized>(
        implementor: &'static Implementor<D>,
    ) -> Self {
        let passes = &implementor.passes;
        Self {
            ty: passes.ty,
            rust_name: passes.rust_name,
            code: implementor,
            implements: Some(D::NAME),
        }
    }

    fn role(&self) -> TypeId {
        Any::type_id(self.code)
    }

    /// Registers this type, but not the item types that it refers to.
    pub(crate) fn add(self) {
        let same = |other: &Self| other.ty.is(self.ty) && other.role() == self.role();
        REGISTRY.get_or_insert(self.ty.id(), same, || self);
    }
}

/// Registers the item type `T`, and the item types that it refers to.
pub fn add_item<T: Item>() {
    add_with_referents(Registration::item::<T>(), &mut HashSet::new());
}

/// Registers `T` as an implementor of the trait `D`, and the item types that it refers to.
pub fn add_implementor<D: Polymorphic + ?Sized, T: Implements<D>>() {
    add_with_referents(Registration::implementor::<D, T>(), &mut HashSet::new());
}

fn add_with_referents(registration: Registration, seen: &mut HashSet<TypeId>) {
    registration.add();
    let mut stack = vec![registration.ty];
    while let Some(ty) = stack.pop() {
        if !seen.insert(ty.rust_id()) {
            continue;
        }
        if let Some(item) = referent(ty) {
            Registration::of_item(item).add();
            stack.push(item.ty());
        }
        ty.for_each_child(|child| stack.push(child));
    }
}

/// The item type that `ty` refers to, if `ty` is a `Ref` or `SoftRef` to anything but a raw file.
fn referent(ty: &Type) -> Option<&'static ItemType> {
    let (Kind::Ref(item) | Kind::SoftRef(item)) = ty.kind() else { return None };
    Some(item()).filter(|item| item.ty().id() != FileRef::TYPE_HASH)
}

fn registry() -> &'static OnceMap<Registration> {
    /// The address of the latest linked registration that has been added.
    static LATEST: AtomicUsize = AtomicUsize::new(0);
    let address = |registration: &Registration| core::ptr::from_ref(registration).addr();
    let mut linked = linked::all().peekable();
    let (added, latest) =
        (LATEST.load(Ordering::Acquire), linked.peek().map_or(0, |it| address(it)));
    // Threads that race here all do the whole job, which is harmless, so none has to wait.
    if added != latest {
        let mut seen = HashSet::new();
        for registration in linked.take_while(|it| address(it) != added) {
            add_with_referents(*registration, &mut seen);
        }
        LATEST.store(latest, Ordering::Release);
    }
    &REGISTRY
}

fn find_unique(id: TypeHash, role: TypeId) -> Result<Option<&'static Registration>, ErrorKind> {
    let mut found = registry().get(id).filter(|registration| registration.role() == role);
    match (found.next(), found.next()) {
        (Some(a), Some(b)) => Err(ErrorKind::clash(id, (a.rust_name)(), (b.rust_name)())),
        (first, _) => Ok(first),
    }
}

/// The `ItemType` or `Implementor` with this id, if exactly one is registered.
pub(crate) fn find<Code: Any>(id: TypeHash) -> Result<Option<&'static Code>, ErrorKind> {
    let found = find_unique(id, TypeId::of::<Code>())?;
    Ok(found.and_then(|registration| <dyn Any>::downcast_ref(registration.code)))
}

/// Every registered item type, in no particular order.
pub fn item_types() -> impl Iterator<Item = &'static ItemType> {
    registry().values().filter_map(|registration| <dyn Any>::downcast_ref(registration.code))
}

/// Every registered item type and implementor. A type with several roles is listed once for each.
pub(crate) fn types() -> Vec<&'static Type> {
    registry().values().map(|registration| registration.ty).collect()
}

/// A number that rises with each registration.
#[cfg(any(feature = "json", feature = "serde"))]
pub(crate) fn revision() -> usize {
    registry().values().count()
}

/// The roles that `ty` is registered in.
pub(crate) fn roles(ty: &Type) -> Roles {
    let mut roles = Roles::default();
    for registration in registry().get(ty.id()).filter(|it| it.ty.is(ty)) {
        roles.traits.extend(registration.implements.map(Into::into));
        if let Some(item) = <dyn Any>::downcast_ref::<ItemType>(registration.code) {
            roles.class = item.class;
            roles.transient = item.transient;
        }
    }
    roles.traits.sort_unstable();
    roles
}

/// A hash of the [versions](Type::version) of all registered types, for build tools: while it
/// stays the same, no export is out of date because of a type.
#[must_use]
pub fn version() -> VersionHash {
    VersionHash::of_all(types())
}

/// Which links between types [`reachable`] follows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Follow {
    /// Follow each `Poly` to its registered implementors.
    Implementors,
    /// Also follow each `Ref` and `SoftRef` to its item type.
    References,
}

/// `root`, and the item types and implementors that it leads to.
pub(crate) fn reachable(root: &'static Type, follow: Follow) -> Vec<&'static Type> {
    let (mut found, mut stack, mut seen) = (vec![root], vec![root], HashSet::new());
    while let Some(ty) = stack.pop() {
        if !seen.insert(ty.rust_id()) {
            continue;
        }
        let known = found.len();
        match *ty.kind() {
            Kind::Ref(_) | Kind::SoftRef(_) if follow == Follow::References => {
                found.extend(referent(ty).map(ItemType::ty));
            }
            Kind::Poly { trait_name } => {
                let implementors =
                    registry().values().filter(|it| it.implements == Some(trait_name));
                found.extend(implementors.map(|registration| registration.ty));
            }
            _ => ty.for_each_child(|child| stack.push(child)),
        }
        stack.extend(&found[known..]);
    }
    found
}

/// Checks all registered types for clashing ids. Writing and loading check only the types that they
/// use.
///
/// # Errors
/// If two item types, or two implementors of one trait, have the same id.
pub fn check() -> Result<(), Error> {
    Ok(registry()
        .values()
        .try_for_each(|entry| find_unique(entry.ty.id(), entry.role()).map(drop))?)
}

/// Registers instances of generic types as the program starts: item types, or implementors of a trait.
///
/// ```
/// # use lip::{Array, Lip};
/// #[derive(Lip)]
/// #[lip(item)]
/// #[repr(C)]
/// struct Curve<T> { keys: Array<T> }
///
/// #[lip::poly]
/// trait Track {}
/// #[lip::poly]
/// impl<T: Lip> Track for Curve<T> {}
///
/// lip::register!(Curve<f32>, Curve<[f32; 3]>, Curve<f32> as dyn Track);
/// assert!(lip::registry::item_types().any(|item| item.ty().to_string() == "Curve<f32>"));
/// ```
#[macro_export]
macro_rules! register {
    (@one $ty:ty) => {
        $crate::__link!($crate::registry::Registration::item::<$ty>());
    };
    (@one $ty:ty as $trait:ty) => {
        $crate::__link!($crate::registry::Registration::implementor::<$trait, $ty>());
    };
    ($($ty:ty $(as $trait:ty)?),+ $(,)?) => {
        $($crate::register!(@one $ty $(as $trait)?);)+
    };
}
