//! Cooks the sample models that lie beside the workspace, and compares their figures.

use crate::demo;
use lip::{Lip, MemoryClass, Storage, storage::Pool};
use lip_demo::{assets::GpuBlock, stats::Stats};
use serde_json::{Map, Value};
use std::{fs, path::Path};

fn aligned<T: Lip + Copy>(storage: &Storage) -> bool {
    storage.iter::<GpuBlock<T>>().all(|(_, block)| block.as_ptr().addr().is_multiple_of(4096))
}

#[test]
fn every_sample_has_its_figures_also_after_defragmentation() {
    let Some(data) = lip_testing::sample("gltf") else { return };
    let expected = fs::read(data.join("expected.json")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [output, again] = ["a.lip", "b.lip"].map(|name| folder.path().join(name));
    let gpu = (MemoryClass::Gpu, Pool::compacting(64 << 20));
    let mut storage = Storage::new(Pool::compacting(64 << 20), [gpu]).unwrap();
    let mut previous = None;
    for (name, expected) in serde_json::from_slice::<Map<String, Value>>(&expected).unwrap() {
        let cook = |output: &Path| demo(&[&"cook", &data.join(&name), &"-o", &output]);
        if expected["index_sum"].is_null() {
            let error = cook(&output).unwrap_err();
            let mut required = expected["extensions_required"].as_array().unwrap().iter();
            assert!(required.any(|it| error.contains(it.as_str().unwrap())), "{error}");
            continue;
        }
        cook(&output).unwrap();
        cook(&again).unwrap();
        assert!(fs::read(&output).unwrap() == fs::read(&again).unwrap(), "{name}");

        let printed = demo(&[&"stats", &output, &"--json"]).unwrap();
        let mut found: Value = serde_json::from_str(&printed).unwrap();
        let tolerance = 1e-9 * expected["position_abs_sum"].as_f64().unwrap();
        for key in ["position_sum", "position_abs_sum"] {
            let error = found[key].as_f64().unwrap() - expected[key].as_f64().unwrap();
            assert!(error.abs() <= tolerance, "{name}: {key} is off by {error}");
            found[key] = expected[key].clone();
        }
        assert_eq!(found, expected, "{name}");

        // Each model loads beside the one before, and then moves into the hole that it leaves.
        let unit = storage.load_file(&output).unwrap();
        if let Some(previous) = previous.replace(unit) {
            storage.unload(previous).unwrap();
        }
        while !storage.defragment(1 << 20).finished {}
        let moved = serde_json::to_string_pretty(&Stats::of(&storage, unit).unwrap()).unwrap();
        assert_eq!(moved, printed.trim_end(), "{name}");
        assert!(storage.ids().all(|id| storage.unresolved(id).unwrap().is_empty()), "{name}");
        assert!(storage.usage(MemoryClass::Gpu).used > 0, "{name}");
        let checks = [
            aligned::<i8>,
            aligned::<u8>,
            aligned::<i16>,
            aligned::<u16>,
            aligned::<u32>,
            aligned::<f32>,
        ];
        assert!(checks.iter().all(|check| check(&storage)), "{name}");
    }
    assert!(storage.bytes_moved() > 0);
}
