//! Traits and implementors in different crates, one of which knows `lip` only by another path.

use crate::reloaded;
use lip::{Array, Lip, Poly, Ref, Storage, Target, UnitWriter};
use lip_test_plugin::{Crate, Raft};
use lip_tests::engine::{Collider, Sphere};

#[derive(Lip)]
#[repr(C)]
struct Plank(f32);

#[lip::poly]
impl Collider for Plank {
    fn width(&self) -> f32 {
        self.0
    }
}

#[test]
fn an_engines_trait_has_implementors_in_three_crates() {
    let colliders: Array<Poly<dyn Collider>> = Array::from([
        Poly::new(Sphere { radius: 1.0 }),
        Poly::new(Crate { sides: [3.0, 1.0].into() }),
        Poly::new(Plank(4.0)),
    ]);
    let widths: Vec<_> = reloaded(&colliders).iter().map(|it| it.width()).collect();
    assert_eq!(widths, [2.0, 3.0, 4.0]);
}

#[test]
fn a_plugins_item_holds_the_engines_type_under_the_plugins_trait() {
    assert!(lip::registry::item_types().any(|item| item.ty().id() == Raft::ID));
    let mut unit = UnitWriter::new(Target::HOST).class(lip::MemoryClass::Main);
    unit.add("raft", &Raft::on(Sphere { radius: 3.0 })).unwrap();
    let mut storage = Storage::with_capacity(1 << 16);
    storage.load_bytes(&unit.into_bytes().unwrap()).unwrap();
    let raft: &Raft = storage.get(Ref::named("raft")).unwrap();
    assert_eq!(raft.bow.get().unwrap().draught(), 1.5);
}

#[test]
fn a_hook_runs_in_a_crate_that_renames_lip() {
    let mut raft = Raft::on(Sphere { radius: 1.0 });
    (raft.floats, raft.bow) = Default::default();
    assert_eq!(lip::to_bytes(&raft).unwrap_err().kind().to_string(), "it sinks");
}
