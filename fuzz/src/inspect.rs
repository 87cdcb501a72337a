//! Does to a value that has passed its check all that a tool might.

use crate::ok;
use lip::{
    Target,
    value::{
        Input, OwnedValue, View, diff,
        json::{self, Json, Names},
    },
};

/// An item's values can be a thousand times its bytes, which is allowed and too slow to fuzz.
const MOST_VALUES: usize = 2000;

pub(crate) fn assert_same(old: &OwnedValue, new: &OwnedValue) {
    let change = ok(diff(old.root(), new.root())).and_then(|mut changes| changes.next());
    assert!(change.is_none(), "{change:?}");
}

pub(crate) fn value(value: &OwnedValue) -> Option<()> {
    let parts: Vec<_> = value.root().walk().take(MOST_VALUES).map(|it| it.value).collect();
    if parts.len() == MOST_VALUES {
        return Some(());
    }
    for part in &parts {
        assert!(part.range().end <= value.bytes().len());
        if let View::Weak(Some(target)) = part.view() {
            assert!(target.range().end <= value.bytes().len());
        }
    }
    for target in [Target::LE64, Target::BE32] {
        ok(value.to_target(target)).inspect(|converted| assert_same(value, converted));
    }
    let mut text = Vec::new();
    ok(json::write(&mut text, value.root(), &Names::default()))?;

    // The bytes choose one part to edit.
    let choice = crc32fast::hash(value.bytes()) as usize;
    _ = value.value_at(choice % value.bytes().len()).map(|it| it.path());
    let part = parts[choice % parts.len()];
    let (path, mut edited) = (part.path(), value.clone());
    let line = json::to_line(part, &Names::default(), 200);
    ok(Json::typed(&line, part)).map(|json| ok(edited.set(&path, &json)));
    ok(edited.insert(&path, 0, Input::DEFAULT));
    ok(edited.remove(&path, 1));
    ok(edited.set(&path, Input::SOME));
    ok(diff(value.root(), edited.root()))?.for_each(|change| _ = change.path());
    // What an edit has made must pass the check of a file.
    let mut unit = lip::UnitWriter::new(edited.target()).compression(lip::Compression::None);
    ok(unit.copy(&lip::value::UnitItem::new("it", edited)))?;
    lip::value::UnitReader::from_bytes(ok(unit.into_bytes())?).unwrap().item(0).unwrap();
    Some(())
}
