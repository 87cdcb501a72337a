//! Works out what the generic parameters of a type must be, from how its members use them.

use super::Container;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{
    DeriveInput, GenericParam, Generics, Ident, PathSegment, Type, TypePath, WherePredicate,
    parse_quote,
    visit::{self, Visit},
    visit_mut::{self, VisitMut},
};

/// Spells `Self` out in member types and discriminants, which generated code uses outside any impl.
pub(super) struct ReplaceSelf(PathSegment);

impl ReplaceSelf {
    pub(super) fn new(input: &DeriveInput) -> Self {
        let (ident, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
        let arguments = arguments.as_turbofish();
        Self(parse_quote!(#ident #arguments))
    }
}

impl VisitMut for ReplaceSelf {
    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        if let Some(first) = path.segments.first_mut()
            && first.ident == "Self"
        {
            *first = self.0.clone();
        }
        visit_mut::visit_path_mut(self, path);
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}

/// The last name in a path type: `Runtime` for `lip::Runtime<T>`.
pub(crate) fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match ty {
        Type::Path(path) => path.path.segments.last(),
        Type::Group(group) => last_segment(&group.elem),
        _ => None,
    }
}

/// A part of a type's name and id.
pub(crate) enum Argument {
    Type(TokenStream),
    Trait(TokenStream),
    Const(Ident),
}

pub(crate) struct Parameters {
    /// The type's own generics, with the bounds that `Lip` needs.
    pub(crate) generics: Generics,
    pub(crate) arguments: Vec<Argument>,
}

/// What a member demands of a parameter, or of one of its associated types.
#[derive(Clone, Copy, PartialEq)]
enum Demand {
    Nothing,
    Lip,
    Item,
    Key,
    Plain,
    Trait,
}

struct Uses<'a> {
    container: &'a Container,
    demand: Demand,
    /// The parameter, the type that starts with it, and what is demanded of that.
    found: Vec<(Ident, TokenStream, Demand)>,
}

impl<'ast> Visit<'ast> for Uses<'_> {
    fn visit_type_path(&mut self, ty: &'ast TypePath) {
        let head = match &ty.qself {
            Some(qself) => last_segment(&qself.ty),
            None => ty.path.segments.first().filter(|_| ty.path.leading_colon.is_none()),
        };
        let mut parameters = self.container.generics.type_params();
        if let Some(parameter) =
            parameters.find(|it| head.is_some_and(|head| head.ident == it.ident))
        {
            self.found.push((parameter.ident.clone(), ty.to_token_stream(), self.demand));
            return;
        }
        let Some(last) = ty.path.segments.last() else { return };
        let syn::PathArguments::AngleBracketed(arguments) = &last.arguments else { return };
        let outer = self.demand;
        for (position, argument) in arguments.args.iter().enumerate() {
            self.demand = match (&*last.ident.to_string(), position) {
                _ if outer == Demand::Nothing || last.ident == self.container.ident => {
                    Demand::Nothing
                }
                ("PhantomData" | "Runtime", _) => Demand::Nothing,
                ("Ref" | "SoftRef", _) => Demand::Item,
                ("Map", 0) => Demand::Key,
                ("Block", _) => Demand::Plain,
                ("Poly", _) => Demand::Trait,
                _ => Demand::Lip,
            };
            visit::visit_generic_argument(self, argument);
        }
        self.demand = outer;
    }
}

impl Parameters {
    pub(crate) fn of(container: &Container, lip: &TokenStream) -> Self {
        let mut uses = Uses { container, demand: Demand::Lip, found: Vec::new() };
        container.members().iter().for_each(|member| uses.visit_type(&member.ty));
        uses.found.retain(|found| found.2 != Demand::Nothing);
        let core = quote!(#lip::__private::core);

        let mut bounds: Vec<WherePredicate> = Vec::new();
        if let Some(given) = &container.attributes.bound {
            bounds.extend(given.iter().cloned());
        } else {
            bounds.extend(uses.found.iter().map(|(_, ty, demand)| match demand {
                Demand::Item => parse_quote!(#ty: #lip::Item),
                Demand::Key => parse_quote!(#ty: #lip::MapKey),
                Demand::Plain => parse_quote!(#ty: #lip::Lip + #core::marker::Copy),
                Demand::Trait => parse_quote!(#ty: #lip::Polymorphic),
                Demand::Lip | Demand::Nothing => parse_quote!(#ty: #lip::Lip),
            }));
        }

        let mut arguments = Vec::new();
        for parameter in &container.generics.params {
            match parameter {
                GenericParam::Const(it) => arguments.push(Argument::Const(it.ident.clone())),
                GenericParam::Type(syn::TypeParam { ident, .. }) => {
                    let mut named = Vec::new();
                    for (_, ty, demand) in uses.found.iter().filter(|found| found.0 == *ident) {
                        if !named.contains(&ty.to_string()) {
                            named.push(ty.to_string());
                            let argument = if *demand == Demand::Trait {
                                Argument::Trait
                            } else {
                                Argument::Type
                            };
                            arguments.push(argument(ty.clone()));
                        }
                    }
                    if !named.contains(&ident.to_string()) {
                        bounds.push(parse_quote!(#ident: #core::marker::Send + #core::marker::Sync + 'static));
                    }
                }
                GenericParam::Lifetime(_) => {}
            }
        }

        let mut generics = container.generics.clone();
        generics.make_where_clause().predicates.extend(bounds);
        Self { generics, arguments }
    }
}
