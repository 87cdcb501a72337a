//! Work follows the change. It is counted in steps and reads, which are the same on every machine.

use super::game::*;
use lip::Language;
use lip_stream::{Budget, Handle, Load, Mount, Priority};

fn steps_until_idle(game: &mut Game, budget: Budget) -> usize {
    let mut steps = 0;
    while !game.loader.is_idle() {
        steps += game.loader.update(budget);
        game.loader.scheduler().run_until_idle();
    }
    steps
}

fn load_each(game: &mut Game, prefix: &str, count: usize) -> Vec<Handle<Prop>> {
    (0..count).map(|n| game.loader.load(&format!("{prefix}/{n}"))).collect()
}

#[test]
fn handles_that_share_their_items_cost_their_sum_and_not_their_product() {
    let mut game = Game::new();
    let prefabs = unit((0..1000).map(|n| prop(&format!("prefab/{n}"), &["shared"])));
    game.mount_units(&[level("shared", 1000), prefabs]);
    let handles = load_each(&mut game, "prefab", 1000);
    let loading = steps_until_idle(&mut game, Budget::UNLIMITED);
    assert!(handles.iter().all(|handle| handle.is_ready()));
    drop(handles);
    let unloading = steps_until_idle(&mut game, Budget::UNLIMITED);
    assert!(loading < 15 * 2000 && unloading < 15 * 2000, "{loading} and {unloading} steps");
    game.assert_empties();
}

#[test]
fn lists_of_the_same_items_are_skipped_even_if_each_load_ends_before_the_next_list() {
    let mut game = Game::new();
    let shared: Vec<_> = (0..1000).map(|n| format!("shared/{n}")).collect();
    let archive = game.pack("game.lipa", |archive| {
        let level = add(archive, "shared", &level("shared", shared.len()));
        for name in (0..300).map(|n| format!("prefab/{n}")) {
            let prefab = add(archive, &name, &unit([prop(&name, &["shared"])]));
            let listed = [&name, "shared"].into_iter().chain(shared.iter().map(String::as_str));
            add_list(archive, &name, &listed.collect::<Vec<_>>(), &[prefab, level]);
        }
    });
    game.mount(archive);
    let handles = load_each(&mut game, "prefab", 300);
    let steps = steps_until_idle(&mut game, Budget::FRAME);
    assert!(handles.iter().all(|handle| handle.is_ready()));
    assert!(steps < 60_000, "{steps} steps, for 300,000 entries");
}

#[test]
fn items_that_all_lead_to_each_other_cost_steps_in_proportion_to_their_number() {
    type Shape = fn(usize, usize) -> Vec<usize>;
    let shapes: [(&str, Shape); 4] = [
        ("ring", |n, count| vec![(n + 1) % count]),
        ("chain", |n, count| vec![n.saturating_sub(1), (n + 1).min(count - 1)]),
        ("star", |n, count| if n == 0 { (1..count).collect() } else { vec![0] }),
        ("grid", |n, count| {
            [1, count - 1, count.isqrt(), count - count.isqrt()].map(|it| (n + it) % count).into()
        }),
    ];
    for (shape, neighbours) in shapes {
        let [small, large] = [400, 3600].map(|count| {
            let mut game = Game::new();
            let cell = |n: usize| {
                let needs = neighbours(n, count).into_iter().map(|it| format!("cell/{it}"));
                let needs = needs.map(|name| lip::Ref::named(&name)).collect();
                Prop { needs, ..prop(&format!("cell/{n}"), &[]) }
            };
            game.mount_units(&[unit_with(writer().block_size(4000), (0..count).map(cell))]);
            let first = game.loader.load::<Prop>("cell/0");
            let mut steps = steps_until_idle(&mut game, Budget::UNLIMITED);
            assert!(first.is_ready() && game.loader.storage().len() == count);
            drop(first);
            steps += steps_until_idle(&mut game, Budget::UNLIMITED);
            game.assert_empties();
            steps / count
        });
        assert!(large <= 2 * small, "a cell of a {shape} takes {small} steps, and then {large}");
    }
}

