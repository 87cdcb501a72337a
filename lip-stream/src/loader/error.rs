//! Why one asset could not be loaded.

use crate::mount::Suggestion;
use lip::{__private::Class, Error, ErrorKind, ItemId, Shortage};
use std::{fmt, io, sync::Arc};

/// Why an item could not be loaded. Cloning is cheap, and `Debug` prints what `Display` does.
///
/// ```
/// # #[derive(lip::Lip)]
/// # #[lip(item)]
/// # #[lip(name = "MonsterOfLoadErrorExample")] // Doctests share one registry of types.
/// # #[repr(C)]
/// # struct Monster { health: u32 }
/// # let folder = tempfile::tempdir()?;
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("troll", &Monster { health: 80 })?;
/// # unit.save(folder.path().join("monsters.lip"))?;
/// # let mut loader = lip_stream::Loader::new(lip::Storage::with_capacity(1 << 20))?;
/// # loader.mount(lip_stream::Mount::open(folder.path())?);
/// let misspelt = loader.load::<Monster>("trol");
/// let error = loader.wait(&misspelt).unwrap_err();
/// assert!(error.is_not_found());
/// assert_eq!(error.name(), Some("trol"));
/// assert!(error.to_string().contains(r#"the nearest name is "troll""#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct LoadError(Arc<LoadErrorDetails>);

#[derive(Clone)]
struct LoadErrorDetails {
    item: ItemId,
    name: Option<String>,
    unit: Option<String>,
    /// Shared by the errors of all items in one block.
    cause: Arc<Error>,
    referrer: Option<ItemId>,
    /// Lines that follow the cause.
    notes: Vec<String>,
    /// Whether the first note replaces the advice in the cause's own message.
    has_own_advice: bool,
    /// For a full pool, a first line that says how much the whole load needs.
    headline: Option<String>,
    suggestion: Option<Arc<Suggestion>>,
}

impl LoadError {
    pub(super) fn new(
        item: ItemId,
        name: Option<&str>,
        unit: Option<&str>,
        cause: Arc<Error>,
    ) -> Self {
        Self(Arc::new(LoadErrorDetails {
            item,
            name: name.map(Into::into),
            unit: unit.map(Into::into),
            cause,
            referrer: None,
            notes: Vec::new(),
            has_own_advice: false,
            headline: None,
            suggestion: None,
        }))
    }

    /// An error that is about a file, or whose cause names its item itself.
    pub(super) fn of_file(cause: Arc<Error>) -> Self {
        let item = cause.item().unwrap_or(ItemId::NULL);
        let name = cause.item_name().or(cause.file());
        Self::new(item, name, None, cause.clone())
    }

    pub(super) fn not_mounted(item: ItemId, name: Option<&str>, reason: String) -> Self {
        Self::new(item, name, None, Arc::new(ErrorKind::NotMounted.into())).with_advice(reason)
    }

    pub(super) fn null_reference() -> Self {
        Self::not_mounted(ItemId::NULL, None, "check `is_null` before loading it".into())
    }

    pub(super) fn no_list(name: Option<&str>) -> Self {
        let reason = "no load list has this name: check its spelling, and that `lip pack` or `lip index` has made it";
        Self::not_mounted(ItemId::NULL, name, reason.into())
    }

    pub(super) fn abandoned(item: Option<ItemId>, name: Option<&str>) -> Self {
        Self::of_load(item, name, "its loader has been dropped")
    }

    pub(super) fn of_load(item: Option<ItemId>, name: Option<&str>, why: &str) -> Self {
        let cause = Arc::new(io::Error::other(why).into());
        let name = name.or(item.is_none().then_some("several items"));
        Self::new(item.unwrap_or(ItemId::NULL), name, None, cause)
    }

    fn with(&self, change: impl FnOnce(&mut LoadErrorDetails)) -> Self {
        let mut details = LoadErrorDetails::clone(&self.0);
        change(&mut details);
        Self(Arc::new(details))
    }

    pub(super) fn with_note(&self, note: String) -> Self {
        self.with(|details| details.notes.push(note))
    }

    /// Adds a note in place of the cause's own advice.
    pub(super) fn with_advice(&self, advice: String) -> Self {
        self.with_note(advice).with(|details| details.has_own_advice = true)
    }

