//! Writes a value as JSON, laid out for people to read and for line-based tools to compare.

use super::{
    Names, numbers,
    read::{is_byte, needs_some},
};
use crate::{
    Error, ItemId,
    schema::{NodeId, Scalar, Schema, Shape},
    value::{Elements, Members, Value, View, spelling},
};
use alloc::{
    boxed::Box,
    format,
    string::{String, ToString},
    vec::Vec,
};
use base64::{prelude::BASE64_STANDARD, write::EncoderWriter};
use std::io::{self, Write};

/// An array of more bytes than this is written in Base64.
const LISTED_BYTES: usize = 16;
/// How many plain numbers share a line.
const NUMBERS_IN_A_LINE: usize = 16;
/// Deeper values are indented no further, so that the text stays in proportion to the value.
const DEEPEST_INDENT: usize = 40;

/// Writes `value` as indented JSON.
///
/// # Errors
/// If writing fails, or shared strings expand to more than the [limits](crate::limits) allow.
pub fn write(mut out: impl Write, value: Value<'_>, names: &Names) -> Result<(), Error> {
    indented(&mut out, value, names, 0)
}

pub(super) fn indented(
    out: &mut dyn Write,
    value: Value<'_>,
    names: &Names,
    indent: usize,
) -> Result<(), Error> {
    value.data.check_expansion()?;
    Ok(Printer { out, names, indent: Some(indent), open: Vec::new() }.print(value)?)
}

/// `value` on one line. If that needs more than `limit` bytes, it is cut there and ends in `...`.
#[must_use]
pub fn to_line(value: Value<'_>, names: &Names, limit: usize) -> String {
    let mut out = LimitedWriter { bytes: Vec::new(), limit };
    let is_complete =
        Printer { out: &mut out, names, indent: None, open: Vec::new() }.print(value).is_ok();
    let text = out.bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    [text, if is_complete { "" } else { "..." }].concat()
}

struct LimitedWriter {
    bytes: Vec<u8>,
    limit: usize,
}

