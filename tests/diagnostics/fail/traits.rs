//! Types that lack the trait that a member type asks for.

use lip::{Lip, Map, Poly, Ref};

#[derive(Lip)]
#[repr(C)]
struct Part(u8);

struct NotDerived;

trait Unmarked {}

#[lip::poly]
trait Shape {}

impl Shape for Part {}

#[derive(Lip)]
#[repr(C)]
struct Holder {
    part: Ref<Part>,
    by_weight: Map<f32, u8>,
    any: Poly<dyn Unmarked>,
    own: NotDerived,
}

fn main() {
    fn item<T: lip::Item>() {}
    fn key<T: lip::MapKey>() {}
    fn polymorphic<T: lip::Polymorphic + ?Sized>() {}

    item::<Part>();
    key::<Part>();
    polymorphic::<dyn Unmarked>();
    let _ = Poly::<dyn Shape>::new(Part(1));
}
