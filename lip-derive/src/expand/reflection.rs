//! Generates a type's id and description.

use super::{Context, PassBodies, located_at, shown_at};
use crate::input::{
    Argument, DefaultValue, InputMember, PaddingCheck, advice, rust_name, ungrouped,
};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprLit, Lit, LitStr};

pub(super) fn id(context: &Context<'_>) -> TokenStream {
    let Context { lip, core, .. } = context;
    let name = context.container.name();
    let arguments = context.parameters.arguments.iter().map(|argument| match argument {
        Argument::Type(ty) => quote!(.with_type(<#ty as #lip::Lip>::ID)),
        Argument::Trait(ty) => {
            quote!(.with_type(#lip::TypeHash::named(<#ty as #lip::Polymorphic>::NAME)))
        }
        Argument::Const(value) => quote!(.with_const(#value as #core::primitive::i128)),
    });
    quote!(#lip::TypeHash::named(#name) #(#arguments)*)
}

pub(super) fn description(context: &Context<'_>, passes: &PassBodies) -> TokenStream {
    let Context { container, lip, private, core, .. } = context;
    let (attributes, name) = (&container.attributes, container.name());
    let PassBodies { kind, checks, .. } = passes;
    let arguments = context.parameters.arguments.iter().map(|argument| match argument {
        Argument::Type(ty) => quote!(#lip::schema::Argument::Type(#private::type_of::<#ty>)),
        Argument::Trait(ty) => {
            quote!(#lip::schema::Argument::Trait(<#ty as #lip::Polymorphic>::NAME))
        }
        Argument::Const(value) => {
            quote!(#lip::schema::Argument::Const(#value as #core::primitive::i128))
        }
    });
    let doc = (!attributes.doc.is_empty()).then(|| doc(context, &attributes.doc)).into_iter();
    let validator = attributes.validate.as_ref().map(|hook| {
        // The hook is the user's code, so it stays outside the `unsafe` block.
        quote! {
            .with_validator(|__value| {
                let __hook: fn(&Self) -> #core::result::Result<(), _> = #hook;
                unsafe { #private::validate(__value, __hook) }
            })
        }
    });
    let aliases = aliases(&attributes.aliases);
    let ty = quote!(#lip::schema::Type::new::<Self>(#name, &[#(#arguments),*], #kind) #checks #aliases #(.with_doc(#doc))* #validator);
    let Some((option, check)) = &attributes.explicit_padding else { return ty };
    let targets = match check {
        PaddingCheck::Host => quote!(#lip::Target::HOST),
        PaddingCheck::AllTargets => {
            quote!(#lip::Target::LE64, #lip::Target::LE32, #lip::Target::I686)
        }
    };
    let assert = shown_at(option, quote!(#private::assert_no_gaps));
    quote_spanned!(located_at(option)=> #assert(#ty, &[#targets]))
}

/// A doc comment as one string, without the space that follows each `///`.
pub(super) fn doc(context: &Context<'_>, lines: &[Expr]) -> TokenStream {
    let literal = |line: &Expr| match ungrouped(line) {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
            let text = text.value();
            Some(text.strip_prefix(' ').unwrap_or(&text).trim_end().to_owned())
        }
        _ => None,
    };
    if let Some(lines) = lines.iter().map(literal).collect::<Option<Vec<_>>>() {
        return lines.join("\n").into_token_stream();
    }
    let core = &context.core;
    let mut lines =
        lines.iter().map(|line| literal(line).map_or_else(|| quote!(#line), |text| quote!(#text)));
    let first = lines.next();
    quote!(#core::concat!(#first #(, "\n", #lines)*))
}

/// The call that gives a type, member or variant its earlier names.
pub(super) fn aliases(names: &[LitStr]) -> Option<TokenStream> {
    (!names.is_empty()).then(|| quote!(.with_aliases(&[#(#names),*])))
}

/// `&[Member]`.
pub(super) fn members(context: &Context<'_>, members: &[InputMember]) -> TokenStream {
    let members = members.iter().map(|it| member(context, it));
    quote!(&[#(#members),*])
}

fn member(context: &Context<'_>, member: &InputMember) -> TokenStream {
    let Context { lip, core, .. } = context;
    let InputMember { name, attributes, .. } = member;
    let (ty, doc) = (context.as_lip(member), doc(context, &attributes.doc));
    let option = |value: Option<TokenStream>| match value {
        Some(value) => quote!(#core::option::Option::Some(#value)),
        None => quote!(#core::option::Option::None),
    };
    let mut tokens = quote!(#lip::schema::Member::new(#name, #ty::TYPE, #doc));

    tokens.extend(aliases(&attributes.aliases));
    if attributes.name.is_some() {
        let rust_name = rust_name(&member.access);
        tokens.extend(quote!(.with_rust_name(#rust_name)));
    }
    let marks = [&attributes.base, &attributes.exposed, &attributes.read_only].map(Option::is_some);
    if marks.contains(&true) {
        tokens.extend(quote!(.with_marks(#(#marks),*)));
    }
    if let Some(range) = &attributes.range {
        let ends = [&range.start, &range.end]
            .map(|end| option(end.as_ref().map(|end| as_f64(context, end))));
        let with_range = shown_at(range, quote!(#lip::schema::Member::with_range));
        tokens = quote_spanned!(located_at(range)=> #with_range(#tokens, #(#ends),*));
    }
    if !attributes.custom.is_empty() {
        let flags = attributes.custom.iter().map(|(name, value)| {
            let value = option(value.as_ref().map(ToTokens::to_token_stream));
            quote!(#lip::schema::CustomFlag { name: #name, value: #value })
        });
        tokens.extend(quote!(.with_custom(&[#(#flags),*])));
    }
    if let Some(value) = default_value(context, member) {
        tokens.extend(quote!(.with_default(|| #value)));
    }
    tokens
}

/// Casts `number` to `f64`. An integer literal would default to `i32` and could overflow, so it is
/// widened first.
fn as_f64(context: &Context<'_>, number: &Expr) -> TokenStream {
    let core = &context.core;
    let digits = if let Expr::Unary(signed) = ungrouped(number) { &signed.expr } else { number };
    match ungrouped(digits) {
        Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) if int.suffix().is_empty() => {
            quote!(#number as #core::primitive::i128 as #core::primitive::f64)
        }
        _ => quote!(const { (#number) as #core::primitive::f64 }),
    }
}

/// The member's default, as a `Box<dyn AnyValue>`.
fn default_value(context: &Context<'_>, member: &InputMember) -> Option<TokenStream> {
    let Context { lip, core, .. } = context;
    let InputMember { access, ty, .. } = member;
    let (hold, hold_copy) = if advice(ty).is_some() {
        let ty = context.as_lip(member);
        (quote!(#ty::__hold), quote!(#ty::__hold_copy))
    } else {
        let any = quote!(<dyn #lip::schema::AnyValue>);
        (quote!(#any::new::<#ty>), quote!(#any::copy_of::<#ty>))
    };
    Some(match &member.attributes.default {
        Some(DefaultValue::OfType) => quote!(#hold(<#ty as #core::default::Default>::default())),
        // A string literal stands for whatever converts from it, such as a `Str`.
        Some(DefaultValue::Expression(text))
            if matches!(ungrouped(text), Expr::Lit(ExprLit { lit: Lit::Str(_), .. })) =>
        {
            quote!(#hold(#core::convert::Into::into(#text)))
        }
        Some(DefaultValue::Expression(value)) => quote!(#hold(#value)),
        None => {
            let option = context.container.attributes.default.as_ref()?;
            let whole =
                quote_spanned!(located_at(option)=> <Self as #core::default::Default>::default());
            quote!(#hold_copy(&#whole.#access))
        }
    })
}
