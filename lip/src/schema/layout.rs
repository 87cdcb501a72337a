//! C's layout rules, for any target.

use super::{Enum, EnumRepr, Kind, Member, Scalar, Target, Type, Width};

/// A value's size and alignment in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// A multiple of `align`.
    pub size: usize,
    /// A power of two.
    pub align: usize,
}

impl Layout {
    #[inline]
    pub(crate) const fn of<T>() -> Self {
        Self { size: size_of::<T>(), align: align_of::<T>() }
    }

    /// The layout of a `Ref` or `SoftRef`, on every target.
    pub(super) const OF_REF: Self = Self { size: 16, align: 4 };

    /// The layout of an `Opt` whose value has the layout `value`.
    pub(super) const fn of_opt(value: Self) -> Self {
        Self { size: value.align + value.size, align: value.align }
    }
}

/// Computes the offsets of consecutive members.
pub struct Placer {
    end: usize,
    align: usize,
}

impl Placer {
    /// Starts with the first member at `start`, rounded up to that member's alignment.
    #[inline]
    pub const fn new(start: usize) -> Self {
        Self { end: start, align: 1 }
    }

    /// The offset of a `T` that comes next, on the host.
    #[inline]
    pub const fn next<T>(&mut self) -> usize {
        self.place(Layout::of::<T>())
    }

    #[inline]
    pub(crate) const fn place(&mut self, member: Layout) -> usize {
        let offset = (self.end + member.align - 1) & !(member.align - 1);
        self.end = offset + member.size;
        self.align = max(self.align, member.align);
        offset
    }

    pub(super) const fn end(&self) -> usize {
        self.end
    }

    const fn over(start: usize, members: &[Member], target: Target) -> Self {
        let mut placer = Self::new(start);
        let mut i = 0;
        while i < members.len() {
            placer.place(members[i].ty().layout(target));
            i += 1;
        }
        placer
    }

    /// Grows to hold `other` too, as a union does.
    pub(super) const fn extend_to(&mut self, other: &Self) {
        self.end = max(self.end, other.end);
        self.align = max(self.align, other.align);
    }

    pub(super) const fn finish(self, align: usize) -> Layout {
        let align = max(self.align, align);
        Layout { size: self.end.next_multiple_of(align), align }
    }
}

#[inline]
const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

/// Each of `members` with its offset, when the first goes at `start` or after.
pub(super) fn placed(
    start: usize,
    members: &'static [Member],
    target: Target,
) -> impl Iterator<Item = (&'static Member, usize)> {
    let mut placer = Placer::new(start);
    members.iter().map(move |member| (member, placer.place(member.ty().layout(target))))
}

impl EnumRepr {
    /// The offset from which the members of every variant are placed. `align` is the strictest
    /// alignment of any member.
    pub(super) const fn payload_start(self, tag: Scalar, align: usize) -> usize {
        match self {
            Self::Primitive => tag.size(),
            Self::C => tag.size().next_multiple_of(align),
        }
    }
}

impl Enum {
    pub(super) const fn compute_payload_start(&self, target: Target) -> usize {
        self.repr().payload_start(self.tag(), self.union(0, target).align)
    }

    const fn union(&self, start: usize, target: Target) -> Placer {
        let mut union = Placer::new(start);
        let mut i = 0;
        while i < self.variants().len() {
            union.extend_to(&Placer::over(start, self.variants()[i].members(), target));
            i += 1;
        }
        union
    }
}

impl Kind {
    pub(super) const fn layout(&self, target: Target) -> Layout {
        let word = target.pointer().bytes();
        match self {
            Self::Scalar(scalar) | Self::NonZero(scalar) => scalar.layout(target),
            Self::Flags(flags) => flags.bits().layout(target),
            Self::FixedArray { element, len } => {
                let Layout { size, align } = element.layout(target);
                Layout { size: size * *len, align }
            }
            Self::Struct(it) => Placer::over(0, it.members(), target).finish(it.align()),
            Self::Enum(it) => {
                let align = max(it.align(), it.tag().layout(target).align);
                it.union(it.payload_start(target), target).finish(align)
            }
            Self::Opt(value) => Layout::of_opt(value.layout(target)),
            Self::Ptr(_) | Self::Runtime => Layout { size: word, align: word },
            Self::Array(_)
            | Self::Str
            | Self::Block { .. }
            | Self::Map(_)
            | Self::Weak(_)
            | Self::WeakArray(_)
            | Self::Poly { .. } => Layout { size: 2 * word, align: word },
            Self::Ref(_) | Self::SoftRef(_) => Layout::OF_REF,
            Self::Padding { size, size32 } => {
                let narrow = matches!(target.pointer(), Width::Four);
                Layout { size: if narrow { *size32 } else { *size }, align: 1 }
            }
        }
    }
}

impl Type {
    /// The size and alignment on `target`.
    #[must_use]
    #[inline]
    pub const fn layout(&self, target: Target) -> Layout {
        if target.lays_out_like_host() { self.host() } else { self.kind().layout(target) }
    }
}
