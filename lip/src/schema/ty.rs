//! The description of one Rust type, asserted against the compiler's layout.

use super::{Kind, Layout, Target, Traits, TypeFn, offsets::assert_offsets};
use crate::{Lip, TypeHash, limits::MAX_ALIGN};
use alloc::string::String;
use core::{any::TypeId, fmt};

/// Runs a type's `#[lip(validate)]` hook on a value of that type.
pub(crate) type Validator = unsafe fn(*const u8) -> Result<(), String>;

/// Describes a type: [`Lip::TYPE`]. It displays as its name with its arguments.
#[derive(Clone, Copy)]
pub struct Type {
    rust_id: TypeId,
    /// Invariant: both the compiler's layout, and the one that `kind` gives for the host.
    host: Layout,
    traits: Traits,
    id: TypeHash,
    kind: Kind,
    name: &'static str,
    arguments: &'static [Argument],
    doc: &'static str,
    aliases: &'static [&'static str],
    validator: Option<Validator>,
}

/// An argument of a generic type.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Argument {
    /// A type.
    Type(TypeFn),
    /// An integer, `bool` or `char`.
    Const(i128),
    /// A trait object, by the name of its trait.
    Trait(&'static str),
}

/// `T`'s description, as a [`TypeFn`].
pub fn type_of<T: Lip>() -> &'static Type {
    T::TYPE
}

impl Type {
    /// The name, without module path or arguments.
    #[must_use]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The generic arguments, less those that only `PhantomData` and `Runtime` use.
    #[must_use]
    pub const fn arguments(&self) -> &'static [Argument] {
        self.arguments
    }

    /// The type's earlier names, from `#[lip(alias)]`.
    #[must_use]
    pub const fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }

    /// The doc comment.
    #[must_use]
    pub const fn doc(&self) -> &'static str {
        self.doc
    }

    /// The id in files.
    #[must_use]
    #[inline]
    pub const fn id(&self) -> TypeHash {
        self.id
    }

    /// What the type is made of.
    #[must_use]
    #[inline]
    pub const fn kind(&self) -> &Kind {
        &self.kind
    }

    /// Whether every bit pattern is a valid value, so that arrays of this type load without being
    /// visited.
    #[must_use]
    pub const fn is_plain(&self) -> bool {
        self.traits.is_plain()
    }

    #[inline]
    pub(crate) const fn rust_id(&self) -> TypeId {
        self.rust_id
    }

    /// Whether both describe the same Rust type.
    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.rust_id == other.rust_id
    }

    #[inline]
    pub(crate) const fn host(&self) -> Layout {
        self.host
    }

    #[inline]
    pub(crate) const fn traits(&self) -> Traits {
        self.traits
    }

    pub(crate) const fn validator(&self) -> Option<Validator> {
        self.validator
    }

    /// Calls `visit` with each type that this one holds, owns or points at in the same item.
    pub(crate) fn for_each_child(&self, mut visit: impl FnMut(&'static Self)) {
        match self.kind {
            Kind::Struct(it) => it.members().iter().for_each(|member| visit(member.ty())),
            Kind::Enum(it) => {
                let members = it.variants().iter().flat_map(|variant| variant.members());
                members.for_each(|member| visit(member.ty()));
            }
            Kind::FixedArray { element, .. } | Kind::Block { element, .. } | Kind::Opt(element) => {
                visit(element);
            }
            Kind::Ptr(to)
            | Kind::Array(to)
            | Kind::Map(to)
            | Kind::Weak(to)
            | Kind::WeakArray(to) => {
                visit(to());
            }
            _ => {}
        }
    }

    /// The description of the smart member `S`, which is stored as `self`.
    #[track_caller]
    pub(crate) const fn as_smart<S: Lip>(&self) -> Self {
        assert!(
            size_of::<S>() == self.host.size && align_of::<S>() == self.host.align,
            "a smart member must have the size and alignment of its `Stored` type"
        );
        Self { rust_id: TypeId::of::<S>(), traits: self.traits.with(Traits::SMART), ..*self }
    }
}

#[doc(hidden)]
impl Type {
    #[track_caller]
    pub const fn new<T: Lip>(
        name: &'static str,
        arguments: &'static [Argument],
        kind: Kind,
    ) -> Self {
        let host = kind.layout(Target::HOST);
        assert!(
            host.size == size_of::<T>() && host.align == align_of::<T>(),
            "the compiler lays this type out differently from its description"
        );
        assert!(host.align <= MAX_ALIGN, "a type can be aligned to at most 65,536 bytes");
        let traits = Traits::of(&kind, host.size);
        let rust_id = TypeId::of::<T>();
        Self {
            rust_id,
            host,
            traits,
            id: T::ID,
            kind,
            name,
            arguments,
            doc: "",
            aliases: &[],
            validator: None,
        }
    }

    /// Asserts that the members of a struct, or of each variant in turn, are at `offsets`, where the
    /// compiler has put them.
    #[track_caller]
    pub const fn with_offsets(self, mut offsets: &[usize]) -> Self {
        match self.kind {
            Kind::Struct(it) => offsets = assert_offsets(0, it.members(), offsets),
            Kind::Enum(it) => {
                let (start, mut variants) = (it.payload_start(Target::HOST), it.variants());
                while let [variant, rest @ ..] = variants {
                    offsets = assert_offsets(start, variant.members(), offsets);
                    variants = rest;
                }
            }
            _ => {}
        }
        assert!(offsets.is_empty(), "each offset is that of a member");
        self
    }

    pub const fn with_aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub const fn with_doc(self, doc: &'static str) -> Self {
        Self { doc, ..self }
    }

    pub const fn with_validator(self, validator: Validator) -> Self {
        Self { validator: Some(validator), traits: self.traits.with(Traits::VALIDATED), ..self }
    }

    pub const fn payload_start(&self) -> usize {
        let Kind::Enum(it) = &self.kind else { panic!("only an enum has a payload") };
        it.payload_start(Target::HOST)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Kind::FixedArray { element, len } = self.kind {
            return write!(f, "[{element}; {len}]");
        }
        f.write_str(self.name)?;
        for (i, argument) in self.arguments.iter().enumerate() {
            f.write_str(if i == 0 { "<" } else { ", " })?;
            match argument {
                Argument::Type(ty) => ty().fmt(f)?,
                Argument::Const(value) => write!(f, "{value}")?,
                Argument::Trait(name) => write!(f, "dyn {name}")?,
            }
        }
        f.write_str(if self.arguments.is_empty() { "" } else { ">" })
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Type({self})")
    }
}
