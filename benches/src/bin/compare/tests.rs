//! Runs the comparison on small datasets, and checks the report on figures that are given.

use crate::{
    Options,
    contenders::Preset,
    data::Data,
    measures,
    report::{Quantity, Report},
};
use clap::{Parser, ValueEnum};
use lip::Checksums;
use lip_benches::Meter;
use serde_json::json;

#[test]
fn every_contender_writes_loads_and_reads_the_values_of_every_source() {
    let options = Options::parse_from(["compare", "--shrink", "500"]);
    for &data in Data::value_variants() {
        let Some(mut dataset) = data.generate(&options) else {
            assert!(std::env::var_os("CI").is_none(), "the files of {data:?} are absent");
            eprintln!("skipped: the files of {data:?} are absent");
            continue;
        };
        let count = match data {
            Data::Levels | Data::Samples => 2,
            Data::Tiny => 6,
            _ => 7,
        };
        assert_eq!(dataset.contenders.len(), count);
        for contender in &mut dataset.contenders {
            let raw = contender.file(None);
            let mut found = vec![
                contender.write(&mut Meter::default()),
                contender.load(&raw, Checksums::Skip, &mut Meter::default()),
                contender.read(&raw, &mut Meter::default()),
            ];
            for preset in Preset::ALL {
                for (_, file) in contender.files(Some(preset)) {
                    found.push(contender.load(&file, Checksums::Verify, &mut Meter::default()));
                }
            }
            found.extend(contender.write_new(&mut Meter::default()));
            found.dedup();
            assert_eq!(found, [dataset.expected], "{} on {data:?}", contender.name());
        }
    }
}

#[test]
fn filters_choose_the_cells_that_are_measured() {
    let line = "compare --data logs,mesh --measure load,scaling,threads --rounds 1 --shrink 500";
    let json = measures::run(&Options::parse_from(line.split(' '))).unwrap().json();
    let targets = json["targets"].as_array().unwrap().iter();
    let cells = Vec::from_iter(targets.map(|target| json!([target["measure"], target["data"]])));
    assert_eq!(json!(cells), json!([["load", "logs"], ["scaling", "mesh"], ["threads", "logs"]]));
}

fn report() -> Report {
    let mut report = Report::new(3, 1);
    for (data, rkyv) in [("logs", 4.0), ("scene", 2.5)] {
        report.add(Quantity::Load, data, "lip", 0.5);
        report.add(Quantity::Load, data, "rkyv", rkyv);
    }
    report
}

#[test]
fn json_and_tables_give_ratios_and_say_which_targets_are_met() {
    let (json, tables) = (report().json(), report().to_string());
    let rkyv = json!({
        "measure": "load", "data": "logs", "contender": "rkyv",
        "value": 4.0, "unit": "seconds", "ratio": 8.0,
    });
    assert_eq!(json["figures"][1], rkyv);
    assert_eq!([&json["targets"][0]["met"], &json["targets"][1]["met"]], [true, false]);
    assert!(tables.contains("| logs  | 500 ms | 4.00 s (8.00×) |"), "{tables}");
    assert!(tables.contains("| scene | rkyv / lip | 6.00× |   5.00× | missed |"), "{tables}");
}

#[test]
fn the_chart_has_a_bar_for_each_figure_as_long_as_its_speed() {
    let chart = report().chart().unwrap();
    let widths = chart.split("<rect").skip(1).map(|bar| bar.split('"').nth(5).unwrap());
    assert_eq!(Vec::from_iter(widths), ["155", "19", "155", "31"]);
    assert!(chart.starts_with("<svg ") && chart.ends_with("</svg>\n"));
    assert_eq!(Report::new(3, 1).chart(), None);
}
