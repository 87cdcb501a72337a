//! The Problems report: everything that is damaged, and every dangling reference.

use super::{Line, LineTarget, Report, Tone, Topic, references::kind_name};
use crate::{
    Failure,
    document::{Findings, Key, Snapshot},
    inspect::text::count,
};
use lip_tools::DanglingEdge;

#[derive(Clone, PartialEq)]
pub(crate) struct Problems {
    pub(crate) snapshot: Snapshot,
    pub(crate) findings: Findings,
    /// Whether the survey has seen everything.
    pub(crate) is_complete: bool,
}

pub(super) fn dangling_target(end: &DanglingEdge<'_>) -> String {
    end.name.map_or_else(|| end.target.to_string(), String::from)
}

impl Topic for Problems {
    const LABEL: &str = "Listing the problems";

    fn answer(&self, report: &mut Report<'_>) -> Result<(), Failure> {
        let Self { snapshot, findings, is_complete } = self;
        let sources = snapshot.source.files().into_iter().flat_map(|build| build.sources());
        let of_files: Vec<_> = sources.flat_map(|source| source.damage()).collect();
        report.lines(count(of_files.len(), "fault") + " in whole files", &of_files, |damage| {
            Line::new(damage.error.to_string()).tone(Tone::Fault)
        })?;

        let (lost, with_intact_copy): (Vec<_>, Vec<_>) =
            findings.damage.iter().partition(|(_, entry_damage)| entry_damage.loss.is_some());
        for (group, state) in
            [(lost, "with no intact copy"), (with_intact_copy, "with a damaged copy")]
        {
            report.lines(format!("{} {state}", count(group.len(), "item")), &group, |it| {
                let cause = it.1.worst().map_or("", |damage_message| &damage_message.cause);
                Line::of_key(snapshot, it.0).note(cause).tone(Tone::Fault)
            })?;
        }

        if let Some(links) = &findings.links {
            let mut dangling: Vec<_> = links.dangling().collect();
            dangling.sort_by_cached_key(|end| (end.name, end.item.entry().name));
            report.lines(count(dangling.len(), "dangling reference"), &dangling, |end| {
                let key = Key::of_item(end.item);
                let note = format!("{} to {}", kind_name(end.reference), dangling_target(end));
                let line = Line { size: None, ..Line::of_key(snapshot, key) };
                line.note(note).tone(Tone::Fault).target(LineTarget::Reference(key, end.target))
            })?;
            if links.without_schema() > 0 {
                let line = Line::new(count(links.without_schema(), "item") + " with no schema");
                report.add(line.note("Only their checksums are checked"));
            }
        }
        report.add_placeholder(match is_complete {
            true => "Nothing is damaged, and no reference dangles.",
            false => "No problem has been found so far.",
        });
        Ok(())
    }
}
