//! Units and values as JSON.

use crate::{
    everything::Everything,
    targets::{TARGETS, corpus},
    values::{at, longest_chain, on_a_small_stack},
};
use fastrand::Rng;
use lip::{
    Array, Error, ErrorKind, Lip, Map, Opt, Ptr, Ref, Str, Target, UnitWriter, Weak,
    schema::Schema,
    value::{
        OwnedValue, UnitItem, UnitReader,
        json::{self, Json, Names},
    },
};

fn dump(unit: &[u8]) -> String {
    let mut text = Vec::new();
    json::dump(&mut UnitReader::from_bytes(unit).unwrap(), &mut text, |_| ()).unwrap();
    String::from_utf8(text).unwrap()
}

fn build(text: impl AsRef<[u8]>) -> Result<Vec<u8>, Error> {
    json::build(text.as_ref(), None, |_| ())?.into_bytes()
}

/// The JSON of `value`, once that has been seen to build into the same bytes.
fn line(value: &impl Lip) -> String {
    let unit = lip::to_bytes_with_schema(value).unwrap();
    assert!(build(dump(&unit)).unwrap() == *unit, "{}", dump(&unit));
    json::to_line(OwnedValue::of(value).unwrap().root(), &Names::from_iter(["Keep"]), 1000)
}

#[test]
fn a_dump_builds_into_the_same_bytes_for_every_target() {
    for unit in TARGETS.into_iter().flat_map(corpus) {
        assert!(build(dump(&unit)).unwrap() == unit);
    }
    let empty = UnitWriter::new(Target::HOST).into_bytes().unwrap();
    assert_eq!(build(dump(&empty)).unwrap(), empty);
}

