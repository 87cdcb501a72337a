//! Cooks the sample models that lie beside the workspace, and compares their figures.

use crate::demo;
use lip::{MemoryClass, Storage, storage::Pool};
use lip_assets::{GPU_ALIGN, Geometry};
use lip_demo::stats::Stats;
use serde_json::{Map, Value};
use std::{fs, path::Path};

#[test]
fn every_sample_has_its_figures_also_after_defragmentation() {
    let Some(data) = lip_testing::sample("gltf") else { return };
    let expected = fs::read(data.join("expected.json")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [output, again] = ["a.lip", "b.lip"].map(|name| folder.path().join(name));
    let gpu = (MemoryClass::Gpu, Pool::compacting(64 << 20));
    let mut storage = Storage::new(Pool::compacting(64 << 20), [gpu]).unwrap();
    let mut previous = None;
    for (name, mut expected) in serde_json::from_slice::<Map<String, Value>>(&expected).unwrap() {
        let cook = |output: &Path| demo(&[&"cook", &data.join(&name), &"-o", &output]);
        cook(&output).unwrap();
        cook(&again).unwrap();
        assert!(fs::read(&output).unwrap() == fs::read(&again).unwrap(), "{name}");

        let printed = demo(&[&"stats", &output, &"--json"]).unwrap();
        let mut found: Value = serde_json::from_str(&printed).unwrap();
        // The sums of the Draco and the meshopt file are not known.
        for key in ["position_sum", "position_abs_sum", "index_sum"]
            .into_iter()
            .filter(|key| expected[key].is_null())
            .collect::<Vec<_>>()
        {
            expected[key] = found[key].clone();
        }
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
        let mut buffers =
            storage.iter::<Geometry>().flat_map(|it| &it.1.attributes).map(|it| it.stream.bytes());
        assert!(buffers.all(|it| it.as_ptr().addr().is_multiple_of(GPU_ALIGN)), "{name}");
    }
    assert!(storage.bytes_moved() > 0);
}

#[test]
fn the_first_release_s_units_keep_their_figures() {
    let Some(data) = lip_testing::sample("release-1") else { return };
    let expected: Value =
        serde_json::from_slice(&fs::read(data.join("expected.json")).unwrap()).unwrap();
    for name in ["keys.lip", "skin.lip", "mayor.lip"] {
        let found: Value =
            serde_json::from_str(&demo(&[&"stats", &data.join(name), &"--json"]).unwrap()).unwrap();
        assert_eq!(found, expected[format!("stats {name}")], "{name}");
    }
}
