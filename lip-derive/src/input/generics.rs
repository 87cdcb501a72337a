//! Works out what the generic parameters of a type must be, from how its members use them.
//!
//! Bounds go on parameters and their associated types, never on whole members, whose bounds would
//! be circular in a recursive type.

use super::{Container, DefaultValue};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{
    GenericParam, Generics, Ident, PathSegment, Type, TypeParamBound, TypePath, WherePredicate,
    parse_quote,
    visit::{self, Visit},
};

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

/// The bound that a member needs on a parameter, or on one of its associated types.
#[derive(Clone, Copy, PartialEq)]
enum Requirement {
    Nothing,
    /// The parameter is in a `Runtime` or a `PhantomData`, and not part of the stored data.
    Shared,
    /// The parameter is an argument of a type that the macro does not know.
    Unknown,
    Lip,
    Item,
    Key,
    Plain,
    Trait,
}

#[derive(Clone)]
struct ParameterUse {
    parameter: Ident,
    /// The parameter, or a type that is projected from it.
    ty: TokenStream,
    requirement: Requirement,
}

struct UseCollector<'a> {
    container: &'a Container,
    requirement: Requirement,
    found: Vec<ParameterUse>,
}

/// The type parameters that `tokens` name.
fn mentioned(generics: &Generics, tokens: TokenStream) -> Vec<Ident> {
    let names = |tree| match tree {
        TokenTree::Ident(name) if generics.type_params().any(|it| it.ident == name) => vec![name],
        TokenTree::Group(group) => mentioned(generics, group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(names).collect()
}

impl UseCollector<'_> {
    /// The requirement on an argument, given the current requirement and `inner`, which the enclosing type
    /// asks of the argument.
    fn within(&self, inner: Requirement) -> Requirement {
        match (self.requirement, inner) {
            (Requirement::Nothing | Requirement::Shared, _)
            | (Requirement::Unknown, Requirement::Lip) => self.requirement,
            _ => inner,
        }
    }

    fn with(&mut self, requirement: Requirement, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.requirement, requirement);
        visit(self);
        self.requirement = outer;
    }
}

impl<'ast> Visit<'ast> for UseCollector<'_> {
    fn visit_type_path(&mut self, ty: &'ast TypePath) {
        let head = match &ty.qself {
            Some(_) => ty.to_token_stream(),
            None if ty.path.leading_colon.is_some() => TokenStream::new(),
            None => ty.path.segments[0].ident.to_token_stream(),
        };
        if let Some(parameter) = mentioned(&self.container.generics, head).into_iter().next() {
            self.found.push(ParameterUse {
                parameter,
                ty: ty.to_token_stream(),
                requirement: self.requirement,
            });
            return;
        }
        let Some(last) = ty.path.segments.last() else { return };
        let syn::PathArguments::AngleBracketed(arguments) = &last.arguments else { return };
        let recursive = ty.path.segments.len() == 1 && last.ident == self.container.ident;
        for (position, argument) in arguments.args.iter().enumerate() {
            let own = matches!(
                self.container.generics.params.get(position),
                Some(GenericParam::Type(it)) if it.ident == argument.to_token_stream().to_string()
            );
            let requirement = self.within(match (&*last.ident.to_string(), position) {
                _ if recursive && own => Requirement::Nothing,
                ("PhantomData" | "Runtime", _) => Requirement::Shared,
                ("Ref" | "SoftRef", _) => Requirement::Item,
                ("Map", 0) => Requirement::Key,
                ("Block", _) => Requirement::Plain,
                ("Poly", _) => Requirement::Trait,
                ("Array" | "Map" | "Opt" | "Ptr" | "Weak" | "WeakArray", _) => Requirement::Lip,
                _ => Requirement::Unknown,
            });
            self.with(requirement, |uses| uses.visit_generic_argument(argument));
        }
    }

    fn visit_type_bare_fn(&mut self, _: &'ast syn::TypeBareFn) {}

    fn visit_expr(&mut self, _: &'ast syn::Expr) {}

    fn visit_type_macro(&mut self, call: &'ast syn::TypeMacro) {
        let requirement = self.within(Requirement::Unknown);
        for parameter in mentioned(&self.container.generics, call.mac.tokens.clone()) {
            self.found.push(ParameterUse {
                ty: parameter.to_token_stream(),
                parameter,
                requirement,
            });
        }
    }

    fn visit_type_trait_object(&mut self, object: &'ast syn::TypeTraitObject) {
        self.with(Requirement::Nothing, |uses| visit::visit_type_trait_object(uses, object));
    }
}

/// The bounds in the definition and in `bound` that name one of LIP's traits.
fn stated(container: &Container) -> Vec<ParameterUse> {
    let generics = &container.generics;
    let inline = generics.type_params().map(|it| (it.ident.to_token_stream(), &it.bounds));
    let clauses = generics.where_clause.iter().map(|clause| &clause.predicates);
    let predicates = clauses.chain(&container.attributes.bound).flatten();
    let apart = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(it) => Some((it.bounded_ty.to_token_stream(), &it.bounds)),
        _ => None,
    });
    let requirement = |bound: &TypeParamBound| {
        let TypeParamBound::Trait(bound) = bound else { return None };
        match &*bound.path.segments.last()?.ident.to_string() {
            "Lip" | "Item" | "MapKey" => Some(Requirement::Lip),
            "Polymorphic" => Some(Requirement::Trait),
            _ => None,
        }
    };
    let found = inline.chain(apart).filter_map(|(ty, bounds)| {
        let parameter = mentioned(generics, ty.clone()).into_iter().next()?;
        Some(ParameterUse { parameter, ty, requirement: bounds.iter().find_map(requirement)? })
    });
    found.collect()
}

