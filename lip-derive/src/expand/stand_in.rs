//! Reports the errors in a type's definition, without causing another error at each use of the
//! type.

use super::path_to_lip;
use crate::input::Container;
use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote;

/// Placeholder impls that satisfy the code that uses the type. The errors are placed inside the
/// type's description, so that the compiler evaluates no description that contains the type.
pub(crate) fn stand_in(container: &Container, errors: syn::Error) -> TokenStream {
    let (lip, ident) = (path_to_lip(container), &container.ident);
    let (private, errors) = (quote!(#lip::__private), errors.into_compile_error());
    let (core, marker) = (quote!(#private::core), quote!(#private::core::marker));
    let mut generics = container.generics.clone();
    // `for<'__lip>` keeps a trivially false bound from being a compile error.
    generics.make_where_clause().predicates.push(parse_quote! {
        for<'__lip> Self: #marker::Sized + #marker::Send + #marker::Sync + 'static
    });
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let item = (container.attributes.item.as_ref())
        .map(|_| quote!(impl #parameters #lip::Item for #ident #arguments #bounds {}));
    quote! {
        unsafe impl #parameters #lip::Lip for #ident #arguments #bounds {
            const ID: #lip::TypeHash = <() as #lip::Lip>::ID;
            const TYPE: &'static #lip::schema::Type = {
                #errors
                <() as #lip::Lip>::TYPE
            };

            fn __write(
                _: &Self,
                _: &mut #private::Writer<'_>,
                _: #core::primitive::usize,
            ) -> #core::result::Result<(), #private::Fault> {
                #core::unreachable!()
            }

            unsafe fn __duplicate(_: &Self, _: *mut Self, _: &mut #private::Copier<'_>) {
                #core::unreachable!()
            }
        }
        #item
    }
}
