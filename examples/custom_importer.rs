//! Teaches the cooker a file format of the game's own, and shows that it redoes only what has changed.
//!
//! `cargo run -p lip-examples --example custom_importer`
//!
//! A game would give its importers to `lip_cook::Command::main`, and so get all options of `lip cook`.

use lip_cook::{Cooker, ImportError, Importer, Outcome, Step};
use lip_stream::prelude::*;
use std::{error::Error, fs};

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Dialogue {
    lines: Array<Line>,
}

#[derive(Lip)]
#[repr(C)]
struct Line {
    speaker: Str,
    text: Str,
}

/// Each line of a `.dialogue` file is `speaker: text`, or `include` and the path of more such lines.
fn import_dialogue(step: &mut Step<'_>) -> Result<(), ImportError> {
    let mut lines = Array::new();
    for line in step.text()?.lines() {
        // Reading through the step tells the cooker that the result depends on that file too.
        let text = match line.strip_prefix("include ") {
            Some(path) => String::from_utf8(step.read(path)?)?,
            None => line.to_owned(),
        };
        for line in text.lines() {
            let (speaker, text) = line.split_once(':').ok_or(format!("{line:?} has no speaker"))?;
            lines.push(Line { speaker: speaker.trim().into(), text: text.trim().into() });
        }
    }
    step.add(&Dialogue { lines })?;
    Ok(())
}

/// Cooks, prints what was done, and returns the sources that were cooked.
fn cook(cooker: &Cooker) -> Result<Vec<String>, Box<dyn Error>> {
    let report = cooker.cook()?;
    if let Some((source, cause)) = report.failures().next() {
        return Err(format!("{source}: {cause}").into());
    }
    let cooked = report.steps.into_iter().filter(|step| step.outcome == Outcome::Cooked);
    let sources: Vec<String> = cooked.map(|step| step.source).collect();
    println!("Cooked {sources:?}");
    Ok(sources)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (art, assets) = (tempfile::tempdir()?, tempfile::tempdir()?);
    fs::write(art.path().join("gate.dialogue"), "include greeting.txt\nWren: Let me in.")?;
    fs::write(art.path().join("inn.dialogue"), "Host: We are full.")?;
    fs::write(art.path().join("greeting.txt"), "Guard: Halt!")?;

    // Raise the version whenever the importer's code changes what it writes.
    let importer = Importer::new("dialogue", 1, import_dialogue).files("*.dialogue");
    let cooker = Cooker::new(art.path(), assets.path()).importer(importer);
    assert_eq!(cook(&cooker)?, ["gate.dialogue", "inn.dialogue"]);
    assert!(cook(&cooker)?.is_empty());

    fs::write(art.path().join("greeting.txt"), "Guard: Who goes there?")?;
    assert_eq!(cook(&cooker)?, ["gate.dialogue"]);

    // An item has the path of its source as its name.
    let mut loader = Loader::new(Storage::with_capacity(1 << 20))?;
    loader.mount(Mount::open(assets.path())?);
    let gate = loader.load::<Dialogue>("gate.dialogue");
    loader.wait(&gate)?;
    for line in &loader.storage()[gate.reference()].lines {
        println!("{} says {:?}", line.speaker, line.text);
    }
    Ok(())
}
