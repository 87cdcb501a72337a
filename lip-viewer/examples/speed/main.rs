//! Measures opening a build of 500,000 items, and every frame of each job that is done in it.
//!
//! `cargo run --release -p lip-viewer --no-default-features --example speed [ITEMS]`.
//! It needs 2 KiB in the temporary folder for each item.

#[path = "../../src/allocator.rs"]
mod allocator;
mod window;

use egui::{Key, Modifiers};
use lip::{Array, Block, Compression, ItemOptions, Lip, MemoryClass, Ref, Str, Target, UnitWriter};
use lip_pack::{ArchiveOptions, ArchiveWriter};
use std::{
    error::Error,
    path::Path,
    time::{Duration, Instant},
};
use window::Window;

const ITEMS_IN_A_ZONE: usize = 500;
const ELEMENTS: u32 = 1_000_000;
const OPENINGS: usize = 5;

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Thing {
    health: u32,
    needs: Array<Ref<Thing>>,
    bytes: Block<16>,
}

#[derive(Lip)]
#[repr(C)]
struct Tree {
    position: [f32; 3],
    is_felled: bool,
    name: Str,
}

/// A world that needs all its zones. Each needs its props, and every prop needs one atlas.
fn pack_world(path: &Path, zones: usize, health: u32) -> Result<(), Box<dyn Error>> {
    let mut archive = ArchiveWriter::create(path, ArchiveOptions::default())?;
    let mut add = |name: &str, unit: UnitWriter| -> Result<(), Box<dyn Error>> {
        let unit = unit.into_bytes()?;
        Ok(archive.add_unit(name, None, &unit[..], unit.len() as u64).map(drop)?)
    };
    let thing = |needs: Vec<Ref<Thing>>, size: usize| Thing {
        health,
        needs: needs.into(),
        bytes: vec![7; size].into(),
    };
    let mut unit = UnitWriter::new(Target::HOST);
    let names: Vec<_> = (0..zones).map(|zone| format!("zones/{zone}")).collect();
    unit.add("earth", &thing(names.iter().map(|name| Ref::named(name)).collect(), 0))?;
    let atlas = unit.add("atlas", &thing(Vec::new(), 4 << 20))?;
    add("world.lip", unit)?;
    for (zone, name) in names.iter().enumerate() {
        let (mut unit, mut props) =
            (UnitWriter::new(Target::HOST).compression(Compression::None), Vec::new());
        for prop in 1 + if zone == 0 { 2 } else { 0 }..ITEMS_IN_A_ZONE {
            let class = if prop % 3 == 0 { MemoryClass::Gpu } else { MemoryClass::Main };
            let size =
                (prop * 37) % 200 + if prop % 50 == 0 { (zone * prop * 7919) % 60_000 } else { 0 };
            let options = ItemOptions::new().class(class);
            props.push(unit.add_with(
                &format!("{name}/props/crate_{prop}"),
                &thing(vec![atlas], size),
                options,
            )?);
        }
        unit.add(name, &thing(props, 0))?;
        add(&format!("{zone}.lip"), unit)?;
    }
    archive.finish()?;
    Ok(())
}

/// Runs frames from the request to open `path` until one shows its items and the first one's members.
fn opening_time(path: &Path) -> Duration {
    let (start, mut window) = (Instant::now(), Window::default());
    window.viewer.open(path);
    window.sees("health").sees("atlas");
    start.elapsed()
}

fn median_and_worst(mut times: Vec<Duration>) -> [Duration; 2] {
    times.sort();
    [times[times.len() / 2], times[times.len() - 1]]
}

/// Does a job, and prints its frames.
fn job(window: &mut Window, name: &str, work: impl FnOnce(&mut Window) -> &mut Window) {
    let start = Instant::now();
    let frames = std::mem::take(&mut work(window).frames);
    let (count, [median, worst]) = (frames.len(), median_and_worst(frames));
    println!("| {name} | {:.2?} | {count} | {median:.1?} | {worst:.1?} |", start.elapsed());
}

