//! Member types in serde's data model.

use crate::reloaded;
use lip::{
    Array, Block, Lip, Map, Opt, Padding, Ptr, Ref, Runtime, SoftRef, Str, Weak, WeakArray, path,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Debug, PartialEq, Lip, Serialize, Deserialize)]
#[repr(C)]
struct Level {
    title: Str,
    heights: Array<u16>,
    texels: Block<16>,
    boss: Opt<Ptr<char>>,
    scores: Map<Str, u32>,
    peak: Weak<u16>,
    ridge: WeakArray<u16>,
    exit: Weak<u16>,
    padding: Padding<2>,
    state: Runtime<u8>,
}

fn level() -> Level {
    Level {
        title: "Moat".into(),
        heights: [3, 9, 4].into(),
        texels: [1, 2].into(),
        boss: Opt::Some(Ptr::new('D')),
        scores: [("bo".into(), 2), ("al".into(), 1)].into(),
        peak: path!(Level, heights[1]).into(),
        ridge: path!(Level, heights[1..3]).into(),
        exit: Weak::NULL,
        padding: Padding::new(),
        state: Runtime::new(),
    }
}

#[test]
fn each_member_type_reads_and_writes_as_its_standard_counterpart() {
    let json = json!({
        "title": "Moat", "heights": [3, 9, 4], "texels": [1, 2], "boss": "D",
        "scores": { "al": 1, "bo": 2 }, "peak": "heights[1]", "ridge": "heights[1..3]",
        "exit": null, "padding": null, "state": null,
    });
    assert_eq!(serde_json::to_value(level()).unwrap(), json);
    assert_eq!(serde_json::from_value::<Level>(json).unwrap(), level());
}

#[test]
fn a_loaded_weak_pointer_is_serialized_through_an_authored_copy() {
    let loaded = reloaded(&level());
    assert!(serde_json::to_value(&*loaded).unwrap_err().to_string().contains("lip::to_authored"));
    assert_eq!(serde_json::to_value(lip::to_authored(&*loaded)).unwrap()["peak"], "heights[1]");
}

#[test]
fn a_malformed_path_is_an_error() {
    let error = serde_json::from_value::<Weak<u8>>(json!("heights[one]")).unwrap_err();
    assert!(error.to_string().starts_with(r#""heights[one]" is not a path"#), "{error}");
}

#[test]
fn a_reference_keeps_its_id_and_its_type() {
    let reference = Ref::<Block<4>>::named("stone");
    let json = serde_json::to_value(reference).unwrap();
    assert_eq!(SoftRef::<Block<4>>::deserialize(&json).unwrap().to_ref(), reference);
    let error = Ref::<Block<8>>::deserialize(&json).unwrap_err();
    assert!(error.to_string().ends_with("is not the id of a `Block<8, u8>`"), "{error}");
}