impl Write for LimitedWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = bytes.len().min(self.limit - self.bytes.len());
        self.bytes.extend_from_slice(&bytes[..taken]);
        if taken == 0 && !bytes.is_empty() {
            Err(io::ErrorKind::WriteZero.into())
        } else {
            Ok(taken)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The key that is written before a value in its object. Elements of a list have none.
enum JsonKey<'a> {
    None,
    Name(&'a str),
    Of(Value<'a>),
}

/// One child of a list or an object.
enum JsonChild<'a> {
    Value(Value<'a>),
    Payload(Members<'a>),
}

/// A list or an object that is being written.
struct OpenContainer<'a> {
    rest: Box<dyn Iterator<Item = (JsonKey<'a>, JsonChild<'a>)> + 'a>,
    close: &'static str,
    /// How many parts share a line, or `None` if they stay on the line of the bracket.
    per_line: Option<usize>,
    written: usize,
}

struct Printer<'a, 'o> {
    out: &'o mut dyn Write,
    names: &'a Names,
    /// `None` if all is to be on one line.
    indent: Option<usize>,
    open: Vec<OpenContainer<'a>>,
}

pub(super) fn string(out: &mut dyn Write, text: &str) -> io::Result<()> {
    Ok(serde_json::to_writer(out, text)?)
}

/// Whether `value` consists of only a few numbers, as a vector or a matrix does.
fn is_short(value: Value<'_>) -> bool {
    let number = value.ty().measures.uniform;
    number.is_some_and(|number| value.range().len() <= NUMBERS_IN_A_LINE * number.size())
}

/// Whether a map key of this type is written as one string. A map with any other keys is written as
/// a list of its entries.
fn is_text(schema: &Schema, key: NodeId) -> bool {
    let node = &schema[key];
    match node.shape {
        Shape::FixedArray { .. } => false,
        Shape::Struct { .. } => {
            node.is_uuid(schema)
                || node.newtype_member(schema).is_some_and(|it| is_text(schema, it.ty))
        }
        _ => true,
    }
}

impl<'a> Printer<'a, '_> {
    fn print(&mut self, value: Value<'a>) -> io::Result<()> {
        self.value(value)?;
        while let Some(open) = self.open.last_mut() {
            let (next, written, per_line) = (open.rest.next(), open.written, open.per_line);
            open.written += 1;
            let Some((key, part)) = next else {
                let close = open.close;
                self.open.pop();
                if per_line.is_some() {
                    self.indent = self.indent.map(|indent| indent - 1);
                    self.line_break(written > 0)?;
                }
                self.text(close)?;
                continue;
            };
            let breaks =
                per_line.is_some_and(|count| written % count == 0) && self.indent.is_some();
            self.text(if written == 0 {
                ""
            } else if breaks {
                ","
            } else {
                ", "
            })?;
            self.line_break(breaks)?;
            self.key(key)?;
            match part {
                JsonChild::Value(value) => self.value(value)?,
                JsonChild::Payload(members) => self.members(members, false)?,
            }
        }
        Ok(())
    }

    fn text(&mut self, text: &str) -> io::Result<()> {
        self.out.write_all(text.as_bytes())
    }

    fn line_break(&mut self, is_due: bool) -> io::Result<()> {
        match self.indent.filter(|_| is_due) {
            Some(indent) => write!(self.out, "\n{:1$}", "", 2 * indent.min(DEEPEST_INDENT)),
            None => Ok(()),
        }
    }

    fn key(&mut self, key: JsonKey<'a>) -> io::Result<()> {
        match key {
            JsonKey::None => return Ok(()),
            JsonKey::Name(name) => string(self.out, name)?,
            JsonKey::Of(key) => self.map_key(key)?,
        }
        self.text(": ")
    }

    /// Writes a key that [is text](is_text).
    fn map_key(&mut self, key: Value<'a>) -> io::Result<()> {
        match key.view() {
            View::Integer(number) => write!(self.out, "\"{number}\""),
            View::Bool(it) => write!(self.out, "\"{it}\""),
            View::Ref(id) | View::SoftRef(id) => string(self.out, &self.names.spell(key, id)),
            View::Struct(members) if !key.ty().is_uuid(key.schema) => {
                self.map_key(members.value(0))
            }
            _ => self.value(key),
        }
    }

    fn start(
        &mut self,
        [open, close]: [&'static str; 2],
        per_line: Option<usize>,
        rest: impl Iterator<Item = (JsonKey<'a>, JsonChild<'a>)> + 'a,
    ) -> io::Result<()> {
        if let Some(indent) = &mut self.indent
            && per_line.is_some()
        {
            *indent += 1;
        }
        self.open.push(OpenContainer { rest: Box::new(rest), close, per_line, written: 0 });
        self.text(open)
    }

    /// Starts an object with one key.
    fn under(&mut self, key: &'a str, part: JsonChild<'a>) -> io::Result<()> {
        self.start(["{", "}"], None, core::iter::once((JsonKey::Name(key), part)))
    }

    fn members(&mut self, members: Members<'a>, is_short: bool) -> io::Result<()> {
        let members = members.filter(|(_, value)| value.ty().holds_data());
        let parts =
            members.map(|(member, value)| (JsonKey::Name(&member.name), JsonChild::Value(value)));
        self.start(["{", "}"], (!is_short).then_some(1), parts)
    }

    fn elements(&mut self, owner: Value<'a>, elements: Elements<'a>) -> io::Result<()> {
        let element = elements.first.ty();
        if is_byte(element) && elements.len() > LISTED_BYTES {
            self.text("\"")?;
            let mut encoder = EncoderWriter::new(&mut *self.out, &BASE64_STANDARD);
            encoder.write_all(elements.bytes())?;
            return encoder.finish()?.write_all(b"\"");
        }
        let key = element.shape.struct_members().first();
        if matches!(owner.ty().shape, Shape::Map(_))
            && key.is_some_and(|it| is_text(owner.schema, it.ty))
        {
            let entries = elements.filter_map(|entry| match entry.view() {
                View::Struct(it) => Some((JsonKey::Of(it.value(0)), JsonChild::Value(it.value(1)))),
                _ => None,
            });
            return self.start(["{", "}"], Some(1), entries);
        }
        let per_line = match element.shape {
            Shape::Scalar(_) if elements.len() <= NUMBERS_IN_A_LINE => None,
            Shape::Scalar(_) => Some(NUMBERS_IN_A_LINE),
            _ => (!is_short(owner)).then_some(1),
        };
        self.start(
            ["[", "]"],
            per_line,
            elements.map(|value| (JsonKey::None, JsonChild::Value(value))),
        )
    }

    /// Writes a value that has no parts, or starts one that has.
    fn value(&mut self, mut value: Value<'a>) -> io::Result<()> {
        loop {
            return match (value.view(), &value.ty().shape) {
                (View::Opt(Some(inner)), _) if needs_some(value.schema, inner.node_id()) => {
                    self.under("Some", JsonChild::Value(inner))
                }
                (View::Opt(Some(inner)), _)
                    if matches!(
                        inner.view(),
                        View::Ref(ItemId::NULL) | View::SoftRef(ItemId::NULL)
                    ) =>
                {
                    string(self.out, spelling::NULL)
                }
                (View::Opt(Some(inner)) | View::Ptr(inner), _) => {
                    value = inner;
                    continue;
                }
                (View::Bool(it), _) => write!(self.out, "{it}"),
                (View::Char(it), _) => string(self.out, it.encode_utf8(&mut [0; 4])),
                (View::Integer(it), _) => self.text(&numbers::integer_text(it)),
                (
                    View::Float(_),
                    &Shape::Scalar(it @ (Scalar::F16 | Scalar::Bf16 | Scalar::F32 | Scalar::F64)),
                ) => self.text(&numbers::float_text(it, value.bits(it))),
                (View::Flags(bits), Shape::Flags(set)) => {
                    let (flags, rest) = set.split(bits);
                    let names =
                        flags.into_iter().map(|flag| serde_json::Value::from(&*flag.0).to_string());
                    let rest = (rest != 0).then(|| numbers::integer_text(rest.into()));
                    self.text(&format!("[{}]", names.chain(rest).collect::<Vec<_>>().join(", ")))
                }
                (View::Str(text), _) => string(self.out, text),
                (View::Struct(_), _) if value.ty().is_uuid(value.schema) => {
                    let digits: String =
                        value.bytes()[..16].iter().map(|it| format!("{it:02x}")).collect();
                    let groups = [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]);
                    string(self.out, &groups.join("-"))
                }
                (View::Struct(members), _) => self.members(members, is_short(value)),
                (View::Enum(variant, members), _) if members.len() == 0 => {
                    string(self.out, &variant.name)
                }
                (View::Enum(variant, members), _) => {
                    self.under(&variant.name, JsonChild::Payload(members))
                }
                (View::Elements(elements), _) => self.elements(value, elements),
                (View::Poly(inner), _) => self.under(&inner.ty().name, JsonChild::Value(inner)),
                (View::Weak(Some(target)), _) => string(self.out, &target.path().to_string()),
                (View::WeakArray(targets), _) if let Some(path) = targets.path() => {
                    string(self.out, &path.to_string())
                }
                (View::Ref(id) | View::SoftRef(id), _) if id != ItemId::NULL => {
                    string(self.out, &self.names.spell(value, id))
                }
                _ => self.text("null"),
            };
        }
    }
}
