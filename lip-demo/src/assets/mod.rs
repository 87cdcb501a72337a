//! The engine's assets: the structs that the exporter writes and the game reads in place.
//!
//! Units and axes are glTF's: metres, seconds, radians, and a right-handed space with Y up. A `name`
//! is the artist's, and may be empty or repeated. An optional [`Ref`](lip::Ref) is null when absent.

mod animation;
mod material;
mod mesh;
mod scene;
mod stream;

pub use animation::{Animation, Channel, Interpolation, Joint, Property, Skin};
pub use material::{
    Alpha, Filter, Image, ImageFormat, Material, Sampler, Texture, TextureSlot, UvTransform, Wrap,
};
pub use mesh::{Attribute, Bounds, Mesh, MorphTarget, Primitive, Semantic, Topology};
pub use scene::{Camera, Instances, Model, Node, Projection, Scene, Transform};
pub(crate) use stream::Component;
pub use stream::{Components, GPU_ALIGN, GpuBlock, Indices, Stream};
