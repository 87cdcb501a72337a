//! The viewer's own limits.

/// The most bytes that are shown of a raw file, or around a fault in a file.
pub const MAX_RAW_BYTES: u64 = 64 << 20;

/// The most bytes of earlier versions of items that are kept for undo. The last edit is always
/// kept.
pub const MAX_UNDO_BYTES: usize = 1 << 30;

/// When an archive's table of contents is lost, the search for its units ends after this many
/// damaged heads.
pub const MAX_BAD_HEADS: usize = lip_tools::limits::MAX_BAD_HEADS;

/// The most pixels along either side of a picture that gets a preview.
pub const MAX_PICTURE_SIDE: u32 = 16_384;

/// The most memory that decoding such a picture may take.
pub const MAX_PICTURE_BYTES: u64 = 512 << 20;

/// The most triangles that the preview of a model draws.
pub const MAX_TRIANGLES: usize = 2_000_000;

/// The most values that are listed for a search, or for one item that has changed.
pub const MAX_LISTED_VALUES: usize = 10_000;

/// The most regions that are listed as loading one item.
pub const MAX_REGIONS: usize = 1000;

/// The most bytes of text that go to the clipboard.
pub const MAX_COPIED_BYTES: usize = 64 << 20;
