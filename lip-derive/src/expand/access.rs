//! Generates access to a value's members: the steps that `Mut` can take, and `Deref` to the base.

use super::{Context, located_at};
use crate::input::{Body, InputMember, last_segment};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{VisRestricted, Visibility};

pub(super) fn impls(context: &Context<'_>) -> TokenStream {
    let (lip, attributes) = (&context.lip, &context.container.attributes);
    match &context.container.body {
        Body::Struct(_) if attributes.flags.is_some() => TokenStream::new(),
        Body::Struct(members) => {
            [steps(context, members), base(context, members).unwrap_or_default()]
                .into_iter()
                .collect()
        }
        Body::Enum(_) if attributes.validate.is_some() => TokenStream::new(),
        Body::Enum(_) => {
            let header = context.impl_header(&quote!(#lip::Variants));
            quote!(#[automatically_derived] unsafe #header {})
        }
    }
}

/// A struct with a step for each member, under the same name and visibility. A validated type has
/// steps to its `Runtime` slots only.
///
/// Each `unsafe` block pairs a member's offset with its type. Its closure never runs, and only
/// makes the compiler check that type. The check is needed because a macro that expands to `Self`
/// means another type inside the struct of steps.
fn steps(context: &Context<'_>, members: &[InputMember]) -> TokenStream {
    let Context { container, lip, private, core, .. } = context;
    let (ident, vis, generics) = (&container.ident, generated(&container.vis), &container.generics);
    let (_, arguments, bounds) = generics.split_for_impl();
    let validated = container.attributes.validate.is_some();
    let tuple =
        members.first().is_some_and(|member| matches!(member.access, syn::Member::Unnamed(_)));
    let (mut fields, mut values) = (Vec::new(), Vec::new());
    for InputMember { access, vis, ty, .. } in members {
        let vis = generated(vis);
        let name = match access {
            syn::Member::Named(name) => {
                let mut name = name.clone();
                name.set_span(located_at(&name));
                Some(quote!(#name:))
            }
            syn::Member::Unnamed(_) => None,
        };
        let step = quote! {
            unsafe {
                #lip::MemberOf::__new(
                    #core::mem::offset_of!(Self, #access),
                    |__this: *mut Self| &raw mut (*__this).#access,
                )
            }
        };
        if !validated || last_segment(ty).is_some_and(|name| name.ident == "Runtime") {
            fields.push(quote!(#vis #name #lip::MemberOf<#ident #arguments, #ty>));
            values.push(if validated {
                quote!(#name #private::resettable(#step))
            } else {
                quote!(#name #step)
            });
        } else {
            fields.push(quote!(#vis #name #private::Validated));
            values.push(quote!(#name #private::Validated));
        }
    }
    // The marker uses the generic parameters, in case no step does.
    let (marker_type, marker) = (
        quote!(#core::marker::PhantomData<fn(#ident #arguments)>),
        quote!(#core::marker::PhantomData),
    );
    let (definition, value) = if tuple {
        (quote!((#(#fields,)* #marker_type) #bounds;), quote!((#(#values,)* #marker)))
    } else {
        (
            quote!(#bounds { #(#fields,)* __lip: #marker_type }),
            quote!({ #(#values,)* __lip: #marker }),
        )
    };
    let header = context.impl_header(&quote!(#lip::Members));
    quote! {
        #[doc(hidden)]
        #vis struct __LipSteps #generics #definition

        #[automatically_derived]
        #header {
            type Steps = __LipSteps #arguments;
            const __STEPS: __LipSteps #arguments = __LipSteps #value;
        }
    }
}

/// The same visibility with the macro's span. Otherwise lints would treat an item that starts with
/// the user's tokens as the user's code.
fn generated(vis: &Visibility) -> TokenStream {
    match vis {
        Visibility::Public(_) => quote!(pub),
        Visibility::Restricted(VisRestricted { in_token, path, .. }) => {
            quote!(pub(#in_token #path))
        }
        Visibility::Inherited => quote!(pub(self)),
    }
}

fn base(context: &Context<'_>, members: &[InputMember]) -> Option<TokenStream> {
    let Context { container, core, .. } = context;
    let InputMember { access, ty, .. } =
        members.first().filter(|member| member.attributes.base.is_some())?;
    let (ident, (parameters, arguments, bounds)) =
        (&container.ident, container.generics.split_for_impl());
    Some(quote! {
        #[automatically_derived]
        impl #parameters #core::ops::Deref for #ident #arguments #bounds {
            type Target = #ty;

            #[inline]
            fn deref(&self) -> &#ty {
                &self.#access
            }
        }

        #[automatically_derived]
        impl #parameters #core::ops::DerefMut for #ident #arguments #bounds {
            #[inline]
            fn deref_mut(&mut self) -> &mut #ty {
                &mut self.#access
            }
        }
    })
}
