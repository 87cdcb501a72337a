//! Cooks the levels, and packs them into an archive.

use super::{Tour, generate};
use anyhow::Result;
use lip::{Target, UnitHead, UnitWriter};
use lip_pack::{ArchiveOptions, ArchiveWriter};
use lip_stream::{Archive, ListedItem, LoadList};
use std::path::Path;

/// Each level is one bucket with all that it needs, shared or not, and has a load list.
pub(super) fn master(tour: &Tour, folder: &Path) -> Result<Archive> {
    let path = folder.join("tour.lipa");
    let mut archive = ArchiveWriter::create(&path, ArchiveOptions::default())?;
    for number in 0..tour.levels {
        let (content, mut unit) = (generate::level(tour, number), UnitWriter::new(Target::HOST));
        for (name, prop, surface) in &content.props {
            unit.add(name, surface)?;
            unit.add(name, prop)?;
        }
        let level = unit.add(&content.name, &content.level)?;
        let unit = unit.into_bytes()?;
        let (name, size) = (format!("{}.lip", content.name), unit.len() as u64);
        let bucket = archive.add_unit(&name, None, &unit[..], size)?;
        let head = UnitHead::parse(&unit, size)?;
        let items: Vec<_> =
            head.items().map(|item| ListedItem { id: item.id, size: item.size as u32 }).collect();
        archive.add_list(LoadList::new(&content.name, vec![level.id()]), &items, &[bucket]);
    }
    archive.finish()?;
    Ok(Archive::open(path)?)
}
