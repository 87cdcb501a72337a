//! Migrates random values across a family of changed types, and compares each with a plain model.

use fastrand::Rng;
use lip::{
    Array, ErrorKind, Lip, Map, MapKey, Opt, Poly, Ptr, Str,
    schema::Schema,
    value::{Migration, UnitReader},
};
use std::{collections::BTreeMap, fmt::Debug, num::NonZero, sync::Arc};

trait Random {
    fn random(rng: &mut Rng) -> Self;
}

/// What the manual says that an `Old` becomes.
trait From<Old>: Sized {
    /// `None` if it has no place. `lost` is set if only a part of it has none.
    fn fit(old: &Old, lost: &mut bool) -> Option<Self>;

    /// What a member of this type is without a default.
    fn zero() -> Option<Self> {
        None
    }
}

fn fit_or<New: From<Old>, Old>(old: &Old, lost: &mut bool, other: Option<New>) -> Option<New> {
    let new = New::fit(old, lost);
    *lost |= new.is_none();
    new.or(other)
}

#[derive(Lip, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
enum Ware {
    Wood,
    Flax,
    Iron,
}

#[derive(Lip, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(i16)]
enum Renamed {
    Iron = -4,
    #[default]
    #[lip(alias = "Wood")]
    Timber,
    Wool,
    Flax,
}

#[derive(Lip, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
enum Fewer {
    Iron,
    #[default]
    Wood,
}

#[derive(Lip, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
enum Merged {
    #[default]
    Iron,
    #[lip(alias = "Wood", alias = "Flax")]
    Plant,
}

#[derive(Lip, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
struct Count(NonZero<u8>);

impl Default for Count {
    fn default() -> Self {
        Self(NonZero::new(9).unwrap())
    }
}

#[derive(Lip, Debug)]
#[repr(u8)]
enum Order<W> {
    Rest,
    Fetch { ware: W, count: u16 },
}

#[derive(Lip, Debug, Default)]
#[repr(u8)]
enum ShortOrder {
    #[default]
    Rest,
    Fetch {
        ware: Fewer,
        count: u8,
    },
}

#[lip::poly]
trait Buff: Debug {}
#[lip::poly]
trait Boon: Debug {}

#[derive(Lip, Debug)]
#[repr(C)]
struct Frenzy(u8);
#[derive(Lip, Debug)]
#[repr(C)]
struct Fleet(u8);

#[lip::poly]
impl Buff for Frenzy {}
#[lip::poly]
impl Buff for Fleet {}
#[lip::poly]
impl Boon for Fleet {}

#[derive(Lip, Debug)]
#[repr(C)]
struct Blessing(Poly<dyn Boon>);

impl Default for Blessing {
    fn default() -> Self {
        Self(Poly::new(Fleet(99)))
    }
}

#[derive(Lip, Debug)]
#[repr(C)]
struct Stack<T> {
    count: u8,
    of: T,
}

#[derive(Lip, Debug)]
#[repr(C)]
struct Slot<T> {
    #[lip(default)]
    held: T,
}

/// The old form of a `Slot`, whose types need have no default.
#[derive(Lip, Debug)]
#[repr(C)]
struct OldSlot<T> {
    held: T,
}

macro_rules! random {
    ($([$($generics:tt)*] $ty:ty, |$rng:ident| $value:expr;)*) => {$(
        impl<$($generics)*> Random for $ty {
            fn random($rng: &mut Rng) -> Self { $value }
        }
    )*};
}

random! {
    [] u16, |rng| [0, 1, 7, 255, 256, 60_000][rng.usize(..6)];
    [] Str, |rng| ["", "ash", "12"][rng.usize(..3)].into();
    [] Ware, |rng| rng.choice([Ware::Wood, Ware::Flax, Ware::Iron]).unwrap();
    [] Order<Ware>, |rng| match rng.u8(..3) {
        0 => Order::Rest,
        _ => Order::Fetch { ware: Random::random(rng), count: Random::random(rng) },
    };
    [] Poly<dyn Buff>, |rng| if rng.bool() { Poly::new(Frenzy(rng.u8(..))) } else { Poly::new(Fleet(rng.u8(..))) };
    [T: Random] Array<T>, |rng| (0..rng.u8(..4)).map(|_| T::random(rng)).collect();
    [T: Random] Opt<T>, |rng| rng.bool().then(|| T::random(rng)).into();
    [T: Random] Ptr<T>, |rng| Ptr::new(T::random(rng));
    [T: Random] [T; 2], |rng| [T::random(rng), T::random(rng)];
    [T: Random] Stack<T>, |rng| Stack { count: rng.u8(..), of: T::random(rng) };
    [T: Random] OldSlot<T>, |rng| OldSlot { held: T::random(rng) };
    [K: Random + Ord, V: Random] Map<K, V>, |rng| (0..rng.u8(..4)).map(|_| (K::random(rng), V::random(rng))).collect();
}

