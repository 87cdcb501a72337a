//! The menus with their shortcuts, the status bar, and the window before anything is open.

use super::layouts::TARGETS;
use crate::{
    browser::Browser,
    command::{Browse, Command, Leave, Pane},
    document::Direction::{Back, Forward},
    inspect::text,
};
use egui::{
    Align, Button, CentralPanel, Context, Key, KeyboardShortcut, Layout, MenuBar, Modifiers, Panel,
    Ui,
};
use std::time::Duration;

/// What the last command has to say.
pub(crate) enum Notice {
    Done(String),
    Error(String),
}

/// A menu's entry, its shortcut, and what it does.
type Action = (&'static str, Modifiers, Key, fn() -> Command);

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);

const OPEN: Action = ("Open…", CTRL, Key::O, || Command::ChooseFile);
const QUIT: Action = ("Quit", CTRL, Key::Q, || Command::Leave(Leave::Quit));
const ATTACH: Action = ("Attach to a game…", CTRL, Key::L, || Command::ChooseGame);
const FILE: [Action; 5] = [
    OPEN,
    ATTACH,
    ("Reload", Modifiers::NONE, Key::F5, || Command::Leave(Leave::Reload)),
    ("Save", CTRL, Key::S, || Command::Save),
    ("Save as…", CTRL_SHIFT, Key::S, || Command::ChooseCopy(None)),
];
const EDIT: [Action; 3] = [
    ("Undo", CTRL, Key::Z, || Browse::Step(Back).into()),
    ("Redo", CTRL_SHIFT, Key::Z, || Browse::Step(Forward).into()),
    ("Edit the value", Modifiers::NONE, Key::F2, || Command::Focus(Pane::Editor)),
];
const REDO: Action = ("Redo", CTRL, Key::Y, || Browse::Step(Forward).into());
const TRAVEL: [Action; 2] = [
    ("Back", Modifiers::ALT, Key::ArrowLeft, || Browse::Travel(Back).into()),
    ("Forward", Modifiers::ALT, Key::ArrowRight, || Browse::Travel(Forward).into()),
];
const VIEW: [Action; 8] = [
    ("Search items", CTRL, Key::F, || Command::Focus(Pane::Search)),
    ("Go to a path or an offset", CTRL, Key::G, || Command::Focus(Pane::GoTo)),
    ("Items", CTRL, Key::Num1, || Command::Focus(Pane::Items)),
    ("Members", CTRL, Key::Num2, || Command::Focus(Pane::Members)),
    ("Bytes", CTRL, Key::Num3, || Command::Focus(Pane::Bytes)),
    ("Referrers", CTRL, Key::Num4, || Command::Focus(Pane::Referrers)),
    ("Sizes", CTRL, Key::Num5, || Command::Focus(Pane::Sizes)),
    ("Light or dark", CTRL, Key::T, || Command::SwitchTheme),
];

pub(crate) fn shortcuts(ctx: &Context, commands: &mut Vec<Command>) {
    // A text field has an undo of its own, and moves by words with Alt.
    let outside_text =
        EDIT.iter().chain(&TRAVEL).chain([&REDO]).filter(|_| !ctx.text_edit_focused());
    let mut actions: Vec<_> = FILE.iter().chain(&VIEW).chain([&QUIT]).chain(outside_text).collect();
    // A shortcut also answers when Shift is added, so those that need it come first.
    actions.sort_by_key(|(_, modifiers, ..)| !modifiers.shift);
    ctx.input_mut(|input| {
        for &(_, modifiers, key, command) in actions {
            commands.extend((0..input.count_and_consume_key(modifiers, key)).map(|_| command()));
        }
        let buttons = [(egui::PointerButton::Extra1, Back), (egui::PointerButton::Extra2, Forward)];
        let pressed =
            buttons.into_iter().filter(|(button, _)| input.pointer.button_pressed(*button));
        commands.extend(pressed.map(|(_, direction)| Browse::Travel(direction).into()));
    });
}

