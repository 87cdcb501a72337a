//! Generates the impls for a checked type.
//!
//! The output names everything by its full path, and its locals start with `__`, so that it means
//! the same whatever is in scope. It calls a method only on a receiver of exactly that method's
//! type, because a method of a user's trait could otherwise take precedence. It has the macro's
//! span, so that lints ignore it.

mod access;
mod enums;
mod flags;
mod key;
mod reflection;
mod stand_in;
mod structs;

pub(crate) use stand_in::stand_in;

use crate::input::{Body, Container, InputMember, Parameters, advice};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

/// What every part of the expansion needs.
struct Context<'a> {
    container: &'a Container,
    parameters: Parameters,
    /// The paths to `lip`, to its hidden module, and to `core`.
    lip: TokenStream,
    private: TokenStream,
    core: TokenStream,
}

/// The parts of `impl Lip` that depend on the form of the type.
#[derive(Default)]
struct PassBodies {
    /// Items that the rest refers to.
    prelude: TokenStream,
    kind: TokenStream,
    /// Methods to call on the `Type`.
    checks: TokenStream,
    write: TokenStream,
    load: TokenStream,
    shift: TokenStream,
    duplicate: TokenStream,
}

impl Context<'_> {
    /// `impl<..> #what for Type<..> where ..`, with the bounds that `Lip` needs.
    fn impl_header(&self, what: &TokenStream) -> TokenStream {
        let (parameters, arguments, bounds) = self.parameters.generics.split_for_impl();
        let ident = &self.container.ident;
        quote!(impl #parameters #what for #ident #arguments #bounds)
    }

    /// `<T as Lip>` for the member's type `T`, or the same with a stand-in for `Lip` that has a
    /// better error message. Every use has the member's span, so a wrong type gives one error, at
    /// the member.
    fn as_lip(&self, member: &InputMember) -> TokenStream {
        let (Self { lip, private, .. }, ty) = (self, &member.ty);
        match advice(ty).map(|name| format_ident!("{name}")) {
            Some(advice) => quote!(<#ty as #private::refused::#advice>),
            None => quote!(<#ty as #lip::Lip>),
        }
    }

    fn ok(&self) -> TokenStream {
        let core = &self.core;
        quote!(#core::result::Result::Ok(()))
    }
}

/// A span that errors show at `tokens`, but that still belongs to the macro.
fn located_at(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

/// `path` with its spans located at `tokens`. The compiler shows an error in a call from the start
/// of the function's path.
fn shown_at(tokens: &impl Spanned, path: TokenStream) -> TokenStream {
    let relocate = |mut tree: proc_macro2::TokenTree| {
        tree.set_span(tree.span().located_at(tokens.span()));
        tree
    };
    path.into_iter().map(relocate).collect()
}

fn path_to_lip(container: &Container) -> TokenStream {
    container.attributes.lip.as_ref().map_or_else(|| quote!(::lip), ToTokens::to_token_stream)
}

pub(crate) fn derive(container: &Container) -> TokenStream {
    let attributes = &container.attributes;
    let lip = path_to_lip(container);
    let context = Context {
        container,
        parameters: Parameters::of(container, &lip),
        private: quote!(#lip::__private),
        core: quote!(#lip::__private::core),
        lip,
    };
    let Context { lip, private, core, .. } = &context;
    let passes = match (&container.body, &attributes.flags) {
        (Body::Struct(members), Some((_, source))) => flags::passes(&context, &members[0], source),
        (Body::Struct(members), None) => structs::passes(&context, members),
        (Body::Enum(variants), _) => enums::passes(&context, variants),
    };
    let PassBodies { prelude, write, load, shift, duplicate, .. } = &passes;
    let (id, description) = (reflection::id(&context), reflection::description(&context, &passes));
    let [note_writer, note_loader] = [quote!(__writer), quote!(__loader)]
        .map(|pass| attributes.validate.as_ref().map(|_| quote!(#pass.needs_validation();)));
    let header = context.impl_header(&quote!(#lip::Lip));
    let result = quote!(#core::result::Result<(), #private::Fault>);
    let (item, access, key) = (item(&context), access::impls(&context), key::map_key(&context));
    let ident = &container.ident;
    // A generic type is checked when an instance is first written or loaded.
    let check_now =
        container.generics.params.is_empty().then(|| quote!(let _ = <#ident as #lip::Lip>::TYPE;));
    let allowed = &container.allowed;

    quote! {
        #(#[allow(#allowed)])*
        const _: () = {
            #prelude

            #[automatically_derived]
            unsafe #header {
                const ID: #lip::TypeHash = #id;
                const TYPE: &'static #lip::schema::Type = &#description;

                #[inline]
                fn __write(
                    __this: &Self,
                    __writer: &mut #private::Writer<'_>,
                    __at: #core::primitive::usize,
                ) -> #result {
                    let _ = <Self as #lip::Lip>::TYPE;
                    #note_writer
                    #write
                }

                #[inline]
                unsafe fn __load(__this: *mut Self, __loader: &mut #private::Loader<'_>) -> #result {
                    let _ = <Self as #lip::Lip>::TYPE;
                    #note_loader
                    #load
                }

                #[inline]
                unsafe fn __shift(__this: *mut Self, __by: #core::primitive::isize) {
                    #shift
                }

                #[inline]
                unsafe fn __duplicate(__this: &Self, __to: *mut Self, __copier: &mut #private::Copier<'_>) {
                    let _ = <Self as #lip::Lip>::TYPE;
                    #duplicate
                }
            }

            #item
            #access
            #key
            #check_now
        };
    }
}

/// `impl Item`, and the registration of a type that is not generic.
fn item(context: &Context<'_>) -> Option<TokenStream> {
    let Context { container, lip, core, .. } = context;
    let (attributes, ident) = (&container.attributes, &container.ident);
    attributes.item.as_ref()?;
    let header = context.impl_header(&quote!(#lip::Item));
    let class = attributes.class.as_ref().map(|class| {
        let prefix = class.get_ident().map(|_| quote!(#lip::MemoryClass::));
        quote_spanned!(located_at(class)=> const CLASS: #lip::MemoryClass = #prefix #class;)
    });
    let transient = attributes
        .transient
        .as_ref()
        .map(|_| quote!(const TRANSIENT: #core::primitive::bool = true;));
    let register = container.generics.params.is_empty().then(|| quote!(#lip::register!(#ident);));
    Some(quote! {
        #[automatically_derived]
        #header {
            #class
            #transient
        }
        #register
    })
}
