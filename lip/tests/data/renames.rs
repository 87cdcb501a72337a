//! Saves after renames of every kind, and after removals.

use lip::{
    Array, ErrorKind, Lip, Loaded, Map, Poly, Ref, Storage, Str, Target, UnitWriter, Weak, path,
    schema::Schema,
    value::{Migration, UnitReader},
};

fn migrated<New: Lip>(old: &impl Lip) -> Result<Loaded<New>, lip::Error> {
    lip::migrate(&lip::to_bytes_with_schema(old).unwrap())
}

fn lossy<New: Lip>(old: &impl Lip) -> (Loaded<New>, Vec<String>) {
    let mut migration = Migration::to(Schema::of::<New>().unwrap()).allow_loss();
    let unit = lip::to_bytes_with_schema(old).unwrap();
    let new = migration.load(&mut UnitReader::from_bytes(&*unit).unwrap()).unwrap();
    (new, migration.losses().iter().map(ToString::to_string).collect())
}

#[derive(Lip)]
#[lip(name = "Ground", flags(WET, WOOD, STONE))]
#[repr(transparent)]
struct OldGround(u8);

impl OldGround {
    const WET: Self = Self(1);
    const WOOD: Self = Self(2);
    const STONE: Self = Self(4);
}

#[derive(Lip)]
#[lip(flags(WOOD, STONE, SOAKED), alias(SOAKED = "WET"), exclusive(material = [WOOD, STONE]))]
#[repr(transparent)]
struct Ground(u16);

impl Ground {
    const WOOD: Self = Self(1);
    const STONE: Self = Self(2);
    const SOAKED: Self = Self(256);
}

#[test]
fn a_flag_is_found_by_its_alias_also_through_a_schema_file() {
    assert_eq!(migrated::<Ground>(&OldGround(1 | 4)).unwrap().0, 256 | 2);
    let schema = Schema::from_bytes(&Schema::of::<Ground>().unwrap().to_bytes().unwrap()).unwrap();
    let old = lip::to_bytes_with_schema(&OldGround(1)).unwrap();
    let new = Migration::to(schema).load::<Ground>(&mut UnitReader::from_bytes(&*old).unwrap());
    assert_eq!(new.unwrap().0, 256);
}

