//! Cooked samples for other targets, and as JSON.

use crate::demo;
use lip::{
    Target,
    value::{UnitReader, json},
};
use serde_json::{Map, Value};
use std::fs;

fn convert(unit: &[u8], target: Target) -> Vec<u8> {
    UnitReader::from_bytes(unit).unwrap().to_target(target).unwrap().into_bytes().unwrap()
}

#[test]
fn every_sample_comes_back_from_other_targets_and_from_json_byte_for_byte() {
    let Some(data) = lip_testing::sample("gltf") else { return };
    let samples: Map<String, Value> =
        serde_json::from_slice(&fs::read(data.join("expected.json")).unwrap()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("model.lip");
    let mut targets = [Target::BE32, Target::I686, Target::BE64, Target::LE32].into_iter().cycle();
    for (name, _) in samples.iter().filter(|(_, figures)| !figures["index_sum"].is_null()) {
        let target = targets.next().unwrap();
        demo(&[&"cook", &data.join(name), &"-o", &output, &"--target", &target.name()]).unwrap();
        let cooked = fs::read(&output).unwrap();
        let native = convert(&cooked, Target::HOST);
        assert!(convert(&native, target) == cooked, "{name}");
        fs::write(&output, native).unwrap();
        let stats: Value =
            serde_json::from_str(&demo(&[&"stats", &output, &"--json"]).unwrap()).unwrap();
        assert_eq!(stats["index_sum"], samples[name]["index_sum"], "{name}");

        let mut text = Vec::new();
        json::dump(&mut UnitReader::from_bytes(&cooked).unwrap(), &mut text, |_| ()).unwrap();
        assert!(
            json::build(&text, None, |_| ()).unwrap().into_bytes().unwrap() == cooked,
            "{name}"
        );
    }
}
