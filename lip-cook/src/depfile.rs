//! Tells another build tool what a step has read, in the form that Make and Ninja share.

use crate::{CookError, Cooker, StepReport, engine::outputs::replace_file};
use anyhow::{Context, Result, ensure};
use std::{io::Write, path::Path};

impl Cooker {
    /// Writes the depfile of a step that has succeeded: its output, and then its inputs and the
    /// settings file. Their paths start as those of the cooker's folders do.
    ///
    /// # Errors
    /// If the step has failed, a path cannot stand in a depfile, or the file cannot be written.
    pub fn write_depfile(
        &self,
        step: &StepReport,
        path: impl AsRef<Path>,
    ) -> Result<(), CookError> {
        let write = || {
            // The files of languages come before the unit's own.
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
    // Ninja would end the path there, and has no escape for them.
    let is_unfit = |c: char| c.is_control() || "*;<>^`|\\".contains(c);
    ensure!(!text.contains(is_unfit), "a depfile cannot name {text:?}: rename that file");
    Ok(text.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$"))
}
