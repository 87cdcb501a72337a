//! JSON, RON and TOML, read by LIP's own descriptions.

use crate::{Armoury, Effect, Gold, Reach, Weapon, assert_is_the_armoury, encodings};
use lip::{Lip, Map, Poly, from_json, from_ron, from_toml};
use uuid::Uuid;

const JSON: &str = r#"{"weapons": [
  // The starting weapon
  {"title": "Axe; \"Édith\", the", "cost": 1250, "weight": 2.5, "reach": "Close", "icon": "icons/axe",
   "sound": "axe.ogg", "two_handed": true, "traits": ["SHARP", "EVIL"], "grip": [0.5, -1],
   "effects": [{"Scorch": {"flames": "fire"}}, "Stun",]},
  {"title": "Wand", "price": {"0": 7}, "weight": 0.125, "reach": "Ranged", "icon": "007", "charges": 12},
]}"#;

const RON: &str = r#"Armoury(weapons: [
  // The starting weapon
  Weapon(title: "Axe; \"Édith\", the", cost: Gold(1250), weight: 2.5, reach: Close, icon: "icons/axe",
    sound: "axe.ogg", two_handed: true, traits: "SHARP | EVIL", grip: (0.5, -1), charges: None,
    effects: [Scorch(flames: "fire"), Stun]),
  (title: "Wand", price: (7), weight: 0.125, reach: Ranged, icon: "007", charges: 12),
])"#;

const TOML: &str = r#"[[weapons]] # The starting weapon
title = 'Axe; "Édith", the'
cost = 1_250
weight = 2.5
reach = "Close"
icon = "icons/axe"
sound = "axe.ogg"
two_handed = true
traits = ["SHARP", "EVIL"]
grip = { x = 0.5, y = -1 }
effects = [{ Scorch = { flames = "fire" } }, "Stun"]

[[weapons]]
title = "Wand"
price = 7
weight = 0.125
reach = "Ranged"
icon = "007"
charges = 12
"#;

type Reader = fn(Vec<u8>) -> Result<Armoury, lip::Error>;

const FORMATS: [(&str, Reader); 3] = [(JSON, from_json), (RON, from_ron), (TOML, from_toml)];

#[test]
fn each_format_gives_the_same_item_however_it_is_saved() {
    for (text, read) in FORMATS {
        encodings(text).into_iter().for_each(|bytes| assert_is_the_armoury(read(bytes)));
    }
}

#[test]
fn a_mistake_gets_its_line_and_its_cause_in_each_format() {
    for (text, read) in FORMATS {
        for (right, wrong, cause) in [
            ("weight", "wieght", r#"is it "weight"?"#),
            (
                "Ranged",
                "Rangd",
                r#"a variant of `Reach` (Melee, Ranged), found "Rangd": is it "Ranged"?"#,
            ),
            ("Stun", "Sprite", "a type for a `Poly<dyn Effect>`"),
            ("EVIL", "HOLY", "a flag of `Traits` (SHARP, CURSED)"),
            ("0.125", "1e99", "a number that fits an `f32`"),
        ] {
            let error = read(text.replacen(right, wrong, 1).into()).unwrap_err();
            let line = text.lines().position(|line| line.contains(right)).unwrap() + 1;
            assert!(
                error.to_string().contains(cause) && error.line() == Some(line),
                "{error}\n{text}"
            );
            assert!(!error.is_damaged() && !error.is_outdated());
        }
    }
    for error in [from_json::<Weapon>("{}"), from_ron::<Weapon>("()"), from_toml::<Weapon>("")] {
        assert!(error.unwrap_err().to_string().ends_with("the member `title` is missing"));
    }
}

#[test]
fn what_other_languages_write_as_json_gets_advice() {
    for (text, advice) in [
        ("[NaN]", "goes in quotes"),
        ("[1, -Infinity]", "goes in quotes"),
        ("[nan]", "goes in quotes"),
        ("[True]", "write `true`"),
        ("['a']", "double quotes"),
    ] {
        let error = from_json::<lip::Array<f32>>(text).unwrap_err().to_string();
        assert!(error.contains(advice), "{text}: {error}");
    }
}

#[test]
fn a_newtype_is_its_bare_value_or_spelled_out() {
    #[derive(Lip)]
    #[repr(C)]
    struct Prices(Map<u8, Gold>);

    for text in [r#"{"0": 5}"#, r#"{"0": {"0": 5}}"#, r#"{"0": {"0": {"0": 5}}}"#, "[[0, 5]]"] {
        assert_eq!(from_json::<Prices>(text).unwrap().0[&0], Gold(5), "{text}");
    }
    assert!(from_json::<Prices>("{}").unwrap().0.is_empty());
    assert_eq!(format!("{:?}", from_json::<Poly<dyn Effect>>(r#""Stun""#).unwrap()), "Stun");
}

#[test]
fn uuids_and_enums_are_keys_in_each_format() {
    const TEXT: &str = "67e55044-10b1-426f-9247-bb680e5fe0c8";
    type Table = Map<Uuid, Map<Reach, u8>>;
    let table = Table::from([(
        Uuid::parse_str(TEXT).unwrap(),
        [(Reach::Ranged, 1), (Reach::Melee, 2)].into(),
    )]);
    let json = format!(r#"{{"{TEXT}": {{"Melee": 2, "Ranged": 1}}}}"#);
    let value = lip::value::OwnedValue::of(&table).unwrap();
    assert_eq!(lip::value::json::to_line(value.root(), &Default::default(), 99), json);
    assert_eq!(from_json::<Table>(json).unwrap(), table);
    assert_eq!(
        from_ron::<Table>(format!(r#"{{"{TEXT}": {{Ranged: 1, Melee: 2}}}}"#)).unwrap(),
        table
    );
    assert_eq!(from_toml::<Table>(format!("[{TEXT}]\nRanged = 1\nMelee = 2")).unwrap(), table);
}
