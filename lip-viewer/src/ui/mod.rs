//! The views, and where each lies in the window.

mod bars;
mod dialogs;
mod editor;
mod hex;
mod inspector;
mod items;
mod layouts;
mod list;
mod memory;
mod preview;
mod referrers;
mod sizes;
mod style;
mod tree;
mod widgets;

pub(crate) use bars::{Notice, menu_bar, shortcuts, status_bar, welcome};
pub(crate) use dialogs::{Answer, Dialogs, Question};
pub(crate) use style::install as install_style;

use crate::{
    browser::{Browser, Selection},
    command::{Command, Pane},
    document::{Body, Place},
};
use egui::{CentralPanel, Panel, RichText, Ui};

const AWAITED: &str = "Waiting for the game…";

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Members,
    Sizes,
    Layout,
    Memory,
}

#[derive(Default)]
pub(crate) struct Views {
    pub(crate) editor: editor::Editor,
    items: items::Items,
    referrers: referrers::Referrers,
    tree: tree::Tree,
    hex: hex::Hex,
    preview: preview::Preview,
    sizes: sizes::Sizes,
    layouts: layouts::Layouts,
    memory: memory::MemoryMap,
    tab: Tab,
    /// What gets the keyboard with the next frame.
    focus: Option<Pane>,
}

impl Views {
    /// Turns to the tab that has `pane`.
    pub(crate) fn show_pane(&mut self, pane: Pane) {
        match pane {
            Pane::GoTo | Pane::Members | Pane::Editor => self.tab = Tab::Members,
            Pane::Sizes => self.tab = Tab::Sizes,
            _ => {}
        }
    }

    pub(crate) fn focus(&mut self, pane: Pane) {
        self.show_pane(pane);
        self.focus = Some(pane);
    }

    /// Drops all that was worked out from the document, and keeps the search and the tab.
    pub(crate) fn forget_document(&mut self) {
        *self = Self { items: self.items.search_again(), tab: self.tab, ..Self::default() };
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, browser: &Browser, commands: &mut Vec<Command>) {
        // What is in the window already gets the keyboard at once, so that no key is lost.
        self.give_focus(ui, |pane| pane != Pane::Editor);
        let width = ui.available_width();
        Panel::left("items").default_size(320.0).size_range(200.0..=width / 3.0).show(ui, |ui| {
            let referrers = Panel::bottom("referrers").resizable(true).default_size(140.0);
            referrers
                .frame(style::inner_frame())
                .show(ui, |ui| self.referrers.show(ui, browser, commands));
            self.items.show(ui, browser, commands);
        });
        if let Some(selection) = &browser.selection {
            let bytes = Panel::right("bytes").default_size(hex::WIDTH);
            bytes.size_range(hex::NARROW_WIDTH..=(width * 0.4).max(hex::NARROW_WIDTH)).show(
                ui,
                |ui| {
                    self.preview.show(ui, browser, selection);
                    self.hex.show(ui, browser, selection, commands);
                },
            );
        }
        CentralPanel::default_margins().show(ui, |ui| self.centre(ui, browser, commands));
        self.give_focus(ui, |_| true);
        self.focus = None;
    }

    fn give_focus(&mut self, ui: &Ui, is_due: impl Fn(Pane) -> bool) {
        let Some(pane) = self.focus.filter(|&pane| is_due(pane)) else { return };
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

    fn centre(&mut self, ui: &mut Ui, browser: &Browser, commands: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.tab, Tab::Members, "Members");
            ui.selectable_value(&mut self.tab, Tab::Sizes, "Sizes");
            ui.selectable_value(&mut self.tab, Tab::Layout, "Layout");
            if browser.document.news().is_some() {
                ui.selectable_value(&mut self.tab, Tab::Memory, "Memory");
            }
            if let Some(selection) = &browser.selection {
                self.tree.go_to_field(ui, selection, commands);
            }
        });
        banners(ui, browser);
        let news = browser.document.news();
        if let Some(memory) =
            news.and_then(|it| it.memory.as_ref()).filter(|_| self.tab == Tab::Memory)
        {
            let selected = browser.entry().map(|entry| entry.key);
            return self.memory.show(ui, memory, &browser.document.catalog, selected, commands);
        }
        let Some(selection) = &browser.selection else {
            let is_awaited = news.is_some_and(|news| news.catalog.is_none());
            ui.weak(if is_awaited { AWAITED } else { "There are no items." });
            return;
        };
        match (self.tab, selection.content.value()) {
            (Tab::Sizes, _) => self.sizes.show(ui, browser, selection, commands),
            (_, None) => drop(ui.weak(why_no_members(selection))),
            (Tab::Layout, Some(item)) => self.layouts.show(ui, item, selection),
            (Tab::Members | Tab::Memory, Some(item)) => {
                let panel = Panel::bottom("inspector").resizable(true).default_size(200.0);
                panel.frame(style::inner_frame()).show(ui, |ui| {
                    inspector::show(ui, browser, selection, item, &mut self.editor, commands);
                });
                self.tree.show(ui, browser, selection, item, commands);
            }
        }
    }
}

/// Says what is wrong with the file or the game, and with the item.
fn banners(ui: &mut Ui, browser: &Browser) {
    let shows_it = browser.entry().is_some_and(|entry| entry.place == Place::Damage);
    let of_file = browser.document.damage.as_ref().filter(|_| !shows_it);
    let of_item =
        browser.selection.as_ref().and_then(|it| Some(&it.content.fault.as_ref()?.message));
    let of_game =
        browser.document.news().and_then(|it| it.trouble.as_ref().or(it.refusal.as_ref()));
    let of_item = of_item.filter(|&message| Some(message) != of_game);
    let colour = ui.visuals().error_fg_color;
    for message in
        [of_file, of_game, of_item, browser.document.catalog.warning.as_ref()].into_iter().flatten()
    {
        let frame =
            egui::Frame::new().fill(colour.gamma_multiply(0.12)).inner_margin(6).corner_radius(4);
        frame.show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.label(RichText::new(message).color(colour));
        });
    }
}

fn why_no_members(selection: &Selection) -> &'static str {
    match (&selection.content.body, &selection.content.fault) {
        (Body::Raw(_), _) => "A raw file has bytes, but no members.",
        (Body::Awaited, _) => AWAITED,
        (_, Some(fault)) if fault.bytes.is_empty() => "No members can be read.",
        (_, Some(_)) => "No members can be read. The bytes at fault are marked in red.",
        (_, None) => {
            "This unit is stripped of its schema. To see members, put a file from `Schema::save` \
             beside it, called types.schema."
        }
    }
}
