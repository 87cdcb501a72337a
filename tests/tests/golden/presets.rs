//! Units with LIP's own codec and a packed table of items.

use lip::{Array, Lip, Ref, Storage, Str, Target, value::UnitReader};
use std::path::Path;

#[derive(Lip, Debug, PartialEq)]
#[lip(item)]
#[repr(C)]
struct Valley {
    points: Array<[u32; 3]>,
    flags: Array<u64>,
    signs: Array<Str>,
}

/// The first is large enough for planes, masks and matches.
fn valley(number: u32) -> Valley {
    let count = if number == 0 { 1000 } else { 1 };
    let scrambled = |n: u32| (n + number).wrapping_mul(0x9e37_79b9);
    Valley {
        points: (0..count).map(|n| [n * 3, 70_000 + n * 7, n * n / 512]).collect(),
        flags: (0..count)
            .map(|n| u64::from(scrambled(n) >> 24) << (scrambled(n) >> 8 & 56))
            .collect(),
        signs: (0..count / 4).map(|n| format!("to the mill, {} miles", n % 9).into()).collect(),
    }
}

#[test]
fn a_unit_of_each_preset_opens() {
    for name in ["fastest", "balanced", "smallest"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("golden/v1-additions");
        let path = folder.join(format!("{name}.lip"));
        let host = UnitReader::open(path).unwrap().to_target(Target::HOST).unwrap();
        let mut storage = Storage::with_capacity(1 << 20);
        storage.load_bytes(&host.into_bytes().unwrap()).unwrap();
        for number in 0..64 {
            assert!(storage[Ref::<Valley>::named(&number.to_string())] == valley(number), "{name}");
        }
    }
}
