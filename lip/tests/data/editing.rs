//! Edits in place through `Mut`.

use crate::{
    everything::{Ball, Collider, Command, Everything, Limb},
    forge::Forge,
    round_trip,
};
use lip::{Array, Lip, Map, Opt, Poly, Ptr, Ref, Runtime, Str};

#[test]
fn edits_reach_through_every_kind_of_owner() {
    type Subject = Map<Str, Opt<Ptr<[Array<Poly<dyn Collider>>; 1]>>>;
    let colliders = [Poly::new(Ball(1)), Poly::new(Ball(2))].into();
    let mut loaded = round_trip(&Subject::from([
        ("none".into(), Opt::None),
        ("some".into(), Ptr::new([colliders]).into()),
    ]));

    assert!(
        loaded.edit().at("other").is_none() && loaded.edit().at("none").unwrap().value().is_none()
    );
    let mut collider =
        loaded.edit().into_at("some").unwrap().value().unwrap().value().into_at(0).into_at(1);
    assert!(collider.reborrow().downcast::<Limb>().is_none());
    *collider.downcast::<Ball>().unwrap().into_member(|ball| ball.0).get_mut() += 40;
    assert_eq!(
        loaded["some"].as_ref().unwrap()[0].iter().map(|it| it.reach()).collect::<Vec<_>>(),
        [1, 42]
    );
}

#[test]
fn an_authored_poly_is_downcast_mutably_only_to_its_own_type() {
    let mut collider = Poly::<dyn Collider>::new(Ball(2));
    assert!(collider.downcast_mut::<Limb>().is_none());
    collider.downcast_mut::<Ball>().unwrap().0 += 40;
    let loaded = round_trip(&collider);
    assert_eq!((collider.reach(), loaded.reach()), (42, 42));

    // A clone of a loaded `Poly` is authored, so changing it leaves the loaded bytes alone.
    let mut copy = Poly::clone(&loaded);
    copy.downcast_mut::<Ball>().unwrap().0 = 7;
    assert_eq!((copy.reach(), loaded.reach()), (7, 42));
}

#[test]
fn an_edit_shows_through_weak_pointers_and_in_the_next_write() {
    let mut loaded = round_trip(&Everything::random(5));
    let mut it = loaded.edit();
    it.member(|it| it.vertices).as_mut_slice()[0] = [1.0, 2.0, 3.0];
    it.member(|it| it.next).set(Ref::named("elsewhere").into());
    assert_eq!(loaded.first_vertex.get(), Some(&[1.0, 2.0, 3.0]));
    let again = round_trip(&*loaded);
    assert_eq!(
        (again.vertices[0], again.next.to_ref()),
        ([1.0, 2.0, 3.0], Ref::named("elsewhere"))
    );
}

#[test]
fn a_payload_is_reached_only_at_a_member_of_the_active_variant() {
    static ELSEWHERE: u8 = 0;
    let mut loaded = round_trip(&Command::Move { speed: 1, to: [0.0; 2] });
    let speed = loaded
        .edit()
        .payload(|it| if let Command::Move { speed, .. } = it { Some(speed) } else { None });
    speed.unwrap().set(7);
    assert!(matches!(*loaded, Command::Move { speed: 7, .. }));

    assert!(loaded.edit().payload(|_| Some(&ELSEWHERE)).is_none());
    assert!(
        loaded
            .edit()
            .payload(|it| if let Command::Move { to, .. } = it { Some(&to[0]) } else { None })
            .is_none()
    );
    let mut said = round_trip(&Command::Say("text".into()));
    assert!(
        said.edit()
            .payload(|it| if let Command::Say(text) = it { text.as_bytes().first() } else { None })
            .is_none()
    );
}

#[test]
#[allow(unsafe_code, reason = "it looks at padding")]
fn set_zeroes_the_padding_and_the_rest_of_a_longer_variant() {
    #[derive(Lip)]
    #[repr(u8)]
    enum Shape {
        Dot(Opt<u16>),
        Line([u32; 2]),
    }
    let mut loaded =
        lip::load::<Shape>(Forge::of(&Shape::Line([u32::MAX; 2])).byte(1, 0xee).sealed()).unwrap();
    loaded.edit().set(Shape::Dot(0x0707.into()));
    // SAFETY: every byte of a loaded item is initialised, which is what this tests.
    let bytes = unsafe { std::ptr::from_ref(&*loaded).cast::<[u8; 12]>().read() };
    assert_eq!(bytes, [0, 0, 1, 0, 7, 7, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn a_runtime_slot_is_reset_even_in_a_validated_type() {
    #[derive(Lip)]
    #[lip(validate = |it| if it.count > 0 { Ok(()) } else { Err("empty") })]
    #[repr(C)]
    struct Buffer {
        count: u32,
        handle: Runtime<String>,
    }
    let mut loaded = round_trip(&Buffer { count: 1, handle: Runtime::new() });
    loaded.handle.set("old".into()).unwrap();
    assert_eq!(loaded.edit().member(|it| it.handle).take().as_deref(), Some("old"));
    assert_eq!(loaded.handle.get_or_init(|| "new".into()), "new");
}

#[test]
#[should_panic = "index out of bounds: the len is 2 but the index is 2"]
fn a_step_past_the_end_panics() {
    let _ = round_trip(&Array::from([1u8, 2])).edit().at(2);
}
