//! A folder of sources, with an output folder beside it.

use lip::{Item, Ref, Storage};
use lip_cook::{Cooker, Outcome, Report};
use lip_stream::{Loader, Mount};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};
use tempfile::TempDir;

pub(crate) struct Project(TempDir);

impl Project {
    pub(crate) fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        fs::create_dir(project.path("art")).unwrap();
        project
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, source: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path("art").join(source);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    /// Makes the settings one rule.
    pub(crate) fn rule(&self, files: &str, settings: &str) -> &Self {
        self.write("lip-cook.toml", format!("[[rule]]\nfiles = {files:?}\n{settings}"))
    }

    pub(crate) fn cooker(&self) -> Cooker {
        Cooker::new(self.path("art"), self.path("out"))
    }

    /// Cooks, and asserts that nothing fails.
    pub(crate) fn cook(&self) -> Report {
        sound(self.cooker().cook().unwrap())
    }

    /// The one cause for which a cook fails.
    pub(crate) fn failure(&self) -> String {
        let report = self.cooker().cook().unwrap();
        let failures: Vec<_> =
            report.failures().map(|(source, cause)| format!("{source}: {cause}")).collect();
        assert_eq!(failures.len(), 1, "{report:?}");
        failures[0].clone()
    }

    pub(crate) fn outputs(&self) -> Vec<String> {
        files_in(&self.path("out")).into_keys().collect()
    }

    /// Every item of the output, fine mips too.
    pub(crate) fn storage(&self) -> Storage {
        let mut storage = Storage::with_capacity(256 << 20);
        for name in self.outputs().iter().filter(|it| it.ends_with(".lip")) {
            storage.load_file(self.path("out").join(name)).unwrap();
        }
        storage
    }

    pub(crate) fn loader(&self, storage: Storage) -> Loader {
        let mut loader =
            Loader::with_scheduler(storage, lip_stream::Scheduler::with_virtual_clock());
        loader.mount(Mount::open(self.path("out")).unwrap());
        loader
    }
}

pub(crate) fn sound(report: Report) -> Report {
    assert_eq!(report.failures().collect::<Vec<_>>(), []);
    report
}

pub(crate) fn named<'a, T: Item>(storage: &'a Storage, name: &str) -> &'a T {
    storage.get(Ref::named(name)).unwrap_or_else(|| panic!("there is no item {name}"))
}

/// Each step that has run, with its reason.
pub(crate) fn reasons(report: &Report) -> Vec<String> {
    let ran = report.steps.iter().filter(|it| it.outcome != Outcome::UpToDate);
    ran.map(|it| format!("{}: {}", it.source, it.reason.as_ref().unwrap())).collect()
}

pub(crate) fn warnings(report: &Report) -> Vec<&str> {
    report
        .steps
        .iter()
        .flat_map(|it| &it.warnings)
        .chain(&report.warnings)
        .map(String::as_str)
        .collect()
}

/// All files below `folder` but the cook's journal, by their paths.
pub(crate) fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = lip_testing::files_in(folder);
    files.remove(".lip-cook");
    files
}
