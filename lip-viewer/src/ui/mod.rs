//! The views, and where each lies in the window.

mod banners;
mod cell_style;
mod columns;
mod completion;
mod controls;
mod dialogs;
mod editor;
mod hex;
mod inspector;
mod items;
mod layouts;
mod list;
mod lists;
mod memory;
mod menus;
mod preview;
mod recent;
mod report;
mod sides;
mod size_map;
mod sizes;
mod status;
mod style;
mod table;
mod tree;
mod value_cell;
mod widgets;

pub(crate) use dialogs::{Answer, Dialogs, Question};
pub(crate) use menus::{menu_bar, shortcuts};
pub(crate) use recent::{remember, welcome};
pub(crate) use sides::toggle;
pub(crate) use status::{Notice, lasting_error, status_bar};
pub(crate) use style::install as install_style;

use crate::{
    answers::{References, Storage},
    browser::{Browser, Selection},
    command::{Command, Pane, SidePanel},
};
use egui::{CentralPanel, Context, Panel, Ui};
use report::ReportView;
use std::path::PathBuf;

const TABS: [(Pane, &str); 9] = [
    (Pane::Members, "Members"),
    (Pane::Table, "Table"),
    (Pane::Preview, "Preview"),
    (Pane::References, "References"),
    (Pane::SizeMap, "Size map"),
    (Pane::Storage, "Storage"),
    (Pane::Sizes, "Sizes"),
    (Pane::Layout, "Layout"),
    (Pane::Memory, "Memory"),
];

pub(crate) struct Views {
    pub(crate) editor: editor::Editor,
    items: items::Items,
    tree: tree::Tree,
    hex: hex::Hex,
    table: table::TableView,
    preview: preview::Preview,
    references: ReportView<References>,
    size_map: size_map::SizeMapView,
    storage: ReportView<Storage>,
    sizes: sizes::Sizes,
    layouts: layouts::Layouts,
    memory: memory::MemoryMap,
    lists: lists::Lists,
    /// One of the [`TABS`].
    tab: Pane,
    /// The pane that gets the focus as soon as it is drawn, and how many more idle frames the
    /// request lasts.
    focus: Option<(Pane, u32)>,
}

impl Default for Views {
    fn default() -> Self {
        Self {
            editor: Default::default(),
            items: Default::default(),
            tree: Default::default(),
            hex: Default::default(),
            table: Default::default(),
            preview: Default::default(),
            references: Default::default(),
            size_map: Default::default(),
            storage: Default::default(),
            sizes: Default::default(),
            layouts: Default::default(),
            memory: Default::default(),
            lists: Default::default(),
            tab: Pane::Members,
            focus: None,
        }
    }
}

impl Views {
    /// Switches to a tab that shows the selected member.
    pub(crate) fn show_selection(&mut self) {
        if self.tab != Pane::Table {
            self.tab = Pane::Members;
        }
    }

    /// Switches to the tab that has `pane`, and shows its panel if that is hidden.
    pub(crate) fn show_pane(&mut self, ctx: &Context, pane: Pane) {
        match pane {
            Pane::Search | Pane::Items => sides::set(ctx, SidePanel::Items, true),
            Pane::GoTo => self.tab = Pane::Members,
            Pane::Editor => {
                self.show_selection();
                sides::set(ctx, SidePanel::Inspector, true);
            }
            Pane::Bytes => {
                self.tab = Pane::Members;
                sides::set(ctx, SidePanel::Bytes, true);
            }
            Pane::Mounts | Pane::Problems | Pane::Changes | Pane::Found => {
                self.lists.tab = pane;
                sides::set(ctx, SidePanel::Lists, true);
            }
            tab => self.tab = tab,
        }
    }

    pub(crate) fn focus(&mut self, ctx: &Context, pane: Pane) {
        self.show_pane(ctx, pane);
        self.focus_if_shown(pane);
    }

