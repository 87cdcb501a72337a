//! One module for each command: its arguments, whose doc comments are its help, and its `run`.

mod build;
mod check;
mod completions;
mod convert;
mod diff;
mod dump;
mod extract;
mod header;
mod hex;
mod index;
mod info;
mod live;
mod ls;
mod migrate;
mod pack;
mod plan;
mod schema;
mod serve;
mod set;
mod simulate;
mod size;
mod tree;
mod verify;
mod why;

use anyhow::Result;
use clap::Subcommand;
use std::process::ExitCode;

#[derive(Subcommand)]
pub(crate) enum Command {
    Info(info::Info),
    Tree(tree::Tree),
    Hex(hex::Hex),
    Verify(verify::Verify),
    Check(check::Check),
    Why(why::Why),
    Size(size::Size),
    Dump(dump::Dump),
    Build(build::Build),
    Diff(diff::Diff),
    Set(set::Set),
    Convert(convert::Convert),
    Migrate(migrate::Migrate),
    Schema(schema::Schema),
    Header(header::Header),
    Cook(lip_cook::Command),
    Pack(pack::Pack),
    Ls(ls::Ls),
    Extract(extract::Extract),
    Index(index::Index),
    Plan(plan::Plan),
    Simulate(simulate::Simulate),
    Serve(serve::Serve),
    Live(live::Live),
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Info(it) => it.run()?,
            Self::Tree(it) => it.run()?,
            Self::Hex(it) => it.run()?,
            Self::Verify(it) => it.run()?,
            Self::Check(it) => return it.run(),
            Self::Why(it) => it.run()?,
            Self::Size(it) => it.run()?,
            Self::Dump(it) => it.run()?,
            Self::Build(it) => it.run()?,
            Self::Diff(it) => return it.run(),
            Self::Set(it) => it.run()?,
            Self::Convert(it) => it.run()?,
            Self::Migrate(it) => it.run()?,
            Self::Schema(it) => it.run()?,
            Self::Header(it) => it.run()?,
            Self::Plan(it) => it.run()?,
            Self::Simulate(it) => it.run()?,
            Self::Cook(it) => return Ok(it.run([])),
            Self::Pack(it) => it.run()?,
            Self::Ls(it) => it.run()?,
            Self::Extract(it) => it.run()?,
            Self::Index(it) => it.run()?,
            Self::Serve(it) => it.run()?,
            Self::Live(it) => it.run()?,
            Self::Completions(it) => it.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
