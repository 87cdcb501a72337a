//! Layouts and gaps on each target.

use crate::{TARGETS, layout, offsets, written};
use lip::{Array, Lip, Opt, Padding, Ptr, Target, schema::Kind};

/// Each gap's offset and size, and the member that follows or else the variant that leaves it.
fn gaps<T: Lip>(target: Target) -> Vec<(usize, usize, &'static str)> {
    let describe = |gap: lip::schema::Gap| {
        let name = gap.before.map(|it| it.name()).or(gap.variant.map(|it| it.name()));
        (gap.offset, gap.size, name.unwrap_or("end"))
    };
    T::TYPE.gaps(target).into_iter().map(describe).collect()
}

#[derive(Lip)]
#[repr(C)]
struct Record {
    kind: u8,
    stamp: u64,
    next: Ptr<u8>,
    count: u16,
}

#[test]
fn words_and_64_bit_numbers_follow_the_target() {
    let on = |target| (offsets::<Record>(target), layout::<Record>(target));
    assert_eq!(on(Target::LE64), (vec![0, 8, 16, 24], (32, 8)));
    assert_eq!(on(Target::LE32), (vec![0, 8, 16, 20], (24, 8)));
    assert_eq!(on(Target::I686), (vec![0, 4, 12, 16], (20, 4)));
    assert_eq!((on(Target::BE64), on(Target::BE32)), (on(Target::LE64), on(Target::LE32)));
}

#[test]
fn gaps_are_listed_for_each_target() {
    assert_eq!(gaps::<Record>(Target::LE64), [(1, 7, "stamp"), (26, 6, "end")]);
    assert_eq!(gaps::<Record>(Target::BE32), [(1, 7, "stamp"), (22, 2, "end")]);
    assert_eq!(gaps::<Record>(Target::I686), [(1, 3, "stamp"), (18, 2, "end")]);
    assert_eq!(gaps::<Opt<f64>>(Target::I686), [(1, 3, "end")]);
}

#[test]
fn the_tail_of_an_aligned_struct_counts() {
    #[derive(Lip)]
    #[repr(C, align(16))]
    struct Aligned([u8; 5]);

    for target in TARGETS {
        assert_eq!(layout::<[Aligned; 2]>(target), (32, 16));
        assert_eq!(gaps::<Aligned>(target), [(5, 11, "end")]);
    }
    assert_eq!(written(&Aligned([9; 5])), [&[9; 5][..], &[0; 11]].concat());
}

#[test]
fn an_enums_repr_decides_where_its_payloads_start() {
    #[derive(Lip)]
    #[repr(u8)]
    enum Primitive {
        Small { a: u16 },
        Large { b: u64 },
    }
    #[derive(Lip)]
    #[repr(C, u8)]
    enum Tagged {
        Small { a: u16 },
        Large { b: u64 },
    }

    assert_eq!(gaps::<Primitive>(Target::LE32), [(1, 1, "a"), (4, 12, "Small"), (1, 7, "b")]);
    assert_eq!(gaps::<Tagged>(Target::LE32), [(1, 7, "a"), (10, 6, "Small"), (1, 7, "b")]);
    assert_eq!(gaps::<Tagged>(Target::I686), [(1, 3, "a"), (6, 6, "Small"), (1, 3, "b")]);

    let value = Tagged::Small { a: 1 };
    let (Tagged::Small { a }, Kind::Enum(it)) = (&value, Tagged::TYPE.kind()) else { panic!() };
    let (_, offset) = it.offsets(&it.variants()[0], Target::HOST).next().unwrap();
    assert_eq!(std::ptr::from_ref(a).addr() - (&raw const value).addr(), offset);
}

#[test]
fn explicit_padding_has_a_size_for_each_pointer_width() {
    #[derive(Lip)]
    #[lip(explicit_padding(all_targets))]
    #[repr(C)]
    struct Padded {
        kind: u8,
        padding: Padding<7, 3>,
        values: Array<u8>,
    }

    assert_eq!(TARGETS.map(|target| offsets::<Padded>(target)[2]), [8, 8, 4, 4, 4]);
    assert_eq!(TARGETS.map(|target| gaps::<Padded>(target).len()), [0; 5]);
    assert_eq!(written(&bytemuck::cast::<_, Padding<3>>([0xffu8; 3])), [0; 3]);
}
