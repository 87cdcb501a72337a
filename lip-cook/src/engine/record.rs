//! The record of a step's inputs and outputs. It holds no timestamps, so it is the same on every
//! machine.

use super::digest::Digest;
use crate::{Reason, settings::RAW};
use lip::Language;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The part of a step's key that is known before it runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub(crate) source: String,
    pub(crate) importer: String,
    pub(crate) version: u32,
    /// The version of LIP, since another version may write other bytes.
    pub(crate) release: String,
    pub(crate) platform: String,
}

impl Recipe {
    /// The name of the step's file, or of its file for one language.
    pub(crate) fn output(&self, language: Option<Language>) -> String {
        let source = &self.source;
        match language {
            _ if self.importer == RAW => source.clone(),
            None => format!("{source}.lip"),
            Some(language) => format!("{source}.{}.lip", language.as_str()),
        }
    }

    /// Whether the step could have an output of this name.
    pub(crate) fn may_write(&self, name: &str) -> bool {
        let tag = name.strip_suffix(".lip").and_then(|it| it.rsplit_once('.')).map(|it| it.1);
        name == self.output(None) || name == self.output(tag.and_then(|tag| tag.parse().ok()))
    }
}

/// An input of a step, as a question to the cook's environment. The step is up to date while all
/// its questions have the same answers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Question {
    /// What is in this file?
    Content(String),
    /// Is there such a file, and how is its name spelt?
    Spelling(String),
    /// Which importer does this file get?
    Importer(String),
    /// What do the rules for this file say in this table?
    Settings(String, String),
    /// How is the type with this id and name defined?
    Type(u32, String),
}

/// The digest of what was found, or `None` if there was nothing.
pub(crate) type Answer = Option<Digest>;

impl Question {
    /// The reason to report if the answer to this question has changed.
    pub(crate) fn reason(&self) -> Reason {
        match self {
            Self::Content(file) | Self::Spelling(file) => Reason::Input(file.clone()),
            Self::Importer(file) | Self::Settings(file, _) => Reason::Settings(file.clone()),
            Self::Type(_, name) => Reason::Type(name.clone()),
        }
    }

    fn file(&self) -> Option<&str> {
        match self {
            Self::Content(file) | Self::Spelling(file) => Some(file),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Output {
    pub(crate) name: String,
    pub(crate) digest: Digest,
    pub(crate) size: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) recipe: Recipe,
    /// The step's questions and their answers, in the order in which they were asked.
    pub(crate) inputs: Vec<(Question, Answer)>,
    /// The other sources whose items the step refers to.
    pub(crate) needs: Vec<String>,
    pub(crate) outputs: Vec<Output>,
    pub(crate) warnings: Vec<String>,
}

impl Record {
    pub(crate) fn new(recipe: Recipe) -> Self {
        Self {
            recipe,
            inputs: Vec::new(),
            needs: Vec::new(),
            outputs: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The files that the step has read.
    pub(crate) fn files_read(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().filter_map(|input| match input {
            (Question::Content(file), Some(_)) => Some(&**file),
            _ => None,
        })
    }

    /// Whether the record names a file by an absolute path. Such a record means nothing on another
    /// machine, so it is not shared.
    pub(crate) fn is_local(&self) -> bool {
        self.inputs.iter().filter_map(|it| it.0.file()).any(|file| Path::new(file).has_root())
    }
}
