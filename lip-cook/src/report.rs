//! What a cook has done, and why.

use serde::Serialize;
use std::fmt;

/// The result of one cook. Paths are relative to the source or the output folder, with `/`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Every step, in the order of the sources' paths.
    pub steps: Vec<StepReport>,
    /// The outputs of earlier cooks that have been removed.
    pub removed: Vec<String>,
    /// The files that have no step.
    pub left_out: Vec<LeftOut>,
    /// The warnings that belong to no single step, such as that the cache is unreachable.
    pub warnings: Vec<String>,
}

impl Report {
    /// Each source that has failed, with the cause.
    pub fn failures(&self) -> impl Iterator<Item = (&str, &str)> {
        self.steps.iter().filter_map(|step| match &step.outcome {
            Outcome::Failed(cause) => Some((&*step.source, &**cause)),
            _ => None,
        })
    }
}

/// The result of one step.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StepReport {
    /// The source's path, which is also the name of its item.
    pub source: String,
    /// What the step did.
    pub outcome: Outcome,
    /// Why the step had to run. It is `None` if the step was up to date, or its source was rejected
    /// before any step ran.
    pub reason: Option<Reason>,
    /// The files that the step depends on, starting with its source.
    pub inputs: Vec<String>,
    /// The step's files in the output folder.
    pub outputs: Vec<String>,
    /// Whether the content of any output has changed.
    pub changed: bool,
    /// What the importer has left out or repaired. A step that is up to date repeats the warnings
    /// of its last run.
    pub warnings: Vec<String>,
}

impl StepReport {
    pub(crate) fn new(source: &str, outcome: Outcome, reason: Option<Reason>) -> Self {
        Self {
            source: source.into(),
            outcome,
            reason,
            inputs: Vec::new(),
            outputs: Vec::new(),
            changed: false,
            warnings: Vec::new(),
        }
    }
}

/// What a step did with its source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// There was nothing to do.
    UpToDate,
    /// The importer has run.
    Cooked,
    /// The outputs were fetched from the shared cache.
    Fetched,
    /// The source was copied as a raw file.
    Copied,
    /// The step has failed, with this message.
    Failed(String),
}

/// Why a step had to run: the first difference from its last run that was found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// The step has no successful earlier run.
    New,
    /// The step was requested by name, with [`Cooker::cook_one`](crate::Cooker::cook_one).
    Requested,
    /// The source has a different importer, or the version of the importer or of LIP has changed.
    Importer,
    /// The cook is for another platform.
    Platform,
    /// The settings for this file differ.
    Settings(String),
    /// This file has been changed, added or removed.
    Input(String),
    /// This type has changed, or is not registered.
    Type(String),
    /// This output has been changed or removed.
    Output(String),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::New => f.write_str("it has no output yet"),
            Self::Requested => f.write_str("it was asked for"),
            Self::Importer => f.write_str("its importer has changed"),
            Self::Platform => f.write_str("the platform has changed"),
            Self::Settings(file) => write!(f, "the settings for {file} have changed"),
            Self::Input(file) => write!(f, "{file} has changed"),
            Self::Type(name) => write!(f, "the type `{name}` has changed, or is not registered"),
            Self::Output(file) => write!(f, "its output {file} has been changed or removed"),
        }
    }
}

/// A file or a folder among the sources that has no step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// The path in the source folder.
    pub source: String,
    /// The reason, as a message for the user.
    pub why: String,
}

/// A step that another build tool can run, with [`Cooker::cook_one`](crate::Cooker::cook_one).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlannedStep {
    /// The path of the step's source.
    pub source: String,
    /// The path of the step's output. A localised unit also has a file for each language beside it.
    pub output: String,
}

/// How far a cook has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CookProgress {
    /// How many sources are done.
    pub done: usize,
    /// How many sources there are.
    pub total: usize,
}
