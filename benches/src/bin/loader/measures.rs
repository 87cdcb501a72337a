//! One function for each of the loader's targets.

use crate::{
    Figure,
    content::{LargeLevel, Node, names, pack, save, save_level, save_props},
};
use cpu_time::ThreadTime;
use lip::{Ref, Storage};
use lip_benches::{
    Rng,
    Unit::{Bytes, Count, Seconds},
    count_heap, median,
};
use lip_stream::{Budget, Handle, Loader, Mount, Scheduler};
use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// The budget of the first example in docs/streaming.md.
const MANUALS_BUDGET: Duration = Duration::from_millis(2);

/// A loader whose reads take no time, so that its counts of frames are the same on every machine.
fn instant_loader(pool: usize, mount: &Path) -> Loader {
    let mut loader =
        Loader::with_scheduler(Storage::with_capacity(pool), Scheduler::with_virtual_clock());
    loader.mount(Mount::open(mount).unwrap());
    loader
}

fn frames_until(loader: &mut Loader, is_done: impl Fn(&Loader) -> bool) -> f64 {
    let mut frames = 0.0;
    while !is_done(loader) {
        loader.update(Budget::FRAME);
        loader.scheduler().run_until_idle();
        frames += 1.0;
    }
    frames
}

fn load_each(loader: &mut Loader, names: &[String]) -> Vec<Handle<Node>> {
    names.iter().map(|name| loader.load(name)).collect()
}

/// With `packed`, each handle has a load list that names all the shared items.
pub(crate) fn shared_items(handles: usize, shared: usize, packed: bool) -> Vec<Figure> {
    let (root, prefabs) = (TempDir::new().unwrap(), Vec::from_iter(names("prefab", 0..handles)));
    let folder = root.path().join("prefabs");
    save_level(&folder, shared);
    for (number, names) in prefabs.chunks(100).enumerate() {
        let items = names.iter().map(|name| (name.clone(), Node::needing(["level".into()])));
        save(&folder.join(format!("prefabs-{number}.lip")), items);
    }
    let (mount, lists) =
        if packed { (pack(&folder), "a load list each") } else { (folder, "no load list") };
    let mut loader = instant_loader(200 * (handles + shared), &mount);
    let ((loads, frames), heap) = count_heap(|| {
        (load_each(&mut loader, &prefabs), frames_until(&mut loader, Loader::is_idle))
    });
    assert!(loads.iter().all(|load| load.is_ready()));
    let what = format!("{handles} handles that share {shared} items, with {lists}: most memory");
    vec![
        Figure::new(what, Bytes, heap.peak as f64).at_most(10e6),
        Figure::new("The same in frames", Count, frames).at_most(1000.0),
    ]
}

pub(crate) fn bookkeeping(level: &LargeLevel) -> Vec<Figure> {
    let mut leaves: Vec<_> = names("leaf", 0..level.leaves).collect();
    let each = |bytes: usize| bytes as f64 / level.leaves as f64;
    let mut loader = instant_loader(level.pool(), &level.archive);
    let (root, items) = count_heap(|| {
        let root = loader.load::<Node>("level");
        loader.finish();
        root
    });
    let (loads, handles) = count_heap(|| {
        let loads = load_each(&mut loader, &leaves);
        loader.finish();
        loads
    });
    assert!(root.is_ready() && loads.iter().all(|load| load.is_ready()));

    Rng::new(1).shuffle(&mut leaves);
    let mut loader = instant_loader(level.pool(), &level.archive);
    let (loads, shuffled) = count_heap(|| {
        let mut loads = Vec::with_capacity(leaves.len());
        for some in leaves.chunks(leaves.len().div_ceil(500)) {
            loads.append(&mut load_each(&mut loader, some));
            loader.finish();
        }
        loads
    });
    assert!(loads.iter().all(|load| load.is_ready()));
    let shuffled_what = "Bookkeeping for an item and its handle, in random order";
    vec![
        Figure::new("Bookkeeping for an item", Bytes, each(items.kept)).at_most(400.0),
        Figure::new("Bookkeeping for a handle", Bytes, each(handles.kept)).at_most(200.0),
        Figure::new(shuffled_what, Bytes, each(shuffled.kept)).at_most(600.0),
    ]
}

