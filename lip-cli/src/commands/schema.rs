//! `lip schema`.

use crate::{
    input::{self, ReadOptions},
    output::{Destination, Format},
    values::ValueText,
};
use anyhow::Result;
use clap::Args;
use lip::{
    Target,
    schema::{self, MemberNode, Node, NodeId, Shape},
    value::json::Names,
};
use serde::Serialize;
use std::{fmt, path::PathBuf};

/// Show the types of units, folders or archives, or save them as a schema file.
///
/// With `-o` and without `--json`, it writes a schema file. Use that file to read stripped units,
/// or give it to `lip migrate --to`.
#[derive(Args)]
pub(crate) struct Schema {
    #[command(flatten)]
    sources: SchemaSources,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    destination: Destination,
}

/// The files whose types a command is about.
#[derive(Args)]
pub(super) struct SchemaSources {
    /// Units, schema files, folders or archives.
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Lay the types out for this target [default: the target of the first file].
    #[arg(long)]
    target: Option<Target>,
    #[command(flatten)]
    reading: ReadOptions,
}

impl SchemaSources {
    pub(super) fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().chain(&self.reading.schema)
    }

    pub(super) fn read(&self) -> Result<(schema::Schema, Target)> {
        let (mut all, mut target) = (schema::Schema::default(), self.target);
        let options = self.reading.options()?.without_languages();
        for file in &self.files {
            let build = input::open(&options, [file])?;
            target = target.or(build.target());
            all = all.union(&build.schema()?).map_err(|error| error.in_file(file.display()))?;
        }
        Ok((all, target.unwrap_or(Target::HOST)))
    }
}

impl Schema {
    pub(super) fn run(self) -> Result<()> {
        let (schema, target) = self.sources.read()?;
        if self.destination.is_file() && !self.format.json {
            // The output may replace an input that is a schema file, but not a unit, which would
            // lose its items.
            let units = self
                .sources
                .files
                .iter()
                .filter(|it| it.extension().is_none_or(|it| it != "schema"));
            return self
                .destination
                .check_is_not_input(units)?
                .write(|out| Ok(out.write_all(&schema.to_bytes()?)?));
        }
        let describer = Describer { schema: &schema, target, format: self.format };
        let types = schema.nodes().filter_map(|(id, node)| describer.ty(id, node)).collect();
        self.destination
            .check_is_not_input(self.sources.inputs())?
            .write(|out| self.format.write(out, &SchemaReport { target: target.name(), types }))
    }
}

#[derive(Serialize)]
struct SchemaReport<'a> {
    target: &'static str,
    types: Vec<TypeRow<'a>>,
}

#[derive(Serialize)]
struct TypeRow<'a> {
    name: &'a str,
    kind: &'static str,
    id: String,
    /// Only item types and implementors have one.
    version: Option<String>,
    size: usize,
    align: usize,
    doc: &'a str,
    members: Vec<MemberRow<'a>>,
    /// The variants of an enum, or the flags of a set.
    values: Vec<VariantRow<'a>>,
}

#[derive(Serialize)]
struct VariantRow<'a> {
    name: &'a str,
    value: i128,
    doc: &'a str,
    members: Vec<MemberRow<'a>>,
}

#[derive(Serialize)]
struct MemberRow<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    ty: &'a str,
    offset: usize,
    doc: &'a str,
    aliases: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<ValueText>,
}

struct Describer<'a> {
    schema: &'a schema::Schema,
    target: Target,
    format: Format,
}

impl<'a> Describer<'a> {
    /// Describes a type. A built-in type is described only if it is the type of an item.
    fn ty(&self, id: NodeId, node: &'a Node) -> Option<TypeRow<'a>> {
        let version =
            self.schema.version(node.id).filter(|_| self.schema.root(node.id) == Some(id));
        let (kind, members, values) = match &node.shape {
            Shape::Struct { members, .. } => ("struct", self.members(members), Vec::new()),
            Shape::Enum { variants, .. } => {
                let named = variants.iter().map(|it| VariantRow {
                    name: &it.name,
                    value: it.tag,
                    doc: &it.doc,
                    members: self.members(&it.members),
                });
                ("enum", Vec::new(), named.collect())
            }
            Shape::Flags(set) => {
                let named = set.flags.iter().map(|(name, bits)| VariantRow {
                    name,
                    value: (*bits).into(),
                    doc: "",
                    members: Vec::new(),
                });
                ("flags", Vec::new(), named.collect())
            }
            _ => version.map(|_| ("built_in", Vec::new(), Vec::new()))?,
        };
        let schema::Layout { size, align } = node.layout(self.target);
        let (id, version) = (node.id.to_string(), version.map(|it| it.to_string()));
        Some(TypeRow {
            name: &node.name,
            kind,
            id,
            version,
            size,
            align,
            doc: &node.doc,
            members,
            values,
        })
    }

    fn members(&self, members: &'a [MemberNode]) -> Vec<MemberRow<'a>> {
        let member = |it: &'a MemberNode| MemberRow {
            name: &it.name,
            ty: &self.schema[it.ty].name,
            offset: it.offset(self.target),
            doc: &it.notes.doc,
            aliases: &it.notes.aliases,
            default: self
                .schema
                .default_of(it)
                .map(|it| ValueText::new(it, &Names::default(), self.format)),
        };
        members.iter().map(member).collect()
    }
}

fn write_doc(f: &mut fmt::Formatter<'_>, indent: &str, doc: &str) -> fmt::Result {
    doc.lines().try_for_each(|line| writeln!(f, "{}", format!("{indent}/// {line}").trim_end()))
}

fn write_members(
    f: &mut fmt::Formatter<'_>,
    indent: &str,
    members: &[MemberRow<'_>],
) -> fmt::Result {
    members.iter().try_for_each(|it| {
        write_doc(f, &format!("{indent}      "), it.doc)?;
        write!(f, "{indent}{:>4}  {}: {}", it.offset, it.name, it.ty)?;
        if let Some(default) = &it.default {
            write!(f, " = {default}")?;
        }
        it.aliases.iter().try_for_each(|alias| write!(f, ", was {alias}"))?;
        writeln!(f)
    })
}

impl fmt::Display for SchemaReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Sizes and offsets are for {}.", self.target)?;
        self.types.iter().try_for_each(|it| {
            writeln!(f)?;
            write_doc(f, "", it.doc)?;
            write!(
                f,
                "{} {}: size {}, align {}",
                it.kind.replace('_', "-"),
                it.name,
                it.size,
                it.align
            )?;
            if let Some(version) = &it.version {
                write!(f, ", id {}, version {version}", it.id)?;
            }
            writeln!(f)?;
            write_members(f, "", &it.members)?;
            it.values.iter().try_for_each(|named| {
                write_doc(f, "  ", named.doc)?;
                writeln!(f, "  {} = {}", named.name, named.value)?;
                write_members(f, "  ", &named.members)
            })
        })
    }
}
