//! Reads `#[lip(...)]` and doc comments.

use crate::errors::Errors;
use quote::ToTokens;
use syn::{
    Attribute, Expr, ExprRange, Ident, Lit, LitStr, Meta, Path, RangeLimits, Token, WherePredicate,
    bracketed, ext::IdentExt, meta::ParseNestedMeta, punctuated::Punctuated,
};

/// The options on a type. An option without a value is stored as its `Path`, so that errors can use
/// its span.
#[derive(Default)]
pub(crate) struct ContainerAttributes {
    pub(crate) doc: Vec<Expr>,
    pub(crate) item: Option<Path>,
    pub(crate) class: Option<Path>,
    pub(crate) transient: Option<Path>,
    pub(crate) name: Option<LitStr>,
    pub(crate) aliases: Vec<LitStr>,
    /// Flags, each with an earlier name.
    pub(crate) flag_aliases: Vec<(Ident, LitStr)>,
    pub(crate) validate: Option<Expr>,
    pub(crate) default: Option<Path>,
    pub(crate) explicit_padding: Option<(Path, PaddingCheck)>,
    pub(crate) flags: Option<(Path, FlagSource)>,
    pub(crate) exclusive: Vec<(Ident, Vec<Ident>)>,
    pub(crate) bound: Option<Punctuated<WherePredicate, Token![,]>>,
    pub(crate) lip: Option<Path>,
}

pub(crate) enum PaddingCheck {
    Host,
    AllTargets,
}

pub(crate) enum FlagSource {
    Constants(Vec<Ident>),
    Bitflags,
}

#[derive(Default)]
pub(crate) struct MemberAttributes {
    pub(crate) doc: Vec<Expr>,
    pub(crate) name: Option<LitStr>,
    pub(crate) aliases: Vec<LitStr>,
    pub(crate) base: Option<Path>,
    pub(crate) exposed: Option<Path>,
    pub(crate) read_only: Option<Path>,
    pub(crate) range: Option<ExprRange>,
    pub(crate) custom: Vec<(String, Option<String>)>,
    pub(crate) default: Option<DefaultValue>,
}

pub(crate) enum DefaultValue {
    OfType,
    Expression(Box<Expr>),
}

/// The lines of a doc comment.
pub(super) fn doc(attributes: &[Attribute]) -> Vec<Expr> {
    let line = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(it) if it.path.is_ident("doc") => Some(it.value.clone()),
        _ => None,
    };
    attributes.iter().filter_map(line).collect()
}

/// Calls `each` with the name of every option in every `#[lip(...)]`.
fn for_each_option(
    attributes: &[Attribute],
    errors: &mut Errors,
    mut each: impl FnMut(&str, &ParseNestedMeta<'_>) -> syn::Result<()>,
) {
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("lip")) {
        errors.record(
            attribute
                .parse_nested_meta(|meta| each(&meta.path.to_token_stream().to_string(), &meta)),
        );
    }
}

pub(crate) fn set_once<T>(
    slot: &mut Option<T>,
    meta: &ParseNestedMeta<'_>,
    value: T,
) -> syn::Result<()> {
    match slot.replace(value) {
        Some(_) => Err(syn::Error::new_spanned(&meta.path, "this option is given twice")),
        None => Ok(()),
    }
}

fn add_alias(aliases: &mut Vec<LitStr>, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
    aliases.push(meta.value()?.parse()?);
    Ok(())
}

fn names_in_parentheses(meta: &ParseNestedMeta<'_>) -> syn::Result<Vec<Ident>> {
    let mut names = Vec::new();
    meta.parse_nested_meta(|inner| {
        inner.path.require_ident().map(|name| names.push(name.clone()))
    })?;
    Ok(names)
}

