//! Which build an archive is, and whether a patch is mounted over the build that it was made for.

use super::Contents;
use lip::{Error, ErrorKind, ItemId, Language};
use std::fmt;

/// A hash of an archive's items, raw files and deletions. Compression, stripping and layout do not
/// change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BuildId(pub(super) u64);

impl fmt::Display for BuildId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:016x}", self.0))
    }
}

/// A hash of `words`, in their order. Files hold its results, so it can never change.
fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(0, |hash: u64, word| {
        let mixed = (hash ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed ^ mixed >> 32
    })
}

fn hash_id(id: ItemId, language: Option<Language>) -> u64 {
    let tag = language.as_ref().map_or("", Language::as_str).bytes().map(u64::from);
    hash([id.type_hash().get().into(), id.name_hash()].into_iter().chain(tag))
}

impl Contents {
    /// The archive's build id. An archive of the first release stores none, so its id is computed
    /// from its contents.
    #[must_use]
    pub fn build_id(&self) -> BuildId {
        self.build.unwrap_or_else(|| self.hash_of_contents())
    }

    /// For a patch, the archives that it was made for, from the lowest up.
    #[must_use]
    pub fn bases(&self) -> &[BuildId] {
        &self.bases
    }

    /// Sets the archive's `bases` and its build id. Without an `id`, the hash of the contents is
    /// used.
    #[doc(hidden)] // For `lip-pack`.
    pub fn set_identity(&mut self, id: Option<BuildId>, bases: Vec<BuildId>) {
        self.bases = bases;
        self.build = Some(id.unwrap_or_else(|| self.hash_of_contents()));
    }

    fn hash_of_contents(&self) -> BuildId {
        let mut facts = Vec::new();
        for unit in &self.units {
            let head = unit.head();
            facts.extend(head.items().map(|it| {
                let id = hash_id(it.id, unit.language);
                hash([0, id, it.content_hash, it.class as u64, it.transient.into()])
            }));
            facts.extend(head.types().map(|(ty, it)| hash([1, ty.get().into(), it.get()])));
            let redirects = head.redirects();
            facts
                .extend(redirects.map(|(old, new)| hash([2, hash_id(old, None), new.name_hash()])));
        }
        let files = self.files.iter();
        facts.extend(files.map(|it| hash([3, it.name_hash(), it.size, it.checksum.into()])));
        facts.extend(self.deleted_items.iter().map(|it| hash([4, hash_id(it.id, it.language)])));
        facts.extend(self.deleted_files.iter().map(|name| hash([5, ItemId::hash_of(name)])));
        facts.sort_unstable();
        facts.dedup();
        BuildId(hash(self.bases.iter().map(|base| base.0).chain(facts)))
    }
}

/// An archive or a loose folder in a stack of mounts.
#[doc(hidden)] // For `lip-pack` and `lip-tools`.
#[derive(Clone, Copy, Debug)]
pub struct Stacked<'a> {
    /// The name that errors use.
    pub name: &'a str,
    /// The build id. A loose folder has none, and may stand in for any build.
    pub build: Option<BuildId>,
    /// For a patch, the builds that it was made for.
    pub bases: &'a [BuildId],
}

impl Stacked<'_> {
    /// Checks that each mount of `stack`, given from the lowest up, lies over its bases.
    pub fn check_all(stack: impl Iterator<Item = Self>) -> Vec<Result<(), Error>> {
        let stack: Vec<_> = stack.collect();
        (0..stack.len()).map(|at| stack[at].check_base(&stack[..at], &stack[at + 1..])).collect()
    }

    /// Checks that this mount's bases are among the mounts `below` it, in order. Both slices go
    /// from the lowest mount up.
    fn check_base(&self, below: &[Self], above: &[Self]) -> Result<(), Error> {
        let mut rest = below.iter();
        let is_missing = |&&base: &&BuildId| !rest.any(|it| it.build == Some(base));
        let Some(&missing) = self.bases.iter().find(is_missing) else { return Ok(()) };
        let name_in =
            |all: &[Self]| all.iter().find(|it| it.build == Some(missing)).map(|it| it.name);
        let what = if let Some(base) = name_in(above) {
            format!("this patch lies under its base {base}, which hides it")
        } else if let Some(base) = name_in(below) {
            format!("the bases of this patch are out of order: {base} comes too early")
        } else if below.iter().any(|it| it.build.is_none()) {
            return Ok(());
        } else {
            let mut what = format!("this patch needs the build {missing} under it");
            for (name, build) in below.iter().filter_map(|it| Some((it.name, it.build?))).take(3) {
                what += &format!("; {name} is {build}");
            }
            what
        };
        Err(Error::from(ErrorKind::WrongBase { what }).in_file(self.name))
    }
}