pub(crate) fn patch(level: &LargeLevel, mods: usize) -> Vec<Figure> {
    let archive_for = |leaf: &str| {
        let folder = level.folder.path().join(leaf);
        save(&folder.join("mod.lip"), [(leaf.into(), Node::leaf(2))]);
        Mount::open(pack(&folder)).unwrap()
    };
    let mut loader = instant_loader(level.pool(), &level.archive);
    let _level = loader.load::<Node>("level");
    let mut leaves = names("leaf", 0..level.leaves);
    let measure = |mods: usize| {
        leaves.by_ref().take(mods).for_each(|leaf| _ = loader.mount(archive_for(&leaf)));
        loader.finish();
        let leaf = leaves.next().unwrap();
        loader.mount(archive_for(&leaf));
        let frames =
            frames_until(&mut loader, |it| it.storage()[Ref::<Node>::named(&leaf)].version == 2);
        let what =
            format!("Frames for a one-item patch, with {} items and {mods} mods", level.leaves);
        Figure::new(what, Count, frames).at_most(5.0)
    };
    [0, mods].map(measure).into()
}

/// Calls whose answer is small, and which must not pass over all items.
pub(crate) fn small_questions(level: &LargeLevel) -> Vec<Figure> {
    let mut loader = instant_loader(level.pool(), &level.archive);
    let _level = loader.load::<Node>("level");
    loader.finish();
    loader.storage_mut().enable_events().unwrap();
    loader.storage_mut().drain_events(|_, _| {});
    let leaf = Ref::<Node>::named("leaf/0");
    let round = |version| {
        let start = ThreadTime::now();
        let storage = loader.storage_mut();
        storage.replace(leaf, &Node::leaf(version)).unwrap();
        storage.drain_events(|_, _| {});
        assert!(storage.edit(Ref::<Node>::named("absent")).is_err());
        assert_eq!(loader.why(leaf).unwrap().chain.len(), 3);
        start.elapsed().as_secs_f64()
    };
    let what = "A replacement with its event, a refused `edit` and `why`, among them";
    vec![Figure::new(what, Seconds, median(&mut Vec::from_iter((2..7).map(round))))]
}

pub(crate) fn worst_update(level: &LargeLevel) -> Vec<Figure> {
    let worst_until_idle = |loader: &mut Loader| {
        let mut worst = Duration::ZERO;
        while !loader.is_idle() {
            let start = ThreadTime::now();
            loader.update(Duration::from_millis(1));
            worst = worst.max(start.elapsed());
            thread::sleep(Duration::from_micros(200));
        }
        worst.as_secs_f64()
    };
    let round = |_| {
        let mut loader = Loader::new(Storage::with_capacity(level.pool())).unwrap();
        loader.mount(Mount::open(&level.archive).unwrap());
        let root = loader.load::<Node>("level");
        let loading = worst_until_idle(&mut loader);
        assert!(root.is_ready());
        drop(root);
        loading.max(worst_until_idle(&mut loader))
    };
    let mut rounds: Vec<_> = (0..5).map(round).collect();
    let what =
        format!("CPU time of the worst `update(1 ms)` as {} items load and unload", level.leaves);
    let worst = rounds.iter().copied().fold(0.0, f64::max);
    vec![
        Figure::new(what, Seconds, median(&mut rounds)).at_most(2e-3),
        Figure::new("The same in the worst round", Seconds, worst),
    ]
}

pub(crate) fn level_at_60_hz(items: usize) -> Vec<Figure> {
    let root = TempDir::new().unwrap();
    let folder = root.path().join("props");
    save_props(&folder, items);
    let archive = pack(&folder);
    let time = |mount: &Path, budget: Option<Budget>| {
        let round = |_| {
            let mut loader = Loader::new(Storage::with_capacity(items * 40_000)).unwrap();
            loader.mount(Mount::open(mount).unwrap());
            let (start, level) = (Instant::now(), loader.load::<Node>("level"));
            for frame in 1.. {
                match budget {
                    Some(budget) => _ = loader.update(budget),
                    None => loader.wait(&level).unwrap(),
                }
                if loader.try_get(&level).unwrap().is_some() {
                    break;
                }
                thread::sleep((FRAME * frame).saturating_sub(start.elapsed()));
            }
            start.elapsed().as_secs_f64()
        };
        median(&mut (0..5).map(round).collect::<Vec<_>>())
    };
    let what =
        format!("A level of {} MB from the page cache at 60 Hz, 2 ms a frame", items * 3 / 100);
    let manuals = Some(MANUALS_BUDGET.into());
    vec![
        Figure::new(what, Seconds, time(&archive, manuals)).at_most(0.15),
        Figure::new("The same from loose files, with no list", Seconds, time(&folder, manuals)),
        Figure::new("The same with `Budget::FRAME`", Seconds, time(&archive, Some(Budget::FRAME))),
        Figure::new("The same with `wait`, and no frames", Seconds, time(&archive, None)),
    ]
}
