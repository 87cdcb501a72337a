//! The macros of `load-in-place`. Use them through that crate.
//!
//! The derive parses its input into a model (`input`), checks the model and collects all errors,
//! and only then generates code (`expand`).

mod errors;
mod expand;
mod input;
mod path;
mod poly;

use proc_macro::TokenStream;

/// Makes a `repr(C)` struct, or an enum with an integer `repr`, loadable in place.
///
/// It generates reflection, the writer, and relocation for loads and moves.
///
/// | On a type | Meaning |
/// | --- | --- |
/// | `item` | The type can be the root of an item |
/// | `class = Gpu` | The `MemoryClass` of such items |
/// | `transient` | The bytes of such items can be released once they have been used |
/// | `name = "Old"` | The type's name in files, which pins its id |
/// | `alias = "Old"` | An earlier name, for migration |
/// | `validate = function` | `fn(&Self) -> Result<(), impl Display>`, run at write and at load |
/// | `default` | Every member's default is the one in `Default::default()` |
/// | `explicit_padding`, `explicit_padding(all_targets)` | A gap between members is a compile error |
/// | `flags(A, B)`, `bitflags` | The type is a set of these constants, or of those that bitflags lists |
/// | `alias(A = "OLD")` | An earlier name of the flag `A` |
/// | `exclusive(group = [A, B])` | At most one of these flags is set |
/// | `bound = "T: Lip"` | The bounds of the impl, in place of those inferred from the members |
/// | `crate = engine::lip` | The path to `lip` |
///
/// | On a member | Meaning |
/// | --- | --- |
/// | `base` | The first member is the base class: the struct dereferences to it |
/// | `name = "old"` | The member's name in files. Variants take this too |
/// | `alias = "old"` | An earlier name, for migration. Variants take this too |
/// | `exposed`, `read_only` | For editors |
/// | `range = 0.0..=1.0` | For editors, and for build steps that check it |
/// | `custom(color, units = "m")` | User-defined flags for editors |
/// | `default`, `default = expression` | The member's default, for editors, migrations and authored text |
#[proc_macro_derive(Lip, attributes(lip))]
pub fn derive_lip(input: TokenStream) -> TokenStream {
    syn::parse(input).map_or_else(syn::Error::into_compile_error, derive).into()
}

fn derive(input: syn::DeriveInput) -> proc_macro2::TokenStream {
    let mut errors = errors::Errors::default();
    let container = input::Container::parse(input, &mut errors);
    match errors.finish() {
        Ok(()) => expand::derive(&container),
        Err(errors) => expand::stand_in(&container, errors),
    }
}

/// Lets a `Poly<dyn Trait>` hold a trait's implementors. Put it on the trait, and on each `impl`.
///
/// An `impl` registers its type, unless it is generic: see `lip::register!`. On a trait,
/// `name = "Old"` pins the trait's name in files. Both forms take `crate = engine::lip`.
#[proc_macro_attribute]
pub fn poly(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut output = item.clone();
    let added = poly::expand(arguments.into(), item.into());
    output.extend(TokenStream::from(added.unwrap_or_else(syn::Error::into_compile_error)));
    output
}

#[doc(hidden)]
#[proc_macro]
pub fn path(input: TokenStream) -> TokenStream {
    syn::parse(input).map_or_else(syn::Error::into_compile_error, path::Input::expand).into()
}

#[cfg(test)]
mod tests {
    use proc_macro2::{TokenStream, TokenTree};
    use quote::{format_ident, quote};

    fn count(tokens: TokenStream) -> usize {
        let size = |tree| if let TokenTree::Group(it) = tree { 1 + count(it.stream()) } else { 1 };
        tokens.into_iter().map(size).sum()
    }

    #[test]
    fn the_code_for_an_enum_grows_linearly_with_its_variants() {
        for (first, payload) in [
            (quote!(First), quote!()),
            (quote!(First), quote!((u8, Array<T>))),
            (quote!(First = START + 1), quote!({ text: Str })),
        ] {
            let [small, medium, large] = [10, 505, 1000].map(|variants| {
                let names = (1..variants as u32).map(|i| format_ident!("V{i}"));
                count(super::derive(syn::parse_quote! {
                    #[repr(u16)]
                    enum Big<T> { #first, #(#names #payload),* }
                }))
            });
            assert_eq!(large - medium, medium - small);
            assert!((20_000..900_000).contains(&large), "{large} tokens");
        }
    }
}
