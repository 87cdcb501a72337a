//! Writing for other targets. `.ci/run` passes the corpus from this machine to emulated ones.

use crate::everything::Everything;
use lip::{
    Block, Compression, ErrorKind, ItemOptions, Lip, MemoryClass, Ref, Storage, Target, UnitWriter,
    value::{OwnedValue, UnitReader},
};
use std::{collections::BTreeMap, env, fs, path::Path, process::Command};

pub(crate) const TARGETS: [Target; 5] =
    [Target::LE64, Target::LE32, Target::I686, Target::BE64, Target::BE32];

const SEEDS: u64 = 24;

#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Vertex {
    position: [f32; 3],
    uv: [u16; 2],
    color: [u8; 4],
    time: u64,
}

#[derive(Lip, Debug)]
#[lip(item, class = MemoryClass::Gpu)]
#[repr(C)]
struct Buffers {
    #[lip(default = u64::MAX - 1)]
    stamp: u64,
    vertices: Block<4096, Vertex>,
    png: Block<16>,
}

fn buffers() -> Buffers {
    let vertex =
        |i: u16| Vertex { position: [i.into(); 3], uv: [i, 1], color: [1, 2, 3, 4], time: 5 };
    Buffers { stamp: 1, vertices: (0..300).map(vertex).collect(), png: [1, 2, 3, 4].into() }
}

/// Units with every kind of member, in small blocks that items share and that slice them.
pub(crate) fn corpus(target: Target) -> [Vec<u8>; 2] {
    let plain = UnitWriter::new(target).compression(Compression::None);
    [plain, UnitWriter::new(target).intern_strings()].map(|unit| {
        let mut unit = unit.block_size(2500);
        for seed in 0..SEEDS {
            let options = ItemOptions::new().transient(seed == 3);
            unit.add_with(&format!("all/{seed}"), &Everything::random(seed), options).unwrap();
            if seed == 7 {
                unit.add("next", &buffers()).unwrap();
            }
        }
        unit.into_bytes().unwrap()
    })
}

pub(crate) fn convert(unit: &[u8], target: Target) -> Vec<u8> {
    UnitReader::from_bytes(unit).unwrap().to_target(target).unwrap().into_bytes().unwrap()
}

fn assert_loads(unit: &[u8]) {
    let mut storage = Storage::with_capacity(1 << 20);
    storage.load_bytes(unit).unwrap();
    for seed in 0..SEEDS {
        let loaded: &Everything = storage.get(Ref::named(&format!("all/{seed}"))).unwrap();
        assert_eq!(loaded.read_all(), crate::round_trip(&Everything::random(seed)).read_all());
    }
    let loaded: &Buffers = storage.get(Ref::named("next")).unwrap();
    assert_eq!((&loaded.vertices, &loaded.png), (&buffers().vertices, &buffers().png));
}

/// With `LIP_CORPUS_OUT` it saves the corpus there. With `LIP_CORPUS_IN` it takes what another
/// machine has saved, where this one's own target went through the schema and not the typed writer.
#[test]
fn every_machine_writes_the_same_bytes_for_a_target_and_they_load_there() {
    // An emulated machine is slow, so it takes only its own target and that of the other machine.
    let is_wanted = |it: &Target| {
        env::var_os("LIP_CORPUS_IN").is_none() || [Target::HOST, Target::LE64].contains(it)
    };
    for target in TARGETS.into_iter().filter(is_wanted) {
        for (number, own) in corpus(target).iter().enumerate() {
            let path = |folder| Path::new(&folder).join(format!("{}-{number}.lip", target.name()));
            if let Some(folder) = env::var_os("LIP_CORPUS_OUT") {
                fs::create_dir_all(&folder).unwrap();
                fs::write(path(folder), own).unwrap();
            }
            let theirs = match env::var_os("LIP_CORPUS_IN") {
                Some(folder) => fs::read(path(folder)).unwrap(),
                None => own.clone(),
            };
            assert!(theirs == *own, "unit {number} differs for {target}");
            assert_loads(&if target == Target::HOST {
                theirs
            } else {
                convert(&theirs, Target::HOST)
            });
        }
    }
}

