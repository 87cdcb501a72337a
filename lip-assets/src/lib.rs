//! Ready-made asset types, and mip streaming.
//!
//! `lip cook` writes these types, and a game reads them in place. Their vertices and texels are as a
//! GPU takes them, in *transient* items that give their bytes back once they have been uploaded.
//!
//! ```no_run
//! use lip::Storage;
//! use lip_assets::Model;
//! use lip_stream::{Loader, Mount};
//!
//! let mut loader = Loader::new(Storage::with_capacity(64 << 20))?;
//! loader.mount(Mount::open("assets")?);
//! let fox = loader.load::<Model>("models/Fox.glb");
//! loader.wait(&fox)?;
//!
//! let storage = loader.storage();
//! for &mesh in &storage[fox.reference()].meshes {
//!     for primitive in &storage[mesh].primitives {
//!         for attribute in &storage[primitive.geometry].attributes {
//!             println!("{:?}: {} bytes", attribute.semantic, attribute.stream.bytes().len());
//!         }
//!     }
//! }
//! # Ok::<(), lip::Error>(())
//! ```
//!
//! Units and axes are glTF's: metres, seconds, radians, and a right-handed space with Y up. A `name`
//! is the artist's, and may be empty or repeated. `extras` is the JSON that the artist's tool has
//! attached, or empty. An optional [`Ref`](lip::Ref) is null when absent.
//!
//! These types are a stored format, so their members never change. They grow by [`Extensions`].

#![forbid(unsafe_code)]

mod animation;
mod extension;
mod geometry;
mod material;
mod mesh;
mod model;
mod streaming;
mod texture;
mod texture_format;
mod voxels;

pub use animation::{Animation, Channel, Interpolation, Property};
pub use extension::{Extension, Extensions};
pub use geometry::{
    Attribute, Components, GPU_ALIGN, Geometry, Indices, MorphTarget, Semantic, Stream,
};
pub use material::{Alpha, Filter, Material, Sampler, TextureSlot, UvTransform, Wrap};
pub use mesh::{Bounds, Lod, Mesh, Primitive, Topology};
pub use model::{
    Camera, Joint, Light, LightShape, Model, Node, Projection, Scene, Skin, Transform,
};
pub use streaming::{MipStats, MipStreamer, TextureUploader};
pub use texture::{Region, Texels, Texture, TextureKind, TextureLayout};
pub use texture_format::TextureFormat;
pub use voxels::{VoxelInstance, VoxelModel, VoxelScene};
