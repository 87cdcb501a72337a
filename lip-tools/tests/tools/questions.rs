//! What a build holds, why, and at which cost.

use crate::game::{FRENCH, Game, Thing, heavy, id, thing, versions};
use fastrand::Rng;
use lip::{FileRef, SoftRef};
use lip_pack::FolderPacker;
use lip_tools::{Build, ItemReader};
use std::collections::BTreeSet;

fn castle() -> Game {
    let game = Game::new();
    let menu = Thing { later: [SoftRef::named("castle")].into(), ..thing(1, &[]) };
    let mine = Thing { files: [FileRef::named("drip.ogg")].into(), ..thing(3, &["rock"]) };
    game.save(
        "in/levels.lip",
        [("menu", menu), ("castle", thing(2, &["sign", "wall"])), ("mine", mine)],
    );
    game.save("in/art.lip", [("wall", heavy(4, &["rock"], 1000)), ("rock", heavy(5, &[], 5000))]);
    game.save("in/text.lip", [("sign", thing(6, &[]))]);
    game.save("in/words.lip", [("sign@fr", heavy(7, &[], 300))]);
    game.write("in/drip.ogg", [0; 700]);
    game
}

/// Each chain as its region, and then each item with its member.
fn chains(build: &Build, name: &str) -> Vec<String> {
    let (graph, mut reader) = (build.graph(&|_| ()).unwrap(), ItemReader::default());
    let chains = graph.why(name, 9).unwrap().chains.into_iter();
    let spell = |chain: lip_tools::Chain<'_>| {
        let links = chain
            .links
            .iter()
            .map(|&it| format!(" {}.{}", it.item, graph.member(it, &mut reader).unwrap()));
        format!("{}:{}", chain.region, links.collect::<String>())
    };
    chains.map(spell).collect()
}

#[test]
fn why_gives_the_shortest_chain_from_each_region_and_soft_ones_last() {
    let game = castle();
    game.pack(FolderPacker::new(), "in", "game.lipa");
    for build in [game.open(&["in"]), game.open(&["game.lipa"])] {
        let expected = [
            "mine: mine.needs[0]",
            "castle: castle.needs[1] wall.needs[0]",
            "menu: menu.later[0] castle.needs[1] wall.needs[0]",
        ];
        assert_eq!(chains(&build, "Rock"), expected);
        assert_eq!(chains(&build, "drip.ogg"), ["mine: mine.files[0]"]);
        let error = build.graph(&|_| ()).unwrap().why("rokc", 9).unwrap_err();
        assert!(
            error.is_not_found() && error.to_string().ends_with("the nearest name is \"rock\""),
            "{error}"
        );
    }
}

#[test]
fn a_cycle_that_nothing_names_is_a_region() {
    let game = Game::new();
    game.save(
        "a.lip",
        [("leaf", thing(0, &[])), ("hen", thing(1, &["egg", "leaf"])), ("egg", thing(2, &["hen"]))],
    );
    assert_eq!(chains(&game.open(&["a.lip"]), "leaf"), ["hen: hen.needs[1]"]);
}

#[test]
fn size_tells_exclusive_from_shared_and_counts_one_language() {
    let game = castle();
    let build = game.open(&["in"]);
    let size = |name, language| build.item(id(name), language).unwrap().entry().size as u64;
    let graph = build.graph(&|_| ()).unwrap();
    let sizes = graph.sizes(Some(FRENCH), &|_| ());
    assert_eq!(sizes.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["castle", "mine", "menu"]);
    assert_eq!(
        sizes[0].exclusive.memory(),
        size("castle", None) + size("wall", None) + size("sign", Some(FRENCH))
    );
    assert_eq!((sizes[0].shared.memory(), sizes[0].total().count()), (size("rock", None), 4));
    assert!((700..900).contains(&(sizes[1].exclusive.disc() - 100)), "{sizes:?}");

    let wall = graph.size_of("wall", None).unwrap();
    let parts: Vec<_> = wall.parts.iter().map(|it| (it.asset.to_string(), it.is_shared)).collect();
    assert_eq!(parts, [("rock".into(), true), ("wall".into(), false)]);
}

