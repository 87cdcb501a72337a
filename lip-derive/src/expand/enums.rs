//! Generates the passes over an enum. Their size is linear in its variants.

use super::{Context, Passes, reflection};
use crate::input::Variant;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, ExprLit, Lit};

/// The `unsafe` blocks read the tag that an enum with an integer `repr` starts with, and hand each
/// member of that variant its part of the bytes that the caller vouches for. `Placer` finds those
/// parts by the rules that the language gives for that `repr`.
pub(super) fn passes(context: &Context<'_>, variants: &[Variant]) -> Passes {
    let Context { container, lip, private, core, .. } = context;
    let tag_name = container.repr.tag.as_ref().expect("`check` demands a tag");
    let tag_type = quote!(#core::primitive::#tag_name);
    let scalar = format_ident!("{}", tag_name.to_string().to_uppercase());
    let (prelude, tags) = tags(context, &tag_type, variants);
    let has_payload = variants.iter().any(|variant| !variant.members.is_empty());
    let repr = if container.repr.c && has_payload { quote!(C) } else { quote!(Primitive) };
    let (align, ok) = (container.repr.align.unwrap_or(1), context.ok());

    let (mut described, mut bare) = (Vec::new(), Vec::new());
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
        duplicate.push(
            quote!(#pattern => Self::#ident { #(#access: #ty::__duplicate(#value, __copier)),* }),
        );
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
    }
    if !bare.is_empty() {
        load.push(quote!(#(#bare)|* => {}));
    }

    let placer = quote!(let mut __placer = #private::Placer::new(const { <Self as #lip::Lip>::TYPE.payload_start() }););
    let tag = quote!(__this.cast::<#tag_type>().read());
    let assertions =
        variants.iter().zip(&tags).map(|(it, tag)| assert_tag(context, &tag_type, it, tag));
    Passes {
        prelude,
        kind: quote! {{
            #(#assertions)*
            #lip::schema::Kind::Enum(#lip::schema::Enum::new(
                #lip::schema::Scalar::#scalar, #lip::schema::EnumRepr::#repr, &[#(#described),*], #align,
            ))
        }},
        checks: TokenStream::new(),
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
        duplicate: quote!(match __this { #(#duplicate,)* }),
    }
}

/// Has the compiler confirm a computed tag. Generated code evaluates the expression a second time,
/// and a macro in it, such as one that draws a random number, may then give another value.
///
/// The `unsafe` block runs only in the compiler, which reads nothing but the tag, and refuses one
/// that no variant has.
fn assert_tag(
    context: &Context<'_>,
    tag_type: &TokenStream,
    variant: &Variant,
    tag: &TokenStream,
) -> Option<TokenStream> {
    let (core, ident) = (&context.core, &variant.ident);
    variant.discriminant.as_ref().filter(|value| literal(value).is_none())?;
    Some(quote! {
        const {
            let mut __probe = #core::mem::MaybeUninit::<Self>::uninit();
            let __probe = (&raw mut __probe).cast::<Self>();
            let __is_it = unsafe {
                __probe.cast::<#tag_type>().write(#tag);
                // A `match` on an enum of one variant would not look at the tag.
                let _ = #core::mem::discriminant(&*__probe);
                #core::matches!(*__probe, Self::#ident { .. })
            };
            #core::assert!(__is_it, "a discriminant has another value each time that it is evaluated");
        };
    })
}

fn literal(discriminant: &Expr) -> Option<u64> {
    let Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) = discriminant else { return None };
    int.base10_parse().ok()
}

/// Each variant's tag as a pattern, and the constants that those name.
fn tags(
    context: &Context<'_>,
    tag_type: &TokenStream,
    variants: &[Variant],
) -> (TokenStream, Vec<TokenStream>) {
    let core = &context.core;
    let wide = quote!(#core::primitive::i128);
    let mut constants = TokenStream::new();
    // The last discriminant that was not a literal, and how far the next one is from it or from 0.
    let (mut from, mut distance) = (None, 0);
    let tag = |(index, variant): (usize, &Variant)| {
        let constant = format_ident!("__LIP_TAG_{index}");
        match &variant.discriminant {
            Some(value) if let Some(value) = literal(value) => {
                (from, distance) = (None, u128::from(value));
            }
            Some(value) => {
                constants.extend(quote!(const #constant: #tag_type = #value;));
                (from, distance) = (Some(constant.clone()), 0);
            }
            None => {}
        }
        let number = Literal::u128_unsuffixed(distance);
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
