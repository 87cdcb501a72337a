//! What the passes over data need to know of a type.

use super::{Kind, Member, Scalar};

/// Flags for what a value holds inline, without following pointers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Traits(pub(crate) u16);

impl Traits {
    pub(crate) const NONE: Self = Self(0);
    /// Some bit patterns are invalid.
    pub(crate) const RESTRICTED: Self = Self(1);
    /// Some bytes are padding.
    pub(crate) const PADDED: Self = Self(1 << 1);
    /// A `Ptr`, `Array`, `Block`, `Map` or `Poly`.
    pub(crate) const OWNER: Self = Self(1 << 2);
    pub(crate) const STR: Self = Self(1 << 3);
    pub(crate) const WEAK: Self = Self(1 << 4);
    pub(crate) const REF: Self = Self(1 << 5);
    pub(crate) const RUNTIME: Self = Self(1 << 6);
    pub(crate) const VALIDATED: Self = Self(1 << 7);
    pub(crate) const FLAGS: Self = Self(1 << 8);
    pub(crate) const SMART: Self = Self(1 << 9);

    /// All-zero bytes may be invalid.
    const NON_ZERO: Self = Self(1 << 10);

    /// Any pointer that must be adjusted when the item moves.
    pub(crate) const POINTER: Self = Self::OWNER.with(Self::STR).with(Self::WEAK);

    pub(crate) const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub(crate) const fn any(self, of: Self) -> bool {
        self.0 & of.0 != 0
    }

    const fn at_most(self, allowed: Self) -> bool {
        self.0 & !allowed.0 == 0
    }

    /// Whether every bit pattern is a valid loaded value, so that loading has nothing to do.
    pub(crate) const fn is_plain(self) -> bool {
        self.at_most(Self::PADDED)
    }

    /// Whether a value's bytes in memory are all initialised, and equal its bytes on disk.
    pub(crate) const fn is_verbatim(self) -> bool {
        self.at_most(Self::RESTRICTED.with(Self::NON_ZERO))
    }

    /// Whether an authored value has the same form as a loaded one, so that it may overwrite a
    /// loaded one.
    pub(crate) const fn is_settable(self) -> bool {
        !self.any(Self::POINTER.with(Self::RUNTIME).with(Self::VALIDATED).with(Self::SMART))
    }

    /// Whether loading a value only checks it without changing it, and accepts all-zero bytes.
    pub(crate) const fn is_only_checked(self) -> bool {
        self.at_most(Self::RESTRICTED.with(Self::PADDED))
    }

    /// The combined traits of `members`, which lie within `size` bytes.
    const fn of_members(members: &[Member], size: usize) -> Self {
        let (mut traits, mut used, mut i) = (Self::NONE, 0, 0);
        while i < members.len() {
            traits = traits.with(members[i].ty().traits());
            used += members[i].ty().host().size;
            i += 1;
        }
        if used < size { traits.with(Self::PADDED) } else { traits }
    }

    /// The traits of a value of `kind` that takes `size` bytes on the host.
    pub(super) const fn of(kind: &Kind, size: usize) -> Self {
        match kind {
            Kind::Scalar(Scalar::Bool | Scalar::Char) => Self::RESTRICTED,
            Kind::NonZero(_) => Self::RESTRICTED.with(Self::NON_ZERO),
            Kind::Scalar(_) => Self::NONE,
            Kind::Flags(_) => Self::FLAGS,
            Kind::FixedArray { element, .. } => element.traits(),
            Kind::Struct(it) => Self::of_members(it.members(), size),
            Kind::Enum(it) => {
                let (mut traits, mut has_zero, mut i) = (Self::RESTRICTED, false, 0);
                while i < it.variants().len() {
                    let members = it.variants()[i].members();
                    traits = traits.with(Self::of_members(members, size - it.tag().size()));
                    has_zero |= it.variants()[i].tag() == 0;
                    i += 1;
                }
                if has_zero { traits } else { traits.with(Self::NON_ZERO) }
            }
            Kind::Opt(value) => value.traits().with(Self::RESTRICTED).with(Self::PADDED),
            Kind::Ptr(_)
            | Kind::Array(_)
            | Kind::Block { .. }
            | Kind::Map(_)
            | Kind::Poly { .. } => Self::OWNER,
            Kind::Str => Self::STR,
            Kind::Weak(_) | Kind::WeakArray(_) => Self::WEAK,
            Kind::Ref(_) | Kind::SoftRef(_) => Self::REF,
            Kind::Padding { .. } => Self::PADDED,
            Kind::Runtime => Self::RUNTIME,
        }
    }
}
