//! Which panes are hidden. egui keeps that, and the program stores it between runs.

use crate::command::Side;
use egui::{Context, Id};

/// In a narrower window, the panes on the right are hidden until the user asks for them.
const WIDE: f32 = 1150.0;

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
