//! The [`Viewer`], which draws the whole interface and runs the user's commands.

mod opening;
mod writing;

use crate::{
    Failure,
    browser::Browser,
    command::{Browse, CloseAction, Command, Output, Pane, Purpose},
    document::{Document, Files},
    export::Selected,
    inspect::text,
    jobs::{Jobs, Task, discard},
    script::Scripts,
    source::{Endpoint, SaveExtent},
    ui::{self, Answer, Dialogs, Notice, Question, Views},
};
use egui::{Context, Theme, Ui, ViewportCommand};
use opening::Opening;
use std::{fmt, path::PathBuf};
use writing::{WriteResult, Writing};

pub(crate) use writing::WriteRequest;

/// The viewer's whole user interface. It shows one build or one running game at a time.
///
/// ```
/// use lip_viewer::{Viewer, egui};
///
/// let mut viewer = Viewer::new();
/// viewer.open_all(["game.lipa", "patch.lipa"]);
///
/// // In a real program, eframe or the editor runs the frames.
/// let output = egui::Context::default().run_ui(Default::default(), |ui| viewer.show(ui));
/// assert!(!output.shapes.is_empty());
/// # output.drop_without_applying_deltas();
/// ```
#[derive(Default)]
pub struct Viewer {
    browser: Option<Browser>,
    views: Views,
    dialogs: Dialogs,
    scripts: Scripts,
    jobs: Jobs,
    notice: Option<Notice>,
    /// The error from the last write or open. It stays until the user dismisses it, or starts
    /// another write or open.
    last_error: Option<String>,
    commands: Vec<Command>,
    opening: Option<Opening>,
    writing: Option<Writing>,
    /// The commands that wait for a write or an open to end.
    deferred: Vec<Command>,
    copying: Option<Task<String>>,
    title: String,
    may_close: bool,
}

impl Viewer {
    /// A viewer with nothing open.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Opens a unit, a folder or an archive, starting with the next frame. The viewer asks first if
    /// edits would be lost, and shows any error in its window.
    pub fn open(&mut self, path: impl Into<PathBuf>) {
        self.open_all([path]);
    }

    /// As [`open`](Self::open), for a game with its patches and mods. Later paths override earlier ones.
    pub fn open_all(&mut self, paths: impl IntoIterator<Item: Into<PathBuf>>) {
        let paths: Vec<_> = paths.into_iter().map(Into::into).collect();
        if !paths.is_empty() {
            self.commands.push(Command::Close(CloseAction::Open(paths)));
        }
    }

    /// Compares the build that is open, or is being opened, with an earlier build, and lists the
    /// changes. `paths` are the earlier build's mounts.
    pub fn compare_with(&mut self, paths: impl IntoIterator<Item: Into<PathBuf>>) {
        self.commands.push(Command::Compare(paths.into_iter().map(Into::into).collect()));
    }

    /// As [`open`](Self::open), for the game whose live link listens at `address`, such as
    /// `127.0.0.1:7879`. It keeps trying until the game answers.
    pub fn attach(&mut self, address: &str, token: Option<&str>) {
        let endpoint =
            Endpoint { address: address.into(), token: token.unwrap_or_default().into() };
        self.commands.push(Command::Close(CloseAction::Attach(endpoint)));
    }

    /// Draws one frame into all of `ui`, and does what the user has asked for.
    ///
    /// The viewer takes over the viewport: it sets the title, opens dropped files, and asks before
    /// the window closes with unsaved edits. It also sets the context's spacing and text colours,
    /// adds system fonts, and reorders all right-to-left text that has been painted.
    pub fn show(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        if self.title.is_empty() {
            ui::install_style(&ctx);
            self.jobs.repaint_when_done(&ctx);
        }
        self.read_input(&ctx);
        let collected = self.collect(&ctx);
        self.report(collected);
        let refreshed = self.browser.as_mut().map_or(Ok(()), Browser::refresh);
        self.report(refreshed);
        let (browser, commands) = (self.browser.as_ref(), &mut self.commands);
        ui::menu_bar(ui, browser, commands);
        ui::status_bar(ui, browser, &self.jobs, self.notice.as_ref(), commands);
        ui::lasting_error(ui, &mut self.last_error);
        match browser {
            Some(browser) => self.views.show(ui, browser, commands),
            None => ui::welcome(ui, self.opening.is_some(), commands),
        }
        let title = browser.map(|it| it.document.title()).unwrap_or_default();
        let answer = self.dialogs.show(&ctx, &title, commands);
        if answer.is_some() || !commands.is_empty() {
            self.notice = None;
            let answered = answer.map_or(Ok(()), |(question, it)| self.answer(&ctx, question, it));
            let mut commands = std::mem::take(&mut self.commands).into_iter();
            let done = answered.and_then(|()| commands.try_for_each(|it| self.run(&ctx, it)));
            self.report(done);
            ctx.request_repaint();
        }
        if ctx.input(|input| input.viewport().close_requested()) && !self.may_close {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
        }
        self.set_title(&ctx);
        self.scripts.finish_frame(ui, &self.jobs);
    }

