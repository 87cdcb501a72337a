//! A game's own importers and tables.

use crate::{
    fixtures::swatch,
    project::{Project, named, reasons, sound},
};
use lip::{Array, ItemOptions, Language, Lip, Map, Ref, Str, schema::Schema};
use lip_assets::Texture;
use lip_cook::{Importer, Outcome};
use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::SeqCst},
};

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Script {
    pub(crate) lines: Array<Str>,
    portrait: Ref<Texture>,
}

/// `include FILE` takes that file's text, `face FILE` names an image, and `panic` does.
pub(crate) fn scripts(version: u32) -> Importer {
    let importer = Importer::new("script", version, |step| {
        let (mut lines, mut portrait) = (Vec::new(), Ref::NULL);
        for line in step.text()?.lines() {
            match line.split_once(' ') {
                Some(("include", path)) => {
                    lines.push(String::from_utf8(step.read(path).unwrap_or_default())?.into())
                }
                Some(("face", path)) => portrait = step.refer(path)?,
                Some(("fr", text)) => {
                    let (name, french) = (
                        format!("{}#text", step.name()),
                        ItemOptions::new().language(Language::new("fr")),
                    );
                    step.unit().add_with(
                        &name,
                        &Script { lines: [text.into()].into(), portrait },
                        french,
                    )?;
                }
                _ if line == "panic" => panic!("as the script says"),
                _ => lines.push(line.into()),
            }
        }
        step.add(&Script { lines: lines.into(), portrait })?;
        Ok(())
    });
    importer.files("*.script")
}

#[test]
fn an_importer_runs_again_for_its_version_and_for_each_file_that_it_has_asked_for() {
    let project = Project::new();
    project
        .write("act/one.script", "hello\r\ninclude ../common.txt\r\nface ..\\wren.png")
        .write("wren.png", swatch(4, [9; 4]));
    let cook =
        |version| reasons(&sound(project.cooker().importer(scripts(version)).cook().unwrap()));
    cook(1);
    assert_eq!(cook(1), [""; 0]);
    assert_eq!(cook(2), ["act/one.script: its importer has changed"]);
    project.write("common.txt", "bye");
    assert_eq!(cook(2), ["act/one.script: common.txt has changed"]);
    assert_eq!(project.outputs(), ["act/one.script.lip", "wren.png.lip"]);
    let storage = project.storage();
    let script = named::<Script>(&storage, "act/one.script");
    assert!(script.lines == ["hello", "bye"] && storage.contains(script.portrait));
}

#[test]
fn a_panic_fails_one_step_and_the_files_of_languages_come_and_go() {
    let project = Project::new();
    let cook = || project.cooker().importer(scripts(1)).cook().unwrap();
    project.write("a.script", "fr salut").write("b.script", "panic");
    assert_eq!(
        cook().failures().collect::<Vec<_>>(),
        [("b.script", "the importer has panicked: as the script says")]
    );
    assert_eq!(project.outputs(), ["a.script.fr.lip", "a.script.lip"]);
    project.write("a.script", "hello");
    assert_eq!(cook().removed, ["a.script.fr.lip"]);
}

#[test]
fn steps_wait_for_memory_and_one_that_is_too_large_runs_alone() {
    let project = Project::new();
    for index in 0..24 {
        project.write(&format!("{index}.job"), if index % 8 == 0 { "500" } else { "40" });
    }
    let (used, worst) = (Arc::new(AtomicU64::new(0)), Arc::new(AtomicU64::new(0)));
    let seen = worst.clone();
    let importer = Importer::new("job", 1, move |step| {
        let need = step.text()?.parse::<u64>()? << 20;
        step.reserve_memory(need);
        let others = used.fetch_add(need, SeqCst);
        worst.fetch_max(if others > 0 { others + need } else { 0 }, SeqCst);
        std::thread::sleep(std::time::Duration::from_millis(2));
        used.fetch_sub(need, SeqCst);
        Ok(())
    });
    sound(
        project
            .cooker()
            .importer(importer.files("*.job"))
            .jobs(8)
            .memory(100 << 20)
            .cook()
            .unwrap(),
    );
    assert!(seen.load(SeqCst) <= 100 << 20);
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Armoury {
    weapons: Map<Str, Weapon>,
}

#[derive(Lip)]
#[repr(C)]
struct Weapon {
    #[lip(range = 1..=5000)]
    price: u16,
    #[lip(default = 1.5)]
    weight: f32,
}

#[test]
fn tables_cook_the_same_with_the_type_and_with_its_schema_file() {
    let [typed, by_schema] = [(); 2].map(|()| Project::new());
    for project in [&typed, &by_schema] {
        project.write("weapons/a.csv", "\u{feff}Id;Price;Weight\r\naxe;12;2,5\r\nwand;7;\r\n");
        project.write("weapons/b.json", r#"{"weapons": {"bow": {"price": 3}}} // a note"#);
    }
    let cook_typed =
        || typed.cooker().importer(Importer::table::<Armoury>().files("weapons/*")).cook().unwrap();
    sound(cook_typed());
    Schema::of::<Armoury>().unwrap().save(by_schema.path("art/types.schema")).unwrap();
    by_schema.rule("weapons", "table = { type = 'Armoury', schema = 'types.schema' }").cook();
    for project in [&typed, &by_schema] {
        assert_eq!(project.outputs(), ["weapons/a.csv.lip", "weapons/b.json.lip"]);
        let storage = project.storage();
        let weight = |table, id| named::<Armoury>(&storage, table).weapons[id].weight;
        assert_eq!(
            [
                weight("weapons/a.csv", "axe"),
                weight("weapons/a.csv", "wand"),
                weight("weapons/b.json", "bow")
            ],
            [2.5, 1.5, 1.5]
        );
    }
    assert_eq!(reasons(&by_schema.cook()), [""; 0]);

    for project in [&typed, &by_schema] {
        project.write("weapons/a.csv", "id,price\naxe,9000\n");
    }
    for failure in [by_schema.failure(), cook_typed().failures().next().unwrap().1.into()] {
        assert!(failure.contains("price") && failure.contains("9000"), "{failure}");
    }
}

/// A journal that another build of the game has written stands in for a change to the code.
#[test]
fn a_step_runs_again_when_a_type_that_it_has_written_changes() {
    let project = Project::new();
    let cooker = project
        .write("a.csv", "id,price\naxe,9\n")
        .cooker()
        .importer(Importer::table::<Armoury>().files("*.csv"));
    assert_eq!(cooker.cook().unwrap().steps[0].outcome, Outcome::Cooked);
    let mut journal = std::fs::read_to_string(project.path("out/.lip-cook")).unwrap();
    let digest = journal.find(r#""Armoury"]},""#).unwrap() + r#""Armoury"]},""#.len();
    journal.replace_range(digest..digest + 8, "00000000");
    std::fs::write(project.path("out/.lip-cook"), journal).unwrap();
    assert_eq!(
        reasons(&cooker.cook().unwrap()),
        ["a.csv: the type `Armoury` has changed, or is not registered"]
    );
}
