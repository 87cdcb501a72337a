//! Walks past 1 GiB of textures, with real threads at 60 Hz, and a budget that the view always exceeds.

use crate::{Result, art, cook, gpu};
use lip_assets::Texture;
use lip_benches::{Unit, median};
use lip_cook::Cooker;
use std::{
    collections::HashMap,
    fs, thread,
    time::{Duration, Instant},
};

const BUDGET: u64 = 128 << 20;
const FRAME: Duration = Duration::from_micros(16_667);

/// The frames that the camera takes from one texture to the next.
const FRAMES_EACH: usize = 6;

pub(crate) fn measure(scale: usize) -> Result<bool> {
    let scratch = tempfile::tempdir()?;
    let [source, output, archive] = ["art", "out", "game.lipa"].map(|it| scratch.path().join(it));
    fs::create_dir(&source)?;
    // The first level of the largest is as large as the whole staging pool.
    let sides = Vec::from_iter(
        (0..200 * scale)
            .map(|index| [4096, 2048, 1024, 2048, 1024, 2048, 2048, 1024, 2048, 1024][index % 10]),
    );
    for (index, &side) in sides.iter().enumerate() {
        fs::write(source.join(format!("{index}.png")), art::png(side, index))?;
    }
    cook(&Cooker::new(&source, &output))?;
    lip_pack::FolderPacker::new().pack(&output, &archive)?;

    let ((mut loader, _, mut streamer), mut gpu) =
        (gpu::start_game(&archive, BUDGET)?, gpu::Gpu::default());
    let textures = Vec::from_iter(
        (0..sides.len()).map(|index| loader.load::<Texture>(&format!("{index}.png"))),
    );
    streamer.finish(&mut loader, &mut gpu, |_, _| Ok::<_, lip::Error>(()))?;
    let total: u64 = loader.storage().iter::<Texture>().map(|(_, it)| it.layout.size_from(0)).sum();

    let (mut updates, mut sharp, mut levels) = (Vec::new(), 0, vec![u32::MAX; sides.len()]);
    let (mut dropped, mut flickers, mut returns) = (HashMap::new(), 0, 0);
    for frame in 0..sides.len() * FRAMES_EACH {
        let (start, camera) = (Instant::now(), frame as f32 / FRAMES_EACH as f32);
        for (index, texture) in textures.iter().enumerate() {
            streamer.appears(texture.reference(), 40_000.0 / (1.0 + (index as f32 - camera).abs()));
        }
        loader.update(Duration::from_millis(2));
        streamer.update(&mut loader, &mut gpu);
        updates.push(start.elapsed().as_secs_f64());
        for (index, texture) in textures.iter().enumerate() {
            let level = streamer.first_level(texture.reference()).expect("its coarse levels stay");
            dropped.extend((levels[index]..level).map(|lost| ((index, lost), frame)));
            let has_just_gone = dropped.get(&(index, level)).is_some_and(|when| frame - when < 60);
            flickers += usize::from(level < levels[index] && has_just_gone);
            returns += usize::from(level < levels[index] && dropped.contains_key(&(index, level)));
            levels[index] = level;
        }
        sharp += usize::from(levels[frame / FRAMES_EACH] == 0);
        thread::sleep(FRAME.saturating_sub(start.elapsed()));
    }

    let failures = streamer.stats().failures + loader.take_errors().len() as u64;
    let mebibytes = |bytes: u64| format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20));
    println!(
        "{} textures of {} in all, in {} frames",
        sides.len(),
        mebibytes(total),
        updates.len()
    );
    println!(
        "Most GPU memory: {} of {}. Uploaded: {}",
        mebibytes(gpu.peak),
        mebibytes(BUDGET),
        mebibytes(gpu.uploaded)
    );
    println!(
        "Failed loads: {failures}. Levels that went and came back: {returns}, and within a second: {flickers}"
    );
    println!(
        "Frames in which the nearest texture has all its levels: {:.1}%",
        100.0 * sharp as f64 / updates.len() as f64
    );
    let (usual, slow) = (median(&mut updates), updates[updates.len() * 99 / 100]);
    println!(
        "Both updates and their uploads: {}, and in 99% of the frames under {}",
        Unit::Seconds.format(usual),
        Unit::Seconds.format(slow)
    );
    Ok(total >= 1 << 30 && gpu.peak <= BUDGET && failures == 0)
}
