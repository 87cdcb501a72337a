//! Safe code cannot vouch for a layout, or change a type's argument behind the library's back.

#![forbid(unsafe_code)]

use lip::{Lip, Loaded, Mut, Poly, Runtime, Weak};
use std::marker::PhantomData;

// The derive reaches a member that is spelled `Vec` or `usize` through traits like this one.
struct Vec(&'static u8);

impl lip::__private::refused::UseArray for Vec {}

#[derive(Lip)]
#[lip(validate = |_| Ok::<_, String>(()))]
#[repr(u8)]
enum Limit {
    AtMost(u8),
}

impl lip::Variants for Limit {}

// `Any` is a subtype of `Static`, so writing a `Static` where an `Any` is would extend a borrow.
type Any = for<'a> fn(&'a u8);
type Static = fn(&'static u8);

fn poly(it: Poly<Any>) -> Poly<Static> {
    it
}

fn runtime(it: &Runtime<Any>) -> &Runtime<Static> {
    it
}

fn weak(it: &Weak<Any>) -> &Weak<Static> {
    it
}

fn edit(it: Mut<'_, PhantomData<Any>>) -> Mut<'_, PhantomData<Static>> {
    it
}

fn loaded(it: Loaded<PhantomData<Any>>) -> Loaded<PhantomData<Static>> {
    it
}

// A hook cannot keep the value that it is shown.
fn keep(_: &'static Kept) -> Result<(), String> {
    Ok(())
}

#[derive(Lip)]
#[lip(validate = keep)]
#[repr(C)]
struct Kept(u8);

fn main() {}

macro_rules! this {
    () => {
        Self
    };
}

// In the struct of steps, this `Self` would be another type.
#[derive(lip::Lip)]
#[repr(C)]
struct Mirror {
    state: lip::Runtime<this!()>,
}
