//! Every limit of planning and packing. Those of an archive are in [`lip_stream::limits`].

/// The most bytes of a manifest, a regions file or a layout file.
pub const MAX_JSON_SIZE: u64 = 1 << 30;

/// The most assets of a manifest, or items and raw files of a planned archive.
pub const MAX_ASSETS: usize = 1 << 24;

/// The most regions.
pub const MAX_REGIONS: usize = 4096;

/// The largest total size of a manifest's assets, counting each once and in a bucket of its own.
pub const MAX_DISC_SIZE: u64 = 1 << 48;

/// The largest [effort](crate::PlanOptions::effort).
pub const MAX_EFFORT: f64 = 1000.0;

/// The largest [`KWay::k`](field@crate::KWay::k).
pub const MAX_K: usize = 6;

/// The most dangling references that are listed. The rest are counted.
pub const MAX_LISTED_REFERENCES: usize = 20;

pub(crate) fn check_counts(assets: usize, regions: usize) -> Result<(), String> {
    for (what, count, limit) in [("assets", assets, MAX_ASSETS), ("regions", regions, MAX_REGIONS)]
    {
        if count > limit {
            return Err(format!("it has {count} {what}; the limit is {limit}"));
        }
    }
    Ok(())
}
