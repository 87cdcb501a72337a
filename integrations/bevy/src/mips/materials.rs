//! Finds the images of a material.

use bevy_asset::{AssetId, VisitAssetDependencies};
use bevy_image::Image;
use bevy_pbr::{ExtendedMaterial, Material, MaterialExtension, StandardMaterial};
use std::{any::Any, marker::PhantomData};

/// A way to look into one type of material.
pub(super) trait Inspector: 'static {
    type Material: Material;

    fn for_each_image(material: &Self::Material, each: impl FnMut(AssetId<Image>));

    /// How often the material repeats its images along one unit of a mesh's coordinates.
    fn repeats(material: &Self::Material) -> f32;
}

pub(super) struct Plain<M>(PhantomData<M>);

/// An `ExtendedMaterial` does not name its parts as dependencies.
pub(super) struct Extended<B, E>(PhantomData<(B, E)>);

impl<M: Material> Inspector for Plain<M> {
    type Material = M;

    fn for_each_image(material: &M, each: impl FnMut(AssetId<Image>)) {
        for_each_image(material, each);
    }

    fn repeats(material: &M) -> f32 {
        let standard = (material as &dyn Any).downcast_ref::<StandardMaterial>();
        standard.map_or(1.0, |it| it.uv_transform.matrix2.determinant().abs().sqrt())
    }
}

impl<B: Material, E: MaterialExtension> Inspector for Extended<B, E> {
    type Material = ExtendedMaterial<B, E>;

    fn for_each_image(material: &Self::Material, mut each: impl FnMut(AssetId<Image>)) {
        for_each_image(&material.base, &mut each);
        for_each_image(&material.extension, each);
    }

    fn repeats(material: &Self::Material) -> f32 {
        Plain::<B>::repeats(&material.base)
    }
}

fn for_each_image(asset: &impl VisitAssetDependencies, mut each: impl FnMut(AssetId<Image>)) {
    asset.visit_dependencies(&mut |id| id.try_typed().into_iter().for_each(&mut each));
}
