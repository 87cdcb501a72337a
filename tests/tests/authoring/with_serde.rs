//! References and implementors in types that derive `Deserialize`.

use crate::{Burn, Effect, Gold, Sprite};
use lip::{FileRef, Map, Poly, Ref, SoftRef};
use serde::Deserialize;

#[derive(Deserialize, Debug)]
struct Potion {
    icon: Ref<Sprite>,
    next: SoftRef<Sprite>,
    gulp: FileRef,
    effect: Poly<dyn Effect>,
}

#[test]
fn a_reference_is_read_from_its_name_and_a_poly_from_its_implementors() {
    let potions: [Potion; 3] = [
        serde_json::from_str(r#"{"icon": "Red", "next": null, "gulp": "a.ogg", "effect": {"Burn": {"flames": "fire"}}}"#).unwrap(),
        ron::from_str(r#"(icon: "Red", next: None, gulp: "a.ogg", effect: Burn(flames: "fire"))"#).unwrap(),
        toml::from_str("icon = 'Red'\nnext = ''\ngulp = 'a.ogg'\neffect.Burn.flames = 'fire'").unwrap(),
    ];
    for Potion { icon, next, gulp, effect } in potions {
        let burn = effect.downcast_ref::<Burn>().unwrap();
        assert_eq!(
            (icon, next, gulp, burn.turns),
            (Ref::named("red"), SoftRef::NULL, FileRef::named("a.ogg"), 3)
        );
        assert_eq!([icon.name().unwrap(), burn.flames.name().unwrap()], ["Red", "fire"]);
    }
}

#[test]
fn a_reference_is_still_read_as_it_is_written() {
    let icon = Ref::<Sprite>::named("red");
    assert_eq!(
        serde_json::from_str::<Ref<Sprite>>(&serde_json::to_string(&icon).unwrap()).unwrap(),
        icon
    );
    assert_eq!(ron::from_str::<Ref<Sprite>>(&ron::to_string(&icon).unwrap()).unwrap(), icon);
    assert_eq!(serde_json::from_str::<Map<Ref<Sprite>, u8>>(r#"{"red": 4}"#).unwrap()[&icon], 4);
}

#[test]
fn the_csv_crate_reads_names_and_empty_cells() {
    #[derive(Deserialize, Debug, PartialEq)]
    struct Row {
        icon: Ref<Sprite>,
        price: Gold,
    }

    let mut reader = csv::Reader::from_reader(&b"icon,price\nred,1\n,2\n1001,3\n1.50,4"[..]);
    let rows: Vec<_> = reader.deserialize::<Row>().map(|row| row.map(|row| row.icon)).collect();
    let icons: Vec<_> = rows.iter().flatten().copied().collect();
    assert_eq!(icons, [Ref::named("red"), Ref::NULL, Ref::named("1001")]);
    assert!(rows[3].as_ref().unwrap_err().to_string().contains("put ./ before"));
}
