//! Builds FlatBuffers from native values, through the code that `flatc` generates.
//!
//! Vectors of scalars and structs are pushed straight from their source. The offsets for a vector
//! of strings or tables wait on a stack that is used again, so a warm builder does not allocate.

/// The output of `flatc --rust shapes.fbs`, version 25.12.19, unchanged.
#[rustfmt::skip]
#[allow(warnings, unsafe_code, unreachable_pub, clippy::all, clippy::undocumented_unsafe_blocks)]
pub(crate) mod shapes_generated;

use flatbuffers::{FlatBufferBuilder, ForwardsUOffset, Vector, WIPOffset};

#[derive(Default)]
pub(crate) struct Builder {
    pub(crate) buffer: FlatBufferBuilder<'static>,
    offsets: Vec<u32>,
}

pub(crate) type List<T> = WIPOffset<Vector<'static, T>>;

/// A native value that can be a member of a table.
pub(crate) trait Pack {
    /// A scalar, a struct, or the offset of what has been written.
    type Packed;
    fn pack(&self, builder: &mut Builder) -> Self::Packed;
}

/// A native value that can be an element of a vector.
pub(crate) trait Element: Sized {
    type Stored: 'static;
    fn pack_all(items: &[Self], builder: &mut Builder) -> List<Self::Stored>;
}

/// A native value that is stored in its parent: a scalar, an enum or a struct.
pub(crate) trait Inline {
    type Flat;
    fn flat(&self) -> Self::Flat;
}

/// Writes strings or tables, and then a vector of their offsets.
#[inline]
pub(crate) fn pack_indirect<T: 'static>(
    items: &[impl Pack<Packed = WIPOffset<T>>],
    builder: &mut Builder,
) -> List<ForwardsUOffset<T>> {
    let start = builder.offsets.len();
    for item in items {
        let offset = item.pack(builder).value();
        builder.offsets.push(offset);
    }
    builder.buffer.create_vector_from_iter(builder.offsets.drain(start..).map(WIPOffset::<T>::new))
}

impl<T: Inline> Pack for T {
    type Packed = T::Flat;

    #[inline]
    fn pack(&self, _: &mut Builder) -> T::Flat {
        self.flat()
    }
}

impl<T: Inline<Flat: flatbuffers::Push<Output: 'static>>> Element for T {
    type Stored = <T::Flat as flatbuffers::Push>::Output;

    #[inline]
    fn pack_all(items: &[T], builder: &mut Builder) -> List<Self::Stored> {
        builder.buffer.create_vector_from_iter(items.iter().map(T::flat))
    }
}

macro_rules! scalars {
    ($($ty:ty),+) => {$(
        impl Inline for $ty {
            type Flat = Self;

            #[inline]
            fn flat(&self) -> Self {
                *self
            }
        }
    )+};
}
scalars!(bool, u8, u16, u32, u64, f32, f64);

impl Pack for String {
    type Packed = WIPOffset<&'static str>;

    #[inline]
    fn pack(&self, builder: &mut Builder) -> Self::Packed {
        builder.buffer.create_string(self)
    }
}

impl Element for String {
    type Stored = ForwardsUOffset<&'static str>;

    #[inline]
    fn pack_all(items: &[Self], builder: &mut Builder) -> List<Self::Stored> {
        pack_indirect(items, builder)
    }
}

impl<T: Element> Pack for Vec<T> {
    type Packed = List<T::Stored>;

    #[inline]
    fn pack(&self, builder: &mut Builder) -> Self::Packed {
        T::pack_all(self, builder)
    }
}

impl<T: Pack> Pack for Option<T> {
    type Packed = Option<T::Packed>;

    #[inline]
    fn pack(&self, builder: &mut Builder) -> Self::Packed {
        self.as_ref().map(|value| value.pack(builder))
    }
}

/// Gives a packed value in the form `A` that a generated constructor takes.
pub(crate) trait Argument<'a, A> {
    fn argument(&'a self) -> A;
}

impl<T: Copy> Argument<'_, T> for T {
    fn argument(&self) -> T {
        *self
    }
}

impl<'a, T> Argument<'a, &'a T> for T {
    fn argument(&'a self) -> &'a T {
        self
    }
}

impl<'a, T> Argument<'a, Option<&'a T>> for T {
    fn argument(&'a self) -> Option<&'a T> {
        Some(self)
    }
}

impl<'a, T> Argument<'a, Option<&'a T>> for Option<T> {
    fn argument(&'a self) -> Option<&'a T> {
        self.as_ref()
    }
}

impl<T> Argument<'_, Option<Self>> for WIPOffset<T> {
    fn argument(&self) -> Option<Self> {
        Some(*self)
    }
}
