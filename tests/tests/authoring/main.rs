//! Values from the files that designers type.

mod csv_tables;
mod formats;
mod with_serde;

use lip::{Array, FileRef, Lip, Opt, Poly, Ref, Str};
use std::fmt::Debug;

#[derive(Lip, Debug, PartialEq)]
#[lip(item)]
#[repr(C)]
struct Sprite(u8);

#[derive(Lip, Debug, PartialEq, serde::Deserialize)]
#[repr(transparent)]
struct Gold(u32);

#[derive(Lip, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
enum Reach {
    #[lip(alias = "Close")]
    Melee,
    Ranged,
}

#[derive(Lip, Debug, Default, PartialEq)]
#[lip(flags(SHARP, CURSED), alias(CURSED = "EVIL"))]
#[repr(transparent)]
struct Traits(u8);

impl Traits {
    const SHARP: Self = Self(1);
    const CURSED: Self = Self(2);
}

#[lip::poly]
trait Effect: Debug {}

#[derive(Lip, Debug)]
#[lip(alias = "Scorch")]
#[repr(C)]
struct Burn {
    #[lip(default = 3)]
    turns: u8,
    flames: Ref<Sprite>,
}

#[derive(Lip, Debug)]
#[repr(C)]
struct Stun;

#[lip::poly]
impl Effect for Burn {}
#[lip::poly]
impl Effect for Stun {}

#[derive(Lip, Debug)]
#[repr(C)]
struct Weapon {
    title: Str,
    #[lip(alias = "cost")]
    price: Gold,
    weight: f32,
    reach: Reach,
    icon: Ref<Sprite>,
    #[lip(default)]
    sound: FileRef,
    #[lip(default)]
    two_handed: bool,
    charges: Opt<u16>,
    #[lip(default)]
    traits: Traits,
    #[lip(default)]
    grip: glam::Vec2,
    #[lip(default)]
    effects: Array<Poly<dyn Effect>>,
}

#[derive(Lip, Debug)]
#[lip(item)]
#[repr(C)]
struct Armoury {
    weapons: Array<Weapon>,
}

fn armoury() -> Armoury {
    let axe = Weapon {
        title: "Axe; \"Édith\", the".into(),
        price: Gold(1250),
        weight: 2.5,
        reach: Reach::Melee,
        icon: Ref::named("icons/axe"),
        sound: FileRef::named("axe.ogg"),
        two_handed: true,
        charges: Opt::None,
        traits: Traits(3),
        grip: glam::vec2(0.5, -1.0),
        effects: [Poly::new(Burn { turns: 3, flames: Ref::named("fire") }), Poly::new(Stun)].into(),
    };
    let wand = Weapon {
        title: "Wand".into(),
        price: Gold(7),
        weight: 0.125,
        reach: Reach::Ranged,
        icon: Ref::named("007"),
        sound: FileRef::NULL,
        two_handed: false,
        charges: 12.into(),
        traits: Traits(0),
        grip: glam::Vec2::ZERO,
        effects: Array::new(),
    };
    Armoury { weapons: [axe, wand].into() }
}

/// Compares whole units, and so the names of references too.
#[track_caller]
fn assert_is_the_armoury(read: Result<Armoury, lip::Error>) {
    let unit = |armoury: &Armoury| {
        let mut unit = lip::UnitWriter::new(lip::Target::HOST);
        unit.add("armoury", armoury).and_then(|_| unit.into_bytes()).unwrap()
    };
    let read = read.unwrap();
    assert!(unit(&read) == unit(&armoury()), "{read:#?}");
}

/// The ways in which editors and shells save a text.
fn encodings(text: &str) -> [Vec<u8>; 4] {
    let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
    [
        text.into(),
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        utf16.collect(),
    ]
}
