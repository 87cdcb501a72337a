//! Cooks again whenever a source changes.

use crate::{
    CookError, Cooker, Report,
    engine::pass::{self, OnFailure},
};
use anyhow::{Context, Result};
use notify::{Event, EventKind, RecursiveMode, Watcher};
use std::{
    collections::HashSet,
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::mpsc,
    time::{Duration, Instant},
};

/// A cook starts once the sources have been quiet for this long, since a save is often several writes.
const QUIET_PERIOD: Duration = Duration::from_millis(50);

/// A cook starts at most this long after a change, even if some file never stops changing.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

impl Cooker {
    /// Cooks at once, and again after each change to the sources or the settings. Passes each
    /// result to `each`, and stops when that returns [`ControlFlow::Break`].
    ///
    /// Unlike in [`cook`](Self::cook), a source that fails keeps its last good output, so that a
    /// running game can go on using it. An error, such as settings that are not valid, is passed to
    /// `each` and does not end the watch.
    ///
    /// # Errors
    /// If the source folder cannot be watched.
    pub fn watch(
        &self,
        mut each: impl FnMut(Result<Report, CookError>) -> ControlFlow<()>,
    ) -> Result<(), CookError> {
        self.watch_until_break(&mut each)
            .with_context(|| format!("cannot watch {}", self.source.display()))
            .map_err(CookError)
    }

    fn watch_until_break(
        &self,
        each: &mut dyn FnMut(Result<Report, CookError>) -> ControlFlow<()>,
    ) -> Result<()> {
        let (source, (sender, events)) = (self.source.canonicalize()?, mpsc::channel());
        let mut watcher = notify::recommended_watcher(sender)?;
        watcher.watch(&source, RecursiveMode::Recursive)?;
        // The inputs and the settings that lie outside the source folder.
        let mut outside = HashSet::<PathBuf>::new();
        loop {
            let report = pass::cook_all(self, OnFailure::Keep).map_err(CookError);
            let inputs = report.iter().flat_map(|it| &it.steps).flat_map(|it| &it.inputs);
            let inputs = inputs.filter(|it| it.starts_with("../") || Path::new(it).has_root());
            let files = inputs.map(|it| source.join(it)).chain(self.settings_file());
            for file in
                files.filter_map(|it| it.canonicalize().ok()).filter(|it| !it.starts_with(&source))
            {
                if outside.insert(file.clone()) {
                    watcher.watch(file.parent().unwrap_or(&file), RecursiveMode::NonRecursive)?;
                }
            }
            if each(report).is_break() {
                return Ok(());
            }

            let own = self.own_files();
            let matters = |path: &PathBuf| match path.strip_prefix(&source) {
                Ok(name)
                    if self
                        .settings_file()
                        .is_some_and(|it| it.file_name() == name.file_name()) =>
                {
                    true
                }
                Ok(name) if name == Path::new(crate::settings::FILE_NAME) => true,
                Ok(name) => {
                    let is_hidden =
                        name.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
                    !is_hidden && !own.iter().any(|own| name.starts_with(own))
                }
                Err(_) => outside.contains(path),
            };
            let is_change = |event: notify::Result<Event>| match event {
                Ok(Event { kind: EventKind::Access(_), .. }) => false,
                Ok(event) => event.need_rescan() || event.paths.iter().any(matters),
                Err(_) => true,
            };
            while !is_change(events.recv()?) {}
            let (first, mut last) = (Instant::now(), Instant::now());
            while let Ok(event) = events.recv_timeout(QUIET_PERIOD.saturating_sub(last.elapsed())) {
                if first.elapsed() > LONGEST_WAIT {
                    break;
                }
                if is_change(event) {
                    last = Instant::now();
                }
            }
        }
    }
}
