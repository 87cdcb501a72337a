//! The model of a type that derives `Lip`.

mod attributes;
mod check;
mod generics;
mod repr;

pub(crate) use attributes::{
    ContainerAttributes, DefaultValue, FlagSource, MemberAttributes, PaddingCheck, set_once,
};
pub(crate) use generics::{Argument, Parameters, last_segment};
pub(crate) use repr::Repr;

use crate::errors::Errors;
use syn::{
    Data, DeriveInput, Expr, Fields, Generics, Ident, Visibility, ext::IdentExt,
    visit_mut::VisitMut,
};

pub(crate) struct Container {
    pub(crate) ident: Ident,
    pub(crate) vis: Visibility,
    pub(crate) generics: Generics,
    pub(crate) attributes: ContainerAttributes,
    pub(crate) repr: Repr,
    pub(crate) body: Body,
}

pub(crate) enum Body {
    Struct(Vec<Member>),
    Enum(Vec<Variant>),
}

pub(crate) struct Variant {
    pub(crate) ident: Ident,
    /// Its name in files.
    pub(crate) name: String,
    pub(crate) doc: Vec<Expr>,
    pub(crate) discriminant: Option<Expr>,
    pub(crate) members: Vec<Member>,
}

pub(crate) struct Member {
    /// How Rust code names it.
    pub(crate) access: syn::Member,
    /// Its name in files.
    pub(crate) name: String,
    pub(crate) vis: Visibility,
    pub(crate) ty: syn::Type,
    pub(crate) attributes: MemberAttributes,
}

impl Container {
    pub(crate) fn parse(mut input: DeriveInput) -> syn::Result<Self> {
        generics::ReplaceSelf::new(&input).visit_derive_input_mut(&mut input);
        let mut errors = Errors::default();
        let attributes = ContainerAttributes::parse(&input.attrs, &mut errors);
        let repr = Repr::parse(&input.attrs, &mut errors);
        let body = match input.data {
            Data::Struct(data) => Body::Struct(members(data.fields, &mut errors)),
            Data::Enum(data) => {
                Body::Enum(data.variants.into_iter().map(|it| variant(it, &mut errors)).collect())
            }
            Data::Union(data) => {
                let message =
                    "a union cannot be checked when it is loaded: use an enum with `#[repr(u8)]`";
                return Err(syn::Error::new_spanned(data.union_token, message));
            }
        };
        let DeriveInput { ident, vis, generics, .. } = input;
        let container = Self { ident, vis, generics, attributes, repr, body };
        check::check(&container, &mut errors);
        errors.finish(container)
    }

    /// The type's name in files.
    pub(crate) fn name(&self) -> String {
        self.attributes
            .name
            .as_ref()
            .map_or_else(|| self.ident.unraw().to_string(), syn::LitStr::value)
    }

    /// The members of the struct, or of every variant.
    pub(crate) fn members(&self) -> Vec<&Member> {
        match &self.body {
            Body::Struct(members) => members.iter().collect(),
            Body::Enum(variants) => variants.iter().flat_map(|variant| &variant.members).collect(),
        }
    }
}

fn variant(variant: syn::Variant, errors: &mut Errors) -> Variant {
    let name = attributes::variant_name(&variant.attrs, errors);
    Variant {
        name: name.map_or_else(|| variant.ident.unraw().to_string(), |name| name.value()),
        doc: attributes::doc(&variant.attrs),
        ident: variant.ident,
        discriminant: variant.discriminant.map(|(_, value)| value),
        members: members(variant.fields, errors),
    }
}

fn members(fields: Fields, errors: &mut Errors) -> Vec<Member> {
    let accesses: Vec<_> = fields.members().collect();
    let member = |(field, access): (syn::Field, syn::Member)| {
        let attributes = MemberAttributes::parse(&field.attrs, errors);
        let name = match (&attributes.name, &access) {
            (Some(name), _) => name.value(),
            (None, syn::Member::Named(ident)) => ident.unraw().to_string(),
            (None, syn::Member::Unnamed(index)) => index.index.to_string(),
        };
        Member { access, name, vis: field.vis, ty: field.ty, attributes }
    };
    fields.into_iter().zip(accesses).map(member).collect()
}