#[test]
fn the_sizes_of_all_regions_are_those_of_each_alone() {
    for seed in 0..40 {
        let (game, mut rng) = (Game::new(), Rng::with_seed(seed));
        let count = rng.usize(1..60);
        let needs: Vec<Vec<_>> =
            (0..count).map(|_| (0..rng.usize(..3)).map(|_| rng.usize(..count)).collect()).collect();
        game.save(
            "a.lip",
            needs.iter().enumerate().map(|(n, needs)| {
                let needs = needs.iter().map(|it| lip::Ref::named(&it.to_string())).collect();
                (n.to_string(), Thing { needs, ..heavy(0, &[], 16 * n) })
            }),
        );
        let build = game.open(&["a.lip"]);
        let graph = build.graph(&|_| ()).unwrap();
        let mut covered = BTreeSet::new();
        for region in graph.sizes(None, &|_| ()) {
            let (mut reached, mut pending) =
                (BTreeSet::new(), vec![region.name.parse::<usize>().unwrap()]);
            while let Some(next) = pending.pop() {
                pending.extend(needs[next].iter().filter(|_| !reached.contains(&next)));
                reached.insert(next);
            }
            assert_eq!(region.total().count(), reached.len() as u64, "seed {seed}");
            let alone = graph.size_of(&region.name, None).unwrap().size;
            assert_eq!(
                (alone.exclusive, alone.shared),
                (region.exclusive, region.shared),
                "seed {seed}"
            );
            covered.extend(reached);
        }
        assert_eq!(covered.len(), count);
    }
}

#[test]
fn a_game_with_a_patch_and_a_mod_has_what_the_player_gets() {
    let game = castle();
    let base = game.pack(FolderPacker::new(), "in", "game.lipa");
    game.save("in/art.lip", [("wall", thing(14, &[])), ("rock", heavy(5, &[], 5000))]);
    game.save("in/levels.lip", [("castle", thing(2, &["sign", "wall"]))]);
    game.pack(FolderPacker::new().base(&base), "in", "patch.lipa");
    game.save("mod/signs.lip", [("sign", thing(26, &[]))]);

    let mounts = ["game.lipa", "patch.lipa", "mod"];
    let found = versions(&game.open(&mounts));
    assert_eq!(
        found,
        [("castle", 2), ("rock", 5), ("sign", 26), ("wall", 14)].map(|(a, b)| (a.into(), b)).into()
    );
    assert!(found.iter().all(|(name, &version)| game.play(&mounts, name) == version));

    lip_tools::Extract::new().write(&game.open(&mounts), game.path("flat")).unwrap();
    assert_eq!(versions(&game.open(&["flat"])), found);
}

#[test]
fn a_graph_lists_neighbours_and_dead_ends_and_follows_edits() {
    use lip_tools::Reference::{File, Hard, Soft};
    let game = castle();
    let build = game.open(&["in"]);
    let graph = build.graph(&|_| ()).unwrap();
    let from = |graph: &lip_tools::Graph<'_>, name| -> BTreeSet<_> {
        graph.references_from(id(name), None).map(|(it, kind)| (it.to_string(), kind)).collect()
    };
    let to = |graph: &lip_tools::Graph<'_>, name| -> BTreeSet<_> {
        graph.references_to(id(name)).map(|(it, kind)| (it.to_string(), kind)).collect()
    };
    assert_eq!(from(&graph, "mine"), [("drip.ogg".into(), File), ("rock".into(), Hard)].into());
    assert_eq!(to(&graph, "castle"), [("menu".into(), Soft)].into());
    assert_eq!(graph.dangling_edges().len(), 0);

    let wall = lip::value::OwnedValue::of(&heavy(4, &["moss", "moss"], 3000)).unwrap();
    let edited = graph.with_edits([(id("wall"), None, &wall)]);
    assert_eq!(to(&edited, "rock"), [("mine".into(), Hard)].into());
    let ends: Vec<_> = edited.dangling_edges().map(|it| (it.item.title(), it.target)).collect();
    assert_eq!(ends, [("wall".into(), id("moss"))]);
    let size = edited.size_of("wall", None).unwrap().size.total();
    assert_eq!((size.count(), size.memory()), (1, wall.bytes().len() as u64));
}

#[test]
fn a_graph_can_pass_over_a_damaged_item() {
    let game = castle();
    let mut bytes = std::fs::read(game.path("in/art.lip")).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    game.write("in/art.lip", bytes);
    let (build, damaged) = (game.open(&["in"]), std::sync::Mutex::new(BTreeSet::new()));
    assert!(build.graph(&|_| ()).unwrap_err().is_damaged());
    let graph = build.graph_with(&|_| (), |item, read| {
        damaged.lock().unwrap().extend(read.err().map(|_| item.title()));
        Ok::<_, ()>(())
    });
    assert_eq!(graph.unwrap().references_to(id("wall")).count(), 1);
    assert!(damaged.into_inner().unwrap().contains("rock"));
}
