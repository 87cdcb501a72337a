//! The mip streamer, on cooked textures and the virtual clock.

use crate::{
    fixtures::{png, swatch},
    gpu::{Gpu, level_bytes},
    project::{Project, named},
};
use lip::{MemoryClass, Ref, Storage, storage::Pool};
use lip_assets::{MipStreamer, Texture};
use lip_stream::{Budget, Handle, Loader};
use std::{collections::HashMap, convert::Infallible, fs};

/// A texture of 256 by 256 plain texels: all of it, and its coarse levels.
const WHOLE: u64 = 349_524;
const COARSE: u64 = 21_844;

struct Game {
    loader: Loader,
    streamer: MipStreamer,
    gpu: Gpu,
    handles: Vec<Handle<Texture>>,
}

fn textures(count: u8) -> Project {
    let project = Project::new();
    (0..count).for_each(|it| _ = project.write(&format!("{it}.png"), swatch(256, [it, 0, 0, 255])));
    project.rule("*", "texture.format = 'plain'").cook();
    project
}

impl Game {
    fn new(project: &Project, budget: u64, staging: usize) -> Self {
        let storage = Storage::new(
            Pool::compacting(1 << 20),
            [(MemoryClass::Gpu, Pool::compacting(staging))],
        );
        let mut loader = project.loader(storage.unwrap());
        let streamer = MipStreamer::new(&mut loader, budget).unwrap();
        let count = loader.mounted::<Texture>().len();
        let handles = (0..count).map(|it| loader.load(&format!("{it}.png"))).collect();
        let mut game = Self { loader, streamer, gpu: Gpu::default(), handles };
        game.finish();
        game
    }

    fn finish(&mut self) {
        let Ok(()) =
            self.streamer.finish(&mut self.loader, &mut self.gpu, |_, _| Ok::<_, Infallible>(()));
    }

    /// One frame, in which each texture has this size.
    fn frame(&mut self, pixels: &[f32]) {
        self.handles
            .iter()
            .zip(pixels)
            .for_each(|(it, &pixels)| self.streamer.appears(it.reference(), pixels));
        self.loader.scheduler().run_until_idle();
        self.loader.update(Budget::UNLIMITED);
        self.streamer.update(&mut self.loader, &mut self.gpu);
        assert_eq!(self.streamer.stats().gpu_bytes, self.gpu.bytes());
        assert!(self.gpu.textures.values().all(|it| it.has_view == it.shown.is_some()));
    }

    /// The levels that are shown once these sizes have held for a while.
    fn settle(&mut self, pixels: &[f32]) -> Vec<u32> {
        (0..80).for_each(|_| self.frame(pixels));
        self.handles.iter().map(|it| self.gpu.textures[&it.reference()].shown.unwrap()).collect()
    }
}

#[test]
fn coarse_levels_come_with_the_texture_and_fine_ones_by_its_size_on_the_screen() {
    let project = textures(4);
    let mut game = Game::new(&project, u64::MAX, 1 << 20);
    assert_eq!(
        (game.gpu.bytes(), game.streamer.first_level(Ref::named("0.png"))),
        (4 * COARSE, Some(2))
    );
    assert_eq!(game.settle(&[64.0, 65.0, 129.0, f32::INFINITY]), [2, 1, 0, 0]);
    // Nothing goes while its memory is not needed.
    assert_eq!(game.settle(&[f32::NAN, -1.0]), [2, 1, 0, 0]);
    assert_eq!(game.loader.storage().usage(MemoryClass::Gpu).used, 0);
    game.handles.clear();
    game.finish();
    assert!(game.gpu.textures.is_empty() && game.loader.storage().is_empty());
}

#[test]
fn a_new_streamer_takes_over_the_loaded_textures() {
    let project = textures(3);
    let mut game = Game::new(&project, u64::MAX, 1 << 20);
    game.settle(&[256.0; 3]);
    game.gpu = Gpu::default();
    game.streamer = MipStreamer::new(&mut game.loader, u64::MAX).unwrap();
    assert_eq!(game.settle(&[256.0, 128.0, 0.0]), [0, 1, 2]);
    assert_eq!(game.loader.storage().usage(MemoryClass::Gpu).used, 0);
}

#[test]
fn the_most_useful_levels_get_the_budget() {
    let budget = WHOLE + 2 * COARSE + 65_536;
    let project = textures(3);
    let mut game = Game::new(&project, budget, 1 << 20);
    assert_eq!(game.settle(&[900.0, 300.0, 0.0]), [0, 1, 2]);
    assert_eq!(game.settle(&[0.0, 300.0, 2000.0]), [2, 1, 0]);
    assert!(game.gpu.peak <= budget);
    game.streamer.set_budget(3 * COARSE + 65_536);
    assert_eq!(game.settle(&[0.0, 300.0, 2000.0]), [2, 2, 1]);
    game.streamer.set_budget(0);
    assert_eq!(game.settle(&[0.0, 300.0, 2000.0]), [2, 2, 2]);
}

