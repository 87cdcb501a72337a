//! Turns items into pictures: textures, files, bytes of any format, meshes and voxels.

mod formats;
mod meshes;
mod picture;
mod raster;
mod scene;
mod texture;
mod voxels;

pub(crate) use formats::{FORMATS, PixelFormat};
pub(crate) use picture::{Channels, Crop, Picture};
pub(crate) use raster::Camera;
pub(crate) use scene::Scene;

use crate::{
    Failure,
    document::{Body, Content, Key, Snapshot},
    inspect::{LinkTarget, MemberRow, data_bytes, near_top},
    jobs::{Progress, Shared},
};
use lip::{
    ItemId, Lip,
    value::{OwnedValue, Value},
};
use lip_assets::{Animation, Geometry, Mesh, Model, Texels, Texture, VoxelScene};
use lip_stream::octree::Tile;
use std::ops::Range;

/// What the preview of a selection shows.
#[derive(Clone, PartialEq)]
pub(crate) enum Subject {
    /// An item of one of the types of `lip-assets`, or an octree.
    Asset(ItemId),
    /// A PNG or a JPEG, in these bytes of the item.
    File(Range<usize>),
    /// These bytes of the item, as pixels in a layout that the user has chosen.
    Bytes(Range<usize>, RawLayout),
}

/// How to read arbitrary bytes as an image.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct RawLayout {
    pub(crate) format: PixelFormat,
    pub(crate) width: u32,
    /// The bytes before the first pixel.
    pub(crate) skip: usize,
}

/// Which image of a texture, or which level of detail of a mesh.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct LevelChoice {
    /// `None` selects the finest level that is quick to decode.
    pub(crate) level: Option<u32>,
    pub(crate) layer: u32,
}

#[derive(Clone, PartialEq)]
pub(crate) struct PreviewRequest {
    pub(crate) snapshot: Snapshot,
    pub(crate) item: Key,
    pub(crate) subject: Subject,
    pub(crate) level_choice: LevelChoice,
    /// Changes whenever a game changes the item.
    pub(crate) game_version: u64,
}

pub(crate) enum DecodedPreview {
    Picture(Shared<Picture>),
    Scene(Shared<Scene>),
}

fn is_asset(id: ItemId) -> bool {
    let types =
        [Texture::ID, Texels::ID, Model::ID, Mesh::ID, Geometry::ID, VoxelScene::ID, Tile::ID];
    types.contains(&id.type_hash())
}

/// Runs the `validate` hooks of an item whose type the viewer has the code of.
pub(crate) fn validate_asset(id: ItemId, value: &OwnedValue) -> Result<(), lip::Error> {
    fn check<T: Lip>(id: ItemId, value: &OwnedValue) -> Result<(), lip::Error> {
        if id.type_hash() == T::ID { value.load::<T>().map(drop) } else { Ok(()) }
    }
    let checks = [
        check::<Texture>,
        check::<Texels>,
        check::<Model>,
        check::<Mesh>,
        check::<Geometry>,
        check::<Animation>,
        check::<VoxelScene>,
        check::<Tile>,
    ];
    checks.into_iter().try_for_each(|check| check(id, value))
}

/// The arrays of numbers near the top of `value`.
fn data_near(value: Value<'_>) -> impl Iterator<Item = Range<usize>> {
    near_top(value).filter_map(|(_, value)| data_bytes(value))
}

impl Subject {
    /// Finds something to preview: what the selected row refers to or holds, or else what its item
    /// `key` is or holds.
    pub(crate) fn of(
        key: Key,
        content: &Content,
        member_row: Option<&MemberRow<'_>>,
    ) -> Option<Self> {
        let bytes = content.bytes();
        if let Body::Raw(_) = content.body {
            return picture::is_file(bytes).then_some(Self::File(0..bytes.len()));
        }
        let (root, member_row) = (content.value()?.root(), member_row?);
        let file_in =
            |value| data_near(value).find(|range| picture::is_file(&bytes[range.clone()]));
        match member_row.link() {
            Some(LinkTarget::Item(id)) if is_asset(id) => Some(Self::Asset(id)),
            _ if is_asset(key.id) => Some(Self::Asset(key.id)),
            _ => file_in(member_row.value).or_else(|| file_in(root)).map(Self::File),
        }
    }
}

/// The bytes to show as an image or export as a raw file: the largest array of numbers in the
/// selected value or its item, or else all bytes.
pub(crate) fn chosen_bytes(content: &Content, member_row: Option<&MemberRow<'_>>) -> Range<usize> {
    let largest = |value| data_near(value).max_by_key(Range::len);
    let of_row = member_row.and_then(|member_row| {
        largest(member_row.value).or_else(|| data_bytes(member_row.parent?))
    });
    let of_item = || largest(content.value()?.root());
    of_row.or_else(of_item).unwrap_or(0..content.bytes().len())
}

impl PreviewRequest {
    pub(crate) fn answer(&self, progress: &Progress) -> Result<DecodedPreview, Failure> {
        let with_bytes =
            |range: &Range<usize>, decode: &dyn Fn(&[u8]) -> Result<Picture, Failure>| {
                let content = self.snapshot.read(self.snapshot.follow(self.item.id, self.item)?);
                decode(content.bytes().get(range.clone()).ok_or("the item has changed")?)
            };
        let picture = match &self.subject {
            Subject::File(range) => with_bytes(range, &Picture::of_file),
            Subject::Bytes(range, layout) => with_bytes(range, &|it| Picture::of_raw(it, *layout)),
            Subject::Asset(id) if id.type_hash() == Texture::ID => {
                texture::picture(self, *id, self.level_choice, texture::QUICK_SIDE)
            }
            Subject::Asset(id) if id.type_hash() == Texels::ID => texture::of_piece(self, *id),
            Subject::Asset(id) if [VoxelScene::ID, Tile::ID].contains(&id.type_hash()) => {
                return Ok(DecodedPreview::Scene(voxels::scene(self, *id, progress)?.into()));
            }
            Subject::Asset(id) => {
                return Ok(DecodedPreview::Scene(meshes::scene(self, *id, progress)?.into()));
            }
        };
        Ok(DecodedPreview::Picture(picture?.into()))
    }

    fn load<T: Lip>(&self, id: ItemId) -> Result<lip::Loaded<T>, Failure> {
        self.snapshot.load(id, self.item)
    }
}
