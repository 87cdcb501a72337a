//! Tables as spreadsheets save them, and as people type them.

use crate::{Armoury, Reach, assert_is_the_armoury, encodings};
use lip::{Array, Lip, Map, Str, from_csv};

const ROWS: [[&str; 13]; 3] = [
    [
        "Title",
        "cost",
        "weight",
        "reach",
        "icon",
        "sound",
        "Two handed",
        "charges",
        "traits",
        "grip.x",
        "grip.y",
        "effects",
        "# Notes",
    ],
    [
        "Axe; \"Édith\", the",
        "1250",
        "2.5",
        "Close",
        "icons/axe",
        "axe.ogg",
        "TRUE",
        "",
        "SHARP|EVIL",
        "0.5",
        "-1",
        r#"[{"Burn": {"flames": "fire"}}, "Stun"]"#,
        "ask\nWren",
    ],
    ["Wand", "7", "0.125", "Ranged", "007", "", "", "12", "", "", "", "", ""],
];

fn table(delimiter: u8) -> String {
    let mut out = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    ROWS.iter().for_each(|row| out.write_record(row).unwrap());
    String::from_utf8(out.into_inner().unwrap()).unwrap()
}

#[test]
fn a_table_gives_the_same_item_however_it_is_saved() {
    let (commas, semicolons) = (table(b','), table(b';'));
    for text in [
        table(b'\t'),
        semicolons.replace("2.5", "2,5").replace("0.5", "0,5").replace("0.125", "0,125"),
        format!("sep=;\n{semicolons}"),
        format!("Weapons of the north;;;\nExported;Friday\n\n{semicolons};;;;\n"),
        format!("Weapons\n\n{}\n\n", commas.replace("\nWand", "\n\n,,,\nWand")),
        commas.replace('\n', "\r"),
        commas.trim_end_matches([',', '\n']).into(),
        commas,
        semicolons,
    ] {
        encodings(&text).into_iter().for_each(|bytes| assert_is_the_armoury(from_csv(bytes)));
    }
}

#[derive(Lip, Debug, PartialEq)]
#[repr(C)]
struct Foe {
    name: Str,
    health: u16,
    #[lip(default)]
    speed: f32,
    #[lip(default)]
    loot: Array<u8>,
}

#[test]
fn a_mistake_or_a_doubt_gets_its_line_and_its_cause() {
    for (text, expected) in [
        (
            "name,helth\nrat,1",
            r#"line 1: expected a member of `Foe` (name, health, speed, loot), found "helth": is it "health"?"#,
        ),
        (
            "name,health\n\n\"a\nb\",1\n\nrat,70000",
            "line 6: Array<Foe>[1].health: expected an integer from 0 to 65535",
        ),
        (
            "name,health\nrat,",
            r#"line 2: column "health": the cell is empty, and its member has no default"#,
        ),
        ("name\nrat", "line 2: Array<Foe>[0]: the member `health` is missing"),
        ("name,health\nrat,1,5", r#"line 2: "5" is in column 3, which has no heading"#),
        (
            "name,health,Health\nrat,1,2",
            r#"line 1: the columns "health" and "Health" are for the same member"#,
        ),
        (
            "name;health\nrat;1.000",
            r#"line 2: column "health": "1.000" seems to have a thousands separator"#,
        ),
        (
            "name;health;speed\nrat;1;1.250\nbat;1;2,5",
            r#"line 2: "1.250" could be a fraction or have a thousands separator"#,
        ),
        ("health,name\n1,\"rat\n2,bat\n", "line 2: a quote in this row is never closed"),
        (
            "rat,1\nname,health\nbat,2",
            "line 1: this row is as wide as the header on line 2, but stands above it",
        ),
        ("", "line 1: the file has no header row"),
    ] {
        let error = from_csv::<Array<Foe>>(text).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{text:?}: {error}");
    }
    assert!(
        from_csv::<Armoury>(b"title\ncaf\xe9")
            .unwrap_err()
            .to_string()
            .contains("save the file as UTF-8")
    );
    assert!(
        from_csv::<u8>("a")
            .unwrap_err()
            .to_string()
            .starts_with("expected an `Array` of structs or a `Map`")
    );
}

#[test]
fn an_option_of_something_that_may_be_null_takes_a_bare_cell() {
    let table: Map<u8, lip::Opt<lip::Opt<u8>>> = from_csv("key,value\n1,7\n2,").unwrap();
    assert_eq!((table[&1], table[&2]), (lip::Opt::Some(7.into()), lip::Opt::None));
}

#[test]
fn the_first_column_has_the_keys_of_a_map() {
    let rat = || Foe { name: "rat".into(), health: 3, speed: 0.0, loot: [1, 2].into() };
    let by_name: Map<Str, Foe> = from_csv("name, health, loot\nrat, 3, 1|2").unwrap();
    assert_eq!(by_name, [("rat".into(), rat())].into());
    let by_id: Map<u32, Foe> = from_csv("id,name,health,loot\n40,rat,3,\"[1, 2]\"").unwrap();
    assert_eq!(by_id, [(40, rat())].into());
    let bare: Map<Reach, Str> =
        from_csv("Texts\nreach;French\nRanged; à distance\nMelee;").unwrap();
    assert_eq!(bare, [(Reach::Melee, "".into()), (Reach::Ranged, " à distance".into())].into());

    let error = from_csv::<Map<u32, Foe>>("name,health,id\nrat,1,40").unwrap_err();
    assert!(error.to_string().ends_with("put it first if it has the keys"), "{error}");
    let error = from_csv::<Map<Str, Foe>>("name,health\nrat,1\nbat,1\nrat,2").unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"line 4: Map<Str, Foe>: expected each key once, found "rat" twice"#
    );
}
