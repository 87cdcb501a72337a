//! Someone at the viewer, who has only a mouse, a keyboard and eyes.

use crate::keep::{self, Keep};
use egui::{Event, Key, Modifiers, OutputCommand, Pos2, Rect, Shape, Vec2, epaint::TextShape};
use egui_kittest::{
    Harness,
    kittest::{NodeT, Queryable},
};
use lip::Target;
use lip_viewer::Viewer;
use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

/// The viewer's jobs give way to all else, so a busy machine can keep them waiting for long.
const PATIENCE: Duration = Duration::from_secs(600);

pub(crate) struct User {
    pub(crate) window: Harness<'static, Viewer>,
    pub(crate) path: PathBuf,
    pub(crate) clipboard: String,
    _folder: tempfile::TempDir,
}

impl User {
    /// Opens the file that `write` makes at the path that it is given.
    pub(crate) fn opening(name: &str, write: impl FnOnce(&Path)) -> Self {
        Self::mounting(&[name], |folder| write(&folder.join(name)))
    }

    /// Opens the mounts `names`, which `write` makes in the folder that it is given.
    pub(crate) fn mounting(names: &[&str], write: impl FnOnce(&Path)) -> Self {
        let (folder, mut viewer) = (tempfile::tempdir().unwrap(), Viewer::default());
        write(folder.path());
        viewer.open_all(names.iter().map(|name| folder.path().join(name)));
        let window = Harness::builder().with_size([1440.0, 860.0]);
        let window = window.build_ui_state(|ui, viewer: &mut Viewer| viewer.show(ui), viewer);
        let path = folder.path().join(names[0]);
        let mut user = Self { window, path, clipboard: String::new(), _folder: folder };
        user.settle();
        user
    }

    pub(crate) fn of_bytes(bytes: &[u8]) -> Self {
        Self::opening("keep.lip", |path| std::fs::write(path, bytes).unwrap())
    }

    /// Opens the keep, as a big-endian file with 32-bit pointers.
    pub(crate) fn of_keep() -> Self {
        Self::of_bytes(&keep::unit(Target::BE32).into_bytes().unwrap())
    }

    /// Runs one frame, and keeps what it has copied and drawn.
    pub(crate) fn step(&mut self) {
        self.window.step();
        for command in &self.window.output().platform_output.commands {
            if let OutputCommand::CopyText(text) = command {
                self.clipboard = text.clone();
            }
        }
    }

    /// Runs frames until the viewer has had nothing to work on for a few.
    #[track_caller]
    pub(crate) fn settle(&mut self) -> &mut Self {
        let (start, mut idle_frames) = (Instant::now(), 0);
        while idle_frames < 3 {
            assert!(start.elapsed() < PATIENCE, "still busy: {:?}", self.texts());
            self.step();
            idle_frames += 1;
            if self.shows("Busy: ") {
                idle_frames = 0;
                std::thread::sleep(Duration::from_millis(2));
            }
        }
        self
    }

    pub(crate) fn click(&mut self, label: &str) -> &mut Self {
        self.window.get_by_label(label).click();
        self.settle()
    }

    pub(crate) fn click_part(&mut self, label: &str) -> &mut Self {
        self.window.get_by_label_contains(label).click();
        self.settle()
    }

    /// Opens the menu that shows `now`, and picks `choice`.
    pub(crate) fn choose(&mut self, now: &str, choice: &str) -> &mut Self {
        let menus = egui_kittest::kittest::by().role(egui::accesskit::Role::ComboBox).value(now);
        self.window.get(menus).click();
        self.settle().click(choice)
    }

    pub(crate) fn hold(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.window.key_press_modifiers(modifiers, key);
        self.settle()
    }

    pub(crate) fn press(&mut self, key: Key) -> &mut Self {
        self.hold(Modifiers::NONE, key)
    }

    pub(crate) fn ctrl(&mut self, key: Key) -> &mut Self {
        self.hold(Modifiers::COMMAND, key)
    }

