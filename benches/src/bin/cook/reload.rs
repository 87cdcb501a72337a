//! Times the way from a saved PNG, through a watching cooker, to all its levels in a game at 60 Hz.

use crate::{Result, art, cook, gpu};
use lip_assets::Texture;
use lip_benches::{Unit, median};
use lip_stream::HotReload;
use std::{
    fs,
    ops::ControlFlow,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

const SAVES: usize = 9;
const FRAME: Duration = Duration::from_micros(16_667);
const GIVE_UP: Duration = Duration::from_secs(60);

pub(crate) fn measure(scale: usize) -> Result<bool> {
    let (scratch, count) = (tempfile::tempdir()?, 10_000 * scale);
    let [source, output] = ["art", "out"].map(|it| scratch.path().join(it));
    art::write_game(&source, count)?;
    fs::write(source.join("hero.png"), art::png(1024, 0))?;
    let cooker = art::cooker(&source, &output);
    cook(&cooker)?;
    let (sender, cooks) = mpsc::channel();
    // It ends with the first change after the receiver has gone, which is the folder's removal.
    thread::spawn(move || {
        cooker.watch(|_| sender.send(()).map_or(ControlFlow::Break(()), ControlFlow::Continue))
    });
    cooks.recv()?;

    let mut reload = HotReload::watch(&output)?;
    let (mut loader, mount, mut streamer) = gpu::start_game(&output, u64::MAX)?;
    let (hero, mut gpu, mut seconds) =
        (loader.load::<Texture>("hero.png"), gpu::Gpu::default(), Vec::new());
    for save in 0..=SAVES {
        let file = art::png(1024, save);
        let start = Instant::now();
        if save > 0 {
            fs::write(source.join("hero.png"), file)?;
        }
        while gpu.created <= save || streamer.first_level(hero.reference()) != Some(0) {
            reload.update(&mut loader, mount).into_iter().try_for_each(|file| file.map(drop))?;
            streamer.appears(hero.reference(), 1024.0);
            loader.update(Duration::from_millis(2));
            streamer.update(&mut loader, &mut gpu);
            assert!(start.elapsed() < GIVE_UP, "the texture has not arrived");
            thread::sleep(FRAME);
        }
        seconds.extend((save > 0).then(|| start.elapsed().as_secs_f64()));
    }
    let (usual, worst) = (median(&mut seconds), seconds[SAVES - 1]);
    let [usual_text, worst_text] = [usual, worst].map(|it| Unit::Seconds.format(it));
    println!(
        "Among {count} sources, a saved texture of 1,024 by 1,024 shows after {usual_text}, and at worst {worst_text}."
    );
    Ok(worst < 1.0)
}
