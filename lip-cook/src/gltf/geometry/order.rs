//! The indices of a primitive: their topology, their order, and the levels of detail.

use super::{PrimitiveData, find};
use lip_assets::{Lod, Semantic, Topology};
use meshopt::{SimplifyOptions, VertexDataAdapter};
use std::collections::HashMap;

/// A level with fewer triangles than this gets no coarser level, since its draw call costs more
/// than its triangles.
const MIN_TRIANGLES: usize = 64;

/// The largest error of a level of detail, as a fraction of the mesh's size.
const MAX_ERROR: f32 = 0.1;

/// A level that keeps more than this fraction of the previous level's triangles is not worth its
/// memory.
const MAX_KEPT: f32 = 0.8;

/// The weight of an error in a normal, where a position error of the mesh's size has weight 1.
const NORMAL_WEIGHT: f32 = 0.5;

impl PrimitiveData {
    fn take_indices(&mut self) -> Vec<u32> {
        self.indices.take().unwrap_or_else(|| (0..self.vertex_count() as u32).collect())
    }

    pub(super) fn make_triangle_list(&mut self, warnings: &mut Vec<String>) {
        let mut indices = self.take_indices();
        if self.topology == Topology::Triangles {
            let spare = indices.len() % 3;
            if spare > 0 {
                warnings.push(format!("loses {spare} of its indices, which make no triangle"));
            }
            indices.truncate(indices.len() - spare);
        } else {
            let triangles =
                indices.windows(3).enumerate().map(|(number, it)| match self.topology {
                    Topology::TriangleFan => [it[1], it[2], indices[0]],
                    _ if number % 2 == 0 => [it[0], it[1], it[2]],
                    _ => [it[0], it[2], it[1]],
                });
            // Drop degenerate triangles, which strips use to turn corners.
            indices = triangles.filter(|[a, b, c]| a != b && b != c && a != c).flatten().collect();
        }
        self.topology = Topology::Triangles;
        self.indices = Some(indices);
    }

    /// Turns a line loop into a line strip, since Metal, Direct3D and WebGPU cannot draw loops.
    pub(super) fn close_loop(&mut self) {
        if self.topology == Topology::LineLoop {
            let mut indices = self.take_indices();
            indices.extend(indices.first().copied());
            self.topology = Topology::LineStrip;
            self.indices = Some(indices);
        }
    }

    /// Gives each corner a vertex of its own.
    pub(super) fn split(&mut self) {
        let corners = self.take_indices();
        self.gather(&corners);
    }

    /// Merges the vertices that are equal in every attribute.
    pub(super) fn weld(&mut self) {
        let (mut indices, size) = (self.take_indices(), self.vertex_size());
        let mut vertices = Vec::with_capacity(self.vertex_count() * size);
        for vertex in 0..self.vertex_count() {
            self.columns().for_each(|column| vertices.extend_from_slice(column.element(vertex)));
        }
        let mut firsts = HashMap::with_capacity(self.vertex_count());
        let first_of = Vec::from_iter(
            vertices.chunks(size).zip(0..).map(|(bytes, it)| *firsts.entry(bytes).or_insert(it)),
        );
        indices.iter_mut().for_each(|index| *index = first_of[*index as usize]);
        self.indices = Some(indices);
        self.order_vertices();
    }

    /// Sorts the vertices by their first use, and drops unused vertices.
    ///
    /// meshopt can do this too, but its time grows with the whole vertex buffer, which many
    /// primitives may share.
    pub(super) fn order_vertices(&mut self) {
        let Some(indices) = &mut self.indices else { return };
        let (mut order, mut new_index) = (Vec::new(), HashMap::new());
        for index in indices {
            *index = *new_index.entry(*index).or_insert_with(|| {
                order.push(*index);
                order.len() as u32 - 1
            });
        }
        self.gather(&order);
    }

    /// Orders each level's triangles for the GPU's cache of vertices.
    pub(super) fn order_triangles(&mut self) {
        let (mut indices, vertices) = (self.take_indices(), self.vertex_count());
        for lod in &self.lods {
            meshopt::optimize_vertex_cache_in_place(
                &mut indices[lod.first as usize..][..lod.count as usize],
                vertices,
            );
        }
        self.indices = Some(indices);
    }

    /// Adds up to `max_count` levels of detail. Each has about half the triangles of the one
    /// before, and uses the same vertex buffers.
    pub(super) fn add_lods(&mut self, max_count: u8) {
        let Some(positions) = find(&self.attributes, &Semantic::Position).map(|it| it.floats())
        else {
            return;
        };
        let vertices =
            VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<[f32; 3]>(), 0);
        let vertices = vertices.expect("positions are three floats");
        let normals = find(&self.attributes, &Semantic::Normal).map(|it| it.floats());
        let normals = normals.filter(|it| it.iter().all(|number| number.abs() <= 1.001));
        let weights: &[f32] = if normals.is_some() { &[NORMAL_WEIGHT; 3] } else { &[] };
        let (normals, unlocked) = (normals.unwrap_or_default(), vec![false; self.vertex_count()]);
        let (scale, mut indices) = (meshopt::simplify_scale(&vertices), self.take_indices());
        for _ in 0..max_count {
            let finer = self.lods[self.lods.len() - 1];
            if (finer.count as usize) < 3 * MIN_TRIANGLES || !scale.is_finite() {
                break;
            }
            let mut error = 0.0;
            // Lock the borders, since another primitive may join this one there.
            let coarser = meshopt::simplify_with_attributes_and_locks(
                &indices[finer.first as usize..],
                &vertices,
                &normals,
                weights,
                size_of_val(weights),
                &unlocked,
                finer.count as usize / 6 * 3,
                MAX_ERROR,
                SimplifyOptions::LockBorder,
                Some(&mut error),
            );
            if coarser.is_empty() || coarser.len() as f32 > finer.count as f32 * MAX_KEPT {
                break;
            }
            self.lods.push(Lod {
                first: indices.len() as u32,
                count: coarser.len() as u32,
                error: finer.error + error * scale,
            });
            indices.extend(coarser);
        }
        self.indices = Some(indices);
    }
}
