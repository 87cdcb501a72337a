//! Transient items on their way through a staging pool, and loads that wait for room.

use super::game::*;
use lip::{
    Array, ErrorKind, ItemId, Lip, Lock, MemoryClass, Ref, Storage,
    storage::{HookError, Hooks, Pool},
};
use lip_stream::{Budget, Load, Loader, Priority, Scheduler, limits::ROOM_PATIENCE};
use std::collections::HashSet;

#[derive(Lip)]
#[lip(item, transient, class = Gpu)]
#[repr(C)]
struct Texels(Array<u8>);

/// What a texture takes beside its bytes.
const HEADER: usize = size_of::<Texels>();

#[derive(Default)]
struct Renderer {
    uploads: usize,
    on_device: HashSet<ItemId>,
    /// If it is set, each upload keeps its bytes here.
    fences: Option<Vec<Lock<Texels>>>,
}

impl Hooks<Renderer> for Texels {
    fn loaded(
        &self,
        this: Ref<Self>,
        storage: &Storage,
        renderer: &mut Renderer,
    ) -> Result<(), HookError> {
        renderer.uploads += 1;
        assert!(renderer.on_device.insert(this.id()));
        renderer.fences.iter_mut().for_each(|fences| fences.extend(storage.lock(this)));
        Ok(storage.release_later(this)?)
    }

    fn unloading_released(this: Ref<Self>, _: &Storage, renderer: &mut Renderer) {
        renderer.on_device.remove(&this.id());
    }
}

impl Hooks<Renderer> for Prop {
    fn unloading(&self, _: Ref<Self>, _: &Storage, _: &mut Renderer) {}
}

fn texture(number: usize) -> Ref<Texels> {
    Ref::named(&format!("t{number}"))
}

/// A load of 40 textures of 10 kB, which has a staging pool of 35 kB.
fn textures() -> (Game, Load) {
    let staging = (MemoryClass::Gpu, Pool::compacting(35_000));
    let mut storage = Storage::new(Pool::compacting(1000), [staging]).unwrap();
    storage.add_hooks::<Texels, Renderer>().unwrap();
    let loader = Loader::with_scheduler(storage, Scheduler::with_virtual_clock());
    let (mut game, mut unit) = (Game { loader, ..Game::new() }, writer());
    (0..40).for_each(|n| {
        _ = unit.add(&format!("t{n}"), &Texels([7; 10_000 - HEADER].into())).unwrap()
    });
    game.mount_units(&[unit.into_bytes().unwrap()]);
    let load = game.loader.load_all((0..40).map(|n| texture(n).id()), Priority::Normal);
    (game, load)
}

fn upload(game: &mut Game, load: &Load) -> usize {
    let mut renderer = Renderer::default();
    game.loader.wait_with(load, |storage| storage.run_hooks(&mut renderer)).unwrap();
    renderer.uploads
}

#[test]
fn textures_pass_through_a_small_pool_as_their_hooks_release_them_and_are_counted() {
    let (mut game, load) = textures();
    assert_eq!(upload(&mut game, &load), 40);
    let usage = game.loader.storage().usage(MemoryClass::Gpu);
    assert_eq!((usage.used, usage.released), (0, 400_000));
    drop(load);
    game.loader.finish_with(|storage| storage.run_hooks(&mut Renderer::default())).unwrap();
    assert_eq!(game.loader.storage().usage(MemoryClass::Gpu).released, 0);
}

#[test]
fn a_slow_renderer_fails_no_texture_but_one_that_never_uploads_does() {
    let (mut game, load) = textures();
    for frame in 0.. {
        game.frame();
        if frame % (ROOM_PATIENCE / 2) == 0 {
            game.loader.storage_mut().run_some_hooks(&mut Renderer::default(), 1).unwrap();
        }
        if !load.is_loading() {
            break;
        }
    }
    assert!(load.is_ready(), "{load:?}");

    let (mut game, load) = textures();
    let error = game.loader.wait(&load).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::StorageFull(_)));
    assert!(error.to_string().contains("`wait_with`"), "{error}");
    assert!(!error.to_string().contains("enlarge"), "{error}");
}

#[test]
fn uploads_that_await_a_fence_survive_a_mod_and_a_lost_device() {
    let (mut game, load) = textures();
    let mut renderer = Renderer { fences: Some(Vec::new()), ..Renderer::default() };
    let mut patch = writer();
    (0..40).for_each(|n| _ = patch.add(&format!("t{n}"), &Texels([8; 5000].into())).unwrap());
    game.save("mod/a.lip", &patch.into_bytes().unwrap());
    for frame in 1..1500 {
        game.frame();
        game.loader.storage_mut().run_hooks(&mut renderer).unwrap();
        let fences = renderer.fences.as_mut().unwrap();
        assert!(fences.iter().all(|texels| texels.0.iter().all(|&it| it == texels.0[0])));
        match frame {
            39 => _ = game.mount(lip_stream::Mount::open(game.path("mod")).unwrap()),
            79 => {
                assert!(!fences.is_empty());
                renderer.on_device.clear();
                game.loader.reload_all();
            }
            _ if frame % 20 == 0 => fences.clear(),
            _ => {}
        }
    }
    assert!(load.is_ready() && game.loader.take_errors().is_empty(), "{load:?}");
    assert_eq!(renderer.on_device.len(), 40);
    assert_eq!(game.loader.storage().usage(MemoryClass::Gpu).released, 40 * (5000 + HEADER));
}

