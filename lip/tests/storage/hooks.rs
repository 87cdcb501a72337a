//! Hooks with the engine's own context, and the same as events.

use crate::assets::*;
use lip::{
    Ref, Storage,
    storage::{Event, HookError, Hooks, LoadOptions},
};
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    rc::Rc,
    sync::Arc,
};

/// It is not `Send`, as a renderer often is not.
#[derive(Default)]
struct Renderer(Vec<String>, std::marker::PhantomData<Rc<()>>);

impl Hooks<Renderer> for Prop {
    fn loaded(
        &self,
        _: Ref<Self>,
        storage: &Storage,
        renderer: &mut Renderer,
    ) -> Result<(), HookError> {
        assert_ne!(self.label, "panics");
        let needs =
            self.needs.iter().map(|&it| storage.get(it).map(|it| format!(" with {}", it.label)));
        let needs: String = needs.collect::<Option<_>>().ok_or("a part is missing")?;
        renderer.0.push(format!("loaded {}{needs}", self.label));
        Ok(())
    }

    fn moved(&self, this: Ref<Self>, storage: &Storage, renderer: &mut Renderer) {
        assert!(std::ptr::eq(storage.get(this).unwrap(), self));
        renderer.0.push(format!("moved {}", self.label));
    }

    fn unloading(&self, _: Ref<Self>, _: &Storage, renderer: &mut Renderer) {
        assert_ne!(self.label, "panics late");
        renderer.0.push(format!(
            "unloading {}{}",
            self.label,
            if self.state.get().is_some() { " with state" } else { "" }
        ));
    }
}

impl Hooks<Renderer> for Texture {
    fn unloading_released(this: Ref<Self>, _: &Storage, renderer: &mut Renderer) {
        renderer.0.push(format!("released sky: {}", this == named("sky")));
    }
}

/// A second context, which counts bodies.
impl Hooks<isize> for Prop {
    fn loaded(&self, _: Ref<Self>, _: &Storage, bodies: &mut isize) -> Result<(), HookError> {
        *bodies += 1;
        Ok(())
    }

    fn unloading(&self, _: Ref<Self>, _: &Storage, bodies: &mut isize) {
        *bodies -= 1;
    }
}

fn hooked() -> Storage {
    let mut storage = Storage::with_capacity(1 << 14);
    storage.add_hooks::<Prop, Renderer>().unwrap();
    storage
}

fn run(storage: &mut Storage) -> Vec<String> {
    let mut renderer = Renderer::default();
    storage.run_hooks(&mut renderer).unwrap();
    renderer.0
}

fn events(storage: &mut Storage) -> Vec<String> {
    let mut seen = Vec::new();
    storage.drain_events(|event, storage| {
        let label = |item: lip::storage::AnyItem<'_>| {
            item.get::<Prop>().map_or("?".into(), |it| it.label.to_string())
        };
        seen.push(match event {
            Event::Loaded(item) => format!("loaded {}", label(item)),
            Event::Moved(item) => format!("moved {}", label(item)),
            Event::Unloading(item) => format!("unloading {} {}", label(item), item.is_superseded()),
            Event::Replaced { item, referrers, .. } => {
                let names: Vec<_> =
                    referrers.iter().map(|&id| storage.name_of(id).unwrap()).collect();
                format!("replaced by {} in {names:?}", label(item))
            }
            _ => unreachable!(),
        });
    });
    seen
}

#[test]
fn hooks_follow_an_item_from_its_load_through_its_moves_to_its_unload() {
    let mut storage = hooked();
    let fillers = ["x", "y"].map(|name| load_blob(&mut storage, name, 1024).unwrap());
    let level =
        storage.load_bytes(&unit(&[("a", prop("a", &["b"])), ("b", prop("b", &[]))])).unwrap();
    assert_eq!(run(&mut storage), ["loaded a with b", "loaded b"]);
    for filler in fillers {
        storage.unload(filler).unwrap();
        storage.defragment(usize::MAX);
    }
    assert_eq!(run(&mut storage), ["moved a", "moved b"]);

    let state = Arc::new(());
    storage.get(named::<Prop>("b")).unwrap().state.set(state.clone()).unwrap();
    storage.unload(level).unwrap();
    assert!(storage.is_empty() && used(&storage) > 0);
    assert_eq!(run(&mut storage), ["unloading a", "unloading b with state"]);
    assert_eq!((used(&storage), Arc::strong_count(&state), run(&mut storage).len()), (0, 1, 0));
}

