//! Generates the normals and tangents that a glTF file may leave out.

use super::{PrimitiveData, find, set};
use crate::gltf::elements::Elements;
use bevy_mikktspace::TangentSpace;
use glam::Vec3;
use gltf::json::accessor::Type;
use lip_assets::Semantic;

impl PrimitiveData {
    /// Generates the missing normals and tangents of a triangle list. Returns whether that has
    /// split the vertices, so that each corner has its own.
    pub(super) fn complete_surface(
        &mut self,
        adds_normals: bool,
        tangents_from: Option<u32>,
        warnings: &mut Vec<String>,
    ) -> bool {
        // Some exporters write zeros in place of normals or tangents that they do not have.
        let has = |shape: &Self, semantic| {
            let directions = find(&shape.attributes, &semantic).map(Elements::vectors::<3>);
            directions.iter().flatten().any(|&it| Vec3::from(it).try_normalize().is_some())
        };
        let has_normals = has(self, Semantic::Normal);
        let makes_normals = adds_normals && !has_normals;
        // glTF says to ignore tangents that come without normals.
        let lacks_tangents = makes_normals || has_normals && !has(self, Semantic::Tangent);
        let mut tangents_from = tangents_from.filter(|_| lacks_tangents).map(Semantic::TexCoord);
        if let Some(Semantic::TexCoord(set)) =
            tangents_from.take_if(|it| find(&self.attributes, it).is_none())
        {
            warnings.push(format!("gets no tangents, since it has no TEXCOORD_{set}"));
        }
        if !makes_normals && tangents_from.is_none() {
            return false;
        }
        self.split();
        if makes_normals {
            self.attributes.retain(|it| it.0 != Semantic::Tangent);
            self.add_flat_normals();
        }
        if let Some(coordinates) = tangents_from {
            self.add_tangents(&coordinates);
        }
        true
    }

    fn vectors<const N: usize>(&self, semantic: &Semantic) -> Vec<[f32; N]> {
        find(&self.attributes, semantic).expect("the caller has checked that it exists").vectors()
    }

    fn add_flat_normals(&mut self) {
        let positions =
            Vec::from_iter(self.vectors(&Semantic::Position).into_iter().map(Vec3::from));
        let normals = flat_normals(&positions);
        for target in &mut self.targets {
            target.retain(|it| !matches!(it.0, Semantic::Normal | Semantic::Tangent));
            let Some(moves) = find(target, &Semantic::Position) else { continue };
            let moved = Vec::from_iter(
                positions.iter().zip(moves.vectors()).map(|(&it, by)| it + Vec3::from(by)),
            );
            let changes =
                flat_normals(&moved).into_iter().zip(&normals).map(|(new, &old)| new - old);
            set(
                target,
                Semantic::Normal,
                Elements::of(Type::Vec3, changes.flat_map(|it| it.to_array())),
            );
        }
        set(
            &mut self.attributes,
            Semantic::Normal,
            Elements::of(Type::Vec3, normals.iter().flat_map(Vec3::to_array)),
        );
    }

    fn add_tangents(&mut self, coordinates: &Semantic) {
        let finite = |it: f32| if it.is_finite() { it } else { 0.0 };
        let mut corners = Corners {
            positions: self.vectors(&Semantic::Position),
            normals: self
                .vectors(&Semantic::Normal)
                .into_iter()
                .map(|it| Vec3::from(it).normalize_or(Vec3::Y))
                .collect(),
            coordinates: self.vectors(coordinates).into_iter().map(|it| it.map(finite)).collect(),
            tangents: vec![[1.0, 0.0, 0.0, 1.0]; self.vertex_count()],
        };
        bevy_mikktspace::generate_tangents(&mut corners).expect("its error has no values");
        set(
            &mut self.attributes,
            Semantic::Tangent,
            Elements::of(Type::Vec4, corners.tangents.into_flattened()),
        );
    }
}

/// For each corner, the normal of its triangle.
fn flat_normals(corners: &[Vec3]) -> Vec<Vec3> {
    // Computed in `f64`, since the area of a very small or large triangle does not fit an `f32`.
    let normal =
        |[a, b, c]: [glam::DVec3; 3]| (b - a).cross(c - a).normalize_or(glam::DVec3::Y).as_vec3();
    corners
        .as_chunks()
        .0
        .iter()
        .flat_map(|it: &[Vec3; 3]| [normal(it.map(|corner| corner.as_dvec3())); 3])
        .collect()
}

/// Triangles as MikkTSpace reads them.
struct Corners {
    positions: Vec<[f32; 3]>,
    normals: Vec<Vec3>,
    coordinates: Vec<[f32; 2]>,
    tangents: Vec<[f32; 4]>,
}

impl bevy_mikktspace::Geometry for Corners {
    fn num_faces(&self) -> usize {
        self.positions.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.positions[3 * face + corner]
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.normals[3 * face + corner].into()
    }

    /// glTF's v runs down the image, and MikkTSpace's up.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.coordinates[3 * face + corner];
        [u, 1.0 - v]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let [x, y, z, handedness] = space.map_or([0.0, 0.0, 0.0, 1.0], |it| it.tangent_encoded());
        // A triangle with no area in the texture has no tangent, and any one across the normal will do.
        let normal = self.normals[3 * face + corner];
        let tangent = Vec3::new(x, y, z).reject_from_normalized(normal).try_normalize();
        self.tangents[3 * face + corner] =
            tangent.unwrap_or_else(|| normal.any_orthonormal_vector()).extend(handedness).into();
    }
}
