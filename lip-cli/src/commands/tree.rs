//! `lip tree`.

use crate::{
    input::{BuildInput, find, single_value},
    item_report::{ItemTitle, ReportOptions},
    rows::Rows,
    text::counted,
    values::ValueText,
};
use anyhow::Result;
use clap::Args;
use lip::{
    Language,
    schema::Shape,
    value::{Child, Label, Value, View, json::Names},
};
use serde::Serialize;
use std::fmt;

/// Show the members and values of the items of a unit, a folder or an archive.
#[derive(Args)]
pub(crate) struct Tree {
    #[command(flatten)]
    input: BuildInput,
    /// Show only this item: its name, TYPE:NAME, or its id. A single value needs none.
    item: Option<String>,
    /// Show only the value at this path, such as `lods[0].indices`.
    path: Option<String>,
    /// Show only the version of the item that a player of this language gets.
    #[arg(long, value_name = "TAG", requires = "item")]
    language: Option<Language>,
    /// Show at most this many levels below the start.
    #[arg(long, value_name = "LEVELS")]
    depth: Option<usize>,
    /// Show at most this many elements of each array, or all with 0.
    #[arg(long, value_name = "COUNT", default_value_t = 8)]
    limit: usize,
    #[command(flatten)]
    options: ReportOptions,
}

#[derive(Serialize)]
struct TreeRow<'a> {
    #[serde(flatten)]
    item: &'a ItemTitle,
    /// The full path in JSON, and only its last step in text.
    path: String,
    #[serde(skip)]
    level: usize,
    #[serde(rename = "type")]
    ty: &'a str,
    offset: usize,
    size: usize,
    /// The name of the variant or implementor that the value holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    holds: Option<&'a str>,
    #[serde(rename = "element_count", skip_serializing_if = "Option::is_none")]
    len: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<ValueText>,
}

fn indent(level: usize) -> String {
    const DEEPEST: usize = 40;
    "  ".repeat(level.min(DEEPEST))
}

impl fmt::Display for TreeRow<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}: {}", indent(self.level), self.path, self.ty)?;
        match (&self.value, self.holds, self.len) {
            (Some(value), ..) => write!(f, " = {value}"),
            (_, Some(holds), _) => write!(f, " = {holds}"),
            (.., Some(len)) => write!(f, ", {}", counted(len, "element")),
            _ => Ok(()),
        }
    }
}

/// Whether a value is shown on one line, without rows for its parts.
fn is_leaf(value: Value<'_>) -> bool {
    const FEW: usize = 16;
    match value.view() {
        View::Elements(it) if it.len() > 0 => {
            let is_scalar = |first: Value<'_>| matches!(first.ty().shape, Shape::Scalar(_));
            it.len() <= FEW && it.get(0).is_some_and(is_scalar)
        }
        View::Struct(members) => {
            value.ty().is_uniform() && members.len() <= 4 && value.range().len() <= 32
        }
        View::Enum(_, members) => members.len() == 0,
        _ => true,
    }
}

impl Tree {
    pub(super) fn run(self) -> Result<()> {
        let (build, names) = self.options.open(&self.input)?;
        let found = self.item.as_deref().map(|item| find(&build, item, self.language)).transpose();
        // A single value needs no `ITEM`, so a lone argument may be its `PATH`.
        let (chosen, path) = match (found, single_value(&build)) {
            (Err(_), Some(only)) if self.path.is_none() => (Some(vec![only]), &self.item),
            (found, _) => (found?, &self.path),
        };
        let path: lip::Path = path.as_deref().map(str::parse).transpose()?.unwrap_or_default();
        self.options.report_items(&build, chosen, "values", |title, item, rows| {
            let value = item.value()?;
            value.check_expansion()?;
            self.show(title, value.get(&path)?, &names, rows)
        })
    }

    fn show(
        &self,
        title: &ItemTitle,
        start: Value<'_>,
        names: &Names,
        rows: &mut Rows<'_>,
    ) -> Result<()> {
        // The level of the row at each depth of the walk. What a pointer owns shares its row.
        let (mut walk, mut levels) = (start.walk(), Vec::new());
        while let Some(Child { depth, label, value, .. }) = walk.next() {
            levels.truncate(depth);
            let is_inner = matches!(label, Label::Inner);
            let level = match levels.last() {
                None => 0,
                Some(&above) if is_inner => above,
                Some(&above) => above + 1,
            };
            levels.push(level);
            let step = match label {
                Label::Inner => continue,
                Label::Member(_) if !value.ty().holds_data() => continue,
                Label::Member(member) => member.name.clone(),
                Label::Index(index) if index == self.limit && index > 0 => {
                    rows.remark(format_args!("{}...", indent(level)))?;
                    walk.skip_rest();
                    continue;
                }
                Label::Index(index) => format!("[{index}]"),
                _ => Some(start.path().to_string())
                    .filter(|it| !it.is_empty())
                    .unwrap_or_else(|| title.to_string()),
            };
            let inner = value.innermost();
            if is_leaf(inner) || self.depth == Some(level) {
                walk.skip_parts();
            }
            let (holds, len) = match inner.view() {
                View::Enum(variant, _) => (Some(&*variant.name), None),
                View::Elements(elements) => (None, Some(elements.len())),
                _ => (None, None),
            };
            let is_poly = |it: Child<'_>| matches!(it.value.ty().shape, Shape::Poly);
            let mut way =
                value.walk().take_while(|it| matches!(it.label, Label::Start | Label::Inner));
            let holds = holds.or_else(|| way.any(is_poly).then_some(&*inner.ty().name));
            rows.add(&TreeRow {
                item: title,
                path: if self.options.format.json { value.path().to_string() } else { step },
                level,
                ty: &value.ty().name,
                offset: value.range().start,
                size: value.range().len(),
                holds,
                len,
                value: is_leaf(inner).then(|| ValueText::new(value, names, self.options.format)),
            })?;
        }
        Ok(())
    }
}
