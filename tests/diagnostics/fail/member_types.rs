//! A member of the wrong type gives one error, there, however the type is used.

use lip::{Array, Lip};
use std::{collections::{BTreeMap, HashMap}, sync::Arc};

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Standard {
    vec: Vec<f32>,
    string: String,
    boxed: Box<u32>,
    option: Option<u32>,
    size: usize,
    wide: u128,
    sorted: BTreeMap<u32, u32>,
    hashed: HashMap<u32, u32>,
    shared: Arc<u32>,
    locked: std::sync::Mutex<u32>,
    nested: Array<[isize; 2]>,
}

#[derive(Lip)]
#[repr(u8)]
enum InVariant {
    Empty,
    Named(String),
}

#[derive(Lip)]
#[repr(C)]
struct Generic<T> {
    values: Vec<T>,
}

#[derive(Lip)]
#[lip(default)]
#[derive(Default)]
#[repr(C)]
struct WithDefaults {
    whole: String,
    #[lip(default)]
    own: Option<u8>,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Borrows<'a> {
    name: &'a str,
}

#[derive(Lip)]
#[repr(C)]
struct BySyntax {
    raw: *const u8,
    function: [fn(); 2],
    pair: (u8, u32),
    rest: [u8],
}

#[derive(Lip)]
#[repr(C)]
struct User {
    standard: Standard,
    variant: InVariant,
    borrows: Borrows<'static>,
    reference: lip::Ref<Borrows<'static>>,
}

fn main() {
    let _ = lip::load::<User>(Vec::new());
}

#[derive(Lip)]
#[repr(C)]
struct Spell {
    cooldown: std::time::Duration,
    damage: std::ops::Range<u16>,
}
