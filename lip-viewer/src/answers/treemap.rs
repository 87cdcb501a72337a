//! Lays a size map out as nested rectangles.

use super::SizeMap;
use crate::inspect::text;
use egui::{Pos2, Rect, Vec2, pos2, vec2};

/// The children of a folder that would get less area than this share one tile. That limits the
/// number of tiles.
const SMALLEST_AREA: f64 = 150.0;
/// A folder needs this much room for its heading and its parts.
const SMALLEST_FOLDER: Vec2 = vec2(64.0, 44.0);
/// Text layout is slow, so only this many of the largest tiles get a label.
const MAX_LABELS: usize = 120;

pub(crate) struct Tile {
    pub(crate) rect: Rect,
    pub(crate) node: usize,
    pub(crate) label: String,
    pub(crate) bytes: u64,
    /// Whether this tile is a folder whose children are drawn inside it, below its heading.
    pub(crate) is_frame: bool,
    /// Whether this tile stands for all the children of its node that are too small for their own
    /// tiles.
    pub(crate) is_rest: bool,
    pub(crate) shows_label: bool,
}

impl Tile {
    pub(crate) const HEADING: f32 = 16.0;
}

/// The tiles of all that is below `top`, in an area of `size`. Each frame comes before its parts.
pub(crate) fn lay_out(map: &SizeMap, top: usize, size: Vec2) -> Vec<Tile> {
    let mut tiles = Vec::new();
    if top < map.tree.nodes.len() && size.min_elem() >= 1.0 {
        fill(map, top, Rect::from_min_size(Pos2::ZERO, size), &mut tiles);
    }
    let mut roomy: Vec<_> = tiles
        .iter_mut()
        .filter(|tile| tile.rect.width() >= 40.0 && tile.rect.height() >= Tile::HEADING)
        .collect();
    roomy.sort_by(|a, b| b.rect.area().total_cmp(&a.rect.area()));
    roomy.into_iter().take(MAX_LABELS).for_each(|tile| tile.shows_label = true);
    tiles
}

fn fill(map: &SizeMap, parent: usize, area: Rect, tiles: &mut Vec<Tile>) {
    let (nodes, parent_node) = (&map.tree.nodes, &map.tree.nodes[parent]);
    let tile = |node, label, bytes| Tile {
        rect: Rect::NOTHING,
        node,
        label,
        bytes,
        is_frame: false,
        is_rest: false,
        shows_label: false,
    };
    let smallest = SMALLEST_AREA * parent_node.total as f64 / f64::from(area.area());
    let children = map.largest_children(parent);
    let (large, small) =
        children.split_at(children.partition_point(|&it| nodes[it].total as f64 >= smallest));
    let collapsed = large.iter().map(|&child| map.collapsed(child));
    let mut parts: Vec<_> =
        collapsed.map(|(node, label)| tile(node, label, nodes[node].total)).collect();
    if parent_node.own > 0 {
        parts.push(tile(parent, parent_node.label.to_string(), parent_node.own));
    }
    if !small.is_empty() {
        let label = text::count(small.iter().map(|&it| nodes[it].count).sum(), "small item");
        let bytes = small.iter().map(|&it| nodes[it].total).fold(0, u64::saturating_add);
        parts.push(Tile { is_rest: true, ..tile(parent, label, bytes) });
    }
    parts.sort_by_key(|part| std::cmp::Reverse(part.bytes));

    let [x, y, w, h] = [area.left(), area.top(), area.width(), area.height()].map(f64::from);
    let place = |part: &mut Tile, at: streemap::Rect<f64>| {
        let corner = pos2(at.x as f32, at.y as f32);
        part.rect = Rect::from_min_size(corner, vec2(at.w as f32, at.h as f32));
    };
    streemap::squarify(streemap::Rect { x, y, w, h }, &mut parts, |part| part.bytes as f64, place);
    for mut part in parts.into_iter().filter(|part| part.rect.is_finite()) {
        let has_room = (part.rect.size() - SMALLEST_FOLDER).min_elem() >= 0.0;
        let (node, mut inner) = (part.node, part.rect.shrink(2.0));
        inner.min.y = part.rect.top() + Tile::HEADING;
        let is_frame = has_room && node != parent && map.is_folder(node);
        part.is_frame = is_frame;
        tiles.push(part);
        if is_frame {
            fill(map, node, inner, tiles);
        }
    }
}
