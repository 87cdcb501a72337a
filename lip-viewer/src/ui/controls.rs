//! Controls that make an edit as soon as they are used, such as check boxes and sliders.

use crate::{browser::Selection, document::Edit};
use egui::{ComboBox, Response, Slider, SliderClamping, Ui};
use lip::{
    schema::{FlagSet, NamedBits, Shape},
    value::{Value, View},
};
use std::collections::BTreeSet;

/// A control, and the edit that it was used for in this frame.
pub(super) type ControlResponse = (Response, Option<Edit>);

pub(super) fn switch(ui: &mut Ui, name: &str, mut is_set: bool) -> ControlResponse {
    let response = ui.checkbox(&mut is_set, name);
    let edit = response.changed().then(|| Edit::Typed(is_set.to_string()));
    (response, edit)
}

/// A slider, if `value` is a number whose range has two ends.
pub(super) fn slider(
    ui: &mut Ui,
    value: Value<'_>,
    range: Option<(f64, f64)>,
) -> Option<ControlResponse> {
    let (min, max) = range.filter(|(min, max)| min < max && (max - min).is_finite())?;
    let (mut number, step) = match value.view() {
        View::Integer(number) => (number as f64, 1.0),
        View::Float(number) => (number, 0.0),
        _ => return None,
    };
    let slider = Slider::new(&mut number, min..=max).step_by(step).show_value(false);
    let response = ui.add(slider.clamping(SliderClamping::Edits));
    let is_used = response.has_focus() || response.interact_pointer_pos().is_some();
    let edit = (is_used && response.changed()).then(|| Edit::Typed(number.to_string()));
    Some((response, edit))
}

pub(super) fn menu<'a>(
    ui: &mut Ui,
    label: &str,
    now: &'a str,
    names: impl FnOnce() -> Vec<&'a str>,
) -> ControlResponse {
    let mut chosen = now;
    let menu = ComboBox::from_label(label).selected_text(now).width(180.0).height(400.0).show_ui(
        ui,
        |ui| {
            for name in names() {
                if ui.selectable_value(&mut chosen, name, name).clicked() {
                    ui.close();
                }
            }
        },
    );
    if chosen != now {
        menu.response.request_focus();
    }
    (menu.response, (chosen != now).then(|| Edit::Variant(chosen.into())))
}

/// A check box for each flag, and radio buttons for each exclusivity group.
pub(super) fn flags(ui: &mut Ui, set: &FlagSet, bits: u64) -> Vec<ControlResponse> {
    let mut used = Vec::new();
    let mut offer = |response: Response, bits: u64| {
        let edit = response.clicked().then(|| Edit::Typed(bits.to_string()));
        used.push((response, edit));
    };
    let is_free =
        |flag: &&NamedBits| flag.1 != 0 && set.groups.iter().all(|(_, all)| !all.contains(flag));
    ui.horizontal_wrapped(|ui| {
        for (name, mask) in set.flags.iter().filter(is_free) {
            let is_set = bits & mask == *mask;
            offer(
                ui.checkbox(&mut { is_set }, name),
                if is_set { bits & !mask } else { bits | mask },
            );
        }
    });
    for (group, choices) in &set.groups {
        let all = choices.iter().fold(0, |all, flag| all | flag.1);
        let none = choices.iter().all(|flag| flag.1 != 0).then_some(("none", 0));
        ui.horizontal_wrapped(|ui| {
            ui.weak(group);
            for (name, mask) in choices.iter().map(|flag| (&*flag.0, flag.1)).chain(none) {
                offer(ui.radio(bits & all == mask, name), bits & !all | mask);
            }
        });
    }
    used
}

/// The control for an `Opt` or a `Poly` around a value.
pub(super) fn wrappers<'a>(
    ui: &mut Ui,
    selection: &'a Selection,
    value: Value<'a>,
) -> Option<ControlResponse> {
    match (&value.ty().shape, selection.content.value()) {
        (Shape::Opt(_), _) => {
            let mut is_some = matches!(value.view(), View::Opt(Some(_)));
            let response = ui.checkbox(&mut is_some, "Has a value");
            let edit = response.changed().then_some(Edit::Present(is_some));
            Some((response, edit))
        }
        (Shape::Poly, Some(item)) => Some(menu(ui, "Type", &value.innermost().ty().name, || {
            let schema = item.schema();
            let implementors: Vec<_> = schema.implementors(&schema[value.node_id()]).collect();
            if implementors.len() < schema.roots().len() {
                return implementors.into_iter().map(|it| &*schema[it].name).collect();
            }
            // A schema from the first release does not list a trait's implementors, so offer those
            // that the item already has.
            let (mut walk, mut names) = (item.root().walk(), BTreeSet::new());
            while let Some(child) = walk.next() {
                let element = child.value.ty().shape.element().map(|it| &item.schema()[it]);
                if element.is_some_and(|it| it.is_uniform()) {
                    walk.skip_parts();
                } else if child.value.node_id() == value.node_id() {
                    names.insert(&*child.value.innermost().ty().name);
                }
            }
            names.into_iter().collect()
        })),
        _ => None,
    }
}
