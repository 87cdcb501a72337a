//! What is wanted, and how much.

use super::road;
use lip_stream::regions::{Lookahead, RegionMap, RegionPolicy, Trigger, Viewer, Volume};
use std::time::Duration;

fn policy(map: RegionMap) -> RegionPolicy {
    let mut ahead = Lookahead::default();
    (ahead.time, ahead.distance, ahead.near, ahead.hysteresis) =
        (Duration::from_secs(2), 260.0, 100.0, 5.0);
    ahead.margin = 0.0;
    RegionPolicy::new(map, ahead)
}

#[test]
fn the_margin_fetches_what_a_turn_could_reach_and_the_hysteresis_adds_to_it() {
    let policy = &mut RegionPolicy::new(road(), Lookahead::default());
    let seen = [69.0, 70.0, 50.0, 49.0].map(|x| wants(policy, &[at(x)]));
    assert_eq!(seen, ["a Needed", "a Needed, b Near", "a Needed, b Lingering", "a Needed"]);
}

fn at(x: f32) -> Viewer {
    Viewer::at([x, 0.0, 0.0])
}

fn wants(policy: &mut RegionPolicy, viewers: &[Viewer]) -> String {
    policy.update(viewers);
    let want = |(region, want)| format!("{} {want:?}", policy.map().name(region));
    policy.wants().map(want).collect::<Vec<_>>().join(", ")
}

#[test]
fn the_union_over_all_viewers_is_needed() {
    let policy = &mut policy(road());
    assert_eq!(wants(policy, &[at(110.0), at(50.0), at(450.0)]), "a Needed, b Needed, e Needed");
    assert_eq!(wants(policy, &[]), "");
}

#[test]
fn a_region_lingers_within_the_hysteresis_only_if_it_was_wanted() {
    let policy = &mut policy(road());
    let seen = [97.0, 101.0, 97.0, 96.0, 94.0, 97.0].map(|x| wants(policy, &[at(x)]));
    let (out, lingers) = ("a Needed", "a Needed, b Lingering");
    assert_eq!(seen, [out, "a Needed, b Needed", lingers, lingers, out, out]);
}

#[test]
fn what_lies_ahead_is_fetched_by_speed_and_ranked_by_distance() {
    let fly = |x, velocity| wants(&mut policy(road()), &[at(x).moving(velocity)]);
    assert_eq!(fly(50.0, [20.0, 0.0, 0.0]), "a Needed");
    assert_eq!(fly(50.0, [80.0, 0.0, 0.0]), "a Needed, b Near, c Far");
    assert_eq!(fly(50.0, [1e30, 0.0, 0.0]), "a Needed, b Near, c Far, d Far");
    assert_eq!(fly(250.0, [-20.0, 0.0, 0.0]), "b Near, c Needed");
    assert_eq!(fly(50.0, [80.0, 0.0, 80.0]), "a Needed");
}

#[test]
fn a_region_that_is_passed_by_at_a_slant_is_not_fetched() {
    let mut map = RegionMap::new();
    let wedge = [[0.0, 0.0, 0.0], [90.0, 0.0, 0.0], [0.0, 0.0, 90.0]];
    map.add("wedge", Volume::prism(wedge, [0.0, 9.0, 0.0]).unwrap()).unwrap();
    let (policy, viewer) = (&mut policy(map), Viewer::at([100.0, 1.0, 10.0]));
    assert_eq!(wants(policy, &[viewer.moving([-50.0, 0.0, 50.0])]), "");
    assert_eq!(wants(policy, &[viewer.moving([-50.0, 0.0, 10.0])]), "wedge Near");
}

#[test]
fn resident_regions_and_events_need_no_viewer() {
    let mut map = road();
    map.add("hud", Trigger::Always).unwrap();
    let boss = map.add("boss", Trigger::Event).unwrap();
    let policy = &mut policy(map);
    policy.begin_event(boss);
    assert_eq!(wants(policy, &[]), "hud Needed, boss Needed");
    policy.end_event(boss);
    assert_eq!(wants(policy, &[]), "hud Needed");
}

#[test]
fn numbers_that_are_not_finite_fetch_nothing() {
    let policy = &mut policy(road());
    for bad in [f32::NAN, f32::INFINITY] {
        let viewers = [at(bad), at(50.0).moving([bad, 0.0, 0.0]).bound_for([bad; 3])];
        assert_eq!(wants(policy, &viewers), "a Needed");
    }
}