    pub(crate) fn focus_if_shown(&mut self, pane: Pane) {
        /// A pane may appear only after one job has ended and started another.
        const FRAMES: u32 = 3;
        self.focus = Some((pane, FRAMES));
    }

    pub(crate) fn compare(&mut self, ctx: &Context, earlier: Vec<PathBuf>) {
        self.lists.earlier = earlier;
        self.show_pane(ctx, Pane::Changes);
    }

    pub(crate) fn search_values(&mut self, ctx: &Context, browser: &Browser) {
        match self.items.search() {
            "" => self.focus(ctx, Pane::Search),
            text => {
                self.lists.search(browser, text);
                self.show_pane(ctx, Pane::Found);
            }
        }
    }

    pub(crate) fn map_load_list(&mut self, ctx: &Context, name: String) {
        self.size_map.show_load_list(name);
        self.show_pane(ctx, Pane::SizeMap);
    }

    /// New views that keep the user's choices, but nothing that was computed from the document.
    pub(crate) fn for_another_document(&self) -> Self {
        let (items, lists) = (self.items.for_another_document(), self.lists.for_another_document());
        Self { items, lists, tab: self.tab, ..Self::default() }
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, browser: &Browser, commands: &mut Vec<Command>) {
        // A pane that is already visible gets the focus before it is drawn, so that no key press is
        // lost.
        self.give_focus(ui, |pane| pane != Pane::Editor);
        let (width, height) = (ui.available_width(), ui.available_height());
        if sides::is_shown(ui.ctx(), SidePanel::Lists) {
            let lists = Panel::bottom(sides::row_id(ui, "lists"))
                .resizable(true)
                .default_size(height * 0.33);
            lists
                .size_range(90.0..=height * 0.8)
                .show(ui, |ui| self.lists.show(ui, browser, commands));
        }
        if sides::is_shown(ui.ctx(), SidePanel::Items) {
            let items =
                Panel::left(sides::column_id(ui, "items")).default_size((width * 0.27).min(380.0));
            items
                .size_range(180.0..=width * 0.45)
                .show(ui, |ui| self.items.show(ui, browser, commands));
        }
        let shows_bytes = self.tab == Pane::Members && sides::is_shown(ui.ctx(), SidePanel::Bytes);
        if let Some(selection) = &browser.selection {
            self.right_side(ui, browser, selection, shows_bytes, commands);
        }
        CentralPanel::default_margins().show(ui, |ui| {
            self.tabs(ui, browser);
            banners::show(ui, browser);
            self.centre(ui, browser, shows_bytes, commands);
        });
        self.give_focus(ui, |_| true);
        if browser.document.jobs.running().is_empty() {
            self.focus = self.focus.and_then(|(pane, frames)| Some((pane, frames.checked_sub(1)?)));
        }
        self.focus.take_if(|_| ui.input(|input| input.pointer.any_pressed()));
    }

    fn give_focus(&mut self, ui: &Ui, is_due: impl Fn(Pane) -> bool) {
        let Some((pane, _)) = self.focus.filter(|&(pane, _)| is_due(pane)) else { return };
        let id = if pane == Pane::Editor { self.editor.first_widget() } else { Some(pane.id()) };
        if let Some(id) = id.filter(|&id| ui.ctx().read_response(id).is_some()) {
            ui.memory_mut(|memory| memory.request_focus(id));
            if pane == Pane::Search {
                widgets::select_all(ui, id);
            }
            ui.ctx().request_repaint();
            self.focus = None;
        }
    }

