//! Opens the plugin's archives and folders: at once from the disk, or in a task from a server.

use lip::Error;
use lip_stream::Mount;

#[derive(Clone, Debug, Default)]
pub(crate) struct MountPaths {
    /// The game's archive and its patches, the lowest first.
    pub(crate) shipped: Vec<String>,
    pub(crate) development: Option<String>,
    pub(crate) mods: Option<String>,
}

pub(crate) struct Opened {
    pub(crate) mount: Mount,
    #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
    pub(crate) watcher: Option<Result<lip_stream::HotReload, Error>>,
}

/// A channel that delivers one message, with all mounts from the lowest to the highest.
pub(crate) type Opening = async_channel::Receiver<Vec<Result<Opened, Error>>>;

#[cfg(not(target_family = "wasm"))]
pub(crate) use disk::{new_loader, open};
#[cfg(target_family = "wasm")]
pub(crate) use web::{new_loader, open};

#[cfg(not(target_family = "wasm"))]
mod disk {
    use super::{MountPaths, Opened, Opening};
    use bevy_asset::io::file::FileAssetReader;
    use lip::{Error, Storage};
    use lip_stream::{Loader, Mount};
    use std::{
        io,
        path::{Path, PathBuf},
    };

    pub(crate) fn new_loader(storage: Storage) -> Result<Loader, Error> {
        Loader::new(storage)
    }

    pub(crate) fn open(paths: &MountPaths) -> Opening {
        let root = FileAssetReader::get_base_path();
        let development = paths.development.iter().map(|it| root.join(it)).find(|it| it.is_dir());
        let game = match development {
            Some(folder) => vec![folder],
            None => paths.shipped.iter().map(|it| root.join(it)).collect(),
        };
        let mut opened: Vec<_> = game.iter().map(|path| open_one(path)).collect();
        if let Some(folder) = paths.mods.as_ref().map(|it| root.join(it)) {
            match mods_in(&folder) {
                Ok(mods) => opened.extend(mods.iter().map(|path| open_one(path))),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => opened.push(Err(Error::from(error).in_file(folder.display()))),
            }
        }
        let (sender, opening) = async_channel::bounded(1);
        _ = sender.try_send(opened);
        opening
    }

    fn open_one(path: &Path) -> Result<Opened, Error> {
        Ok(Opened {
            // Watching begins first, so that no change is missed.
            #[cfg(feature = "hot-reload")]
            watcher: path.is_dir().then(|| lip_stream::HotReload::watch(path)),
            mount: Mount::open(path)?,
        })
    }

    fn mods_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
        let is_hidden = |path: &Path| {
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        let is_archive =
            |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("lipa"));
        let mut mods: Vec<_> =
            folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
        mods.retain(|path| !is_hidden(path) && (path.is_dir() || is_archive(path)));
        mods.sort_by_cached_key(|path| path.as_os_str().to_ascii_lowercase());
        Ok(mods)
    }
}

#[cfg(target_family = "wasm")]
mod web {
    use super::{MountPaths, Opened, Opening};
    use lip::Error;

    pub(crate) use lip_web::loader as new_loader;

    pub(crate) fn open(paths: &MountPaths) -> Opening {
        let (sender, opening) = async_channel::bounded(1);
        let urls = paths.shipped.clone();
        wasm_bindgen_futures::spawn_local(async move {
            let mut opened = Vec::new();
            for url in &urls {
                opened.push(open_one(url).await);
            }
            _ = sender.try_send(opened);
        });
        opening
    }

    async fn open_one(url: &str) -> Result<Opened, Error> {
        let (path, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let site = lip_web::Site::new(&format!("{folder}{query}"));
        Ok(Opened { mount: site.open_archive(name).await?.into() })
    }
}