    /// Adds the name by which a missing item was requested, and a lazy search for a similar name.
    pub(super) fn with_suggestion(&self, name: &str, suggestion: Suggestion) -> Self {
        self.with(|details| {
            details.name.get_or_insert_with(|| name.into());
            details.suggestion = Some(Arc::new(suggestion));
        })
    }

    pub(super) fn with_referrer(&self, referrer: ItemId) -> Self {
        self.with(|details| details.referrer = Some(referrer))
    }

    /// If the error is a full pool, adds a first line with the `bytes` that the whole `load` needs
    /// in that pool.
    pub(super) fn with_total(&self, load: Option<&str>, bytes: u64) -> Self {
        // If the engine is only slow to give room back, the load need not fit in the pool all at
        // once, and its total would mislead.
        let shortage =
            self.shortage().filter(|it| !self.0.has_own_advice || it.needed > it.capacity);
        let Some(Shortage { class, capacity, .. }) = shortage else { return self.clone() };
        let load = load.map_or_else(|| "this load".into(), |name| format!("the load of {name:?}"));
        let needs = bytes.div_ceil(1000);
        let has = capacity / 1000;
        let others = if bytes <= capacity as u64 { ", of which too much is taken" } else { "" };
        let headline =
            format!("{load} needs {needs} kB, and the {class} pool has {has} kB{others}");
        self.with(|details| details.headline = Some(headline))
    }

    pub(super) fn lacks_room(&self) -> bool {
        matches!(self.kind(), ErrorKind::StorageFull(_) | ErrorKind::ReadersAlive)
    }

    pub(super) fn is_not_mounted(&self) -> bool {
        matches!(self.kind(), ErrorKind::NotMounted)
    }

    pub(crate) fn shortage(&self) -> Option<Shortage> {
        if let ErrorKind::StorageFull(shortage) = *self.kind() { Some(shortage) } else { None }
    }

    /// The item that failed, which may be a dependency of the requested item. It is
    /// [`ItemId::NULL`] for a null reference, and for a load list that was not found.
    #[must_use]
    pub fn item(&self) -> ItemId {
        self.0.item
    }

    /// The name of the item that failed, if it is known.
    #[must_use]
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// The item whose `Ref` led the load to the item that failed.
    #[must_use]
    pub fn referrer(&self) -> Option<ItemId> {
        self.0.referrer
    }

    /// What went wrong.
    #[must_use]
    pub fn kind(&self) -> &ErrorKind {
        self.0.cause.kind()
    }

    /// The underlying error, which includes the path of the member at fault.
    #[must_use]
    pub fn cause(&self) -> &Error {
        &self.0.cause
    }

    fn class(&self) -> Class {
        self.0.cause.class()
    }

    lip::__questions!();
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let LoadErrorDetails { item, name, unit, cause, notes, headline, .. } = &*self.0;
        if let Some(headline) = headline {
            write!(f, "{headline}\n  ")?;
        }
        if cause.item() != Some(*item) || self.0.has_own_advice {
            match name {
                Some(name) => write!(f, "cannot load {name:?}")?,
                None if *item == ItemId::NULL => f.write_str("cannot load a null reference")?,
                None => write!(f, "cannot load item {item}")?,
            }
            if let Some(unit) = unit.as_deref().filter(|&unit| cause.file() != Some(unit)) {
                write!(f, " from {unit}")?;
            }
            f.write_str(": ")?;
        }
        if self.0.has_own_advice {
            write!(f, "{}", cause.kind())?;
        } else {
            write!(f, "{cause}")?;
        }
        if let Some(meant) = self.0.suggestion.as_deref().and_then(Suggestion::nearest) {
            write!(f, "\n  the nearest name is {meant:?}")?;
        }
        notes.iter().try_for_each(|note| write!(f, "\n  {note}"))
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LoadError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause().source()
    }
}

/// Wraps the `LoadError` in an [`Io`](ErrorKind::Io) error, which has the same text and gives the
/// same results from its `is_` methods. The I/O kind is `NotFound` for a missing item,
/// `OutOfMemory` for a full storage, the read's own kind for a failed read, and otherwise
/// `InvalidData`.
impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        let kind = match error.kind() {
            ErrorKind::NotMounted => io::ErrorKind::NotFound,
            ErrorKind::StorageFull(_) => io::ErrorKind::OutOfMemory,
            ErrorKind::Io(cause) => cause.kind(),
            _ => io::ErrorKind::InvalidData,
        };
        let class = error.class();
        Self::from(io::Error::new(kind, error)).classed(class)
    }
}
