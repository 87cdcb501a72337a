//! Files with each item type of `lip-assets`, which every later release must load.

use crate::{models::assert_is_everything, project::named, voxels::assert_is_two_towers};
use lip::{Storage, Target, value::UnitReader};
use std::path::Path;

#[test]
fn the_first_version_of_the_asset_types_still_loads() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/golden/assets-v1");
    for target in ["le64", "be32"] {
        let mut storage = Storage::with_capacity(1 << 20);
        for name in ["everything.gltf.lip", "towers.vox.lip"] {
            let unit =
                UnitReader::open(folder.join(target).join(name)).unwrap().to_target(Target::HOST);
            storage.load_bytes(&unit.unwrap().into_bytes().unwrap()).unwrap();
        }
        assert_is_everything(&storage, "everything.gltf");
        assert_is_two_towers(named(&storage, "towers.vox"));
    }
}
