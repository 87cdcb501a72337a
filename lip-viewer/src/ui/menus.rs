//! The menus, with their shortcuts.

use super::{cell_style::CellStyle, layouts::TARGETS, recent, sides, widgets};
use crate::{
    browser::Browser,
    command::{Browse, CloseAction, Command, Output, Pane, Pick, Purpose, SidePanel},
    document::Direction::{Back, Forward},
    export::{Copied, Export},
    source::SaveExtent,
};
use egui::{
    Button, Context, Key, KeyboardShortcut, MenuBar, Modifiers, Panel, Sense, Ui, WidgetInfo,
    WidgetType,
};

/// A menu's entry, its shortcut, and what it does.
type Action = (&'static str, Modifiers, Key, fn() -> Command);

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);

fn choose_output(output: Output) -> Command {
    Command::Choose(Purpose::Write(output))
}

const OPEN: [Action; 4] = [
    ("Open…", CTRL, Key::O, || Command::Choose(Purpose::Open(Pick::File))),
    ("Open a folder…", CTRL_SHIFT, Key::O, || Command::Choose(Purpose::Open(Pick::Folder))),
    ("Attach to a game…", CTRL, Key::L, || Command::ChooseGame),
    ("Reload", Modifiers::NONE, Key::F5, || Command::Close(CloseAction::Reload)),
];
const SAVE: [Action; 5] = [
    ("Save", CTRL, Key::S, || Command::Save),
    ("Save as…", CTRL_SHIFT, Key::S, || choose_output(Output::Save(SaveExtent::Whole))),
    ("Save the edits as a patch…", CTRL, Key::P, || {
        choose_output(Output::Save(SaveExtent::Patch))
    }),
    ("Export as JSON…", CTRL, Key::E, || choose_output(Output::Export(Export::Json))),
    ("Export as a raw file…", CTRL_SHIFT, Key::E, || choose_output(Output::Export(Export::Raw))),
];
const QUIT: Action = ("Quit", CTRL, Key::Q, || Command::Close(CloseAction::Quit));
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
const GO: [Action; 15] = [
    ("Search names and ids", CTRL, Key::F, || Command::Focus(Pane::Search)),
    ("Search values", CTRL_SHIFT, Key::F, || Command::SearchValues),
    ("Go to a path or an offset", CTRL, Key::G, || Command::Focus(Pane::GoTo)),
    ("Items", CTRL, Key::Num1, || Command::Focus(Pane::Items)),
    ("Members", CTRL, Key::Num2, || Command::Focus(Pane::Members)),
    ("Bytes", CTRL, Key::Num3, || Command::Focus(Pane::Bytes)),
    ("References", CTRL, Key::Num4, || Command::Focus(Pane::References)),
    ("Sizes", CTRL, Key::Num5, || Command::Focus(Pane::Sizes)),
    ("Table", CTRL, Key::Num6, || Command::Focus(Pane::Table)),
    ("Preview", CTRL, Key::Num7, || Command::Focus(Pane::Preview)),
    ("Size map", CTRL, Key::Num8, || Command::Focus(Pane::SizeMap)),
    ("Storage", CTRL, Key::Num9, || Command::Focus(Pane::Storage)),
    ("Mounts and load lists", Modifiers::NONE, Key::F6, || Command::Focus(Pane::Mounts)),
    ("Problems", Modifiers::NONE, Key::F7, || Command::Focus(Pane::Problems)),
    ("Changes", Modifiers::NONE, Key::F8, || Command::Focus(Pane::Changes)),
];
const VIEW: [Action; 6] = [
    ("Items on the left", CTRL, Key::B, || Command::Toggle(SidePanel::Items)),
    ("Editor below the members", CTRL, Key::I, || Command::Toggle(SidePanel::Inspector)),
    ("Preview on the right", CTRL, Key::R, || Command::Toggle(SidePanel::Preview)),
    ("Bytes on the right", CTRL_SHIFT, Key::B, || Command::Toggle(SidePanel::Bytes)),
    ("Lists at the bottom", CTRL, Key::J, || Command::Toggle(SidePanel::Lists)),
    ("Light or dark", CTRL, Key::T, || Command::SwitchTheme),
];

