//! The arguments that git gives to a diff driver.

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

/// One file of a git diff.
pub(crate) enum DriverCall<'a> {
    Unmerged(&'a Path),
    Changed {
        /// Its path in the repository.
        path: &'a Path,
        /// Its new path, if it has been renamed.
        renamed: Option<&'a PathBuf>,
        old: FileVersion<'a>,
        new: FileVersion<'a>,
    },
}

/// The old or the new version of a file in a diff.
pub(crate) enum FileVersion<'a> {
    Absent,
    File(&'a Path),
    /// The path holds something else, which the text describes.
    Other(&'static str),
}

fn is_called_by_git() -> bool {
    std::env::var_os("GIT_DIFF_PATH_TOTAL").is_some()
}

fn is_mode(text: &OsStr) -> bool {
    text == "." || (text.len() == 6 && text.as_encoded_bytes().iter().all(u8::is_ascii_digit))
}

impl<'a> DriverCall<'a> {
    /// Parses git's arguments. For a rename, git adds the new path, and also a description unless
    /// nothing else has changed.
    pub(crate) fn of(arguments: &'a [PathBuf]) -> Option<Self> {
        match arguments {
            [path] if is_called_by_git() => Some(Self::Unmerged(path)),
            [path, old, _, old_mode, new, _, new_mode, rename @ ..] if rename.len() <= 2 => {
                Some(Self::Changed {
                    path,
                    renamed: rename.first().filter(|&it| it != path),
                    old: FileVersion::of(old, old_mode),
                    new: FileVersion::of(new, new_mode),
                })
            }
            _ => None,
        }
    }
}

impl<'a> FileVersion<'a> {
    pub(crate) fn of(file: &'a Path, mode: &Path) -> Self {
        const LFS: &[u8] = b"version https://git-lfs";
        let is_pointer = || {
            let mut start = [0; LFS.len()];
            file.is_file()
                && File::open(file).and_then(|mut it| it.read_exact(&mut start)).is_ok()
                && start == LFS
        };
        match mode.to_str() {
            // The file is then `/dev/null`, or `nul` on Windows.
            Some(".") => Self::Absent,
            Some("120000") => Self::Other("a symbolic link"),
            _ if file == Path::new("/dev/null") => Self::Absent,
            _ if is_pointer() => Self::Other("a Git LFS pointer, and not the file itself"),
            _ => Self::File(file),
        }
    }
}

/// Puts `--` before the arguments that git has added to `lip diff`, since a path may start with `-`.
pub(crate) fn end_options(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if arguments.get(1).is_some_and(|it| it == "diff") {
        let is_first = |&at: &usize| matches!(&arguments[at..], [_, _, _, old, _, _, new, ..] if is_mode(old) && is_mode(new));
        let unmerged = (is_called_by_git() && arguments.len() > 2).then(|| arguments.len() - 1);
        let first = (2..arguments.len()).find(is_first).or(unmerged);
        let has_dash = |&first: &usize| {
            let mut paths = [first, first + 7].into_iter().filter_map(|at| arguments.get(at));
            let is_path =
                |it: &OsString| is_called_by_git() || !it.to_string_lossy().starts_with("--");
            paths.any(|it| it.as_encoded_bytes().starts_with(b"-") && is_path(it))
        };
        if let Some(first) = first.filter(has_dash).filter(|&it| arguments[it - 1] != "--") {
            arguments.insert(first, "--".into());
        }
    }
    arguments
}
