//! Measures opening a large archive, and laying out frames on a large array.
//!
//! `cargo run --release -p lip-viewer --no-default-features --example speed`.
//! It needs 1 GiB in the temporary folder.

use egui::{Context, Event, Key, Modifiers, RawInput, Rect, pos2, vec2};
use lip::{Array, Block, Compression, Lip, Ref, Str, Target, UnitWriter};
use lip_pack::{ArchiveOptions, ArchiveWriter};
use lip_viewer::Viewer;
use std::{
    error::Error,
    path::Path,
    time::{Duration, Instant},
};

const UNITS: usize = 1000;
const ITEMS_IN_A_UNIT: usize = 100;
const ITEM_BYTES: usize = (1 << 30) / (UNITS * ITEMS_IN_A_UNIT);
const ELEMENTS: u32 = 1_000_000;
const OPENINGS: usize = 5;
const FRAMES: usize = 300;

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Tile {
    heights: Block<16>,
    next: Ref<Tile>,
}

#[derive(Lip)]
#[repr(C)]
struct Tree {
    position: [f32; 3],
    is_felled: bool,
    name: Str,
}

/// The viewer in a window of 1920 by 1080 that is never painted.
#[derive(Default)]
struct Window {
    ctx: Context,
    viewer: Viewer,
}

impl Window {
    /// Lays a frame out and turns it into triangles. Returns the time, and all the text in it.
    fn frame(&mut self, key: Option<Key>) -> (Duration, String) {
        let modifiers = Modifiers::NONE;
        let press =
            |key| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
        let screen_rect = Some(Rect::from_min_size(pos2(0.0, 0.0), vec2(1920.0, 1080.0)));
        let input = RawInput {
            screen_rect,
            events: key.map(press).into_iter().collect(),
            ..RawInput::default()
        };
        let start = Instant::now();
        let mut output = self.ctx.run_ui(input, |ui| self.viewer.show(ui));
        output.textures_delta.clear();
        let laid_out = start.elapsed();
        let texts = output.shapes.iter().filter_map(|it| match &it.shape {
            egui::Shape::Text(text) => Some(text.galley.text()),
            _ => None,
        });
        let (text, start) = (texts.collect::<Vec<_>>().join("\n"), Instant::now());
        std::hint::black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
        (laid_out + start.elapsed(), text)
    }

    /// Runs frames from the request to open `path` until one shows `text`.
    fn open(path: &Path, text: &str) -> (Self, Duration) {
        let (start, mut window) = (Instant::now(), Self::default());
        window.viewer.open(path);
        assert!((0..10).any(|_| window.frame(None).1.contains(text)), "{text:?} is not shown");
        (window, start.elapsed())
    }
}

fn pack_tiles(path: &Path) -> Result<(), Box<dyn Error>> {
    let mut archive = ArchiveWriter::create(path, ArchiveOptions::default())?;
    let name = |number: usize| format!("world/{}/tiles/{number}", number / ITEMS_IN_A_UNIT);
    for number in 0..UNITS {
        let mut unit = UnitWriter::new(Target::HOST).compression(Compression::None);
        for tile in number * ITEMS_IN_A_UNIT..(number + 1) * ITEMS_IN_A_UNIT {
            let heights = vec![tile as u8; ITEM_BYTES].into();
            unit.add(&name(tile), &Tile { heights, next: Ref::named(&name(tile + 1)) })?;
        }
        let unit = unit.into_bytes()?;
        archive.add_unit(&format!("{number}.lip"), None, &unit[..], unit.len() as u64)?;
    }
    archive.finish()?;
    Ok(())
}

fn report(what: &str, mut times: Vec<Duration>, target: Duration) {
    times.sort();
    let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
    println!(
        "{what}: median {median:.1?}, worst {worst:.1?} of {}, target {target:?}",
        times.len()
    );
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let (archive, forest) = (folder.path().join("tiles.lipa"), folder.path().join("forest.lip"));

    pack_tiles(&archive)?;
    let openings = (0..OPENINGS).map(|_| Window::open(&archive, "100,000 items").1).collect();
    let size = archive.metadata()?.len() as f64 / f64::from(1 << 30);
    report(&format!("Opening {size:.2} GiB of 100,000 items"), openings, Duration::from_secs(1));

    let tree = |n| Tree {
        position: [n as f32; 3],
        is_felled: n % 3 == 0,
        name: format!("oak {n}").into(),
    };
    std::fs::write(
        &forest,
        lip::to_bytes_with_schema(&(0..ELEMENTS).map(tree).collect::<Array<_>>())?,
    )?;
    let (mut window, _) = Window::open(&forest, "1,000,000 elements");
    for key in [None, Some(Key::Enter), None, None, Some(Key::End)] {
        window.frame(key);
    }
    assert!(window.frame(None).1.contains("[999999]"));
    // Each frame shows another page, so no text of the tree is laid out already.
    let frames = (0..FRAMES).map(|_| window.frame(Some(Key::PageUp)).0).collect();
    assert!(window.frame(None).1.contains("[98"));
    report("A frame on 1,000,000 elements", frames, Duration::from_millis(16));
    Ok(())
}
