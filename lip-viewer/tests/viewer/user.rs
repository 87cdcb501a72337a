//! Someone at the viewer, who has only a mouse, a keyboard and eyes.

use crate::keep::{self, Keep};
use egui::{Event, Key, Modifiers};
use egui_kittest::{
    Harness,
    kittest::{NodeT, Queryable},
};
use lip::Target;
use lip_viewer::Viewer;
use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

pub(crate) struct User {
    pub(crate) window: Harness<'static, Viewer>,
    pub(crate) path: PathBuf,
    _folder: tempfile::TempDir,
}

impl User {
    /// Opens the file that `write` makes at the path that it is given.
    pub(crate) fn opening(name: &str, write: impl FnOnce(&std::path::Path)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut viewer) = (folder.path().join(name), Viewer::default());
        write(&path);
        viewer.open(&path);
        let window = Harness::builder().with_size([1440.0, 860.0]);
        let window = window.build_ui_state(|ui, viewer: &mut Viewer| viewer.show(ui), viewer);
        let mut user = Self { window, path, _folder: folder };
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

    pub(crate) fn settle(&mut self) -> &mut Self {
        self.window.run_steps(3);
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
            assert!(start.elapsed() < Duration::from_secs(20), "in vain: {:?}", self.texts());
            std::thread::sleep(Duration::from_millis(10));
            self.window.step();
        }
        self
    }

    fn texts(&self) -> Vec<String> {
        let nodes = self.window.query_all_by_label_contains("").map(|it| it.accesskit_node());
        nodes
            .filter_map(|it| it.label().or(it.value()))
            .filter(|it| !it.starts_with("Bytes from"))
            .collect()
    }

    /// The selected row of the tree.
    pub(crate) fn row(&self) -> String {
        let rows = self.window.query_all_by_label_contains(" = ").map(|it| it.accesskit_node());
        rows.filter(|it| it.is_selected() == Some(true)).filter_map(|it| it.label()).collect()
    }
}
