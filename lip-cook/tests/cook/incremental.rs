//! What runs again and why, and what is removed.

use crate::{
    fixtures::{Gltf, swatch},
    project::{Project, named, reasons, sound, warnings},
};
use lip_assets::{Material, Texture, TextureFormat};
use lip_cook::{Cooker, Outcome};
use serde_json::json;
use std::{fs, ops::ControlFlow};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// A model with a buffer and a texture beside it, and a sound.
fn house() -> Project {
    let mut gltf = Gltf::of(&[[0.0; 3]; 3]);
    gltf.0["buffers"][0]["uri"] = json!("house.bin");
    let texture = gltf.texture("../textures/Wall.PNG");
    gltf.material(json!({"pbrMetallicRoughness": {"baseColorTexture": texture}}));
    let project = Project::new();
    project.write("models/house.gltf", gltf.bytes()).write("models/house.bin", [0; 36]);
    project.write("textures/wall.png", swatch(8, RED)).write("door.ogg", "creak");
    project
}

#[test]
fn a_folder_cooks_with_no_settings_and_a_model_shares_the_texture_of_its_image() {
    let project = house();
    let report = project.write("notes.txt~", "").write(".git/HEAD", "").cook();
    assert_eq!(project.outputs(), ["door.ogg", "models/house.gltf.lip", "textures/wall.png.lip"]);
    let left_out = report.left_out.iter().map(|it| format!("{}: {}", it.source, it.why));
    assert_eq!(
        left_out.collect::<Vec<_>>(),
        [
            ".git/: its name starts with a dot",
            "notes.txt~: it is skipped",
            "models/house.bin: it is part of models/house.gltf"
        ]
    );
    let storage = project.storage();
    let slot = named::<Material>(&storage, "models/house.gltf#Material0").base_color_texture;
    assert_eq!(slot.as_ref().unwrap().texture, lip::Ref::named("textures/wall.png"));
}

#[test]
fn only_what_a_change_affects_runs_again_and_says_why() {
    let project = house();
    project.cook();
    assert_eq!(reasons(&project.cook()), [""; 0]);
    assert_eq!(reasons(&project.write("door.ogg", "creak").cook()), [""; 0]);
    assert_eq!(
        reasons(&project.write("textures/wall.png", swatch(8, BLUE)).cook()),
        ["textures/wall.png: textures/wall.png has changed"]
    );
    assert_eq!(
        reasons(&project.write("models/house.bin", [1; 36]).cook()),
        ["models/house.gltf: models/house.bin has changed"]
    );
    assert_eq!(
        reasons(&project.rule("**", "gltf.lods = 1").cook()),
        ["models/house.gltf: the settings for models/house.gltf have changed"]
    );
    fs::write(project.path("out/door.ogg"), "crack").unwrap();
    assert_eq!(
        reasons(&project.cook()),
        ["door.ogg: its output door.ogg has been changed or removed"]
    );
    assert_eq!(fs::read(project.path("out/door.ogg")).unwrap(), b"creak");
    let report =
        project.cooker().platform("aarch64-linux-android".parse().unwrap()).cook().unwrap();
    assert_eq!(
        reasons(&report),
        [
            "models/house.gltf: the platform has changed",
            "textures/wall.png: the platform has changed"
        ]
    );
    assert_eq!(
        named::<Texture>(&project.storage(), "textures/wall.png").layout.format,
        TextureFormat::ASTC_4X4_SRGB
    );
}

#[cfg(unix)]
#[test]
fn an_edit_that_keeps_the_size_and_the_date_is_seen() {
    let (project, date) =
        (Project::new(), std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30));
    for text in ["one", "two", "six"] {
        project.write("a.txt", text);
        fs::File::options()
            .write(true)
            .open(project.path("art/a.txt"))
            .unwrap()
            .set_modified(date)
            .unwrap();
        project.cook();
        assert_eq!(fs::read(project.path("out/a.txt")).unwrap(), text.as_bytes());
    }
}

#[test]
fn an_output_that_comes_out_the_same_is_left_alone() {
    let project = house();
    project.cook();
    let date =
        || fs::metadata(project.path("out/models/house.gltf.lip")).unwrap().modified().unwrap();
    let (before, text) =
        (date(), fs::read_to_string(project.path("art/models/house.gltf")).unwrap());
    let report = project.write("models/house.gltf", format!("\u{feff}{text}\r\n")).cook();
    assert_eq!(
        (&report.steps[1].outcome, report.steps[1].changed, date()),
        (&Outcome::Cooked, false, before)
    );
}

#[test]
fn stale_outputs_go_and_nothing_else() {
    let project = house();
    project.write("old/deep/a.txt", "a").write("b.txt", "b").write("c", "c").cook();
    fs::write(project.path("out/textures/mine.lip"), "mine").unwrap();
    fs::write(project.path("out/b.txt"), "edited by hand").unwrap();
    for folder in ["old", "models", "textures"] {
        fs::remove_dir_all(project.path("art").join(folder)).unwrap();
    }
    ["art/b.txt", "art/c"].iter().for_each(|it| fs::remove_file(project.path(it)).unwrap());
    let report = project.write("c/now a folder", "c").cook();
    assert_eq!(
        report.removed,
        ["c", "models/house.gltf.lip", "old/deep/a.txt", "textures/wall.png.lip"]
    );
    assert_eq!(project.outputs(), ["b.txt", "c/now a folder", "door.ogg", "textures/mine.lip"]);
    assert!(
        !project.path("out/old").exists() && report.warnings[0].starts_with("b.txt has no source")
    );
}

