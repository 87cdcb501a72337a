//! Which panes are hidden. egui keeps that, and the program stores it between runs.

use crate::command::SidePanel;
use egui::{Context, Id, Ui};

/// In a narrower window, the panes on the right are hidden until the user asks for them.
const WIDE: f32 = 1150.0;

/// The id of a panel at the side. It depends on the window's width, so that egui remembers one
/// panel width for a wide window and another for a narrow one.
pub(super) fn column_id(ui: &Ui, name: &str) -> Id {
    Id::new((name, ui.ctx().content_rect().width() >= WIDE))
}

/// The id of a panel at the top or bottom, which likewise depends on the available height.
pub(super) fn row_id(ui: &Ui, name: &str) -> Id {
    Id::new((name, [300.0, 560.0].map(|height| ui.available_height() >= height)))
}

pub(super) fn is_shown(ctx: &Context, side: SidePanel) -> bool {
    ctx.data_mut(|data| data.get_persisted(Id::new(("side", side)))).unwrap_or_else(|| match side {
        SidePanel::Items | SidePanel::Inspector => true,
        SidePanel::Bytes | SidePanel::Preview => ctx.content_rect().width() >= WIDE,
        SidePanel::Lists => false,
    })
}

pub(super) fn set(ctx: &Context, side: SidePanel, shown: bool) {
    if shown != is_shown(ctx, side) {
        ctx.data_mut(|data| data.insert_persisted(Id::new(("side", side)), shown));
    }
}

pub(crate) fn toggle(ctx: &Context, side: SidePanel) {
    set(ctx, side, !is_shown(ctx, side));
}
