//! Small parts that several views share.

use crate::{
    browser::Browser,
    command::{Browse, Command, Pane},
    document::Links,
    export::Copied,
    jobs::{Derived, Shared},
    script,
};
use egui::{
    Event, FontId, Id, Key, Response, TextBuffer, TextEdit, TextFormat, Ui,
    text::{CCursor, CCursorRange},
};

/// Selects the text of a field, so that typing replaces it.
pub(super) fn select_all(ui: &Ui, field: Id) {
    let mut state = TextEdit::load_state(ui.ctx(), field).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(usize::MAX))));
    state.store(ui.ctx(), field);
}

/// Adds the text field that `build` makes. While the field has the focus, right-to-left text is
/// laid out in typing order, so that the cursor is drawn in the right place.
pub(super) fn field(
    ui: &mut Ui,
    pane: Pane,
    text: &mut String,
    font: FontId,
    build: impl for<'t> FnOnce(&'t mut String) -> TextEdit<'t>,
) -> Response {
    let is_typed_in = ui.memory(|memory| memory.has_focus(pane.id()));
    let format = TextFormat::simple(font.clone(), ui.visuals().text_color());
    let mut in_typed_order = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
        let mut job = script::letter_by_letter(text.as_str(), &format);
        job.wrap.max_width = if pane == Pane::Editor { width } else { f32::INFINITY };
        ui.fonts_mut(|fonts| fonts.layout_job(job))
    };
    let needs_it = is_typed_in && script::has_right_to_left(text);
    let field = build(text).id(pane.id()).font(font);
    ui.add(if needs_it { field.layouter(&mut in_typed_order) } else { field })
}

/// Whether Shift was down as Enter was pressed in this frame. It may have been let go since.
pub(super) fn is_shift_enter(ui: &Ui) -> bool {
    let is_it = |event: &Event| matches!(event, Event::Key { key: Key::Enter, pressed: true, modifiers, .. } if modifiers.shift);
    ui.input(|input| input.events.iter().any(is_it))
}

/// The graph of all references, once it is ready. Until then, shows the progress or the error. For
/// a running game, also shows a button that reads all items.
pub(super) fn links(
    ui: &mut Ui,
    browser: &Browser,
    commands: &mut Vec<Command>,
) -> Option<Shared<Links>> {
    let survey = &browser.document.survey;
    if browser.document.game_status().is_some() {
        let label = if survey.is_started() { "Read all items again" } else { "Read all items" };
        if ui.button(label).clicked() {
            commands.push(Browse::Survey.into());
        }
    }
    if let Some(error) = survey.error() {
        ui.colored_label(ui.visuals().error_fg_color, error.to_string());
    } else if survey.is_started() && survey.findings.links.is_none() {
        ui.weak("Reading the references…");
    }
    survey.findings.links.clone()
}

/// Returns the latest value of `derived`, and shows its error if it has one.
pub(super) fn value_or_error<'a, I: Clone + PartialEq + Send, V: Send>(
    ui: &mut Ui,
    derived: &'a Derived<I, V>,
) -> Option<&'a V> {
    if let Some(error) = derived.error() {
        ui.colored_label(ui.visuals().error_fg_color, error.to_string());
    }
    derived.value()
}

pub(super) fn menu_entries(
    ui: &mut Ui,
    entries: impl IntoIterator<Item = (&'static str, Command)>,
    commands: &mut Vec<Command>,
) {
    for (label, command) in entries {
        if ui.button(label).clicked() {
            commands.push(command);
        }
    }
}

/// The menu entries for copying the selected value. `value` is what "Copy the value" copies.
pub(super) fn copy_menu(ui: &mut Ui, value: Copied, commands: &mut Vec<Command>) {
    let entries = [
        ("Copy the value", value),
        ("Copy the path", Copied::Path),
        ("Copy the bytes", Copied::Bytes),
    ];
    menu_entries(ui, entries.map(|(label, copied)| (label, Command::Copy(copied))), commands);
}