#[test]
fn hooks_wait_for_the_whole_unit_and_run_in_slices() {
    let (mut storage, mut renderer) = (hooked(), Renderer::default());
    let bytes = unit(&[("a", prop("a", &["c"])), ("b", prop("b", &[])), ("c", prop("c", &[]))]);
    let reservation = storage.reserve(&head(&bytes), &LoadOptions::new()).unwrap();
    fill(&reservation, &bytes);
    storage.begin_commit(reservation).unwrap();
    while !storage.continue_commit(1) {
        assert_eq!(run(&mut storage), [""; 0]);
    }
    assert!(!storage.run_some_hooks(&mut renderer, 2).unwrap());
    assert_eq!(renderer.0, ["loaded a with c", "loaded b"]);
    assert!(storage.run_some_hooks(&mut renderer, 2).unwrap());
}

#[test]
fn the_unloading_hook_waits_for_readers_and_the_bytes_for_every_context() {
    let (mut storage, mut bodies) = (hooked(), 0isize);
    let unit = storage.load_bytes(&props(&["a"])).unwrap();
    assert_eq!(
        storage.run_hooks(&mut bodies).unwrap_err().kind().to_string(),
        "no hooks take a `isize`"
    );
    storage.add_hooks::<Prop, isize>().unwrap();
    storage.run_hooks(&mut bodies).unwrap();
    assert_eq!((run(&mut storage).len(), bodies), (1, 1));

    let reader = storage.reader();
    storage.unload(unit).unwrap();
    assert_eq!(run(&mut storage), [""; 0]);
    drop(reader);
    assert_eq!(run(&mut storage), ["unloading a"]);
    assert!(used(&storage) > 0);
    storage.run_hooks(&mut bodies).unwrap();
    assert_eq!((bodies, used(&storage)), (0, 0));
}

#[test]
fn an_item_that_came_and_went_unseen_gets_no_hook() {
    let mut storage = hooked();
    storage.load_bytes(&props(&["a"])).unwrap();
    storage.unload_all();
    assert_eq!((run(&mut storage).len(), used(&storage)), (0, 0));
}

#[test]
fn a_hook_that_fails_or_panics_leaves_the_storage_sound() {
    let (mut storage, mut renderer) = (hooked(), Renderer::default());
    let labels = ["panics", "panics late", "fine"];
    let mut items = vec![("fails", prop("fails", &["absent"]))];
    items.extend(labels.map(|label| (label, prop(label, &[]))));
    storage.load_bytes(&unit(&items)).unwrap();

    let error = storage.run_hooks(&mut renderer).unwrap_err();
    assert_eq!(error.to_string(), "item \"fails\": its `loaded` hook failed: a part is missing");
    assert!(catch_unwind(AssertUnwindSafe(|| run(&mut storage))).is_err());
    assert_eq!(run(&mut storage), ["loaded panics late", "loaded fine"]);
    assert_eq!(
        (label(&storage, "fails"), label(&storage, "panics")),
        (Some("fails"), Some("panics"))
    );

    storage.unload_all();
    assert!(catch_unwind(AssertUnwindSafe(|| run(&mut storage))).is_err());
    assert_eq!((run(&mut storage), used(&storage)), (vec!["unloading fine".into()], 0));
}

#[test]
fn a_released_item_still_tells_of_its_unloading() {
    let mut storage = hooked();
    storage.add_hooks::<Texture, Renderer>().unwrap();
    storage.load_bytes(&unit(&[("sky", texture(1))])).unwrap();
    run(&mut storage);
    storage.release(named::<Texture>("sky")).unwrap();
    assert_eq!((used(&storage), run(&mut storage).len()), (0, 0));
    storage.unload_all();
    assert_eq!(run(&mut storage), ["released sky: true"]);
}

#[test]
fn the_event_of_a_replacement_lists_the_items_that_refer_to_it() {
    let mut storage = Storage::with_capacity(1 << 14);
    let items = [
        ("door", prop("door", &[])),
        ("hall", prop("hall", &["door", "door"])),
        ("yard", prop("yard", &["hall"])),
    ];
    storage.load_bytes(&unit(&items)).unwrap();
    storage.enable_events().unwrap();
    assert_eq!(events(&mut storage), ["loaded door", "loaded hall", "loaded yard"]);

    storage.replace(named("door"), &prop("gate", &[])).unwrap();
    assert_eq!(
        events(&mut storage),
        ["loaded gate", "replaced by gate in [\"hall\"]", "unloading door true"]
    );
    storage.unload_item(named::<Prop>("yard")).unwrap();
    assert_eq!(events(&mut storage), ["unloading yard false"]);
    storage.defragment(usize::MAX);
    assert_eq!(events(&mut storage), ["moved hall", "moved gate"]);
}
