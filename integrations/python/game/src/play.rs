//! A game that has one model loaded, and tells what it sees.

use crate::Result;
use lip::Storage;
use lip_assets::{Model, Node, Semantic};
use lip_stream::{
    Budget, Loader, Mount,
    live::{Server, ServerOptions},
};
use std::{io, net::SocketAddr, thread, time::Duration};

/// Prints the link's address, and then a line of JSON whenever the model's nodes have changed. It
/// ends with its input.
pub(crate) fn run(folder: &str, model: &str, address: SocketAddr) -> Result {
    let mut loader = Loader::new(Storage::with_capacity(1 << 30))?;
    loader.mount(Mount::open(folder)?);
    let model = loader.load::<Model>(model);
    loader.wait(&model)?;
    let mut server = Server::bind(ServerOptions::new().address(address))?;
    println!("{}", server.address());

    let input = thread::spawn(|| io::copy(&mut io::stdin(), &mut io::sink()));
    let mut printed = String::new();
    while !input.is_finished() {
        server.update(&mut loader);
        loader.update(Budget::FRAME);
        let storage = loader.storage();
        let nodes = storage[model.reference()].nodes.iter().map(|node| describe(storage, node));
        let line = format!("{{{}}}", nodes.collect::<Vec<_>>().join(", "));
        if line != printed {
            println!("{line}");
            printed = line;
        }
        thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}

fn describe(storage: &Storage, node: &Node) -> String {
    let primitive = storage.get(node.mesh).and_then(|mesh| mesh.primitives.first());
    let geometry = primitive.and_then(|primitive| storage.get(primitive.geometry));
    let positions = geometry.and_then(|geometry| geometry.attribute(&Semantic::Position));
    format!(
        r#"{:?}: {{"translation": {:?}, "vertex_count": {}, "max": {:?}}}"#,
        &*node.name,
        node.transform.translation,
        positions.map_or(0, |positions| positions.vertex_count()),
        primitive.map_or([0.0; 3], |primitive| primitive.bounds.max),
    )
}