#[test]
fn flags_that_have_come_to_exclude_each_other_are_a_loss() {
    assert!(migrated::<Ground>(&OldGround(7)).err().unwrap().is_outdated());
    let (ground, losses) = lossy::<Ground>(&OldGround(7));
    assert_eq!(ground.0, 256 | 1);
    assert_eq!(losses, ["Ground: the flags of the group `material` exclude each other"]);
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Spline<T> {
    keys: Array<T>,
}

#[derive(Lip)]
#[lip(item, alias = "Spline")]
#[repr(C)]
struct Trail<T, const SPEED: u8> {
    keys: Array<T>,
}

#[derive(Lip)]
#[repr(C)]
struct Foe(u8);

#[derive(Lip)]
#[lip(alias = "Foe")]
#[repr(C)]
struct Rival(u8);

#[derive(Lip)]
#[repr(C)]
struct Trinket(u8);

#[test]
fn a_generic_root_is_renamed_and_gets_other_arguments() {
    let spline = Spline { keys: Array::from([3u8, 4]) };
    assert_eq!(migrated::<Spline<f64>>(&spline).unwrap().keys, [3.0, 4.0]);
    assert_eq!(migrated::<Trail<u32, 2>>(&spline).unwrap().keys, [3, 4]);
    assert_eq!(*migrated::<Array<i16>>(&spline.keys).unwrap(), [3, 4]);
    assert_eq!(migrated::<Array<Rival>>(&Array::from([Foe(5)])).unwrap()[0].0, 5);

    let error = migrated::<Array<Trinket>>(&Array::from([Foe(5)])).err().unwrap();
    assert!(matches!(error.kind(), ErrorKind::WrongType { .. }), "{error}");
}

#[test]
fn a_generic_item_and_the_references_to_it_migrate_together() {
    let mut unit = UnitWriter::new(Target::HOST);
    let fade = unit.add("fade", &Spline { keys: Array::from([Foe(3)]) }).unwrap();
    let mut unit = UnitReader::from_bytes(unit.into_bytes().unwrap()).unwrap();
    let mut migration = Migration::to(Schema::of::<Trail<Rival, 2>>().unwrap());
    let item = migration.item(unit.item(0).unwrap()).unwrap().unwrap();

    let reference =
        migrated::<Spline<Ref<Trail<Rival, 2>>>>(&Spline { keys: [fade].into() }).unwrap();
    assert_eq!((item.id(), reference.keys[0]), (reference.keys[0].id(), Ref::named("fade")));
    assert_eq!(item.value().unwrap().load::<Trail<Rival, 2>>().unwrap().keys[0].0, 3);
}

#[lip::poly]
trait OldCharm {}
#[lip::poly]
trait Charm {}
#[lip::poly]
impl<T: Lip> OldCharm for Spline<T> {}
#[lip::poly]
impl<T: Lip> Charm for Trail<T, 1> {}
lip::register!(Trail<Rival, 1> as dyn Charm);

#[test]
fn a_generic_implementor_follows_its_aliases_but_takes_no_other_types_place() {
    let old: Array<Poly<dyn OldCharm>> = Array::from([
        Poly::new(Spline { keys: Array::from([Trinket(1)]) }),
        Poly::new(Spline { keys: Array::from([Foe(2)]) }),
    ]);
    let (new, losses) = lossy::<Array<Poly<dyn Charm>>>(&old);
    let [only] = &new[..] else { panic!("{} are left", new.len()) };
    assert_eq!(only.downcast_ref::<Trail<Rival, 1>>().unwrap().keys[0].0, 2);
    let loss =
        "Array<Poly<dyn Charm>>: there is no type `Spline<Trinket>`, so the element is dropped";
    assert_eq!(losses, [loss]);
}

#[derive(Lip, Clone, Copy)]
#[repr(u8)]
enum OldGem {
    Ruby,
    Jade,
    Opal,
}

#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
enum Gem {
    Glass,
    Opal,
    Ruby,
}

#[test]
fn an_array_keeps_the_elements_that_fit_and_pointers_follow_those_of_a_list() {
    #[derive(Lip)]
    #[lip(name = "Crown")]
    #[repr(C)]
    struct Old {
        sockets: [OldGem; 2],
        bag: Array<OldGem>,
        best: Weak<OldGem>,
        green: Weak<OldGem>,
    }

    #[derive(Lip)]
    #[repr(C)]
    struct Crown {
        #[lip(default = [Gem::Glass; 3])]
        sockets: [Gem; 3],
        bag: Array<Gem>,
        best: Weak<Gem>,
        green: Weak<Gem>,
    }

    let (crown, losses) = lossy::<Crown>(&Old {
        sockets: [OldGem::Jade, OldGem::Ruby],
        bag: [OldGem::Jade, OldGem::Ruby, OldGem::Opal].into(),
        best: path!(Old, bag[2]).into(),
        green: path!(Old, bag[0]).into(),
    });
    assert_eq!(
        (crown.sockets, &*crown.bag),
        ([Gem::Glass, Gem::Ruby, Gem::Glass], &[Gem::Ruby, Gem::Opal][..])
    );
    assert_eq!((crown.best.get(), crown.green.get()), (Some(&Gem::Opal), None));
    assert_eq!(losses.len(), 3, "{losses:?}");
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Blade(u8);

#[test]
fn a_save_follows_the_redirects_of_items_and_text_becomes_a_reference() {
    let mut unit = UnitWriter::new(Target::HOST);
    let sabre = unit.add("sabre", &Blade(7)).unwrap();
    ["sword", "cutlass"].into_iter().for_each(|old| unit.redirect(old, sabre).unwrap());
    let mut storage = Storage::with_capacity(1 << 10);
    storage.load_bytes(&unit.into_bytes().unwrap()).unwrap();

    type Bag = Map<Ref<Blade>, u8>;
    let old = Map::from([(Str::from("sword"), 2u8), ("dirk".into(), 1)]);
    let old = lip::to_bytes_with_schema(&Spline { keys: [old].into() }).unwrap();
    let schema = Schema::of::<Spline<Bag>>().unwrap();
    let mut migration = Migration::to(schema).following(storage.redirects());
    let new = migration.load::<Spline<Bag>>(&mut UnitReader::from_bytes(&*old).unwrap()).unwrap();
    assert_eq!(new.keys[0], Bag::from([(sabre, 2), (Ref::named("dirk"), 1)]));
}
