//! A sorted map in one array.

use super::{Array, Lip, MapKey};
use crate::{
    BadValue, ErrorKind, TypeHash,
    error::Fault,
    load::Loader,
    schema::{Argument, Kind, Type, type_of},
    write::Writer,
};
use alloc::{collections::BTreeMap, vec::Vec};
use core::{borrow::Borrow, fmt, iter::FusedIterator, ops::Index, slice};

#[derive(Clone, PartialEq, Eq, Hash, crate::Lip)]
#[lip(crate = crate)]
#[repr(C)]
pub(super) struct MapEntry<K, V> {
    key: K,
    pub(super) value: V,
}

impl<K, V> MapEntry<K, V> {
    fn pair(&self) -> (&K, &V) {
        (&self.key, &self.value)
    }
}

/// A map that is sorted by key and read by binary search. Collect it, or convert a standard map.
///
/// [`MapKey`] says which types can be keys.
///
/// ```
/// use lip::{Map, Str};
///
/// let prices = Map::from([(Str::from("sword"), 30u32), (Str::from("bread"), 2)]);
/// let loaded = lip::load::<Map<Str, u32>>(lip::to_bytes(&prices)?)?;
/// assert_eq!(loaded.get("sword"), Some(&30));
/// assert_eq!(loaded.keys().next().unwrap(), "bread");
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Map<K, V>(
    /// Invariant: the keys rise strictly.
    Array<MapEntry<K, V>>,
);

/// The entries of a [`Map`], in the order of their keys.
#[must_use]
pub struct MapIter<'a, K, V>(slice::Iter<'a, MapEntry<K, V>>);

impl<'a, K, V> Iterator for MapIter<'a, K, V> {
    type Item = (&'a K, &'a V);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(MapEntry::pair)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<K, V> DoubleEndedIterator for MapIter<'_, K, V> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.next_back().map(MapEntry::pair)
    }
}

impl<K, V> ExactSizeIterator for MapIter<'_, K, V> {}

impl<K, V> FusedIterator for MapIter<'_, K, V> {}

impl<K, V> Clone for MapIter<'_, K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for MapIter<'_, K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

impl<K, V> Map<K, V> {
    /// An empty map.
    #[must_use]
    pub const fn new() -> Self {
        Self(Array::new())
    }

    /// The number of entries.
    #[must_use]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether the map has no entries.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The entries, in the order of their keys.
    pub fn iter(&self) -> MapIter<'_, K, V> {
        MapIter(self.0.iter())
    }

    /// The keys, in order.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &K> + ExactSizeIterator {
        self.0.iter().map(|entry| &entry.key)
    }

    /// The values, in the order of their keys.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + ExactSizeIterator {
        self.0.iter().map(|entry| &entry.value)
    }

    fn search<Q: Ord + ?Sized>(&self, key: &Q) -> Result<usize, usize>
    where
        K: Borrow<Q>,
    {
        self.0.binary_search_by(|entry| entry.key.borrow().cmp(key))
    }

    /// The index of `key` among the sorted entries, which is how a path names the entry:
    /// `map[3].value`.
    pub fn index_of<Q: Ord + ?Sized>(&self, key: &Q) -> Option<usize>
    where
        K: Borrow<Q>,
    {
        self.search(key).ok()
    }

    /// Whether the map has `key`.
    pub fn contains_key<Q: Ord + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).is_ok()
    }

    /// The value of `key`.
    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.index_of(key).map(|index| &self.0[index].value)
    }

    /// The value of `key`.
    pub fn get_mut<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.index_of(key).map(|index| &mut self.0[index].value)
    }

    /// Removes `key` and returns its value. This takes time in proportion to the map's length.
    pub fn remove<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.index_of(key).map(|index| self.0.modify(|entries| entries.remove(index).value))
    }

    /// Sets the value of `key`, and returns the old value. Adding a key takes time in proportion to
    /// the map's length.
    pub fn insert(&mut self, key: K, value: V) -> Option<V>
    where
        K: Ord,
    {
        match self.search(&key) {
            Ok(index) => Some(core::mem::replace(&mut self.0[index].value, value)),
            Err(index) => {
                self.0.modify(|entries| entries.insert(index, MapEntry { key, value }));
                None
            }
        }
    }
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for Map<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

