//! The tree of members, with their values, types and offsets.

use super::{
    list::{List, Look, ROW_HEIGHT, Sight},
    style,
};
use crate::{
    browser::{Browser, Selection},
    command::{Browse, Command, Pane},
    document::Edit,
    inspect::{Link, Rows, Spot, owned_bytes, part_count, text},
};
use egui::{CursorIcon, Key, Modifiers, Rangef, Rect, Shape, Stroke, TextEdit, Ui, pos2, vec2};
use lip::value::{OwnedValue, json::Names};

const INDENT: f32 = 13.0;

#[derive(Default)]
pub(super) struct Tree {
    list: List,
    go_to: String,
}

/// Where each column lies.
struct Columns {
    name: Rangef,
    value: Rangef,
    ty: Rangef,
    offset: Rangef,
}

impl Columns {
    fn within(xs: Rangef) -> Self {
        let (left, right) = (xs.min + 4.0, xs.max - 66.0);
        let at = |share: f32| left + (right - left) * share;
        Self {
            name: Rangef::new(left, at(0.32)),
            value: Rangef::new(at(0.32) + 6.0, at(0.76)),
            ty: Rangef::new(at(0.76) + 8.0, right),
            offset: Rangef::new(right, xs.max - 2.0),
        }
    }
}

impl Tree {
    pub(super) fn go_to_field(
        &mut self,
        ui: &mut Ui,
        selection: &Selection,
        commands: &mut Vec<Command>,
    ) {
        let hint = if selection.content.value().is_some() {
            "Go to a path or an offset"
        } else {
            "Go to an offset"
        };
        let field = TextEdit::singleline(&mut self.go_to).id(Pane::GoTo.id()).hint_text(hint);
        let field = ui.add(field.desired_width(f32::INFINITY));
        if field.lost_focus() && ui.input_mut(|it| it.consume_key(Modifiers::NONE, Key::Enter)) {
            let text = std::mem::take(&mut self.go_to);
            commands.extend([Command::Focus(Pane::Members), Browse::GoTo(text).into()]);
        }
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        selection: &Selection,
        item: &OwnedValue,
        commands: &mut Vec<Command>,
    ) {
        let rows = selection.outline.rows(item.root());
        headings(ui);
        self.list.follow(ui, browser.moves, || Some(rows.row_of(&selection.location.address)));
        let sight = self.list.show(ui, Pane::Members, rows.len());
        let names = &browser.document.catalog.names;
        for row in sight.rows.clone() {
            let spot = Spot::at(item.root(), &rows.address(row));
            commands.extend(show_row(ui, &sight, row, &spot, selection, names));
        }
        let spot = Spot::at(item.root(), &selection.location.address);
        commands.extend(keys(&sight, &rows, &spot, selection));
    }
}

fn headings(ui: &mut Ui) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 13.0), egui::Sense::hover());
    let Columns { name, value, ty, offset } =
        Columns::within(Rangef::new(rect.left(), rect.right() - 10.0));
    let headings = [
        (name.min, "Member"),
        (value.min, "Value"),
        (ty.min, "Type"),
        (offset.max - 36.0, "Offset"),
    ];
    for (x, text) in headings {
        let (at, colour) = (pos2(x, rect.center().y), ui.visuals().weak_text_color());
        ui.painter().text(at, egui::Align2::LEFT_CENTER, text, style::TEXT, colour);
    }
}

/// Whether the row stands for something that has its row elsewhere.
fn leads_away(spot: &Spot<'_>) -> bool {
    match spot.link() {
        Some(Link::Item(_)) => true,
        Some(Link::Within(_)) => part_count(spot.value) == 0 || owned_bytes(spot.value).is_none(),
        None => false,
    }
}

/// What Enter and a double click do.
fn activate(spot: &Spot<'_>) -> Command {
    match (leads_away(spot), part_count(spot.value)) {
        (true, _) => Browse::Follow(spot.address.clone()).into(),
        (_, 0) => Command::Focus(Pane::Editor),
        _ => Browse::Toggle(spot.address.clone()).into(),
    }
}

