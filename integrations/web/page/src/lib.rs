//! The game of the example page. A level is a cooked model, and `page.js` draws its textures.

use lip::{MemoryClass, Ref, Storage, storage::Pool};
use lip_assets::{MipStreamer, Model, Region, Texture, TextureLayout, TextureUploader};
use lip_stream::{Handle, Loader, Priority};
use lip_web::Site;
use std::time::Duration;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// What stands in for a GPU, in `page.js`.
    pub type Wall;

    #[wasm_bindgen(method)]
    fn create(this: &Wall, texture: &str, width: u32, height: u32);

    #[wasm_bindgen(method)]
    fn upload(this: &Wall, texture: &str, level: u32, y: u32, width: u32, rgba: &[u8]);

    #[wasm_bindgen(method)]
    fn show(this: &Wall, texture: &str, level: u32);

    #[wasm_bindgen(method)]
    fn destroy(this: &Wall, texture: &str);
}

/// A mounted archive, and the level that is shown.
#[wasm_bindgen]
pub struct Game {
    site: Site,
    archive_size: u64,
    loader: Loader,
    streamer: MipStreamer,
    level: Option<Handle<Model>>,
}

#[wasm_bindgen]
impl Game {
    /// Mounts `game.lipa` of the folder at `url`.
    pub async fn open(url: &str) -> Result<Self, JsError> {
        let site = Site::new(url);
        let archive = site.open_archive("game.lipa").await?;
        let archive_size = archive.header().size();
        let staging = (MemoryClass::Gpu, Pool::compacting(16 << 20));
        let mut loader = lip_web::loader(Storage::new(Pool::compacting(16 << 20), [staging])?)?;
        loader.mount(archive);
        let streamer = MipStreamer::new(&mut loader, 128 << 20)?;
        Ok(Self { site, archive_size, loader, streamer, level: None })
    }

    /// The names of the models in the archive.
    pub fn levels(&self) -> Vec<String> {
        self.loader.mounted::<Model>().into_iter().filter_map(|item| item.name).collect()
    }

    /// Starts to load a level, and lets go of the last.
    pub fn enter(&mut self, name: &str) {
        self.level = Some(self.loader.load_with(name, Priority::High));
    }

    /// Does a frame's work, for textures that are drawn so many `pixels` wide. Returns the share of the
    /// level that has loaded.
    pub fn frame(&mut self, wall: &Wall, pixels: f32) -> Result<f32, JsError> {
        let Some(level) = &self.level else { return Ok(0.0) };
        self.loader.update(Duration::from_millis(2));
        for &texture in self.loader.try_get(level)?.iter().flat_map(|model| &model.textures) {
            self.streamer.appears(texture, pixels);
        }
        self.streamer.update(&mut self.loader, &mut Uploader(wall));
        self.loader.take_errors().pop().map_or(Ok(level.progress().fraction()), |it| Err(it.into()))
    }

    /// Whether nothing is on its way, not even finer levels of a texture.
    pub fn is_settled(&self) -> bool {
        self.loader.is_idle() && self.streamer.stats().loading == 0
    }

    /// The bytes that have been fetched.
    pub fn bytes_received(&self) -> f64 {
        self.site.bytes_received() as f64
    }

    /// The bytes of all segments of the archive.
    pub fn archive_size(&self) -> f64 {
        self.archive_size as f64
    }
}

struct Uploader<'a>(&'a Wall);

impl TextureUploader for Uploader<'_> {
    fn create(&mut self, texture: Ref<Texture>, layout: &TextureLayout, _: u32) {
        self.0.create(&texture.id().to_string(), layout.width, layout.height);
    }

    /// The wall keeps each level as an image of its own.
    fn resize(&mut self, _: Ref<Texture>, _: &TextureLayout, _: u32) {}

    /// A canvas takes RGBA, which the `plain` formats have or are a part of.
    fn upload(&mut self, texture: Ref<Texture>, region: &Region, bytes: &[u8]) {
        let texel_size = bytes.len() / (region.width * region.height) as usize;
        let texels = bytes.chunks(texel_size.max(1)).flat_map(|texel| match *texel {
            [gray] => [gray, gray, gray, 255],
            [x, y] => [x, y, 255, 255],
            [red, green, blue, alpha] => [red, green, blue, alpha],
            _ => [255, 0, 255, 255],
        });
        let (id, rgba) = (texture.id().to_string(), Vec::from_iter(texels));
        self.0.upload(&id, region.level, region.y, region.width, &rgba);
    }

    fn show(&mut self, texture: Ref<Texture>, first_level: u32) {
        self.0.show(&texture.id().to_string(), first_level);
    }

    fn destroy(&mut self, texture: Ref<Texture>) {
        self.0.destroy(&texture.id().to_string());
    }
}