#[test]
fn a_patch_a_save_a_retry_and_a_language_take_no_more_steps_beside_a_large_level() {
    let [small, large] = [10, 5000].map(|count| {
        let mut game = Game::new();
        game.mount_units(&[level("level", count)]);
        let _loads = ["level", "typo"].map(|name| game.loader.load::<Prop>(name));
        game.loader.finish();
        game.save("mod/a.lip", &unit([prop("level/1 patched", &[])]));
        let mount = game.mount(Mount::open(game.path("mod")).unwrap());
        let mut steps = vec![steps_until_idle(&mut game, Budget::UNLIMITED)];
        game.save("mod/a.lip", &unit([prop("level/1 saved", &[])]));
        game.loader.refresh(mount, "a.lip");
        steps.push(steps_until_idle(&mut game, Budget::UNLIMITED));
        assert_eq!(game.label("level/1"), Some("level/1 saved"));
        game.loader.retry();
        steps.push(steps_until_idle(&mut game, Budget::UNLIMITED));
        game.loader.set_language(Language::new("de"), None);
        steps.push(steps_until_idle(&mut game, Budget::UNLIMITED));
        game.loader.unmount(mount);
        steps.push(steps_until_idle(&mut game, Budget::UNLIMITED));
        steps.into_iter().sum::<usize>()
    });
    assert!(large < small + 100, "{small} steps, and then {large}");
}

#[test]
fn retries_mounts_and_new_priorities_do_not_start_a_load_again() {
    let disturbances: [fn(&mut Game, &Load, usize); 4] = [
        |_, _, _| {},
        |game, _, _| game.loader.retry(),
        |game, _, _| {
            let mount = game.mount(Mount::open(game.path("empty")).unwrap());
            game.loader.unmount(mount);
        },
        |game, level, n| game.loader.set_priority(level, [Priority::Low, Priority::High][n % 2]),
    ];
    let frames = disturbances.map(|disturb| {
        let mut game = Game::new();
        game.save("empty/readme.txt", b"");
        game.mount_units(&[level("level", 5000)]);
        let level = game.loader.load::<Prop>("level");
        let is_ready = |&frame: &usize| {
            if frame % 3 == 0 {
                disturb(&mut game, &level, frame / 3);
            }
            game.frame();
            level.is_ready()
        };
        (0..5000).find(is_ready).unwrap()
    });
    assert!(frames.iter().all(|&it| it <= 3 * frames[0]), "{frames:?}");
    assert!(frames[1..3].iter().all(|&it| it <= frames[0] + 2), "{frames:?}");
}

#[test]
fn a_block_is_read_once_for_items_that_are_wanted_at_different_times() {
    let mut game = Game::new();
    game.mount_units(&[level("lines", 150)]);
    let ask = |n| {
        let line = game.loader.load::<Prop>(&format!("lines/{n}"));
        game.play(&line);
        line
    };
    let lines: Vec<_> = (0..150).map(ask).collect();
    assert!(lines.iter().all(|line| line.is_ready()));
    assert_eq!(game.drive.stats().reads, 1);
}

#[test]
fn two_lists_together_take_no_longer_than_one_after_the_other() {
    let [together, in_turn] = [true, false].map(|is_together| {
        let mut game = Game::new();
        for name in ["a", "b"] {
            let parts: Vec<_> = (0..400).map(|n| heavy(&format!("{name}/{n}"), 10_000)).collect();
            let root = prop(name, &parts.iter().map(|it| &*it.label).collect::<Vec<_>>());
            game.save(&format!("levels/{name}.lip"), &unit(parts.into_iter().chain([root])));
        }
        let archive = game.path("levels.lipa");
        lip_pack::FolderPacker::new().pack(game.path("levels"), &archive).unwrap();
        game.mount(Mount::open(archive).unwrap());
        let a = game.loader.load::<Prop>("a");
        if !is_together {
            game.play(&a);
        }
        let b = game.loader.load::<Prop>("b");
        game.play(&a);
        game.play(&b);
        (game.loader.scheduler().now(), game.drive.stats().reads)
    });
    assert!(together.0 <= in_turn.0 && together.1 <= in_turn.1, "{together:?}, {in_turn:?}");
}
