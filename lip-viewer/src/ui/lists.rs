//! The lists at the bottom, which are about the whole build.

use super::{report::ReportView, widgets};
use crate::{
    answers::{Changes, Comparison, Mounts, Problems, ValueSearch},
    browser::Browser,
    command::{Command, Pane, Pick, Purpose, SidePanel},
    document::title,
    jobs::{Derived, Shared},
};
use egui::{Align, Label, Layout, Ui};
use lip_tools::Build;
use std::path::PathBuf;

const TABS: [(Pane, &str); 4] = [
    (Pane::Mounts, "Mounts and load lists"),
    (Pane::Problems, "Problems"),
    (Pane::Changes, "Changes"),
    (Pane::Found, "Found"),
];

pub(super) struct Lists {
    /// One of the [`TABS`].
    pub(super) tab: Pane,
    /// The mounts of the build to compare with, if there is one.
    pub(super) earlier: Vec<PathBuf>,
    comparison: Derived<(Vec<PathBuf>, Shared<Build>), Shared<Comparison>>,
    search: Option<ValueSearch>,
    mounts: ReportView<Mounts>,
    problems: ReportView<Problems>,
    changes: ReportView<Changes>,
    found: ReportView<ValueSearch>,
}

impl Default for Lists {
    fn default() -> Self {
        Self {
            tab: Pane::Mounts,
            earlier: Vec::new(),
            comparison: Derived::default(),
            search: None,
            mounts: ReportView::default(),
            problems: ReportView::default(),
            changes: ReportView::default(),
            found: ReportView::default(),
        }
    }
}

impl Lists {
    pub(super) fn for_another_document(&self) -> Self {
        Self { tab: self.tab, earlier: self.earlier.clone(), ..Self::default() }
    }

    pub(super) fn search(&mut self, browser: &Browser, text: &str) {
        self.search =
            Some(ValueSearch { snapshot: browser.document.snapshot.clone(), text: text.into() });
        self.found = ReportView::default();
    }

    pub(super) fn show(&mut self, ui: &mut Ui, browser: &Browser, commands: &mut Vec<Command>) {
        ui.take_available_space();
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            for (tab, label) in TABS {
                ui.selectable_value(&mut self.tab, tab, label);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Hide").clicked() {
                    commands.push(Command::Toggle(SidePanel::Lists));
                }
                match self.tab {
                    Pane::Changes => self.comparison_buttons(ui, browser, commands),
                    Pane::Found if self.search.is_some() && ui.button("Clear").clicked() => {
                        self.search = None;
                        self.found = ReportView::default();
                    }
                    _ => {}
                }
            });
        });
        let (document, tab) = (&browser.document, self.tab);
        let (snapshot, survey) = (document.snapshot.clone(), &document.survey);
        match (tab, self.search.clone()) {
            (Pane::Mounts, _) => self.mounts.show(ui, tab, browser, Mounts(snapshot), commands),
            (Pane::Problems, _) => {
                if !survey.is_started() || survey.error().is_some() {
                    widgets::links(ui, browser, commands);
                }
                let (findings, is_complete) = (survey.findings.clone(), survey.is_complete());
                let topic = Problems { snapshot, findings, is_complete };
                self.problems.show(ui, tab, browser, topic, commands);
            }
            (Pane::Changes, _) => {
                let comparison = self.comparison(ui, browser, commands);
                if comparison.is_some() || self.earlier.is_empty() {
                    self.changes.show(ui, tab, browser, Changes { snapshot, comparison }, commands);
                }
            }
            (_, Some(search)) => self.found.show(ui, tab, browser, search, commands),
            (_, None) => {
                drop(ui.weak("Type into the search above the items, and press “In values”."))
            }
        }
    }

    fn comparison_buttons(&mut self, ui: &mut Ui, browser: &Browser, commands: &mut Vec<Command>) {
        if !self.earlier.is_empty() {
            if ui.button("Stop comparing").clicked() {
                self.earlier.clear();
                self.comparison = Derived::default();
            }
            ui.add(Label::new(format!("Since {}", title(&self.earlier))).truncate());
            return;
        }
        if ui.button("Compare with a file…").clicked() {
            commands.push(Command::Choose(Purpose::Compare(Pick::File)));
        }
        let paths = browser.document.files().map_or(&[][..], |files| &files.paths);
        if let [below @ .., _] = paths
            && !below.is_empty()
            && ui.button("What the top mount changes").clicked()
        {
            self.earlier = below.into();
        }
    }

    /// The comparison with the earlier build, once it is ready. Until then, shows the progress or
    /// the error.
    fn comparison(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        commands: &mut Vec<Command>,
    ) -> Option<Shared<Comparison>> {
        if self.earlier.is_empty() {
            return None;
        }
        let build = match browser.document.snapshot.source.files() {
            Some(build) => build.clone(),
            None => widgets::links(ui, browser, commands)?.build().clone(),
        };
        let input = (self.earlier.clone(), build);
        self.comparison.update(&browser.document.jobs, "Comparing", input, Comparison::of);
        if !self.comparison.is_current() {
            ui.weak("Comparing…");
            return None;
        }
        widgets::value_or_error(ui, &self.comparison).cloned()
    }
}
