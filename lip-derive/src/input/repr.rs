//! Reads `#[repr(...)]`.

use crate::errors::Errors;
use syn::{Attribute, Ident, LitInt, ext::IdentExt, parenthesized};

#[derive(Default)]
pub(crate) struct Repr {
    pub(crate) c: bool,
    pub(crate) transparent: bool,
    pub(crate) tag: Option<Ident>,
    pub(crate) align: Option<usize>,
    /// Whether an error has been reported for the `repr` already, so that no second one is needed.
    pub(crate) refused: bool,
}

impl Repr {
    pub(crate) fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut repr = Self::default();
        let is_repr =
            |it: &&Attribute| it.path().get_ident().is_some_and(|it| it.unraw() == "repr");
        for attribute in attributes.iter().filter(is_repr) {
            let result = attribute.parse_nested_meta(|meta| {
                let hint = meta.path.require_ident()?.unraw();
                match &*hint.to_string() {
                    "C" => repr.c = true,
                    "transparent" => repr.transparent = true,
                    "u8" | "u16" | "u32" | "u64" | "i8" | "i16" | "i32" | "i64" => {
                        repr.tag = Some(hint)
                    }
                    "align" => {
                        let inside;
                        parenthesized!(inside in meta.input);
                        repr.align =
                            repr.align.max(Some(inside.parse::<LitInt>()?.base10_parse()?));
                    }
                    "packed" => {
                        return Err(meta.error(
                            "members of a packed struct cannot be used in place: \
                             remove `packed`, and order the members by size",
                        ));
                    }
                    "usize" | "isize" | "u128" | "i128" => {
                        return Err(
                            meta.error("this tag differs between targets: use one of 8 to 64 bits")
                        );
                    }
                    _ => {}
                }
                Ok(())
            });
            repr.refused |= result.is_err();
            errors.record(result);
        }
        repr
    }
}