    fn right_side(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        selection: &Selection,
        shows_bytes: bool,
        commands: &mut Vec<Command>,
    ) {
        let shows_preview = matches!(self.tab, Pane::Members | Pane::References | Pane::Storage)
            && sides::is_shown(ui.ctx(), SidePanel::Preview)
            && self.preview.has_subject(browser, selection);
        if !shows_bytes && !shows_preview {
            return;
        }
        let widest = (ui.available_width() * 0.5).max(hex::NARROW_WIDTH);
        let width = if ui.available_width() > 2.2 * hex::WIDTH { hex::WIDTH } else { 380.0 };
        let panel = Panel::right(sides::column_id(ui, "right")).default_size(width);
        panel.size_range(hex::NARROW_WIDTH..=widest).show(ui, |ui| {
            ui.add_space(6.0);
            if shows_bytes && shows_preview {
                let is_small = self.preview.is_small();
                let preview = Panel::top(sides::row_id(ui, "preview").with(is_small))
                    .resizable(true)
                    .frame(egui::Frame::NONE);
                let height = ui.available_height();
                preview
                    .default_size(if is_small { 120.0 } else { height * 0.55 })
                    .size_range(120.0..=height - 80.0)
                    .show(ui, |ui| {
                        self.preview.show(ui, browser, selection, commands);
                    });
            }
            match shows_bytes {
                true => self.hex.show(ui, browser, selection, commands),
                false => self.preview.show(ui, browser, selection, commands),
            }
        });
    }

    fn tabs(&mut self, ui: &mut Ui, browser: &Browser) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            for (tab, label) in TABS {
                if tab != Pane::Memory || browser.document.game_status().is_some() {
                    ui.selectable_value(&mut self.tab, tab, label);
                }
            }
        });
    }

    fn centre(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        shows_bytes: bool,
        commands: &mut Vec<Command>,
    ) {
        let document = &browser.document;
        let memory = document.game_status().and_then(|game_status| game_status.memory.as_ref());
        if let Some(memory) = memory.filter(|_| self.tab == Pane::Memory) {
            let selected = browser.entry().map(|entry| entry.key);
            return self.memory.show(ui, memory, document.catalog(), selected, commands);
        }
        let Some(selection) = &browser.selection else {
            let is_pending =
                document.game_status().is_some_and(|game_status| game_status.catalog.is_none());
            ui.weak(if is_pending { banners::PENDING } else { "There are no items." });
            return;
        };
        let (snapshot, item) = (document.snapshot.clone(), selection.location.key);
        match (self.tab, selection.content.value()) {
            (Pane::Preview, _) => self.preview.show(ui, browser, selection, commands),
            (Pane::References, _) => {
                if let Some(links) = widgets::links(ui, browser, commands) {
                    let topic = References { snapshot, links, item };
                    self.references.show(ui, self.tab, browser, topic, commands);
                }
            }
            (Pane::SizeMap, _) => self.size_map.show(ui, browser, item, commands),
            (Pane::Storage, _) => {
                let topic =
                    Storage { snapshot, damage: document.survey.findings.damage.clone(), item };
                self.storage.show(ui, self.tab, browser, topic, commands);
            }
            (Pane::Sizes, _) => self.sizes.show(ui, browser, selection),
            (Pane::Layout, Some(value)) => self.layouts.show(ui, value, selection),
            (Pane::Table, _) => {
                self.inspector(ui, browser, selection, commands);
                self.table.show(ui, browser, selection, commands);
            }
            (_, Some(value)) => {
                self.tree.go_to_field(ui, selection, commands);
                self.inspector(ui, browser, selection, commands);
                self.tree.show(ui, browser, selection, value, commands);
            }
            (_, None) => {
                self.tree.go_to_field(ui, selection, commands);
                ui.weak(banners::why_no_members(browser, selection));
                if !shows_bytes {
                    self.hex.show(ui, browser, selection, commands);
                }
            }
        }
    }

    fn inspector(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        selection: &Selection,
        commands: &mut Vec<Command>,
    ) {
        if sides::is_shown(ui.ctx(), SidePanel::Inspector) {
            let height = ui.available_height();
            let panel = Panel::bottom(sides::row_id(ui, "inspector"))
                .resizable(true)
                .default_size((height * 0.22).max(56.0));
            panel.size_range(40.0..=height * 0.6).frame(style::inner_frame()).show(ui, |ui| {
                inspector::show(ui, browser, selection, &mut self.editor, self.tab, commands);
            });
        }
    }
}
