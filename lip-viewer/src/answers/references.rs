//! The References report: the regions that load an item, the items that use it, and the items that
//! it uses, to any depth.

use super::{Line, LineTarget, Report, Tone, Topic, problems::dangling_target};
use crate::{
    Failure,
    document::{Key, Links, Snapshot},
    inspect::text::{count, name_order},
    jobs::Shared,
    limits::MAX_REGIONS,
};
use lip_tools::{Chain, Reference};

#[derive(Clone, PartialEq)]
pub(crate) struct References {
    pub(crate) snapshot: Snapshot,
    pub(crate) links: Shared<Links>,
    pub(crate) item: Key,
}

#[derive(Clone, Copy)]
enum ReferenceSide {
    Users,
    Used,
}

type Neighbour = (Key, Reference);

fn is_hard(reference: Reference) -> bool {
    reference != Reference::Soft
}

pub(super) fn kind_name(reference: Reference) -> &'static str {
    match reference {
        Reference::Hard => "Ref",
        Reference::File => "FileRef",
        _ => "SoftRef",
    }
}

impl Topic for References {
    const LABEL: &str = "Following references";

    fn answer(&self, report: &mut Report<'_>) -> Result<(), Failure> {
        let dangling = self.links.dangling().filter(|end| Key::of_item(end.item) == self.item);
        let dangling: Vec<_> = dangling.collect();
        report.lines(count(dangling.len(), "dangling reference"), &dangling, |end| {
            let line = Line::new(dangling_target(end)).note(kind_name(end.reference));
            line.tone(Tone::Fault).target(LineTarget::Reference(self.item, end.target))
        })?;
        self.regions(report)?;
        let sides = [
            (ReferenceSide::Users, "Used by", "Softly used by"),
            (ReferenceSide::Used, "Uses", "Softly uses"),
        ];
        for (side, hard, soft) in sides {
            let all = self.neighbours(self.item, side);
            let (strong, weak) = all.split_at(all.partition_point(|it| is_hard(it.1)));
            if strong.is_empty() {
                report.add(Line::new(format!("{hard} 0 items")).tone(Tone::Faint));
            }
            for (verb, group) in [(hard, strong), (soft, weak)] {
                let heading = format!("{verb} {}", count(group.len(), "item"));
                report.list(heading, group, |report, &neighbour| {
                    self.branch(report, neighbour, side, &mut vec![self.item])
                })?;
            }
        }
        if self.links.without_schema() > 0 {
            let unknown = count(self.links.without_schema(), "item");
            report.add(Line::new(format!("Left out: {unknown} with no schema")).tone(Tone::Faint));
        }
        Ok(())
    }
}

impl References {
    fn of_graph(&self, key: Key, side: ReferenceSide) -> Box<dyn Iterator<Item = Neighbour> + '_> {
        let graph = self.links.graph();
        match side {
            ReferenceSide::Users => {
                Box::new(graph.references_to(key.id).map(|it| (Key::of_item(it.0), it.1)))
            }
            ReferenceSide::Used => {
                let used = graph.references_from(key.id, key.language);
                Box::new(used.map(|it| (Key::of(it.0), it.1)))
            }
        }
    }

    /// The items on one side of `key`. Hard references come before soft ones, and each kind is
    /// sorted by name.
    fn neighbours(&self, key: Key, side: ReferenceSide) -> Vec<Neighbour> {
        let mut all: Vec<_> = self.of_graph(key, side).collect();
        all.sort_by_cached_key(|&(key, reference)| {
            (!is_hard(reference), self.snapshot.catalog.get(key).map(|it| name_order(&it.name)))
        });
        all
    }

    /// Adds a line for a neighbour of the last item in `ancestors`, as a group that holds its own
    /// neighbours on the same side.
    fn branch(
        &self,
        report: &mut Report<'_>,
        (key, reference): Neighbour,
        side: ReferenceSide,
        ancestors: &mut Vec<Key>,
    ) -> Result<(), Failure> {
        let mut line = self.line(key, reference);
        if let (ReferenceSide::Users, Some(used)) = (side, ancestors.last()) {
            line = line.target(LineTarget::Reference(key, used.id));
        }
        let is_cycle = ancestors.contains(&key);
        if is_cycle || self.of_graph(key, side).next().is_none() {
            line.note += if is_cycle { ", closes a cycle" } else { "" };
            report.add(line);
            return Ok(());
        }
        ancestors.push(key);
        report.group(line, false, |report| {
            let mut further = self.neighbours(key, side).into_iter();
            further.try_for_each(|neighbour| self.branch(report, neighbour, side, ancestors))
        })?;
        ancestors.pop();
        Ok(())
    }

    fn line(&self, key: Key, reference: Reference) -> Line {
        let line = Line::of_key(&self.snapshot, key);
        let note = format!("{}, by a {}", line.note, kind_name(reference));
        line.note(note).tone(if is_hard(reference) { Tone::Plain } else { Tone::Faint })
    }

    /// The regions that load the item, each with the shortest chain from there.
    fn regions(&self, report: &mut Report<'_>) -> Result<(), Failure> {
        let entry = self.snapshot.catalog.get(self.item);
        let why = entry.and_then(|it| self.links.graph().why(&it.unique_name(), MAX_REGIONS).ok());
        let Some(why) = why else { return Ok(()) };
        let loads = |chain: &&Chain<'_>| chain.links.iter().all(|link| is_hard(link.reference));
        let chains = why.chains.iter().take_while(loads);
        let mut chains: Vec<_> = chains.filter(|it| it.is_listed || !it.links.is_empty()).collect();
        chains.sort_by_cached_key(|chain| name_order(&chain.region));
        let heading = match chains.len() {
            MAX_REGIONS if why.omitted_count > 0 => {
                format!("Loaded with these {MAX_REGIONS} regions, and perhaps more")
            }
            regions => format!("Loaded with {}", count(regions, "region")),
        };
        report.list(heading, &chains, |report, chain| {
            let line = match chain.links.first().filter(|_| !chain.is_listed) {
                Some(first) => Line::of_key(&self.snapshot, Key::of_item(first.item)),
                None => Line::load_list(&chain.region),
            };
            report.group(Line { size: None, ..line }, false, |report| {
                let targets =
                    chain.links.iter().skip(1).map(|it| it.item.id()).chain([self.item.id]);
                for (link, target) in chain.links.iter().zip(targets) {
                    let key = Key::of_item(link.item);
                    report.add(
                        self.line(key, link.reference).target(LineTarget::Reference(key, target)),
                    );
                }
                Ok(())
            })
        })
    }
}
