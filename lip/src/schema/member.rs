//! A member of a struct or variant, with its attributes for editors.

use super::Type;
use crate::{AlignedBytes, Error, Lip, types::Copier, write::HostItem};
use alloc::boxed::Box;
use core::{any::Any, ops::RangeInclusive};

/// One member of a struct, or of an enum's variant.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    name: &'static str,
    rust_name: &'static str,
    ty: &'static Type,
    doc: &'static str,
    aliases: &'static [&'static str],
    base: bool,
    exposed: bool,
    read_only: bool,
    range: Option<(f64, f64)>,
    custom: &'static [CustomFlag],
    default: Option<fn() -> Box<dyn AnyValue>>,
}

/// A user-defined flag, from `#[lip(custom(color, units = "m"))]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CustomFlag {
    /// The flag's name, such as `color` or `units`.
    pub name: &'static str,
    /// What follows the `=`, as text.
    pub value: Option<&'static str>,
}

/// An authored value of a type that is known only at run time.
pub trait AnyValue: Any + Send + Sync {
    /// The value as a unit, as from [`to_bytes`](crate::to_bytes).
    ///
    /// # Errors
    /// As for [`to_bytes`](crate::to_bytes).
    fn to_bytes(&self) -> Result<AlignedBytes, Error>;

    #[doc(hidden)]
    fn __item(&self) -> Result<HostItem, Error>;
}

/// Holds the value, so that `AnyValue::to_bytes` does not appear on every `Lip` type.
struct Held<T>(Box<T>);

impl<T: Lip> AnyValue for Held<T> {
    fn to_bytes(&self) -> Result<AlignedBytes, Error> {
        crate::to_bytes::<T>(&self.0)
    }

    fn __item(&self) -> Result<HostItem, Error> {
        HostItem::of::<T>(&self.0)
    }
}

impl dyn AnyValue {
    #[doc(hidden)]
    pub fn new<T: Lip>(value: T) -> Box<Self> {
        Box::new(Held(Box::new(value)))
    }

    #[doc(hidden)]
    pub fn copy_of<T: Lip>(value: &T) -> Box<Self> {
        Box::new(Held(Copier::detaching().boxed(value)))
    }

    /// The value, if it is a `T`.
    #[must_use]
    pub fn downcast_ref<T: Lip>(&self) -> Option<&T> {
        <dyn Any>::downcast_ref::<Held<T>>(self).map(|held| &*held.0)
    }
}

impl Member {
    /// The name. Members of tuple structs are called `0`, `1` and so on.
    #[must_use]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The name in Rust code, which `#[lip(name = ...)]` does not change.
    pub(crate) const fn rust_name(&self) -> &'static str {
        self.rust_name
    }

    /// The type.
    #[must_use]
    #[inline]
    pub const fn ty(&self) -> &'static Type {
        self.ty
    }

    /// The member's earlier names, from `#[lip(alias)]`.
    #[must_use]
    pub const fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }

    /// The doc comment.
    #[must_use]
    pub const fn doc(&self) -> &'static str {
        self.doc
    }

    /// Whether the member is marked `#[lip(base)]`.
    #[must_use]
    pub const fn is_base(&self) -> bool {
        self.base
    }

    /// Whether the member is marked `#[lip(exposed)]`, for a level editor to show.
    #[must_use]
    pub const fn is_exposed(&self) -> bool {
        self.exposed
    }

    /// Whether the member is marked `#[lip(read_only)]`, for editors to leave alone.
    #[must_use]
    pub const fn is_read_only(&self) -> bool {
        self.read_only
    }

    /// The values that an editor should offer. An open end is infinite.
    #[must_use]
    pub fn range(&self) -> Option<RangeInclusive<f64>> {
        self.range.map(|(min, max)| min..=max)
    }

    /// The user-defined flags, from `#[lip(custom)]`.
    #[must_use]
    pub const fn custom_flags(&self) -> &'static [CustomFlag] {
        self.custom
    }

    /// The value from `#[lip(default)]`.
    #[must_use]
    pub fn default_value(&self) -> Option<Box<dyn AnyValue>> {
        self.default.map(|make| make())
    }

    pub(crate) fn has_default(&self) -> bool {
        self.default.is_some()
    }

    /// The default as an item, if there is one that can be written on its own.
    pub(super) fn default_item(&self) -> Option<HostItem> {
        self.default_value()?.__item().ok()
    }
}

#[doc(hidden)]
impl Member {
    pub const fn new(name: &'static str, ty: &'static Type, doc: &'static str) -> Self {
        let (base, exposed, read_only) = (false, false, false);
        let (range, default) = (None, None);
        Self {
            name,
            rust_name: name,
            ty,
            doc,
            base,
            exposed,
            read_only,
            range,
            aliases: &[],
            custom: &[],
            default,
        }
    }

    pub const fn with_rust_name(self, rust_name: &'static str) -> Self {
        Self { rust_name, ..self }
    }

    pub const fn with_aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub const fn with_marks(self, base: bool, exposed: bool, read_only: bool) -> Self {
        Self { base, exposed, read_only, ..self }
    }

    #[track_caller]
    pub const fn with_range(self, min: Option<f64>, max: Option<f64>) -> Self {
        let min = if let Some(min) = min { min } else { f64::NEG_INFINITY };
        let max = if let Some(max) = max { max } else { f64::INFINITY };
        assert!(min <= max, "this `range` ends before it starts");
        Self { range: Some((min, max)), ..self }
    }

    pub const fn with_custom(self, custom: &'static [CustomFlag]) -> Self {
        Self { custom, ..self }
    }

    pub const fn with_default(self, make: fn() -> Box<dyn AnyValue>) -> Self {
        Self { default: Some(make), ..self }
    }
}
