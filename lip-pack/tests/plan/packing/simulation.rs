//! Replaying an archive, and the report of that.

use super::game::{Game, REGIONS, drive, models_of};
use lip::{Language, Storage};
use lip_pack::{
    __private::{Axis, Chart, Ink, Section},
    FolderPacker, Report, SimulationError, Simulator,
};
use lip_stream::{Archive, drive::DrivePreset, log::Recording};
use std::fs;

fn packed(game: &Game) -> Archive {
    game.pack(&game.packer().budget(10_000_000), "game.lipa");
    Archive::open(game.path("game.lipa")).unwrap()
}

fn storage() -> Storage {
    Storage::with_capacity(32 << 20)
}

#[test]
fn a_dry_run_makes_the_reads_of_a_real_load_on_every_drive() {
    let archive = packed(&Game::new());
    for preset in DrivePreset::ALL {
        let simulator = Simulator::new(&archive).drive(preset.model());
        let dry = simulator.run().unwrap();
        assert!(dry == simulator.storage(&storage).run().unwrap(), "{preset}");
        let items: Vec<_> = dry.regions.iter().map(|region| region.items).collect();
        assert_eq!(items, (0..REGIONS).map(|it| 1 + 5 * models_of(it).len()).collect::<Vec<_>>());
    }
}

#[test]
fn the_simulation_has_the_prediction_of_the_packer_and_beats_an_unplanned_archive() {
    let mut game = Game::new();
    game.regions.regions[3].weight = 20.0;
    let expected = game.pack(&game.packer().budget(10_000_000), "game.lipa").prediction.time;
    FolderPacker::new()
        .regions(&game.regions)
        .pack(game.folder(), game.path("plain.lipa"))
        .unwrap();
    let [planned, plain] = ["game.lipa", "plain.lipa"].map(|name| {
        let archive = Archive::open(game.path(name)).unwrap();
        Simulator::new(&archive).drive(drive()).weights(&game.regions).run().unwrap()
    });
    assert!(planned.predicted.abs_diff(expected).as_micros() == 0);
    assert!(planned.time < plain.time.mul_f64(0.85), "{:?} against {:?}", planned.time, plain.time);
}

#[test]
fn a_damaged_region_an_unknown_language_and_no_regions_are_errors() {
    let game = Game::new();
    let archive = packed(&game);
    let error = Simulator::new(&archive).language(Language::new("fr")).run().unwrap_err();
    assert!(matches!(error, SimulationError::UnknownLanguage(_)), "{error}");

    let (mut bytes, unit) = (fs::read(game.path("game.lipa")).unwrap(), &archive.contents().units);
    unit.iter().for_each(|unit| bytes[(unit.copies[0] + unit.size() - 1) as usize] ^= 1);
    fs::write(game.path("damaged.lipa"), bytes).unwrap();
    let damaged = Archive::open(game.path("damaged.lipa")).unwrap();
    let error = Simulator::new(&damaged).storage(&storage).run().unwrap_err();
    assert!(matches!(error, SimulationError::Load { .. }), "{error}");

    let empty = Game::empty();
    let error = Simulator::new(&packed(&empty)).run().unwrap_err();
    assert!(matches!(error, SimulationError::NoRegions), "{error}");
}

#[test]
fn the_curve_falls_from_one_copy_of_everything_and_passes_near_the_archive() {
    let game = Game::new();
    let smallest = game.pack(&game.packer(), "game.lipa");
    let archive = Archive::open(game.path("game.lipa")).unwrap();
    let curve = Simulator::new(&archive).drive(drive()).curve(0.005).unwrap();
    assert!(
        curve.len() >= 4 && curve.is_sorted_by(|a, b| a.disc_size < b.disc_size && a.time > b.time)
    );
    assert!(curve[0].disc_size.abs_diff(smallest.header.size()) < smallest.header.size() / 20);
    let ratio = curve[0].time.div_duration_f64(smallest.prediction.time);
    assert!((0.9..1.1).contains(&ratio), "{ratio}");
}

#[test]
fn names_stay_text_in_a_report_and_in_sections_that_are_added() {
    const NAME: &str = "<b x='\"&\u{7}>";
    let mut game = Game::empty();
    game.save("level.lip", |unit| _ = unit.add(NAME, &super::game::Model::default()).unwrap());
    game.regions.regions.push(lip_pack::RegionRoots::new(NAME, [NAME]));
    let simulation = Simulator::new(&packed(&game)).run().unwrap();

    let mut chart = Chart::new(Axis::numbers(NAME, 0.0..0.0, NAME), Axis::rows([NAME]), [0, 0]);
    chart.dot([f64::NAN, f64::INFINITY], 3.0, Ink::Red, NAME);
    chart.label([0.0, 0.0], NAME);
    chart.legend(Ink::Red, NAME);
    let mut report = Report::new(NAME);
    report.add_simulation(&simulation);
    report.add_curve(&[], &simulation);
    report.add_head_path(NAME, &Recording::default(), 0);
    Section::new(NAME).text(NAME).chart(&chart).table([NAME], [[NAME.into()]]).add_to(&mut report);
    let html = report.to_string();
    assert!(!html.contains("<b x") && !html.contains('\u{7}') && !html.contains("NaN"));
    assert!(html.contains(" from &#60;b x=&#39;&#34;&#38;\u{fffd}&#62;</title>"));
    assert_eq!(html.matches("<section>").count(), 6);
}
