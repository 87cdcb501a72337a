//! Checks the member offsets in a description against those that the compiler has chosen.

use super::{Member, Placer};

/// Asserts that `members`, placed from `start` on, have the leading entries of `offsets` as their
/// offsets. Returns the remaining entries.
#[track_caller]
pub(super) const fn assert_offsets<'a>(
    start: usize,
    mut members: &[Member],
    mut offsets: &'a [usize],
) -> &'a [usize] {
    let mut placer = Placer::new(start);
    while let [member, later_members @ ..] = members {
        let [offset, later_offsets @ ..] = offsets else { panic!("each member has an offset") };
        let layout = member.ty().host();
        // `repr(transparent)` does not specify the offset of a zero-sized member.
        assert!(
            placer.place(layout) == *offset || layout.size == 0,
            "the compiler places a member differently from its description"
        );
        members = later_members;
        offsets = later_offsets;
    }
    offsets
}
