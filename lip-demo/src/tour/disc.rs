//! Cooks the levels, and lays their units on a disc image.

use super::{Tour, generate};
use anyhow::Result;
use lip::{Target, UnitWriter};
use std::{
    fs::File,
    io::{self, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
};

pub(super) struct DiscImage {
    pub(super) path: PathBuf,
    /// Where each level's unit lies.
    pub(super) units: Vec<Range<u64>>,
}

/// Each unit has all that its level needs, shared or not, and starts at a sector.
pub(super) fn master(tour: &Tour, folder: &Path) -> Result<DiscImage> {
    let (path, mut units) = (folder.join("disc.img"), Vec::new());
    let (mut image, mut start) = (File::create(&path)?, 0);
    for number in 0..tour.levels {
        let (content, mut unit) = (generate::level(tour, number), UnitWriter::new(Target::HOST));
        for (name, prop, surface) in &content.props {
            unit.add(name, surface)?;
            unit.add(name, prop)?;
        }
        unit.add(&content.name, &content.level)?;
        let cooked = folder.join(format!("level-{number}.lip"));
        unit.save(&cooked)?;

        image.seek(SeekFrom::Start(start))?;
        let end = start + io::copy(&mut File::open(cooked)?, &mut image)?;
        units.push(start..end);
        start = end.next_multiple_of(tour.drive.sector_size.get().into());
    }
    Ok(DiscImage { path, units })
}