#[test]
fn converting_to_any_target_and_back_gives_the_same_bytes() {
    for original in corpus(Target::HOST) {
        for target in TARGETS {
            let converted = convert(&original, target);
            assert_eq!(converted == original, target == Target::HOST);
            assert!(convert(&converted, Target::HOST) == original, "through {target}");
        }
    }
}

#[test]
fn a_single_value_stays_one_through_another_target() {
    let original = lip::to_bytes_with_schema(&buffers()).unwrap();
    assert!(convert(&convert(&original, Target::BE32), Target::HOST) == *original);
    let start = original.as_ptr_range();
    assert!(
        start.contains(&lip::load::<Buffers>(original).unwrap().png.as_ptr()),
        "it loads in place"
    );
}

#[test]
fn numbers_in_a_block_are_swapped_and_bytes_are_not() {
    let value = OwnedValue::of(&buffers()).unwrap().to_target(Target::BE32).unwrap();
    let bytes = |path: &str| value.get(&path.parse().unwrap()).unwrap().bytes();
    let vertex = [&2f32.to_be_bytes().repeat(3)[..], &[0, 2, 0, 1, 1, 2, 3, 4], &[0; 11], &[5]];
    assert_eq!(bytes("vertices[2]"), vertex.concat());
    assert_eq!(bytes("vertices"), [0, 0, 0, 0, 0, 0, 1, 44]);
    assert!(value.bytes().ends_with(&[1, 2, 3, 4]));
}

#[test]
fn a_chunk_is_measured_on_the_target() {
    #[derive(Lip, Default)]
    #[lip(item)]
    #[repr(C)]
    struct Labels([lip::Str; 4]);

    let add = |target| {
        UnitWriter::new(target).chunk_size(MemoryClass::Main, 32).add("it", &Labels::default())
    };
    assert!(add(Target::BE32).is_ok());
    assert!(matches!(
        add(Target::BE64).unwrap_err().kind(),
        ErrorKind::ChunkTooSmall { size: 64, .. }
    ));
}

#[test]
fn targets_go_by_their_names() {
    let named = |name: &str| name.parse::<Target>().unwrap();
    assert_eq!(["ps3", "Xbox360", " gamecube "].map(named), [Target::BE32; 3]);
    assert_eq!(["wasm32", "host"].map(named), [Target::LE32, Target::HOST]);
    assert_eq!(TARGETS.map(Target::name).map(named), TARGETS);
    let message = "ps9".parse::<Target>().unwrap_err().to_string();
    assert!(message.starts_with("\"ps9\" is not a known target\n  give a Rust target triple"));
}

#[test]
fn every_triple_that_rustc_knows_has_the_target_that_rustc_gives_it() {
    let mut rustc = Command::new("rustc");
    rustc.env("RUSTC_BOOTSTRAP", "1").args(["-Zunstable-options", "--print=all-target-specs-json"]);
    let specs: BTreeMap<String, serde_json::Value> =
        serde_json::from_slice(&rustc.output().unwrap().stdout).unwrap();
    assert!(specs.len() > 200);
    for (triple, spec) in specs {
        let layout = spec["data-layout"].as_str().unwrap();
        let align = |ty, default| {
            layout
                .split_once(ty)
                .map_or(default, |(_, rest)| rest.split([':', '-']).next().unwrap())
        };
        let aligns = (align("-i64:", "32"), align("-f64:", "64"));
        let expected = matches!(aligns, ("64", "64") | ("32", "32")).then(|| {
            let endian = if layout.starts_with('E') { "be" } else { "le" };
            format!(
                "{endian}{}{}",
                spec["target-pointer-width"],
                if aligns.0 == "32" { "-align4" } else { "" }
            )
        });
        assert_eq!(triple.parse().ok().map(Target::name), expected.as_deref(), "{triple}");
    }
}
