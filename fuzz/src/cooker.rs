//! The cooker's own files. After a byte that chooses, an input is the settings or the journal.
//!
//! An entry of the shared cache holds the same record as a line of the journal.

use crate::{ok, sources};
use lip_cook::Cooker;
use std::{fs, path::PathBuf};
use tempfile::TempDir;

const SETTINGS: &str = "source/lip-cook.toml";
const JOURNAL: &str = "cooked/.lip-cook";

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("source/ui/a.png", &sources::swatch(4, [1, 2, 3, 4]));
        project.write("source/b.vox", &sources::two_towers());
        project.write("source/c.txt", b"text");
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn cook(&self) -> Option<()> {
        let report = ok(Cooker::new(self.path("source"), self.path("cooked")).jobs(1).cook())?;
        report.failures().next().is_none().then_some(())
    }
}

pub fn run(input: &[u8]) -> Option<()> {
    let project = Project::new();
    match input.split_first()? {
        (0, settings) => project.write(SETTINGS, settings),
        (_, journal) => project.write(JOURNAL, journal),
    }
    project.cook()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let settings = r#"
        [[rule]]
        files = ["*.psd", "**/{wip,old}/[a-c]?"]
        importer = "skip"

        [[rule]]
        files = "ui"
        texture = { format = "plain", mips = false, max-size = 2, quality = "fast" }
        gltf.lods = 6
        unit = { compression = "fastest", strip = true }
    "#;
    let project = Project::new();
    project.cook().unwrap();
    let journal = fs::read(project.path(JOURNAL)).unwrap();
    vec![[&[0], settings.as_bytes()].concat(), [&[1], &*journal].concat()]
}
