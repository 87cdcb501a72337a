//! Shows text in any script. egui has fonts for only a few scripts, and does not reorder
//! right-to-left text.
//!
//! Both are corrected at the end of a frame, on the text that has been painted. That covers every
//! label, menu, tooltip and dialog.

mod direction;
mod fonts;

pub(crate) use direction::{has_right_to_left, letter_by_letter};

use crate::jobs::Jobs;
use egui::{Shape, Ui, layers::ShapeIdx};
use std::collections::HashSet;

#[derive(Default)]
pub(crate) struct Scripts {
    fonts: fonts::SystemFonts,
}

impl Scripts {
    pub(crate) fn finish_frame(&mut self, ui: &Ui, jobs: &Jobs) {
        let ctx = ui.ctx();
        let layers: HashSet<_> = ctx.memory(|it| it.layer_ids().chain([ui.layer_id()]).collect());
        let mut texts = Vec::new();
        ctx.graphics(|graphics| {
            for layer in layers {
                let shapes = graphics.get(layer).into_iter().flat_map(|list| list.all_entries());
                for (index, clipped) in shapes.enumerate() {
                    if let Shape::Text(text) = &clipped.shape
                        && !text.galley.text().is_ascii()
                    {
                        texts.push((layer, ShapeIdx(index), text.galley.clone()));
                    }
                }
            }
        });
        self.fonts.cover(ctx, jobs, texts.iter().flat_map(|(.., galley)| galley.text().chars()));
        for (layer, index, galley) in
            texts.into_iter().filter(|it| direction::needs_order(&it.2.job))
        {
            let galley = ctx.fonts_mut(|fonts| direction::in_visual_order(fonts, &galley));
            ctx.graphics_mut(|graphics| {
                graphics.entry(layer).mutate_shape(index, |clipped| {
                    if let Shape::Text(text) = &mut clipped.shape {
                        text.galley = galley;
                    }
                });
            });
        }
    }
}
