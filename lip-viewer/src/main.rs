//! Opens the viewer's window, or says why it cannot.

#![forbid(unsafe_code)]

mod allocator;

use clap::{Parser, ValueEnum};
use lip_viewer::Viewer;
use std::{path::PathBuf, process::ExitCode};

/// Browse, preview and edit a LIP build of any target, or the items of a running game
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A unit, a folder or an archive, and then any patches and mods in the order of mounting
    files: Vec<PathBuf>,
    /// List what has changed since this earlier build. Repeat it for that one's patches
    #[arg(long, value_name = "OLD", requires = "files")]
    compare: Vec<PathBuf>,
    /// Attach to a running game instead [default: 127.0.0.1:7879]
    #[arg(long, value_name = "HOST:PORT", conflicts_with = "files")]
    attach: Option<Option<String>>,
    /// The token that the game asks for. Other users can see arguments, so prefer the variable
    #[arg(long, env = "LIP_LIVE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// The colours [default: the system's]
    #[arg(long)]
    theme: Option<Theme>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Theme {
    Light,
    Dark,
}

struct Window(Viewer);

impl eframe::App for Window {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        self.0.guard_edits(ctx);
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.0.show(ui);
    }
}

fn main() -> ExitCode {
    allocator::return_memory_at_once();
    let Arguments { files, compare, attach, token, theme } = Arguments::parse();
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("lip-viewer")
        .with_inner_size([1440.0, 860.0])
        .with_min_inner_size([900.0, 520.0]);
    let start = |creation: &eframe::CreationContext<'_>| {
        match theme {
            Some(Theme::Light) => creation.egui_ctx.set_theme(egui::Theme::Light),
            Some(Theme::Dark) => creation.egui_ctx.set_theme(egui::Theme::Dark),
            None => {}
        }
        let mut viewer = Viewer::default();
        viewer.open_all(files);
        if !compare.is_empty() {
            viewer.compare_with(compare);
        }
        if let Some(address) = attach {
            let address = address.unwrap_or_else(|| lip_stream::live::DEFAULT_ADDRESS.to_string());
            viewer.attach(&address, token.as_deref());
        }
        Ok(Box::new(Window(viewer)) as _)
    };
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let Err(error) = eframe::run_native("LIP Viewer", options, Box::new(start)) else {
        return ExitCode::SUCCESS;
    };
    match error {
        eframe::Error::WinitEventLoop(_) => eprintln!("error: there is no display for a window"),
        _ => eprintln!("error: cannot open a window: {error}"),
    }
    eprintln!("  `lip tree FILE` shows a file's items and members in the terminal");
    ExitCode::from(2)
}
