//! Writes depfiles, which tell Make or Ninja which files a step has read.

use crate::{CookError, Cooker, StepReport, engine::outputs::replace_file};
use anyhow::{Context, Result, ensure};
use std::{io::Write, path::Path};

impl Cooker {
    /// Writes the depfile of a step that has succeeded. It lists the step's output, and then its
    /// inputs and the settings file. The paths start with the source and output folders as they
    /// were given to the cooker.
    ///
    /// # Errors
    /// If the step has failed, a path has a character that a depfile cannot hold, or the file
    /// cannot be written.
    pub fn write_depfile(
        &self,
        step: &StepReport,
        path: impl AsRef<Path>,
    ) -> Result<(), CookError> {
        let write = || {
            // The unit's main file is the last output, after the files of its languages.
            let output = step.outputs.last().context("its step has no output")?;
            let mut text = escaped(&self.output.join(output))? + ":";
            for input in
                step.inputs.iter().map(|it| self.source.join(it)).chain(self.settings_file())
            {
                text = text + " \\\n  " + &escaped(&input)?;
            }
            replace_file(path.as_ref(), |file| Ok(writeln!(file, "{text}")?))
        };
        write().with_context(|| path.as_ref().display().to_string()).map_err(CookError)
    }
}

fn escaped(path: &Path) -> Result<String> {
    let text =
        path.to_str().context("a path is not UTF-8")?.replace(std::path::MAIN_SEPARATOR, "/");
    // Ninja ends a path at any of these characters, and has no escape for them.
    let is_unsupported = |c: char| c.is_control() || "*;<>^`|\\".contains(c);
    ensure!(!text.contains(is_unsupported), "a depfile cannot name {text:?}: rename that file");
    Ok(text.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$"))
}