    /// Protects unsaved edits when the window is closed while it is minimised. This cancels the
    /// close and restores the window, so that [`show`](Self::show) can ask what to do. With eframe,
    /// call it from `App::logic`.
    pub fn guard_edits(&self, ctx: &Context) {
        let has_work = self.writing.is_some() || self.document().is_some_and(Document::is_unsaved);
        if has_work && !self.may_close && ctx.input(|input| input.viewport().close_requested()) {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            ctx.send_viewport_cmd(ViewportCommand::Minimized(false));
            ctx.send_viewport_cmd(ViewportCommand::Focus);
        }
    }

    fn report(&mut self, result: Result<(), Failure>) {
        if let Err(error) = result {
            self.notice = Some(Notice::Error(error.to_string()));
        }
    }

    /// Turns shortcuts, dropped files and the window's close button into commands.
    fn read_input(&mut self, ctx: &Context) {
        if !self.dialogs.are_open() {
            ui::shortcuts(ctx, &mut self.commands);
        }
        ctx.input(|input| {
            self.open_all(input.raw.dropped_files.iter().map(|file| file.path()));
            if input.viewport().close_requested() && !self.may_close {
                self.commands.push(Command::Close(CloseAction::Quit));
            }
        });
    }

    /// Collects the results of the jobs that copy, open and write.
    fn collect(&mut self, ctx: &Context) -> Result<(), Failure> {
        if let Some(copied) = self.copying.as_ref().and_then(Task::finished) {
            self.copying = None;
            let copied = copied?;
            self.notice = Some(Notice::Done(format!("Copied {}", text::size(copied.len() as u64))));
            ctx.copy_text(copied);
        }
        if let Some(opened) = self.opening.as_ref().and_then(|it| it.finished(&self.jobs)) {
            let is_reload = self.opening.take().is_some_and(|it| it.is_reload);
            let waiting = std::mem::take(&mut self.deferred);
            match opened {
                Ok(document) => {
                    self.start(ctx, document, is_reload);
                    self.commands.extend(waiting);
                }
                Err(error) => self.last_error = Some(error.to_string()),
            }
        }
        let document = self.browser.as_mut().map(|browser| &mut browser.document);
        let Some(ended) = Writing::finished(&mut self.writing, document) else { return Ok(()) };
        let mut waiting = std::mem::take(&mut self.deferred);
        let mut then = None;
        match ended {
            WriteResult::Written(notice, after_save) => {
                self.notice = Some(Notice::Done(notice));
                then = after_save;
            }
            WriteResult::ReadOnly(request, file) => {
                self.dialogs.ask(Question::ReadOnly(*request, file));
                waiting.retain(|command| matches!(command, Command::StartWrite(_)));
            }
            WriteResult::NeedsAttention(last_error) => {
                self.last_error = Some(last_error);
                // Drop the other waiting commands, such as Quit, so that the user gets to read the
                // error.
                waiting.retain(|command| matches!(command, Command::StartWrite(_)));
            }
        }
        self.commands.extend(waiting);
        then.map_or(Ok(()), |close_action| self.close_document(ctx, close_action))
    }

