//! Generates the passes over an enum. Their size is linear in its variants.

use super::{Context, PassBodies, reflection};
use crate::input::Variant;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, ExprLit, Ident, Lit};

/// Generates the passes over an enum with these `variants`.
///
/// The `unsafe` blocks read the tag that an enum with an integer `repr` starts with, and pass each
/// member of that variant its part of the bytes that the caller guarantees. `Placer` computes those
/// offsets by the language's rules for that `repr`, and the compiler confirms each.
pub(super) fn passes(context: &Context<'_>, variants: &[Variant]) -> PassBodies {
    let Context { container, lip, private, core, .. } = context;
    let tag_name = container.repr.tag.as_ref().expect("`check` demands a tag");
    let tag_type = quote!(#core::primitive::#tag_name);
    let scalar = format_ident!("{}", tag_name.to_string().to_uppercase());
    let (prelude, tags) = tags(context, tag_name, variants);
    let member_count = container.members().len();
    let repr = if container.repr.c && member_count > 0 { quote!(C) } else { quote!(Primitive) };
    let (align, ok) = (container.repr.align.unwrap_or(1), context.ok());

    let [mut described, mut probes, mut made] = [const { Vec::new() }; 3];
    let mut bare = Vec::new();
    let [mut write, mut load, mut shift, mut duplicate] = [const { Vec::new() }; 4];
    for (variant, tag) in variants.iter().zip(&tags) {
        let Variant { ident, name, members, .. } = variant;
        let (doc, reflected) =
            (reflection::doc(context, &variant.doc), reflection::members(context, members));
        let aliases = reflection::aliases(&variant.aliases);
        described.push(quote!(#lip::schema::Variant::new(#name, #doc, #tag as #core::primitive::i128, #reflected) #aliases));

        let access: Vec<_> = members.iter().map(|member| &member.access).collect();
        let ty: Vec<_> = members.iter().map(|member| context.as_lip(member)).collect();
        let value: Vec<_> = (0..members.len()).map(|i| format_ident!("__member{i}")).collect();
        let pattern = quote!(Self::#ident { #(#access: #value),* });
        made.push(quote!(let _ = Self::#ident { #(#access: #private::never()),* };));
        probes.push(probe(context, &tag_type, tag, &pattern, &value));
        if members.is_empty() {
            bare.push(tag);
            continue;
        }
        let offset: Vec<_> = members
            .iter()
            .map(|member| &member.ty)
            .map(|ty| quote!(#private::Placer::next::<#ty>(&mut __placer)))
            .collect();
        write.push(quote!(#pattern => { #(#ty::__write(#value, __writer, __at + #offset)?;)* }));
        load.push(quote!(#tag => { #(#ty::__load(__this.byte_add(#offset).cast(), __loader)?;)* }));
        shift.push(quote!(#tag => { #(#ty::__shift(__this.byte_add(#offset).cast(), __by);)* }));
        duplicate.push(quote! {
            #pattern => { #(#ty::__duplicate(#value, __to.byte_add(#offset).cast(), __copier);)* }
        });
    }
    if !bare.is_empty() {
        load.push(quote!(#(#bare)|* => {}));
    }

    let placer = quote!(let mut __placer = #private::Placer::new(const { <Self as #lip::Lip>::TYPE.payload_start() }););
    let tag = quote!(__this.cast::<#tag_type>().read());
    PassBodies {
        prelude,
        kind: quote! {
            #lip::schema::Kind::Enum(#lip::schema::Enum::new(
                #lip::schema::Scalar::#scalar, #lip::schema::EnumRepr::#repr, &[#(#described),*], #align,
            ))
        },
        checks: quote! {
            .with_offsets(&const {
                let mut __probe = #core::mem::MaybeUninit::<Self>::uninit();
                let __probe = (&raw mut __probe).cast::<Self>();
                let mut __offsets = #private::Offsets::<#member_count>::new();
                #(#probes)*
                #private::Offsets::finish(__offsets)
            })
        },
        write: quote! {
            __writer.put(__at, unsafe { &*#core::ptr::from_ref(__this).cast::<#tag_type>() });
            #placer
            match __this { #(#write)* _ => {} }
            #ok
        },
        load: quote! {
            #placer
            unsafe {
                match #tag {
                    #(#load)*
                    __tag => return #core::result::Result::Err(__loader.unknown_tag(__this, __tag)),
                }
            }
            #ok
        },
        shift: quote! {
            #placer
            unsafe { match #tag { #(#shift)* _ => {} } }
        },
        duplicate: quote! {
            // A file can give any variant, so this keeps the lint for unused ones quiet.
            let _ = || { #(#made)* };
            #placer
            unsafe {
                __to.cast::<#tag_type>().write(#core::ptr::from_ref(__this).cast::<#tag_type>().read());
                match __this { #(#duplicate)* _ => {} }
            }
        },
    }
}

/// Generates constant code that confirms that `tag` selects the variant of `pattern`, and records
/// the offsets of its `members`.
///
/// The `unsafe` block runs only at compile time. The compiler reads nothing but the tag, and
/// refuses a tag that no variant has.
fn probe(
    context: &Context<'_>,
    tag_type: &TokenStream,
    tag: &TokenStream,
    pattern: &TokenStream,
    members: &[Ident],
) -> TokenStream {
    let Context { private, core, .. } = context;
    quote! {
        unsafe {
            __probe.cast::<#tag_type>().write(#tag);
            // A `match` on an enum of one variant would not look at the tag.
            let _ = #core::mem::discriminant(&*__probe);
            match &*__probe {
                #pattern => { #(#private::Offsets::add(&mut __offsets, __probe, #members);)* }
                _ => #private::wrong_tag(),
            }
        }
    }
}

/// The value of a literal discriminant, which wraps if it is too large for an integer of type `tag`.
fn literal(discriminant: &Expr, tag: &Ident) -> Option<i128> {
    let Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) = discriminant else { return None };
    let tag = tag.to_string();
    let unused_bits = 128 - tag[1..].parse::<u32>().ok()?;
    let shifted = int.base10_parse::<u128>().ok()? << unused_bits;
    Some(match tag.starts_with('i') {
        true => shifted.cast_signed() >> unused_bits,
        false => (shifted >> unused_bits).cast_signed(),
    })
}

/// The constants that the tags need, and each variant's tag as a pattern.
fn tags(
    context: &Context<'_>,
    tag: &Ident,
    variants: &[Variant],
) -> (TokenStream, Vec<TokenStream>) {
    let core = &context.core;
    let (tag_type, wide) = (quote!(#core::primitive::#tag), quote!(#core::primitive::i128));
    let mut constants = TokenStream::new();
    // `from` is the last discriminant that was not a literal. `distance` is the next tag's distance
    // from it, or from 0 if there is none.
    let (mut from, mut distance) = (None, 0);
    let tag = |(index, variant): (usize, &Variant)| {
        let constant = format_ident!("__LIP_TAG_{index}");
        match &variant.discriminant {
            Some(value) if let Some(value) = literal(value, tag) => {
                from = None;
                distance = value;
            }
            Some(value) => {
                constants.extend(quote!(const #constant: #tag_type = #value;));
                from = Some(constant.clone());
                distance = 0;
            }
            None => {}
        }
        let number = Literal::i128_unsuffixed(distance);
        if let (Some(from), 1..) = (&from, distance) {
            constants.extend(
                quote!(const #constant: #tag_type = (#from as #wide + #number) as #tag_type;),
            );
        }
        distance += 1;
        if from.is_some() { constant.into_token_stream() } else { number.into_token_stream() }
    };
    let tags = variants.iter().enumerate().map(tag).collect();
    (constants, tags)
}
