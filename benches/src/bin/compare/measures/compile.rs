//! Times the compiler on 200 types that derive `Lip`, against serde's `Serialize` and `Deserialize`.
//!
//! A scratch workspace has one library for each, and one with no derive. Of every five types, four
//! are structs of seven members, two of which hold an earlier type, and one is an enum with data. One
//! in ten of LIP's is an item. Dependencies are built first. A timing is `cargo build` of one library
//! after its source is written again, in the dev profile and not incremental. There are at most five
//! rounds.
//!
//! Nothing calls the derived code. serde's is generic over the format, so none of it becomes machine
//! code, while LIP's does wherever an item registers it.

use crate::{
    contenders::LIP,
    report::{Quantity, Report},
};
use lip_benches::{Trial, race};
use std::{env, error::Error, fs, path::Path, process::Command};

pub(crate) const SERDE: &str = "serde";

const TYPES: usize = 200;
const MAX_ROUNDS: usize = 5;

/// How one library spells the same types.
struct Library {
    name: &'static str,
    package: &'static str,
    dependency: String,
    imports: &'static str,
    derive: &'static str,
    item: &'static str,
}

impl Library {
    fn source(&self, types: usize) -> String {
        let declare = |index: usize| {
            let item = if index % 10 == 9 { self.item } else { "" };
            let earlier =
                if index.is_multiple_of(10) { "u64".into() } else { format!("T{}", index - 1) };
            let body = match index % 5 {
                2 => format!(
                    "#[repr(u8)] pub enum T{index} {{ \
                     Idle, Moving(f32, f32), Named {{ name: String, count: u32 }}, Holding({earlier}) }}"
                ),
                _ => format!(
                    "#[repr(C)] pub struct T{index} {{ \
                     pub id: u32, pub name: String, pub position: [f32; 3], pub visible: bool, \
                     pub limit: Option<u16>, pub first: {earlier}, pub rest: Vec<{earlier}> }}"
                ),
            };
            format!("{} {item} {body}\n", self.derive)
        };
        format!("{}\n{}", self.imports, String::from_iter((0..types).map(declare)))
    }

    fn create(&self, workspace: &Path, types: usize) -> std::io::Result<()> {
        let Self { package, dependency, .. } = self;
        let folder = workspace.join(package);
        fs::create_dir_all(folder.join("src"))?;
        let manifest = format!(
            "[package]\nname = \"{package}\"\nedition = \"2024\"\n[dependencies]\n{dependency}\n"
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::write(folder.join("src/lib.rs"), self.source(types))
    }

    fn build(&self, workspace: &Path) -> Result<(), Box<dyn Error>> {
        let output = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
            .args(["build", "--quiet", "--target-dir", "target", "--package", self.package])
            .envs([("CARGO_INCREMENTAL", "0"), ("RUSTC_WRAPPER", "")])
            .current_dir(workspace)
            .output()?;
        if !output.status.success() {
            let errors = String::from_utf8_lossy(&output.stderr);
            return Err(format!("cannot build {}:\n{errors}", self.package).into());
        }
        Ok(())
    }
}

fn libraries(lip: &Path) -> [Library; 3] {
    let bare = || Library {
        name: "no derive",
        package: "bare",
        dependency: String::new(),
        imports: "",
        derive: "",
        item: "",
    };
    let with_lip = Library {
        name: LIP,
        package: "with-lip",
        dependency: format!("load-in-place = {{ path = {:?} }}", lip.to_string_lossy()),
        imports: "use lip::{Array as Vec, Opt as Option, Str as String};",
        derive: "#[derive(lip::Lip)]",
        item: "#[lip(item)]",
    };
    let with_serde = Library {
        name: SERDE,
        package: "with-serde",
        dependency: r#"serde = { version = "1", features = ["derive"] }"#.into(),
        derive: "#[derive(serde::Serialize, serde::Deserialize)]",
        ..bare()
    };
    [with_lip, with_serde, bare()]
}

pub(super) fn measure(
    rounds: usize,
    shrink: usize,
    report: &mut Report,
) -> Result<(), Box<dyn Error>> {
    let (scratch, types) = (tempfile::tempdir()?, TYPES.div_ceil(shrink));
    let (workspace, root) = (scratch.path(), Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    let libraries = libraries(&root.join("lip"));
    let members = libraries.each_ref().map(|library| library.package);
    let manifest = format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n");
    fs::write(workspace.join("Cargo.toml"), manifest)?;
    fs::copy(root.join("Cargo.lock"), workspace.join("Cargo.lock"))?;
    libraries.iter().try_for_each(|library| library.create(workspace, types))?;
    libraries.iter().try_for_each(|library| library.build(workspace))?;

    let mut trials = libraries.each_ref().map(|library| {
        Trial::new(library.name, move |meter| {
            let source = workspace.join(library.package).join("src/lib.rs");
            fs::write(source, library.source(types)).expect("it was written before");
            meter.measure(|| library.build(workspace)).expect("it was built before");
        })
    });
    for (library, seconds) in libraries.iter().zip(race(&mut trials, rounds.min(MAX_ROUNDS))) {
        report.add(Quantity::Compile, &format!("{types} types"), library.name, seconds);
    }
    Ok(())
}
