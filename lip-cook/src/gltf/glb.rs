//! Splits a GLB container into its JSON and its buffer.
//!
//! `gltf::Glb` overflows on a declared length under 12, and refuses the unknown chunks that the
//! format tells readers to skip.

use super::elements::Component;
use anyhow::{Context, Result, ensure};

const HEADER_SIZE: usize = 12;
const CHUNK_HEADER_SIZE: usize = 8;

/// The JSON of a model file, and its binary chunk if it is a GLB that has one.
pub(super) fn split(file: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if !file.starts_with(b"glTF") {
        return Ok((file, None));
    }
    let header = u32::parse(file.get(..HEADER_SIZE).context("the GLB is truncated in its header")?);
    let (version, length) = (header[1], header[2] as usize);
    ensure!(version == 2, "this is GLB version {version}: export it as glTF 2.0");
    ensure!(
        length <= file.len(),
        "the GLB is truncated: its header declares {length} bytes, and it has {}",
        file.len()
    );
    let mut rest = file
        .get(HEADER_SIZE..length)
        .with_context(|| format!("the GLB declares {length} bytes, less than its header takes"))?;
    let (kind, json) = next_chunk(&mut rest)?;
    ensure!(kind == b"JSON", "the GLB's first chunk is not its JSON");
    let second = (!rest.is_empty()).then(|| next_chunk(&mut rest)).transpose()?;
    Ok((json, second.and_then(|(kind, data)| (kind == b"BIN\0").then_some(data))))
}

fn next_chunk<'a>(rest: &mut &'a [u8]) -> Result<(&'a [u8], &'a [u8])> {
    let header =
        rest.split_off(..CHUNK_HEADER_SIZE).context("the GLB is truncated in a chunk's header")?;
    let length = u32::parse(header)[0] as usize;
    let data = rest.split_off(..length).with_context(|| {
        format!("the GLB is truncated: a chunk declares {length} bytes, and {} remain", rest.len())
    })?;
    Ok((&header[4..], data))
}
