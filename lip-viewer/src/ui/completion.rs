//! Autocompletion of item names while a reference is being typed.

use crate::{
    Failure,
    answers::NameSearch,
    browser::Browser,
    document::Catalog,
    inspect::text,
    jobs::{Derived, Progress, Shared},
};
use egui::{Align2, Area, Button, Frame, Key, Order, Response, Ui};
use lip::TypeHash;

const MAX_SUGGESTIONS: usize = 8;

/// What names are looked up for: the catalog, the type of the referenced item, and the typed text.
pub(super) type NameQuery = (Shared<Catalog>, TypeHash, String);

#[derive(Default)]
pub(super) struct Completion {
    /// The best matches, and the number of further matches.
    names: Derived<NameQuery, (Vec<String>, usize)>,
    /// The name that the arrow keys have selected. If there is none, Enter applies the text as it
    /// is.
    marked: Option<usize>,
    is_hovered: bool,
}

impl Completion {
    /// Whether the pointer is over the list. A click on a name takes the focus from the field,
    /// which must not then apply the typed text.
    pub(super) fn is_hovered(&self) -> bool {
        self.is_hovered
    }

    /// Lists names above `field`, and returns the one that the user has picked.
    pub(super) fn show(
        &mut self,
        ui: &Ui,
        browser: &Browser,
        ty: TypeHash,
        typed: &str,
        field: &Response,
        is_entered: bool,
    ) -> Option<String> {
        let input = (browser.document.catalog().clone(), ty, typed.into());
        if self.names.update(&browser.document.jobs, "Completing", input, matches)
            || field.changed()
        {
            self.marked = None;
        }
        let (names, others) = self.names.value().filter(|(names, _)| !names.is_empty())?;
        if !field.has_focus() && !is_entered && !self.is_hovered {
            return None;
        }
        let presses = |key| ui.input(|input| input.num_presses(key)) as isize;
        let steps = presses(Key::ArrowDown) - presses(Key::ArrowUp);
        if steps != 0 {
            let from = self.marked.map_or(if steps > 0 { -1 } else { 0 }, |marked| marked as isize);
            self.marked = Some((from + steps).rem_euclid(names.len() as isize) as usize);
        }
        let mut picked = self.marked.filter(|_| is_entered);
        let area = Area::new(field.id.with("completion")).order(Order::Foreground);
        let area = area.pivot(Align2::LEFT_BOTTOM).fixed_pos(field.rect.left_top());
        let popup = area.show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_max_width(field.rect.width());
                for (number, name) in names.iter().enumerate() {
                    if ui
                        .add(Button::selectable(self.marked == Some(number), name).truncate())
                        .clicked()
                    {
                        picked = Some(number);
                    }
                }
                if *others > 0 {
                    ui.weak(format!("and {}", text::count(*others, "other")));
                }
            })
        });
        self.is_hovered = picked.is_none() && popup.response.contains_pointer();
        picked.map(|number| names[number].clone())
    }
}

/// The names that contain the typed words, shortest first. If there is none, the most similar name.
fn matches(
    (catalog, ty, typed): &NameQuery,
    progress: &Progress,
) -> Result<(Vec<String>, usize), Failure> {
    let search = NameSearch::new(typed);
    let entries =
        catalog.entries().iter().filter(|it| it.key.id.type_hash() == *ty && search.matches(it));
    let mut names: Vec<_> = entries.map(|entry| &*entry.name).collect();
    progress.check()?;
    names.sort_by_key(|&name| (name.len(), name));
    names.dedup();
    if names.is_empty() {
        names.extend(catalog.nearest(*ty, typed.trim()));
    }
    let others = names.len().saturating_sub(MAX_SUGGESTIONS);
    Ok((names.into_iter().take(MAX_SUGGESTIONS).map(String::from).collect(), others))
}
