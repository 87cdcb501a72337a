//! The control that suits the selected value, and what has been typed into it.

use super::{
    completion::{Completion, NameQuery},
    controls, style, widgets,
};
use crate::{
    browser::{Browser, Selection},
    command::{Browse, Command, Pane},
    document::{Edit, Gesture, Location},
    inspect::{MemberRow, text},
    jobs::Derived,
    script,
};
use egui::{Id, Key, KeyboardShortcut, Modifiers, Response, TextEdit, Ui};
use lip::{
    schema::Shape,
    value::{Value, View},
};

/// A longer text is laid out only on request, since that takes more than a frame.
const LONG_TEXT: usize = 32 << 10;
/// How many letters of a right-to-left text are repeated in reading order below the text field.
const ECHOED_LETTERS: usize = 500;

#[derive(Default)]
pub(crate) struct Editor {
    draft: Option<Draft>,
    first_widget: Option<Id>,
    /// For a reference that leads nowhere, the name that was probably meant.
    nearest: Derived<NameQuery, Option<String>>,
    /// Counts the drags of sliders.
    drags: u64,
}

/// The text in the field.
struct Draft {
    location: Location,
    /// The browser's version that the text was made from, or `None` if the user has cancelled the
    /// edit.
    version: Option<u64>,
    text: String,
    /// Whether the text has changed since it was last taken as an edit.
    is_changed: bool,
    is_shown: bool,
    had_focus: bool,
    completion: Completion,
    edit: fn(String) -> Edit,
}

impl Editor {
    /// Takes the edit that has been typed, if there is one.
    pub(crate) fn take_typed(&mut self) -> Option<Browse> {
        let draft = self.draft.as_mut().filter(|draft| draft.is_changed)?;
        draft.is_changed = false;
        Some(Browse::Edit(
            draft.location.clone(),
            (draft.edit)(draft.text.clone()),
            Gesture::Single,
        ))
    }

    /// The widget that gets the focus when the user asks to edit.
    pub(super) fn first_widget(&self) -> Option<Id> {
        self.first_widget
    }

    /// Says that the reference `value` dangles, and suggests the most similar name.
    pub(super) fn explain_dangling(&mut self, ui: &mut Ui, browser: &Browser, value: Value<'_>) {
        let mut text = "The build has no item of this name and type".to_string();
        if let (&(Shape::Ref(ty) | Shape::SoftRef(ty)), Some(name)) =
            (&value.ty().shape, value.reference_name())
        {
            let (jobs, input) =
                (&browser.document.jobs, (browser.document.catalog().clone(), ty, name.into()));
            self.nearest.update(jobs, "Looking for the name", input, |(catalog, ty, name), _| {
                Ok(catalog.nearest(*ty, name).map(String::from))
            });
            let nearest =
                self.nearest.value().into_iter().flatten().filter(|_| self.nearest.is_current());
            text.extend(nearest.map(|name| format!(": the nearest name is {name:?}")));
        }
        ui.colored_label(ui.visuals().error_fg_color, text);
    }

    /// Makes `widget` the one that gets the focus, unless an earlier widget has been chosen or this
    /// one is disabled.
    pub(super) fn offer(&mut self, widget: &Response) {
        self.first_widget = self.first_widget.or(widget.enabled().then_some(widget.id));
    }

