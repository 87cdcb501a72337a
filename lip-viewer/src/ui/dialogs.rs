//! What covers the window until it is answered: questions, and the choice of a file.

use crate::{
    command::{Command, Leave},
    source::Endpoint,
};
use egui::{Context, Grid, Id, Key, Modal, Modifiers, TextEdit};
use egui_file_dialog::{DialogState, FileDialog};
use lip::Target;
use std::path::Path;

pub(crate) enum Question {
    /// Leaving would lose edits.
    Unsaved(Leave),
    /// Saving, and perhaps leaving after it, would lose what another program has written.
    Overwrite(Option<Leave>),
}

#[derive(Clone, Copy)]
pub(crate) enum Answer {
    Save,
    Discard,
    Cancel,
}

enum Purpose {
    Open,
    Save(Option<Target>),
}

#[derive(Default)]
pub(crate) struct Dialogs {
    question: Option<Question>,
    file: Option<(FileDialog, Purpose)>,
    /// What was last typed for a game, and whether it is being asked for.
    game: Endpoint,
    asks_for_game: bool,
}

/// A dialog that starts in the folder of `path`.
fn beside(path: Option<&Path>) -> FileDialog {
    let dialog = FileDialog::new()
        .default_size([760.0, 460.0])
        .anchor(egui::Align2::CENTER_CENTER, [0.0; 2]);
    let path = path.and_then(|path| std::path::absolute(path).ok());
    match path.as_deref().and_then(Path::parent) {
        Some(folder) => dialog.initial_directory(folder.into()),
        None => dialog,
    }
}

impl Dialogs {
    pub(crate) fn are_open(&self) -> bool {
        self.question.is_some() || self.file.is_some() || self.asks_for_game
    }

    pub(crate) fn ask(&mut self, question: Question) {
        (self.question, self.file) = (Some(question), None);
    }

    pub(crate) fn choose_file(&mut self, open: Option<&Path>) {
        let mut dialog = beside(open);
        dialog.pick_file();
        self.file = Some((dialog, Purpose::Open));
    }

    pub(crate) fn choose_game(&mut self) {
        if self.game.address.is_empty() {
            self.game.address = lip_stream::live::DEFAULT_ADDRESS.to_string();
        }
        self.asks_for_game = true;
    }

    /// `open` is the file that is open, or `None` for a game, and `last` the one that was.
    pub(crate) fn choose_copy(
        &mut self,
        open: Option<&Path>,
        last: Option<&Path>,
        target: Option<Target>,
    ) {
        let open = open.unwrap_or("edits.lip".as_ref());
        let (stem, extension) = (open.file_stem().unwrap_or_default(), open.extension());
        let suffix = target.map(|it| format!("-{}", it.name())).unwrap_or_default();
        let name =
            format!("{}{suffix}.{}", stem.display(), extension.unwrap_or("lip".as_ref()).display());
        let mut dialog = beside(last).default_file_name(&name);
        dialog.save_file();
        self.file = Some((dialog, Purpose::Save(target)));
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
            commands.extend(attaches.then(|| Command::Leave(Leave::Attach(self.game.clone()))));
        }
        if let Some((dialog, purpose)) = &mut self.file {
            dialog.update(ctx);
            commands.extend(dialog.take_picked().map(|path| match *purpose {
                Purpose::Open => Command::Leave(Leave::Open(path)),
                Purpose::Save(target) => Command::SaveAs(path, target),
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
            Self::Overwrite(_) => (
                format!("Another program has changed {file} since it was opened."),
                &[("Cancel", Answer::Cancel), ("Overwrite it", Answer::Save)],
            ),
        };
        let modal = Modal::new(Id::new("question")).show(ctx, |ui| {
            ui.label(text);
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
