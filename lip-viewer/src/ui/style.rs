//! Colours and spacing, for both themes.

use egui::{Color32, Context, FontId, Frame, Margin, Theme, Ui, vec2};

pub(super) const MONO: FontId = FontId::monospace(12.0);
pub(super) const TEXT: FontId = FontId::proportional(13.0);

/// The colours of members, each for the dark theme and then for the light one. Red is reserved for
/// errors.
const HUES: [[u32; 2]; 7] = [
    [0x7cb7ff, 0x1a5fb4],
    [0x8fd694, 0x1f7a37],
    [0xf2c66d, 0x8a6100],
    [0xc9a3f5, 0x7439b8],
    [0x6fd8d2, 0x00767a],
    [0xf5a97f, 0xa84a0c],
    [0xeea0d4, 0xa52a80],
];

pub(crate) fn install(ctx: &Context) {
    ctx.all_styles_mut(|style| {
        style.spacing.item_spacing = vec2(8.0, 5.0);
        style.spacing.button_padding = vec2(6.0, 2.0);
        style.spacing.slider_width = 180.0;
    });
    ctx.style_mut_of(Theme::Dark, |style| {
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(210);
        style.visuals.weak_text_color = Some(Color32::from_gray(145));
        style.visuals.error_fg_color = Color32::from_rgb(255, 112, 104);
    });
    ctx.style_mut_of(Theme::Light, |style| {
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(30);
        style.visuals.weak_text_color = Some(Color32::from_gray(105));
        style.visuals.error_fg_color = Color32::from_rgb(190, 20, 20);
        style.visuals.hyperlink_color = Color32::from_rgb(0, 90, 190);
    });
}

/// Makes egui rasterise a few more of the common letters into its atlas. Rasterising them all at
/// once would delay the first frame that shows a build.
pub(super) fn prepare_letters(ctx: &Context) {
    const FRAMES: usize = 12;
    let frame = ctx.cumulative_frame_nr() as usize;
    let font = if (frame / FRAMES).is_multiple_of(2) { MONO } else { TEXT };
    // egui rasterises a letter separately for each quarter-pixel offset, so repeat each letter.
    let letters = (' '..='~').skip(frame % FRAMES).step_by(FRAMES).flat_map(|letter| [letter; 6]);
    ctx.fonts_mut(|fonts| fonts.layout_no_wrap(letters.collect(), font, Color32::WHITE));
    ctx.request_repaint();
}

pub(super) fn hue(ui: &Ui, number: usize) -> Color32 {
    let [dark, light] = HUES[number % HUES.len()];
    let rgb = if ui.visuals().dark_mode { dark } else { light };
    let [_, r, g, b] = rgb.to_be_bytes();
    Color32::from_rgb(r, g, b)
}

pub(super) fn edited(ui: &Ui) -> Color32 {
    hue(ui, 2)
}

/// The frame for a panel at the bottom of another panel, which already has margins at the sides.
pub(super) fn inner_frame() -> Frame {
    Frame::new().inner_margin(Margin { top: 6, ..Margin::ZERO })
}
