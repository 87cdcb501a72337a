//! Shows the memory, the regions and the reads.

use crate::{
    MIB, Options,
    flight::{Cell, Flight},
    landscape::CELL,
    world::{CookedWorld, cells},
};
use bevy::prelude::*;
use bevy_lip::prelude::*;
use lip::{MemoryClass, storage::SpanState};
use lip_stream::log::Stage;
use std::collections::VecDeque;

const WIDTH: f32 = 300.0;
const MAP_SIDE: f32 = 144.0;
/// The frames in the chart of reads, and the slices of a pool's strip.
const COLUMNS: usize = 100;
const NAMES_SHOWN: usize = 4;

const EMPTY: Color = Color::srgba(1.0, 1.0, 1.0, 0.14);
const LOADED: Color = Color::srgb(0.35, 0.82, 0.5);
const LOADING: Color = Color::srgb(1.0, 0.75, 0.25);
const FAILED: Color = Color::srgb(0.95, 0.3, 0.3);

#[derive(Component, Clone, Copy)]
enum Line {
    Textures,
    Pool(MemoryClass),
    Reads,
    Names,
    Regions,
}

/// One of the small boxes that the charts are made of.
#[derive(Component, Clone, Copy)]
enum Mark {
    Textures(usize),
    Pool(MemoryClass, usize),
    Read(usize),
    Cell(UVec2),
}

#[derive(Resource, Default)]
pub(crate) struct Reads {
    /// The bytes of each of the last frames.
    frames: VecDeque<u64>,
    names: VecDeque<String>,
    pub(crate) total: u64,
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Reads>()
        .add_systems(Startup, spawn)
        .add_systems(Update, (take_read_log, (write_lines, paint_marks)).chain());
}

fn spawn(options: Res<Options>, loader: Res<LipLoader>, mut commands: Commands) {
    loader.scheduler().log().start(100_000);
    let line =
        |line| (line, Text::default(), TextFont::from_font_size(13.0), TextLayout::no_wrap());
    let strip = |height, mark: fn(usize) -> Mark| {
        let column = move |index| {
            (
                mark(index),
                Node { width: px(WIDTH / COLUMNS as f32), height: percent(100), ..default() },
            )
        };
        let node = Node {
            height: px(height),
            align_items: AlignItems::End,
            margin: UiRect::bottom(px(6)),
            ..default()
        };
        (node, Children::spawn(SpawnIter((0..COLUMNS).map(column))))
    };
    let side = MAP_SIDE / options.cells as f32;
    let square = move |cell: UVec2| {
        let [left, top] = (cell.as_vec2() * side).to_array().map(px);
        let size = px((side - 1.0).max(1.0));
        (
            Mark::Cell(cell),
            Node {
                position_type: PositionType::Absolute,
                left,
                top,
                width: size,
                height: size,
                ..default()
            },
        )
    };
    commands.spawn((
        Node {
            flex_direction: FlexDirection::Column,
            align_self: AlignSelf::Start,
            width: px(WIDTH + 24.0),
            margin: UiRect::all(px(16)),
            padding: UiRect::all(px(12)),
            row_gap: px(4),
            overflow: Overflow::clip(),
            ..default()
        },
        BackgroundColor(Color::srgba(0.02, 0.04, 0.07, 0.9)),
        children![
            line(Line::Textures),
            strip(10.0, Mark::Textures),
            line(Line::Pool(MemoryClass::Main)),
            strip(10.0, |slice| Mark::Pool(MemoryClass::Main, slice)),
            line(Line::Pool(MemoryClass::Gpu)),
            strip(10.0, |slice| Mark::Pool(MemoryClass::Gpu, slice)),
            line(Line::Reads),
            strip(36.0, Mark::Read),
            (line(Line::Names), TextColor(Color::srgb(0.7, 0.75, 0.8))),
            line(Line::Regions),
            (
                Node { height: px(MAP_SIDE), ..default() },
                Children::spawn(SpawnIter(cells(&options).map(square)))
            ),
        ],
    ));
}

