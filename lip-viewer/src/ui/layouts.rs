//! One type's layout on two targets, side by side.

use super::style;
use crate::browser::Selection;
use egui::{ComboBox, Grid, Label, Rect, RichText, ScrollArea, Sense, Ui, vec2};
use lip::{
    Target, TypeHash,
    schema::{MemberNode, Node, Schema, Shape},
    value::OwnedValue,
};
use std::ops::Range;

/// The targets that the menus offer, each with examples of its platforms.
pub(super) const TARGETS: [(Target, &str); 5] = [
    (Target::LE64, "x86-64, AArch64"),
    (Target::LE32, "wasm32, 32-bit ARM and Windows"),
    (Target::I686, "32-bit x86 Linux"),
    (Target::BE64, "64-bit PowerPC"),
    (Target::BE32, "PS3, Xbox 360, Wii"),
];

#[derive(Default)]
pub(super) struct Layouts {
    targets: Option<[Target; 2]>,
    /// The selection's type, and the type that the user has chosen from the menu instead. The
    /// choice lasts while the selection has that type.
    chosen: Option<(TypeHash, TypeHash)>,
}

/// A member, or a tag, and the padding that follows it.
struct Slot<'a> {
    name: &'a str,
    bytes: Range<usize>,
    padding: usize,
}

fn has_members(node: &Node) -> bool {
    matches!(node.shape, Shape::Struct { .. } | Shape::Enum { .. })
}

impl Layouts {
    pub(super) fn show(&mut self, ui: &mut Ui, item: &OwnedValue, selection: &Selection) {
        let schema = &**item.schema();
        let types = || schema.nodes().map(|(_, node)| node).filter(|node| has_members(node));
        let near = selection.member_row().into_iter().flat_map(|member_row| {
            let inner = member_row.value.innermost().ty();
            [
                Some(inner),
                inner.shape.element().map(|it| &schema[it]),
                member_row.parent.map(|it| it.ty()),
            ]
        });
        let Some(near) =
            near.flatten().chain([item.root().ty()]).chain(types()).find(|it| has_members(it))
        else {
            ui.weak("This unit has no struct or enum.");
            return;
        };
        let chosen = self.chosen.filter(|it| it.0 == near.id);
        let mut node = chosen.and_then(|(_, id)| types().find(|it| it.id == id)).unwrap_or(near);
        ComboBox::from_label("Type").selected_text(&node.name).width(220.0).height(500.0).show_ui(
            ui,
            |ui| {
                let mut sorted: Vec<_> = types().collect();
                sorted.sort_by_key(|it| &it.name);
                for other in sorted {
                    if ui.selectable_label(other.id == node.id, &other.name).clicked() {
                        node = other;
                        self.chosen = Some((near.id, other.id));
                    }
                }
            },
        );
        let own = item.target();
        let other =
            if own.pointer() == Target::LE64.pointer() { Target::BE32 } else { Target::LE64 };
        let targets = self.targets.get_or_insert([own, other]);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let widest =
                targets.map(|target| node.layout(target).size).into_iter().max().unwrap_or(0);
            ui.columns(2, |columns| {
                for (side, (ui, target)) in columns.iter_mut().zip(targets).enumerate() {
                    ui.push_id(side, |ui| column(ui, schema, node, target, widest));
                }
            });
        });
    }
}

fn column(ui: &mut Ui, schema: &Schema, node: &Node, target: &mut Target, widest: usize) {
    ComboBox::from_id_salt("target").selected_text(target.name()).show_ui(ui, |ui| {
        for (choice, platforms) in TARGETS {
            ui.selectable_value(target, choice, format!("{}: {platforms}", choice.name()));
        }
    });
    let layout = node.layout(*target);
    ui.label(format!(
        "{} on {}: {} bytes, aligned to {}",
        node.name,
        target.name(),
        layout.size,
        layout.align
    ));
    let bodies: Vec<(&str, _, &[_])> = match &node.shape {
        Shape::Struct { members, .. } => vec![("", None, members)],
        Shape::Enum { tag, variants, .. } => {
            variants.iter().map(|it| (&*it.name, Some(tag.size()), &*it.members)).collect()
        }
        _ => Vec::new(),
    };
    for (variant, tag, members) in bodies {
        let slots = slots(schema, tag, members, *target, layout.size);
        if !variant.is_empty() {
            ui.strong(variant);
        }
        bar(ui, &slots, widest);
        ui.push_id(variant, |ui| table(ui, &slots));
    }
}

fn slots<'a>(
    schema: &Schema,
    tag: Option<usize>,
    members: &'a [MemberNode],
    target: Target,
    size: usize,
) -> Vec<Slot<'a>> {
    let members = members.iter().map(|member| {
        let start = member.offset(target);
        (&*member.name, start..start + schema[member.ty].layout(target).size)
    });
    let all: Vec<_> = tag.map(|size| ("(tag)", 0..size)).into_iter().chain(members).collect();
    let nexts = all.iter().skip(1).map(|(_, bytes)| bytes.start).chain([size]);
    let slot = |((name, bytes), next): (&(&'a str, Range<usize>), usize)| Slot {
        name,
        bytes: bytes.clone(),
        padding: next.saturating_sub(bytes.end),
    };
    all.iter().zip(nexts).map(slot).collect()
}

/// Draws the members to scale, with gaps for padding. Both targets use the same scale.
fn bar(ui: &mut Ui, slots: &[Slot<'_>], widest: usize) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width() - 12.0, 20.0), Sense::hover());
    let x = |offset: usize| rect.left() + rect.width() * offset as f32 / widest.max(1) as f32;
    for (number, slot) in slots.iter().enumerate() {
        let part = |from, to| Rect::from_x_y_ranges(x(from)..=x(to), rect.y_range());
        let Range { start, end } = slot.bytes;
        ui.painter().rect_filled(part(start, end), 0, style::hue(ui, number + 1));
        let hole = part(end, end + slot.padding).shrink2(vec2(0.0, 8.0));
        ui.painter().rect_filled(hole, 0, ui.visuals().weak_text_color());
    }
}

fn table(ui: &mut Ui, slots: &[Slot<'_>]) {
    let mono = |text: String| RichText::new(text).font(style::MONO);
    Grid::new("slots").num_columns(3).min_col_width(36.0).show(ui, |ui| {
        ["Offset", "Size", "Member"].into_iter().for_each(|heading| drop(ui.weak(heading)));
        ui.end_row();
        for (number, slot) in slots.iter().enumerate() {
            ui.label(mono(slot.bytes.start.to_string()));
            ui.label(mono(slot.bytes.len().to_string()));
            ui.horizontal(|ui| {
                ui.add(
                    Label::new(mono(slot.name.into()).color(style::hue(ui, number + 1))).truncate(),
                );
                if slot.padding > 0 {
                    ui.add(
                        Label::new(RichText::new(format!("+ {} padding", slot.padding)).weak())
                            .truncate(),
                    );
                }
            });
            ui.end_row();
        }
    });
}
