//! Spells `Self` out in member types and discriminants, which generated code uses outside any impl.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{
    DeriveInput, PathSegment, parse_quote,
    visit_mut::{self, VisitMut},
};

pub(super) struct ReplaceSelf(PathSegment);

impl ReplaceSelf {
    pub(super) fn new(input: &DeriveInput) -> Self {
        let (ident, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
        let arguments = arguments.as_turbofish();
        Self(parse_quote!(#ident #arguments))
    }

    fn in_tokens(&self, tokens: TokenStream) -> TokenStream {
        let replace = |tree| match tree {
            TokenTree::Ident(name) if name == "Self" => self.0.to_token_stream(),
            TokenTree::Group(old) => {
                let mut new = Group::new(old.delimiter(), self.in_tokens(old.stream()));
                new.set_span(old.span());
                new.into_token_stream()
            }
            other => other.into(),
        };
        tokens.into_iter().map(replace).collect()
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

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        call.tokens = self.in_tokens(call.tokens.clone());
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}
