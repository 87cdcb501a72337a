//! What changes a type's id and version hash, and what does not.

use lip::{Array, Block, Lip, Opt, Ptr, Ref, Runtime, TypeHash, Weak};

/// The id and version of the `It` among these items, which are in a scope of their own.
macro_rules! hashes {
    ($($item:item)*) => {{
        $(#[derive(Lip)] $item)*
        (It::ID, It::TYPE.version())
    }};
}

#[track_caller]
fn assert_same_id_and_distinct_versions(hashes: &[(TypeHash, lip::schema::VersionHash)]) {
    for (i, (id, version)) in hashes.iter().enumerate() {
        assert_eq!(*id, hashes[0].0, "case {i}");
        assert_eq!(hashes.iter().position(|other| other.1 == *version), Some(i));
    }
}

#[test]
fn a_type_that_moves_to_another_module_keeps_its_files() {
    mod before {
        #[derive(lip::Lip)]
        #[repr(C)]
        pub(super) struct Moved(pub(super) lip::Array<u8>);
    }
    mod after {
        #[derive(lip::Lip)]
        #[repr(C)]
        pub(super) struct Moved(pub(super) lip::Array<u8>);
    }

    assert_eq!(before::Moved::ID, after::Moved::ID);
    assert_eq!(before::Moved::TYPE.version(), after::Moved::TYPE.version());
    let bytes = lip::to_bytes(&before::Moved([1, 2].into())).unwrap();
    assert_eq!(lip::load::<after::Moved>(bytes).unwrap().0, [1, 2]);
}

#[test]
fn an_id_is_the_fnv_1a_hash_of_the_name() {
    #[derive(Lip)]
    #[lip(name = "foobar")]
    #[repr(C)]
    struct It;

    assert_eq!(It::ID.get(), 0xbf9c_f968);
}

#[test]
fn notes_for_editors_hooks_and_runtime_contents_change_nothing() {
    let plain = hashes! { #[repr(C)] struct It { a: f32, b: Runtime<u8> } };
    let annotated = hashes! {
        /// A comment.
        #[lip(validate = |_| Ok::<_, u8>(()))]
        #[repr(C)]
        struct It {
            /// Another.
            #[lip(base, exposed, read_only, range = 0..=1, custom(color), default = 1.0)]
            a: f32,
            b: Runtime<String>,
        }
    };
    assert_eq!(plain, annotated);
}

#[test]
fn pinned_names_let_types_members_and_variants_be_renamed() {
    let before = hashes! {
        #[repr(u8)] enum Old { Off }
        #[repr(C)] struct It { a: Array<Old> }
    };
    let after = hashes! {
        #[lip(name = "Old")] #[repr(u8)] enum New { #[lip(name = "Off")] Idle }
        #[repr(C)] struct It { #[lip(name = "a")] b: Array<New> }
    };
    assert_eq!(before, after);
}

#[test]
fn a_name_or_an_argument_changes_the_id() {
    #[derive(Lip)]
    #[repr(C)]
    struct Pair<A, B, const N: usize>([A; N], B);

    let mut ids = vec![
        Pair::<u8, i8, 1>::ID,
        Pair::<i8, u8, 1>::ID,
        Pair::<u8, i8, 2>::ID,
        hashes! { #[repr(C)] struct It; }.0,
        hashes! { #[lip(name = "Other")] #[repr(C)] struct It; }.0,
    ];
    ids.sort_unstable();
    ids.dedup();
    assert_eq!(ids.len(), 5);
}

#[test]
fn any_change_to_a_structs_shape_changes_its_version() {
    assert_same_id_and_distinct_versions(&[
        hashes! { #[repr(C)] struct It { a: u32, b: u32 } },
        hashes! { #[repr(C)] struct It { b: u32, a: u32 } },
        hashes! { #[repr(C)] struct It { a: u32, c: u32 } },
        hashes! { #[repr(C)] struct It { a: u32, b: i32 } },
        hashes! { #[repr(C)] struct It { a: u32, b: u32, c: () } },
        hashes! { #[repr(C, align(8))] struct It { a: u32, b: u32 } },
        hashes! { #[repr(C)] struct It { a: Block<4> } },
        hashes! { #[repr(C)] struct It { a: Block<8> } },
        hashes! { #[repr(C)] struct It { a: Array<Part> } #[repr(C)] struct Part(u8); },
        hashes! { #[repr(C)] struct It { a: Array<Part> } #[repr(C)] struct Part(i8); },
    ]);
}

#[test]
fn any_change_to_an_enums_values_changes_its_version() {
    assert_same_id_and_distinct_versions(&[
        hashes! { #[repr(u8)] enum It { A, B } },
        hashes! { #[repr(u8)] enum It { A, C } },
        hashes! { #[repr(u8)] enum It { A, B = 2 } },
        hashes! { #[repr(u8)] enum It { A, B, C } },
        hashes! { #[repr(i8)] enum It { A, B } },
        hashes! { #[repr(u8)] enum It { A(u8), B(u32) } },
        hashes! { #[repr(C, u8)] enum It { A(u8), B(u32) } },
    ]);
}

#[test]
fn a_version_covers_a_whole_cycle_wherever_it_is_first_entered() {
    let cycle = hashes! {
        #[repr(C)] struct It(Array<Other>);
        #[repr(C)] struct Other(Weak<It>, Opt<Ptr<Other>>, u8);
    };
    let changed = hashes! {
        #[repr(C)] struct It(Array<Other>);
        #[repr(C)] struct Other(Weak<It>, Opt<Ptr<Other>>, u16);
    };
    assert_same_id_and_distinct_versions(&[cycle, changed]);

    #[derive(Lip)]
    #[repr(C)]
    struct It(Array<Other>);
    #[derive(Lip)]
    #[repr(C)]
    struct Other(Weak<It>, Opt<Ptr<Other>>, u8);
    assert_ne!(Other::TYPE.version(), cycle.1);
    assert_eq!(It::TYPE.version(), cycle.1);
}

#[test]
fn a_version_does_not_cover_the_items_that_are_only_referred_to() {
    // Generic item types do not register, so these two can share a name.
    let before = hashes! {
        #[repr(C)] struct It(Ref<Referent<1>>);
        #[lip(item)] #[repr(C)] struct Referent<const N: usize>([u8; N]);
    };
    let after = hashes! {
        #[repr(C)] struct It(Ref<Referent<1>>);
        #[lip(item)] #[repr(C)] struct Referent<const N: usize>([f64; N]);
    };
    assert_eq!(before, after);
}
