//! Generated sources.

use crate::Result;
use image::{ImageFormat, RgbImage};
use lip::{Array, Lip, Str};
use lip_cook::{Cooker, Importer};
use serde_json::json;
use std::{fs, io::Cursor, path::Path};

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Prices(Array<Price>);

#[derive(Lip)]
#[repr(C)]
struct Price {
    title: Str,
    gold: u32,
}

pub(crate) fn cooker(source: &Path, output: &Path) -> Cooker {
    Cooker::new(source, output).importer(Importer::table::<Prices>().files("*.csv"))
}

/// Bands of colour with some grain, which differ for each `seed`.
pub(crate) fn png(side: u32, seed: usize) -> Vec<u8> {
    let picture = RgbImage::from_fn(side, side, |x, y| {
        let grain =
            (x * 7919 + y * 104_729).wrapping_add(seed as u32).wrapping_mul(2_654_435_761) >> 28;
        let band = |period: u32| ((x * 3 + y * 2 + seed as u32) % period).abs_diff(period / 2);
        [band(400) + grain, band(290) + 2 * grain, band(170) + grain].map(|it| it as u8).into()
    });
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, ImageFormat::Png).expect("memory takes any bytes");
    file.into_inner()
}

/// Hills of 2,048 triangles with texture coordinates, as a GLB.
fn glb(seed: usize) -> Vec<u8> {
    const SIDE: u16 = 33;
    let grid = || (0..SIDE * SIDE).map(|it| [it % SIDE, it / SIDE].map(f32::from));
    let positions =
        grid().flat_map(|[x, z]| [x, (x * 0.3 + seed as f32).sin() * (z * 0.2).cos(), z]);
    let normals = grid().flat_map(|_| [0.0, 1.0, 0.0]);
    let coordinates = grid().flatten().map(|it| it / f32::from(SIDE));
    let corners = (0..SIDE * (SIDE - 1)).filter(|it| it % SIDE < SIDE - 1);
    let indices = corners.flat_map(|it| [it, it + SIDE, it + 1, it + 1, it + SIDE, it + SIDE + 1]);
    let floats = positions.chain(normals).chain(coordinates).flat_map(f32::to_le_bytes);
    let data = Vec::from_iter(floats.chain(indices.flat_map(u16::to_le_bytes)));
    let count = usize::from(SIDE * SIDE);
    let accessor = |at: usize, ty: u32, count: usize, shape: &str| json!({"bufferView": 0, "byteOffset": at, "componentType": ty, "count": count, "type": shape});
    let json = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "buffers": [{"byteLength": data.len()}], "bufferViews": [{"buffer": 0, "byteLength": data.len()}],
        "accessors": [accessor(0, 5126, count, "VEC3"), accessor(12 * count, 5126, count, "VEC3"),
            accessor(24 * count, 5126, count, "VEC2"), accessor(32 * count, 5123, 6144, "SCALAR")],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3}]}],
    });
    let json = format!("{:1$}", json.to_string(), json.to_string().len().next_multiple_of(4));
    let size = |bytes: usize| (bytes as u32).to_le_bytes();
    [
        b"glTF\x02\0\0\0",
        &size(28 + json.len() + data.len())[..],
        &size(json.len()),
        b"JSON",
        json.as_bytes(),
        &size(data.len()),
        b"BIN\0",
        &data,
    ]
    .concat()
}

/// Of each 100 sources, 60 are images, 20 models, 10 tables and 10 raw files of 20 kB. 40 of the images
/// have 128 by 128 texels, 15 have 256, 4 have 512 and one has 1,024.
pub(crate) fn write_game(folder: &Path, count: usize) -> Result<()> {
    for index in 0..count {
        let (extension, bytes) = match index % 100 {
            0..40 => ("png", png(128, index)),
            40..55 => ("png", png(256, index)),
            55..59 => ("png", png(512, index)),
            59 => ("png", png(1024, index)),
            60..80 => ("glb", glb(index)),
            80..90 => (
                "csv",
                (0..100)
                    .fold("title,gold\n".into(), |text: String, row| {
                        text + &format!("item {row},{index}\n")
                    })
                    .into(),
            ),
            _ => ("ogg", vec![index as u8; 20_000]),
        };
        let folder = folder.join(format!("set {}", index / 100));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{index}.{extension}")), bytes)?;
    }
    Ok(())
}