fn show_row(
    ui: &Ui,
    sight: &Sight,
    row: usize,
    spot: &Spot<'_>,
    selection: &Selection,
    names: &Names,
) -> Option<Command> {
    let (columns, visuals, address) =
        (Columns::within(sight.area.x_range()), ui.visuals(), &spot.address);
    let (is_open, has_parts) = (selection.outline.is_open(address), part_count(spot.value) > 0);
    let summary = text::summary(spot.value, names);
    let label = || {
        format!(
            "{} = {summary}",
            if address.is_empty() { spot.name() } else { spot.path.to_string() }
        )
    };
    let mut response = sight.row(ui, row, *address == selection.location.address, label);
    if let Some(member) = spot.member.filter(|member| !member.notes.doc.is_empty()) {
        response = response.on_hover_text(&member.notes.doc);
    }
    let mut command = match (response.double_clicked(), response.clicked()) {
        (true, _) if *address == selection.location.address => Some(activate(spot)),
        (_, clicked) => clicked.then(|| Browse::Row(address.clone()).into()),
    };

    let indent = (address.len() as f32 * INDENT).min(columns.name.span() - 50.0);
    let corner = pos2(columns.name.min + indent - INDENT, sight.rect(row).top());
    let twister = Rect::from_min_size(corner, vec2(INDENT, ROW_HEIGHT));
    if has_parts && !address.is_empty() {
        let points = [vec2(-2.5, -4.0), vec2(3.5, 0.0), vec2(-2.5, 4.0)];
        let points = points.map(|it| twister.center() + if is_open { it.yx() } else { it });
        sight.painter.add(Shape::convex_polygon(
            points.into(),
            visuals.weak_text_color(),
            Stroke::NONE,
        ));
        if sight
            .button(ui, twister.expand2(vec2(3.0, 0.0)), (row, 1), || {
                format!("Toggle {}", spot.path)
            })
            .clicked()
        {
            command = Some(Browse::Toggle(address.clone()).into());
        }
    }
    let name = Look::mono(style::hue(ui, spot.hue));
    sight.cell(row, twister.right() + 2.0..=columns.name.max, &spot.name(), name);

    let weak = visuals.weak_text_color();
    if leads_away(spot) {
        let link = sight.cell(row, columns.value, &summary, Look::mono(visuals.hyperlink_color));
        sight.painter.hline(
            link.x_range(),
            link.bottom(),
            (1.0, visuals.hyperlink_color.gamma_multiply(0.4)),
        );
        let link = sight.button(ui, link, (row, 2), || format!("Follow {}", spot.path));
        if link.on_hover_cursor(CursorIcon::PointingHand).clicked() {
            command = Some(Browse::Follow(address.clone()).into());
        }
    } else {
        let is_faint = spot.read_only || (has_parts && is_open);
        sight.cell(
            row,
            columns.value,
            &summary,
            Look::mono(if is_faint { weak } else { visuals.text_color() }),
        );
    }
    sight.cell(row, columns.ty, &spot.value.ty().name, Look::text(weak));
    sight.cell(
        row,
        columns.offset,
        &format!("{:#x}", spot.value.range().start),
        Look::mono(weak).right(),
    );
    command
}

fn keys(sight: &Sight, rows: &Rows<'_>, spot: &Spot<'_>, selection: &Selection) -> Option<Command> {
    let (address, pressed) = (&spot.address, |key| sight.pressed(Modifiers::NONE, key));
    let (has_parts, is_open) = (part_count(spot.value) > 0, selection.outline.is_open(address));
    let browse = if let Some(row) = sight.moved_from(Some(rows.row_of(address))) {
        Browse::Row(rows.address(row))
    } else if pressed(Key::ArrowRight) && has_parts {
        if is_open {
            Browse::Row([address, &[0][..]].concat())
        } else {
            Browse::Toggle(address.clone())
        }
    } else if pressed(Key::ArrowLeft) {
        match address.split_last() {
            None => return Some(Command::Focus(Pane::Items)),
            Some(_) if has_parts && is_open => Browse::Toggle(address.clone()),
            Some((_, parent)) => Browse::Row(parent.into()),
        }
    } else if pressed(Key::Delete) && spot.is_removable() {
        selection.edit(Edit::Remove)
    } else if sight.pressed(Modifiers::COMMAND, Key::D) && spot.is_removable() {
        selection.edit(Edit::Duplicate)
    } else {
        return pressed(Key::Enter).then(|| activate(spot));
    };
    Some(browse.into())
}
