//! The model of a type that derives `Lip`.

mod advice;
mod attributes;
mod check;
mod generics;
mod lints;
mod replace_self;
mod repr;

pub(crate) use advice::advice;
pub(crate) use attributes::{
    ContainerAttributes, DefaultValue, FlagSource, MemberAttributes, PaddingCheck, set_once,
};
pub(crate) use generics::{Argument, Parameters, last_segment};
pub(crate) use lints::allowed_by;
pub(crate) use repr::Repr;

use crate::errors::Errors;
use replace_self::ReplaceSelf;
use syn::{
    Data, DeriveInput, Expr, Fields, Generics, Ident, Visibility, ext::IdentExt,
    visit_mut::VisitMut,
};

pub(crate) struct Container {
    pub(crate) ident: Ident,
    pub(crate) vis: Visibility,
    pub(crate) generics: Generics,
    pub(crate) attributes: ContainerAttributes,
    /// The lints that the definition is exempt from.
    pub(crate) allowed: Vec<syn::Path>,
    pub(crate) repr: Repr,
    pub(crate) body: Body,
}

pub(crate) enum Body {
    Struct(Vec<InputMember>),
    Enum(Vec<Variant>),
}

pub(crate) struct Variant {
    pub(crate) ident: Ident,
    /// The variant's name in files.
    pub(crate) name: String,
    pub(crate) aliases: Vec<syn::LitStr>,
    pub(crate) doc: Vec<Expr>,
    pub(crate) discriminant: Option<Expr>,
    pub(crate) members: Vec<InputMember>,
}

pub(crate) struct InputMember {
    /// The member's name or index in Rust code.
    pub(crate) access: syn::Member,
    /// The member's name in files.
    pub(crate) name: String,
    pub(crate) vis: Visibility,
    pub(crate) ty: syn::Type,
    pub(crate) attributes: MemberAttributes,
}

impl Container {
    /// Parses and checks `input`. The result may be expanded only if no errors were added.
    pub(crate) fn parse(mut input: DeriveInput, errors: &mut Errors) -> Self {
        ReplaceSelf::new(&input).visit_derive_input_mut(&mut input);
        let allowed = lints::allowed(&input);
        let attributes = ContainerAttributes::parse(&input.attrs, errors);
        let mut repr = Repr::parse(&input.attrs, errors);
        let body = match input.data {
            Data::Struct(data) => Body::Struct(members(data.fields, errors)),
            Data::Enum(data) => {
                Body::Enum(data.variants.into_iter().map(|it| variant(it, errors)).collect())
            }
            Data::Union(data) => {
                let message =
                    "a union cannot be checked when it is loaded: use an enum with `#[repr(u8)]`";
                errors.at(data.union_token, message);
                repr.refused = true;
                Body::Struct(Vec::new())
            }
        };
        let DeriveInput { ident, vis, generics, .. } = input;
        let container = Self { ident, vis, generics, attributes, allowed, repr, body };
        check::check(&container, errors);
        container
    }

    /// The type's name in files.
    pub(crate) fn name(&self) -> String {
        self.attributes
            .name
            .as_ref()
            .map_or_else(|| self.ident.unraw().to_string(), syn::LitStr::value)
    }

    /// The members of the struct, or of every variant.
    pub(crate) fn members(&self) -> Vec<&InputMember> {
        match &self.body {
            Body::Struct(members) => members.iter().collect(),
            Body::Enum(variants) => variants.iter().flat_map(|variant| &variant.members).collect(),
        }
    }
}

fn variant(variant: syn::Variant, errors: &mut Errors) -> Variant {
    let attributes::VariantAttributes { name, aliases } =
        attributes::VariantAttributes::parse(&variant.attrs, errors);
    Variant {
        name: name.map_or_else(|| variant.ident.unraw().to_string(), |name| name.value()),
        aliases,
        doc: attributes::doc(&variant.attrs),
        ident: variant.ident,
        discriminant: variant.discriminant.map(|(_, value)| value),
        members: members(variant.fields, errors),
    }
}

/// `expression` without the invisible brackets that `macro_rules!` puts around it.
pub(crate) fn ungrouped(expression: &Expr) -> &Expr {
    if let Expr::Group(group) = expression { ungrouped(&group.expr) } else { expression }
}

/// A member's name in Rust code, without `r#`.
pub(crate) fn rust_name(access: &syn::Member) -> String {
    match access {
        syn::Member::Named(ident) => ident.unraw().to_string(),
        syn::Member::Unnamed(index) => index.index.to_string(),
    }
}

fn members(fields: Fields, errors: &mut Errors) -> Vec<InputMember> {
    let accesses: Vec<_> = fields.members().collect();
    let member = |(field, access): (syn::Field, syn::Member)| {
        let attributes = MemberAttributes::parse(&field.attrs, errors);
        let name = attributes.name.as_ref().map_or_else(|| rust_name(&access), syn::LitStr::value);
        InputMember { access, name, vis: field.vis, ty: field.ty, attributes }
    };
    fields.into_iter().zip(accesses).map(member).collect()
}
