//! Compares what the compiler says of each file in `fail/` with the `.stderr` beside it.
//!
//! `TRYBUILD=overwrite cargo test -p lip-diagnostics` writes those files anew.

#[test]
fn each_mistake_is_refused_with_its_own_message() {
    let cases = trybuild::TestCases::new();
    // With a case to run, trybuild builds the others too, and so meets the errors of instances.
    cases.pass("pass/*.rs");
    cases.compile_fail("fail/*.rs");
}

/// The full text of these errors quotes the standard library if its source is installed, so only
/// their first lines are compared.
#[test]
fn member_types_assert_their_rules_when_an_instance_is_built() {
    let output = std::process::Command::new(env!("CARGO"))
        .args(["rustc", "--offline", "--example=members", "--color=never", "--", "--cfg=refused"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    let text = String::from_utf8(output.stderr).unwrap();
    let panicked = |line| str::strip_prefix(line, "error[E0080]: evaluation panicked: ");
    let mut messages: Vec<_> = text.lines().filter_map(panicked).collect();
    messages.sort_unstable();
    let set = "`Mut::set` cannot overwrite a pointer, `Runtime`, validated type or smart member";
    let gap = |size| {
        let (place, bits) = ("of implicit padding before `1`", usize::BITS);
        let advice = "reorder its members, or put a `Padding` there";
        format!("`Tagged` has {size} {place} on {bits}-bit targets: {advice}")
    };
    let expected = [
        set,
        set,
        &gap("1 byte"),
        &gap("3 bytes"),
        "a LIP pointer or array cannot hold a zero-sized type",
        "a `Block` holds plain data, for which any bits are valid: use an `Array` for this type",
        "a `Mut` cannot edit a validated type or a flag set as plain data",
        "a discriminant has another value each time that it is evaluated",
        "a smart member must have the size and alignment of its `Stored` type",
        "the alignment of a `Block` must be a power of two, and at most 65,536",
        "the compiler lays this type out differently from its description",
        "the compiler places a member differently from its description",
        "the compiler places a member differently from its description",
        "the components of a vector must be plain data",
    ];
    assert_eq!(messages, expected, "{text}");
}
