//! `#[lip::poly]`, on a trait or on an impl of one.

use crate::input::{allowed_by, set_once};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Item, LitStr, Path, ext::IdentExt, parse::Parser, parse_quote};

/// The code to add after `item`.
pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let (mut name, mut lip) = (None::<LitStr>, None::<Path>);
    let option = syn::meta::parser(|meta| match meta.path.get_ident() {
        Some(option) if option == "name" => set_once(&mut name, &meta, meta.value()?.parse()?),
        Some(option) if option == "crate" => set_once(&mut lip, &meta, meta.value()?.parse()?),
        _ => Err(meta.error("unknown option: expected `name` or `crate`")),
    });
    option.parse2(arguments)?;
    let lip = lip.unwrap_or_else(|| parse_quote!(::lip));

    let item = syn::parse2(item)?;
    let allowed = match &item {
        Item::Trait(syn::ItemTrait { attrs, .. }) | Item::Impl(syn::ItemImpl { attrs, .. }) => {
            allowed_by(attrs)
        }
        _ => Vec::new(),
    };
    let added = impls(item, name, &lip)?;
    Ok(quote! {
        #(#[allow(#allowed)])*
        const _: () = { #added };
    })
}

fn impls(item: Item, name: Option<LitStr>, lip: &Path) -> syn::Result<TokenStream> {
    match item {
        Item::Trait(it) if !it.generics.params.is_empty() => Err(Error::new_spanned(
            it.generics,
            "a polymorphic trait cannot be generic: declare a subtrait for each use",
        )),
        Item::Trait(it) => {
            let ident = &it.ident;
            let name = name.map_or_else(|| ident.unraw().to_string(), |name| name.value());
            Ok(quote! {
                #[automatically_derived]
                impl #lip::Polymorphic for dyn #ident {
                    const NAME: &'static #lip::__private::core::primitive::str = #name;
                }
            })
        }
        Item::Impl(_) if name.is_some() => Err(Error::new_spanned(
            name,
            "an implementor's name is pinned on its type, with `#[lip(name = ...)]`",
        )),
        Item::Impl(syn::ItemImpl {
            trait_: Some((None, path, _)), mut generics, self_ty, ..
        }) => {
            if !generics.params.is_empty() {
                generics.make_where_clause().predicates.push(parse_quote!(Self: #lip::Lip));
            }
            let (parameters, _, bounds) = generics.split_for_impl();
            let register =
                generics.params.is_empty().then(|| quote!(#lip::register!(#self_ty as dyn #path);));
            Ok(quote! {
                #[automatically_derived]
                impl #parameters #lip::Implements<dyn #path> for #self_ty #bounds {
                    fn __upcast(__this: &Self) -> &(dyn #path + 'static) {
                        __this
                    }

                    fn __upcast_mut(__this: &mut Self) -> &mut (dyn #path + 'static) {
                        __this
                    }
                }
                #register
            })
        }
        other => {
            Err(Error::new_spanned(other, "`#[lip::poly]` goes on a trait, or on an `impl` of one"))
        }
    }
}
