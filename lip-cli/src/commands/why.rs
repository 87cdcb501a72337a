//! `lip why`.

use crate::{
    graph::GraphOptions,
    input::BuildInput,
    item_report::ItemTitle,
    rows::limit_or_all,
    text::{counted, one_line},
};
use anyhow::Result;
use clap::Args;
use lip_tools::{Graph, ItemReader, Reference};
use serde::Serialize;
use std::fmt;

/// The most links that are shown of one chain. A longer chain loses its middle.
const SHOWN_LINKS: usize = 40;

/// Show the chains of references that lead to an item or a raw file, one from each region.
#[derive(Args)]
pub(crate) struct Why {
    #[command(flatten)]
    input: BuildInput,
    /// The item: its name, TYPE:NAME, or its id. Or the name of a raw file.
    item: String,
    /// Show at most this many chains, or all with 0. The shortest come first.
    #[arg(long, value_name = "COUNT", default_value_t = 20)]
    limit: usize,
    #[command(flatten)]
    options: GraphOptions,
}

#[derive(Serialize)]
struct WhyReport {
    item: String,
    chains: Vec<Chain>,
    omitted_count: usize,
}

#[derive(Serialize)]
struct Chain {
    region: String,
    /// Whether the region is a load list.
    listed: bool,
    links: Vec<LinkRow>,
    /// The number of links that are left out of the middle.
    omitted_count: usize,
}

#[derive(Serialize)]
struct LinkRow {
    #[serde(flatten)]
    item: ItemTitle,
    member: String,
    reference: &'static str,
}

impl Why {
    pub(super) fn run(self) -> Result<()> {
        let build = self.options.open(&self.input)?;
        let graph = self.options.graph(&build)?;
        let (why, mut reader) =
            (graph.why(&self.item, limit_or_all(self.limit))?, ItemReader::default());
        let chains = why.chains.into_iter().map(|chain| self.chain(chain, &graph, &mut reader));
        let report = WhyReport {
            item: why.target.title(),
            chains: chains.collect::<Result<_>>()?,
            omitted_count: why.omitted_count,
        };
        self.options.write(&report)
    }

    fn chain(
        &self,
        mut chain: lip_tools::Chain<'_>,
        graph: &Graph<'_>,
        reader: &mut ItemReader,
    ) -> Result<Chain> {
        let omitted_count =
            if self.limit == 0 { 0 } else { chain.links.len().saturating_sub(SHOWN_LINKS) };
        if omitted_count > 0 {
            chain.links.drain(SHOWN_LINKS / 2..SHOWN_LINKS / 2 + omitted_count);
        }
        let links = chain.links.into_iter().map(|link| {
            let reference = match link.reference {
                Reference::Hard => "Ref",
                Reference::File => "FileRef",
                _ => "SoftRef",
            };
            Ok(LinkRow {
                item: ItemTitle::of(link.item),
                member: graph.member(link, reader)?.to_string(),
                reference,
            })
        });
        let links = links.collect::<Result<_>>()?;
        Ok(Chain { region: chain.region, listed: chain.is_listed, links, omitted_count })
    }
}

impl fmt::Display for WhyReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = one_line(&self.item);
        for Chain { region, listed, links, omitted_count } in &self.chains {
            let region = one_line(region);
            match (listed, links.is_empty()) {
                (true, true) => writeln!(f, "{target} is a root of the region {region}")?,
                (false, true) => writeln!(f, "{target} is in no load list, and no Ref needs it")?,
                (true, false) => writeln!(f, "the region {region}")?,
                (false, false) => writeln!(f, "the root {region}")?,
            }
            for (number, LinkRow { item, member, reference }) in links.iter().enumerate() {
                if number == SHOWN_LINKS / 2 && *omitted_count > 0 {
                    writeln!(f, "  ({})", counted(*omitted_count, "more link"))?;
                }
                let line = format!("{item}: {member} is a {reference} to");
                writeln!(f, "  {}", one_line(&line))?;
            }
            if !links.is_empty() {
                writeln!(f, "  {target}")?;
            }
        }
        match self.omitted_count {
            0 => Ok(()),
            more => writeln!(f, "and {}: see them with --limit 0", counted(more, "more chain")),
        }
    }
}
