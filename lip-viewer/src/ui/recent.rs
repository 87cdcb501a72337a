//! The list of recent builds, and the welcome screen. egui holds the list, and the program stores
//! it between runs.

use crate::{
    command::{CloseAction, Command, Pick, Purpose},
    document::title,
};
use egui::{Button, CentralPanel, Context, Id, Ui};
use std::path::{Path, PathBuf};

const REMEMBERED: usize = 10;

/// The mounts of each build, with the latest build first.
type Recent = Vec<Vec<PathBuf>>;

fn id() -> Id {
    Id::new("recent builds")
}

pub(crate) fn remember(ctx: &Context, paths: &[PathBuf]) {
    // A path that is not UTF-8 cannot be serialised, and would keep the whole list from being
    // stored.
    if paths.iter().all(|path| path.to_str().is_some()) {
        ctx.data_mut(|data| {
            let recent = data.get_persisted_mut_or_default::<Recent>(id());
            recent.retain(|other| other != paths);
            recent.insert(0, paths.into());
            recent.truncate(REMEMBERED);
        });
    }
}

/// A button for each recent build.
pub(super) fn buttons(ui: &mut Ui, commands: &mut Vec<Command>) {
    let recent: Recent = ui.data_mut(|data| data.get_persisted(id())).unwrap_or_default();
    if recent.is_empty() {
        ui.weak("Nothing has been opened yet.");
    }
    for paths in recent {
        let folder = paths.first().and_then(|path| path.parent()).unwrap_or(Path::new(""));
        let button = Button::new(title(&paths)).shortcut_text(folder.display().to_string());
        if ui.add(button.truncate()).clicked() {
            commands.push(Command::Close(CloseAction::Open(paths)));
        }
    }
}

pub(crate) fn welcome(ui: &mut Ui, is_opening: bool, commands: &mut Vec<Command>) {
    CentralPanel::default_margins().show(ui, |ui| {
        ui.vertical_centered(|ui| {
            ui.add_space(ui.available_height() / 8.0);
            if is_opening {
                super::style::prepare_letters(ui.ctx());
                return drop(ui.heading("Opening…"));
            }
            ui.heading("Drop a unit, a folder or an archive here");
            ui.add_space(8.0);
            let entries = [
                ("Open a file…", Command::Choose(Purpose::Open(Pick::File))),
                ("Open a folder…", Command::Choose(Purpose::Open(Pick::Folder))),
                ("Attach to a game…", Command::ChooseGame),
            ];
            super::widgets::menu_entries(ui, entries, commands);
            ui.add_space(12.0);
            ui.set_max_width(560.0);
            buttons(ui, commands);
        });
    });
}
