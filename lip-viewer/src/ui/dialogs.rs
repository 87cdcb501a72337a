//! Modal dialogs: questions, the file dialog, and the form for attaching to a game.

use crate::{
    Failure,
    browser::Browser,
    command::{CloseAction, Command, Output, Pick, Purpose},
    document::file_name,
    source::{Endpoint, SaveExtent},
    viewer::WriteRequest,
};
use egui::{Align2, Context, Grid, Id, Key, Modal, Modifiers, TextEdit, vec2};
use egui_file_dialog::{DialogState, FileDialog};
use std::path::{Path, PathBuf};

pub(crate) enum Question {
    /// Leaving would lose edits.
    Unsaved(CloseAction),
    /// Saving would lose what another program has written to this file.
    Overwrite(WriteRequest, PathBuf),
    /// Writing would replace this read-only file.
    ReadOnly(WriteRequest, PathBuf),
}

#[derive(Clone, Copy)]
pub(crate) enum Answer {
    Save,
    Discard,
    Cancel,
}

#[derive(Default)]
pub(crate) struct Dialogs {
    question: Option<Question>,
    file: Option<(FileDialog, Purpose)>,
    /// The command to run after the save that a path is being chosen for.
    after_save: Option<CloseAction>,
    /// The folder of the open build, or of the last one. File dialogs start there.
    folder: Option<PathBuf>,
    /// The address and token that were last typed for a game.
    game: Endpoint,
    asks_for_game: bool,
}

/// The file name that the dialog suggests for `output`. Fails if that output is not possible.
fn default_name(output: &Output, browser: &Browser) -> Result<String, Failure> {
    let Some(files) = browser.document.files().filter(|_| matches!(output, Output::Save(_))) else {
        return Ok(match output {
            Output::Export(export) => {
                export.file_name(browser.entry().ok_or("no item is selected")?)
            }
            Output::Save(_) => "edits.lip".into(),
        });
    };
    if matches!(output, Output::Save(SaveExtent::Patch)) {
        if browser.document.snapshot.edits.is_empty() {
            return Err("nothing has been edited, so a patch would be empty".into());
        }
    } else if files.paths.len() > 1 {
        return Err("several mounts can be saved only as a patch".into());
    }
    let open = &files.paths[0];
    let stem = open.file_stem().unwrap_or_default().display();
    let extension = open.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
    Ok(match output {
        Output::Save(SaveExtent::Patch) => {
            let later = (2..).map(|number| format!("{stem}-edits-{number}.lipa"));
            let mut names = [format!("{stem}-edits.lipa")].into_iter().chain(later);
            names.find(|name| !browser.document.catalog().mounts.contains(name)).unwrap_or_default()
        }
        Output::Save(SaveExtent::Converted(target)) => {
            format!("{stem}-{}{extension}", target.name())
        }
        _ => file_name(open),
    })
}

impl Dialogs {
    pub(crate) fn are_open(&self) -> bool {
        self.question.is_some() || self.file.is_some() || self.asks_for_game
    }

    pub(crate) fn ask(&mut self, question: Question) {
        self.question = Some(question);
        self.file = None;
    }

    /// Closes the dialogs that are about a document that is no longer open.
    pub(crate) fn forget_document(&mut self) {
        self.question = None;
        self.after_save = None;
        self.file.take_if(|(_, purpose)| matches!(purpose, Purpose::Write(_)));
    }

    /// Makes file dialogs start in the folder that holds `path`.
    pub(crate) fn start_beside(&mut self, path: &Path) {
        self.folder = path.parent().map(PathBuf::from);
    }

    pub(crate) fn choose(
        &mut self,
        purpose: Purpose,
        browser: Option<&Browser>,
    ) -> Result<(), Failure> {
        let mut dialog = FileDialog::new()
            .default_size([760.0, 400.0])
            .anchor(Align2::CENTER_CENTER, vec2(0.0, 0.0));
        if let Some(folder) = &self.folder {
            dialog = dialog.initial_directory(folder.clone());
        }
        match &purpose {
            Purpose::Open(pick) | Purpose::Mount(pick) | Purpose::Compare(pick) => match pick {
                Pick::File => dialog.pick_file(),
                Pick::Folder => dialog.pick_directory(),
            },
            Purpose::Write(output) => {
                dialog = dialog
                    .default_file_name(&default_name(output, browser.ok_or("nothing is open")?)?);
                dialog.save_file();
            }
        }
        self.file = Some((dialog, purpose));
        self.after_save = None;
        Ok(())
    }

