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
    /// What belongs to no one step, such as a cache that is down.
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
    /// What has happened.
    pub outcome: Outcome,
    /// Why it had to run, unless it was up to date.
    pub reason: Option<Reason>,
    /// The files that it depends on, its source first.
    pub inputs: Vec<String>,
    /// The files that it has in the output folder.
    pub outputs: Vec<String>,
    /// Whether one of those has got new bytes.
    pub changed: bool,
    /// What the importer has left out or mended, also if that was in an earlier cook.
    pub warnings: Vec<String>,
}

impl StepReport {
    pub(crate) fn new(source: &str, outcome: Outcome, reason: Option<Reason>) -> Self {
        let (inputs, outputs, warnings) = Default::default();
        Self { source: source.into(), outcome, reason, inputs, outputs, changed: false, warnings }
    }
}

/// What has become of a source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// There was nothing to do.
    UpToDate,
    /// Its importer has run.
    Cooked,
    /// Its outputs have come from the shared cache.
    Fetched,
    /// It has passed through as a raw file.
    Copied,
    /// It has failed, for this cause.
    Failed(String),
}

/// The first thing that was found to differ from a step's last run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// No run of it has succeeded yet.
    New,
    /// It was asked for by name.
    Requested,
    /// It has another importer, or another version of that or of LIP.
    Importer,
    /// The cook is for another platform.
    Platform,
    /// The settings for this file differ.
    Settings(String),
    /// This file has changed, come or gone.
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
    /// Its path.
    pub source: String,
    /// The reason, for people.
    pub why: String,
}

/// A step that another build tool can run, with [`Cooker::cook_one`](crate::Cooker::cook_one).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlannedStep {
    /// The path of its source.
    pub source: String,
    /// The path of its output. A localised unit has its languages' files beside that.
    pub output: String,
}
