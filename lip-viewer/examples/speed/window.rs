//! The viewer in a window of 1920 by 1080 that is never painted, at 60 frames a second.

use egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2, vec2};
use lip_viewer::Viewer;
use std::time::{Duration, Instant};

const FRAME: Duration = Duration::from_micros(16_667);
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Default)]
pub(crate) struct Window {
    ctx: Context,
    pub(crate) viewer: Viewer,
    /// What the last frame has shown.
    texts: Vec<(String, Pos2)>,
    /// The time of each frame so far.
    pub(crate) frames: Vec<Duration>,
}

impl Window {
    /// Lays a frame out, turns it into triangles, and waits for the next.
    pub(crate) fn frame(&mut self, events: Vec<Event>) -> &mut Self {
        let screen_rect = Some(Rect::from_min_size(pos2(0.0, 0.0), vec2(1920.0, 1080.0)));
        let (input, start) =
            (RawInput { screen_rect, events, ..RawInput::default() }, Instant::now());
        let mut output = self.ctx.run_ui(input, |ui| self.viewer.show(ui));
        output.textures_delta.clear();
        let laid_out = start.elapsed();
        let texts = output.shapes.iter().filter_map(|it| match &it.shape {
            egui::Shape::Text(text) => {
                Some((text.galley.text().into(), text.visual_bounding_rect().center()))
            }
            _ => None,
        });
        self.texts = texts.collect();
        let second_start = Instant::now();
        std::hint::black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
        self.frames.push(laid_out + second_start.elapsed());
        std::thread::sleep(FRAME.saturating_sub(start.elapsed()));
        self
    }

    fn place_of(&self, text: &str) -> Option<Pos2> {
        let matches = self.texts.iter().filter(|(shown, _)| shown.contains(text));
        matches.min_by_key(|(shown, _)| shown.len()).map(|&(_, place)| place)
    }

    /// Runs frames until one shows `text`.
    pub(crate) fn sees(&mut self, text: &str) -> &mut Self {
        let start = Instant::now();
        while self.frame(Vec::new()).place_of(text).is_none() {
            assert!(start.elapsed() < PATIENCE, "{text:?} is not among {:?}", self.texts);
        }
        self
    }

    pub(crate) fn hold(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        let event =
            |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        self.frame(vec![event(true), event(false)])
    }

    pub(crate) fn press(&mut self, key: Key, times: usize) -> &mut Self {
        (0..times).fold(self, |window, _| window.hold(Modifiers::NONE, key))
    }

    /// The pane that a shortcut leads to has the keyboard a few frames later.
    pub(crate) fn ctrl(&mut self, key: Key) -> &mut Self {
        (0..3).fold(self.hold(Modifiers::COMMAND, key), |window, _| window.frame(Vec::new()))
    }

    pub(crate) fn write(&mut self, text: &str) -> &mut Self {
        text.chars().fold(self, |window, letter| window.frame(vec![Event::Text(letter.into())]))
    }

    pub(crate) fn click(&mut self, text: &str) -> &mut Self {
        let pos = self.sees(text).place_of(text).expect("it is shown");
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        self.frame(vec![Event::PointerMoved(pos)]);
        self.frame(
            [true, false]
                .map(|pressed| Event::PointerButton { pos, button, pressed, modifiers })
                .into(),
        )
    }
}