fn entry(
    ui: &mut Ui,
    &(label, modifiers, key, command): &Action,
    browser: Option<&Browser>,
    commands: &mut Vec<Command>,
) {
    let shortcut = ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key));
    let command = command();
    if ui
        .add_enabled(is_possible(&command, browser), Button::new(label).shortcut_text(shortcut))
        .clicked()
    {
        commands.push(command);
        ui.close();
    }
}

fn is_possible(command: &Command, browser: Option<&Browser>) -> bool {
    match (command, browser) {
        (
            Command::ChooseFile
            | Command::ChooseGame
            | Command::SwitchTheme
            | Command::Leave(Leave::Quit),
            _,
        ) => true,
        (Command::Browse(Browse::Step(direction)), Some(it)) => it.document.can_step(*direction),
        (Command::Browse(Browse::Travel(direction)), Some(it)) => it.can_travel(*direction),
        (_, browser) => browser.is_some(),
    }
}

pub(crate) fn menu_bar(ui: &mut Ui, browser: Option<&Browser>, commands: &mut Vec<Command>) {
    let menus = |ui: &mut Ui| {
        ui.menu_button("File", |ui| {
            FILE.iter().for_each(|action| entry(ui, action, browser, commands));
            ui.add_enabled_ui(browser.is_some(), |ui| {
                ui.menu_button("Save for another target", |ui| {
                    for (target, platforms) in TARGETS {
                        if ui.button(format!("{}: {platforms}…", target.name())).clicked() {
                            commands.push(Command::ChooseCopy(Some(target)));
                        }
                    }
                });
            });
            entry(ui, &QUIT, browser, commands);
        });
        for (name, actions) in [("Edit", &EDIT[..]), ("View", &VIEW)] {
            ui.menu_button(name, |ui| {
                actions.iter().for_each(|it| entry(ui, it, browser, commands))
            });
        }
        ui.separator();
        for (label, modifiers, key, command) in TRAVEL {
            let shortcut = ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key));
            let button = ui.add_enabled(is_possible(&command(), browser), Button::new(label));
            commands.extend(button.on_hover_text(shortcut).clicked().then(command));
        }
        if let Some(entry) = browser.and_then(Browser::entry) {
            ui.separator();
            ui.add(egui::Label::new(egui::RichText::new(&entry.name).strong()).truncate());
        }
    };
    Panel::top("menus").show(ui, |ui| MenuBar::new().ui(ui, menus));
}

pub(crate) fn status_bar(ui: &mut Ui, browser: Option<&Browser>, notice: Option<&Notice>) {
    Panel::bottom("status").show(ui, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            if let Some(browser) = browser {
                ui.weak(summary(ui.ctx(), browser));
            }
            ui.with_layout(Layout::top_down(Align::Min), |ui| match notice {
                Some(Notice::Error(text)) => ui.colored_label(ui.visuals().error_fg_color, text),
                Some(Notice::Done(text)) => ui.label(text),
                None => ui.label(""),
            });
        });
    });
}

fn summary(ctx: &Context, browser: &Browser) -> String {
    let (document, unread) = (&browser.document, browser.document.survey.findings().unread);
    let mut parts = vec![document.title()];
    parts.extend(document.is_unsaved().then(|| "unsaved".into()));
    parts.extend(document.catalog.target.map(|target| target.to_string()));
    parts.push(text::count(document.catalog.entries().len(), "item"));
    if unread > 0 {
        parts.push(format!("checking {unread} more"));
    }
    if unread > 0 || document.news().is_some() {
        ctx.request_repaint_after(Duration::from_millis(200));
    }
    parts.join("  ·  ")
}

pub(crate) fn welcome(ui: &mut Ui, commands: &mut Vec<Command>) {
    CentralPanel::default_margins().show(ui, |ui| {
        ui.vertical_centered(|ui| {
            ui.add_space(ui.available_height() / 3.0);
            ui.heading("Drop a unit or an archive here");
            ui.add_space(8.0);
            commands.extend(ui.button("Open a file…").clicked().then(OPEN.3));
            commands.extend(ui.button(ATTACH.0).clicked().then(ATTACH.3));
        });
    });
}
