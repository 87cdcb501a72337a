//! How implementors and item types come to be known. It is a binary of its own, because it puts
//! two types with one id in the registry.
//!
//! Writing a value registers its implementors, so each test writes with one trait and reads with
//! another of the same name, as an exporter and an engine would.

use lip::{AlignedBytes, Array, ErrorKind, Lip, Poly, Target, UnitWriter, registry};
use lip_test_plugin::Crate;
use lip_tests::engine::Sphere;

mod exporter {
    #[lip::poly]
    pub(crate) trait Track {}

    #[lip::poly]
    impl<T> Track for super::Curve<T> {}
    #[lip::poly]
    impl Track for super::Sphere {}
    #[lip::poly]
    impl Track for super::Steps {}
    #[lip::poly]
    impl Track for super::audio::Clip {}
}

/// A unit of one `Poly<dyn Track>`.
fn exported(value: impl lip::Implements<dyn exporter::Track>) -> AlignedBytes {
    lip::to_bytes(&Poly::<dyn exporter::Track>::new(value)).unwrap()
}

#[lip::poly(name = "Track")]
trait Animation {
    fn keys(&self) -> usize;
}

fn keys(unit: &[u8]) -> Result<usize, lip::Error> {
    lip::load::<Poly<dyn Animation>>(unit).map(|animation| animation.keys())
}

#[derive(Lip)]
#[repr(C)]
struct Curve<T>(Array<T>);

#[lip::poly]
impl<T> Animation for Curve<T> {
    fn keys(&self) -> usize {
        self.0.len()
    }
}

#[lip::poly]
impl Animation for Sphere {
    fn keys(&self) -> usize {
        1
    }
}

#[test]
fn types_of_other_crates_are_registered_at_link_time() {
    mod mirror {
        #[lip::poly]
        pub(crate) trait Collider {}

        #[lip::poly]
        impl Collider for super::Crate {}
    }

    assert_eq!(keys(&exported(Sphere { radius: 1.0 })).unwrap(), 1);
    let unit = lip::to_bytes(&Poly::<dyn mirror::Collider>::new(Crate { sides: [5.0].into() }));
    let loaded = lip::load::<Poly<dyn lip_tests::engine::Collider>>(unit.unwrap());
    assert_eq!(loaded.unwrap().width(), 5.0);
}

#[derive(Lip)]
#[repr(C)]
struct Steps(u8);

#[test]
fn pinned_names_let_a_trait_and_its_implementor_be_renamed() {
    #[derive(Lip)]
    #[lip(name = "Steps")]
    #[repr(C)]
    struct Stairs(u8);

    #[lip::poly]
    impl Animation for Stairs {
        fn keys(&self) -> usize {
            self.0.into()
        }
    }

    assert_eq!(keys(&exported(Steps(6))).unwrap(), 6);
}

#[test]
fn a_generic_implementor_is_registered_by_the_macro() {
    lip::register!(Curve<f32> as dyn Animation);
    assert_eq!(keys(&exported(Curve([0.5f32; 2].into()))).unwrap(), 2);
}

#[test]
fn a_generic_implementor_is_unknown_until_it_is_registered_by_hand() {
    let unit = exported(Curve([1u8; 3].into()));
    let error = keys(&unit).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::UnknownType { id, .. } if *id == Curve::<u8>::ID));
    registry::add_implementor::<dyn Animation, Curve<u8>>();
    assert_eq!(keys(&unit).unwrap(), 3);
}

#[track_caller]
fn assert_names_both(error: &lip::Error, name: &str) {
    let text = error.to_string();
    assert!(matches!(error.kind(), ErrorKind::TypeIdClash { .. }), "{text}");
    assert!(text.contains(&format!("`registry::audio::{name}`")), "{text}");
    assert!(text.contains(&format!("`registry::video::{name}`")), "{text}");
}

macro_rules! twins {
    ($($module:ident)*) => {$(
        mod $module {
            #[derive(lip::Lip)]
            #[lip(item)]
            #[repr(C)]
            pub(crate) struct Clip(pub(crate) u8);

            #[lip::poly]
            impl super::Animation for Clip {
                fn keys(&self) -> usize {
                    0
                }
            }
        }
    )*};
}

twins!(audio video);

#[test]
fn two_implementors_with_one_id_are_an_error_that_names_both() {
    let at_write = lip::to_bytes(&Poly::<dyn Animation>::new(audio::Clip(1))).unwrap_err();
    assert_names_both(&at_write, "Clip");
    assert_names_both(&keys(&exported(audio::Clip(1))).unwrap_err(), "Clip");
}

#[test]
fn two_item_types_with_one_id_are_an_error_that_names_both() {
    assert_names_both(&registry::check().unwrap_err(), "Clip");
    let at_write = UnitWriter::new(Target::HOST).add("intro", &video::Clip(1)).unwrap_err();
    assert_names_both(&at_write, "Clip");
}
