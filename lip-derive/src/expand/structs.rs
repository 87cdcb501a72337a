//! Generates the passes over a struct.

use super::{Context, PassBodies, reflection};
use crate::input::InputMember;
use quote::quote;

/// Generates the passes over a struct. The `unsafe` blocks pass each member its part of the bytes
/// that the caller guarantees.
pub(super) fn passes(context: &Context<'_>, members: &[InputMember]) -> PassBodies {
    let Context { lip, core, .. } = context;
    let (described, ok) = (reflection::members(context, members), context.ok());
    let align = context.container.repr.align.unwrap_or(1);
    let access: Vec<_> = members.iter().map(|member| &member.access).collect();
    let ty: Vec<_> = members.iter().map(|member| context.as_lip(member)).collect();
    let offset: Vec<_> =
        access.iter().map(|access| quote!(#core::mem::offset_of!(Self, #access))).collect();
    PassBodies {
        kind: quote!(#lip::schema::Kind::Struct(#lip::schema::Struct::new(#described, #align))),
        checks: quote!(.with_offsets(&[#(#offset),*])),
        write: quote! {
            if !__writer.put_whole(__at, __this) {
                #(#ty::__write(&__this.#access, __writer, __at + #offset)?;)*
            }
            #ok
        },
        load: quote! {
            unsafe { #(#ty::__load(&raw mut (*__this).#access, __loader)?;)* }
            #ok
        },
        shift: quote!(unsafe { #(#ty::__shift(&raw mut (*__this).#access, __by);)* }),
        duplicate: quote! {
            unsafe { #(#ty::__duplicate(&__this.#access, &raw mut (*__to).#access, __copier);)* }
        },
        ..PassBodies::default()
    }
}
