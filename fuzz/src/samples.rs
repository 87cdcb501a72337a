//! Valid units for seeds to be made of.

use crate::everything::{Bone, Collider, Command, Everything, Signal, Surface, Tree};
use lip::{
    Array, Block, Compression, Lip, Map, Opt, Poly, Ptr, Ref, Str, Target, UnitWriter, Weak,
    WeakArray,
};

pub(crate) const TARGETS: [Target; 3] = [Target::HOST, Target::BE32, Target::I686];

/// What `Everything` might become: members are gone, new, renamed, widened and wrapped.
#[derive(Lip, Debug)]
#[lip(item, alias = "Everything")]
#[repr(C)]
pub(crate) struct Successor {
    #[lip(alias = "name")]
    title: Opt<Str>,
    tags: Array<Str>,
    tree: Tree,
    #[lip(alias = "bones")]
    skeleton: Array<Bone>,
    vertices: Array<[f64; 4]>,
    commands: Array<Ptr<Command>>,
    signal: Signal,
    colliders: Array<Poly<dyn Collider>>,
    by_name: Map<Str, Opt<u8>>,
    by_item: Map<Ref<Successor>, f32>,
    next: Ref<Successor>,
    first_vertex: Weak<[f64; 4]>,
    #[lip(default = Surface::SOLID)]
    surface: Surface,
    #[lip(default = Array::from([Str::from("new")]))]
    words: Array<Str>,
    limbs: WeakArray<Bone>,
}

lip::register!(Block<16>, Block<64>);

/// One item, with every kind of member.
pub(crate) fn single(seed: u64, target: Target) -> Vec<u8> {
    let mut unit = UnitWriter::new(target).compression(Compression::None);
    if seed % 2 == 1 {
        unit = unit.intern_strings();
    }
    unit.add("it", &Everything::random(seed)).unwrap();
    unit.into_bytes().unwrap()
}

/// Items that refer to each other, share blocks and are sliced. One has been renamed.
pub(crate) fn several(unit: UnitWriter) -> Vec<u8> {
    let mut unit = unit.block_size(512);
    let mut first = Everything::random(5);
    first.by_item = [(Ref::named("next"), 1)].into();
    first.commands = [Command::Then(Command::Wait.into(), Ref::named("next").into())].into();
    let first = unit.add("first", &first).unwrap();
    unit.redirect("formerly", first).unwrap();
    let mut next = Everything::random(8);
    (next.by_item, next.commands) = Default::default();
    unit.add("next", &next).unwrap();
    for name in ["a", "b"] {
        unit.add(name, &Block::<16>::from([7; 90])).unwrap();
    }
    unit.into_bytes().unwrap()
}

/// Values of small types, whose schemas are quick to mutate into other valid ones.
pub(crate) fn small_values() -> Vec<Vec<u8>> {
    fn unit(value: &impl Lip) -> Vec<u8> {
        lip::to_bytes_with_schema(value).unwrap().into_vec()
    }
    let it = Everything::random(3);
    let (numbers, signal) = (unit(&it.numbers), unit(&it.signal));
    vec![numbers, signal, unit(&it.tags), unit(&it.by_name), unit(&it.tree), unit(&it.commands)]
}
