//! What a tool can do.

use super::game::{Game, Sign, beside, options, sign, unit, written};
use lip::{MemoryClass, Ref, Storage, Target, UnitWriter, value::OwnedValue};
use lip_stream::live::{Client, Reason, Server, SpanKind};

#[test]
fn a_tool_lists_and_fetches_items_as_the_game_has_edited_them() {
    let mut game = Game::new(options());
    let inn = game.inn.reference();
    game.loader.storage_mut().edit(inn).unwrap().member(|sign| sign.lit).set(false);
    let (items, fetched) = game.with(|tool| (tool.list().unwrap(), tool.fetch(inn).unwrap()));
    let [item] = &items[..] else { panic!("{items:?}") };
    assert_eq!((item.id, item.name.as_deref(), &*item.type_name), (inn.id(), Some("inn"), "Sign"));
    assert_eq!((fetched.name(), fetched.bytes().len() as u64), (Some("inn"), item.size));
    let fetched = fetched.value().unwrap().load::<Sign>().unwrap();
    assert_eq!((&*fetched.text, fetched.lit, &fetched.points[..]), ("Inn", false, &[0, 1, 2][..]));
}

#[test]
fn an_item_of_a_stripped_unit_is_found_by_name_and_edited_by_its_schema() {
    let (mut storage, mut server) =
        (Storage::with_capacity(1 << 20), Server::bind(options()).unwrap());
    let stripped =
        written(UnitWriter::new(Target::HOST).strip(), &[("a/inn", sign("Inn", 0, &[]))]);
    let town = storage.load_bytes(&stripped).unwrap();
    let (address, inn) = (server.address(), Ref::<Sign>::named("a/inn"));
    let tool = || {
        let mut tool = Client::connect(address, None).unwrap();
        for text in ["A\\Inn", "Sign:a/inn", &inn.id().to_string()] {
            assert_eq!(tool.find(text).map(|it| (it.id, it.name)).unwrap(), (inn.id(), None));
        }
        assert_eq!(tool.find("mill").unwrap_err().reason(), Some(Reason::NotFound));
        let item = tool.fetch(inn).unwrap();
        let mut value = item.value().unwrap().clone();
        let text = OwnedValue::of(&lip::Str::from("The Grand Inn")).unwrap();
        value.set(&"text".parse().unwrap(), text.root()).unwrap();
        tool.send(&item.with_value(value)).unwrap();
        tool.send_unit(&unit(&[("well", sign("Well", 0, &[]))])).unwrap();
    };
    beside(|| server.update_storage(&mut storage), tool);
    assert_eq!(storage.get(inn).unwrap().text, "The Grand Inn");
    storage.unload(town).unwrap();
    assert_eq!(storage.ids().collect::<Vec<_>>(), [Ref::<Sign>::named("well").id()]);
}

#[test]
fn a_large_item_for_another_target_is_converted_and_comes_back_whole() {
    let mut game = Game::new(options());
    let inn = game.inn.reference();
    let foreign = written(UnitWriter::new(Target::BE32), &[("inn", sign("Big", 100_000, &[]))]);
    let (sent, back) =
        game.with(|tool| (tool.send_unit(&foreign).unwrap(), tool.fetch(inn).unwrap()));
    assert_eq!((sent.replaced, sent.added), (1, 0));
    assert!(game.loader.get(&game.inn).unwrap().points.iter().copied().eq(0..100_000));
    assert!(back.value().unwrap().load::<Sign>().unwrap().points.iter().copied().eq(0..100_000));
    assert!(!game.loader.storage().is_locked(inn));
}

#[test]
fn an_edit_brings_what_it_refers_to_and_outlasts_an_unload_until_it_is_reverted() {
    let mut game = Game::new(options());
    let edit = unit(&[("inn", sign("New", 0, &["mill", "well"])), ("well", sign("Well", 0, &[]))]);
    let sent = game.with(|tool| tool.send_unit(&edit).unwrap());
    assert_eq!((sent.replaced, sent.added), (1, 1));
    assert_eq!(["inn", "mill", "well"].map(|it| game.text(it).unwrap()), ["New", "Mill", "Well"]);

    game.inn = game.loader.load("mill");
    game.loader.finish();
    assert_eq!((game.text("inn"), game.text("well")), (None, None));
    game.inn = game.loader.load("inn");
    game.loader.finish();
    assert_eq!(game.text("inn"), Some("New"));

    assert_eq!(game.with(|tool| tool.revert().unwrap()), 2);
    assert_eq!((game.text("inn"), game.loader.storage().len()), (Some("Inn"), 1));
}