fn take_read_log(loader: Res<LipLoader>, mut reads: ResMut<Reads>) {
    let mut bytes = 0;
    for event in
        loader.scheduler().log().take().events.iter().filter(|it| it.stage == Stage::Transfer)
    {
        bytes += event.head.map_or(0, |head| head.to.abs_diff(head.from));
        reads.names.push_front(event.name.to_string());
    }
    reads.total += bytes;
    reads.frames.push_front(bytes);
    reads.frames.truncate(COLUMNS);
    reads.names.resize(NAMES_SHOWN, String::new());
}

fn write_lines(
    mut lines: Query<(&Line, &mut Text)>,
    regions: Query<&RegionState>,
    (options, world, flight, reads): (Res<Options>, Res<CookedWorld>, Res<Flight>, Res<Reads>),
    (loader, mips): (Res<LipLoader>, Res<MipStreaming>),
) {
    let mib = |bytes: u64| bytes as f64 / MIB as f64;
    for (line, mut text) in &mut lines {
        text.0 = match *line {
            Line::Textures => format!(
                "World's textures {:.0} MiB\nOn the GPU {:.1} of {} MiB",
                mib(world.texture_bytes),
                mib(mips.stats().gpu_bytes),
                options.budget
            ),
            Line::Pool(class) => {
                let usage = loader.storage().usage(class);
                let name = if class == MemoryClass::Gpu { "Staging" } else { "Items" };
                format!(
                    "{name} {:.2} of {:.0} MiB",
                    mib(usage.used as u64),
                    mib(usage.capacity as u64)
                )
            }
            Line::Reads => format!("Read so far {:.0} MiB", mib(reads.total)),
            Line::Names => Vec::from_iter(reads.names.iter().map(String::as_str)).join("\n"),
            Line::Regions if flight.loaded < 1.0 => {
                format!("Loading {:.0}%", 100.0 * flight.loaded)
            }
            Line::Regions => {
                let ready = regions.iter().filter(|&&state| state == RegionState::Ready).count();
                format!(
                    "Regions {ready} of {}, late frames {}",
                    regions.count(),
                    flight.late_frames
                )
            }
        };
    }
}

fn paint_marks(
    mut marks: Query<(&Mark, &mut BackgroundColor, &mut Node)>,
    regions: Query<(&Cell, &RegionState)>,
    camera: Single<&Transform, With<RegionViewer>>,
    (options, reads): (Res<Options>, Res<Reads>),
    (loader, mips): (Res<LipLoader>, Res<MipStreaming>),
) {
    let map = loader.storage().memory_map();
    let states = bevy::platform::collections::HashMap::<_, _>::from_iter(
        regions.iter().map(|(cell, &state)| (cell.0, state)),
    );
    let most_read = reads.frames.iter().copied().max().unwrap_or(0).max(MIB);
    for (mark, mut color, mut node) in &mut marks {
        color.0 = match *mark {
            Mark::Textures(slice) => {
                let is_used = options.budget_bytes() * (slice as u64)
                    < mips.stats().gpu_bytes * COLUMNS as u64;
                if is_used { LOADED } else { EMPTY }
            }
            Mark::Pool(class, slice) => {
                let pools = map.pools.iter().filter(|(usage, _)| usage.class == class);
                let mut spans = pools.flat_map(|(usage, spans)| {
                    let [start, end] = [slice, slice + 1].map(|it| it * usage.capacity / COLUMNS);
                    spans
                        .iter()
                        .filter(move |span| span.offset < end && start < span.offset + span.size)
                });
                spans.next().map_or(EMPTY, |span| {
                    if span.state == SpanState::Reserved { LOADING } else { LOADED }
                })
            }
            Mark::Read(column) => {
                let bytes = reads.frames.get(COLUMNS - 1 - column).copied().unwrap_or(0);
                node.height = percent((100.0 * bytes as f32 / most_read as f32).max(3.0));
                if bytes > 0 { LOADING } else { EMPTY }
            }
            Mark::Cell(cell) if cell == (camera.translation.xz() / CELL).as_uvec2() => Color::WHITE,
            Mark::Cell(cell) => match states.get(&cell) {
                Some(RegionState::Ready) => LOADED,
                Some(RegionState::Loading) => LOADING,
                Some(RegionState::Failed) => FAILED,
                _ => EMPTY,
            },
        };
    }
}
