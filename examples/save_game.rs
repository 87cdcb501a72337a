//! Keeps a save game across a change of its type, and tells a missing file from a damaged one.
//!
//! `cargo run -p lip-examples --example save_game`

use lip::prelude::*;
use std::{fs, path::Path};

/// The type as the first version of the game had it. Later versions need not keep it.
mod first_version {
    use lip::prelude::*;

    #[derive(Lip)]
    #[repr(C)]
    pub(crate) struct Save {
        pub(crate) name: Str,
        pub(crate) gold: u16,
    }
}

/// One member has been renamed, one is wider, and two are new.
#[derive(Lip, Debug)]
#[repr(C)]
struct Save {
    #[lip(alias = "name")]
    hero: Str,
    gold: u64,
    #[lip(default = 3)]
    lives: u8,
    keys: Array<Str>,
}

/// Loads the save game at `path`, or gives `None` if the player has none.
fn load(path: &Path) -> Result<Option<Save>, lip::Error> {
    match lip::migrate_file::<Save>(path) {
        // A loaded value is only borrowed. Its copy is an ordinary value, which can grow.
        Ok(loaded) => Ok(Some(lip::to_authored(&loaded))),
        Err(error) if error.is_not_found() => Ok(None),
        Err(error) => Err(error),
    }
}

fn main() -> Result<(), lip::Error> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("slot1.sav");
    assert!(load(&path)?.is_none());

    // The file carries a description of its type. A crash while saving leaves the old file whole.
    lip::save_file(&path, &first_version::Save { name: "Wren".into(), gold: 120 })?;

    let mut save = load(&path)?.expect("it has just been saved");
    println!("From the first version: {save:?}");
    assert_eq!((&*save.hero, save.gold, save.lives), ("Wren", 120, 3));
    save.keys.push("cellar".into());
    lip::save_file(&path, &save)?;

    let bytes = fs::read(&path)?;
    fs::write(&path, &bytes[..bytes.len() - 1])?;
    let error = load(&path).expect_err("its last byte is gone");
    println!("After damage: {error}");
    assert!(error.is_damaged());
    Ok(())
}
