//! Reads the chunks of a MagicaVoxel file.
//!
//! The parser of `dot_vox` is not used. It skips damaged chunks and chunks with a name that is not
//! UTF-8, drops the ids of nodes, takes colour 0 for colour 1, and recurses without a limit.

use anyhow::{Context, Result, bail, ensure};
use std::collections::{BTreeMap, BTreeSet};

const MAGIC: &[u8; 4] = b"VOX ";

/// The magic and the version.
const FILE_HEADER: usize = 8;
/// The id, and the sizes of the content and of the children.
const CHUNK_HEADER: usize = 12;

struct Chunk<'a> {
    id: &'a [u8; 4],
    content: &'a [u8],
    children: &'a [u8],
}

pub(super) type Properties = BTreeMap<String, String>;

pub(super) struct ModelData<'a> {
    pub(super) size: [u32; 3],
    /// The x, y, z and colour index of each voxel.
    pub(super) voxels: &'a [[u8; 4]],
}

pub(super) struct Node {
    pub(super) properties: Properties,
    pub(super) kind: NodeKind,
}

pub(super) enum NodeKind {
    Transform {
        child: u32,
        layer: u32,
        frames: Vec<Properties>,
    },
    Group {
        children: Vec<u32>,
    },
    /// One model for each frame.
    Shape {
        models: Vec<u32>,
    },
}

#[derive(Default)]
pub(super) struct Contents<'a> {
    pub(super) models: Vec<ModelData<'a>>,
    pub(super) palette: Option<&'a [[u8; 4]]>,
    /// The nodes, by id. The layers and materials are by id too.
    pub(super) nodes: BTreeMap<u32, Node>,
    pub(super) layers: BTreeMap<u32, Properties>,
    pub(super) materials: BTreeMap<u32, Properties>,
    /// The kinds of content that the importer ignores, for warnings. Chunks that only hold the
    /// editor's state are not listed.
    pub(super) left_out: BTreeSet<String>,
    /// The size from a SIZE chunk whose XYZI chunk is still to come.
    size: Option<[u32; 3]>,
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

impl<'a> Contents<'a> {
    pub(super) fn read(file: &'a [u8]) -> Result<Self> {
        ensure!(
            file.starts_with(MAGIC),
            "it is not a MagicaVoxel file, which starts with \"VOX \""
        );
        let main = take_chunk(&mut file.get(FILE_HEADER..).unwrap_or_default())?;
        ensure!(main.id == b"MAIN", "its first chunk is {}, not MAIN", main.id.escape_ascii());
        let end = FILE_HEADER + CHUNK_HEADER + main.content.len() + main.children.len();
        let (mut rest, mut contents) = (main.children, Self::default());
        while !rest.is_empty() {
            let offset = end - rest.len();
            let added = take_chunk(&mut rest).and_then(|chunk| contents.add(&chunk));
            added.with_context(|| format!("at byte {offset}"))?;
        }
        let beyond =
            take_chunk(&mut &file[end..]).is_ok_and(|it| matches!(it.id, b"SIZE" | b"XYZI"));
        ensure!(!beyond, "a model lies after the end of its MAIN chunk, at byte {end}");
        ensure!(contents.size.is_none(), "its last SIZE chunk has no XYZI chunk");
        ensure!(!contents.models.is_empty(), "it holds no model");
        Ok(contents)
    }

    fn add(&mut self, &Chunk { id, content, children }: &Chunk<'a>) -> Result<()> {
        let (name, size, mut reader) = (id.escape_ascii(), content.len(), ChunkReader(content));
        ensure!(id.iter().all(|it| matches!(it, b' '..=b'~')), "{name} is not the id of a chunk");
        ensure!(children.is_empty(), "chunk {name} has children, as only MAIN may");
        match id {
            b"SIZE" => {
                ensure!(self.size.is_none(), "the SIZE chunk before this has no XYZI chunk");
                self.size = Some(
                    reader
                        .size()
                        .with_context(|| format!("chunk SIZE has {size} bytes, not 12"))?,
                );
            }
            b"XYZI" => {
                let size = self.size.take().context("chunk XYZI has no SIZE chunk before it")?;
                let count = reader.number().context("chunk XYZI is empty")?;
                let voxels = reader.0.as_chunks().0;
                ensure!(
                    count as usize == voxels.len(),
                    "chunk XYZI declares {count} voxels, and holds {}",
                    voxels.len()
                );
                self.models.push(ModelData { size, voxels });
            }
            b"RGBA" => {
                ensure!(size == 1024, "chunk RGBA has {size} bytes, not 1024");
                self.palette = Some(content.as_chunks().0);
            }
            b"nTRN" | b"nGRP" | b"nSHP" | b"LAYR" | b"MATL" => {
                if self.add_with_properties(id, &mut reader).is_none() {
                    self.left_out.insert(format!("damaged {name} chunks"));
                }
            }
            // The count of models, the order and notes of the palette, and the renderer's settings.
            b"PACK" | b"IMAP" | b"NOTE" | b"META" | b"rOBJ" | b"rCAM" | b"rLIT" | b"rAIR"
            | b"rLEN" | b"rDIS" | b"POST" => {}
            _ => _ = self.left_out.insert(format!("{name} chunks")),
        }
        Ok(())
    }

    /// Adds a chunk that starts with an id and properties, unless it is cut short.
    fn add_with_properties(&mut self, chunk: &[u8; 4], reader: &mut ChunkReader<'_>) -> Option<()> {
        let (id, properties) = (reader.number()?, reader.properties()?);
        let kind = match chunk {
            b"nTRN" => {
                let (child, _reserved, layer) =
                    (reader.number()?, reader.number()?, reader.number()?);
                NodeKind::Transform { child, layer, frames: reader.list(ChunkReader::properties)? }
            }
            b"nGRP" => NodeKind::Group { children: reader.list(ChunkReader::number)? },
            b"nSHP" => NodeKind::Shape {
                models: reader.list(|it| it.number().filter(|_| it.properties().is_some()))?,
            },
            _ => {
                let all = if chunk == b"LAYR" { &mut self.layers } else { &mut self.materials };
                all.insert(id, properties);
                return Some(());
            }
        };
        self.nodes.insert(id, Node { properties, kind });
        Some(())
    }
}

/// The unread rest of a chunk's content. Each method returns `None` if too few bytes are left.
struct ChunkReader<'a>(&'a [u8]);

impl ChunkReader<'_> {
    fn number(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.0.split_off(..4)?.try_into().ok()?))
    }

    fn size(&mut self) -> Option<[u32; 3]> {
        Some([self.number()?, self.number()?, self.number()?])
    }

    fn text(&mut self) -> Option<String> {
        let length = self.number()? as usize;
        Some(String::from_utf8_lossy(self.0.split_off(..length)?).into())
    }

    fn list<T, C: FromIterator<T>>(
        &mut self,
        element: impl Fn(&mut Self) -> Option<T>,
    ) -> Option<C> {
        (0..self.number()?).map(|_| element(self)).collect()
    }

    fn properties(&mut self) -> Option<Properties> {
        self.list(|reader| Some((reader.text()?, reader.text()?)))
    }
}
