//! What going from one build to the next costs the player.

use crate::{progress, table::Table, text::counted};
use anyhow::Result;
use lip_tools::{Build, PatchReason, StoreUpdate};
use serde::Serialize;
use std::{cmp::Reverse, collections::BTreeMap, fmt};

/// How many of a patch's largest items and raw files are listed.
const LARGEST: usize = 10;

/// What a patch archive would hold.
#[derive(Serialize)]
pub(super) struct PatchReport {
    size: u64,
    /// The largest first.
    reasons: Vec<ReasonTotal>,
    largest: Vec<PatchEntry>,
}

#[derive(Serialize)]
struct ReasonTotal {
    reason: &'static str,
    #[serde(skip)]
    in_words: &'static str,
    part_count: usize,
    size: u64,
}

#[derive(Serialize)]
struct PatchEntry {
    name: String,
    reason: &'static str,
    size: u64,
}

/// A reason's name in JSON, and its explanation in the text report.
fn spell(reason: PatchReason) -> (&'static str, &'static str) {
    match reason {
        PatchReason::Added => ("added", "new"),
        PatchReason::Target => ("target", "for another target"),
        PatchReason::Types => ("types", "in a unit with a type that has changed"),
        PatchReason::Entry => ("entry", "with another memory class, transience or former name"),
        PatchReason::Language => ("language", "localised, and their common version has changed"),
        _ => ("content", "changed"),
    }
}

impl PatchReport {
    pub(super) fn between(old: &Build, new: &Build) -> Result<Self> {
        let (parts, mut shares) = (old.patch_to(new)?, BTreeMap::new());
        for part in &parts {
            let (reason, in_words) = spell(part.reason);
            let share = shares.entry(part.reason).or_insert(ReasonTotal {
                reason,
                in_words,
                part_count: 0,
                size: 0,
            });
            share.part_count += 1;
            share.size += part.size;
        }
        let mut reasons: Vec<_> = shares.into_values().collect();
        reasons.sort_by_key(|share| Reverse(share.size));
        let largest = parts.iter().take(LARGEST);
        let largest = largest.map(|it| PatchEntry {
            name: it.asset.to_string(),
            reason: spell(it.reason).0,
            size: it.size,
        });
        Ok(Self { size: parts.iter().map(|it| it.size).sum(), reasons, largest: largest.collect() })
    }
}

impl fmt::Display for PatchReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.reasons.is_empty() {
            return Ok(());
        }
        let mut reasons = Table::new(["bytes", "count", "items and raw files that are"]);
        self.reasons.iter().for_each(|it| reasons.row([&it.size, &it.part_count, &it.in_words]));
        let mut largest = Table::new(["bytes", "reason", "the largest"]);
        self.largest.iter().for_each(|it| largest.row([&it.size, &it.reason, &it.name]));
        write!(f, "\nA patch archive would hold about {} bytes:\n{reasons}\n{largest}", self.size)
    }
}

/// An update through a store that patches by chunks.
#[derive(Serialize)]
pub(super) struct StoreReport {
    chunk_size: u64,
    download_size: u64,
    aligned_download_size: u64,
    rewritten_size: u64,
    changed_file_count: usize,
    file_count: usize,
}

impl StoreReport {
    /// Returns `None` unless the builds have the same kinds of source. A folder is not compared
    /// with an archive, nor are builds with different numbers of patches.
    pub(super) fn between(old: &Build, new: &Build) -> Result<Option<Self>> {
        if !old.sources().map(|it| it.kind()).eq(new.sources().map(|it| it.kind())) {
            return Ok(None);
        }
        let update = StoreUpdate::between(old, new, &progress::share("Comparing chunks"))?;
        Ok(Some(Self {
            chunk_size: StoreUpdate::CHUNK_SIZE,
            download_size: update.download,
            aligned_download_size: update.aligned_download,
            rewritten_size: update.rewritten,
            changed_file_count: update.changed_files,
            file_count: update.files,
        }))
    }

    pub(super) fn sends_anything(&self) -> bool {
        self.changed_file_count > 0
    }
}

impl fmt::Display for StoreReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            download_size, aligned_download_size, rewritten_size, changed_file_count, ..
        } = self;
        writeln!(f, "\nA store that patches by chunks of 1 MiB:")?;
        writeln!(
            f,
            "downloads  {download_size} bytes, or {aligned_download_size} if it cannot find moved chunks"
        )?;
        writeln!(
            f,
            "rewrites   {rewritten_size} bytes, in {changed_file_count} of {}",
            counted(self.file_count, "file")
        )
    }
}
