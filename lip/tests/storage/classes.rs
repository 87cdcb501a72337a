//! Memory classes, pools of equal chunks, the engine's own memory, and transient items.

use crate::assets::*;
use lip::{
    Block, Compression, ErrorKind, ItemOptions,
    MemoryClass::{Auxiliary, Gpu, Main},
    Storage, Target, UnitWriter,
    storage::{LoadOptions, Pool},
};

fn three_pools() -> Storage {
    Storage::new(
        Pool::compacting(1 << 14),
        [Auxiliary, Gpu].map(|class| (class, Pool::compacting(1 << 14))),
    )
    .unwrap()
}

fn usage(storage: &Storage) -> [usize; 3] {
    [Main, Auxiliary, Gpu].map(|class| storage.usage(class).used)
}

#[test]
fn the_class_comes_from_the_item_then_the_unit_then_the_type() {
    let write = |mut unit: UnitWriter| {
        unit.add("texture", &texture(16)).unwrap();
        unit.add("blob", &blob(32)).unwrap();
        unit.add_with("pinned", &blob(64), ItemOptions::new().class(Main)).unwrap();
        unit.into_bytes().unwrap()
    };
    let plain = write(UnitWriter::new(Target::HOST));
    let cases = [
        (&plain, LoadOptions::new(), [96, 0, 4112]),
        (&write(UnitWriter::new(Target::HOST).class(Auxiliary)), LoadOptions::new(), [64, 4144, 0]),
        (&plain, LoadOptions::new().class(Gpu), [0, 0, 4208]),
    ];
    for (unit, options, expected) in cases {
        let mut storage = three_pools();
        storage.load_bytes_with(unit, &options).unwrap();
        assert_eq!(usage(&storage), expected);
        assert!(
            storage
                .get(named::<Texture>("texture"))
                .unwrap()
                .texels
                .as_ptr()
                .addr()
                .is_multiple_of(4096)
        );
    }
}

#[test]
fn each_pool_has_its_own_budget() {
    let mut storage = three_pools();
    let mut unit = UnitWriter::new(Target::HOST);
    unit.add("blob", &blob(32)).unwrap();
    unit.add("texture", &texture(1 << 14)).unwrap();
    assert_eq!(shortage(storage.load_bytes(&unit.into_bytes().unwrap())).class, Gpu);
    assert_eq!(usage(&storage), [0; 3]);
}

#[test]
fn a_pool_can_lie_in_the_engines_memory() {
    let memory = &mut vec![0xcd; 1 << 14].leak()[3..];
    let range = memory.as_ptr_range();
    let mut storage = Storage::new(Pool::compacting(0), [(Gpu, Pool::in_memory(memory))]).unwrap();
    storage.load_bytes(&unit(&[("sky", texture(1000))])).unwrap();
    let texels = &storage.get(named::<Texture>("sky")).unwrap().texels;
    assert!(range.contains(&texels.as_ptr()) && texels.as_ptr().addr().is_multiple_of(4096));
    assert_eq!(*texels, [0x7e; 1000]);
    // Such memory is never freed, so keep it in sight of leak checkers.
    static KEPT: std::sync::OnceLock<Storage> = std::sync::OnceLock::new();
    KEPT.set(storage).unwrap();
}

#[test]
fn a_pool_of_chunks_gives_each_item_one_and_never_moves_it() {
    let mut storage = Storage::new(Pool::chunked(256, 4), []).unwrap();
    storage.load_bytes(&props(&["a", "b", "c", "d"])).unwrap();
    assert_eq!(shortage(storage.load_bytes(&props(&["e"]))).needed, 256);
    let places = ["b", "d"].map(|name| address::<Prop>(&storage, name));
    ["a", "c"].into_iter().for_each(|name| storage.unload_item(named::<Prop>(name)).unwrap());
    assert_eq!(storage.defragment(usize::MAX).bytes, 0);
    storage.load_bytes(&props(&["e", "b", "f"])).unwrap();

    assert_eq!(["b", "d"].map(|name| address::<Prop>(&storage, name)), places);
    assert_eq!(
        ["b", "d", "e", "f"].map(|name| label(&storage, name).unwrap()),
        ["b", "d", "e", "f"]
    );
    assert!(places.iter().all(|place| place.is_multiple_of(256)));
}

