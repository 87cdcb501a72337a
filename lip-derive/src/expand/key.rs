//! Lets fieldless enums and newtypes be the keys of a `Map`.

use super::Context;
use crate::input::{Body, InputMember, last_segment};
use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote;

/// An `impl MapKey` that applies if the type is `Ord` and, for a newtype, its member is a key.
///
/// The `unsafe` block reads the tag that an enum with an integer `repr` starts with.
pub(super) fn map_key(context: &Context<'_>) -> Option<TokenStream> {
    let Context { container, lip, core, .. } = context;
    let mut generics = context.parameters.generics.clone();
    let bounds = &mut generics.make_where_clause().predicates;
    // `for<'__lip>` keeps a trivially false bound from being a compile error.
    bounds.push(parse_quote!(for<'__lip> Self: #core::cmp::Ord));
    let (order, text_len) = match &container.body {
        Body::Enum(_) if container.members().is_empty() => {
            let tag = &container.repr.tag;
            let [a, b] = [quote!(__a), quote!(__b)].map(|key| {
                quote!(unsafe { &*#core::ptr::from_ref(#key).cast::<#core::primitive::#tag>() })
            });
            (quote!(#core::cmp::Ord::cmp(#a, #b)), quote!(0))
        }
        Body::Struct(members) if container.attributes.flags.is_none() => {
            let InputMember { access, ty, .. } = only_data(members)?;
            bounds.push(parse_quote!(for<'__lip> #ty: #lip::MapKey));
            (
                quote!(<#ty as #lip::MapKey>::__order(&__a.#access, &__b.#access)),
                quote!(<#ty as #lip::MapKey>::__text_len(&__this.#access)),
            )
        }
        _ => return None,
    };
    let (ident, (parameters, arguments, bounds)) = (&container.ident, generics.split_for_impl());
    Some(quote! {
        #[automatically_derived]
        impl #parameters #lip::MapKey for #ident #arguments #bounds {
            #[inline]
            fn __order(__a: &Self, __b: &Self) -> #core::cmp::Ordering {
                #order
            }

            #[inline]
            fn __text_len(__this: &Self) -> #core::primitive::usize {
                #text_len
            }
        }
    })
}

/// The only member that is not a `PhantomData`, if there is exactly one.
fn only_data(members: &[InputMember]) -> Option<&InputMember> {
    let is_marker =
        |it: &InputMember| last_segment(&it.ty).is_some_and(|it| it.ident == "PhantomData");
    let mut data = members.iter().filter(|member| !is_marker(member));
    data.next().filter(|_| data.next().is_none())
}
