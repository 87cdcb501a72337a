//! An option with a defined layout.

use super::{Copier, Lip};
use crate::{
    BadValue, TypeHash,
    error::Fault,
    load::Loader,
    schema::{Argument, Kind, Type, type_of},
    write::Writer,
};
use core::ops::Deref;

/// An `Option` whose layout is defined: a tag byte, then the value at its alignment.
///
/// [`as_ref`](Self::as_ref) gives an ordinary `Option`, with all its methods.
///
/// ```
/// use lip::{Opt, Str};
///
/// let title = Opt::Some(Str::from("Keep"));
/// let loaded = lip::load::<Opt<Str>>(lip::to_bytes(&title)?)?;
/// assert_eq!(loaded.as_deref(), Some("Keep"));
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Opt<T> {
    /// No value.
    #[default]
    None,
    /// A value.
    Some(T),
}

impl<T> Opt<T> {
    /// The offset of the value, which `repr(u8)` places as the second member of a C struct.
    pub(super) const VALUE: usize = align_of::<T>();

    /// The value, if there is one.
    #[inline]
    pub const fn as_ref(&self) -> Option<&T> {
        if let Self::Some(value) = self { Some(value) } else { None }
    }

    /// The value, if there is one.
    pub const fn as_mut(&mut self) -> Option<&mut T> {
        if let Self::Some(value) = self { Some(value) } else { None }
    }

    /// The dereferenced value, if there is one: a `&str` for an `Opt<Str>`.
    #[inline]
    pub fn as_deref(&self) -> Option<&T::Target>
    where
        T: Deref,
    {
        self.as_ref().map(Deref::deref)
    }

    /// Converts to an `Option`.
    #[inline]
    pub fn into_option(self) -> Option<T> {
        if let Self::Some(value) = self { Some(value) } else { None }
    }

    /// Takes the value out, and leaves `None`.
    pub fn take(&mut self) -> Option<T> {
        core::mem::take(self).into_option()
    }

    /// Whether there is a value.
    #[inline]
    pub const fn is_some(&self) -> bool {
        self.as_ref().is_some()
    }

    /// Whether there is no value.
    #[inline]
    pub const fn is_none(&self) -> bool {
        !self.is_some()
    }

    /// Yields the value, if there is one.
    pub fn iter(&self) -> core::option::IntoIter<&T> {
        self.as_ref().into_iter()
    }
}

impl<T> From<T> for Opt<T> {
    fn from(value: T) -> Self {
        Self::Some(value)
    }
}

impl<T> From<Option<T>> for Opt<T> {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::None, Self::Some)
    }
}

impl<T> From<Opt<T>> for Option<T> {
    fn from(opt: Opt<T>) -> Self {
        opt.into_option()
    }
}

impl<T> IntoIterator for Opt<T> {
    type Item = T;
    type IntoIter = core::option::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.into_option().into_iter()
    }
}

impl<'a, T> IntoIterator for &'a Opt<T> {
    type Item = &'a T;
    type IntoIter = core::option::IntoIter<&'a T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

// SAFETY: `repr(u8)` defines the layout, and `__load` checks the tag and the value that it selects.
unsafe impl<T: Lip> Lip for Opt<T> {
    const ID: TypeHash = TypeHash::named("Opt").with_type(T::ID);
    const TYPE: &'static Type =
        &Type::new::<Self>("Opt", &[Argument::Type(type_of::<T>)], Kind::Opt(T::TYPE));

    #[inline]
    fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
        let Self::Some(value) = this else { return Ok(()) };
        writer.put(at, &1u8);
        T::__write(value, writer, at + Self::VALUE)
    }

    #[inline]
    unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
        // Checking the zeros of a `None` costs less than a branch that cannot be predicted.
        let always = const { size_of::<T>() <= 32 && T::TYPE.traits().is_only_checked() };
        // SAFETY: the tag and the value both lie in `this`, each at its own alignment.
        unsafe {
            match this.cast::<u8>().read() {
                0 if !always => Ok(()),
                0 | 1 => T::__load(this.byte_add(Self::VALUE).cast(), loader),
                tag => Err(loader.fail(this, || BadValue::Tag { found: tag.into() })),
            }
        }
    }

    #[inline]
    unsafe fn __shift(this: *mut Self, by: isize) {
        // SAFETY: as above, and the tag says that there is a value.
        unsafe {
            if this.cast::<u8>().read() == 1 {
                T::__shift(this.byte_add(Self::VALUE).cast(), by);
            }
        }
    }

    unsafe fn __duplicate(this: &Self, to: *mut Self, copier: &mut Copier<'_>) {
        // SAFETY: `repr(u8)` puts the tag first, 0 for `None` and 1 for `Some`, and the value at
        // `VALUE`. Both lie in `to`, and a `None` needs no other byte initialised.
        unsafe {
            to.cast::<u8>().write(this.is_some().into());
            if let Self::Some(value) = this {
                T::__duplicate(value, to.byte_add(Self::VALUE).cast(), copier);
            }
        }
    }
}