#[test]
fn a_journal_cannot_make_a_cook_remove_a_file_outside_its_output() {
    let project = Project::new();
    project.write("a.txt", "a").cook();
    let journal = fs::read_to_string(project.path("out/.lip-cook")).unwrap();
    fs::write(
        project.path("out/.lip-cook"),
        journal.replace(r#""name":"a.txt""#, r#""name":"../art/a.txt""#),
    )
    .unwrap();
    fs::write(project.path("art/lip-cook.toml"), "[[rule]]\nfiles = 'a.txt'\nimporter = 'skip'")
        .unwrap();
    assert_eq!(project.cook().removed, [""; 0]);
    assert!(project.path("art/a.txt").exists());
}

#[test]
fn a_bad_source_fails_alone_and_loses_its_old_output() {
    let project = house();
    project.cook();
    project.write("textures/wall.png", &swatch(8, RED)[..50]).write("new.png", swatch(4, BLUE));
    assert!(project.failure().starts_with("textures/wall.png: "));
    assert_eq!(project.outputs(), ["door.ogg", "models/house.gltf.lip", "new.png.lip"]);
    project.write("textures/wall.png", swatch(8, RED));
    fs::remove_file(project.path("art/models/house.bin")).unwrap();
    assert_eq!(
        project.failure(),
        "models/house.gltf: buffers[0]: there is no file models/house.bin"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn sources_whose_names_would_clash_or_cannot_be_packed_fail() {
    for (name, cause) in [
        ("A.png", "same name as that of A.png"),
        ("a.png.lip", "same name as that of a.png"),
        ("a:b", "has : or"),
    ] {
        let project = Project::new();
        let failure = project.write("a.png", swatch(4, RED)).write(name, swatch(4, RED)).failure();
        assert!(failure.contains(cause), "{failure}");
    }
}

#[test]
fn outputs_among_the_sources_are_no_sources_and_sources_are_never_the_output() {
    let project = house();
    for output in ["art/out/pc", "art/out/phone", "art/out/pc"] {
        let report = sound(Cooker::new(project.path("art"), project.path(output)).cook().unwrap());
        assert_eq!(report.steps.len(), 3);
    }
    for output in ["art", ""] {
        let error = Cooker::new(project.path("art"), project.path(output)).cook().unwrap_err();
        assert!(error.to_string().contains("would hold the sources"));
    }
}

#[test]
fn later_rules_overrule_earlier_ones_key_by_key() {
    let project = Project::new();
    for name in ["a.png", "ui/b.png", "ui/c.png", "wip/d.png"] {
        project.write(name, swatch(8, RED));
    }
    let settings = "[[rule]]\nfiles = '*.PNG'\ntexture = { format = 'small', mips = false }\n\
        [[rule]]\nfiles = 'ui'\ntexture.format = 'plain'\n\
        [[rule]]\nfiles = ['wip/', '*.psd']\nimporter = 'skip'\n\
        [[rule]]\nfiles = 'ui\\c.png'\nimporter = 'raw'\n";
    let as_windows_saves_it = format!("\u{feff}{settings}").replace('\n', "\r\n");
    let report = project
        .write(
            "lip-cook.toml",
            Vec::from_iter(as_windows_saves_it.encode_utf16().flat_map(u16::to_le_bytes)),
        )
        .cook();
    assert_eq!(warnings(&report), ["the pattern \"*.psd\" matches nothing"]);
    assert_eq!(project.outputs(), ["a.png.lip", "ui/b.png.lip", "ui/c.png"]);
    let storage = project.storage();
    let found = ["a.png", "ui/b.png"]
        .map(|it| named::<Texture>(&storage, it).layout)
        .map(|it| (it.format, it.levels));
    assert_eq!(found, [(TextureFormat::BC1_SRGB, 1), (TextureFormat::RGBA8_SRGB, 1)]);
}

#[test]
fn bad_settings_stop_the_cook_before_it_starts() {
    for (settings, cause) in [
        ("texture.mip = false", "rule 1: texture: unknown field `mip`"),
        ("texture.usage = 'bumpy'", "unknown variant `bumpy`"),
        ("texture.alpha-cutoff = 128", "from 0 to 1"),
        (
            "textures.mips = false",
            "there is no importer \"textures\": this cooker has texture, gltf",
        ),
        ("mips = false", "as in `texture.mips`"),
        ("unit.compression = 'zip'", "there is no compression \"zip\""),
        ("importer = ", "line 3"),
    ] {
        let project = Project::new();
        let error = project.rule("*", settings).cooker().cook().unwrap_err().to_string();
        assert!(error.contains("lip-cook.toml: ") && error.contains(cause), "{error}");
        assert!(!project.path("out").exists());
    }
}

#[test]
fn a_watch_follows_saves_and_keeps_the_last_good_output_of_a_bad_one() {
    let project = house();
    let mut seen = Vec::new();
    let watched = project.cooker().watch(|report| {
        let report = report.unwrap();
        let wall = &report.steps[2];
        // A save may be seen in two halves.
        if wall.outcome == Outcome::UpToDate || seen.last() == Some(&(false, true)) && !wall.changed
        {
            return ControlFlow::Continue(());
        }
        seen.push((wall.changed, project.path("out/textures/wall.png.lip").exists()));
        match seen.len() {
            1 => project.write("textures/wall.png", "half a file"),
            2 => project.write("textures/wall.png", swatch(8, BLUE)),
            _ => return ControlFlow::Break(()),
        };
        ControlFlow::Continue(())
    });
    watched.unwrap();
    assert_eq!(seen, [(true, true), (false, true), (true, true)]);
}