pub(crate) fn shortcuts(ctx: &Context, commands: &mut Vec<Command>) {
    // A text field has an undo of its own, and moves by words with Alt.
    let outside_text =
        EDIT.iter().chain(&TRAVEL).chain([&REDO]).filter(|_| !ctx.text_edit_focused());
    let anywhere = [&OPEN[..], &SAVE, &GO, &VIEW].into_iter().flatten().chain([&QUIT]);
    let mut actions: Vec<_> = anywhere.chain(outside_text).collect();
    // egui also matches a shortcut when Shift is held, so test the shortcuts with Shift first.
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

fn entries(
    ui: &mut Ui,
    actions: &[Action],
    browser: Option<&Browser>,
    commands: &mut Vec<Command>,
) {
    for &(label, modifiers, key, command) in actions {
        let (shortcut, command) = (KeyboardShortcut::new(modifiers, key), command());
        let is_on = matches!(command, Command::Toggle(side) if sides::is_shown(ui.ctx(), side));
        let button =
            Button::new(label).selected(is_on).shortcut_text(ui.ctx().format_shortcut(&shortcut));
        if ui.add_enabled(is_possible(&command, browser), button).clicked() {
            commands.push(command);
        }
    }
}

fn is_possible(command: &Command, browser: Option<&Browser>) -> bool {
    let Some(browser) = browser else {
        return matches!(
            command,
            Command::Choose(Purpose::Open(_))
                | Command::ChooseGame
                | Command::SwitchTheme
                | Command::Close(CloseAction::Quit)
        );
    };
    match command {
        Command::Browse(Browse::Step(direction)) => browser.document.can_step(*direction),
        Command::Browse(Browse::Travel(direction)) => browser.can_travel(*direction),
        Command::Choose(Purpose::Mount(_)) => browser.document.files().is_some(),
        Command::Choose(Purpose::Write(output)) => match output {
            Output::Save(SaveExtent::Patch) => !browser.document.snapshot.edits.is_empty(),
            Output::Save(_) => browser.document.catalog().mounts.len() <= 1,
            Output::Export(Export::Json) => {
                browser.selection.as_ref().is_some_and(|it| it.content.value().is_some())
            }
            Output::Export(_) => browser.selection.is_some(),
        },
        _ => true,
    }
}

fn file_menu(ui: &mut Ui, browser: Option<&Browser>, commands: &mut Vec<Command>) {
    entries(ui, &OPEN, browser, commands);
    ui.menu_button("Open a recent build", |ui| recent::buttons(ui, commands));
    let purposes = [
        ("Add a patch or a mod", Purpose::Mount as fn(Pick) -> Purpose),
        ("Compare with an earlier build", Purpose::Compare),
    ];
    for (label, purpose) in purposes {
        ui.add_enabled_ui(is_possible(&Command::Choose(purpose(Pick::File)), browser), |ui| {
            let picks = [("In a file…", Pick::File), ("In a folder…", Pick::Folder)];
            let picks = picks.map(|(label, pick)| (label, Command::Choose(purpose(pick))));
            ui.menu_button(label, |ui| widgets::menu_entries(ui, picks, commands));
        });
    }
    ui.separator();
    entries(ui, &SAVE, browser, commands);
    ui.add_enabled_ui(
        is_possible(&choose_output(Output::Save(SaveExtent::Whole)), browser),
        |ui| {
            ui.menu_button("Save for another target", |ui| {
                for (target, platforms) in TARGETS {
                    if ui.button(format!("{}: {platforms}…", target.name())).clicked() {
                        commands.push(choose_output(Output::Save(SaveExtent::Converted(target))));
                    }
                }
            });
        },
    );
    ui.separator();
    entries(ui, &[QUIT], browser, commands);
}

fn edit_menu(ui: &mut Ui, browser: Option<&Browser>, commands: &mut Vec<Command>) {
    entries(ui, &EDIT, browser, commands);
    ui.separator();
    ui.add_enabled_ui(browser.is_some(), |ui| {
        widgets::copy_menu(ui, Copied::Value, commands);
        let of_item = [("Copy the item's name", Copied::Name), ("Copy the item's id", Copied::Id)];
        widgets::menu_entries(ui, of_item.map(|(label, it)| (label, Command::Copy(it))), commands);
    });
}

pub(crate) fn menu_bar(ui: &mut Ui, browser: Option<&Browser>, commands: &mut Vec<Command>) {
    let menus = |ui: &mut Ui| {
        ui.menu_button("File", |ui| file_menu(ui, browser, commands));
        ui.menu_button("Edit", |ui| edit_menu(ui, browser, commands));
        ui.menu_button("Go", |ui| entries(ui, &GO, browser, commands));
        ui.menu_button("View", |ui| entries(ui, &VIEW, browser, commands));
        ui.separator();
        for (label, modifiers, key, command) in TRAVEL {
            let shortcut = ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key));
            let button = ui.add_enabled(is_possible(&command(), browser), Button::new(label));
            commands.extend(button.on_hover_text(shortcut).clicked().then(command));
        }
        if let Some(title) = browser.and_then(Browser::entry).map(|entry| entry.title()) {
            ui.separator();
            let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
            response.widget_info(|| {
                WidgetInfo::labeled(WidgetType::Label, true, format!("Item {title}"))
            });
            CellStyle::text(ui.visuals().strong_text_color()).keeping_ends().paint(
                ui.painter(),
                rect,
                &title,
            );
        }
    };
    Panel::top("menus").show(ui, |ui| MenuBar::new().ui(ui, menus));
}
