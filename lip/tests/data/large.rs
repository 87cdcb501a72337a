//! Values that are larger than the stack.

use lip::{Array, Lip, Opt, Poly, Ptr, Str};

const SIDE: usize = 512;
type Tiles = [[u32; SIDE]; SIDE];

#[derive(Lip)]
#[repr(u8)]
#[expect(clippy::large_enum_variant, reason = "that is what is tested")]
enum Layer {
    Empty,
    Full { title: Str, tiles: Opt<Tiles> },
}

#[derive(Lip)]
#[repr(C)]
struct Terrain {
    title: Str,
    tiles: Tiles,
}

#[lip::poly]
trait Land {}
#[lip::poly]
impl Land for Terrain {}

#[derive(Lip)]
#[repr(C)]
struct World {
    tiles: Ptr<Tiles>,
    layers: Array<Layer>,
    land: Poly<dyn Land>,
}

fn on_stack<R: Send + 'static>(bytes: usize, job: impl FnOnce() -> R + Send + 'static) -> R {
    std::thread::Builder::new().stack_size(bytes).spawn(job).unwrap().join().unwrap()
}

#[test]
fn no_large_value_passes_through_the_stack() {
    let world = on_stack(64 << 20, || World {
        tiles: Ptr::new([[7; SIDE]; SIDE]),
        layers: [
            Layer::Empty,
            Layer::Full { title: "snow".into(), tiles: [[8; SIDE]; SIDE].into() },
        ]
        .into(),
        land: Poly::new(Terrain { title: "moor".into(), tiles: [[9; SIDE]; SIDE] }),
    });
    let corners = on_stack(size_of::<Tiles>() / 2, move || {
        let loaded = lip::migrate::<World>(&lip::to_bytes_with_schema(&world).unwrap()).unwrap();
        let copy: World = lip::to_authored(&loaded);
        let (tiles, land) = (copy.tiles.clone(), copy.land.clone());
        let terrain = lip::to_authored_box(land.downcast_ref::<Terrain>().unwrap());
        let Layer::Full { tiles: Opt::Some(snow), title } = &copy.layers[1] else { panic!() };
        assert_eq!((&**title, &*terrain.title), ("snow", "moor"));
        [&*tiles, snow, &terrain.tiles].map(|tiles| tiles[SIDE - 1][SIDE - 1])
    });
    assert_eq!(corners, [7, 8, 9]);
}
