//! The Rust side of the Python package's tests and benchmark.
//!
//! | Arguments | Job |
//! | --- | --- |
//! | `corpus FOLDER` | Writes the schema, and for each target the units that Python must match |
//! | `play FOLDER MODEL ADDRESS` | Loads a model, serves the live link, and prints the nodes when they change |
//! | `time` | Writes a large mesh for each line of its input, and prints the seconds |

mod corpus;
#[path = "../../../../lip/tests/data/everything.rs"]
#[allow(dead_code, reason = "the tests of `lip` use the rest")]
mod everything;
mod kinds;
mod play;
#[path = "../../../../lip/tests/data/ring.rs"]
#[allow(unsafe_code, dead_code, reason = "a smart member is an `unsafe impl`")]
mod ring;
mod time;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["corpus", folder] => corpus::write(folder.as_ref()),
        ["play", folder, model, address] => play::run(folder, model, address.parse()?),
        ["time"] => time::run(),
        _ => Err("give `corpus FOLDER`, `play FOLDER MODEL ADDRESS` or `time`".into()),
    }
}
