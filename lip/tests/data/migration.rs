//! Loading what was written for older types.

use lip::{
    Array, Block, ErrorKind, Lip, Loaded, Map, Opt, Padding, Poly, Ptr, Ref, SoftRef, Storage, Str,
    Target, UnitWriter, Weak, WeakArray, path,
    schema::Schema,
    value::{Migration, UnitReader},
};
use std::num::NonZero;

fn migrated<New: Lip>(old: &impl Lip) -> Result<Loaded<New>, lip::Error> {
    lip::migrate(&lip::to_bytes_with_schema(old).unwrap())
}

/// Each test's types have names of their own, and both versions of a root share one.
macro_rules! versions {
    ($name:literal: $($old:ident: $was:ty),* => $($(#[$option:meta])* $new:ident: $is:ty),*) => {
        #[derive(Lip)]
        #[lip(name = $name)]
        #[repr(C)]
        struct Old { $($old: $was),* }

        #[derive(Lip, Debug)]
        #[lip(name = $name)]
        #[repr(C)]
        struct New { $($(#[$option])* $new: $is),* }
    };
}

fn lossy<New: Lip>(old: &impl Lip) -> (Loaded<New>, Vec<String>) {
    let mut migration = Migration::to(Schema::of::<New>().unwrap()).allow_loss();
    let unit = lip::to_bytes_with_schema(old).unwrap();
    let new = migration.load(&mut UnitReader::from_bytes(&*unit).unwrap()).unwrap();
    (new, migration.losses().iter().map(ToString::to_string).collect())
}

#[test]
fn members_are_matched_by_name_or_alias_and_new_ones_get_defaults() {
    versions!("Hero": name: Str, gap: Padding<3>, gold: u16 =>
        gold: u16,
        #[lip(alias = "label", alias = "name")] title: Str,
        #[lip(default = "Wren")] pet: Str,
        #[lip(default = [1, 2].into())] keys: Array<u64>,
        quest: Opt<Ptr<u8>>,
        place: [f32; 2]);
    let new = migrated::<New>(&Old { name: "Ash".into(), gap: Padding::new(), gold: 9 }).unwrap();
    let expected = r#"New { gold: 9, title: "Ash", pet: "Wren", keys: [1, 2], quest: None, place: [0.0, 0.0] }"#;
    assert_eq!(format!("{new:?}"), expected);
}

#[test]
fn numbers_change_type_while_they_keep_their_value() {
    versions!("Numbers": a: i8, b: u32, c: f32, d: u64, e: f64, f: u8, g: f32, h: Block<16, u16> =>
        a: i64, b: f64, c: f64, d: u8, e: i32, f: NonZero<u16>, g: f64, h: Array<u32>);
    let old = Old {
        a: -5,
        b: u32::MAX,
        c: 0.1,
        d: 255,
        e: -3.0,
        f: 7,
        g: f32::NAN,
        h: [1, 65535].into(),
    };
    let new = migrated::<New>(&old).unwrap();
    assert_eq!((new.a, new.b, new.c, new.d, new.e), (-5, 4_294_967_295.0, 0.1f32.into(), 255, -3));
    assert!(new.f.get() == 7 && new.g.is_nan() && new.h[..] == [1, 65535]);
}

#[test]
fn a_loss_is_refused_unless_it_is_allowed_and_then_it_is_reported() {
    versions!("Lossy": counts: Array<i32>, big: u64, error: f64, note: Str, few: [u8; 3], some: Opt<u8>, gone: bool =>
        counts: Array<u8>, big: f64, error: f32, #[lip(default = 4)] note: u8, few: [u8; 2], some: u8);
    let old = Old {
        counts: [1, 300, -2].into(),
        big: u64::MAX,
        error: 0.1,
        note: "x".into(),
        few: [1, 2, 3],
        some: None.into(),
        gone: true,
    };
    assert_eq!(
        migrated::<New>(&old).unwrap_err().to_string(),
        "Lossy: data would be lost: the member `gone` is gone\n  \
         give what was renamed an `#[lip(alias = \"...\")]`, or allow the loss"
    );
    let (new, losses) = lossy::<New>(&old);
    assert_eq!((&new.counts[..], new.error, new.note, new.few), (&[1, 255, 0][..], 0.1, 4, [1, 2]));
    assert_eq!(
        losses,
        [
            "Lossy.gone: the member `gone` is gone",
            "Lossy.counts[]: 300 does not fit a `u8` (2 values)",
            "Lossy.big: 18446744073709551615 does not fit a `f64`",
            "Lossy.error: 0.1 does not fit a `f32`",
            "Lossy.note: a `Str` cannot become a `u8`",
            "Lossy.few: 3 elements do not fit a `[u8; 2]`",
            "Lossy.some: `None` cannot become a `u8`",
        ]
    );
}

#[test]
fn containers_may_change_around_a_value() {
    #[derive(Lip, Debug)]
    #[repr(transparent)]
    struct Metres(f32);

    versions!("Wrapped": a: u8, b: Ptr<Str>, c: [u8; 2], d: Opt<u8>, e: f32, f: Metres, g: Map<i8, u8>, h: [u8; 1] =>
        a: Opt<Ptr<u16>>, b: Str, c: Array<u8>, d: u8, e: Metres, f: f32, g: Map<i64, u16>, h: [u8; 3]);
    let (b, g) = (Ptr::new("b".into()), Map::from_iter([(-1, 1), (2, 3)]));
    let old = Old { a: 1, b, c: [2, 3], d: Some(4).into(), e: 5.0, f: Metres(6.0), g, h: [7] };
    assert_eq!(
        format!("{:?}", migrated::<New>(&old).unwrap()),
        r#"New { a: Some(1), b: "b", c: [2, 3], d: 4, e: Metres(5.0), f: 6.0, g: {-1: 1, 2: 3}, h: [7, 0, 0] }"#
    );
}

#[test]
fn variants_and_flags_are_matched_by_name() {
    #[derive(Lip)]
    #[repr(u8)]
    enum Was {
        Idle,
        Walk { speed: u8 },
        Fly,
    }
    #[derive(Lip, Debug, PartialEq)]
    #[repr(C, i32)]
    enum Is {
        #[lip(alias = "Walk")]
        Move {
            to: u8,
            speed: u16,
        } = -4,
        Idle,
    }
    #[derive(Lip)]
    #[lip(flags(WET, HOT))]
    #[repr(transparent)]
    struct Before(u8);
    impl Before {
        const WET: Self = Self(1);
        const HOT: Self = Self(2);
    }
    #[derive(Lip, Debug)]
    #[lip(flags(WET))]
    #[repr(transparent)]
    struct After(u32);
    impl After {
        const WET: Self = Self(256);
    }
    versions!("Moods": all: Array<Was>, one: Was, flags: Before =>
        all: Array<Is>, #[lip(default = Is::Idle)] one: Is, flags: After);

    let all = || [Was::Walk { speed: 3 }, Was::Idle].into();
    let new = migrated::<New>(&Old { all: all(), one: Was::Idle, flags: Before(1) }).unwrap();
    assert_eq!((&new.all[..], new.flags.0), (&[Is::Move { to: 0, speed: 3 }, Is::Idle][..], 256));
    let (new, losses) = lossy::<New>(&Old { all: all(), one: Was::Fly, flags: Before(3) });
    assert_eq!((&new.one, new.flags.0), (&Is::Idle, 256));
    assert_eq!(
        losses,
        ["Moods.one: `Is` has no variant `Fly`", "Moods.flags: there is no flag `HOT`"]
    );
}

#[test]
fn a_new_member_whose_type_has_no_zero_needs_a_default() {
    versions!("Needy": a: u8 => a: u8, b: NonZero<u8>);
    let error = migrated::<New>(&Old { a: 1 }).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::NoDefault { .. }));
    assert_eq!(error.path().unwrap().to_string(), "b");
}

#[test]
fn weak_pointers_keep_their_targets_through_renames_and_widening() {
    versions!("Linked": steps: Array<u16>, spare: u16, now: Weak<u16>, some: WeakArray<u16>, other: Weak<u16> =>
        now: Weak<u64>, some: WeakArray<u64>, other: Weak<u64>, #[lip(alias = "steps")] stages: Array<u64>);
    let old = Old {
        steps: [5, 6, 7, 8].into(),
        spare: 1,
        now: path!(Old, steps[3]).into(),
        some: path!(Old, steps[1..3]).into(),
        other: path!(Old, spare).into(),
    };
    let (new, losses) = lossy::<New>(&old);
    assert_eq!(
        (new.now.get(), new.some.get(), new.other.get()),
        (Some(&8), Some(&[6, 7][..]), None)
    );
    assert_eq!(losses[1], "Linked.other: cannot point at `spare`: the target would be gone");
}

#[lip::poly]
trait Spell {}

#[derive(Lip)]
#[repr(C)]
struct Spark(u8);

#[derive(Lip)]
#[lip(alias = "Spark")]
#[repr(C)]
struct Bolt(u32);

#[lip::poly]
impl Spell for Spark {}

#[lip::poly]
trait Charm {
    fn cost(&self) -> u32;
}

#[lip::poly]
impl Charm for Bolt {
    fn cost(&self) -> u32 {
        self.0
    }
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Scroll {
    spell: Poly<dyn Spell>,
    next: Ref<Scroll>,
}

#[derive(Lip)]
#[lip(item, alias = "Scroll")]
#[repr(C)]
struct Tome {
    spell: Poly<dyn Charm>,
    next: SoftRef<Tome>,
}

#[test]
fn a_unit_of_another_target_migrates_with_its_renamed_types_and_references() {
    let mut old = UnitWriter::new(Target::BE32);
    old.add("a", &Scroll { spell: Poly::new(Spark(9)), next: Ref::named("a") }).unwrap();
    old.add("dust", &Block::<16, u8>::from([1])).unwrap();
    let mut old = UnitReader::from_bytes(old.into_bytes().unwrap()).unwrap();
    let mut attempt = |mut migration: Migration| {
        let mut new = UnitWriter::like(old.head(), Target::HOST);
        old.copy_to(&mut new, |item| migration.item(item)).and_then(|()| new.into_bytes())
    };
    let migration = || Migration::to(Schema::of::<Tome>().unwrap());
    assert_eq!(attempt(migration()).unwrap_err().item_name(), Some("dust"));

    let mut storage = Storage::with_capacity(1 << 16);
    storage.load_bytes(&attempt(migration().allow_loss()).unwrap()).unwrap();
    let tome: &Tome = storage.get(Ref::named("a")).unwrap();
    assert_eq!((tome.spell.cost(), tome.next), (9, SoftRef::named("a")));
}

#[test]
fn an_alias_holds_while_the_old_type_is_still_in_use() {
    #[derive(Lip)]
    #[lip(item)]
    #[repr(C)]
    struct Raft(u8);

    #[derive(Lip)]
    #[lip(alias = "Raft")]
    #[repr(C)]
    struct Ship(u16, Ref<Raft>);

    assert_eq!(migrated::<Ship>(&Raft(9)).unwrap().0, 9);
}

#[test]
fn what_cannot_be_migrated_says_why() {
    versions!("Bare": a: u8 => a: u16);
    let error = lip::migrate::<New>(&lip::to_bytes(&Old { a: 1 }).unwrap()).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::NoSchema));
    let message = migrated::<New>(&7u8).unwrap_err().to_string();
    assert!(message.starts_with("expected a `Bare`, found a `u8`\n") && message.contains("alias"));
}

#[test]
fn a_type_that_gives_all_its_defaults_may_have_padding_and_runtime_slots() {
    #[derive(Lip)]
    #[lip(default)]
    #[repr(C)]
    struct Lamp {
        watts: u8,
        gap: Padding<1>,
        light: lip::Runtime<u8>,
        label: Str,
    }
    impl Default for Lamp {
        fn default() -> Self {
            Self { watts: 60, gap: Padding::new(), light: lip::Runtime::new(), label: "on".into() }
        }
    }
    #[derive(Lip)]
    #[lip(name = "Lamp")]
    #[repr(C)]
    struct Older {
        gap: Padding<1>,
        label: Str,
    }

    let lamp = migrated::<Lamp>(&Older { gap: Padding::new(), label: "off".into() }).unwrap();
    assert_eq!((lamp.watts, &*lamp.label), (60, "off"));
}

#[test]
fn the_losses_of_a_recursive_type_are_listed_up_to_a_limit() {
    versions!("Fork": left: Opt<Ptr<Old>>, right: Opt<Ptr<Old>>, gone: u8 => left: Opt<Ptr<New>>, right: Opt<Ptr<New>>);
    fn tree(depth: u8) -> Old {
        let child = || depth.checked_sub(1).map(|depth| Ptr::new(tree(depth))).into();
        Old { left: child(), right: child(), gone: 1 }
    }
    let (_, losses) = lossy::<New>(&tree(8));
    assert_eq!(losses.len(), lip::limits::MAX_LISTED_LOSSES + 1);
    assert_eq!(losses.last().unwrap(), "(other members): not listed (255 values)");
}

#[test]
fn a_saved_file_migrates_and_its_errors_say_what_kind_of_trouble_it_is() {
    #[derive(Lip)]
    #[repr(C)]
    struct Slot(u16);
    #[derive(Lip, Debug)]
    #[lip(alias = "Slot")]
    #[repr(C)]
    struct Save(u64);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slot.sav");
    let trouble = |error: lip::Error| {
        assert_eq!(error.file(), path.to_str());
        [error.is_not_found(), error.is_outdated(), error.is_damaged()]
    };
    assert_eq!(trouble(lip::migrate_file::<Save>(&path).unwrap_err()), [true, false, false]);
    lip::save_file(&path, &Slot(7)).unwrap();
    assert_eq!(trouble(lip::load_file::<Save>(&path).unwrap_err()), [false, true, false]);
    assert_eq!(lip::migrate_file::<Save>(&path).unwrap().0, 7);
    std::fs::write(&path, &std::fs::read(&path).unwrap()[..40]).unwrap();
    assert_eq!(trouble(lip::migrate_file::<Save>(&path).unwrap_err()), [false, false, true]);

    let error = lip::save_file(folder.path().join("absent/slot.sav"), &Slot(7)).unwrap_err();
    assert!(error.to_string().ends_with("slot.sav: its folder does not exist"), "{error}");
}
