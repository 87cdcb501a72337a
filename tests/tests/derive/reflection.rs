//! What a description tells editors.

use crate::{members, reloaded};
use lip::{
    Array, Item, Lip, MemoryClass, Str,
    schema::{CustomFlag, Kind, Member},
};

const FAR: u16 = 500;

/// A source of light.
///
///     indented
#[derive(Lip)]
#[repr(C)]
struct Lamp {
    /// In lumens.
    #[lip(exposed, range = 0.5..=8.0, default = 1.5)]
    power: f32,
    #[lip(read_only, name = "label", default = "lamp")]
    title: Str,
    #[lip(range = ..=FAR, custom(color, units = "m"), custom(step = -2, snaps = true))]
    reach: u16,
    #[lip(range = -5_000_000_000.., default)]
    offset: i64,
}

fn each<T>(read: impl Fn(&Member) -> T) -> Vec<T> {
    members::<Lamp>().iter().map(read).collect()
}

#[test]
fn members_have_their_names_types_and_doc_comments() {
    assert_eq!(Lamp::TYPE.doc(), "A source of light.\n\n    indented");
    assert_eq!(each(Member::name), ["power", "label", "reach", "offset"]);
    assert_eq!(each(|it| it.ty().to_string()), ["f32", "Str", "u16", "i64"]);
    assert_eq!(each(Member::doc), ["In lumens.", "", "", ""]);
}

#[test]
fn members_have_their_flags_for_editors() {
    assert_eq!(each(Member::is_exposed), [true, false, false, false]);
    assert_eq!(each(Member::is_read_only), [false, true, false, false]);
    let (least, most) = (f64::NEG_INFINITY, f64::INFINITY);
    assert_eq!(
        each(Member::range),
        [Some(0.5..=8.0), None, Some(least..=500.0), Some(-5e9..=most)]
    );
    let custom =
        [("color", None), ("units", Some("m")), ("step", Some("-2")), ("snaps", Some("true"))];
    let custom = custom.map(|(name, value)| CustomFlag { name, value });
    assert_eq!(each(Member::custom_flags), [&[][..], &[], &custom, &[]]);
}

#[test]
fn a_default_is_given_as_its_type_or_as_bytes() {
    let [Some(power), Some(title), None, Some(offset)] = &each(Member::default_value)[..] else {
        panic!("the wrong members have defaults")
    };
    assert_eq!((power.downcast_ref(), power.downcast_ref::<u32>()), (Some(&1.5f32), None));
    assert_eq!(offset.downcast_ref(), Some(&0i64));
    assert_eq!(*lip::load::<Str>(title.to_bytes().unwrap()).unwrap(), "lamp");
}

#[test]
fn a_members_own_default_comes_before_that_of_its_struct() {
    #[derive(Lip)]
    #[lip(default)]
    #[repr(C)]
    struct Fog(Array<u8>, #[lip(default = 2)] u8);

    impl Default for Fog {
        fn default() -> Self {
            Self([4, 5].into(), 1)
        }
    }

    let [bands, steps] = [0, 1].map(|i| members::<Fog>()[i].default_value().unwrap());
    assert_eq!(*bands.downcast_ref::<Array<u8>>().unwrap(), [4, 5]);
    assert_eq!(steps.downcast_ref(), Some(&2u8));
}

#[test]
fn variants_have_their_names_doc_comments_and_members() {
    #[derive(Lip)]
    #[repr(u8)]
    enum Falloff {
        /// None at all.
        #[lip(name = "Flat")]
        Constant,
        Power(#[lip(exposed)] f32),
    }

    let Kind::Enum(it) = Falloff::TYPE.kind() else { panic!() };
    let [flat, power] = it.variants() else { panic!() };
    assert_eq!((flat.name(), flat.doc()), ("Flat", "None at all."));
    assert_eq!((power.members()[0].name(), power.members()[0].is_exposed()), ("0", true));
}

#[test]
fn a_struct_dereferences_to_its_base() {
    #[derive(Lip)]
    #[repr(C)]
    struct Actor {
        name: Str,
    }
    #[derive(Lip)]
    #[repr(C)]
    struct Guard {
        #[lip(base)]
        actor: Actor,
        post: u8,
    }

    let mut guard = Guard { actor: Actor { name: Str::new() }, post: 2 };
    guard.name = "Ulf".into();
    assert_eq!(reloaded(&guard).name, "Ulf");
    assert_eq!(members::<Guard>().iter().map(Member::is_base).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn an_item_type_has_its_class_and_transience() {
    #[derive(Lip)]
    #[lip(item, class = MemoryClass::Gpu, transient)]
    #[repr(C)]
    struct Texels(u8);
    #[derive(Lip)]
    #[lip(item)]
    #[repr(u8)]
    enum Weather {
        Rain,
    }

    assert_eq!((Texels::CLASS, Texels::TRANSIENT), (MemoryClass::Gpu, true));
    assert_eq!((Weather::CLASS, Weather::TRANSIENT), (MemoryClass::Main, false));
}
