//! `lip.pack`.

use crate::{
    error::{Error, Result, warn},
    options::{OneOrMore, compression_named},
    schema::Schema,
    writer::make_folder_of,
};
use lip_pack::{ArchiveOptions, FolderPacker, PackError, PackOptions, RegionPacker, Regions};
use lip_stream::{Archive, archive::Omission};
use pyo3::prelude::*;
use std::{
    io,
    path::{Path, PathBuf},
};

/// Packs a folder of units and raw files into an archive, a patch or a DLC.
#[pyfunction]
#[pyo3(signature = (
    folder, archive, *, base = OneOrMore::default(), keep_missing = false,
    dlc_of = OneOrMore::default(), allow_dangling = false, exclude = OneOrMore::default(),
    raw = OneOrMore::default(), target = None, compression = None, strip = false, schema = None,
    roots = OneOrMore::default(), regions = None, budget = None, segment_size = None,
    stable = false, previous = None,
))]
#[allow(clippy::too_many_arguments, reason = "they are keywords in Python")]
pub(crate) fn pack(
    py: Python<'_>,
    folder: PathBuf,
    archive: PathBuf,
    base: OneOrMore<PathBuf>,
    keep_missing: bool,
    dlc_of: OneOrMore<PathBuf>,
    allow_dangling: bool,
    exclude: OneOrMore<String>,
    raw: OneOrMore<String>,
    target: Option<&str>,
    compression: Option<&str>,
    strip: bool,
    schema: Option<&Schema>,
    roots: OneOrMore<String>,
    regions: Option<PathBuf>,
    budget: Option<u64>,
    segment_size: Option<u64>,
    stable: bool,
    previous: Option<PathBuf>,
) -> Result<Py<PyAny>> {
    let (is_patch, has_regions) = (!base.0.is_empty(), regions.is_some());
    require(is_patch || !keep_missing, "`keep_missing` needs a `base`")?;
    require(!is_patch || previous.is_none(), "give either `base` or `previous`")?;
    require(!has_regions || roots.0.is_empty(), "give either `regions` or `roots`")?;
    require(
        budget.is_none() || (has_regions && !is_patch),
        "`budget` needs `regions`, and no `base`",
    )?;
    let compression = compression.map(compression_named).transpose()?;
    let target = target.map(str::parse).transpose()?;

    let (header, contents, notes, dangling) = py.detach(|| -> Result<_> {
        let open_all = |paths: &[PathBuf]| paths.iter().map(|it| open(it)).collect::<Result<Vec<_>, _>>();
        let (base, game) = (open_all(&base.0)?, open_all(&dlc_of.0)?);
        let previous = previous.as_deref().map(open).transpose()?;
        let regions = regions.map(Regions::open).transpose().map_err(lip::Error::from)?;
        require(
            previous.as_ref().is_none_or(|it| has_regions || it.header().is_stable()),
            "`previous` needs an archive that was packed with `stable`, or else `regions`",
        )?;

        let options = game.iter().fold(PackOptions::new(), PackOptions::dlc_of);
        let options = exclude.0.iter().fold(options, PackOptions::exclude);
        let options = raw.0.iter().fold(options, PackOptions::raw);
        let options = target.into_iter().fold(options, PackOptions::target);
        let options = schema.iter().map(|it| it.0.clone()).fold(options, PackOptions::schema);
        let options = if strip { options.strip() } else { options };
        let mut sizes = ArchiveOptions::default();
        sizes.segment_size = segment_size.unwrap_or(sizes.segment_size);
        let sizes = if stable { sizes.stable() } else { sizes };

        make_folder_of(&archive)?;
        let packed = match &regions {
            Some(regions) if !is_patch => {
                let packer = RegionPacker::new(regions).archive_options(sizes).options(options);
                let packer = budget.into_iter().fold(packer, RegionPacker::budget);
                let packer = compression.into_iter().fold(packer, RegionPacker::compression);
                let packer = previous.iter().fold(packer, RegionPacker::previous);
                let packer = if allow_dangling { packer.allow_dangling() } else { packer };
                packer.pack(&folder, &archive).map(|it| (it.header, it.contents, it.notes, it.dangling))
            }
            regions => {
                let packer = FolderPacker::new().archive_options(sizes).options(options);
                let packer = regions.iter().fold(packer.roots(roots.0), FolderPacker::regions);
                let packer = compression.into_iter().fold(packer, FolderPacker::compression);
                let packer = previous.iter().fold(packer, FolderPacker::previous);
                let packer = base.iter().fold(packer, FolderPacker::base);
                let packer = if keep_missing { packer.keep_missing() } else { packer };
                let packer = if allow_dangling { packer.allow_dangling() } else { packer };
                packer.pack(&folder, &archive).map(|it| (it.header, it.contents, it.notes, it.dangling))
            }
        };
        packed.map_err(|error| match error {
            PackError::Dangling(dangling) => Error::new_err(format!(
                "{dangling}\n  export those items, name the game with `dlc_of`, or set `allow_dangling`"
            ))
            .into(),
            PackError::File(error) => error.into(),
            error => lip::Error::from(error).into(),
        })
    })?;

    let left_out = notes
        .left_out
        .iter()
        .filter(|file| file.why != Omission::Excluded)
        .map(|file| format!("{} is left out: {}", file.name, file.why));
    let dangling = (dangling.count > 0).then(|| dangling.to_string());
    for warning in left_out.chain(notes.warnings.iter().map(ToString::to_string)).chain(dangling) {
        warn(py, warning)?;
    }
    let report = (
        header.size(),
        contents.units.iter().map(|unit| unit.head().items().len()).sum::<usize>(),
        contents.files.len(),
        contents.deleted_items.len() + contents.deleted_files.len(),
        contents.build_id().to_string(),
    );
    Ok(py.import("lip._reports")?.getattr("Packed")?.call1(report)?.unbind())
}

fn open(archive: &Path) -> Result<Archive, lip::Error> {
    if archive.is_dir() {
        let error = io::Error::other("this is a folder, and an archive is needed");
        return Err(lip::Error::from(error).in_file(archive.display()));
    }
    Archive::open(archive)
}

fn require(holds: bool, message: &'static str) -> PyResult<()> {
    if holds { Ok(()) } else { Err(Error::new_err(message)) }
}
