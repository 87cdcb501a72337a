//! The arguments and the printed output of `lip cook`. They are in this crate so that a game's own
//! cooker can use them too.

use crate::{
    Cache, CookError, CookProgress, Cooker, Importer, Outcome, Platform, Report, StepReport,
    TextureFamily,
};
use anyhow::{Context, anyhow};
use clap::Parser;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::{
    fmt::Display,
    io::{self, Write},
    ops::ControlFlow,
    path::PathBuf,
    process::ExitCode,
};

/// Cook a folder of art into units, and redo only what has changed.
#[derive(Debug, Parser)]
pub struct Command {
    /// The folder of images, models, tables and other files.
    source: PathBuf,
    /// The folder to write. Only files that a cook has made are ever removed from it.
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// A Rust target triple, or host, le64, le32, be64, be32, wasm32, ps3, xbox360 or gamecube.
    #[arg(long, default_value = "host")]
    target: Platform,
    /// The texture formats [default: those of the target].
    #[arg(long, value_name = "FAMILY")]
    textures: Option<TextureFamily>,
    /// Cook again after each change, until it is interrupted.
    #[arg(long, conflicts_with_all = ["only", "list"])]
    watch: bool,
    /// The settings [default: lip-cook.toml in the source folder, if there is one].
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Share results through a folder, or a server of Bazel's HTTP cache protocol.
    #[arg(long, value_name = "FOLDER|URL", env = "LIP_CACHE", hide_env_values = true)]
    cache: Option<std::ffi::OsString>,
    /// Add nothing to the cache.
    #[arg(long)]
    cache_read_only: bool,
    /// Trust the certificates in this PEM file for the cache, in place of Mozilla's.
    #[arg(long, value_name = "FILE", requires = "cache")]
    cache_certificates: Option<PathBuf>,
    /// How many steps run at once [default: one for each core].
    #[arg(short, long, value_name = "COUNT")]
    jobs: Option<usize>,
    /// How much memory the steps may take together.
    #[arg(long, value_name = "MIB", default_value_t = crate::cooker::DEFAULT_MEMORY >> 20)]
    memory: u64,
    /// Print each source and its output, with a tab between, and cook nothing.
    #[arg(long, conflicts_with = "only")]
    list: bool,
    /// Cook only this source, given by its path in the source folder.
    #[arg(long, value_name = "PATH")]
    only: Option<String>,
    /// Write the list of files that the step of --only has read, for Ninja or Make.
    #[arg(long, value_name = "FILE", requires = "only")]
    depfile: Option<PathBuf>,
    /// Print only errors and warnings.
    #[arg(short, long, conflicts_with = "json")]
    quiet: bool,
    /// Also print what is left out, and the warnings of steps that are up to date.
    #[arg(short, long, conflicts_with = "quiet")]
    verbose: bool,
    /// Report as one line of JSON for each cook.
    #[arg(long)]
    json: bool,
}

/// The exit code after any failure, as in every `lip` command.
const FAILURE: u8 = 2;

impl Command {
    /// Parses the program's arguments and runs `lip cook`, with `importers` added to the built-in
    /// ones. Call this from the `main` of a game's own cooker.
    ///
    /// ```no_run
    /// # #[derive(lip::Lip)] #[lip(item)] #[repr(C)] struct Armoury(lip::Array<u8>);
    /// use lip_cook::{Command, Importer};
    ///
    /// fn main() -> std::process::ExitCode {
    ///     Command::main([Importer::table::<Armoury>().files("weapons.csv")])
    /// }
    /// ```
    pub fn main(importers: impl IntoIterator<Item = Importer>) -> ExitCode {
        Self::parse().run(importers)
    }

    /// Runs the cook, and prints its progress and result. The exit code is 2 if any source, or the
    /// cook as a whole, has failed.
    pub fn run(self, importers: impl IntoIterator<Item = Importer>) -> ExitCode {
        let style = ProgressStyle::with_template("Cooking {wide_bar} {pos}/{len} {elapsed}");
        let bar = ProgressBar::hidden().with_style(style.expect("the template is valid"));
        let printer = Printer {
            bar,
            prints_steps: !self.quiet && !self.json,
            is_verbose: self.verbose,
            is_json: self.json,
        };
        let result =
            self.cooker(importers, printer.clone()).and_then(|cooker| self.cook(&cooker, &printer));
        printer.bar.finish_and_clear();
        match result {
            Ok(true) => ExitCode::SUCCESS,
            Ok(false) => ExitCode::from(FAILURE),
            Err(error) => {
                printer.print_problem("error", error);
                ExitCode::from(FAILURE)
            }
        }
    }

    fn cooker(
        &self,
        importers: impl IntoIterator<Item = Importer>,
        printer: Printer,
    ) -> Result<Cooker, CookError> {
        if self.output.as_os_str() == "-" {
            return Err(CookError(anyhow!("a cook cannot write to standard output: give a path")));
        }
        let platform =
            Platform::new(self.target.target(), self.textures.unwrap_or(self.target.textures()));
        let mut cooker = Cooker::new(&self.source, &self.output)
            .platform(platform)
            .jobs(self.jobs.unwrap_or(0))
            .memory(self.memory.saturating_mul(1 << 20))
            .on_step(move |step, progress| printer.step(step, progress));
        if let Some(file) = &self.settings {
            cooker = cooker.settings(file);
        }
        if let Some(location) = self.cache.as_ref().filter(|it| !it.is_empty()) {
            let mut cache = Cache::at(location)?;
            if let Some(file) = &self.cache_certificates {
                let text =
                    std::fs::read_to_string(file).with_context(|| file.display().to_string());
                cache = cache.trust_certificates(&text.map_err(CookError)?)?;
            }
            cooker = cooker.cache(if self.cache_read_only { cache.read_only() } else { cache });
        }
        Ok(importers.into_iter().fold(cooker, Cooker::importer))
    }

