//! A unit of the ready-made asset types, which is loaded, read and uploaded as an engine would.

use crate::{MOST_FRAMES, ok};
use lip::{Compression, Item, Ref, Storage, Target, UnitWriter, value::UnitReader};
use lip_assets::{
    Animation, Geometry, Indices, Mesh, MipStreamer, Model, Region, Texture, TextureLayout,
    TextureUploader, VoxelScene,
};
use lip_stream::{Budget, Loader, Mount, Priority, Scheduler};
use std::{collections::HashMap, fs, hint::black_box, time::Duration};

/// Asserts what a renderer relies on when it passes the streamer's calls to a graphics API.
#[derive(Default)]
struct StrictGpu {
    /// Each texture's layout, and its first allocated level.
    textures: HashMap<Ref<Texture>, (TextureLayout, u32)>,
    uploads: usize,
}

impl TextureUploader for StrictGpu {
    fn create(&mut self, texture: Ref<Texture>, layout: &TextureLayout, first_level: u32) {
        assert!(first_level < layout.levels);
        assert!(self.textures.insert(texture, (*layout, first_level)).is_none());
    }

    fn resize(&mut self, texture: Ref<Texture>, layout: &TextureLayout, first_level: u32) {
        assert!(first_level < layout.levels);
        assert_eq!(self.textures.insert(texture, (*layout, first_level)).unwrap().0, *layout);
    }

    fn upload(&mut self, texture: Ref<Texture>, region: &Region, bytes: &[u8]) {
        let (layout, first_level) = self.textures[&texture];
        assert!(layout.contains(region) && region.level >= first_level);
        assert_eq!(bytes.len(), region.size as usize);
        self.uploads += 1;
    }

    fn show(&mut self, texture: Ref<Texture>, first_level: u32) {
        let (layout, first_allocated) = self.textures[&texture];
        assert!((first_allocated..layout.levels).contains(&first_level));
    }

    fn destroy(&mut self, texture: Ref<Texture>) {
        self.textures.remove(&texture).unwrap();
    }
}

fn references<T: Item>(loader: &Loader) -> Vec<Ref<T>> {
    loader.mounted::<T>().iter().filter_map(|item| Ref::from_id(item.id)).collect()
}

fn loaded<T: Item>(loader: &Loader) -> impl Iterator<Item = &T> {
    references(loader).into_iter().filter_map(|item| loader.storage().get(item))
}

/// Calls the types' methods, and follows the indices that their checks vouch for.
fn read_all(loader: &Loader) {
    for geometry in loaded::<Geometry>(loader) {
        for stream in geometry.attributes.iter().map(|it| &it.stream) {
            assert_eq!(stream.vectors::<4>().len(), geometry.vertex_count());
            assert_eq!(stream.values().len(), geometry.vertex_count() * usize::from(stream.width));
        }
        black_box(geometry.indices.as_ref().map(Indices::values));
    }
    for primitive in loaded::<Mesh>(loader).flat_map(|mesh| &mesh.primitives) {
        black_box(primitive.lod_within(0.01));
    }
    for channel in loaded::<Animation>(loader).flat_map(|animation| &animation.channels) {
        black_box(channel.times[0]);
    }
    for model in loaded::<Model>(loader) {
        for &child in model.nodes.iter().flat_map(|node| &node.children) {
            black_box(&model.nodes[child as usize]);
        }
    }
    for scene in loaded::<VoxelScene>(loader) {
        for instance in &scene.instances {
            black_box(scene.models[instance.model as usize]);
        }
    }
}

pub fn run(unit: &[u8]) -> Option<()> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.lip"), unit).unwrap();
    let storage = Storage::with_capacity(1 << 20);
    let mut loader = Loader::with_scheduler(storage, Scheduler::with_virtual_clock());
    let mut streamer = MipStreamer::new(&mut loader, 1 << 20).unwrap();
    let mut gpu = StrictGpu::default();
    loader.mount(ok(Mount::open(folder.path()))?);

    let textures = references::<Texture>(&loader);
    let roots = (textures.iter().map(|it| it.id()))
        .chain(references::<Model>(&loader).iter().map(|it| it.id()))
        .chain(references::<VoxelScene>(&loader).iter().map(|it| it.id()))
        .collect::<Vec<_>>();
    let loads: Vec<_> =
        roots.iter().map(|&id| loader.load_all([id], Priority::default())).collect();
    for budget in [1 << 20, 0] {
        streamer.set_budget(budget);
        let is_done = (0..MOST_FRAMES).any(|frame| {
            loader.update(Budget::UNLIMITED);
            loader.scheduler().advance(Duration::from_secs(1));
            textures.iter().for_each(|&texture| streamer.appears(texture, 4096.0));
            streamer.update(&mut loader, &mut gpu);
            frame > 2 && loader.is_idle()
        });
        assert!(is_done, "the loader does not come to rest");
    }
    read_all(&loader);
    let is_ready = !loads.is_empty() && loads.iter().all(|load| load.is_ready());
    (is_ready && gpu.uploads >= textures.len()).then_some(())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let cooked: [&[u8]; _] = [
        include_bytes!("../../tests/golden/assets-v1/le64/everything.gltf.lip"),
        include_bytes!("../../tests/golden/assets-v1/le64/towers.vox.lip"),
    ];
    // Mutations reach the values only if those are not compressed.
    let uncompressed = |cooked: &[u8]| {
        let mut reader = UnitReader::from_bytes(cooked).unwrap();
        let mut unit = UnitWriter::new(Target::HOST).compression(Compression::None).strip();
        let count = reader.head().items().len();
        for index in 0..count {
            unit.copy(&reader.item(index).unwrap()).unwrap();
        }
        unit.into_bytes().unwrap()
    };
    cooked.map(uncompressed).into()
}
