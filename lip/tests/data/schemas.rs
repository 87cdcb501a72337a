//! Schemas as files carry them.

use crate::{everything::Everything, forge::Forge, targets::TARGETS};
use fastrand::Rng;
use lip::{
    ErrorKind, Lip, Poly, Target,
    schema::{Kind, Schema, Shape},
    value::{UnitReader, View},
};

const SCHEMA: usize = 5;

#[test]
fn a_schema_file_gives_the_layouts_and_versions_of_the_rust_types() {
    let schema =
        Schema::from_bytes(&Schema::of::<Everything>().unwrap().to_bytes().unwrap()).unwrap();
    let names: Vec<_> =
        ["Everything", "Ball", "Limb"].map(|name| schema.root_named(name).unwrap()).into();
    assert_eq!(schema.version(Everything::ID), Some(Everything::TYPE.version()));
    let (node, Kind::Struct(rust)) = (&schema[names[0]], Everything::TYPE.kind()) else { panic!() };
    for target in TARGETS {
        assert_eq!(node.layout(target), Everything::TYPE.layout(target));
        for (member, (rust, offset)) in node.shape.members().zip(rust.offsets(target)) {
            assert_eq!(member.offset(target), offset);
            assert_eq!(schema[member.ty].layout(target), rust.ty().layout(target));
        }
    }
}

#[lip::poly]
trait Brush {}

#[derive(Lip)]
#[repr(C)]
struct Round(u8);

#[lip::poly]
impl Brush for Round {}

#[derive(Lip)]
#[repr(C)]
struct Tip<T>(T);

#[lip::poly]
impl<T: Lip> Brush for Tip<T> {}

#[derive(Lip)]
#[repr(C)]
struct Pen {
    #[lip(default = Poly::new(Round(4)))]
    spare: Poly<dyn Brush>,
}

#[test]
fn a_default_travels_with_the_implementor_that_it_holds() {
    let unit = lip::to_bytes_with_schema(&Pen { spare: Poly::new(Round(1)) }).unwrap();
    let schema = Schema::from_bytes(&unit).unwrap();
    let member = schema[schema.root(Pen::ID).unwrap()].shape.members().next().unwrap();
    let default = schema.default_of(member).unwrap().get(&"0".parse().unwrap()).unwrap();
    assert!(matches!(default.view(), View::Integer(4)));
}

#[test]
fn a_new_implementor_changes_the_build_hashes_and_no_version() {
    let hashes = || (Pen::TYPE.version(), Round::TYPE.build_version(), Pen::TYPE.build_version());
    let (before, whole) = (hashes(), lip::registry::version());
    lip::registry::add_implementor::<dyn Brush, Tip<u16>>();
    assert_eq!((hashes().0, hashes().1), (before.0, before.1));
    assert!(hashes().2 != before.2 && lip::registry::version() != whole);
}

/// A schema file with these nodes, each of them a shape's numbers, and the first as its root.
fn forged(shapes: &[&[u8]]) -> Result<Schema, lip::Error> {
    let nodes = shapes.iter().flat_map(|shape| [&[1, b'T', 7, 0, 0], *shape].concat());
    let schema: Vec<_> = [shapes.len() as u8].into_iter().chain(nodes).chain([1, 0]).collect();
    let mut file = Forge(Schema::of::<u8>().unwrap().to_bytes().unwrap());
    let start = file.section(SCHEMA).unwrap().start;
    file.0.truncate(start);
    file.0.extend(&schema);
    file.set_u32(start - 4, schema.len());
    [12, 16].into_iter().for_each(|at| file.set_u32(at, start + schema.len()));
    Schema::from_bytes(&file.sealed())
}

#[test]
fn a_schema_of_types_that_cannot_exist_is_refused() {
    const U8: &[u8] = &[0, 0];
    const HUGE: [u8; 5] = [0xff, 0xff, 0xff, 0xff, 0x07];
    assert!(matches!(
        forged(&[&[3, 1, 5], U8]).unwrap().nodes().next().unwrap().1.shape,
        Shape::FixedArray { len: 5, .. }
    ));
    let cases: [(&[&[u8]], _); 7] = [
        (&[&[6, 0]], "holds itself"),
        (&[&[&[3, 1][..], &HUGE].concat(), &[0, 3]], "is larger than an item can be"),
        (&[&[&[3, 1][..], &HUGE].concat(), &[4, 1, 0]], "values for each of its bytes"),
        (&[&[4, 3, 0]], "has an impossible alignment"),
        (&[&[11, 1], U8], "has entries that are not a key and a value"),
        (&[&[5, 9, 0, 1, 0]], "has a tag that is not an integer"),
        (&[&[7, 1]], "cannot be decoded"),
    ];
    for (shapes, cause) in cases {
        let error = forged(shapes).unwrap_err();
        assert!(
            matches!(error.kind(), ErrorKind::BadSchema { what } if what.contains(cause)),
            "{error}"
        );
    }
}

#[test]
fn a_corrupt_schema_gives_an_error_or_values_that_convert() {
    let (rng, mut opened) = (&mut Rng::with_seed(2), 0);
    let original = lip::to_bytes_with_schema(&Everything::random(3)).unwrap();
    for _ in 0..600 {
        let mut unit = Forge(original.to_vec());
        let at = rng.usize(unit.section(SCHEMA).unwrap());
        unit.0[at] = rng.u8(..24);
        let Ok(schema) = Schema::from_bytes(&Forge(unit.0.clone()).sealed()) else { continue };
        // The versions are made right too, or the schema would not be used.
        for record in unit.section(crate::forge::TYPES).unwrap().step_by(12) {
            let is_it =
                |(root, _): &(_, _)| Some(schema[*root].id.get() as usize) == unit.u32(record);
            let version = schema.roots().find(is_it).map_or(0, |root| root.1.get());
            unit.0[record + 4..][..8].copy_from_slice(&version.to_le_bytes());
        }
        let Ok(item) = UnitReader::from_bytes(unit.sealed()).unwrap().item(0) else { continue };
        let value = item.value().unwrap();
        let Ok(other) = value.to_target(Target::BE32) else { continue };
        assert_eq!(lip::value::diff(value.root(), other.root()).unwrap().count(), 0);
        opened += 1;
    }
    assert!(opened > 100, "{opened}");
}
