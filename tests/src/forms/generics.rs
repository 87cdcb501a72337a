//! Generic and recursive types.

#![allow(missing_docs)]

use lip::{Array, Block, Item, Lip, Map, Opt, Poly, Polymorphic, Ptr, Ref, Runtime};
use std::{fmt::Debug, marker::PhantomData};

#[derive(Debug, PartialEq, Lip)]
#[repr(C)]
pub struct Tree<T> {
    value: T,
    children: Array<Tree<T>>,
}

#[derive(Debug, PartialEq, Lip)]
#[repr(C)]
pub struct Room<T>(T, Array<Door<T>>);

#[derive(Debug, PartialEq, Lip)]
#[repr(u8)]
pub enum Door<T> {
    Shut,
    To(Ptr<Room<T>>),
}

#[derive(Debug, PartialEq, Lip)]
#[repr(C)]
pub struct Grid<T: Copy = f32, const N: usize = 2, const WRAPS: bool = true, const MARK: char = 'x'>(
    [[T; N]; N],
)
where
    T: Debug;

#[derive(Debug, PartialEq, Lip)]
#[repr(C)]
pub struct Alternating<A, B>(A, Opt<Ptr<Alternating<B, A>>>);

pub trait Format {
    type Index;
    type Handle;
}

/// Is no `Lip` type, and cannot even be shared between threads.
#[derive(Debug, PartialEq)]
pub struct Narrow(*const u8);

impl Format for Narrow {
    type Index = u16;
    type Handle = String;
}

#[derive(Debug, Lip)]
#[repr(C)]
pub struct Buffer<F: Format> {
    indices: Array<F::Index>,
    first: Opt<<F as Format>::Index>,
    handle: Runtime<F::Handle>,
}

#[derive(Debug, PartialEq, Lip)]
#[repr(C)]
pub struct Id<T: ?Sized>(u32, PhantomData<fn(&T)>);

/// The macro cannot see that `Id` and `Buffer` need no `T: Lip`.
#[derive(Debug, Lip)]
#[lip(bound = "F::Index: Lip, F::Handle: Send + Sync")]
#[repr(C)]
pub struct Bounded<T, F: Format>(Id<T>, #[allow(dead_code)] Ptr<Indexed<F>>)
where
    F::Index: Debug,
    F::Handle: Debug;

type Indexed<F> = Buffer<F>;

#[derive(Debug, PartialEq, Lip)]
#[repr(C)]
pub struct Library<K, V, I, P>(Map<K, V>, Ref<I>, Block<16, P>);

#[derive(Debug, Lip)]
#[repr(C)]
pub struct Slot<D: ?Sized + 'static>(Opt<Poly<D>>);

/// Passes its parameters on to types that need more of them than `Lip`.
#[derive(Debug, Lip)]
#[repr(C)]
pub struct Outer<D: Polymorphic + ?Sized, I: Item>(Slot<D>, Library<u8, u8, I, u8>);

#[derive(Debug, Default, PartialEq, Lip)]
#[lip(default)]
#[repr(C)]
pub struct Defaulted<T, U>(T, #[lip(default)] U);

pub mod wrapper {
    /// Has the name of the type that it holds.
    #[derive(Debug, PartialEq, lip::Lip)]
    #[lip(name = "Wrapped")]
    #[repr(transparent)]
    pub struct Tree<T>(pub super::Tree<T>);
}

#[cfg(test)]
mod tests {
    use super::{super::assert_survives, *};
    use lip::Str;

    fn name<T: Lip>() -> String {
        T::TYPE.to_string()
    }

    #[test]
    fn a_recursive_generic_type_needs_no_attribute() {
        let leaf = |value: &str| Tree { value: Str::from(value), children: Array::new() };
        let tree = Tree { value: "root".into(), children: [leaf("a"), leaf("b")].into() };
        assert_survives(&wrapper::Tree(tree));
    }

    #[test]
    fn generic_types_may_hold_each_other() {
        let cellar = Ptr::new(Room(2u8, [Door::Shut].into()));
        assert_survives(&Room(1, [Door::To(cellar), Door::Shut].into()));
        assert_survives(&Alternating(1u8, Opt::Some(Ptr::new(Alternating('b', Opt::None)))));
    }

    #[test]
    fn const_arguments_and_defaults_are_in_the_name() {
        assert_survives::<Grid>(&Grid([[1.0, 2.0], [3.0, 4.0]]));
        assert_eq!(name::<Grid>(), "Grid<f32, 2, 1, 120>");
        assert_ne!(<Grid>::ID, Grid::<f32, 2, false>::ID);
    }

    #[test]
    fn only_the_associated_types_that_are_stored_need_to_be_lip() {
        let (indices, first) = ([4, 5].into(), Opt::Some(4));
        let buffer = Buffer::<Narrow> { indices, first, handle: Runtime::new() };
        let loaded = lip::load::<Buffer<Narrow>>(lip::to_bytes(&buffer).unwrap()).unwrap();
        assert_eq!((&*loaded.indices, loaded.first), (&[4, 5][..], Opt::Some(4)));
    }

    #[test]
    fn a_parameter_that_is_only_a_marker_can_be_any_type() {
        assert_survives(&Id::<Narrow>(7, PhantomData));
        assert_eq!(Id::<str>::ID, Id::<Narrow>::ID);
    }

    #[test]
    fn given_bounds_replace_the_inferred_ones() {
        assert_eq!(name::<Bounded<Narrow, Narrow>>(), "Bounded<u16>");
    }

    #[test]
    fn each_member_type_gets_the_bound_that_it_needs() {
        #[lip::poly]
        trait Part {}

        let texture = Ref::<Block<4>>::named("stone");
        assert_survives(&Library([(1u8, 'a')].into(), texture, [0.5f32].into()));
        assert_eq!(name::<Outer<dyn Part, Block<4>>>(), "Outer<dyn Part, Block<4, u8>>");
    }

    #[test]
    fn a_generic_type_may_have_defaults() {
        let lip::schema::Kind::Struct(it) = Defaulted::<u8, Str>::TYPE.kind() else { panic!() };
        let [first, second] = [0, 1].map(|i| it.members()[i].default_value().unwrap());
        assert_eq!((first.downcast_ref(), second.downcast_ref()), (Some(&0u8), Some(&Str::new())));
    }
}
