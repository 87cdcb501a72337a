//! Writes one C struct or union, with all its padding explicit.

use super::{
    HeaderWriter, c_scalar,
    names::{Scope, comment},
};
use lip::schema::{Layout, MemberNode, NodeId, Scalar};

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
    outer: &Scope,
) -> String {
    // Padding that C would insert anyway is a `LIP_PAD`. A build can turn that macro off, to check
    // that the compiler does insert it.
    let mut pad = |size: usize, is_natural: bool| match size {
        0 => String::new(),
        _ if is_natural => format!("    LIP_PAD({}, {size})\n", scope.claim("padding", outer)),
        _ => format!("    uint8_t {}[{size}];\n", scope.claim("unused", outer)),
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

/// The fields of a struct or union that is being put together.
#[derive(Default)]
pub(super) struct Record {
    pub(super) scope: Scope,
    pub(super) fields: Vec<Field>,
}

impl Record {
    pub(super) fn add(
        &mut self,
        header: &HeaderWriter<'_>,
        name: &str,
        offset: usize,
        layout: Layout,
        declare: impl FnOnce(&str) -> String,
    ) {
        let name = self.scope.claim(name, &header.untagged_names);
        self.fields.push(Field {
            declaration: declare(&name),
            name,
            doc: String::new(),
            offset,
            layout,
        });
    }

    pub(super) fn scalar(
        &mut self,
        header: &HeaderWriter<'_>,
        name: &str,
        offset: usize,
        scalar: Scalar,
    ) {
        self.add(header, name, offset, scalar.layout(header.target), |name| {
            format!("{} {name}", c_scalar(scalar))
        });
    }

    /// Adds a field of type `ty` and returns it. A type of size 0 adds nothing, since C cannot
    /// express it.
    pub(super) fn typed(
        &mut self,
        header: &HeaderWriter<'_>,
        name: &str,
        offset: usize,
        ty: NodeId,
    ) -> Option<&mut Field> {
        let layout = Some(header.layout(ty)).filter(|layout| layout.size > 0)?;
        self.add(header, name, offset, layout, |name| header.declaration(ty, name, 0));
        self.fields.last_mut()
    }

    /// Adds `members`, whose offsets count from `start` bytes before this record.
    pub(super) fn members(
        &mut self,
        header: &HeaderWriter<'_>,
        members: &[MemberNode],
        start: usize,
    ) {
        for member in members {
            if let Some(field) =
                self.typed(header, &member.name, member.offset(header.target) - start, member.ty)
            {
                field.doc.clone_from(&member.notes.doc);
            }
        }
    }
}