impl ContainerAttributes {
    pub(super) fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut it = Self { doc: doc(attributes), ..Self::default() };
        for_each_option(attributes, errors, |option, meta| {
            let marker = meta.path.clone();
            match option {
                "item" => set_once(&mut it.item, meta, marker),
                "transient" => set_once(&mut it.transient, meta, marker),
                "default" => set_once(&mut it.default, meta, marker),
                "class" => set_once(&mut it.class, meta, meta.value()?.parse()?),
                "name" => set_once(&mut it.name, meta, meta.value()?.parse()?),
                "alias" if meta.input.peek(syn::token::Paren) => meta.parse_nested_meta(|flag| {
                    it.flag_aliases.push((flag.path.require_ident()?.clone(), flag.value()?.parse()?));
                    Ok(())
                }),
                "alias" => add_alias(&mut it.aliases, meta),
                "validate" => set_once(&mut it.validate, meta, meta.value()?.parse()?),
                "crate" => set_once(&mut it.lip, meta, meta.value()?.parse()?),
                "bound" => {
                    let bounds = meta.value()?.parse::<LitStr>()?.parse_with(Punctuated::parse_terminated)?;
                    set_once(&mut it.bound, meta, bounds)
                }
                "explicit_padding" => {
                    let check = match meta.input.peek(syn::token::Paren).then(|| names_in_parentheses(meta)) {
                        None => PaddingCheck::Host,
                        Some(Ok(names)) if names == ["all_targets"] => PaddingCheck::AllTargets,
                        Some(_) => return Err(meta.error("expected `explicit_padding` or `explicit_padding(all_targets)`")),
                    };
                    set_once(&mut it.explicit_padding, meta, (marker, check))
                }
                "flags" => set_once(&mut it.flags, meta, (marker, FlagSource::Constants(names_in_parentheses(meta)?))),
                "bitflags" => set_once(&mut it.flags, meta, (marker, FlagSource::Bitflags)),
                "exclusive" => meta.parse_nested_meta(|group| {
                    let choices;
                    let value = group.value()?;
                    bracketed!(choices in value);
                    let choices = Punctuated::<Ident, Token![,]>::parse_terminated(&choices)?;
                    it.exclusive.push((group.path.require_ident()?.clone(), choices.into_iter().collect()));
                    Ok(())
                }),
                _ => Err(meta.error(
                    "unknown option for a type: expected `item`, `class`, `transient`, `name`, `alias`, \
                     `validate`, `default`, `explicit_padding`, `flags`, `bitflags`, `exclusive`, `bound` or `crate`",
                )),
            }
        });
        it
    }
}

#[derive(Default)]
pub(super) struct VariantAttributes {
    pub(super) name: Option<LitStr>,
    pub(super) aliases: Vec<LitStr>,
}

impl VariantAttributes {
    pub(super) fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut it = Self::default();
        for_each_option(attributes, errors, |option, meta| match option {
            "name" => set_once(&mut it.name, meta, meta.value()?.parse()?),
            "alias" => add_alias(&mut it.aliases, meta),
            _ => Err(meta.error("unknown option for a variant: expected `name` or `alias`")),
        });
        it
    }
}

impl MemberAttributes {
    pub(super) fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut it = Self { doc: doc(attributes), ..Self::default() };
        for_each_option(attributes, errors, |option, meta| {
            let marker = meta.path.clone();
            match option {
                "base" => set_once(&mut it.base, meta, marker),
                "exposed" => set_once(&mut it.exposed, meta, marker),
                "read_only" => set_once(&mut it.read_only, meta, marker),
                "name" => set_once(&mut it.name, meta, meta.value()?.parse()?),
                "alias" => add_alias(&mut it.aliases, meta),
                "range" => match super::ungrouped(&meta.value()?.parse()?).clone() {
                    Expr::Range(range) if range.end.is_none() || matches!(range.limits, RangeLimits::Closed(_)) => {
                        set_once(&mut it.range, meta, range)
                    }
                    other => Err(syn::Error::new_spanned(other, "expected `min..=max`, `min..` or `..=max`")),
                },
                "default" if meta.input.peek(Token![=]) => {
                    set_once(&mut it.default, meta, DefaultValue::Expression(meta.value()?.parse()?))
                }
                "default" => set_once(&mut it.default, meta, DefaultValue::OfType),
                "custom" => meta.parse_nested_meta(|flag| {
                    let value = flag.input.peek(Token![=]).then(|| flag.value()?.parse()).transpose()?;
                    let text = |value| match value {
                        Lit::Str(text) => text.value(),
                        other => other.to_token_stream().to_string(),
                    };
                    it.custom.push((flag.path.require_ident()?.unraw().to_string(), value.map(text)));
                    Ok(())
                }),
                _ => Err(meta.error(
                    "unknown option for a member: expected `base`, `name`, `alias`, `exposed`, `read_only`, \
                     `range`, `custom` or `default`",
                )),
            }
        });
        it
    }
}