impl<K: Borrow<Q>, V, Q: Ord + ?Sized> Index<&Q> for Map<K, V> {
    type Output = V;

    fn index(&self, key: &Q) -> &V {
        self.get(key).expect("the map has no such key")
    }
}

impl<'a, K, V> IntoIterator for &'a Map<K, V> {
    type Item = (&'a K, &'a V);
    type IntoIter = MapIter<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<K, V> IntoIterator for Map<K, V> {
    type Item = (K, V);
    type IntoIter = alloc::vec::IntoIter<(K, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter().map(|entry| (entry.key, entry.value)).collect::<Vec<_>>().into_iter()
    }
}

impl<K, V> From<BTreeMap<K, V>> for Map<K, V> {
    fn from(sorted: BTreeMap<K, V>) -> Self {
        Self(sorted.into_iter().map(|(key, value)| MapEntry { key, value }).collect())
    }
}

/// Of entries with equal keys, the last is kept.
impl<K: Ord, V> FromIterator<(K, V)> for Map<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        BTreeMap::from_iter(entries).into()
    }
}

impl<K: Ord, V, const N: usize> From<[(K, V); N]> for Map<K, V> {
    fn from(entries: [(K, V); N]) -> Self {
        entries.into_iter().collect()
    }
}

#[cfg(feature = "std")]
impl<K: Ord, V, S> From<std::collections::HashMap<K, V, S>> for Map<K, V> {
    fn from(entries: std::collections::HashMap<K, V, S>) -> Self {
        entries.into_iter().collect()
    }
}

// SAFETY: it is an `Array` of entries, and `__load` checks their order as well.
unsafe impl<K: MapKey, V: Lip> Lip for Map<K, V> {
    const ID: TypeHash = TypeHash::named("Map").with_type(K::ID).with_type(V::ID);
    const TYPE: &'static Type = &Type::new::<Self>(
        "Map",
        &[Argument::Type(type_of::<K>), Argument::Type(type_of::<V>)],
        Kind::Map(type_of::<MapEntry<K, V>>),
    );

    #[inline]
    fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
        if K::__HAS_OWN_ORDER && !this.0.is_sorted_by(|a, b| K::__order(&a.key, &b.key).is_lt()) {
            return Err(writer.fail(Self::TYPE, at, ErrorKind::KeyOrd { ty: K::TYPE }));
        }
        writer.slice(Self::TYPE, at, &this.0, align_of::<MapEntry<K, V>>())
    }

    unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
        // SAFETY: the caller's promise, for a type that is laid out as a `RawSlice`. After that
        // the entries are valid.
        let entries = unsafe {
            loader.slice::<Self, MapEntry<K, V>>(this, align_of::<MapEntry<K, V>>())?;
            &(*this).0
        };
        for (index, [MapEntry { key: a, .. }, MapEntry { key: b, .. }]) in
            entries.array_windows().enumerate()
        {
            // Keys may share their bytes, so a small file could ask for long comparisons.
            loader.count_key_comparison(this, K::__text_len(a).min(K::__text_len(b)))?;
            if K::__order(a, b).is_ge() {
                return Err(loader.fail(this, || BadValue::KeyOrder { index: index + 1 }));
            }
            if K::__HAS_OWN_ORDER && a.cmp(b).is_ge() {
                return Err(loader.fail(this, || ErrorKind::KeyOrd { ty: K::TYPE }));
            }
        }
        Ok(())
    }

    #[inline]
    unsafe fn __shift(this: *mut Self, by: isize) {
        // SAFETY: the caller's promise, through `repr(transparent)`.
        unsafe { Array::<MapEntry<K, V>>::__shift(this.cast(), by) }
    }

    duplicate_by!(|this, copier| Self(copier.slice(&this.0).into()));
}
