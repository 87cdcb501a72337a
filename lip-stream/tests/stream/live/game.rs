//! A small game with a loose folder, a loader and a server.

use lip::{Array, Lip, Ref, Storage, Str, Target, UnitWriter};
use lip_stream::{
    Budget, Handle, Loader, Mount,
    live::{Client, Server, ServerOptions},
};
use std::{net::SocketAddr, thread, time::Duration};
use tempfile::TempDir;

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Sign {
    pub(super) text: Str,
    pub(super) lit: bool,
    pub(super) points: Array<u32>,
    pub(super) next: Array<Ref<Sign>>,
}

pub(super) fn sign(text: &str, points: u32, next: &[&str]) -> Sign {
    let next = next.iter().map(|name| Ref::named(name)).collect();
    Sign { text: text.into(), lit: true, points: (0..points).collect(), next }
}

pub(super) fn written(mut unit: UnitWriter, signs: &[(&str, Sign)]) -> Vec<u8> {
    signs.iter().for_each(|(name, sign)| _ = unit.add(name, sign).unwrap());
    unit.into_bytes().unwrap()
}

pub(super) fn unit(signs: &[(&str, Sign)]) -> Vec<u8> {
    written(UnitWriter::new(Target::HOST), signs)
}

pub(super) fn options() -> ServerOptions {
    ServerOptions::new().address(([127, 0, 0, 1], 0))
}

/// Calls `frame` until `tool` has returned.
pub(super) fn beside<T: Send>(mut frame: impl FnMut(), tool: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let tool = scope.spawn(tool);
        while !tool.is_finished() {
            frame();
            thread::sleep(Duration::from_micros(500));
        }
        tool.join().unwrap()
    })
}

/// It has "inn" loaded, and "mill" only on disc.
pub(super) struct Game {
    pub(super) loader: Loader,
    pub(super) server: Server,
    pub(super) inn: Handle<Sign>,
    _folder: TempDir,
}

impl Game {
    pub(super) fn new(options: ServerOptions) -> Self {
        let folder = TempDir::new().unwrap();
        let signs = [("inn", sign("Inn", 3, &[])), ("mill", sign("Mill", 1, &[]))];
        std::fs::write(folder.path().join("town.lip"), unit(&signs)).unwrap();
        let mut loader = Loader::new(Storage::with_capacity(16 << 20)).unwrap();
        loader.mount(Mount::open(folder.path()).unwrap());
        let inn = loader.load("inn");
        loader.finish();
        Self { loader, server: Server::bind(options).unwrap(), inn, _folder: folder }
    }

    /// Runs frames, in each of which the inn must be there, until `tool` has returned.
    pub(super) fn run<T: Send>(&mut self, tool: impl FnOnce(SocketAddr) -> T + Send) -> T {
        let address = self.server.address();
        let frame = || {
            self.server.update(&mut self.loader);
            self.loader.update(Budget::FRAME);
            assert!(self.loader.storage().get(self.inn.reference()).is_some());
        };
        let result = beside(frame, || tool(address));
        self.loader.finish();
        self.server.update(&mut self.loader);
        result
    }

    pub(super) fn with<T: Send>(&mut self, tool: impl FnOnce(&mut Client) -> T + Send) -> T {
        self.run(|address| tool(&mut Client::connect(address, None).unwrap()))
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.loader.storage().get(Ref::<Sign>::named(name)).map(|sign| &*sign.text)
    }
}