    pub(crate) fn write(&mut self, text: &str) -> &mut Self {
        self.window.event(Event::Text(text.into()));
        self.settle()
    }

    pub(crate) fn go_to(&mut self, path: &str) -> &mut Self {
        self.ctrl(Key::G).write(path).press(Key::Enter)
    }

    pub(crate) fn set(&mut self, path: &str, text: &str) -> &mut Self {
        self.go_to(path).press(Key::F2).write(text).press(Key::Enter)
    }

    /// Finds the item `name` with the search, and selects it.
    pub(crate) fn find(&mut self, name: &str) -> &mut Self {
        self.ctrl(Key::F).write(name).press(Key::Enter)
    }

    pub(crate) fn rect(&self, label: &str) -> Rect {
        self.window.get_by_label(label).rect()
    }

    pub(crate) fn hover(&mut self, at: Pos2) -> &mut Self {
        self.window.hover_at(at);
        self.settle()
    }

    pub(crate) fn drag(&mut self, label: &str, by: Vec2) -> &mut Self {
        let from = self.rect(label).center();
        self.hover(from).window.drag_at(from);
        self.settle().hover(from + by).window.drop_at(from + by);
        self.settle()
    }

    /// Takes the name that the open dialog offers, which must be `name`, and reads that file.
    pub(crate) fn exported(&mut self, name: &str) -> Vec<u8> {
        self.sees("Save File").press(Key::Enter).sees(&format!("Exported {name}"));
        let path = self.path.with_file_name(name);
        let bytes = std::fs::read(&path).unwrap();
        std::fs::remove_file(path).unwrap();
        bytes
    }

    /// Each text in the window as it has been laid out, with its place.
    pub(crate) fn painted(&self) -> impl Iterator<Item = &TextShape> {
        self.window.output().shapes.iter().filter_map(|clipped| match &clipped.shape {
            Shape::Text(text) => Some(text),
            _ => None,
        })
    }

    /// The labels that have `text`, from the top down.
    pub(crate) fn labels(&self, text: &str) -> Vec<String> {
        self.texts().into_iter().filter(|label| label.contains(text)).collect()
    }

    /// Saves the keep, and looks at it as a game would.
    pub(crate) fn saved<T>(&mut self, look: impl FnOnce(&Keep) -> T) -> T {
        self.ctrl(Key::S).sees("Saved keep.lip");
        keep::load(&self.path, Target::BE32, look)
    }

    pub(crate) fn shows(&self, text: &str) -> bool {
        self.window.query_all_by_label_contains(text).next().is_some()
    }

    /// Waits for `text`, which another thread may have to work out.
    #[track_caller]
    pub(crate) fn sees(&mut self, text: &str) -> &mut Self {
        self.until(|user| user.shows(text))
    }

    #[track_caller]
    pub(crate) fn until(&mut self, is_so: impl Fn(&Self) -> bool) -> &mut Self {
        let start = Instant::now();
        while !is_so(self) {
            assert!(start.elapsed() < PATIENCE, "in vain: {:?}", self.texts());
            std::thread::sleep(Duration::from_millis(10));
            self.step();
        }
        self
    }

    pub(crate) fn texts(&self) -> Vec<String> {
        let nodes = self.window.query_all_by_label_contains("").map(|it| it.accesskit_node());
        nodes
            .filter_map(|it| it.label().or(it.value()))
            .filter(|it| !it.starts_with("Bytes from"))
            .collect()
    }

    /// The selected row of the tree.
    pub(crate) fn row(&self) -> String {
        let rows = self.window.query_all_by_label_contains(" = ").map(|it| it.accesskit_node());
        let labels = rows.filter(|it| it.is_selected() == Some(true)).filter_map(|it| it.label());
        // A line of a list at the bottom may be selected too, and comes first.
        { labels }.next_back().unwrap_or_default()
    }
}
