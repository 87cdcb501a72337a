//! Finds what a test needs beyond the checkout. What is absent makes the test say that it skipped,
//! or fail if `CI` is set.

pub mod daemon;
pub mod nginx;
pub mod proxies;

use std::{
    collections::BTreeMap,
    env,
    fmt::Arguments,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::Command,
};

fn required(found: Option<PathBuf>, lack: Arguments<'_>) -> Option<PathBuf> {
    if found.is_none() {
        assert!(env::var_os("CI").is_none(), "{lack}");
        // The test harness would hide `eprintln!`.
        _ = writeln!(io::stderr(), "skipped: {lack}");
    }
    found
}

/// The file or folder `name` among the sample data, which lies beside the workspace.
#[must_use]
pub fn sample(name: &str) -> Option<PathBuf> {
    system_file(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(name))
}

/// A file or folder outside the workspace, such as one of a system package.
#[must_use]
pub fn system_file(path: impl Into<PathBuf>) -> Option<PathBuf> {
    let path = path.into();
    required(path.exists().then(|| path.clone()), format_args!("there is no {}", path.display()))
}

/// Where the program `name` is installed.
#[must_use]
pub fn program(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain(["/usr/sbin".into()]);
    let mut files =
        folders.map(|folder| folder.join(name).with_extension(env::consts::EXE_EXTENSION));
    required(files.find(|file| file.is_file()), format_args!("{name} is not installed"))
}

/// As [`program`], but under Wine one of its host serves. Nothing can wait for that, or read its output.
fn background_program(name: &str) -> Option<PathBuf> {
    let mut of_host = ["/usr/sbin", "/usr/bin"].into_iter().map(|it| Path::new(it).join(name));
    of_host.find(|file| cfg!(windows) && file.is_file()).or_else(|| program(name))
}

/// A command that runs this test program again. `LIP_EMULATOR` names the emulator that it needs, if any.
///
/// # Panics
/// If the program has no path.
#[must_use]
pub fn this_program() -> Command {
    let emulator = env::var("LIP_EMULATOR").unwrap_or_default();
    let mut words =
        emulator.split_whitespace().map(PathBuf::from).chain([env::current_exe().unwrap()]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words);
    command
}

/// Whether the program `name` is installed.
#[must_use]
pub fn has_program(name: &str) -> bool {
    program(name).is_some()
}

/// The bytes of each file below `folder`, by its path from there.
///
/// # Panics
/// If one cannot be read.
#[must_use]
pub fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if path.is_dir() {
            files.extend(
                files_in(&path)
                    .into_iter()
                    .map(|(below, bytes)| (format!("{name}/{below}"), bytes)),
            );
        } else {
            files.insert(name, fs::read(path).unwrap());
        }
    }
    files
}
