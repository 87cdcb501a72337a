//! The edits that are allowed, next to those that `fail/` refuses.

use lip::{Array, Lip, Runtime};

mod engine {
    #[derive(lip::Lip)]
    #[repr(C)]
    pub struct Health {
        pub now: u32,
        most: u32,
    }

    impl Health {
        pub fn full(most: u32) -> Self {
            Self { now: most, most }
        }
    }
}

#[derive(Lip)]
#[repr(C)]
struct Squad {
    members: Array<engine::Health>,
    state: Runtime<u8>,
}

fn main() {
    let squad = Squad { members: [engine::Health::full(9)].into(), state: Runtime::new() };
    let mut squad = lip::load::<Squad>(lip::to_bytes(&squad).unwrap()).unwrap();
    squad.state.set(1).unwrap();
    let mut edit = squad.edit();
    edit.member(|it| it.members).at(0).member(|it| it.now).set(4);
    assert_eq!(edit.member(|it| it.state).take(), Some(1));
    assert_eq!(squad.members[0].now, 4);
}