    pub(crate) fn set_after_save(&mut self, after_save: Option<CloseAction>) {
        self.after_save = after_save;
    }

    pub(crate) fn take_after_save(&mut self) -> Option<CloseAction> {
        self.after_save.take()
    }

    pub(crate) fn choose_game(&mut self) {
        if self.game.address.is_empty() {
            self.game.address = lip_stream::live::DEFAULT_ADDRESS.to_string();
        }
        self.asks_for_game = true;
    }

    /// Returns a question once it has its answer. `file` is the name of what is open.
    pub(crate) fn show(
        &mut self,
        ctx: &Context,
        file: &str,
        commands: &mut Vec<Command>,
    ) -> Option<(Question, Answer)> {
        if self.asks_for_game
            && let Some(attaches) = ask_for_game(ctx, &mut self.game)
        {
            self.asks_for_game = false;
            if attaches {
                commands.push(Command::Close(CloseAction::Attach(self.game.clone())));
            }
        }
        if let Some((dialog, purpose)) = &mut self.file {
            dialog.update(ctx);
            commands.extend(dialog.take_picked().map(|path| match purpose {
                Purpose::Open(_) => Command::Close(CloseAction::Open(vec![path])),
                Purpose::Mount(_) => Command::Close(CloseAction::Mount(path)),
                Purpose::Compare(_) => Command::Compare(vec![path]),
                Purpose::Write(Output::Export(export))
                    if let Some(extension) = export.extension()
                        && path.extension().is_none()
                        && !path.with_extension(extension).exists() =>
                {
                    Command::Write(path.with_extension(extension), Output::Export(export.clone()))
                }
                Purpose::Write(output) => Command::Write(path, output.clone()),
            }));
        }
        self.file.take_if(|(dialog, _)| *dialog.state() != DialogState::Open);
        let answer = self.question.as_ref()?.show(ctx, file)?;
        self.question.take().map(|question| (question, answer))
    }
}

/// Returns whether to attach, once that is decided.
fn ask_for_game(ctx: &Context, game: &mut Endpoint) -> Option<bool> {
    let modal = Modal::new(Id::new("game")).show(ctx, |ui| {
        ui.label("Attach to a running game. Edits are sent as they are made.");
        let fields = [("Address", &mut game.address, false), ("Token", &mut game.token, true)];
        let fields = Grid::new("fields").num_columns(2).show(ui, |ui| {
            fields.map(|(name, text, is_secret)| {
                let label = ui.label(name);
                let field = ui.add(TextEdit::singleline(text).password(is_secret));
                ui.end_row();
                field.labelled_by(label.id)
            })
        });
        let [attach, cancel] = ui.horizontal(|ui| [ui.button("Attach"), ui.button("Cancel")]).inner;
        if ![&attach, &cancel].into_iter().chain(&fields.inner).any(|it| it.has_focus()) {
            fields.inner[0].request_focus();
        }
        let is_entered = ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        (is_entered || attach.clicked() || cancel.clicked()).then(|| !cancel.clicked())
    });
    modal.inner.or_else(|| modal.should_close().then_some(false))
}

impl Question {
    fn show(&self, ctx: &Context, file: &str) -> Option<Answer> {
        let (text, answers): (_, &[_]) = match self {
            Self::Unsaved(_) => (
                format!("{file} has edits that are not saved."),
                &[
                    ("Save them", Answer::Save),
                    ("Discard them", Answer::Discard),
                    ("Cancel", Answer::Cancel),
                ],
            ),
            Self::Overwrite(_, path) => (
                format!("Another program has changed {} meanwhile.", file_name(path)),
                &[("Cancel", Answer::Cancel), ("Overwrite it", Answer::Save)],
            ),
            Self::ReadOnly(_, path) => (
                format!("{} is read-only. It may be locked, or not checked out.", path.display()),
                &[("Cancel", Answer::Cancel), ("Replace it", Answer::Save)],
            ),
        };
        let modal = Modal::new(Id::new(("question", &text))).show(ctx, |ui| {
            ui.label(&text);
            ui.add_space(8.0);
            let row = ui.horizontal(|ui| {
                answers.iter().map(|(label, _)| ui.button(*label)).collect::<Vec<_>>()
            });
            if !row.inner.iter().any(|button| button.has_focus()) {
                row.inner[0].request_focus();
            }
            row.inner.iter().position(|button| button.clicked()).map(|number| answers[number].1)
        });
        modal.inner.or_else(|| modal.should_close().then_some(Answer::Cancel))
    }
}
