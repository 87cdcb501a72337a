//! Plays the tour.

fn main() -> anyhow::Result<()> {
    lip_demo::tour::run(&mut std::io::stdout())
}