#[test]
fn every_number_comes_back_bit_for_bit() {
    let odd_nan = f32::from_bits(0xff80_0001);
    assert_eq!(
        line(&[
            0.1,
            -0.0,
            1e-45,
            f32::MAX,
            f32::NEG_INFINITY,
            f32::from_bits(0x7fc0_0000),
            odd_nan
        ]),
        r#"[0.1, -0.0, 1e-45, 3.4028235e38, "-Infinity", "NaN", "NaN:0xff800001"]"#
    );
    assert_eq!(line(&[1u64 << 53, u64::MAX]), r#"[9007199254740992, "18446744073709551615"]"#);
    assert_eq!(line(&i64::MIN), r#""-9223372036854775808""#);
    let rng = &mut Rng::with_seed(1);
    line(&(0..2000).map(|_| f32::from_bits(rng.u32(..))).collect::<Array<_>>());
    line(&(0..2000).map(|_| f64::from_bits(rng.u64(..))).collect::<Array<_>>());
    #[cfg(feature = "half")]
    {
        line(&(0..=u16::MAX).step_by(7).map(half::f16::from_bits).collect::<Array<_>>());
        line(&(0..=u16::MAX).step_by(7).map(half::bf16::from_bits).collect::<Array<_>>());
    }
}

#[test]
fn nothing_is_told_from_something_that_is_nothing() {
    let nested: [Opt<Opt<u8>>; 3] = [None, Some(None.into()), Some(Some(1).into())].map(Opt::from);
    assert_eq!(line(&nested), r#"[null, {"Some": null}, {"Some": 1}]"#);
    let references: [Opt<Ref<Everything>>; 3] =
        [None, Some(Ref::NULL), Some(Ref::named("Keep"))].map(Opt::from);
    assert_eq!(line(&references), r##"[null, "#null", "Keep"]"##);
    assert_eq!(line(&Opt::<Ptr<Weak<u8>>>::from(Ptr::new(Weak::NULL))), r#"{"Some": null}"#);
    assert_eq!(
        line(
            &Ref::<Everything>::from_id(lip::ItemId::from_hashes(
                Everything::ID,
                0xe40c292ce8b7be43
            ))
            .unwrap()
        ),
        r##""#e8b7be43e40c292c""##
    );
}

#[test]
fn many_bytes_are_base64_and_a_line_is_cut_at_its_limit() {
    assert_eq!(line(&[255u8; 18]), format!("\"{}\"", "/".repeat(24)));
    let text = OwnedValue::of(&Str::from("é\"\n")).unwrap();
    let cut = [2, 4, 8].map(|limit| json::to_line(text.root(), &Names::default(), limit));
    assert_eq!(cut, ["\"...", "\"é\\...", r#""é\"\n""#]);
}

#[derive(Lip, Debug)]
#[lip(item)]
#[repr(C)]
struct Lamp {
    watts: u16,
    label: Str,
    zones: Map<Str, [f32; 2]>,
    main: Weak<[f32; 2]>,
    #[lip(default = true, alias = "lit")]
    on: bool,
}

fn lamp_unit() -> Vec<u8> {
    let zones = Map::from_iter([("a".into(), [1.0, 2.5]), ("b".into(), [0.0; 2])]);
    let main = Weak::to(at("zones[1].value"));
    let mut unit = UnitWriter::new(Target::LE64);
    unit.add("lamp", &Lamp { watts: 60, label: "é🏰".into(), zones, main, on: true }).unwrap();
    unit.into_bytes().unwrap()
}

#[test]
fn a_dump_is_laid_out_for_people() {
    let expected = r#"{
  "lip": 1,
  "target": "le64",
  "compression": "balanced",
  "block_size": 262144,
  "items": [
    {
      "name": "lamp",
      "type": "Lamp",
      "block": 0,
      "value": {
        "watts": 60,
        "label": "é🏰",
        "zones": {
          "a": [1.0, 2.5],
          "b": [0.0, 0.0]
        },
        "main": "zones[1].value",
        "on": true
      }
    }
  ],
"#;
    assert_eq!(dump(&lamp_unit()).split_once("  \"schema\"").unwrap().0, expected);
}

#[test]
fn json_as_people_save_it_builds_the_same_unit() {
    let (unit, text) = (lamp_unit(), dump(&lamp_unit()));
    let utf16 = |mark: &str, unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("{mark}{text}").encode_utf16().flat_map(unit).collect()
    };
    let sorted: serde_json::Value = serde_json::from_str(&text).unwrap();
    let swapped = "\"b\": [0, 0e5], \"\\u0061\": [1, 25e-1]";
    let forms = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        utf16("\u{feff}", u16::to_le_bytes),
        utf16("\u{feff}", u16::to_be_bytes),
        utf16("", u16::to_le_bytes),
        sorted.to_string().into_bytes(),
        text.replace("\"a\": [1.0, 2.5],\n          \"b\": [0.0, 0.0]", swapped).into_bytes(),
        text.replace("é🏰", "\\u00e9\\ud83c\\udff0").into_bytes(),
        text.replace("\"on\"", "\"lit\"").replace("262144", "262144.0").into_bytes(),
        text.replace(",\n        \"on\": true", "").replace("\"block\": 0,", "").into_bytes(),
    ];
    let numbers = ["60.0", "6e1", "600E-1", "\"60\""]
        .map(|it| text.replace(": 60,", &format!(": {it},")).into_bytes());
    for (number, form) in forms.iter().chain(&numbers).enumerate() {
        assert!(form != text.as_bytes() && build(form).unwrap() == unit, "form {number}");
    }
    let by_hand = r#"{"target": "x86_64-pc-windows-msvc", "items": [{"value": {"main": "zones[1].value", "watts": 60,
        "zones": {"b": [0, 0], "a": [1, 2.5]}, "label": "é🏰"}, "type": "Lamp", "name": "lamp"}]}"#;
    let schema = Schema::of::<Lamp>().unwrap().into();
    assert_eq!(
        json::build(by_hand.as_bytes(), Some(schema), |_| ()).unwrap().into_bytes().unwrap(),
        unit
    );
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let text = dump(&lamp_unit());
    let cases = [
        (
            ": 60,",
            ": 60.5,",
            12,
            "item \"lamp\": Lamp.watts: expected an integer from 0 to 65535, found 60.5",
        ),
        (": 60,", ": 1e400,", 12, "expected an integer from 0 to 65535, found 1e400"),
        (": 60,", ": 60,,", 12, "not JSON: key must be a string"),
        (": 60,", ": 60, \"watts\": 1,", 12, "expected each key once, found \"watts\" twice"),
        ("\"watts\": 60,", "", 11, "the member `watts` is missing"),
        (
            "\"label\"",
            "\"lable\"",
            13,
            "expected a member of `Lamp` (watts, label, zones, main, on), found \"lable\"",
        ),
        (
            "2.5]",
            "1e39]",
            15,
            "Lamp.zones[0].value[1]: expected a number that fits an `f32`, found 1e39",
        ),
        ("2.5]", "2, 3]", 15, "expected 2 elements, found 3"),
        ("\"b\":", "\"a\":", 16, "expected each key once, found \"a\" twice"),
        (
            "zones[1]",
            "zones[2]",
            18,
            "Lamp.main: cannot point at `zones[2].value`: `[2]` is outside 2 elements",
        ),
        ("\"Lamp\"", "\"Lump\"", 9, "expected a type of the schema (Lamp), found \"Lump\""),
        ("\"le64\"", "\"z80\"", 3, "\"z80\" is not a known target"),
        ("\"lip\": 1", "\"lip\": 2", 2, "expected version 1 of the JSON form, found 2"),
        ("\"block\"", "\"blocks\"", 10, "found \"blocks\""),
        ("\"schema\": \"", "\"schema\": \"AAAA", 23, "the schema cannot be used"),
    ];
    for (right, wrong, line, cause) in cases {
        let error = build(text.replace(right, wrong)).unwrap_err();
        assert!(
            error.line() == Some(line) && error.to_string().contains(cause),
            "{wrong}: {error}"
        );
    }
    let mut latin1 = text.clone().into_bytes();
    latin1[text.find('é').unwrap()] = 0xe9;
    let message = build(latin1).unwrap_err().to_string();
    assert_eq!(message, "line 13, column 19: this is not UTF-8 text: save the file as UTF-8");
    assert!(build("").is_err() && build("[".repeat(100_000)).is_err());
}

#[test]
fn a_typed_value_needs_no_quotes() {
    let mut lamp =
        UnitReader::from_bytes(lamp_unit()).unwrap().item(0).unwrap().value().unwrap().clone();
    let edits = [
        ("label", "12"),
        ("main", "zones[0].value"),
        ("zones[0].value", "[-Infinity"),
        ("zones[0].value[1]", "-Infinity"),
        ("on", "false"),
    ];
    let results = edits.map(|(path, text)| {
        let json = Json::typed(text, lamp.get(&at(path)).unwrap());
        json.and_then(|json| lamp.set(&at(path), &json)).is_ok()
    });
    assert_eq!(results, [true, true, false, true, true]);
    let lamp = lamp.load::<Lamp>().unwrap();
    assert_eq!(
        (&*lamp.label, lamp.main.get(), lamp.on),
        ("12", Some(&[1.0, f32::NEG_INFINITY]), false)
    );
}

#[test]
fn the_deepest_item_goes_through_json_on_a_small_stack() {
    let mut unit = UnitWriter::new(Target::HOST);
    unit.copy(&UnitItem::new("chain", longest_chain())).unwrap();
    let unit = unit.into_bytes().unwrap();
    on_a_small_stack(move || {
        let text = dump(&unit).replace("  ", "");
        assert!(build(&text).unwrap() == unit);
        let error = build(text.replace("null", "{\"next\": null}")).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::TooDeep));
    });
}

#[test]
fn a_short_text_cannot_ask_for_a_huge_item() {
    let empty = lip::to_bytes_with_schema(&Array::<Opt<[u8; 1 << 20]>>::default()).unwrap();
    let text = dump(&empty)
        .replace("\"value\": []", &format!("\"value\": [null{}]", ",null".repeat(1000)));
    assert!(matches!(build(text).unwrap_err().kind(), ErrorKind::Expansion { .. }));
}
