//! Time and memory of each operation on a usual input, and on ten times as much.

use lip::{
    Array, Lip, Map, Opt, Ref, Storage, Str, Target, UnitWriter, Weak, path,
    schema::Schema,
    value::{Migration, OwnedValue, UnitReader, diff, json},
};
use lip_benches::{CountingAllocator, Table, Unit, count_heap, median, settle_heap};
use std::time::Instant;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

const USUAL: usize = 10_000;
const ROUNDS: usize = 5;

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Scene {
    nodes: Array<Node>,
    by_name: Map<Str, u32>,
}

#[derive(Lip)]
#[repr(C)]
struct Node {
    name: Str,
    parent: Weak<Node>,
    weights: Array<f32>,
    part: Opt<Ref<Scene>>,
}

fn scene(nodes: usize) -> Scene {
    let name = |index| Str::from(format!("node {index}"));
    let node = |index: usize| Node {
        name: name(index),
        parent: path!(Scene, nodes[index / 2]).into(),
        weights: [0.5; 3].into(),
        part: index.is_multiple_of(3).then(|| Ref::named(&format!("scenes/{index}"))).into(),
    };
    let by_name = (0..nodes).map(|index| (name(index), index as u32)).collect();
    Scene { nodes: (0..nodes).map(node).collect(), by_name }
}

struct Input {
    scenes: Vec<Scene>,
    unit: Vec<u8>,
    text: Vec<u8>,
}

impl Input {
    fn new(items: usize, nodes: usize) -> Self {
        let scenes: Vec<_> = (0..items).map(|_| scene(nodes)).collect();
        let (unit, mut text) = (write(&scenes), Vec::new());
        json::dump(&mut UnitReader::from_bytes(&*unit).unwrap(), &mut text, |_| {}).unwrap();
        Self { scenes, unit, text }
    }

    fn reader(&self) -> UnitReader<'_> {
        UnitReader::from_bytes(&*self.unit).unwrap()
    }

    fn each_value(&self, mut work: impl FnMut(&OwnedValue)) {
        self.reader().verify(|_, item| item.map(|item| work(item.value().unwrap()))).unwrap();
    }
}

fn write<'a>(scenes: impl IntoIterator<Item = &'a Scene>) -> Vec<u8> {
    let mut unit = UnitWriter::new(Target::HOST);
    for (index, scene) in scenes.into_iter().enumerate() {
        unit.add(&format!("scenes/{index}"), scene).unwrap();
    }
    unit.into_bytes().unwrap()
}

fn load(input: &Input) -> Storage {
    let head = input.reader().head().clone();
    let mut storage = Storage::with_capacity(head.items().map(|item| item.size + item.align).sum());
    storage.load_bytes(&input.unit).unwrap();
    storage
}

type Operation = (&'static str, fn(&Input));

const OPERATIONS: [Operation; 10] = [
    ("write", |it| drop(write(&it.scenes))),
    ("load", |it| drop(load(it))),
    ("load and write again", |it| {
        let (storage, items) = (load(it), 0..it.scenes.len());
        write(items.map(|index| storage.get(Ref::named(&format!("scenes/{index}"))).unwrap()));
    }),
    ("verify", |it| it.each_value(|_| {})),
    ("convert", |it| drop(it.reader().to_target(Target::BE32).unwrap().into_bytes())),
    ("migrate", |it| {
        let mut migration = Migration::to(Schema::of::<Scene>().unwrap());
        it.reader()
            .copy_to(&mut UnitWriter::new(Target::HOST), |item| migration.item(item))
            .unwrap();
    }),
    ("edit", |it| {
        let name: json::Json = "\"root\"".parse().unwrap();
        it.each_value(|value| value.clone().set(&"nodes[0].name".parse().unwrap(), &name).unwrap());
    }),
    ("diff", |it| it.each_value(|it| assert_eq!(diff(it.root(), it.root()).unwrap().count(), 0))),
    ("dump", |it| json::dump(&mut it.reader(), std::io::sink(), |_| {}).unwrap()),
    ("build", |it| drop(json::build(&it.text, None, |_| {}).unwrap().into_bytes())),
];

/// Seconds, and the most bytes in use.
fn cost(work: impl Fn()) -> [f64; 2] {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    let peak = count_heap(&work).1.peak as f64;
    [median(&mut [(); ROUNDS].map(time)), peak]
}

fn main() {
    settle_heap();
    let shapes = [
        [USUAL, 10 * USUAL].map(|nodes| Input::new(1, nodes)),
        [USUAL, 10 * USUAL].map(|items| Input::new(items, 1)),
    ];
    let heading = ["operation", "one item: time", "memory", "many items: time", "memory"];
    let mut table = Table::new(heading);
    for (name, operation) in OPERATIONS {
        let cells = shapes.iter().flat_map(|inputs| {
            let [usual, large] = inputs.each_ref().map(|input| cost(|| operation(input)));
            let cell = |unit: Unit, at: usize| {
                format!("{} ({:.1}×)", unit.format(large[at]), large[at] / usual[at])
            };
            [cell(Unit::Seconds, 0), cell(Unit::Bytes, 1)]
        });
        table.row([name.to_owned()].into_iter().chain(cells));
    }
    println!("{table}");
}
