//! `lip hex`.

use crate::{
    input::{BuildInput, find},
    item_report::{ItemTitle, ReportOptions},
    rows::Rows,
    values::ValueText,
};
use anyhow::Result;
use clap::Args;
use lip::{
    schema::Shape,
    value::{OwnedValue, Value, View, json::Names},
};
use serde::Serialize;
use std::{fmt, ops::Range};

const BYTES_IN_A_LINE: usize = 16;

/// Show the bytes of items, each with the member that it belongs to.
#[derive(Args)]
pub(crate) struct Hex {
    #[command(flatten)]
    input: BuildInput,
    /// Show only this item: its name, TYPE:NAME, or its id.
    item: Option<String>,
    /// Show at most this many bytes of each array of numbers, string or padding, or all with 0.
    #[arg(long, value_name = "COUNT", default_value_t = 64)]
    limit: usize,
    #[command(flatten)]
    options: ReportOptions,
}

/// What some bytes are to the value that they belong to.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum ByteRole {
    Value,
    Tag,
    Pointer,
    /// The bare numbers that an array or block owns.
    Elements,
    Text,
    Padding,
}

#[derive(Serialize)]
struct HexRow<'a> {
    #[serde(flatten)]
    item: &'a ItemTitle,
    offset: usize,
    size: usize,
    /// The first bytes, up to the limit.
    #[serde(rename = "hex")]
    bytes: String,
    role: ByteRole,
    #[serde(flatten)]
    owner: Option<OwningValue<'a>>,
}

#[derive(Serialize)]
struct OwningValue<'a> {
    path: String,
    #[serde(rename = "type")]
    ty: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<ValueText>,
}

/// The width of a line of bytes. Each byte takes two digits and a space.
const LINE_WIDTH: usize = 3 * BYTES_IN_A_LINE;

impl fmt::Display for HexRow<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first_line = self.bytes.get(..LINE_WIDTH).unwrap_or(&self.bytes);
        write!(f, "{:08x}  {first_line:LINE_WIDTH$} ", self.offset)?;
        let Some(OwningValue { path, ty, value }) = &self.owner else {
            return f.write_str("(padding)");
        };
        let role = match self.role {
            ByteRole::Tag => " (tag)",
            ByteRole::Pointer => " (pointer)",
            ByteRole::Elements => " (elements)",
            ByteRole::Text => " (text)",
            ByteRole::Value | ByteRole::Padding => "",
        };
        write!(f, "{path}{}{ty}{role}", if path.is_empty() { "" } else { ": " })?;
        if let Some(value) = value {
            write!(f, " = {value}")?;
        }
        Ok(())
    }
}

type Span<'a> = (Range<usize>, ByteRole, Option<Value<'a>>);

/// Divides all bytes of `item` into consecutive spans.
fn spans(item: &OwnedValue) -> Vec<Span<'_>> {
    let (mut found, mut walk) = (Vec::new(), item.root().walk());
    while let Some(value) = walk.next().map(|child| child.value) {
        let mut add = |range, role| found.push((range, role, Some(value)));
        let (own, shape) = (value.range(), &value.ty().shape);
        match *shape {
            _ if value.ty().is_uniform() && own.len() <= BYTES_IN_A_LINE => {
                add(own, ByteRole::Value);
                walk.skip_parts();
            }
            Shape::Struct { .. } | Shape::FixedArray { .. } | Shape::Padding { .. } => {}
            _ if let Some(tag) = value.tag_range() => add(tag, ByteRole::Tag),
            Shape::Ptr(_)
            | Shape::Poly
            | Shape::Array(_)
            | Shape::Block { .. }
            | Shape::Map(_)
            | Shape::Str => {
                add(own, ByteRole::Pointer);
            }
            _ => add(own, ByteRole::Value),
        }
        let mut add = |range, role| found.push((range, role, Some(value)));
        if let Some(text) = value.text_range() {
            add(text, ByteRole::Text);
        } else if shape.element().is_some_and(|element| value.schema()[element].is_uniform())
            && let View::Elements(elements) = value.view()
        {
            add(elements.range(), ByteRole::Elements);
            walk.skip_parts();
        }
    }
    found.retain(|span| !span.0.is_empty());
    found.sort_by_key(|span| span.0.start);
    let (mut all, mut end, size) = (Vec::new(), 0, item.bytes().len());
    // A span that overlaps the previous one is a shared string or the same numbers again, and is
    // skipped.
    for span in found.into_iter().chain([(size..size, ByteRole::Padding, None)]) {
        if span.0.start >= end {
            let padding = (end..span.0.start, ByteRole::Padding, None);
            end = span.0.end;
            all.extend([padding, span].into_iter().filter(|span| !span.0.is_empty()));
        }
    }
    all
}

impl Hex {
    pub(super) fn run(self) -> Result<()> {
        let (build, names) = self.options.open(&self.input)?;
        let chosen = self.item.as_deref().map(|item| find(&build, item, None)).transpose()?;
        self.options.report_items(&build, chosen, "spans", |title, item, rows| {
            let value = item.value()?;
            let (ty, bytes) = (&value.root().ty().name, value.bytes());
            rows.remark(format_args!("{title}: {ty}, {} bytes", bytes.len()))?;
            spans(value)
                .into_iter()
                .try_for_each(|span| self.show(title, bytes, span, &names, rows))
        })
    }

    fn show(
        &self,
        item: &ItemTitle,
        all: &[u8],
        (range, role, value): Span<'_>,
        names: &Names,
        rows: &mut Rows<'_>,
    ) -> Result<()> {
        let (offset, size) = (range.start, range.len());
        let shown = if self.limit == 0 { size } else { size.min(self.limit.max(BYTES_IN_A_LINE)) };
        let mut bytes: String =
            all[range][..shown].iter().map(|byte| format!("{byte:02x} ")).collect();
        bytes.pop();
        let owner = value.map(|value| {
            let is_bare_tag = matches!(role, ByteRole::Tag) && value.walk().nth(1).is_none();
            let is_whole = is_bare_tag || matches!(role, ByteRole::Value | ByteRole::Text);
            let shown = is_whole.then(|| ValueText::new(value, names, self.options.format));
            OwningValue { path: value.path().to_string(), ty: &value.ty().name, value: shown }
        });
        let row = HexRow { item, offset, size, bytes, role, owner };
        rows.add(&row)?;
        for start in (0..shown).step_by(BYTES_IN_A_LINE).skip(1) {
            let line = &row.bytes[3 * start..row.bytes.len().min(3 * start + LINE_WIDTH - 1)];
            rows.remark(format_args!("{:08x}  {line}", offset + start))?;
        }
        if shown < size {
            rows.remark(format_args!("{:10}({} more bytes)", "", size - shown))?;
        }
        Ok(())
    }
}
