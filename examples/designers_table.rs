//! Reads a designer's spreadsheet into the game's own types, and reports the mistakes in it.
//!
//! `cargo run -p lip-examples --example designers_table`

use lip::prelude::*;

/// The first column of the table has the keys of the map.
#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Armoury {
    weapons: Map<Str, Weapon>,
}

#[derive(Lip, Debug)]
#[repr(C)]
struct Weapon {
    kind: Kind,
    #[lip(range = 1..=5000)]
    price: u16,
    /// An empty cell gives the default.
    #[lip(default = 1.0)]
    weight: f32,
    /// An empty cell gives `None`.
    charges: Opt<u8>,
}

#[derive(Lip, Debug)]
#[repr(u8)]
enum Kind {
    Melee,
    Magic,
}

/// As a spreadsheet saves it in much of Europe: with a title, semicolons and decimal commas.
const WEAPONS: &str = "\
Weapons of act one;;;;;
Id;Kind;Price;Weight;Charges;# Notes
axe;Melee;1250;2,5;;too strong?
wand;Magic;700;;12;
";

/// Turns the text of a table into the bytes of a unit, as a build step would.
fn export(table: &str) -> Result<Vec<u8>, lip::Error> {
    let armoury: Armoury = lip::from_csv(table)?;
    let mut unit = UnitWriter::new(Target::HOST).check_ranges();
    unit.add("armoury", &armoury)?;
    unit.into_bytes()
}

fn main() -> Result<(), lip::Error> {
    // The game parses no text.
    let mut storage = Storage::with_capacity(1 << 20);
    storage.load_bytes(&export(WEAPONS)?)?;
    let armoury: &Armoury = &storage[Ref::named("armoury")];
    for (id, weapon) in &armoury.weapons {
        println!("{id}: {weapon:?}");
    }
    assert_eq!(armoury.weapons["axe"].weight, 2.5);

    for (right, wrong) in [("Magic", "Magik"), ("1250", "12500"), ("Weight", "Wieght")] {
        let error = export(&WEAPONS.replace(right, wrong)).expect_err("the table has a mistake");
        println!("With {wrong} for {right}: {error}");
    }
    Ok(())
}
