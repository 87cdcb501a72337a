//! Hot reload: turns the files that have been saved in mounted folders into Bevy's events.

use crate::{
    directory::{Directory, Entry},
    source::Source,
};
use bevy_asset::{AssetPath, AssetServer, io::AssetSourceEvent};
use lip_stream::{HotReload, Loader, MountId};
use std::{collections::BTreeSet, path::Path, sync::Arc};
use tracing::error;

#[derive(Default)]
pub(crate) struct Watchers {
    folders: Vec<(MountId, HotReload)>,
    /// The saved files that Bevy has not been told of yet.
    saved: BTreeSet<String>,
    /// The directory as it was when Bevy was last told of changes.
    announced: Option<Arc<Directory>>,
}

impl Watchers {
    pub(crate) fn add(&mut self, mount: MountId, watcher: HotReload) {
        self.folders.push((mount, watcher));
    }

    pub(crate) fn refresh_saved_files(&mut self, loader: &mut Loader) {
        for (mount, watcher) in &mut self.folders {
            for file in watcher.update(loader, *mount) {
                match file {
                    Ok(name) => _ = self.saved.insert(name),
                    Err(error) => error!("{error}"),
                }
            }
        }
    }

    /// Tells Bevy of the saved files. The source's directory must be up to date.
    pub(crate) fn announce(&mut self, source: &Source, assets: &AssetServer) {
        let now = source.directory();
        let before = self.announced.replace(now.clone()).unwrap_or_default();
        let saved = std::mem::take(&mut self.saved);
        if saved.is_empty() {
            return;
        }
        for entry in now.entries() {
            let Some(name) = entry.name() else { continue };
            let is_stale = match entry {
                Entry::File(_) => saved.contains(name),
                Entry::Item { item, cooked } => {
                    // The loader itself replaces a game's own items, once they have loaded.
                    let is_saved = cooked.is_some() && ends_with_one_of(&item.file, &saved);
                    is_saved || has_failed(assets, name)
                }
            };
            if let Some(asset) = name.strip_suffix(".meta").filter(|_| is_stale) {
                source.announce(&AssetSourceEvent::ModifiedMeta(asset.into()));
            } else if before.get(name).is_none() {
                source.announce(&AssetSourceEvent::AddedAsset(name.into()));
            } else if is_stale {
                source.announce(&AssetSourceEvent::ModifiedAsset(name.into()));
            }
        }
        for name in before.entries().filter_map(Entry::name).filter(|it| now.get(it).is_none()) {
            source.announce(&match name.strip_suffix(".meta") {
                Some(asset) => AssetSourceEvent::ModifiedMeta(asset.into()),
                None => AssetSourceEvent::RemovedAsset(name.into()),
            });
        }
    }
}

/// Whether `path`, which starts with the folder of its mount, is that of one of these files.
fn ends_with_one_of(path: &str, names: &BTreeSet<String>) -> bool {
    path.match_indices(['/', '\\']).any(|(slash, _)| names.contains(&path[slash + 1..]))
}

fn has_failed(assets: &AssetServer, name: &str) -> bool {
    let ids = assets.get_path_ids(AssetPath::from_path(Path::new(name)));
    ids.into_iter().any(|id| assets.load_state(id).is_failed())
}
