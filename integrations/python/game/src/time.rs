//! Times the Rust writer for `benches/mesh.py`.

use crate::{Result, kinds::Mesh};
use lip::{Compression, UnitWriter};
use std::{fs, io, time::Instant};

/// The first line of the input is the path of a unit with the mesh. Each further one has a target, a
/// compression and the file to compare the result with, and is answered with the seconds.
pub(crate) fn run() -> Result {
    let mut lines = io::stdin().lines();
    let mesh = lip::to_authored(&*lip::load::<Mesh>(fs::read(lines.next().ok_or("no input")??)?)?);
    let mesh = Mesh { material: lip::Ref::named("materials/stone"), ..mesh };
    for line in lines {
        let line = line?;
        let [target, compression, expected] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            return Err("give a target, a compression and a file".into());
        };
        let named = Compression::ALL.iter().find(|it| it.name() == compression);
        let compression = *named.ok_or("no such compression")?;

        let start = Instant::now();
        let mut unit = UnitWriter::new(target.parse()?).compression(compression);
        unit.add("terrain", &mesh)?;
        let bytes = unit.into_bytes()?;
        let seconds = start.elapsed().as_secs_f64();

        if bytes != fs::read(expected)? {
            return Err("Python has written other bytes".into());
        }
        println!("{seconds}");
    }
    Ok(())
}
