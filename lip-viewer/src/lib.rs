//! A desktop program that browses and edits units and archives of any target, with no game's types.
//!
//! [`Viewer`] is the whole interface, and draws into any [`egui::Ui`], so an editor that is built on
//! the same version of [`egui`] can hold one.
//!
//! ```
//! let mut viewer = lip_viewer::Viewer::new();
//! viewer.open("castle.lip");
//! # egui::__run_test_ui(|ui| {
//! viewer.show(ui); // each frame
//! # });
//! ```

#![forbid(unsafe_code)]

mod browser;
mod command;
mod document;
mod inspect;
pub mod limits;
mod source;
mod ui;
mod viewer;

pub use egui;
pub use viewer::Viewer;
