//! Chooses files by the globs that a user has typed.

use crate::PackError;
use globset::{GlobBuilder, GlobSet};
use lip::Error;
use lip_stream::archive::{FolderScan, Treatment};
use std::path::Path;

/// Globs for the files that a scan is to leave out, or to take as raw files.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Patterns {
    pub exclude: Vec<String>,
    pub raw: Vec<String>,
}

impl Patterns {
    /// Scans `folder`, and also returns the patterns that match nothing.
    pub fn scan(&self, folder: &Path) -> Result<(FolderScan, Vec<String>), Error> {
        let all: Vec<_> = self.exclude.iter().chain(&self.raw).collect();
        let (globs, mut is_used) = (Globs::new(&all)?, vec![false; all.len()]);
        let scan = FolderScan::with(folder, &mut |name| {
            let matching: Vec<_> = globs.matching(name).collect();
            for &pattern in &matching {
                is_used[pattern] = true;
            }
            match matching.into_iter().min() {
                Some(pattern) if pattern < self.exclude.len() => Treatment::Exclude,
                Some(_) => Treatment::Raw,
                None => Treatment::ByName,
            }
        })?;
        let unused = all.into_iter().zip(is_used).filter(|&(_, is_used)| !is_used);
        Ok((scan, unused.map(|(pattern, _)| pattern.clone()).collect()))
    }
}

/// Each pattern becomes two globs: one for the path itself, and one for everything under it.
const GLOBS_PER_PATTERN: usize = 2;

/// Patterns as [`PackOptions`](super::PackOptions) describes them, ready to match.
#[derive(Clone, Debug)]
pub struct Globs(GlobSet);

impl Globs {
    /// Compiles `patterns`. The error names the first pattern that is not a valid glob.
    pub fn new(patterns: &[impl AsRef<str>]) -> Result<Self, PackError> {
        compile(patterns).map(Self)
    }

    /// The indices of the patterns that match `path`, in ascending order. An index may come twice.
    pub fn matching(&self, path: &str) -> impl Iterator<Item = usize> + use<> {
        self.0.matches(path).into_iter().map(|glob| glob / GLOBS_PER_PATTERN)
    }
}

fn compile(patterns: &[impl AsRef<str>]) -> Result<GlobSet, PackError> {
    let refuse = |pattern: &str, error: globset::Error| PackError::Pattern {
        pattern: pattern.into(),
        why: error.kind().to_string(),
    };
    let mut set = GlobSet::builder();
    for pattern in patterns.iter().map(AsRef::as_ref) {
        let path = pattern.replace('\\', "/");
        let path = path.trim_end_matches('/');
        let path = match path.strip_prefix("./").or(path.strip_prefix('/')) {
            Some(anchored) => anchored.into(),
            None if path.contains('/') => path.into(),
            None => format!("**/{path}"),
        };
        let globs: [_; GLOBS_PER_PATTERN] = [format!("{path}/**"), path];
        for glob in globs {
            let glob =
                GlobBuilder::new(&glob).literal_separator(true).case_insensitive(true).build();
            set.add(glob.map_err(|error| refuse(pattern, error))?);
        }
    }
    set.build().map_err(|error| refuse(patterns[0].as_ref(), error))
}
