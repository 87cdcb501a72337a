//! What a model's unit is called, and that it depends on nothing but the model's content.

use crate::triangle;
use lip_cook::Platform;
use lip_demo::cook::cook_file;
use std::fs;

#[test]
fn how_the_json_was_saved_makes_no_difference() {
    let folder = tempfile::tempdir().unwrap();
    let cook = |bytes: &[u8]| {
        let path = folder.path().join("a.gltf");
        fs::write(&path, bytes).unwrap();
        cook_file(&path, None, Platform::HOST).unwrap().unit.into_bytes().unwrap()
    };
    let json = triangle(folder.path());
    let plain = cook(json.to_string().as_bytes());
    let windows = format!("\u{feff}{json:#}").replace('\n', "\r\n").replace(": 48", ": 48.0");
    assert!(cook(windows.as_bytes()) == plain);
    assert!(cook(&windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()) == plain);

    let name = |unit: &[u8]| {
        let head = lip::UnitHead::parse(unit, unit.len() as u64).unwrap();
        head.items().filter_map(|it| it.name).min().unwrap().to_owned()
    };
    let other = cook(json.to_string().replace("Arm", "Leg").as_bytes());
    assert!(
        name(&plain).starts_with("a-") && name(&plain).len() == 18 && name(&plain) != name(&other)
    );
}
