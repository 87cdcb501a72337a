//! Types among names that generated code must not trust.

/// Has no prelude, and gives each familiar name another meaning.
#[no_implicit_prelude]
pub mod hostile {
    macro_rules! impostors {
        ($($name:ident)*) => {$(
            #[allow(dead_code, non_camel_case_types)]
            struct $name;
        )*};
    }

    impostors!(Result Ok Err Option Some None Box Vec Default Into From Clone Copy Send Sync Sized);
    impostors!(Lip Item Type Kind Member Members Deref DerefMut PhantomData Target Steps Fault);
    impostors!(u8 u64 i8 i128 usize isize f64 bool str core std alloc lip inventory);

    #[allow(dead_code, non_upper_case_globals)]
    mod constants {
        pub(super) const this: () = ();
        pub(super) const writer: () = ();
        pub(super) const loader: () = ();
        pub(super) const at: () = ();
        pub(super) const tag: () = ();
        pub(super) const value: () = ();
        pub(super) const root: () = ();
        pub(super) const text: () = ();
    }
    #[allow(unused_imports, clippy::wildcard_imports)]
    use constants::*;

    macro_rules! poison {
        ($($name:ident)*) => {$(
            #[allow(unused_macros)]
            macro_rules! $name { () => {} }
        )*};
    }

    poison!(concat offset_of assert panic unreachable stringify register submit);

    /// A method call finds these before a method of the type's own that takes `&mut self`.
    #[allow(dead_code)]
    trait Methods {
        fn next<T>(&self) -> ::core::primitive::usize {
            1 << 20
        }

        fn as_mut_ptr(&self) {}
    }

    impl<T> Methods for T {}

    /// A game's own `String`, which is no mistake.
    #[derive(::core::fmt::Debug, ::core::cmp::PartialEq, ::lip::Lip)]
    #[repr(C)]
    pub struct String(pub(super) ::lip::Str);

    /// Its variants have the names of associated items.
    #[derive(::core::fmt::Debug, ::core::cmp::PartialEq, ::lip::Lip)]
    #[repr(i8)]
    #[allow(non_camel_case_types, missing_docs)]
    pub enum Associated {
        ID = -2,
        TYPE(u16),
        CLASS { value: String },
        Steps,
        Target,
        Ok,
        r#match,
    }

    /// Its constants have the names of those of `Lip`.
    #[derive(::core::fmt::Debug, ::core::cmp::PartialEq, ::lip::Lip)]
    #[lip(flags(ID, TYPE), exclusive(r#type = [ID, TYPE]))]
    #[repr(transparent)]
    pub struct Marks(u16);

    impl Marks {
        pub(super) const ID: Self = Self(1);
        pub(super) const TYPE: Self = Self(2);
    }

    /// Uses every option.
    #[doc = ::core::concat!("Made", " of parts.")]
    #[derive(::core::fmt::Debug, ::core::cmp::PartialEq, ::lip::Lip)]
    #[lip(item, class = Gpu, transient, validate = Self::check)]
    #[repr(C)]
    pub struct r#Hostile {
        #[lip(base)]
        pub(super) this: String,
        #[lip(exposed, range = 0..=9, custom(r#in = "m"), default = 3)]
        pub(super) r#type: u32,
        #[lip(default)]
        pub(super) at: u16,
        pub(super) marks: Marks,
        pub(super) tag: ::lip::Opt<Associated>,
    }

    impl Hostile {
        /// Is not the type's id.
        pub const ID: () = ();
        /// Is not its description.
        pub const TYPE: () = ();

        fn check(&self) -> ::core::result::Result<(), u32> {
            if self.r#type > 9 {
                return ::core::result::Result::Err(self.r#type);
            }
            ::core::result::Result::Ok(())
        }

        /// The path to a member whose name is a keyword.
        #[must_use]
        pub fn path() -> ::lip::PathTo<u32> {
            ::lip::path!(Self, r#type)
        }
    }

    /// Has no gaps, and a default.
    #[derive(::core::fmt::Debug, ::core::default::Default, ::lip::Lip)]
    #[lip(default, explicit_padding(all_targets))]
    #[repr(C)]
    pub struct Tight<T>(T, T);

    /// A polymorphic trait.
    #[::lip::poly]
    pub trait r#Any {}

    #[::lip::poly]
    impl Any for Hostile {}
}

#[cfg(test)]
mod tests {
    use super::{super::assert_survives, hostile};
    use hostile::{Associated, Hostile, Marks};
    use lip::{Lip, TypeHash};

    #[test]
    fn names_in_scope_do_not_change_what_is_generated() {
        let text = || hostile::String("moat".into());
        let class = Associated::CLASS { value: text() };
        for tag in [Associated::ID, Associated::TYPE(7), class, Associated::r#match] {
            let (this, marks) = (text(), Marks::TYPE);
            assert_survives(&Hostile { this, r#type: 9, at: 2, marks, tag: tag.into() });
        }
        assert_eq!(<Hostile as Lip>::ID, TypeHash::named("Hostile"));
        assert_eq!(<Hostile as Lip>::TYPE.doc(), "Uses every option.\nMade of parts.");
        assert_eq!(lip::Path::from(Hostile::path()).to_string(), "type");
        assert_eq!(<dyn hostile::Any as lip::Polymorphic>::NAME, "Any");
    }
}
