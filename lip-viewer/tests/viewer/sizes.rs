//! Where the bytes go, and how two targets lay a type out.

use crate::user::User;
use egui::Key;
use lip::{Array, Lip, Str, Target, UnitWriter};

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Shelf {
    jars: Array<Jar>,
}

#[derive(Lip)]
#[repr(C)]
struct Jar {
    lid: u8,
    label: Str,
}

fn shelves() -> User {
    let jars = (0..10).map(|lid| Jar { lid, label: "plums".into() }).collect();
    let (mut unit, shelf) = (UnitWriter::new(Target::LE64).intern_strings(), Shelf { jars });
    unit.add("upper", &shelf).unwrap();
    unit.add("lower", &shelf).unwrap();
    User::of_bytes(&unit.into_bytes().unwrap())
}

#[test]
fn every_byte_is_counted_once() {
    let mut user = shelves();
    user.ctrl(Key::Num5).sees("261 B, of which 70 B (26.8%) is padding");
    user.sees("Jar.label: 165 bytes")
        .sees("Jar: 70 bytes, 70 of padding")
        .sees("Jar.lid: 10 bytes");
    user.click("All items by member").sees("Jar.label: 330 bytes").sees("Shelf.jars: 32 bytes");
    user.click("All items by type").sees("Shelf × 2: 522 bytes");
}

#[test]
fn a_type_is_laid_out_for_two_targets() {
    let mut user = shelves();
    user.go_to("jars[3]").click("Layout");
    user.sees("Jar on le64: 24 bytes, aligned to 8").sees("+ 7 padding");
    user.sees("Jar on be32: 12 bytes, aligned to 4").sees("+ 3 padding");
    user.choose("Jar", "Shelf").sees("Shelf on be32: 8 bytes");
}