#[test]
fn only_the_newest_edit_of_an_item_counts_as_kept() {
    let edit = |name, number: u32| unit(&[(name, sign(&number.to_string(), 0, &[]))]);
    let mut game = Game::new(options().max_kept_size(edit("inn", 0).len() as u64 * 3 / 2));
    let refusal = game.with(|tool| {
        (0..10).for_each(|number| _ = tool.send_unit(&edit("inn", number)).unwrap());
        tool.send_unit(&edit("mill", 0)).unwrap_err()
    });
    assert_eq!((game.text("inn"), refusal.reason()), (Some("9"), Some(Reason::TooLarge)));
}

#[test]
fn the_storage_compacts_over_several_frames_for_an_item_that_fits_no_hole() {
    let (mut storage, mut server) =
        (Storage::with_capacity(4 << 20), Server::bind(options()).unwrap());
    let load =
        |n: u32| storage.load_bytes(&unit(&[(&n.to_string(), sign("", 50_000, &[]))])).unwrap();
    let units: Vec<_> = (0..20).map(load).collect();
    units.into_iter().step_by(2).for_each(|unit| storage.unload(unit).unwrap());
    let (address, large) = (server.address(), unit(&[("1", sign("Large", 500_000, &[]))]));
    let mut most_moved = 0;
    let frame = || {
        let before = storage.bytes_moved();
        server.update_storage(&mut storage);
        most_moved = most_moved.max(storage.bytes_moved() - before);
    };
    beside(frame, || Client::connect(address, None).unwrap().send_unit(&large).unwrap());
    assert_eq!(storage.get(Ref::<Sign>::named("1")).unwrap().points.len(), 500_000);
    assert!(most_moved < (512 << 10) + 201_000 && most_moved < storage.bytes_moved());
}

#[test]
fn the_memory_map_is_the_storage_s() {
    let mut game = Game::new(options());
    let _lock = game.loader.storage().lock(game.inn.reference());
    let memory = game.with(|tool| tool.memory().unwrap());
    let used = game.loader.storage().usage(MemoryClass::Main).used as u64;
    let (pool, span) = (&memory.pools[0], memory.pools[0].spans[0]);
    assert_eq!((pool.capacity, pool.used, pool.spans.len()), (16 << 20, used, 1));
    assert_eq!(
        (span.size, span.kind, span.item),
        (used, SpanKind::Locked, Some(game.inn.reference().id()))
    );
    assert_eq!((&*memory.by_type[0].name, memory.by_type[0].bytes), ("Sign", used));
    assert!(memory.by_unit[0].name.ends_with("town.lip"));
}

#[test]
fn a_tool_asks_why_an_item_is_loaded_and_what_each_load_takes() {
    let mut game = Game::new(options());
    game.with(|tool| tool.send_unit(&unit(&[("inn", sign("Inn", 3, &["mill"]))])).unwrap());
    let (why, loads, absent) = game.with(|tool| {
        let mill = tool.find("mill").unwrap().id;
        (
            tool.why(mill).unwrap(),
            tool.memory_by_load().unwrap(),
            tool.why(Ref::<Sign>::named("no")),
        )
    });
    assert_eq!((why.keeper, why.load.as_deref()), (lip_stream::Keeper::Handle, Some("inn")));
    assert_eq!(Vec::from_iter(why.items.into_iter().flat_map(|it| it.name)), ["inn", "mill"]);
    assert_eq!((&loads, loads[0].exclusive.items), (&game.loader.memory_by_load(), 2));
    assert_eq!(absent.unwrap_err().reason(), Some(Reason::NotFound));
}

#[test]
fn a_game_without_a_loader_does_not_answer_why_with_not_found() {
    let mut storage = Storage::with_capacity(1 << 20);
    let mut server = Server::bind(options()).unwrap();
    storage.load_bytes(&unit(&[("inn", sign("Inn", 0, &[]))])).unwrap();
    let address = server.address();
    let tool = || Client::connect(address, None).unwrap().why(Ref::<Sign>::named("inn"));
    let refusal = beside(|| server.update_storage(&mut storage), tool).unwrap_err();
    assert_eq!(refusal.reason(), Some(Reason::Invalid));
}
