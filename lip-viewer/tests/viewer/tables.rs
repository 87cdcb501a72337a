//! Arrays and maps as tables.

use crate::user::User;
use egui::{Event, Key};
use lip::{Array, ItemOptions, Language, Lip, Map, Str, Target, UnitWriter, value::UnitReader};

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Armoury {
    weapons: Array<Weapon>,
}

#[derive(Lip)]
#[repr(C)]
struct Weapon {
    title: Str,
    cost: Cost,
}

#[derive(Lip)]
#[repr(C)]
struct Cost {
    gold: i64,
    weight: f32,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Phrases {
    texts: Map<Str, Str>,
}

fn armoury(weapons: &[(&str, i64, f32)]) -> User {
    let weapon = |&(title, gold, weight): &(&str, _, _)| Weapon {
        title: title.into(),
        cost: Cost { gold, weight },
    };
    let mut unit = UnitWriter::new(Target::BE32);
    unit.add("armoury", &Armoury { weapons: weapons.iter().map(weapon).collect() }).unwrap();
    let mut user = User::of_bytes(&unit.into_bytes().unwrap());
    user.click("Table");
    user
}

pub(crate) fn phrases(languages: &[(&str, &[(&str, &str)])]) -> User {
    let mut user = User::opening("text.lip", |path| {
        let mut unit = UnitWriter::new(Target::HOST);
        for &(language, texts) in languages {
            let texts =
                texts.iter().map(|&(key, text)| (Str::from(key), Str::from(text))).collect();
            let options = ItemOptions::new().language(Language::new(language));
            unit.add_with("phrases", &Phrases { texts }, options).unwrap();
        }
        unit.save(path).unwrap();
    });
    user.click("Table");
    user
}

#[test]
fn rows_sort_by_any_column_and_are_edited_where_they_are() {
    let mut user = armoury(&[("Axe 10", 30, -2.0), ("bow", 5, 0.5), ("axe 9", 200, -10.0)]);
    assert_eq!(user.click("Sort by title").labels("Row "), ["Row 2", "Row 0", "Row 1"]);
    assert_eq!(user.click("Sort by cost.weight").labels("Row "), ["Row 2", "Row 0", "Row 1"]);
    user.click("Sort by cost.gold");
    assert_eq!(user.click("Sort by cost.gold").labels("Row "), ["Row 2", "Row 0", "Row 1"]);

    user.click("2, title: axe 9")
        .press(Key::ArrowRight)
        .press(Key::Enter)
        .write("1")
        .press(Key::Enter);
    assert_eq!(user.sees("2, cost.gold: 1, edited").labels("Row "), ["Row 0", "Row 1", "Row 2"]);
    user.press(Key::ArrowUp).press(Key::F2).write("6").press(Key::Enter).ctrl(Key::S).sees("Saved");
    let item = UnitReader::open(&user.path).unwrap().item(0).unwrap();
    let saved = item.value().unwrap().load::<Armoury>().unwrap();
    assert_eq!(saved.weapons.iter().map(|it| it.cost.gold).collect::<Vec<_>>(), [30, 6, 1]);
}

#[test]
fn languages_stand_side_by_side_and_are_edited_there() {
    let mut user = phrases(&[
        ("de", &[("no", "Nein"), ("yes", "Ja")]),
        ("fr", &[("maybe", "Peut-être"), ("yes", "Oui")]),
    ]);
    let expected = ["maybe, de: missing", "no, de: Nein", "yes, de: Ja"];
    assert_eq!(user.labels(", de: "), expected);
    assert_eq!(user.rect("yes, de: Ja").top(), user.rect("yes, fr: Oui").top());
    user.click("yes, fr: Oui").press(Key::F2).write("Ouais").press(Key::Enter);
    user.click("no, fr: missing").press(Key::Enter).write("Non").press(Key::Enter);
    user.sees("no, fr: Non, edited").ctrl(Key::S).sees("Saved text.lip");
    let french =
        UnitReader::open(user.path.with_file_name("text.fr.lip")).unwrap().item(0).unwrap();
    let french = french.value().unwrap().load::<Phrases>().unwrap();
    assert_eq!(
        french.texts.values().map(|it| &**it).collect::<Vec<_>>(),
        ["Peut-être", "Non", "Ouais"]
    );

    user.choose("2 of 2 languages", "Hide all others");
    assert!(user.shows(", fr: ") && !user.shows(", de: "));
}

#[test]
fn text_that_goes_to_a_spreadsheet_stays_text() {
    let titles = [
        "=1+1",
        " @SUM(A1)",
        "-x",
        "007",
        "MARCH1",
        "TRUE",
        "'tis",
        "a,\"b\"\nc",
        "Level 12",
        "épée",
    ];
    let mut weapons = titles.map(|title| (title, -3, 0.5));
    weapons[0].1 = 1 << 60;
    let mut user = armoury(&weapons);
    let csv = String::from_utf8(user.click("Export as CSV…").exported("armoury.csv")).unwrap();
    let expected = "\u{feff}#,title,cost.gold,cost.weight\n0,'=1+1,'1152921504606846976,0.5\n\
        1,' @SUM(A1),-3,0.5\n2,'-x,-3,0.5\n3,'007,-3,0.5\n4,'MARCH1,-3,0.5\n5,'TRUE,-3,0.5\n\
        6,''tis,-3,0.5\n7,\"a,\"\"b\"\"\nc\",-3,0.5\n8,Level 12,-3,0.5\n9,épée,-3,0.5\n";
    assert_eq!(csv, expected);
    assert!(user.click("Copy the table").clipboard.contains("\n3\t'007\t-3\t0.5\n"));
    user.click("0, title: =1+1").window.event(Event::Copy);
    assert_eq!(user.settle().clipboard, "'=1+1");
}

#[test]
fn a_missing_cell_never_edits_its_neighbour_and_sorts_last() {
    let mut user = phrases(&[("de", &[("no", "Nein"), ("yes", "Ja")]), ("fr", &[("yes", "Oui")])]);
    user.click("no, de: Nein").press(Key::ArrowRight).press(Key::F2).write("x").press(Key::Enter);
    assert_eq!(user.labels("no, de: "), ["no, de: Nein"], "{:?}", user.texts());
    let sorted = user.ctrl(Key::Z).click("Sort by fr").click("Sort by fr").labels(", fr: ");
    assert_eq!(sorted, ["yes, fr: Oui", "no, fr: missing"]);
}

#[test]
fn a_language_file_that_another_program_wrote_is_replaced_only_on_request() {
    let mut user = phrases(&[("de", &[("yes", "Ja")])]);
    let german = std::fs::File::options().write(true).open(user.path.with_file_name("text.de.lip"));
    german.unwrap().set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    user.click("yes, de: Ja")
        .press(Key::F2)
        .write("Jo")
        .ctrl(Key::S)
        .sees("has changed text.de.lip");
}

#[test]
fn rows_are_duplicated_and_removed_and_a_copy_has_what_was_being_typed() {
    let mut user = armoury(&[("axe", 30, 1.0), ("bow", 5, 0.5)]);
    user.click("Row 1").ctrl(Key::D).click("Row 0").press(Key::Delete);
    user.click_part("1, title: bow").press(Key::F2).write("club").click("Copy the table");
    assert_eq!(
        user.clipboard,
        "#\ttitle\tcost.gold\tcost.weight\n0\tbow\t5\t0.5\n1\tclub\t5\t0.5\n"
    );
}