#[test]
fn an_item_larger_than_a_chunk_is_refused_by_name_by_the_writer_and_by_the_pool() {
    let expected = "item \"wall\": 272 bytes aligned to 16 do not fit chunks of 256 bytes";
    let written =
        UnitWriter::new(Target::HOST).chunk_size(Main, 256).add("wall", &blob(272)).unwrap_err();
    let loaded =
        load_blob(&mut Storage::new(Pool::chunked(256, 4), []).unwrap(), "wall", 272).unwrap_err();
    assert!(written.to_string().starts_with(expected) && loaded.to_string().starts_with(expected));
}

#[test]
fn large_plain_data_is_split_across_chunks() {
    lip::register!(Block<64, u32>);
    let samples: Vec<u32> = (0..1000).collect();
    let mut unit = UnitWriter::new(Target::HOST).chunk_size(Main, 1024).block_size(600);
    let pieces = unit.add_split::<64, u32>("music", &samples, ItemOptions::new()).unwrap();
    assert!(unit.add_split::<64, u32>("music", &samples, ItemOptions::new()).is_err());
    assert_eq!((pieces.len(), pieces[4]), (5, named("music#4")));

    let mut storage = Storage::new(Pool::chunked(1024, 5), []).unwrap();
    storage.load_bytes(&unit.into_bytes().unwrap()).unwrap();
    assert!(pieces.iter().flat_map(|&piece| storage.get(piece).unwrap()).eq(&samples));
}

#[test]
fn a_released_item_has_no_bytes_and_is_not_loaded_again_unless_it_is_replaced() {
    let (mut storage, sky) = (three_pools(), named::<Texture>("sky"));
    let bytes = unit(&[("sky", texture(16))]);
    let first = storage.load_bytes(&bytes).unwrap();
    let reader = storage.reader();
    storage.release(sky).unwrap();
    assert!(storage.contains(sky) && storage.get(sky).is_none() && reader.get(sky).is_some());
    drop(reader);
    assert!(matches!(storage.edit(sky).unwrap_err().kind(), ErrorKind::Released));

    let second = storage.load_bytes(&bytes).unwrap();
    assert_eq!((usage(&storage), storage.get(sky).is_some()), ([0; 3], false));
    let third = storage.load_bytes_with(&bytes, &LoadOptions::new().replace()).unwrap();
    assert_eq!(storage.get(sky).unwrap().texels.len(), 16);
    [first, second, third].into_iter().for_each(|unit| storage.unload(unit).unwrap());
    assert!(!storage.contains(sky));

    storage.load_bytes(&props(&["a"])).unwrap();
    assert!(matches!(
        storage.release(named::<Prop>("a")).unwrap_err().kind(),
        ErrorKind::NotTransient
    ));
}

#[test]
fn a_gibibyte_of_transient_textures_passes_through_64_mebibytes() {
    let mut storage =
        Storage::new(Pool::compacting(0), [(Gpu, Pool::compacting(64 << 20))]).unwrap();
    let (mut texture, mut uploaded) = (texture(4 << 20), 0);
    for batch in 0..32u8 {
        let mut unit = UnitWriter::new(Target::HOST).compression(Compression::None);
        let mut add = |i| {
            texture.texels[0] = batch * 8 + i;
            unit.add(&format!("{batch}/{i}"), &texture).unwrap()
        };
        let textures: Vec<_> = (0..8).map(&mut add).collect();
        storage.load_bytes(&unit.into_bytes().unwrap()).unwrap();
        for it in textures {
            let texels = &storage.get(it).unwrap().texels;
            assert_eq!((usize::from(texels[0]), texels.last()), (uploaded >> 22, Some(&0x7e)));
            uploaded += texels.len();
            storage.release(it).unwrap();
        }
    }
    assert_eq!((uploaded, storage.len(), storage.usage(Gpu).used), (1 << 30, 256, 0));
    assert!((0..256).all(|i| storage.contains(named::<Texture>(&format!("{}/{}", i / 8, i % 8)))));
}
