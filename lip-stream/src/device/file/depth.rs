//! Finds out whether a file is on a spinning disk, where several reads in flight would cause seeks.

use std::fs::Metadata;

/// The file system that holds a file. Only Linux is asked about it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Volume {
    #[cfg(target_os = "linux")]
    number: u64,
}

#[cfg(not(target_os = "linux"))]
impl Volume {
    pub(super) fn of(_: &Metadata) -> Self {
        Self {}
    }

    pub(super) fn spins(self) -> bool {
        false
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use super::{Metadata, Volume};
    use rustix::fs::{major, minor};
    use std::{collections::BTreeMap, fs, os::unix::fs::MetadataExt, path::Path, sync::Mutex};

    impl Volume {
        pub(in super::super) fn of(metadata: &Metadata) -> Self {
            Self { number: metadata.dev() }
        }

        pub(in super::super) fn spins(self) -> bool {
            static KNOWN: Mutex<BTreeMap<u64, bool>> = Mutex::new(BTreeMap::new());
            *crate::sync::lock(&KNOWN).entry(self.number).or_insert_with(|| {
                let link = format!("/sys/dev/block/{}:{}", major(self.number), minor(self.number));
                fs::canonicalize(link).is_ok_and(|folder| describes_spinning_disk(&folder))
            })
        }
    }

    /// `folder` is the sysfs folder of a disk or of a partition. The disks of virtual machines are
    /// ignored, as they claim to spin whatever hardware is behind them.
    fn describes_spinning_disk(folder: &Path) -> bool {
        let is_virtual = folder.iter().filter_map(|name| name.to_str()).any(|name| {
            name.starts_with("virtio") || name.starts_with("vbd-") || name.starts_with("VMBUS")
        });
        let flag = |disk: &Path| fs::read(disk.join("queue/rotational")).ok();
        !is_virtual && folder.ancestors().take(2).find_map(flag).is_some_and(|it| it == b"1\n")
    }

    #[test]
    fn only_a_real_disk_that_says_so_spins() {
        let root = tempfile::tempdir().unwrap();
        for (disk, flag) in [("ata1/sda", "1\n"), ("nvme0/nvme0n1", "0\n"), ("virtio1/vda", "1\n")]
        {
            fs::create_dir_all(root.path().join(disk).join("queue")).unwrap();
            fs::write(root.path().join(disk).join("queue/rotational"), flag).unwrap();
        }
        let folders = ["ata1/sda", "ata1/sda/sda2", "nvme0/nvme0n1", "virtio1/vda", "absent"];
        let found = folders.map(|folder| describes_spinning_disk(&root.path().join(folder)));
        assert_eq!(found, [true, true, false, false, false]);
    }
}