    /// Returns true if every source has succeeded.
    fn cook(&self, cooker: &Cooker, printer: &Printer) -> Result<bool, CookError> {
        if self.list {
            let steps = cooker.list()?;
            if self.json {
                printer.json(&serde_json::json!({ "steps": steps }));
            } else {
                steps.iter().for_each(|it| {
                    print_line(format!("{}\t{}", printable(&it.source), printable(&it.output)))
                });
            }
            return Ok(true);
        }
        if !self.quiet {
            printer.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        if self.watch {
            let each = |report: Result<Report, CookError>| {
                match report {
                    Ok(report) => printer.summary(&report),
                    Err(error) => printer.print_problem("error", error),
                }
                ControlFlow::Continue(())
            };
            return cooker.watch(each).map(|()| true);
        }
        let report = match &self.only {
            Some(source) => cooker.cook_one(source)?,
            None => cooker.cook()?,
        };
        printer.summary(&report);
        let has_succeeded = report.failures().next().is_none();
        if let Some(path) = self.depfile.as_ref().filter(|_| has_succeeded) {
            cooker.write_depfile(&report.steps[0], path)?;
        }
        Ok(has_succeeded)
    }
}

#[derive(Clone)]
struct Printer {
    bar: ProgressBar,
    prints_steps: bool,
    is_verbose: bool,
    is_json: bool,
}

impl Printer {
    fn step(&self, step: &StepReport, progress: CookProgress) {
        if self.bar.is_finished() {
            self.bar.reset();
        }
        self.bar.set_length(progress.total as u64);
        self.bar.set_position(progress.done as u64);
        let verb = match step.outcome {
            Outcome::Cooked => "cooked ",
            Outcome::Fetched => "fetched",
            Outcome::Copied => "copied ",
            Outcome::UpToDate | Outcome::Failed(_) => "",
        };
        if let Some(reason) = step.reason.as_ref().filter(|_| !verb.is_empty()) {
            let same = if step.changed { "" } else { ", and its output is as before" };
            self.print_progress(format_args!("{verb} {}: {reason}{same}", step.source));
        }
        if step.outcome != Outcome::UpToDate || self.is_verbose {
            step.warnings.iter().for_each(|it| {
                self.print_problem("warning", format_args!("{}: {it}", step.source))
            });
        }
    }

    /// Prints the result of a cook. Errors come near the end, where the user will see them.
    fn summary(&self, report: &Report) {
        self.bar.finish_and_clear();
        report.removed.iter().for_each(|it| self.print_progress(format_args!("removed {it}")));
        for it in report.left_out.iter().filter(|_| self.is_verbose) {
            self.print_progress(format_args!("left out {}: {}", it.source, it.why));
        }
        report.warnings.iter().for_each(|it| self.print_problem("warning", it));
        report.failures().for_each(|(source, cause)| {
            self.print_problem("error", format_args!("{source}: {cause}"))
        });
        let count = |outcome| report.steps.iter().filter(|it| it.outcome == outcome).count();
        let counts = [
            (count(Outcome::Cooked), "cooked"),
            (count(Outcome::Fetched), "from the cache"),
            (count(Outcome::Copied), "copied"),
            (count(Outcome::UpToDate), "up to date"),
            (report.failures().count(), "failed"),
            (report.removed.len(), "removed"),
            (report.left_out.len(), "left out"),
            (report.steps.iter().filter(|it| !it.warnings.is_empty()).count(), "with warnings"),
        ];
        let counts: Vec<_> = counts
            .iter()
            .filter(|it| it.0 > 0)
            .map(|(count, what)| format!("{count} {what}"))
            .collect();
        self.print_progress(if counts.is_empty() {
            "there are no sources".into()
        } else {
            counts.join(", ")
        });
        if self.is_json {
            self.json(report);
        }
    }

    fn json(&self, value: &impl serde::Serialize) {
        print_line(serde_json::to_string(value).expect("all keys are text"));
    }

    fn print_progress(&self, line: impl Display) {
        if self.prints_steps {
            self.bar.suspend(|| print_line(printable(&line.to_string())));
        }
    }

    fn print_problem(&self, kind: &str, message: impl Display) {
        let lines: Vec<_> = message.to_string().lines().map(printable).collect();
        // If standard error is closed, there is nowhere to report that.
        self.bar.suspend(|| _ = writeln!(io::stderr(), "{kind}: {}", lines.join("\n")));
    }
}

/// Ignores write errors, so that a closed pipe, as after `| head`, does not stop the cook.
fn print_line(line: String) {
    _ = writeln!(io::stdout(), "{line}");
}

/// Escapes the control characters in `text`, which a terminal could take as commands.
fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() })
        .collect()
}
