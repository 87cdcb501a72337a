//! `lip::path!`: generates the steps of a path, and a closure through which the compiler
//! type-checks the same steps.

use crate::input::rust_name;
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::{
    Expr, Member, RangeLimits, Token, Type,
    parse::{Parse, ParseStream},
};

pub(crate) struct Input {
    lip: TokenTree,
    root: Type,
    /// The steps in order, starting at the root.
    steps: Vec<Step>,
}

enum Step {
    Member(Member),
    Index(Box<Expr>),
    /// `?`, through an `Opt`.
    Present,
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (lip, _, root, _) = (
            input.parse()?,
            input.parse::<Token![,]>()?,
            input.parse()?,
            input.parse::<Token![,]>()?,
        );
        let dot = (!input.is_empty() && !input.peek(syn::token::Bracket) && !input.peek(Token![?]))
            .then(|| quote!(.));
        let rest: TokenStream = input.parse()?;
        let mut place = syn::parse2(quote!(root #dot #rest))?;
        let mut steps = Vec::new();
        loop {
            let (step, inner) = match place {
                Expr::Field(it) => (Step::Member(it.member), it.base),
                Expr::Index(it) => (index(it.index)?, it.expr),
                Expr::Try(it) => (Step::Present, it.expr),
                Expr::Path(_) => break,
                _ => {
                    return Err(syn::Error::new_spanned(
                        rest,
                        "a path is made of `.member`, `[index]`, `[a..b]` and `?`",
                    ));
                }
            };
            steps.push(step);
            place = *inner;
        }
        steps.reverse();
        Ok(Self { lip, root, steps })
    }
}

fn index(index: Box<Expr>) -> syn::Result<Step> {
    match &*index {
        Expr::Group(group) => self::index(group.expr.clone()),
        Expr::Range(it)
            if it.start.is_none()
                || it.end.is_none()
                || matches!(it.limits, RangeLimits::Closed(_)) =>
        {
            Err(syn::Error::new_spanned(
                it,
                "a range in a path is `start..end`; leave it out for the whole array",
            ))
        }
        _ => Ok(Step::Index(index)),
    }
}

impl Input {
    pub(crate) fn expand(self) -> TokenStream {
        let Self { lip, root, steps } = self;
        let core = quote!(#lip::__private::core);
        let (mut place, mut bindings, mut listed) = (quote!((*__root)), Vec::new(), Vec::new());
        for (i, step) in steps.iter().enumerate() {
            place = match step {
                Step::Member(member) => {
                    let name = rust_name(member);
                    listed.push(quote!(#name));
                    quote!(#place.#member)
                }
                Step::Index(index) => {
                    let local = format_ident!("__index{i}");
                    let usize = quote!(#core::primitive::usize);
                    let ty = if matches!(**index, Expr::Range(_)) {
                        quote!(#core::ops::Range<#usize>)
                    } else {
                        usize
                    };
                    bindings.push(quote!(let #local: #ty = #index;));
                    listed.push(quote!(#core::clone::Clone::clone(&#local)));
                    quote!(#place[#local])
                }
                Step::Present => quote!((*#lip::Opt::as_ref(&#place)?)),
            };
        }
        quote! {{
            #(#bindings)*
            #lip::PathTo::__new::<#root>(
                [#(<#lip::PathStep as #core::convert::From<_>>::from(#listed)),*],
                move |__root| #core::option::Option::Some(&#place),
            )
        }}
    }
}