/// How the members use the parameters.
///
/// The argument of an unknown type is assumed to need the bound that the user has stated for it.
/// Without such a bound it needs `Lip`, unless the user has given all bounds with `bound`.
fn uses(container: &Container) -> Vec<ParameterUse> {
    let mut uses = UseCollector { container, requirement: Requirement::Lip, found: Vec::new() };
    container.members().iter().for_each(|member| uses.visit_type(&member.ty));
    let stated = stated(container);
    let resolve_unknown = |found: ParameterUse| {
        if found.requirement != Requirement::Unknown {
            return vec![found];
        }
        let same = |it: &&ParameterUse| it.ty.to_string() == found.ty.to_string();
        if let Some(it) = stated.iter().find(same) {
            vec![it.clone()]
        } else if container.attributes.bound.is_some() {
            stated.iter().filter(|it| it.parameter == found.parameter).cloned().collect()
        } else {
            vec![ParameterUse { requirement: Requirement::Lip, ..found }]
        }
    };
    uses.found.into_iter().flat_map(resolve_unknown).collect()
}

impl Parameters {
    pub(crate) fn of(container: &Container, lip: &TokenStream) -> Self {
        let (uses, given) = (uses(container), &container.attributes.bound);
        let core = quote!(#lip::__private::core);

        let mut bounds: Vec<WherePredicate> = given.iter().flatten().cloned().collect();
        bounds.extend(uses.iter().filter_map(|ParameterUse { ty, requirement, .. }| {
            let traits = match requirement {
                Requirement::Nothing => return None,
                Requirement::Shared => quote!(#core::marker::Send + #core::marker::Sync + 'static),
                _ if given.is_some() => return None,
                Requirement::Item => quote!(#lip::Item),
                Requirement::Key => quote!(#lip::MapKey),
                Requirement::Plain => quote!(#lip::Lip + #core::marker::Copy),
                Requirement::Trait => quote!(#lip::Polymorphic),
                Requirement::Lip | Requirement::Unknown => quote!(#lip::Lip),
            };
            Some::<WherePredicate>(parse_quote!(#ty: #traits))
        }));
        if !container.generics.params.is_empty() {
            let of_members = (container.members().into_iter())
                .filter(|member| matches!(member.attributes.default, Some(DefaultValue::OfType)))
                .map(|member| member.ty.to_token_stream());
            let of_whole = container.attributes.default.as_ref().map(|_| quote!(Self));
            for ty in of_members.chain(of_whole) {
                bounds.push(parse_quote!(#ty: #core::default::Default));
            }
        }

        let mut arguments = Vec::new();
        for parameter in &container.generics.params {
            match parameter {
                GenericParam::Const(it) => arguments.push(Argument::Const(it.ident.clone())),
                GenericParam::Type(syn::TypeParam { ident, .. }) => {
                    bounds.push(parse_quote!(#ident: 'static));
                    let mut named = std::collections::HashSet::new();
                    for ParameterUse { ty, requirement, .. } in
                        uses.iter().filter(|it| it.parameter == *ident)
                    {
                        let argument = match requirement {
                            Requirement::Nothing | Requirement::Shared => continue,
                            Requirement::Trait => Argument::Trait,
                            _ => Argument::Type,
                        };
                        if named.insert(ty.to_string()) {
                            arguments.push(argument(ty.clone()));
                        }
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
