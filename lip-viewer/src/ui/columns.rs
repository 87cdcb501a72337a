//! The headings of a list, whose borders can be dragged.

use super::{list::BAR_WIDTH, style};
use crate::command::Pane;
use egui::{Align2, CursorIcon, Id, Rangef, Rect, Sense, Ui, WidgetInfo, WidgetType, pos2, vec2};

pub(super) const HEIGHT: f32 = 15.0;
const MARGIN: f32 = 5.0;

#[derive(Clone, Copy)]
pub(super) struct Column {
    pub(super) title: &'static str,
    pub(super) min_width: f32,
    /// The column's share of the space beyond all minimum widths, until the user drags a border.
    pub(super) share: f32,
    /// The column is hidden if the list is narrower than this.
    pub(super) min_list_width: f32,
    pub(super) is_right_aligned: bool,
}

impl Column {
    pub(super) const fn text(title: &'static str, share: f32, min_list_width: f32) -> Self {
        Self { title, min_width: 40.0, share, min_list_width, is_right_aligned: false }
    }

    pub(super) const fn number(title: &'static str, min_list_width: f32) -> Self {
        Self { title, min_width: 72.0, share: 0.0, min_list_width, is_right_aligned: true }
    }
}

/// Draws the headings, and returns the horizontal range of each column's text. A hidden column gets
/// an empty range.
pub(super) fn headings<const N: usize>(
    ui: &mut Ui,
    pane: Pane,
    columns: [Column; N],
) -> [Rangef; N] {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    let (id, width) = (pane.id().with("columns"), rect.width() - BAR_WIDTH);
    let stored: Option<Vec<f32>> = ui.data_mut(|data| data.get_persisted(id));
    let mut shares: [f32; N] =
        stored.and_then(|it| it.try_into().ok()).unwrap_or(columns.map(|column| column.share));
    let shown: Vec<_> = (0..N).filter(|&it| columns[it].min_list_width <= width).collect();
    let spare = (width - shown.iter().map(|&it| columns[it].min_width).sum::<f32>()).max(1.0);
    let per_point = shown.iter().map(|&it| shares[it]).sum::<f32>().max(0.01) / spare;

    let (mut ranges, mut left) = ([Rangef::point(rect.left()); N], rect.left());
    for (place, &number) in shown.iter().enumerate() {
        let column = columns[number];
        let right = left + column.min_width + shares[number] / per_point;
        let xs = Rangef::new(left + MARGIN, right - MARGIN);
        let (x, anchor) = match column.is_right_aligned {
            true => (xs.max, Align2::RIGHT_CENTER),
            false => (xs.min, Align2::LEFT_CENTER),
        };
        let painter = ui.painter_at(Rect::from_x_y_ranges(xs, rect.y_range()));
        painter.text(
            pos2(x, rect.center().y),
            anchor,
            column.title,
            style::TEXT,
            ui.visuals().weak_text_color(),
        );
        if let Some(&next) = shown.get(place + 1) {
            let dragged = border(ui, id.with(number), right, rect.y_range(), column.title);
            let moved = (dragged * per_point).clamp(-shares[number], shares[next]);
            if moved != 0.0 {
                shares[number] += moved;
                shares[next] -= moved;
                ui.data_mut(|data| data.insert_persisted(id, shares.to_vec()));
            }
        }
        ranges[number] = xs;
        left = right;
    }
    ranges
}

/// Draws the right border of the column `title`, and returns how far it is being dragged.
pub(super) fn border(ui: &Ui, id: Id, x: f32, ys: Rangef, title: &str) -> f32 {
    let response = ui.interact(Rect::from_x_y_ranges(x - 4.0..=x + 4.0, ys), id, Sense::DRAG);
    response.widget_info(|| {
        WidgetInfo::labeled(WidgetType::ResizeHandle, true, format!("Border of {title}"))
    });
    let response = response.on_hover_and_drag_cursor(CursorIcon::ResizeColumn);
    let strength = if response.hovered() || response.dragged() { 1.0 } else { 0.4 };
    ui.painter().vline(x, ys, (1.0, ui.visuals().weak_text_color().gamma_multiply(strength)));
    let pointer = response.interact_pointer_pos().filter(|_| response.dragged());
    pointer.map_or(0.0, |pointer| pointer.x - x)
}