macro_rules! model {
    ($([$($generics:tt)*] $was:ty => $is:ty, zero $zero:expr, |$old:pat_param, $lost:pat_param| $fit:expr;)*) => {$(
        impl<$($generics)*> From<$was> for $is {
            fn fit($old: &$was, $lost: &mut bool) -> Option<Self> { $fit }
            fn zero() -> Option<Self> { $zero }
        }
    )*};
}

model! {
    [] u16 => u16, zero Some(0), |old, _| Some(*old);
    [] u16 => i64, zero Some(0), |old, _| Some((*old).into());
    [] u16 => u8, zero Some(0), |old, lost| Some(u8::try_from(*old).inspect_err(|_| *lost = true).unwrap_or(255));
    [] u16 => Count, zero None, |old, lost| NonZero::new(u8::fit(old, lost)?).map(Count);
    [] Str => u32, zero Some(0), |_, _| None;
    [] Ware => Renamed, zero None, |old, _| Some(match old {
        Ware::Wood => Renamed::Timber, Ware::Flax => Renamed::Flax, Ware::Iron => Renamed::Iron,
    });
    [] Ware => Fewer, zero None, |old, _| match old {
        Ware::Wood => Some(Fewer::Wood), Ware::Flax => None, Ware::Iron => Some(Fewer::Iron),
    };
    [] Ware => Merged, zero None, |old, _| Some(if *old == Ware::Iron { Merged::Iron } else { Merged::Plant });
    [] Order<Ware> => ShortOrder, zero None, |old, lost| Some(match old {
        Order::Rest => ShortOrder::Rest,
        Order::Fetch { ware, count } => ShortOrder::Fetch { ware: Fewer::fit(ware, lost)?, count: u8::fit(count, lost)? },
    });
    [] Poly<dyn Buff> => Blessing, zero None, |old, _| Some(Blessing(Poly::new(Fleet(old.downcast_ref::<Fleet>()?.0))));
    [O, N: From<O>] Array<O> => Array<N>, zero Some(Array::new()),
        |old, lost| Some(old.iter().filter_map(|it| fit_or(it, lost, None)).collect());
    [O, N: From<O>] Opt<O> => Opt<N>, zero Some(Opt::None),
        |old, lost| Some(old.as_ref().and_then(|it| fit_or(it, lost, None)).into());
    [O, N: From<O>] Ptr<O> => Ptr<N>, zero N::zero().map(Ptr::new), |old, lost| N::fit(old, lost).map(Ptr::new);
    [O, N: From<O>] [O; 2] => [N; 2], zero Some([N::zero()?, N::zero()?]),
        |[a, b], lost| Some([fit_or(a, lost, N::zero())?, fit_or(b, lost, N::zero())?]);
    [O, N: From<O>] Stack<O> => Stack<N>, zero N::zero().map(|of| Stack { count: 0, of }),
        |old, lost| Some(Stack { count: old.count, of: fit_or(&old.of, lost, N::zero())? });
    [O, N: From<O> + Default] OldSlot<O> => Slot<N>, zero Some(Slot { held: N::default() }),
        |old, lost| Some(Slot { held: fit_or(&old.held, lost, Some(N::default()))? });
    [OK, OV, K: From<OK> + Ord, V: From<OV>] Map<OK, OV> => Map<K, V>, zero Some(Map::new()), |old, lost| {
        let mut new = BTreeMap::new();
        for (key, value) in old {
            let mut key_changes = false;
            let key = K::fit(key, &mut key_changes).filter(|key| !key_changes && !new.contains_key(key));
            match key.zip(V::fit(value, lost)) {
                Some((key, value)) => _ = new.insert(key, value),
                None => *lost = true,
            }
        }
        Some(new.into())
    };
}

