//! Bad input gives an error that names the file and the cause, and damages nothing.

use crate::{demo, triangle};
use lip::{Target, UnitWriter};
use lip_assets::Geometry;
use serde_json::json;
use std::{fs, io, process::Command};

#[test]
fn a_malformed_model_is_refused_and_the_old_output_stays() {
    let folder = tempfile::tempdir().unwrap();
    let (model, output) = (folder.path().join("a.gltf"), folder.path().join("a.lip"));
    fs::write(&output, "old").unwrap();
    let refuse = |bytes: &[u8], cause: &str| {
        fs::write(&model, bytes).unwrap();
        let error = demo(&[&"cook", &model, &"-o", &output]).unwrap_err();
        assert!(error.contains("a.gltf") && error.contains(cause), "{cause}: {error}");
        assert_eq!(fs::read(&output).unwrap(), b"old");
    };
    for (pointer, value, cause) in [
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "accessors[9] is out of range"),
        ("/nodes/0/mesh", json!(1u64 << 32), "nodes[0].mesh"),
        ("/accessors/1/byteOffset", json!(45), "index 255"),
        ("/accessors/0/count", json!(4_000_000_000u32), "has only 48"),
        ("/accessors/4/count", json!(4_000_000_000u32), "over 64 MiB"),
        ("/accessors/4/sparse/indices/byteOffset", json!(47), "sparse: index 255"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin"),
        ("/buffers/0/uri", json!("asset:a.bin"), "not a local file"),
        ("/nodes/1", json!({"children": [0]}), "cycle"),
    ] {
        let mut json = triangle(folder.path());
        *json.pointer_mut(pointer).unwrap() = value;
        refuse(json.to_string().as_bytes(), cause);
    }
    refuse(br#"{"asset": {"version": "2.0"}, "extensionsRequired": ["X_fur"]}"#, "X_fur");
    refuse(b"glTF\x02\0\0\0\xff\0\0\0", "truncated");
    refuse(b"glTF\x02\0\0\0\x01\0\0\0", "less than its header");
}

#[test]
fn an_input_is_never_the_output() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("a.gltf");
    fs::write(&model, triangle(folder.path()).to_string()).unwrap();
    for input in [model.clone(), folder.path().join("é b.bin")] {
        let before = fs::read(&input).unwrap();
        assert!(demo(&[&"cook", &model, &"-o", &input]).unwrap_err().contains("own files"));
        assert_eq!(fs::read(&input).unwrap(), before);
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_or_is_killed_leaves_the_old_output_whole() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.gltf"), triangle(folder.path()).to_string()).unwrap();
    fs::write(folder.path().join("a.lip"), "old").unwrap();
    for (trap, code) in [("trap '' XFSZ;", Some(2)), ("", None)] {
        let script = format!(r#"{trap} ulimit -c 0; ulimit -f 1; exec "$0" cook a.gltf -o a.lip"#);
        let mut shell = Command::new("sh");
        shell.current_dir(&folder).args(["-c", &script, env!("CARGO_BIN_EXE_lip-demo")]);
        assert_eq!(shell.output().unwrap().status.code(), code);
        assert_eq!(fs::read(folder.path().join("a.lip")).unwrap(), b"old");
    }
}

#[test]
fn stats_refuses_a_unit_that_is_no_model() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut unit) = (folder.path().join("a.lip"), UnitWriter::new(Target::HOST));
    unit.add("indices", &Geometry::default()).unwrap();
    unit.save(&path).unwrap();
    assert!(demo(&[&"stats", &path]).unwrap_err().contains("holds no model"));
}

#[test]
fn stats_ends_quietly_on_a_closed_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let (model, output) = (folder.path().join("a.gltf"), folder.path().join("a.lip"));
    fs::write(&model, triangle(folder.path()).to_string()).unwrap();
    demo(&[&"cook", &model, &"-o", &output]).unwrap();
    let (_, writer) = io::pipe().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_lip-demo"));
    let result = command.arg("stats").arg(&output).stdout(writer).output().unwrap();
    assert!(result.status.success() && result.stderr.is_empty(), "{result:?}");
}

#[test]
fn draco_that_is_optional_cooks_only_with_a_fallback() {
    let folder = tempfile::tempdir().unwrap();
    let (model, output) = (folder.path().join("a.gltf"), folder.path().join("a.lip"));
    let cook = |json: &serde_json::Value| {
        fs::write(&model, json.to_string()).unwrap();
        demo(&[&"cook", &model, &"-o", &output])
    };
    let mut json = triangle(folder.path());
    json["meshes"][0]["primitives"][0]["extensions"] = json!({"KHR_draco_mesh_compression": {}});
    cook(&json).unwrap();
    assert!(demo(&[&"stats", &output]).unwrap().contains("position sum         3\n"));
    json["accessors"][0]["bufferView"].take();
    assert!(cook(&json).unwrap_err().contains("KHR_draco_mesh_compression"));
    // Without the extension, an accessor with no buffer view is zeros.
    json["meshes"][0]["primitives"][0]["extensions"].take();
    cook(&json).unwrap();
    assert!(demo(&[&"stats", &output]).unwrap().contains("position sum         0\n"));
}
