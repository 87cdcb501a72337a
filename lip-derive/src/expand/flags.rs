//! Generates the passes over a flag set.

use super::{Context, PassBodies, located_at};
use crate::input::{FlagSource, InputMember};
use quote::{quote, quote_spanned};
use syn::{Ident, ext::IdentExt};

/// Generates the passes over a flag set. Its member must be `Pod` and as large as the bits, so that
/// any bit pattern is a valid Rust value before the flags are checked.
pub(super) fn passes(
    context: &Context<'_>,
    member: &InputMember,
    source: &FlagSource,
) -> PassBodies {
    let Context { container, lip, private, core, .. } = context;
    let (ident, InputMember { access, ty, .. }) = (&container.ident, member);
    let bits_of = |value| match source {
        FlagSource::Constants(_) => quote!(#value.#access as #core::primitive::u64),
        FlagSource::Bitflags => quote!(#value.bits() as #core::primitive::u64),
    };
    let listed = |flags: &[Ident]| {
        let flags = flags.iter().map(|flag| {
            let (name, bits) = (
                flag.unraw().to_string(),
                bits_of(quote_spanned!(located_at(flag)=> #ident::#flag)),
            );
            quote!(#lip::schema::Flag { name: #name, bits: #bits })
        });
        quote!(&[#(#flags),*])
    };
    let (bits_type, flags) = match source {
        FlagSource::Constants(flags) => (quote!(#ty), listed(flags)),
        FlagSource::Bitflags => {
            let (set, bits) =
                (quote!(<#ident as #private::bitflags::Flags>), bits_of(quote!(__flag.value())));
            let flags = quote! {
                &const {
                    let mut __flags = [#lip::schema::Flag { name: "", bits: 0 }; #set::FLAGS.len()];
                    let mut __i = 0;
                    while __i < __flags.len() {
                        let __flag = &#set::FLAGS[__i];
                        __flags[__i] = #lip::schema::Flag { name: __flag.name(), bits: #bits };
                        __i += 1;
                    }
                    __flags
                }
            };
            (quote!(#set::Bits), flags)
        }
    };
    let groups = container.attributes.exclusive.iter().map(|(name, choices)| {
        let (name, choices) = (name.unraw().to_string(), listed(choices));
        quote!(#lip::schema::FlagGroup { name: #name, choices: #choices })
    });
    let aliases = container.attributes.flag_aliases.iter().map(|(flag, alias)| {
        // Naming the constant makes the compiler check that it exists.
        let (name, constant) =
            (flag.unraw().to_string(), quote_spanned!(located_at(flag)=> #ident::#flag));
        quote!({ let _ = &#constant; (#name, #alias) })
    });
    PassBodies {
        kind: quote! {
            #lip::schema::Kind::Flags(
                #lip::schema::Flags::new(<#bits_type as #lip::Lip>::TYPE, #flags, &[#(#groups),*])
                    .with_aliases(&[#(#aliases),*]),
            )
        },
        write: quote!(#private::flags::write::<Self, #ty>(&__this.#access, __writer, __at)),
        load: quote!(unsafe { #private::flags::load::<Self, #ty>(__this, __loader) }),
        duplicate: quote!(unsafe { __to.write(Self { #access: __this.#access }) }),
        ..PassBodies::default()
    }
}
