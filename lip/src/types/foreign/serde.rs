//! Member types in serde's data model, each as its standard counterpart.

use crate::{
    Array, Block, FileRef, Item, ItemId, Map, Opt, Padding, Path, Poly, Polymorphic, Ptr, Ref,
    Runtime, SoftRef, Str, TypeHash, Weak, WeakArray, authoring, types::file_ref::LipFile,
    value::spelling,
};
use alloc::{
    collections::BTreeMap,
    string::{String, ToString},
    vec::Vec,
};
use core::{fmt, marker::PhantomData};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, Error as _, SeqAccess, Visitor},
    ser::Error as _,
};

macro_rules! serialize {
    ($([$($generics:tt)*] $ty:ty, |$this:pat_param, $out:ident| $how:expr;)*) => {$(
        impl<$($generics)*> Serialize for $ty {
            fn serialize<S: Serializer>(&self, $out: S) -> Result<S::Ok, S::Error> {
                let $this = self;
                $how
            }
        }
    )*};
}

macro_rules! deserialize {
    ($de:lifetime: $([$($generics:tt)*] $ty:ty, |$value:tt: $from:ty| $how:expr;)*) => {$(
        impl<$de, $($generics)*> Deserialize<$de> for $ty {
            fn deserialize<D: Deserializer<$de>>(input: D) -> Result<Self, D::Error> {
                let $value = <$from>::deserialize(input)?;
                let result: Result<Self, String> = $how;
                result.map_err(D::Error::custom)
            }
        }
    )*};
}

serialize! {
    [] Str, |this, out| out.serialize_str(this);
    [T: Serialize] Ptr<T>, |this, out| T::serialize(this, out);
    [D: Serialize + ?Sized] Poly<D>, |this, out| D::serialize(this, out);
    [T: Serialize] Array<T>, |this, out| out.collect_seq(this);
    [const ALIGN: usize, T: Serialize] Block<ALIGN, T>, |this, out| out.collect_seq(this);
    [T: Serialize] Opt<T>, |this, out| this.as_ref().serialize(out);
    [K: Serialize, V: Serialize] Map<K, V>, |this, out| out.collect_map(this);
    [] ItemId, |this, out| [this.ty.get(), this.crc, this.fnv].serialize(out);
    [T] Ref<T>, |this, out| this.id().serialize(out);
    [T] SoftRef<T>, |this, out| this.id().serialize(out);
    [] FileRef, |this, out| this.id().serialize(out);
    [] Path, |this, out| out.collect_str(this);
    [T] Weak<T>, |this, out| link(this.is_null(), this.path(), out);
    [T] WeakArray<T>, |this, out| link(this.is_null(), this.path(), out);
    [T] Runtime<T>, |_, out| out.serialize_unit();
    [const N: usize, const N32: usize] Padding<N, N32>, |_, out| out.serialize_unit();
}

deserialize! { 'de:
    [] Str, |text: String| Ok(text.into());
    [T: Deserialize<'de>] Ptr<T>, |value: T| Ok(Self::new(value));
    [T: Deserialize<'de>] Array<T>, |elements: Vec<T>| Ok(elements.into());
    [const ALIGN: usize, T: Deserialize<'de> + Copy] Block<ALIGN, T>,
        |elements: Vec<T>| Ok(elements.into());
    [T: Deserialize<'de>] Opt<T>, |value: Option<T>| Ok(value.into());
    [K: Deserialize<'de> + Ord, V: Deserialize<'de>] Map<K, V>,
        |entries: BTreeMap<K, V>| Ok(entries.into());
    [] ItemId, |[ty, crc, fnv]: [u32; 3]| Ok(Self { ty: TypeHash(ty), crc, fnv });
    [] FileRef, |reference: Ref<LipFile>| Ok(Self(reference.into()));
    [T: Item] SoftRef<T>, |reference: Ref<T>| Ok(reference.into());
    [] Path, |text: String| text.parse().map_err(|error: crate::Error| error.to_string());
    [T] Weak<T>, |path: Option<Path>| Ok(path.map_or(Self::NULL, Self::to));
    [T] WeakArray<T>, |path: Option<Path>| Ok(path.map_or(Self::NULL, Self::to));
    [T] Runtime<T>, |(): ()| Ok(Self::new());
    [const N: usize, const N32: usize] Padding<N, N32>, |(): ()| Ok(Self::new());
}

/// Reads the implementor's name as that of a variant, and its members by their descriptions. So an
/// implementor needs no `Deserialize`, and has its `#[lip]` names, aliases and defaults.
impl<'de, D: Polymorphic + ?Sized> Deserialize<'de> for Poly<D> {
    fn deserialize<I: Deserializer<'de>>(input: I) -> Result<Self, I::Error> {
        authoring::deserialize(input)?.map_err(I::Error::custom)
    }
}

/// Reads a name, the three numbers of an id, or for a null reference nothing.
impl<'de, T: Item> Deserialize<'de> for Ref<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        if input.is_human_readable() {
            input.deserialize_any(RefVisitor(PhantomData))
        } else {
            input.deserialize_tuple(3, RefVisitor(PhantomData))
        }
    }
}

struct RefVisitor<T>(PhantomData<T>);

impl<T: Item> RefVisitor<T> {
    fn of_id<E: de::Error>(id: ItemId) -> Result<Ref<T>, E> {
        Ref::from_id(id)
            .ok_or_else(|| E::custom(format_args!("{id} is not the id of a `{}`", T::TYPE)))
    }
}

impl<'de, T: Item> Visitor<'de> for RefVisitor<T> {
    type Value = Ref<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the name of a `{}` (put ./ before a name that looks like a value)", T::TYPE)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Ref<T>, E> {
        match spelling::item_id(T::ID, text) {
            _ if text.is_empty() => Ok(Ref::NULL),
            (_, true) => Ok(Ref::named(text)),
            (id, false) => Self::of_id(id),
        }
    }

    /// CSV gives a name of digits as a number.
    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Ref<T>, E> {
        Ok(Ref::named(&number.to_string()))
    }

    fn visit_unit<E>(self) -> Result<Ref<T>, E> {
        Ok(Ref::NULL)
    }

    fn visit_none<E>(self) -> Result<Ref<T>, E> {
        Ok(Ref::NULL)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Ref<T>, A::Error> {
        Self::of_id(id_of_list(list)?)
    }
}

/// Reads an id as it is serialized.
pub(crate) fn id_of_list<'de, A: SeqAccess<'de>>(list: A) -> Result<ItemId, A::Error> {
    ItemId::deserialize(de::value::SeqAccessDeserializer::new(list))
}

fn link<S: Serializer>(null: bool, path: Option<&Path>, out: S) -> Result<S::Ok, S::Error> {
    if path.is_none() && !null {
        return Err(S::Error::custom(
            "a loaded or detached weak pointer has no path: serialize `lip::to_authored(&item)`",
        ));
    }
    path.serialize(out)
}
