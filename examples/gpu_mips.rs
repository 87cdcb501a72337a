//! Cooks two images, and streams their mip levels into wgpu within a budget that fits only one whole.
//!
//! `cargo run -p lip-examples --features gpu --example gpu_mips`
//!
//! It opens no window, but needs a GPU or a software renderer that has the BC formats.

use lip::{MemoryClass, storage::Pool};
use lip_assets::{MipStreamer, Region, Texture, TextureFormat, TextureLayout, TextureUploader};
use lip_cook::Cooker;
use lip_stream::prelude::*;
use std::{collections::HashMap, error::Error, path::Path, thread, time::Duration};

const SIDE: u32 = 1024;
/// All levels of one texture take 1.4 MB.
const GPU_BUDGET: u64 = 2_000_000;

struct GpuTexture {
    texture: wgpu::Texture,
    layout: TextureLayout,
    /// The level of the whole texture that is level 0 of `texture`.
    first_level: u32,
    /// What a shader would be given: the levels that have been uploaded.
    view: Option<wgpu::TextureView>,
}

struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    textures: HashMap<Ref<Texture>, GpuTexture>,
}

impl Renderer {
    async fn new() -> Result<Self, Box<dyn Error>> {
        let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await?;
        let required_features = wgpu::Features::TEXTURE_COMPRESSION_BC;
        let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = adapter.request_device(&descriptor).await?;
        Ok(Self { device, queue, textures: HashMap::new() })
    }
}

impl GpuTexture {
    /// Where a copy to or from `level` of the whole texture starts.
    fn at(&self, level: u32, origin: wgpu::Origin3d) -> wgpu::TexelCopyTextureInfo<'_> {
        let mip_level = level - self.first_level;
        wgpu::TexelCopyTextureInfo { mip_level, origin, ..self.texture.as_image_copy() }
    }
}

fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}

impl TextureUploader for Renderer {
    fn create(&mut self, id: Ref<Texture>, layout: &TextureLayout, first_level: u32) {
        // A whole engine also maps the other formats that `docs/importers.md` lists.
        assert_eq!(layout.format, TextureFormat::BC7_SRGB);
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent(layout.extent(first_level)),
            mip_level_count: layout.levels - first_level,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Bc7RgbaUnormSrgb,
            usage: wgpu::TextureUsages::TEXTURE_BINDING
                | wgpu::TextureUsages::COPY_SRC
                | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        self.textures.insert(id, GpuTexture { texture, layout: *layout, first_level, view: None });
    }

    fn resize(&mut self, id: Ref<Texture>, layout: &TextureLayout, first_level: u32) {
        // A GPU's texture cannot change its size, so the levels that stay are copied to a new one.
        let old = self.textures.remove(&id).expect("`create` comes first");
        self.create(id, layout, first_level);
        let new = &self.textures[&id];
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for level in first_level.max(old.first_level)..layout.levels {
            let size = extent(layout.extent(level)).physical_size(new.texture.format());
            let origin = wgpu::Origin3d::ZERO;
            encoder.copy_texture_to_texture(old.at(level, origin), new.at(level, origin), size);
        }
        self.queue.submit([encoder.finish()]);
    }

    fn upload(&mut self, id: Ref<Texture>, region: &Region, bytes: &[u8]) {
        let target = &self.textures[&id];
        let bytes_per_row = Some(target.layout.format.row_size(region.width) as u32);
        self.queue.write_texture(
            target.at(region.level, wgpu::Origin3d { x: 0, y: region.y, z: region.layer }),
            bytes,
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None },
            // wgpu copies whole blocks, also for the levels that are smaller than one.
            extent([region.width, region.height, 1]).physical_size(target.texture.format()),
        );
    }

    fn show(&mut self, id: Ref<Texture>, first_level: u32) {
        let shown = self.textures.get_mut(&id).expect("`create` comes first");
        let base_mip_level = first_level - shown.first_level;
        let levels = wgpu::TextureViewDescriptor { base_mip_level, ..Default::default() };
        shown.view = Some(shown.texture.create_view(&levels));
    }

    fn destroy(&mut self, id: Ref<Texture>) {
        self.textures.remove(&id);
    }
}

/// Does what `lip cook art -o assets` does, with two generated images as the art.
fn cook(assets: &Path) -> Result<(), Box<dyn Error>> {
    let art = tempfile::tempdir()?;
    for (name, blue) in [("wall.png", 0), ("floor.png", 255)] {
        let texel = |x: u32, y: u32| image::Rgb([x as u8, y as u8, blue]);
        image::RgbImage::from_fn(SIDE, SIDE, texel).save(art.path().join(name))?;
    }
    Cooker::new(art.path(), assets).cook()?;
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let assets = tempfile::tempdir()?;
    cook(assets.path())?;

    // Texels stay in the staging pool only until they have been uploaded.
    let staging = (MemoryClass::Gpu, Pool::compacting(2 << 20));
    let mut loader = Loader::new(Storage::new(Pool::compacting(1 << 20), [staging])?)?;
    loader.mount(Mount::open(assets.path())?);
    let mut streamer = MipStreamer::new(&mut loader, GPU_BUDGET)?;
    let mut renderer = pollster::block_on(Renderer::new())?;
    let wall = loader.load::<Texture>("wall.png");
    let floor = loader.load::<Texture>("floor.png");

    for (place, wall_pixels, floor_pixels) in [("wall", 1000.0, 100.0), ("floor", 100.0, 1000.0)] {
        for _frame in 0..120 {
            streamer.appears(wall.reference(), wall_pixels);
            streamer.appears(floor.reference(), floor_pixels);
            loader.update(Duration::from_millis(2));
            streamer.update(&mut loader, &mut renderer);
            renderer.queue.submit([]); // the game would draw here
            thread::sleep(Duration::from_millis(14));
        }
        if let Some(error) = loader.take_errors().into_iter().next() {
            return Err(error.into());
        }
        let width = |it: &Handle<Texture>| renderer.textures[&it.reference()].texture.width();
        let (wall_width, floor_width) = (width(&wall), width(&floor));
        let gpu_bytes = streamer.stats().gpu_bytes;
        println!(
            "Near the {place}: the wall is {wall_width} texels wide and the floor {floor_width}, \
             in {gpu_bytes} bytes"
        );
        assert_eq!(wall_width.max(floor_width), SIDE);
        assert!(renderer.textures.values().all(|texture| texture.view.is_some()));
        assert!(gpu_bytes <= GPU_BUDGET);
    }
    Ok(())
}
