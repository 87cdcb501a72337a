//! Generates the passes over an enum. Their size is linear in its variants.

use super::{Context, Passes, reflection};
use crate::input::Variant;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, ExprLit, Lit};

/// The `unsafe` blocks read the tag that an enum with an integer `repr` starts with, and hand each
/// member of that variant its part of the bytes that the caller vouches for.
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
            .map(|ty| quote!(__placer.next::<#ty>()))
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
    Passes {
        prelude,
        kind: quote! {
            #lip::schema::Kind::Enum(#lip::schema::Enum::new(
                #lip::schema::Scalar::#scalar, #lip::schema::EnumRepr::#repr, &[#(#described),*], #align,
            ))
        },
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
            Some(Expr::Lit(ExprLit { lit: Lit::Int(int), .. }))
                if let Ok(value) = int.base10_parse::<u64>() =>
            {
                (from, distance) = (None, u128::from(value));
            }
            Some(value) => {
                constants.extend(quote!(const #constant: #tag_type = #value;));
                (from, distance) = (Some(constant.clone()), 0);
            }
            None => {}
        }
        let literal = Literal::u128_unsuffixed(distance);
        if let (Some(from), 1..) = (&from, distance) {
            constants.extend(
                quote!(const #constant: #tag_type = (#from as #wide + #literal) as #tag_type;),
            );
        }
        distance += 1;
        if from.is_some() { constant.into_token_stream() } else { literal.into_token_stream() }
    };
    let tags = variants.iter().enumerate().map(tag).collect();
    (constants, tags)
}
