//! All that is known of the selected member, with the means to change it.

use super::{editor::Editor, style};
use crate::{
    browser::{Browser, Selection},
    command::{Browse, Command, Pane},
    document::Edit,
    inspect::{Link, Spot, owned_bytes, part_count, text},
};
use egui::{Label, RichText, ScrollArea, Ui};
use lip::{schema::Shape, value::View};

pub(super) fn show(
    ui: &mut Ui,
    browser: &Browser,
    selection: &Selection,
    editor: &mut Editor,
    home: Pane,
    commands: &mut Vec<Command>,
) {
    let Some((item, spot)) = selection.content.value().zip(selection.spot()) else {
        return ui.take_available_space();
    };
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let path = RichText::new(spot.full_path(item.root())).font(style::MONO).strong();
        ui.horizontal_wrapped(|ui| {
            ui.add(Label::new(path).wrap());
            ui.weak(facts(browser, &spot).join("  ·  "));
        });
        let is_editable = browser.is_intact() && !spot.read_only;
        ui.add_enabled_ui(is_editable, |ui| {
            editor.show(ui, browser, selection, &spot, home, commands)
        });
        if browser.dangles(spot.value, selection.location.key) {
            editor.explain_dangling(ui, browser, spot.value.innermost());
        }
        let actions: Vec<_> = actions(&spot).filter(|_| is_editable).collect();
        let has_buttons = spot.link().is_some() || !actions.is_empty();
        let buttons = |ui: &mut Ui| {
            if let Some(link) = spot.link() {
                let label =
                    if let Link::Item(_) = link { "Go to the item" } else { "Follow the pointer" };
                if ui.button(label).clicked() {
                    commands.push(Browse::Follow(spot.address.clone()).into());
                }
            }
            for (label, edit) in actions {
                let button = ui.button(label);
                editor.offer(&button);
                if button.clicked() {
                    commands.push(selection.edit(edit).into());
                }
            }
        };
        if has_buttons {
            ui.horizontal_wrapped(buttons);
        }
        docs(&spot).for_each(|doc| drop(ui.label(reflow(doc))));
    });
}

fn facts(browser: &Browser, spot: &Spot<'_>) -> Vec<String> {
    let (value, inner) = (spot.value, spot.value.innermost());
    let place = |range: std::ops::Range<usize>| {
        format!("{} at {:#x}", text::count(range.len(), "byte"), range.start)
    };
    let ty = (!spot.address.is_empty()).then(|| value.ty().name.clone());
    let mut facts: Vec<_> = ty.into_iter().chain([place(value.range())]).collect();
    facts.extend(owned_bytes(value).map(|range| format!("owns {}", place(range))));
    facts.extend(matches!(value.view(), View::Poly(_)).then(|| format!("a {}", inner.ty().name)));
    if let Some(entry) = browser.entry().filter(|_| spot.address.is_empty()) {
        facts.extend(entry.class.map(|class| format!("{class} memory")));
        let mounts = &browser.document.catalog().mounts;
        facts.extend(mounts.get(entry.mount).map(|mount| format!("from {mount}")));
        facts.push(format!("id {}", entry.key.id));
    }
    facts.extend(spot.read_only.then(|| "read-only".into()));
    facts.extend(spot.range.map(|(min, max)| format!("from {min} to {max}")));
    if let Some(notes) = spot.member.map(|member| &member.notes) {
        facts.extend(notes.base.then(|| "base".into()));
        facts.extend(notes.exposed.then(|| "exposed".into()));
        facts.extend(notes.custom.iter().map(|(name, value)| match value {
            Some(value) => format!("{name}: {value}"),
            None => name.clone(),
        }));
    }
    facts
}

fn actions(spot: &Spot<'_>) -> impl Iterator<Item = (&'static str, Edit)> {
    let grows = matches!(spot.value.innermost().ty().shape, Shape::Array(_) | Shape::Block { .. });
    let is_entry = spot.parent.is_some_and(|it| matches!(it.ty().shape, Shape::Map(_)));
    // Resetting a value with parts could change one that is read-only.
    let is_simple =
        part_count(spot.value) == 0 || matches!(spot.value.ty().shape, Shape::FixedArray { .. });
    let has_default = spot.member.is_some_and(|it| spot.value.schema().default_of(it).is_some());
    let all = [
        grows.then_some(("Add an element", Edit::Append)),
        (spot.is_removable() && !is_entry).then_some(("Duplicate", Edit::Duplicate)),
        spot.is_removable().then_some(("Remove", Edit::Remove)),
        (has_default && is_simple).then_some(("Reset to the default", Edit::Reset)),
    ];
    all.into_iter().flatten()
}

/// The doc comments of its member, of its variant and of its type.
fn docs<'a>(spot: &Spot<'a>) -> impl Iterator<Item = &'a str> {
    let inner = spot.value.innermost();
    let variant = if let View::Enum(variant, _) = inner.view() { Some(&variant.doc) } else { None };
    let all = [spot.member.map(|member| &member.notes.doc), variant, Some(&inner.ty().doc)];
    all.into_iter().flatten().map(String::as_str).filter(|doc| !doc.is_empty())
}

/// Joins the lines of each paragraph, which were broken for the width of source code, and leaves
/// out the markup of links to Rust's items.
fn reflow(doc: &str) -> String {
    let mut pieces = doc.split("`](");
    let first = pieces.next().unwrap_or_default().to_string();
    let after_links = pieces.map(|piece| piece.split_once(')').map_or(piece, |(_, rest)| rest));
    let doc =
        after_links.fold(first, |doc, rest| doc + "`" + rest).replace("[`", "`").replace("`]", "`");
    doc.split("\n\n").map(|paragraph| paragraph.replace('\n', " ")).collect::<Vec<_>>().join("\n")
}
