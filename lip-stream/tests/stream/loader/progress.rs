//! The loading bar.

use super::game::*;
use lip_stream::Mount;

#[test]
fn the_bar_follows_the_load_and_never_falls_with_a_list_or_without() {
    for has_list in [true, false] {
        let mut game = Game::new();
        let names =
            |prefix: &str, count| Vec::from_iter((0..count).map(|n| format!("{prefix}/{n}")));
        let parent = |name: &str, needs: &[String]| {
            unit([prop(name, &needs.iter().map(String::as_str).collect::<Vec<_>>())])
        };
        game.save("level/level.lip", &parent("level", &names("prop", 20)));
        for name in names("prop", 20) {
            game.save(&format!("level/{name}.lip"), &parent(&name, &names(&name, 8)));
            for name in names(&name, 8) {
                game.save(&format!("level/{name}.lip"), &unit([heavy(&name, 50_000)]));
            }
        }
        if has_list {
            lip_pack::index_folder(game.path("level"), &[]).unwrap();
        }
        game.mount(Mount::open(game.path("level")).unwrap());
        let (level, mut last) = (game.loader.load::<Prop>("level"), 0.0);
        while level.is_loading() {
            game.frame();
            let (bar, truth) = (level.progress().fraction(), game.loader.storage().items());
            let truth = truth.map(|item| item.size).sum::<usize>() as f32 / 8_000_000.0;
            assert!(bar >= last && (bar < 1.0) == level.is_loading(), "{bar} after {last}");
            assert!((bar - truth).abs() < if has_list { 0.02 } else { 0.25 }, "{bar} at {truth}");
            last = bar;
        }
        let progress = level.progress();
        assert_eq!((progress.items, progress.total_items), (181, 181));
        assert_eq!(progress.bytes, progress.total_bytes);
    }
}

#[test]
fn the_bar_moves_within_one_large_item() {
    let mut game = Game::new();
    game.mount_units(&[unit([heavy("movie", 8 << 20)])]);
    let (movie, mut tenths) = (game.loader.load::<Prop>("movie"), vec![]);
    while movie.is_loading() {
        game.frame();
        tenths.push((movie.progress().fraction() * 10.0) as u8);
    }
    tenths.dedup();
    assert_eq!(tenths, Vec::from_iter(0..=10));
}
