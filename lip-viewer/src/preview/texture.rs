//! Puts one image of a texture together from its pieces.

use super::{LevelChoice, Picture, PixelFormat, PreviewRequest, picture::check_size};
use crate::Failure;
use lip::ItemId;
use lip_assets::{Texels, Texture};

/// A level with a longer side than this is decoded only on request.
pub(super) const QUICK_SIDE: u32 = 4096;

/// Decodes one image of a texture. If no level is chosen, it uses the finest level with no side
/// longer than `longest`. If the level cannot be shown, it falls back to a coarser one.
pub(super) fn picture(
    request: &PreviewRequest,
    id: ItemId,
    level_choice: LevelChoice,
    longest: u32,
) -> Result<Picture, Failure> {
    let texture = request.load::<Texture>(id)?;
    let layout = texture.layout;
    let fits = |&level: &u32| layout.extent(level)[..2].iter().all(|&side| side <= longest);
    let wanted = level_choice.level.or_else(|| (0..layout.levels).find(fits));
    let wanted = wanted.unwrap_or(u32::MAX).min(layout.levels - 1);
    image(request, &texture, wanted, level_choice.layer).or_else(|error| {
        let mut coarser =
            (wanted + 1..layout.levels).map(|it| image(request, &texture, it, level_choice.layer));
        let mut picture = coarser.find_map(Result::ok).ok_or_else(|| error.to_string())?;
        picture.warning = Some(format!("Mip {wanted} cannot be shown: {error}"));
        Ok(picture)
    })
}

fn image(
    request: &PreviewRequest,
    texture: &Texture,
    level: u32,
    layer: u32,
) -> Result<Picture, Failure> {
    let layout = texture.layout;
    let unknown = || format!("the viewer cannot decode the Vulkan format {}", layout.format.vulkan);
    let format = PixelFormat::of_vulkan(layout.format.vulkan).ok_or_else(unknown)?;
    let [width, height, layers] = layout.extent(level);
    let layer = layer.min(layers - 1);
    check_size(width, height, 4)?;
    let size = layout.format.image_size(width, height);
    if size != format.image_size(width, height) {
        return Err(format!("its blocks are not those of {}", format.name).into());
    }

    let pieces: Vec<_> = match texture.fine.get(level as usize) {
        Some(fine) => fine.iter().map(|piece| piece.id()).collect(),
        None => texture.coarse.iter().map(|piece| piece.id()).collect(),
    };
    let mut rows = Vec::new();
    for piece in pieces {
        let texels = request.load::<Texels>(piece)?;
        let wanted = texels.uploads().filter(|(it, _)| (it.level, it.layer) == (level, layer));
        for (region, bytes) in wanted {
            if texels.version != texture.version || !layout.contains(region) {
                return Err(format!("level {level} is of another version of the texture").into());
            }
            rows.push((region.y, bytes.to_vec()));
        }
    }
    rows.sort_by_key(|&(y, _)| y);
    let mut bytes = Vec::new();
    for (y, more) in rows {
        if layout.format.image_size(width, y) == bytes.len() as u64 {
            bytes.extend(more);
        }
    }
    if bytes.len() as u64 != size {
        return Err(format!("some rows of level {level} are missing").into());
    }
    let mut picture = Picture::decode(bytes, format, width, height)?;
    let name = layout.format.name().unwrap_or(format.name);
    picture.caption = format!("{name}, {width} × {height}");
    picture.texture = Some((layout, level));
    Ok(picture)
}

/// Decodes the level and layer in which the piece `id` starts, unless the user has chosen others.
pub(super) fn of_piece(request: &PreviewRequest, id: ItemId) -> Result<Picture, Failure> {
    let texels = request.load::<Texels>(id)?;
    let first = texels.regions.first().ok_or("the piece has no texels")?;
    let own = LevelChoice { level: Some(first.level), layer: first.layer };
    let level_choice =
        if request.level_choice == LevelChoice::default() { own } else { request.level_choice };
    picture(request, texels.texture.id(), level_choice, QUICK_SIDE)
}
