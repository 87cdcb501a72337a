//! A file that requests can name: a device that stays open, or one that is opened to be read.

use super::{
    limits::{BUFFER_ALIGNMENT, MAX_SECTOR_SIZE},
    machine::FileLayout,
};
use crate::{
    device::{DEFAULT_MAX_GAP, Device, DriveId, Placement},
    drive::DriveModel,
    sync::{lock, unique_number},
};
use std::{
    fmt, io,
    num::NonZeroU32,
    sync::{Arc, LazyLock, Mutex, Weak},
};

const CLOSED_QUEUE_DEPTH: usize = 4;

type Open = dyn Fn() -> io::Result<Arc<dyn Device>> + Send + Sync;

/// A file to read from. Make one for each file and clone it, which is cheap: only requests to the
/// same source are merged.
#[derive(Clone)]
pub struct Source {
    pub(super) layout: Arc<FileLayout>,
    access: SourceAccess,
}

#[derive(Clone)]
enum SourceAccess {
    Open(Arc<dyn Device>),
    Closed(Arc<Opener>),
}

struct Opener {
    open: Box<Open>,
    /// The open device, for as long as a read, a piece or a half-read request holds it.
    device: Mutex<Option<Weak<dyn Device>>>,
}

/// A file that is opened on a reader thread when its turn comes, and closed when its pieces have
/// been dropped. It converts into a [`Source`].
///
/// Unless told otherwise, all closed files share one drive, which takes four reads at once.
pub struct ClosedFile {
    open: Box<Open>,
    layout: FileLayout,
}

impl Source {
    /// A source for a device that stays open. A device without a [placement](Device::placement)
    /// counts as a drive of its own.
    pub fn new(device: impl Device + 'static) -> Self {
        let placement = device.placement();
        let layout = FileLayout {
            file: unique_number(),
            drive: placement.map_or_else(DriveId::unique, |it| it.drive),
            start: placement.map(|it| it.start),
            sector: usable_sector(device.sector_size()),
            depth: device.queue_depth().get() as usize,
            model: device.drive_model().cloned(),
            max_gap: device.max_gap(),
            times_out: device.times_out(),
        };
        Self { layout: Arc::new(layout), access: SourceAccess::Open(Arc::new(device)) }
    }

    /// A [`ClosedFile`] with the default settings.
    pub fn closed<D: Device + 'static>(
        open: impl Fn() -> io::Result<D> + Send + Sync + 'static,
    ) -> Self {
        ClosedFile::new(open).into()
    }

    /// The same file, held open as `device`.
    pub(super) fn opened(&self, device: Arc<dyn Device>) -> Self {
        Self { layout: self.layout.clone(), access: SourceAccess::Open(device) }
    }

    /// The source's device, if it stays open.
    pub(crate) fn open_device(&self) -> Option<&Arc<dyn Device>> {
        match &self.access {
            SourceAccess::Open(device) => Some(device),
            SourceAccess::Closed(_) => None,
        }
    }

    pub(super) fn open(&self) -> io::Result<Arc<dyn Device>> {
        let opener = match &self.access {
            SourceAccess::Open(device) => return Ok(device.clone()),
            SourceAccess::Closed(opener) => opener,
        };
        if let Some(device) = lock(&opener.device).as_ref().and_then(Weak::upgrade) {
            return Ok(device);
        }
        let device = (opener.open)()?;
        *lock(&opener.device) = Some(Arc::downgrade(&device));
        Ok(device)
    }

    /// Makes the next read of a closed file open it again.
    pub(super) fn forget_device(&self) {
        if let SourceAccess::Closed(opener) = &self.access {
            *lock(&opener.device) = None;
        }
    }
}

impl ClosedFile {
    /// A file that `open` opens.
    pub fn new<D: Device + 'static>(
        open: impl Fn() -> io::Result<D> + Send + Sync + 'static,
    ) -> Self {
        static DRIVE: LazyLock<DriveId> = LazyLock::new(DriveId::unique);
        let layout = FileLayout {
            file: unique_number(),
            drive: *DRIVE,
            start: None,
            sector: BUFFER_ALIGNMENT as u64,
            depth: CLOSED_QUEUE_DEPTH,
            model: None,
            max_gap: DEFAULT_MAX_GAP,
            times_out: false,
        };
        Self { open: Box::new(move || Ok(Arc::new(open()?))), layout }
    }

    /// Declares that the file lies somewhere on `drive`, such as one server, which takes
    /// `queue_depth` reads at once.
    #[must_use]
    pub fn on_drive(mut self, drive: DriveId, queue_depth: NonZeroU32) -> Self {
        self.layout.drive = drive;
        self.layout.depth = queue_depth.get() as usize;
        self
    }

    /// Declares that the file times out by itself if `other`, a file of the same folder, does.
    pub(crate) fn timing_out_like(mut self, other: &dyn Device) -> Self {
        self.layout.times_out = other.times_out();
        self
    }

    /// Declares where the file lies on a drive with one head, so that its requests can be sorted
    /// before it is opened.
    #[must_use]
    pub fn placed(mut self, placement: Placement, model: &DriveModel) -> Self {
        self.layout.start = Some(placement.start);
        self.layout.sector = usable_sector(model.sector_size);
        self.layout.model = Some(model.clone());
        self.on_drive(placement.drive, NonZeroU32::MIN)
    }
}

impl From<ClosedFile> for Source {
    fn from(ClosedFile { open, layout }: ClosedFile) -> Self {
        let opener = Opener { open, device: Mutex::default() };
        Self { layout: Arc::new(layout), access: SourceAccess::Closed(Arc::new(opener)) }
    }
}

fn usable_sector(size: NonZeroU32) -> u64 {
    Some(u64::from(size.get())).filter(|&size| size <= MAX_SECTOR_SIZE as u64).unwrap_or(1)
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let FileLayout { drive, start, .. } = &*self.layout;
        f.debug_struct("Source").field("drive", drive).field("start", start).finish_non_exhaustive()
    }
}

impl fmt::Debug for ClosedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClosedFile").field("drive", &self.layout.drive).finish_non_exhaustive()
    }
}
