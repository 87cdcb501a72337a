//! Makes one primitive's vertices ready for a GPU.

mod order;
mod quantize;
mod skinning;
mod surface;

use super::{GltfSettings, elements::Elements};
use anyhow::{Result, ensure};
use lip_assets::{Attribute, Bounds, Geometry, Indices, Lod, MorphTarget, Semantic, Topology};
use std::rc::Rc;

/// Attributes that all have the same number of elements.
pub(super) type AttributeList = Vec<(Semantic, Rc<Elements>)>;

/// What a primitive's material requires of its geometry.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MaterialNeeds {
    /// The set of texture coordinates that tangents are to follow.
    pub(super) tangents_from: Option<u32>,
    /// Whether the triangles must keep their order, because the material blends and the order is
    /// visible.
    pub(super) keeps_order: bool,
}

pub(super) struct PrimitiveData {
    pub(super) topology: Topology,
    /// Invariant: there is at least one attribute.
    attributes: AttributeList,
    /// The morph targets. Invariant: they have as many elements as the attributes.
    targets: Vec<AttributeList>,
    /// Invariant: each is the index of a vertex.
    indices: Option<Vec<u32>>,
    pub(super) lods: Vec<Lod>,
}

fn find<'c>(columns: &'c AttributeList, semantic: &Semantic) -> Option<&'c Elements> {
    columns.iter().find(|it| it.0 == *semantic).map(|it| &*it.1)
}

fn set(columns: &mut AttributeList, semantic: Semantic, elements: Elements) {
    match columns.iter_mut().find(|it| it.0 == semantic) {
        Some(column) => column.1 = elements.into(),
        None => columns.push((semantic, elements.into())),
    }
}

impl PrimitiveData {
    pub(super) fn new(
        topology: Topology,
        attributes: AttributeList,
        targets: Vec<AttributeList>,
        indices: Option<Vec<u32>>,
    ) -> Self {
        Self { topology, attributes, targets, indices, lods: Vec::new() }
    }

    fn columns(&self) -> impl Iterator<Item = &Elements> {
        self.attributes.iter().chain(self.targets.iter().flatten()).map(|it| &*it.1)
    }

    fn vertex_count(&self) -> usize {
        self.attributes[0].1.count
    }

    /// How many vertices a draw call takes.
    fn draw_count(&self) -> usize {
        self.indices.as_ref().map_or(self.vertex_count(), Vec::len)
    }

    pub(super) fn vertex_size(&self) -> usize {
        self.columns().map(Elements::size).sum()
    }

    fn is_surface(&self) -> bool {
        let is_triangles = matches!(
            self.topology,
            Topology::Triangles | Topology::TriangleStrip | Topology::TriangleFan
        );
        is_triangles && find(&self.attributes, &Semantic::Position).is_some()
    }

    /// Whether normals or tangents may have to be generated, which needs a separate vertex for each
    /// corner of each triangle.
    fn may_split(&self, settings: &GltfSettings, needs: MaterialNeeds) -> bool {
        let lacks = |semantic| find(&self.attributes, &semantic).is_none();
        self.is_surface()
            && (settings.normals && lacks(Semantic::Normal)
                || needs.tangents_from.is_some() && lacks(Semantic::Tangent))
    }

    /// An estimate of the most vertices that [`process`](Self::process) holds at once.
    pub(super) fn peak_vertices(&self, settings: &GltfSettings, needs: MaterialNeeds) -> usize {
        match self.topology {
            Topology::Triangles if self.may_split(settings, needs) => self.draw_count(),
            _ if self.may_split(settings, needs) => self.draw_count().saturating_mul(3),
            _ if settings.optimize => self.vertex_count().min(self.draw_count()),
            _ => self.vertex_count(),
        }
    }

    /// Applies the settings: generates normals and tangents, quantises, adds levels of detail and
    /// optimises. Returns `None` if nothing is left to draw.
    pub(super) fn process(
        mut self,
        settings: &GltfSettings,
        needs: MaterialNeeds,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let is_rebuilt = self.may_split(settings, needs)
            || self.is_surface() && (settings.optimize || settings.lods > 0);
        if is_rebuilt {
            self.make_triangle_list(warnings);
        } else if settings.optimize {
            self.close_loop();
        }
        if self.draw_count() == 0 {
            return Ok(None);
        }
        // Drop unused vertices early: primitives often share one large vertex buffer, and each uses
        // only a part.
        if is_rebuilt || settings.optimize {
            self.order_vertices();
        }
        let positions = find(&self.attributes, &Semantic::Position).map(Elements::floats);
        ensure!(
            positions.iter().flatten().all(|it| it.is_finite()),
            "POSITION holds NaN or infinity"
        );

        let is_split =
            is_rebuilt && self.complete_surface(settings.normals, needs.tangents_from, warnings);
        self.repair_joints();
        if settings.quantize {
            self.quantize();
        }
        self.lods = vec![Lod { first: 0, count: self.draw_count() as u32, error: 0.0 }];
        if is_rebuilt {
            if is_split || settings.optimize {
                self.weld();
            }
            self.add_lods(settings.lods);
            if settings.optimize && !needs.keeps_order {
                self.order_triangles();
            }
            self.order_vertices();
        }
        Ok(Some(self))
    }

    /// Keeps only the vertices with these indices, in this order.
    fn gather(&mut self, vertices: &[u32]) {
        for (_, elements) in self.attributes.iter_mut().chain(self.targets.iter_mut().flatten()) {
            *elements = elements.gather(vertices).into();
        }
    }

    pub(super) fn bounds(&self) -> Bounds {
        let positions = find(&self.attributes, &Semantic::Position).map(Elements::vectors::<3>);
        let points = positions.iter().flatten().map(|&it| glam::Vec3::from(it));
        let corner =
            |pick: fn(_, _) -> glam::Vec3| points.clone().reduce(pick).unwrap_or_default().into();
        Bounds { min: corner(glam::Vec3::min), max: corner(glam::Vec3::max) }
    }

    pub(super) fn to_geometry(&self) -> Geometry {
        let attributes = |columns: &AttributeList| {
            columns
                .iter()
                .map(|(semantic, it)| Attribute {
                    semantic: semantic.clone(),
                    stream: it.to_stream(),
                })
                .collect()
        };
        // The index 65,535 is never used, since a GPU takes it as the end of a strip.
        let indices =
            self.indices.as_deref().map(|indices| match self.vertex_count() <= u16::MAX.into() {
                true => {
                    Indices::U16(Vec::from_iter(indices.iter().map(|&index| index as u16)).into())
                }
                false => Indices::U32(indices.into()),
            });
        Geometry {
            attributes: attributes(&self.attributes),
            indices: indices.into(),
            targets: self
                .targets
                .iter()
                .map(|it| MorphTarget { displacements: attributes(it) })
                .collect(),
            ..Geometry::default()
        }
    }
}
