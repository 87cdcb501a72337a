//! Which panes are hidden. egui keeps that, and the program stores it between runs.

use crate::command::Side;
use egui::{Context, Id, Ui};

/// In a narrower window, the panes on the right are hidden until the user asks for them.
const WIDE: f32 = 1150.0;

/// A panel at the side keeps one width for a wide window, and another for a narrow one.
pub(super) fn column_id(ui: &Ui, name: &str) -> Id {
    Id::new((name, ui.ctx().content_rect().width() >= WIDE))
}

/// A panel at the top or the bottom likewise keeps a height for each amount of room.
pub(super) fn row_id(ui: &Ui, name: &str) -> Id {
    Id::new((name, [300.0, 560.0].map(|height| ui.available_height() >= height)))
}

pub(super) fn is_shown(ctx: &Context, side: Side) -> bool {
    ctx.data_mut(|data| data.get_persisted(Id::new(("side", side)))).unwrap_or_else(|| match side {
        Side::Items | Side::Inspector => true,
        Side::Bytes | Side::Preview => ctx.content_rect().width() >= WIDE,
        Side::Lists => false,
    })
}

pub(super) fn set(ctx: &Context, side: Side, shown: bool) {
    if shown != is_shown(ctx, side) {
        ctx.data_mut(|data| data.insert_persisted(Id::new(("side", side)), shown));
    }
}

pub(crate) fn toggle(ctx: &Context, side: Side) {
    set(ctx, side, !is_shown(ctx, side));
}