    /// Draws the controls for the selected value. After an edit, the focus returns to `home`.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        selection: &Selection,
        member_row: &MemberRow<'_>,
        home: Pane,
        commands: &mut Vec<Command>,
    ) {
        let (inner, version) = (member_row.value.innermost(), browser.version);
        self.first_widget = None;
        // Keep the draft while the user is typing, even if a running game changes the value.
        let is_stale =
            |draft: &Draft| draft.version != Some(version) && !draft.had_focus && !draft.is_changed;
        self.draft.take_if(|draft| draft.location != selection.location || is_stale(draft));
        let mut field = |editor: &mut Self, ui: &mut Ui, edit: fn(String) -> Edit| {
            let is_key = matches!(inner.ty().shape, Shape::Map(_));
            let draft = editor.draft.get_or_insert_with(|| {
                let names = &browser.document.catalog().names;
                let text = if is_key { String::new() } else { text::typed(inner, names) };
                let (location, is_shown) = (selection.location.clone(), text.len() <= LONG_TEXT);
                Draft {
                    location,
                    version: Some(version),
                    text,
                    is_changed: false,
                    is_shown,
                    had_focus: false,
                    completion: Completion::default(),
                    edit,
                }
            });
            let response = draft.show(ui, browser, &inner.ty().shape, home, commands);
            editor.offer(&response);
        };
        let (mut gesture, mut chosen) = (Gesture::Single, Vec::new());
        match (inner.view(), &inner.ty().shape) {
            (View::Str(_) | View::Char(_), _) => field(self, ui, Edit::Text),
            (View::Elements(_), Shape::Map(_)) => field(self, ui, Edit::AddKey),
            (View::Weak(_) | View::WeakArray(_) | View::Ref(_) | View::SoftRef(_), _) => {
                field(self, ui, Edit::Typed);
            }
            (View::Integer(_) | View::Float(_), _) => {
                ui.horizontal(|ui| {
                    field(self, ui, Edit::Typed);
                    if let Some((slider, edit)) = controls::slider(ui, inner, member_row.range) {
                        if !slider.is_pointer_button_down_on() && !slider.drag_stopped() {
                            self.drags += 1;
                        }
                        gesture = Gesture::Drag(self.drags);
                        chosen.push((slider, edit));
                    }
                });
            }
            (View::Bool(is_set), _) => {
                chosen.push(controls::switch(ui, &member_row.name(), is_set))
            }
            (View::Flags(bits), Shape::Flags(set)) => chosen.extend(controls::flags(ui, set, bits)),
            (View::Enum(variant, _), Shape::Enum { variants, .. }) => {
                let names = || variants.iter().map(|it| &*it.name).collect();
                chosen.push(controls::menu(ui, "Variant", &variant.name, names));
            }
            _ => {}
        }
        chosen.extend(controls::wrappers(ui, selection, member_row.value));
        for (widget, edit) in chosen {
            self.offer(&widget);
            let location = || selection.location.clone();
            commands.extend(edit.map(|edit| Browse::Edit(location(), edit, gesture).into()));
        }
    }
}

impl Draft {
    fn show(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        shape: &Shape,
        home: Pane,
        commands: &mut Vec<Command>,
    ) -> Response {
        if !self.is_shown {
            let button = ui.button(format!("Show all {}", text::size(self.text.len() as u64)));
            self.is_shown = button.clicked();
            return button;
        }
        let id = Pane::Editor.id();
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let is_entered = has_focus
            && !widgets::is_shift_enter(ui)
            && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        if has_focus && !self.had_focus && !ui.input(|input| input.pointer.any_down()) {
            widgets::select_all(ui, id);
        }
        let response =
            widgets::field(ui, Pane::Editor, &mut self.text, style::MONO, |text| match shape {
                Shape::Str => TextEdit::multiline(text)
                    .desired_rows(1)
                    .desired_width(f32::INFINITY)
                    .return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter)),
                Shape::Map(_) => TextEdit::singleline(text).hint_text("The key of a new entry"),
                Shape::Scalar(_) | Shape::NonZero(_) => {
                    TextEdit::singleline(text).desired_width(180.0)
                }
                _ => TextEdit::singleline(text).desired_width(f32::INFINITY),
            });
        self.is_changed |= response.changed();
        if has_focus && script::has_right_to_left(&self.text) {
            ui.label(self.text.chars().take(ECHOED_LETTERS).collect::<String>());
        }
        let mut is_completed = false;
        if let Shape::Ref(ty) | Shape::SoftRef(ty) = *shape
            && self.is_changed
            && let Some(name) =
                self.completion.show(ui, browser, ty, &self.text, &response, is_entered)
        {
            self.text = name;
            is_completed = true;
        }
        let is_left = std::mem::replace(&mut self.had_focus, has_focus) && !has_focus;
        if is_left && ui.input(|input| input.key_pressed(Key::Escape)) {
            self.is_changed = false;
            self.version = None;
            commands.push(Command::Focus(home));
        } else if is_entered || is_completed {
            commands.push(Command::Focus(home));
        } else if is_left && self.is_changed && !self.completion.is_hovered() {
            commands.push(Command::Commit);
        }
        response
    }
}