fn main() -> Result<(), Box<dyn Error>> {
    allocator::return_memory_at_once();
    let items: usize = std::env::args().nth(1).map_or(Ok(500_000), |it| it.parse())?;
    let folder = tempfile::tempdir()?;
    let [world, earlier, forest] =
        ["world.lipa", "earlier.lipa", "forest.lip"].map(|it| folder.path().join(it));
    pack_world(&world, items / ITEMS_IN_A_ZONE, 100)?;
    pack_world(&earlier, items / ITEMS_IN_A_ZONE, 90)?;

    let (mut openings, mut tables) = (Vec::new(), Vec::new());
    for _ in 0..OPENINGS {
        let start = Instant::now();
        assert_eq!(lip_tools::Build::open(&world)?.items().len(), items);
        tables.push(start.elapsed());
        openings.push(opening_time(&world));
    }
    let ([median, worst], [of_tables, _]) = (median_and_worst(openings), median_and_worst(tables));
    println!(
        "Opening {items} items: median {median:.0?}, worst {worst:.0?} of {OPENINGS}, target 2 s. That is {:.1} times `Build::open`.\n",
        median.as_secs_f64() / of_tables.as_secs_f64()
    );

    println!(
        "| Job | Time | Frames | Median frame | Worst frame, target 16 ms |\n| --- | ---: | ---: | ---: | ---: |"
    );
    let window = &mut Window::default();
    window.viewer.open(&world);
    job(window, "Opening, and checking all", |it| {
        it.sees("health").press(Key::F7, 1).sees("Nothing is damaged")
    });
    job(window, "Size map of everything", |it| {
        it.ctrl(Key::J).click("earth").ctrl(Key::Num8).sees("GPU memory")
    });
    job(window, "Zooming into it, and its list", |it| {
        it.click("GPU memory").click("Up").click("As a list").sees("Exclusive")
    });
    job(window, "Paging through all names", |it| {
        it.ctrl(Key::Num2)
            .click("Folders")
            .click("By name")
            .sees("crate_3")
            .ctrl(Key::Num1)
            .press(Key::PageDown, 100)
    });
    job(window, "Typing a search", |it| {
        it.ctrl(Key::F)
            .write("crate_49 zones/7")
            .ctrl(Key::F)
            .write("atlas")
            .press(Key::Enter, 1)
            .sees("4,194,304 bytes")
    });
    job(window, "Listing an item's users", |it| {
        it.ctrl(Key::Num4)
            .sees("Used by")
            .press(Key::End, 1)
            .press(Key::ArrowUp, 1)
            .press(Key::ArrowRight, 1)
            .sees("crate_3")
            .press(Key::PageDown, 50)
    });
    job(window, "Searching all values", |it| {
        it.ctrl(Key::F)
            .write("123456")
            .hold(Modifiers::COMMAND | Modifiers::SHIFT, Key::F)
            .sees("0 values with")
    });
    window.viewer.compare_with([earlier]);
    job(window, "Comparing, where every item differs", |it| it.sees("items changed"));
    job(window, "Editing and saving", |it| {
        it.ctrl(Key::F)
            .write("earth")
            .press(Key::Enter, 1)
            .ctrl(Key::Num2)
            .sees("\"zones/0")
            .ctrl(Key::G)
            .write("health")
            .press(Key::Enter, 1);
        it.sees("Thing.health")
            .press(Key::F2, 3)
            .write("5")
            .press(Key::Enter, 1)
            .ctrl(Key::S)
            .sees("Saved")
    });

    let tree = |n| Tree {
        position: [n as f32; 3],
        is_felled: n % 3 == 0,
        name: format!("oak {}", n * 7 % ELEMENTS).into(),
    };
    std::fs::write(
        &forest,
        lip::to_bytes_with_schema(&(0..ELEMENTS).map(tree).collect::<Array<_>>())?,
    )?;
    window.viewer.open(&forest);
    job(window, "Paging through 1,000,000 structs", |it| {
        it.sees("1,000,000 elements")
            .ctrl(Key::Num2)
            .press(Key::End, 1)
            .sees("[999999]")
            .press(Key::PageUp, 100)
    });
    job(window, "Sorting them in the table", |it| {
        it.ctrl(Key::Num6)
            .sees("1,000,000 rows")
            .press(Key::Home, 1)
            .click("name")
            .sees("oak 2")
            .press(Key::PageDown, 100)
    });
    Ok(())
}
