//! One row of the items.

use crate::{
    answers::Listing,
    command::{Command, Output, Pane, Purpose},
    document::with_language,
    export::{Copied, Export},
    inspect::text,
    ui::{
        list::{CellStyle, Indent, VisibleRows},
        style, widgets,
    },
};
use egui::{Rangef, Ui};

/// A folder or an item in the frame that is being drawn.
pub(super) struct ItemRow<'a> {
    pub(super) visible: &'a VisibleRows,
    pub(super) number: usize,
    pub(super) listing: &'a Listing,
    pub(super) node: usize,
    pub(super) is_open: Option<bool>,
}

impl ItemRow<'_> {
    fn describe(&self) -> String {
        let Self { listing, node, .. } = *self;
        let (catalog, marks) = (&listing.catalog, listing.marks[node]);
        let mut text = match listing.entry(node) {
            Some(entry) => {
                format!("{}: {}", entry.title(), catalog.type_name(entry.key.id.type_hash()))
            }
            None => format!(
                "{}/: {}",
                listing.tree.path(node),
                text::count(listing.tree.nodes[node].count, "item")
            ),
        };
        if let Some(entry) = listing.entry(node).filter(|_| catalog.mounts.len() > 1) {
            text += &format!(" from {}", catalog.mounts[entry.mount]);
        }
        let states = [
            (marks.is_edited, ", edited"),
            (marks.is_damaged, ", damaged"),
            (marks.dangles, ", with a dangling reference"),
        ];
        text.extend(states.into_iter().filter_map(|(is_so, words)| is_so.then_some(words)));
        text
    }

    /// Draws the row. Returns whether the user has selected it, and whether the user has toggled
    /// it.
    pub(super) fn show(
        &self,
        ui: &Ui,
        is_selected: bool,
        [names, types, mounts, sizes]: [Rangef; 4],
        indent: &Indent,
        commands: &mut Vec<Command>,
    ) -> (bool, bool) {
        let Self { visible, number, listing, .. } = *self;
        let (node, marks) = (&listing.tree.nodes[self.node], listing.marks[self.node]);
        let (entry, visuals) = (listing.entry(self.node), ui.visuals());
        let response = visible.row(ui, number, is_selected, || self.describe());
        let response = response.on_hover_ui(|ui| drop(ui.label(self.describe())));
        if entry.is_some() {
            response.context_menu(|ui| item_menu(ui, commands));
        }
        let path = || listing.tree.path(self.node);
        let (left, is_toggled) =
            visible.expander(ui, number, indent, node.depth, self.is_open, path);
        let colour = if marks.is_damaged || (marks.dangles && entry.is_some()) {
            visuals.error_fg_color
        } else if marks.is_edited {
            style::edited(ui)
        } else {
            visuals.text_color()
        };
        if marks.is_edited {
            visible.mark_as_edited(ui, visible.rect(number));
        }
        let label = with_language(&node.label, entry.and_then(|entry| entry.key.language));
        let right =
            if entry.is_some() { names.max } else { names.max.max(types.max).max(mounts.max) };
        visible.cell(number, left..=right, &label, CellStyle::text(colour).keeping_ends());
        let weak = || CellStyle::text(visuals.weak_text_color());
        if let Some(entry) = entry {
            let catalog = &listing.catalog;
            visible.cell(number, types, catalog.type_name(entry.key.id.type_hash()), weak());
            let mount = catalog.mounts.get(entry.mount).map_or("", String::as_str);
            visible.cell(
                number,
                mounts,
                mount,
                if entry.mount > 0 { CellStyle::text(style::hue(ui, 0)) } else { weak() },
            );
        }
        visible.cell(number, sizes, &text::size(node.total), weak().right());
        let is_chosen = response.clicked() || (response.secondary_clicked() && entry.is_some());
        let opens = if entry.is_some() { response.double_clicked() } else { response.clicked() };
        (is_chosen, is_toggled || (opens && self.is_open.is_some()))
    }
}

fn item_menu(ui: &mut Ui, commands: &mut Vec<Command>) {
    let export = |export| Command::Choose(Purpose::Write(Output::Export(export)));
    let entries = [
        ("Copy the name", Command::Copy(Copied::Name)),
        ("Copy the id", Command::Copy(Copied::Id)),
        ("Show the references", Command::Show(Pane::References)),
        ("Show the size map", Command::Show(Pane::SizeMap)),
        ("Export as JSON…", export(Export::Json)),
        ("Export as a raw file…", export(Export::Raw)),
    ];
    widgets::menu_entries(ui, entries, commands);
}
