//! A window of 900 by 520.

use crate::user::User;
use egui::{Key, vec2};
use lip::{Block, Lip, Opt, Ptr, Target, UnitWriter};

fn small(mut user: User) -> User {
    user.window.set_size(vec2(900.0, 520.0));
    user.settle();
    user
}

#[test]
fn panes_are_hidden_and_columns_are_dragged() {
    let mut user = small(User::of_keep());
    assert!(!user.shows("Bytes list") && user.ctrl(Key::Num3).shows("Bytes list"));
    user.click("View").click_part("Bytes on the right").ctrl(Key::B).ctrl(Key::I);
    assert!(!user.shows("Bytes list") && !user.shows("Items list"));
    let members = user.rect("Members list");
    assert!(members.width() > 850.0 && members.height() > 370.0, "{members}");

    let before = user.rect("Follow banner").left();
    user.drag("Border of Member", vec2(-80.0, 0.0));
    assert!((user.rect("Follow banner").left() - (before - 80.0)).abs() < 1.0);
    user.click("Table");
    let before = user.rect("0, lit: true").width();
    user.drag("Border of lit", vec2(-60.0, 0.0));
    assert!((user.rect("0, lit: true").width() - (before - 60.0)).abs() < 1.0);
}

#[test]
fn each_level_of_a_deep_tree_starts_further_right() {
    #[derive(Lip)]
    #[repr(C)]
    struct Link {
        next: Opt<Ptr<Link>>,
    }

    let chain = (0..60)
        .fold(Link { next: None.into() }, |next, _| Link { next: Some(Ptr::new(next)).into() });
    let mut user = small(User::of_bytes(&lip::to_bytes_with_schema(&chain).unwrap()));
    user.go_to(&["next"; 50].join("."));
    let lefts: Vec<_> =
        user.painted().filter(|it| it.galley.text() == "next").map(|it| it.pos.x).collect();
    assert!(lefts.len() > 6 && lefts.windows(2).all(|pair| pair[1] >= pair[0] + 3.0), "{lefts:?}");
}

#[test]
fn names_form_folders_and_long_ones_keep_their_ends() {
    let mut unit = UnitWriter::new(Target::HOST);
    for number in 0..100 {
        let name = format!(
            "world/zone {number}/ancient_colosseum_labyrinth_floor_tile_normal_{number}.png"
        );
        unit.add(&name, &Block::<16>::from([1])).unwrap();
    }
    let mut user = small(User::of_bytes(&unit.into_bytes().unwrap()));
    assert_eq!(
        user.labels("/: 1 item")[9..11],
        ["world/zone 9/: 1 item", "world/zone 10/: 1 item"]
    );
    assert!(!user.shows("_7.png"));
    user.click("world/zone 7/: 1 item").sees("_7.png");
    let cut = user.painted().map(|it| it.galley.text()).find(|it| it.ends_with("_7.png")).unwrap();
    assert!(cut.starts_with("anci") && cut.contains('…'), "{cut}");
    user.press(Key::ArrowDown)
        .sees("Item world/zone 7/")
        .press(Key::ArrowLeft)
        .press(Key::ArrowLeft);
    assert!(user.labels("_7.png: ").is_empty());
}
