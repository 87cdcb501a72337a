//! Checks a file's chunks, since `dot_vox` passes over damaged ones, and recurses without a bound.

use anyhow::{Context, Result, bail, ensure};

pub(super) const MAGIC: &[u8; 4] = b"VOX ";

/// The magic and the version.
const FILE_HEADER: usize = 8;
/// The id, and the sizes of the content and of the children.
const CHUNK_HEADER: usize = 12;

struct Chunk<'a> {
    id: &'a [u8; 4],
    content: &'a [u8],
    children: &'a [u8],
}

/// What the chunks so far have held.
#[derive(Default)]
struct Tally {
    models: usize,
    awaits_voxels: bool,
}

pub(super) fn check(file: &[u8]) -> Result<()> {
    ensure!(file.starts_with(MAGIC), "it is not a MagicaVoxel file, which starts with \"VOX \"");
    let main = take_chunk(&mut file.get(FILE_HEADER..).unwrap_or_default())?;
    ensure!(main.id == b"MAIN", "its first chunk is {}, not MAIN", main.id.escape_ascii());
    let end = FILE_HEADER + CHUNK_HEADER + main.content.len() + main.children.len();
    let (mut rest, mut tally) = (main.children, Tally::default());
    while !rest.is_empty() {
        let offset = end - rest.len();
        let added = take_chunk(&mut rest).and_then(|chunk| tally.add(&chunk));
        added.with_context(|| format!("at byte {offset}"))?;
    }
    let beyond = take_chunk(&mut &file[end..]).is_ok_and(|it| matches!(it.id, b"SIZE" | b"XYZI"));
    ensure!(!beyond, "a model lies after the end of its MAIN chunk, at byte {end}");
    ensure!(!tally.awaits_voxels, "its last SIZE chunk has no XYZI chunk");
    ensure!(tally.models > 0, "it holds no model");
    Ok(())
}

fn take_chunk<'a>(bytes: &mut &'a [u8]) -> Result<Chunk<'a>> {
    let ([id, content, children, ..], _) = bytes.as_chunks::<4>() else {
        bail!("it ends within the header of a chunk");
    };
    let [content, children] = [content, children].map(|it| u64::from(u32::from_le_bytes(*it)));
    let (name, size, left) = (id.escape_ascii(), content + children, bytes.len() - CHUNK_HEADER);
    ensure!(size <= left as u64, "chunk {name} declares {size} bytes, and only {left} are left");
    let (body, rest) = bytes[CHUNK_HEADER..].split_at(size as usize);
    let (content, children) = body.split_at(content as usize);
    *bytes = rest;
    Ok(Chunk { id, content, children })
}

impl Tally {
    fn add(&mut self, &Chunk { id, content, children }: &Chunk<'_>) -> Result<()> {
        let (name, size) = (id.escape_ascii(), content.len());
        ensure!(id.iter().all(|it| matches!(it, b' '..=b'~')), "{name} is not the id of a chunk");
        ensure!(children.is_empty(), "chunk {name} has children, as only MAIN may");
        match id {
            b"SIZE" => {
                ensure!(size >= 12, "chunk SIZE has {size} bytes, not 12");
                ensure!(!self.awaits_voxels, "the SIZE chunk before this has no XYZI chunk");
                self.awaits_voxels = true;
            }
            b"XYZI" => {
                ensure!(self.awaits_voxels, "chunk XYZI has no SIZE chunk before it");
                check_voxels(content)?;
                (self.models, self.awaits_voxels) = (self.models + 1, false);
            }
            b"RGBA" => ensure!(size == 1024, "chunk RGBA has {size} bytes, not 1024"),
            _ => {}
        }
        Ok(())
    }
}

fn check_voxels(content: &[u8]) -> Result<()> {
    let (count, voxels) =
        content.as_chunks::<4>().0.split_first().context("chunk XYZI is empty")?;
    let (count, found) = (u32::from_le_bytes(*count), voxels.len());
    ensure!(count as usize == found, "chunk XYZI declares {count} voxels, and holds {found}");
    match voxels.iter().find(|voxel| voxel[3] == 0) {
        Some(voxel) => bail!("voxel {:?} has colour 0, and colours start at 1", &voxel[..3]),
        None => Ok(()),
    }
}
