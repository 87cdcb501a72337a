//! A model that turns with the mouse or the arrow keys.

use crate::{
    export::Export,
    jobs::{Derived, Jobs, Shared},
    preview::{Camera, LevelChoice, Scene},
};
use egui::{
    Color32, ColorImage, DragValue, EventFilter, Key, Label, PointerButton, Pos2, Rect, Response,
    TextureHandle, TextureOptions, Ui, Vec2, pos2, vec2,
};
use std::{f32::consts::FRAC_PI_2, sync::Arc};

/// The longest side of the drawn image, in pixels. Up to that, the model is drawn at twice the
/// view's resolution, which smooths its edges.
const LONGEST_SIDE: f32 = 1600.0;
const EXPORTED_SIDE: u32 = 2048;
const RADIANS_PER_POINT: f32 = 0.01;
const POINTS_PER_KEY: f32 = 26.0;

#[derive(Default)]
pub(super) struct SceneView {
    camera: Camera,
    image: Derived<(Shared<Scene>, Camera, [u32; 2]), Arc<ColorImage>>,
    texture: Option<TextureHandle>,
}

impl SceneView {
    pub(super) fn fit(&mut self) {
        self.camera = Camera::default();
    }

    /// Returns what the user has asked to export.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        jobs: &Jobs,
        scene: &Shared<Scene>,
        level_choice: &mut LevelChoice,
    ) -> Option<Export> {
        let is_exported = ui.horizontal_wrapped(|ui| self.controls(ui, scene, level_choice)).inner;
        let response = super::canvas(ui, "The model", scene.warnings.first());
        let area = response.rect;
        self.steer(ui, &response);

        let density = if response.dragged() { 1.0 } else { 2.0 } * ui.pixels_per_point();
        let size = area.size() * density.min(LONGEST_SIDE / area.size().max_elem());
        let input = (scene.clone(), self.camera, [size.x, size.y].map(|side| side.max(1.0) as u32));
        let has_arrived = self.image.update(jobs, "Drawing", input, |(scene, camera, size), _| {
            let pixels = scene.draw(*camera, *size);
            Ok(ColorImage::from_rgba_premultiplied(size.map(|side| side as usize), &pixels).into())
        });
        if has_arrived {
            let load = |image: &Arc<ColorImage>| {
                ui.ctx().load_texture("model", image.clone(), TextureOptions::LINEAR)
            };
            self.texture = self.image.value().map(load);
        }
        let backdrop = Color32::from_gray(if ui.visuals().dark_mode { 52 } else { 218 });
        ui.painter().rect_filled(area, 3, backdrop);
        if let Some(texture) = &self.texture {
            ui.painter().image(
                texture.id(),
                area,
                Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
                Color32::WHITE,
            );
        }
        ui.add(Label::new(&scene.caption).truncate());
        let (scene, camera) = (scene.clone(), self.camera);
        is_exported
            .then(|| Export::Picture(Arc::new(move || scene.draw(camera, [EXPORTED_SIDE; 2]))))
    }

    /// Returns whether the picture is to be exported.
    fn controls(&mut self, ui: &mut Ui, scene: &Scene, level_choice: &mut LevelChoice) -> bool {
        if scene.levels > 1 {
            let (label, mut level) = (ui.label("Level of detail"), level_choice.level.unwrap_or(0));
            let field = ui.add(DragValue::new(&mut level).range(0..=scene.levels - 1).speed(0.05));
            if field.labelled_by(label.id).changed() {
                level_choice.level = Some(level);
            }
        }
        if ui
            .button("Fit")
            .on_hover_text("Drag turns it, a right drag moves it, and the wheel zooms")
            .clicked()
        {
            self.fit();
        }
        ui.button("Export…").clicked()
    }

    fn steer(&mut self, ui: &Ui, response: &Response) {
        let camera = &mut self.camera;
        let mut turn = Vec2::ZERO;
        if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            turn = response.drag_delta();
        } else {
            let shift =
                response.drag_delta() / (response.rect.size().min_elem() / 2.0 * camera.zoom);
            camera.pan = (Vec2::from(camera.pan) + shift).into();
        }
        if response.clicked() {
            response.request_focus();
        }
        if response.has_focus() {
            let arrows = EventFilter {
                horizontal_arrows: true,
                vertical_arrows: true,
                ..Default::default()
            };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
            let axis = |less, more| {
                ui.input(|it| it.num_presses(more) as f32 - it.num_presses(less) as f32)
            };
            turn += vec2(axis(Key::ArrowLeft, Key::ArrowRight), axis(Key::ArrowUp, Key::ArrowDown))
                * POINTS_PER_KEY;
        }
        camera.yaw += turn.x * RADIANS_PER_POINT;
        camera.pitch = (camera.pitch + turn.y * RADIANS_PER_POINT).clamp(-FRAC_PI_2, FRAC_PI_2);
        if response.hovered() {
            camera.zoom = (camera.zoom * super::zoom_factor(ui)).clamp(0.2, 200.0);
        }
    }
}