#[test]
fn a_blocking_call_does_not_use_up_its_patience_by_updating_fast() {
    let mut game =
        Game { loader: Loader::new(Storage::with_capacity(6000)).unwrap(), ..Game::new() };
    for name in ["one", "two"] {
        game.save(&format!("{name}.lip"), &unit([heavy(name, 4000)]));
    }
    game.loader.mount(lip_stream::Mount::open(game.folder.path()).unwrap());
    let one = game.loader.load::<Prop>("one");
    game.loader.wait(&one).unwrap();
    let reader = game.loader.storage_mut().reader();
    drop(one);
    let (two, start) = (game.loader.load::<Prop>("two"), std::time::Instant::now());
    assert!(game.loader.wait(&two).is_err() && start.elapsed().as_millis() > 1000);
    drop(reader);
}

#[test]
fn reload_brings_released_items_back_and_their_loads_wait_for_them() {
    let (mut game, load) = textures();
    upload(&mut game, &load);
    assert_eq!(load.progress().fraction(), 1.0);
    game.loader.reload(texture(3));
    assert!(load.is_loading() && load.progress().fraction() < 1.0);
    assert_eq!(upload(&mut game, &load), 1);
    game.loader.reload_all();
    assert_eq!(upload(&mut game, &load), 40);
    assert_eq!(game.loader.storage().usage(MemoryClass::Gpu).released, 400_000);
}

#[test]
#[should_panic(expected = "item \"t3\": its bytes have been released")]
fn indexing_a_released_item_says_so() {
    let (mut game, load) = textures();
    upload(&mut game, &load);
    _ = &game.loader.storage()[lip::Ref::<Texels>::named("t3")];
}

#[test]
fn the_loop_on_try_get_ends_for_a_released_item() {
    let (mut game, load) = textures();
    upload(&mut game, &load);
    let handle = game.loader.load::<Texels>("t0");
    game.loader.finish();
    assert!(matches!(game.loader.try_get(&handle).err().unwrap().kind(), ErrorKind::Released));
}

#[test]
fn the_next_level_waits_for_the_hooks_of_the_last() {
    let mut game = Game::with_memory(6000);
    game.loader.storage_mut().add_hooks::<Prop, Renderer>().unwrap();
    game.mount_units(&[unit([heavy("one", 4000)]), unit([heavy("two", 4000)])]);
    for name in ["one", "two", "one"] {
        let level = game.loader.load::<Prop>(name);
        upload(&mut game, &level);
        assert_eq!(game.labels(), [name]);
    }
}

#[test]
fn a_load_waits_for_an_unload_however_long_that_takes() {
    let mut game = Game::with_memory(400_000);
    game.mount_units(&[level("old", 3000), unit([heavy("new", 300_000)])]);
    let old = game.loader.load::<Prop>("old");
    game.loader.wait(&old).unwrap();
    drop(old);
    let (new, mut frames) = (game.loader.load::<Prop>("new"), 0);
    while new.is_loading() {
        game.loader.update(Budget::steps(5));
        game.loader.scheduler().run_until_idle();
        frames += 1;
    }
    assert!(new.is_ready() && frames > 2 * ROOM_PATIENCE, "{new:?} after {frames} frames");
}

#[test]
fn a_load_that_cannot_fit_holds_up_none_that_can() {
    let frames = [false, true].map(|with_movie| {
        let mut game = Game::with_memory(3 << 20);
        let level = (0..20).map(|n| unit([heavy(&format!("l{n}"), 100_000)]));
        let others = [heavy("movie", 2 << 20), prop("shot", &[])].map(|it| unit([it]));
        game.mount_units(&level.chain(others).collect::<Vec<_>>());
        let _level = game.loader.load_all((0..20).map(|n| id(&format!("l{n}"))), Priority::Low);
        (0..5).for_each(|_| _ = game.frame());
        let _movie = with_movie.then(|| game.loader.load_with::<Prop>("movie", Priority::High));
        let shot = game.loader.load_with::<Prop>("shot", Priority::High);
        game.play(&shot)
    });
    assert_eq!(frames[0], frames[1]);
}

#[test]
fn room_is_made_under_a_renderer_that_always_has_a_reader_if_the_storage_may() {
    for is_allowed in [true, false] {
        let mut game = Game::with_memory(81_000);
        game.loader.storage_mut().set_moves_under_readers(is_allowed);
        let small = (0..8).map(|n| unit([heavy(&n.to_string(), 10_000)]));
        game.mount_units(&small.chain([unit([heavy("large", 29_000)])]).collect::<Vec<_>>());
        let all: Vec<_> = (0..8).map(|n| game.loader.load::<Prop>(&n.to_string())).collect();
        game.loader.finish();
        let _kept: Vec<_> = all.into_iter().step_by(2).collect();
        game.loader.finish();
        let mut reader = game.loader.storage_mut().reader();
        let large = game.loader.load::<Prop>("large");
        while large.is_loading() {
            game.frame();
            assert!(reader.iter::<Prop>().all(|(_, it)| *it == heavy(&it.label, it.data.len())));
            reader = game.loader.storage_mut().reader();
        }
        assert_eq!(large.is_ready(), is_allowed, "{large:?}");

        drop(reader);
        let again = game.loader.load::<Prop>("large");
        game.loader.wait(&again).unwrap();
    }
}
