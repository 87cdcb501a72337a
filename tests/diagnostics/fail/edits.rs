//! What a `Mut` has no step to.

use lip::{Array, Lip, Map, Mut, Str};

mod engine {
    #[derive(lip::Lip)]
    #[repr(C)]
    pub struct Health {
        pub now: u32,
        most: u32,
    }

    #[derive(lip::Lip)]
    #[repr(C)]
    pub struct Index(u32);
}

#[derive(Lip)]
#[lip(validate = |_| Ok::<_, String>(()))]
#[repr(C)]
struct Triangles {
    indices: Array<u16>,
}

#[derive(Lip)]
#[lip(validate = |_| Ok::<_, String>(()))]
#[repr(u8)]
enum Limit {
    AtMost(u8),
}

fn private(mut health: Mut<'_, engine::Health>, mut index: Mut<'_, engine::Index>) {
    health.member(|it| it.most).set(0);
    index.member(|it| it.0).set(0);
}

fn forged_step(mut health: Mut<'_, engine::Health>) {
    health.member(|_| lip::MemberOf::<_, u32>::__new(4, |health| health.cast())).set(0);
}

fn pointer(indices: Mut<'_, Array<u16>>) {
    std::mem::take(indices.get_mut());
}

fn text(title: Mut<'_, Str>) {
    title.at(0).set(0xff_u8);
}

fn key(mut scores: Mut<'_, Map<u32, u32>>) {
    scores.member(|it| it.0);
}

fn validated(mut triangles: Mut<'_, Triangles>, limit: Mut<'_, Limit>) {
    triangles.member(|it| it.indices);
    limit.payload(|Limit::AtMost(most)| Some(most));
}

fn main() {}