/// How many values have migrated whole, with a loss, and not at all.
type Outcomes = [usize; 3];

fn check<Old: Lip + Random + Debug, New: Lip + From<Old> + Debug>(outcomes: &mut Outcomes) {
    let schema = Arc::new(Schema::of::<Stack<New>>().unwrap());
    let seeds = std::env::var("LIP_MODEL_SEEDS").map_or(12, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let (old, mut lost) = (Stack::<Old>::random(&mut Rng::with_seed(seed)), false);
        let expected = Stack::<New>::fit(&old, &mut lost).map(|it| format!("{it:?}"));
        let bytes = lip::to_bytes_with_schema(&old).unwrap();
        let case = format!("seed {seed}: {old:?} as a {}", New::TYPE);
        let migrate = |mut migration: Migration| {
            let new = migration.load::<Stack<New>>(&mut UnitReader::from_bytes(&*bytes).unwrap());
            new.map(|new| (format!("{new:?}"), !migration.losses().is_empty()))
        };
        let refusal = |error: lip::Error| {
            let member = error.path().map(ToString::to_string).unwrap_or_default();
            assert!(error.is_outdated() && member.starts_with("of"), "{case}: {error}");
            error
        };

        match migrate(Migration::to(schema.clone())).map_err(refusal) {
            Ok((new, _)) => assert_eq!((Some(new), false), (expected.clone(), lost), "{case}"),
            Err(error) => {
                assert!(lost && matches!(error.kind(), ErrorKind::Loss { .. }), "{case}: {error}")
            }
        }
        match migrate(Migration::to(schema.clone()).allow_loss()).map_err(refusal) {
            Ok((new, is_listed)) => {
                assert_eq!((Some(new), is_listed), (expected.clone(), lost), "{case}")
            }
            Err(error) => {
                assert_eq!(expected, None, "{case}: {error}");
                assert!(matches!(error.kind(), ErrorKind::NoDefault { .. }), "{case}: {error}");
            }
        }
        outcomes[usize::from(lost) + usize::from(expected.is_none())] += 1;
    }
}

fn check_as_values<O: Lip + Random + Debug, N: Lip + From<O> + Debug + Default>(
    outcomes: &mut Outcomes,
) {
    check::<O, N>(outcomes);
    check::<Opt<Ptr<O>>, Opt<Ptr<N>>>(outcomes);
    check::<Array<Stack<O>>, Array<Stack<N>>>(outcomes);
    check::<Array<[O; 2]>, Array<[N; 2]>>(outcomes);
    check::<Map<u16, Array<O>>, Map<u16, Array<N>>>(outcomes);
    check::<Map<u16, Ptr<O>>, Map<u8, Ptr<N>>>(outcomes);
    check::<[OldSlot<O>; 2], [Slot<N>; 2]>(outcomes);
}

fn check_as_keys<O: MapKey + Random + Debug, N: MapKey + From<O> + Debug + Default>(
    outcomes: &mut Outcomes,
) {
    check_as_values::<O, N>(outcomes);
    check::<Map<O, u16>, Map<N, u16>>(outcomes);
    check::<Map<[O; 2], O>, Map<[N; 2], N>>(outcomes);
}

#[test]
fn each_value_migrates_as_the_model_says_or_is_refused_by_name() {
    let outcomes = &mut Outcomes::default();
    check_as_keys::<u16, i64>(outcomes);
    check_as_keys::<u16, u8>(outcomes);
    check_as_keys::<u16, Count>(outcomes);
    check_as_keys::<Str, u32>(outcomes);
    check_as_keys::<Ware, Renamed>(outcomes);
    check_as_keys::<Ware, Fewer>(outcomes);
    check_as_keys::<Ware, Merged>(outcomes);
    check_as_values::<Order<Ware>, ShortOrder>(outcomes);
    check_as_values::<Poly<dyn Buff>, Blessing>(outcomes);
    assert!(outcomes.iter().all(|&count| count >= 5), "{outcomes:?}");
}
