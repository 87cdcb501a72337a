//! A desktop program that browses, previews and edits builds for any target. It reads their
//! schemas, so it needs none of the game's code.
//!
//! [`Viewer`] is the whole user interface. It draws into any [`egui::Ui`], so an editor that uses
//! the same version of [`egui`] can embed it.
//!
//! ```
//! let mut viewer = lip_viewer::Viewer::new();
//! viewer.open("castle.lip");
//! # egui::__run_test_ui(|ui| {
//! viewer.show(ui); // each frame
//! # });
//! ```

#![forbid(unsafe_code)]

mod answers;
mod browser;
mod command;
mod document;
mod export;
mod inspect;
mod jobs;
pub mod limits;
mod preview;
mod script;
mod source;
mod ui;
mod viewer;

pub use egui;
pub use viewer::Viewer;

/// Why something could not be done, in words for the user.
type Failure = Box<dyn std::error::Error + Send + Sync>;
