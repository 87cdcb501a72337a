//! The status bar: the result of the last command, the running jobs, and what is open.

use crate::{
    browser::Browser,
    command::{Command, Pane},
    inspect::text,
    jobs::Jobs,
};
use egui::{
    Align, Button, Label, Layout, Panel, ProgressBar, RichText, ScrollArea, Sense, TextStyle, Ui,
    Vec2, WidgetInfo, WidgetType,
};
use std::time::Duration;

/// A job gets a progress bar only after this long, since shorter jobs would make the bar flicker.
const PROGRESS_DELAY: Duration = Duration::from_millis(200);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
const MAX_BARS: usize = 2;
const MAX_ERROR_LINES: f32 = 6.0;

/// The message from the last command.
pub(crate) enum Notice {
    Done(String),
    Error(String),
}

pub(crate) fn status_bar(
    ui: &mut Ui,
    browser: Option<&Browser>,
    jobs: &Jobs,
    notice: Option<&Notice>,
    commands: &mut Vec<Command>,
) {
    Panel::bottom("status").show(ui, |ui| {
        ui.add_space(2.0);
        if let Some(Notice::Error(text)) = notice {
            error(ui, text);
        }
        ui.horizontal(|ui| {
            if let Some(Notice::Done(text)) = notice {
                ui.add(Label::new(text).truncate());
            }
            progress(ui, jobs);
            if let Some(browser) = browser {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    summary(ui, browser, commands)
                });
            }
        });
    });
}

/// An error that stays until the user dismisses it.
pub(crate) fn lasting_error(ui: &mut Ui, last_error: &mut Option<String>) {
    let Some(text) = last_error else { return };
    let panel = Panel::bottom("lasting error").show(ui, |ui| {
        ui.add_space(2.0);
        let row = ui.horizontal_top(|ui| {
            let is_dismissed = ui.button("Dismiss").clicked();
            ui.vertical(|ui| error(ui, text));
            is_dismissed
        });
        row.inner
    });
    last_error.take_if(|_| panel.inner);
}

fn error(ui: &mut Ui, text: &str) {
    let height = MAX_ERROR_LINES * ui.text_style_height(&TextStyle::Body);
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        ui.colored_label(ui.visuals().error_fg_color, text);
    });
}

fn progress(ui: &mut Ui, jobs: &Jobs) {
    let running = jobs.running().clone();
    let Some(oldest) = running.first() else { return };
    ui.ctx().request_repaint_after(REDRAW_INTERVAL);
    let busy = ui.allocate_response(Vec2::ZERO, Sense::hover());
    busy.widget_info(|| {
        WidgetInfo::labeled(WidgetType::Other, true, format!("Busy: {}", oldest.label))
    });
    for job in
        running.iter().rev().filter(|job| job.started.elapsed() > PROGRESS_DELAY).take(MAX_BARS)
    {
        match job.share() {
            Some(share) => {
                drop(ui.add(ProgressBar::new(share as f32).desired_width(70.0).desired_height(8.0)))
            }
            None => drop(ui.spinner()),
        }
        ui.add(Label::new(&job.label).truncate());
    }
}

/// Draws the counts and the document's title, from right to left.
fn summary(ui: &mut Ui, browser: &Browser, commands: &mut Vec<Command>) {
    let (document, findings) = (&browser.document, &browser.document.survey.findings);
    let dangling = findings.links.as_ref().map_or(0, |links| links.dangling_count);
    let mut problems = findings.damage.len() + dangling;
    if document.damage.is_some() {
        problems += 1;
    }
    let counts = [
        (problems, "problem", ui.visuals().error_fg_color, Pane::Problems),
        (document.snapshot.edits.len(), "edited item", super::style::edited(ui), Pane::Changes),
        (document.catalog().mounts.len(), "mount", ui.visuals().text_color(), Pane::Mounts),
    ];
    for (count, noun, colour, pane) in counts.into_iter().filter(|it| it.0 > 0) {
        let button = Button::new(RichText::new(text::count(count, noun)).color(colour)).small();
        if ui.add(button).clicked() {
            commands.push(Command::Show(pane));
        }
    }
    let mut parts = vec![text::count(document.catalog().entries().len(), "item")];
    if document.is_unsaved() {
        parts.push("unsaved".into());
    }
    parts.push(document.title());
    parts.extend(document.catalog().target.map(|target| target.to_string()));
    ui.add(Label::new(RichText::new(parts.join("  ·  ")).weak()).truncate());
    if document.game_status().is_some() {
        ui.ctx().request_repaint_after(REDRAW_INTERVAL);
    }
}
