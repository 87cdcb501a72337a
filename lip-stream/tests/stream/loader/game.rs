//! A small game's item type, its files, and a loader on the virtual clock.

use lip::{
    Array, Compression, ItemId, Lip, MemoryClass, Ref, SoftRef, Storage, Str, Target, UnitWriter,
};
use lip_pack::{ArchiveOptions, ArchiveWriter, UnitNumber};
use lip_stream::{
    Archive, Budget, Load, Loader, Mount, Scheduler,
    archive::{ListedItem, LoadList},
    device::Device,
    drive::{DriveModel, SimulatedDrive},
};
use std::{fs, io, path::PathBuf, sync::Arc, time::Duration};
use tempfile::TempDir;

pub(crate) const FRAME: Duration = Duration::from_millis(16);

#[derive(Lip, Debug, Default, PartialEq)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Prop {
    pub(crate) label: Str,
    pub(crate) data: Array<u8>,
    pub(crate) needs: Array<Ref<Prop>>,
    pub(crate) next: SoftRef<Prop>,
}

pub(crate) fn prop(label: &str, needs: &[&str]) -> Prop {
    let needs = needs.iter().map(|name| Ref::named(name)).collect();
    Prop { label: label.into(), needs, ..Prop::default() }
}

pub(crate) fn heavy(label: &str, size: usize) -> Prop {
    let pattern: Vec<_> = (0..251).collect();
    let mut data = pattern.repeat(size.div_ceil(pattern.len()));
    data.truncate(size);
    Prop { data: data.into(), ..prop(label, &[]) }
}

pub(crate) fn id(name: &str) -> ItemId {
    Ref::<Prop>::named(name).id()
}

pub(crate) fn writer() -> UnitWriter {
    UnitWriter::new(Target::HOST).compression(Compression::None)
}

/// A unit of props. Each is called by its label, up to any space.
pub(crate) fn unit_with(mut unit: UnitWriter, props: impl IntoIterator<Item = Prop>) -> Vec<u8> {
    for prop in props {
        unit.add(prop.label.split(' ').next().unwrap(), &prop).unwrap();
    }
    unit.into_bytes().unwrap()
}

pub(crate) fn unit(props: impl IntoIterator<Item = Prop>) -> Vec<u8> {
    unit_with(writer(), props)
}

/// A unit of `name`, which needs `name/0` and so on.
pub(crate) fn level(name: &str, count: usize) -> Vec<u8> {
    let names: Vec<_> = (0..count).map(|n| format!("{name}/{n}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let props = names.iter().map(|name| prop(name, &[])).chain([prop(name, &names)]);
    unit_with(writer().block_size(16_000), props)
}

pub(crate) fn add(archive: &mut ArchiveWriter, name: &str, unit: &[u8]) -> UnitNumber {
    archive.add_unit(name, None, unit, unit.len() as u64).unwrap()
}

pub(crate) fn add_list(
    archive: &mut ArchiveWriter,
    root: &str,
    items: &[&str],
    units: &[UnitNumber],
) {
    let items: Vec<_> = items.iter().map(|name| ListedItem::new(id(name), 0)).collect();
    archive.add_list(LoadList::new(root, vec![id(root)]), &items, units);
}

/// Calls its function before each read, which fails if that does.
pub(crate) struct Tapped<F>(pub(crate) Arc<dyn Device>, pub(crate) F);

impl<F: Fn() -> io::Result<()> + Send + Sync> Device for Tapped<F> {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.1()?;
        self.0.read_at(offset, buffer)
    }
}

pub(crate) struct Game {
    pub(crate) loader: Loader,
    pub(crate) drive: SimulatedDrive,
    pub(crate) folder: TempDir,
}

impl Game {
    pub(crate) fn new() -> Self {
        Self::with_memory(16 << 20)
    }

    pub(crate) fn with_memory(bytes: usize) -> Self {
        let storage = Storage::with_capacity(bytes);
        Self {
            loader: Loader::with_scheduler(storage, Scheduler::with_virtual_clock()),
            drive: SimulatedDrive::new(DriveModel::flat()).unwrap(),
            folder: TempDir::new().unwrap(),
        }
    }

    pub(crate) fn with_threads() -> Self {
        Self { loader: Loader::new(Storage::with_capacity(16 << 20)).unwrap(), ..Self::new() }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Saves a loose file by rename, as an editor does.
    pub(crate) fn save(&self, name: &str, bytes: &[u8]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(".saving"), bytes).unwrap();
        // On Windows this fails while a reader thread is in the file.
        assert!(lip_testing::daemon::wait_until(|| fs::rename(
            self.path(".saving"),
            self.path(name)
        )
        .is_ok()));
    }

    pub(crate) fn pack(&self, name: &str, fill: impl FnOnce(&mut ArchiveWriter)) -> Archive {
        let mut archive =
            ArchiveWriter::create(self.path(name), ArchiveOptions::default()).unwrap();
        fill(&mut archive);
        archive.finish().unwrap();
        Archive::open(self.path(name)).unwrap()
    }

    pub(crate) fn mount(&mut self, mount: impl Into<Mount>) -> lip_stream::MountId {
        self.loader.mount(mount.into().on_drive(&self.drive).unwrap())
    }

    /// Mounts an archive of these units.
    pub(crate) fn mount_units(&mut self, units: &[Vec<u8>]) {
        let archive = self.pack("game.lipa", |archive| {
            (0..).zip(units).for_each(|(n, unit)| _ = add(archive, &format!("{n}.lip"), unit));
        });
        self.mount(archive);
    }

    pub(crate) fn mount_folder(&mut self) -> lip_stream::MountId {
        self.mount(Mount::open(self.folder.path()).unwrap())
    }

    pub(crate) fn frame(&mut self) -> usize {
        self.loader.scheduler().advance(FRAME);
        self.loader.update(Budget::FRAME)
    }

    /// Plays frames until `load` is no longer loading, and returns their time.
    pub(crate) fn play(&mut self, load: &Load) -> Duration {
        let start = self.loader.scheduler().now();
        while load.is_loading() {
            self.frame();
            assert!(self.loader.scheduler().now() - start < Duration::from_secs(600), "{load:?}");
        }
        self.loader.scheduler().now() - start
    }

    pub(crate) fn label(&self, name: &str) -> Option<&str> {
        self.loader.storage().get(Ref::<Prop>::named(name)).map(|prop| &*prop.label)
    }

    /// The labels of all that is loaded once the loader is idle, sorted.
    pub(crate) fn labels(&mut self) -> Vec<String> {
        self.loader.finish();
        let props = self.loader.storage().iter::<Prop>();
        let mut labels: Vec<_> = props.map(|(_, prop)| prop.label.to_string()).collect();
        labels.sort();
        labels
    }

    pub(crate) fn used(&self) -> usize {
        self.loader.storage().usage(MemoryClass::Main).used
    }

    #[track_caller]
    pub(crate) fn assert_empties(&mut self) {
        self.loader.finish();
        assert_eq!((self.used(), self.loader.storage().units().count()), (0, 0));
        assert!(format!("{:?}", self.loader).starts_with("Loader { assets: 0, reading: 0,"));
    }
}
