//! What the commands that write a build again have in common.

use crate::{
    output::{warn_of_each, warn_of_read_only},
    progress,
};
use lip_tools::{Build, Output, Rewrite, Rewritten};

/// Runs `rewrite` with a progress bar, and prints its warnings.
pub(crate) fn run(
    rewrite: Rewrite<'_>,
    build: &Build,
    output: Output,
) -> Result<Rewritten, lip::Error> {
    let done = rewrite.on_progress(&progress::share("Writing")).write(build, output)?;
    warn_of_each("mended", &done.mended);
    warn_of_each("lost", &done.lost);
    warn_of_each("left over in the output", &done.stale);
    warn_of_each("skipped", &done.skipped);
    done.read_only.iter().for_each(|path| warn_of_read_only(path));
    warn_of_each("dangling", &done.dangling.first);
    Ok(done)
}
