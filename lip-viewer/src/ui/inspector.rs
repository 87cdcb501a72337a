//! The inspector, which shows the details of the selected member and the controls to edit it.

use super::{editor::Editor, style};
use crate::{
    browser::{Browser, Selection},
    command::{Browse, Command, Pane},
    document::Edit,
    inspect::{LinkTarget, MemberRow, child_count, owned_bytes, text},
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
    let Some((item, member_row)) = selection.content.value().zip(selection.member_row()) else {
        return ui.take_available_space();
    };
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let path = RichText::new(member_row.full_path(item.root())).font(style::MONO).strong();
        ui.horizontal_wrapped(|ui| {
            ui.add(Label::new(path).wrap());
            ui.weak(facts(browser, &member_row).join("  ·  "));
        });
        let is_editable = browser.is_intact() && !member_row.read_only;
        ui.add_enabled_ui(is_editable, |ui| {
            editor.show(ui, browser, selection, &member_row, home, commands)
        });
        if browser.dangles(member_row.value, selection.location.key) {
            editor.explain_dangling(ui, browser, member_row.value.innermost());
        }
        let actions: Vec<_> = actions(&member_row).filter(|_| is_editable).collect();
        let has_buttons = member_row.link().is_some() || !actions.is_empty();
        let buttons = |ui: &mut Ui| {
            if let Some(link) = member_row.link() {
                let label = if let LinkTarget::Item(_) = link {
                    "Go to the item"
                } else {
                    "Follow the pointer"
                };
                if ui.button(label).clicked() {
                    commands.push(Browse::Follow(member_row.address.clone()).into());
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
        docs(&member_row).for_each(|doc| drop(ui.label(reflow(doc))));
    });
}

fn facts(browser: &Browser, member_row: &MemberRow<'_>) -> Vec<String> {
    let (value, inner) = (member_row.value, member_row.value.innermost());
    let place = |range: std::ops::Range<usize>| {
        format!("{} at {:#x}", text::count(range.len(), "byte"), range.start)
    };
    let ty = (!member_row.address.is_empty()).then(|| value.ty().name.clone());
    let mut facts: Vec<_> = ty.into_iter().chain([place(value.range())]).collect();
    facts.extend(owned_bytes(value).map(|range| format!("owns {}", place(range))));
    if matches!(value.view(), View::Poly(_)) {
        facts.push(format!("a {}", inner.ty().name));
    }
    if let Some(entry) = browser.entry().filter(|_| member_row.address.is_empty()) {
        facts.extend(entry.class.map(|class| format!("{class} memory")));
        let mounts = &browser.document.catalog().mounts;
        facts.extend(mounts.get(entry.mount).map(|mount| format!("from {mount}")));
        facts.push(format!("id {}", entry.key.id));
    }
    if member_row.read_only {
        facts.push("read-only".into());
    }
    facts.extend(member_row.range.map(|(min, max)| format!("from {min} to {max}")));
    if let Some(notes) = member_row.member.map(|member| &member.notes) {
        if notes.base {
            facts.push("base".into());
        }
        if notes.exposed {
            facts.push("exposed".into());
        }
        facts.extend(notes.custom.iter().map(|(name, value)| match value {
            Some(value) => format!("{name}: {value}"),
            None => name.clone(),
        }));
    }
    facts
}

fn actions(member_row: &MemberRow<'_>) -> impl Iterator<Item = (&'static str, Edit)> {
    let grows =
        matches!(member_row.value.innermost().ty().shape, Shape::Array(_) | Shape::Block { .. });
    let is_entry = member_row.parent.is_some_and(|it| matches!(it.ty().shape, Shape::Map(_)));
    // Resetting a value with parts could change one that is read-only.
    let is_simple = child_count(member_row.value) == 0
        || matches!(member_row.value.ty().shape, Shape::FixedArray { .. });
    let has_default =
        member_row.member.is_some_and(|it| member_row.value.schema().default_of(it).is_some());
    let all = [
        grows.then_some(("Add an element", Edit::Append)),
        (member_row.is_removable() && !is_entry).then_some(("Duplicate", Edit::Duplicate)),
        member_row.is_removable().then_some(("Remove", Edit::Remove)),
        (has_default && is_simple).then_some(("Reset to the default", Edit::Reset)),
    ];
    all.into_iter().flatten()
}

/// The doc comments of the row's member, variant and type.
fn docs<'a>(member_row: &MemberRow<'a>) -> impl Iterator<Item = &'a str> {
    let inner = member_row.value.innermost();
    let variant = if let View::Enum(variant, _) = inner.view() { Some(&variant.doc) } else { None };
    let all = [member_row.member.map(|member| &member.notes.doc), variant, Some(&inner.ty().doc)];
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
