//! Tells users what to write in place of a member type that is not `Lip`.
//!
//! Each trait here is `Lip` under another name and with a message of its own. The derive picks one
//! by how a member's type is spelled, so a game's own `String` that is `Lip` passes all the same.
//! A bound on an `impl Lip` could not do this: beside the impl for smart members, the compiler
//! never says which bound of which impl has failed.

use super::{Copier, Lip};
use crate::{
    error::Fault,
    load::Loader,
    schema::{AnyValue, Type},
    write::Writer,
};
use alloc::boxed::Box;

macro_rules! advice {
    ($($name:ident: $label:literal;)*) => {$(
        /// # Safety
        /// Generated code trusts it as it does `Lip`, so only the impl below may exist.
        #[diagnostic::on_unimplemented(message = "`{Self}` cannot be loaded in place", label = $label)]
        #[allow(missing_docs, clippy::missing_safety_doc, reason = "each function is that of `Lip`")]
        pub unsafe trait $name: Sized {
            const TYPE: &'static Type;
            fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault>;
            unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault>;
            unsafe fn __shift(this: *mut Self, by: isize);
            unsafe fn __duplicate(this: &Self, to: *mut Self, copier: &mut Copier<'_>);
            fn __hold(this: Self) -> Box<dyn AnyValue>;
            fn __hold_copy(this: &Self) -> Box<dyn AnyValue>;
        }

        // SAFETY: each item is that of `Lip`.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Lip> $name for T {
            const TYPE: &'static Type = <T as Lip>::TYPE;

            #[inline(always)]
            fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
                <T as Lip>::__write(this, writer, at)
            }

            #[inline(always)]
            unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
                // SAFETY: the caller makes the promise that `Lip::__load` asks for.
                unsafe { <T as Lip>::__load(this, loader) }
            }

            #[inline(always)]
            unsafe fn __shift(this: *mut Self, by: isize) {
                // SAFETY: the caller makes the promise that `Lip::__shift` asks for.
                unsafe { <T as Lip>::__shift(this, by) }
            }

            #[inline(always)]
            unsafe fn __duplicate(this: &Self, to: *mut Self, copier: &mut Copier<'_>) {
                // SAFETY: the caller makes the promise that `Lip::__duplicate` asks for.
                unsafe { <T as Lip>::__duplicate(this, to, copier) }
            }

            fn __hold_copy(this: &Self) -> Box<dyn AnyValue> {
                <dyn AnyValue>::copy_of(this)
            }

            fn __hold(this: Self) -> Box<dyn AnyValue> {
                <dyn AnyValue>::new(this)
            }
        }
    )*};
}

advice! {
    UseArray: "use `lip::Array<T>` for a list";
    UseStr: "use `lip::Str` for text";
    UsePtr: "use `lip::Ptr<T>` in place of `Box<T>`, or `lip::Poly<dyn Trait>` for a trait object";
    UseOpt: "use `lip::Opt<T>` in place of `Option<T>`, whose layout is not defined";
    UseMap: "use `lip::Map<K, V>` for a map or a set";
    UseWeak: "own a shared value with `lip::Ptr<T>`, and point at it with `lip::Weak<T>` or `lip::Ref<T>`";
    UseRuntime: "keep state that changes through `&self` in a `lip::Runtime<T>`";
    UseFixedWidth: "the size of `usize` and `isize` depends on the target: use `u32`, `u64`, `i32` or `i64`";
    UseTwoWords: "the alignment of 128-bit integers depends on the target: use `[u64; 2]`";
    UseTicks: "store a time as a number, such as `f32` seconds or `u64` nanoseconds, and convert it with `Duration::from_secs_f32` or `from_nanos`";
    UseTwoEnds: "the layout of a range is not defined: use `[T; 2]`, or a `#[repr(C)]` struct of `start` and `end`";
    UseItem: "a reference names an item type: add `#[lip(item)]` to it, or own the value with `lip::Ptr`";
    UseMapKey: "the keys of a map are integers, `char`, `bool`, `Str`, references, fieldless enums, and newtypes and arrays of those, all `Ord`; its values are `Lip`";
    UsePolyTrait: "a `Poly` holds a `dyn Trait`, with `#[lip::poly]` on that trait";
}
