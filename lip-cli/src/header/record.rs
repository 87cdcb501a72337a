//! The text of one C struct or union, whose gaps are all spelled out.

use super::names::{Scope, comment};
use lip::schema::Layout;

/// One member, as C declares it.
pub(super) struct Field {
    pub(super) name: String,
    /// The whole declaration, without its semicolon.
    pub(super) declaration: String,
    pub(super) doc: String,
    pub(super) offset: usize,
    pub(super) layout: Layout,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keyword {
    Struct,
    Union,
}

impl Keyword {
    pub(super) fn text(self) -> &'static str {
        if self == Self::Union { "union" } else { "struct" }
    }
}

/// The layout that C gives to `fields`, which are at their offsets.
pub(super) fn natural_layout(fields: &[Field]) -> Layout {
    let align = fields.iter().map(|field| field.layout.align).max().unwrap_or(1);
    let end = fields.iter().map(|field| field.offset + field.layout.size).max().unwrap_or(0);
    Layout { size: end.next_multiple_of(align), align }
}

/// Defines the record `name` with this `layout`, and asserts that the compiler agrees.
pub(super) fn define(
    keyword: Keyword,
    name: &str,
    fields: &[Field],
    layout: Layout,
    scope: &mut Scope,
    globals: &Scope,
) -> String {
    // A gap that C would leave anyway is a `LIP_PAD`, which a build can turn off to check that it does.
    let mut pad = |size: usize, is_natural: bool| match size {
        0 => String::new(),
        _ if is_natural => format!("    LIP_PAD({}, {size})\n", scope.claim("padding", globals)),
        _ => format!("    uint8_t {}[{size}];\n", scope.claim("unused", globals)),
    };
    let mut text = format!("{} {name} {{\n", keyword.text());
    let mut alignas = (natural_layout(fields).align < layout.align)
        .then(|| format!("LIP_ALIGNAS({}) ", layout.align));
    let mut end = 0usize;
    for field in fields {
        if keyword == Keyword::Struct {
            text +=
                &pad(field.offset - end, end.next_multiple_of(field.layout.align) == field.offset);
        }
        text += &comment("    ", &field.doc);
        text += &format!("    {}{};\n", alignas.take().unwrap_or_default(), field.declaration);
        end = end.max(field.offset + field.layout.size);
    }
    let is_natural = end.next_multiple_of(layout.align) == layout.size;
    let rest = if keyword == Keyword::Union && end < layout.size {
        layout.size
    } else {
        layout.size - end
    };
    text += &pad(rest, is_natural);
    text += &format!("}};\nLIP_LAYOUT({name}, {}, {});\n", layout.size, layout.align);
    for Field { name: member, offset, .. } in fields.iter().filter(|_| keyword == Keyword::Struct) {
        text += &format!("LIP_OFFSET({name}, {member}, {offset});\n");
    }
    text + "\n"
}