#[test]
fn sizes_that_waver_and_textures_that_blink_cause_no_flicker() {
    let project = textures(6);
    let (mut game, mut random) =
        (Game::new(&project, 3 * WHOLE, 1 << 20), fastrand::Rng::with_seed(1));
    let before = game.settle(&[300.0; 6]);
    for frame in 0..600 {
        game.frame(
            &[(); 6].map(|()| if frame % 20 < 15 { 0.0 } else { 250.0 + 100.0 * random.f32() }),
        );
    }
    assert_eq!((game.gpu.losses, game.settle(&[300.0; 6])), (0, before));
}

#[test]
fn a_walk_under_pressure_brings_back_no_level_that_has_just_gone() {
    let project = Project::new();
    for index in 0..40 {
        project.write(&format!("{index}.png"), swatch([512, 256, 128, 256][index % 4], [9; 4]));
    }
    project.rule("*", "texture = { format = 'plain', usage = 'gray' }").cook();
    let (mut game, mut shown, mut gone) =
        (Game::new(&project, 1_200_000, 1 << 20), [9; 40], HashMap::new());
    for frame in 0..40 * 8 {
        game.frame(&Vec::from_iter(
            (0..40).map(|it| 3000.0 / (1.0 + (it as f32 - frame as f32 / 8.0).abs())),
        ));
        for (index, handle) in game.handles.iter().enumerate() {
            let level = game.streamer.first_level(handle.reference()).unwrap();
            gone.extend((shown[index]..level).map(|lost| ((index, lost), frame)));
            let is_back = level < std::mem::replace(&mut shown[index], level);
            assert!(
                !is_back || gone.get(&(index, level)).is_none_or(|when| frame - when > 20),
                "frame {frame}"
            );
        }
    }
    assert!(game.gpu.losses > 40);
}

#[test]
fn a_random_tour_stays_within_the_budget_and_shows_the_right_texels() {
    let project = textures(12);
    for seed in 0..8 {
        let (mut random, budget) = (fastrand::Rng::with_seed(seed), 3 * WHOLE);
        let (mut game, mut pixels) = (Game::new(&project, budget, 300_000), [0.0; 12]);
        for _ in 0..400 {
            let index = random.usize(..12);
            match random.u8(..40) {
                0 => game.streamer.reload_all(&game.loader, &mut game.gpu),
                1..=2 => {
                    game.handles[index] = game.loader.load(&format!("{}.png", random.u8(..12)))
                }
                3..=12 => pixels[index] = random.f32().powi(3) * 2000.0,
                _ => {}
            }
            game.frame(&pixels);
        }
        game.finish();
        assert!(game.gpu.peak <= budget && game.loader.take_errors().is_empty(), "seed {seed}");
        assert_eq!(
            (game.streamer.stats().loading, game.streamer.stats().failures),
            (0, 0),
            "seed {seed}"
        );
        for handle in &game.handles {
            let texture = &game.gpu.textures[&handle.reference()];
            assert_eq!(
                format!("{}.png", texture.level(texture.shown.unwrap())[0]),
                handle.name().unwrap()
            );
        }
    }
}

#[test]
fn a_texture_larger_than_the_staging_pool_passes_through_it_also_when_it_is_replaced() {
    for settings in ["", "texture.stream = false"] {
        let project = Project::new();
        project.rule("*", &format!("texture.format = 'plain'\n{settings}"));
        project.write("0.png", png(1024, 1024, |x, y| [x as u8, (y / 4) as u8, 0, 255])).cook();
        let mut game = Game::new(&project, u64::MAX, 2 << 20);
        let mount = game.loader.locate(Ref::<Texture>::named("0.png")).unwrap().mount;
        for height in [1024, 2048, 64] {
            assert_eq!(game.settle(&[5000.0]), [0]);
            let storage = project.storage();
            assert!(
                game.gpu.textures[&Ref::named("0.png")].level(0)
                    == level_bytes(&storage, named(&storage, "0.png"), 0)
            );
            project.write("0.png", png(1024, height, |x, y| [y as u8, x as u8, 9, 255])).cook();
            game.loader.refresh(mount, "0.png.lip");
        }
        assert_eq!(game.loader.take_errors().len(), 0);
    }
}

#[test]
fn a_level_that_is_damaged_leaves_the_coarser_ones_and_gives_its_memory_back() {
    let project = textures(1);
    let path = project.path("out/0.png.lip");
    let mut unit = fs::read(&path).unwrap();
    let finest = lip::UnitHead::parse(&unit, unit.len() as u64).unwrap().blocks().next().unwrap();
    unit[finest.offset as usize] ^= 1;
    fs::write(path, unit).unwrap();
    let mut game = Game::new(&project, u64::MAX, 1 << 20);
    assert_eq!(
        (game.settle(&[999.0]), game.streamer.stats().failures, game.gpu.bytes()),
        (vec![1], 1, COARSE + 65_536)
    );
    assert!(game.loader.take_errors()[0].is_damaged());
}
