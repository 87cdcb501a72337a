//! Ready-made asset types, and mip streaming.
//!
//! `lip cook` writes these types, and a game reads them in place. Vertices and texels are stored in
//! the formats that a GPU reads. They are in *transient* items, whose memory the game can release
//! once it has uploaded them.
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
//! A program can also build and write these types itself:
//!
//! ```
//! use lip::{Storage, Target, UnitWriter};
//! use lip_assets::{Model, Node};
//!
//! let cart = Node { name: "cart".into(), children: vec![1].into(), ..Node::default() };
//! let wheel = Node { name: "wheel".into(), ..Node::default() };
//! let mut unit = UnitWriter::new(Target::HOST);
//! let model = unit.add("cart", &Model { nodes: vec![cart, wheel].into(), ..Model::default() })?;
//!
//! let mut storage = Storage::with_capacity(1 << 20);
//! storage.load_bytes(&unit.into_bytes()?)?;
//! let nodes = &storage[model].nodes;
//! assert_eq!(&*nodes[nodes[0].children[0] as usize].name, "wheel");
//! # Ok::<(), lip::Error>(())
//! ```
//!
//! Units and axes are glTF's: metres, seconds, radians, and a right-handed space with Y up. A
//! `name` member holds the name that the artist chose, which may be empty or not unique. An
//! `extras` member holds the JSON that the artist's tool attached, or is empty. An optional
//! [`Ref`](lip::Ref) is null when absent.
//!
//! These types are a stored format, so their members never change. Additional data goes into their
//! [`Extensions`].

// The doc comments of `Lip` types and their members go into the schema of every cooked unit. Keep
// them short, and put examples on methods.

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
