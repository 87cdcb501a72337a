//! The standard traits of a type that owns a slice, shared by `Array` and `Block`.

/// `$ty` must dereference to `[T]` and have `From<Vec<T>>` where `T: $element`.
macro_rules! slice_traits {
    ([$($generics:tt)*] $ty:ty where T: $element:path) => {
        impl<$($generics)*> $ty {
            /// The elements as bytes, for instance to upload them.
            #[must_use]
            pub fn as_bytes(&self) -> &[u8] where T: bytemuck::NoUninit {
                bytemuck::cast_slice(self)
            }

            /// The same bytes as elements of another type.
            ///
            /// # Errors
            /// If they are not aligned for `U`, or are not a whole number of them.
            pub fn cast<U: bytemuck::AnyBitPattern>(&self) -> Result<&[U], bytemuck::PodCastError>
            where
                T: bytemuck::NoUninit,
            {
                if self.is_empty() { Ok(&[]) } else { bytemuck::try_cast_slice(self) }
            }
        }

        impl<$($generics)*> AsRef<[T]> for $ty {
            fn as_ref(&self) -> &[T] {
                self
            }
        }

        impl<$($generics)*> core::borrow::Borrow<[T]> for $ty {
            fn borrow(&self) -> &[T] {
                self
            }
        }

        impl<$($generics)*> Default for $ty {
            fn default() -> Self {
                Self::new()
            }
        }

        impl<$($generics)*> Clone for $ty where T: Clone + $element {
            fn clone(&self) -> Self {
                Self::from(&**self)
            }
        }

        impl<$($generics)*> core::fmt::Debug for $ty where T: core::fmt::Debug {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                (**self).fmt(f)
            }
        }

        impl<$($generics)*> PartialEq for $ty where T: PartialEq {
            fn eq(&self, other: &Self) -> bool {
                **self == **other
            }
        }

        impl<$($generics)*> Eq for $ty where T: Eq {}

        impl<$($generics)*, U> PartialEq<[U]> for $ty where T: PartialEq<U> {
            fn eq(&self, other: &[U]) -> bool {
                **self == *other
            }
        }

        impl<$($generics)*, U> PartialEq<&[U]> for $ty where T: PartialEq<U> {
            fn eq(&self, other: &&[U]) -> bool {
                **self == **other
            }
        }

        impl<$($generics)*, U, const N: usize> PartialEq<[U; N]> for $ty where T: PartialEq<U> {
            fn eq(&self, other: &[U; N]) -> bool {
                **self == *other
            }
        }

        impl<$($generics)*, U> PartialEq<alloc::vec::Vec<U>> for $ty where T: PartialEq<U> {
            fn eq(&self, other: &alloc::vec::Vec<U>) -> bool {
                **self == **other
            }
        }

        impl<$($generics)*> PartialOrd for $ty where T: PartialOrd {
            fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> {
                (**self).partial_cmp(other)
            }
        }

        impl<$($generics)*> Ord for $ty where T: Ord {
            fn cmp(&self, other: &Self) -> core::cmp::Ordering {
                (**self).cmp(other)
            }
        }

        impl<$($generics)*> core::hash::Hash for $ty where T: core::hash::Hash {
            fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
                (**self).hash(state);
            }
        }

        impl<$($generics)*, const N: usize> From<[T; N]> for $ty where T: $element {
            fn from(elements: [T; N]) -> Self {
                alloc::vec::Vec::from(elements).into()
            }
        }

        impl<$($generics)*> FromIterator<T> for $ty where T: $element {
            fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
                alloc::vec::Vec::from_iter(elements).into()
            }
        }

        impl<'a, $($generics)*> IntoIterator for &'a $ty {
            type Item = &'a T;
            type IntoIter = core::slice::Iter<'a, T>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.iter()
            }
        }

        impl<'a, $($generics)*> IntoIterator for &'a mut $ty {
            type Item = &'a mut T;
            type IntoIter = core::slice::IterMut<'a, T>;

            fn into_iter(self) -> Self::IntoIter {
                self.iter_mut()
            }
        }
    };
}

pub(super) use slice_traits;
