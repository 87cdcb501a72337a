//! Refuses what cannot be loaded in place, as far as syntax can tell.

use super::{Body, Container, FlagSource, InputMember, Variant};
use crate::errors::Errors;
use quote::ToTokens;
use std::collections::HashSet;
use syn::Type;

pub(super) fn check(container: &Container, errors: &mut Errors) {
    match &container.body {
        Body::Struct(members) => check_struct(container, members, errors),
        Body::Enum(variants) => check_enum(container, variants, errors),
    }
    let refused =
        container.members().iter().filter(|member| !check_type(&member.ty, errors)).count();
    if let (0, Some(lifetime)) = (refused, container.generics.lifetimes().next()) {
        errors.at(
            lifetime,
            "a loaded value owns all that it holds, so its type cannot have a lifetime",
        );
    }
    let attributes = &container.attributes;
    if attributes.item.is_none() {
        for option in [&attributes.class, &attributes.transient].into_iter().flatten() {
            errors.at(option, "this applies to items: add `#[lip(item)]`");
        }
    }
    for (flag, _) in &attributes.flag_aliases {
        match &attributes.flags {
            None => errors.at(
                flag,
                "only flags are renamed this way: put `alias = \"old\"` on a member or variant",
            ),
            Some((_, FlagSource::Constants(flags))) if !flags.contains(flag) => {
                errors.at(flag, "this is not listed in `flags(...)`");
            }
            Some(_) => {}
        }
    }
    for (group, choices) in &attributes.exclusive {
        match &attributes.flags {
            None => errors.at(group, "only a flag set has groups: add `flags(...)` or `bitflags`"),
            Some((_, FlagSource::Constants(flags))) => {
                for unlisted in choices.iter().filter(|choice| !flags.contains(choice)) {
                    errors.at(unlisted, "this is not listed in `flags(...)`");
                }
            }
            Some((_, FlagSource::Bitflags)) => {}
        }
    }
}

fn check_struct(container: &Container, members: &[InputMember], errors: &mut Errors) {
    let repr = &container.repr;
    if !(repr.c || repr.transparent || repr.refused) {
        errors
            .at(&container.ident, "Rust may reorder the members of this struct: add `#[repr(C)]`");
    }
    if let Some((option, _)) = &container.attributes.flags
        && (members.len() != 1 || !container.generics.params.is_empty() || repr.align.is_some())
    {
        errors.at(
            option,
            "a flag set is a struct of one unsigned integer, with no generics or `align`",
        );
    }
    let attributes = &container.attributes;
    if attributes.flags.is_some() {
        let padding = attributes.explicit_padding.as_ref().map(|it| &it.0);
        let base = members.first().and_then(|member| member.attributes.base.as_ref());
        for option in [padding, attributes.default.as_ref(), base].into_iter().flatten() {
            errors.at(option, "this does not apply to a flag set");
        }
    }
    check_members(members, 1, errors);
}

fn check_enum(container: &Container, variants: &[Variant], errors: &mut Errors) {
    if container.repr.tag.is_none() && !container.repr.refused {
        errors.at(
            &container.ident,
            "the size of this enum's tag is not fixed: add `#[repr(u8)]` or another integer",
        );
    }
    let attributes = &container.attributes;
    let padding = attributes.explicit_padding.as_ref().map(|it| &it.0);
    let flags = attributes.flags.as_ref().map(|it| &it.0);
    for option in [padding, flags, attributes.default.as_ref()].into_iter().flatten() {
        errors.at(option, "this applies to structs only");
    }
    check_names(variants.iter().map(|variant| (&*variant.name, &variant.ident)), errors);
    for variant in variants {
        check_members(&variant.members, 0, errors);
    }
}

/// Only the first `bases` members may be marked `base`.
fn check_members(members: &[InputMember], bases: usize, errors: &mut Errors) {
    for base in members.iter().skip(bases).filter_map(|member| member.attributes.base.as_ref()) {
        errors.at(base, "only the first member of a struct can be its base");
    }
    check_names(members.iter().map(|member| (&*member.name, &member.access)), errors);
}

fn check_names<'a>(names: impl Iterator<Item = (&'a str, impl ToTokens)>, errors: &mut Errors) {
    let mut seen = HashSet::new();
    for (name, tokens) in names {
        if name.is_empty()
            || name.contains(|c: char| c.is_whitespace() || (c.is_ascii_punctuation() && c != '_'))
        {
            errors.at(
                tokens,
                format!("{name:?} cannot be a step of a path: use letters, digits and `_`"),
            );
        } else if !seen.insert(name) {
            errors.at(tokens, format!("`{name}` is the name of an earlier one too"));
        }
    }
}

/// Checks a member's type, and returns whether it is accepted. Named types such as `Vec` are left
/// to the trait system, since they may be a game's own.
fn check_type(ty: &Type, errors: &mut Errors) -> bool {
    let message = match ty {
        Type::Array(array) => return check_type(&array.elem, errors),
        Type::Group(group) => return check_type(&group.elem, errors),
        Type::Paren(paren) => return check_type(&paren.elem, errors),
        Type::Reference(_) => {
            "a reference cannot be loaded in place: own the value with `lip::Ptr`, `lip::Array` or `lip::Str`, \
             point into the same item with `lip::Weak`, or name another item with `lip::Ref`"
        }
        Type::Ptr(_) | Type::BareFn(_) => {
            "a raw or function pointer cannot be loaded in place: use `lip::Weak`, or `lip::Runtime` for engine state"
        }
        Type::Tuple(tuple) if !tuple.elems.is_empty() => {
            "Rust may reorder the members of a tuple: use an array, or a `#[repr(C)]` struct"
        }
        Type::Slice(_) | Type::TraitObject(_) => {
            "a member must have a size: use `lip::Array` or `lip::Poly`"
        }
        _ => return true,
    };
    errors.at(ty, message);
    false
}