    fn set_title(&mut self, ctx: &Context) {
        let title = match self.document() {
            Some(it) if it.is_unsaved() => format!("{} (unsaved) - LIP Viewer", it.title()),
            Some(it) => format!("{} - LIP Viewer", it.title()),
            None => "LIP Viewer".into(),
        };
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn document(&self) -> Option<&Document> {
        self.browser.as_ref().map(|browser| &browser.document)
    }

    fn run(&mut self, ctx: &Context, command: Command) -> Result<(), Failure> {
        if let Some(typed) = self.views.editor.take_typed() {
            self.browse(typed)?;
        }
        match command {
            Command::Close(_) | Command::Save | Command::StartWrite(_)
                if self.writing.is_some() =>
            {
                self.deferred.push(command);
            }
            Command::Compare(_) if self.opening.is_some() => self.deferred.push(command),
            Command::Browse(browse) => {
                if matches!(browse, Browse::Step(_) | Browse::GoTo(_)) {
                    self.views.show_selection();
                }
                self.browse(browse)?;
            }
            Command::Commit => {}
            Command::Show(pane) => self.views.show_pane(ctx, pane),
            Command::Focus(pane) => self.views.focus(ctx, pane),
            Command::Toggle(side) => ui::toggle(ctx, side),
            Command::Choose(purpose) => self.dialogs.choose(purpose, self.browser.as_ref())?,
            Command::ChooseGame => self.dialogs.choose_game(),
            Command::Close(close_action) if self.document().is_some_and(Document::is_unsaved) => {
                self.dialogs.ask(Question::Unsaved(close_action));
            }
            Command::Close(close_action) => self.close_document(ctx, close_action)?,
            Command::Save => {
                self.last_error = None;
                self.save_then(None)?;
            }
            Command::Write(path, output) => {
                let browser = self.browser.as_ref().ok_or("nothing is open")?;
                self.last_error = None;
                let request =
                    WriteRequest::new(path, output, self.dialogs.take_after_save(), browser)?;
                self.run(ctx, Command::StartWrite(request.into()))?;
            }
            Command::StartWrite(request) => self.write(*request)?,
            Command::Compare(paths) => self.views.compare(ctx, paths),
            Command::SearchValues => {
                if let Some(browser) = &self.browser {
                    self.views.search_values(ctx, browser);
                }
            }
            Command::MapLoadList(name) => self.views.map_load_list(ctx, name),
            Command::Copy(copied) => {
                let selected = Selected::of(self.browser.as_ref().ok_or("nothing is open")?)?;
                let copy = self.jobs.start("Copying", move |it| selected.copy(&copied, it));
                self.copying = Some(copy);
            }
            Command::SwitchTheme => {
                ctx.set_theme(if ctx.theme() == Theme::Dark { Theme::Light } else { Theme::Dark });
            }
        }
        Ok(())
    }

    fn browse(&mut self, browse: Browse) -> Result<(), Failure> {
        let is_leaving =
            self.opening.is_some() || self.writing.as_ref().is_some_and(Writing::leaves);
        if is_leaving && matches!(browse, Browse::Edit(..) | Browse::Step(_)) {
            return Err("the edit would be lost, since this build is being closed".into());
        }
        self.browser.as_mut().map_or(Ok(()), |browser| browser.run(browse))
    }

    fn answer(&mut self, ctx: &Context, question: Question, answer: Answer) -> Result<(), Failure> {
        match (question, answer) {
            (Question::Unsaved(close_action), Answer::Save) => self.save_then(Some(close_action)),
            (Question::Unsaved(close_action), Answer::Discard) => {
                self.close_document(ctx, close_action)
            }
            (Question::Overwrite(request, _), Answer::Save) => self.write(request),
            (Question::ReadOnly(request, _), Answer::Save) => {
                self.write(request.despite_read_only())
            }
            _ => Ok(()),
        }
    }

    /// Saves where the last save went, or asks where to.
    fn save_then(&mut self, then: Option<CloseAction>) -> Result<(), Failure> {
        let Some(browser) = &self.browser else { return Ok(()) };
        let files = browser.document.files();
        let Some((path, extent)) = files.and_then(Files::destination) else {
            let patch = Purpose::Write(Output::Save(SaveExtent::Patch));
            self.dialogs.choose(patch, Some(browser))?;
            self.dialogs.set_after_save(then);
            return Ok(());
        };
        let request = WriteRequest::new(path.into(), Output::Save(extent), then, browser)?;
        if let Some(file) = files.and_then(Files::outdated) {
            self.dialogs.ask(Question::Overwrite(request, file));
            return Ok(());
        }
        self.write(request)
    }

    fn write(&mut self, request: WriteRequest) -> Result<(), Failure> {
        if let Some(browser) = self.browser.as_ref().filter(|_| self.opening.is_none()) {
            self.writing = Some(Writing::start(request, &browser.document));
            return Ok(());
        }
        Err("nothing can be saved while a build is being opened".into())
    }

    /// Shows a new document. After a reload, the selection and the views stay as they were.
    fn start(&mut self, ctx: &Context, document: Document, is_reload: bool) {
        if let Some(files) = document.files() {
            ui::remember(ctx, &files.paths);
            self.dialogs.start_beside(&files.paths[0]);
        }
        self.dialogs.forget_document();
        let old = self.browser.take();
        let place = old.as_ref().filter(|_| is_reload).and_then(|old| old.selection.as_ref());
        self.browser = Some(Browser::new(document, place.map(|it| it.location.clone())));
        let views = if is_reload { self.views.for_another_document() } else { Views::default() };
        discard((old, std::mem::replace(&mut self.views, views)));
        if !is_reload {
            self.views.focus_if_shown(Pane::Items);
        }
    }

    fn close_document(&mut self, ctx: &Context, close_action: CloseAction) -> Result<(), Failure> {
        let files = self.document().and_then(Document::files).map(Files::with_patch);
        let endpoint = self.document().and_then(Document::endpoint).cloned();
        self.opening = None;
        self.last_error = None;
        match (close_action, files, endpoint) {
            (CloseAction::Open(paths), ..) => {
                self.opening = Some(Opening::start(&self.jobs, paths, false)?)
            }
            (CloseAction::Mount(path), files, _) => {
                let paths = files.into_iter().flatten().chain([path]).collect();
                self.opening = Some(Opening::start(&self.jobs, paths, true)?);
            }
            (CloseAction::Reload, Some(paths), _) => {
                self.opening = Some(Opening::start(&self.jobs, paths, true)?);
            }
            (CloseAction::Attach(game), ..) => {
                self.start(ctx, Document::attach(&self.jobs, game), false)
            }
            (CloseAction::Reload, _, Some(game)) => {
                self.start(ctx, Document::attach(&self.jobs, game), true)
            }
            (CloseAction::Reload, ..) => {}
            (CloseAction::Quit, ..) => {
                self.may_close = true;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Viewer").field("title", &self.title).finish_non_exhaustive()
    }
}
