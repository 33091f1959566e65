//! From arguments to an exit status.

use std::path::PathBuf;

use anyhow::Result;
use clap::CommandFactory;
use rustc_hash::FxHashSet;
use testaudit_ir::Diagnostic;
use testaudit_ir::link::{Frontend, Source};
use testaudit_rules::verdicts::Verdicts;

use crate::arguments::{Arguments, AuditOptions, Command, GateOptions, SelectionOptions};
use crate::audit::{self, Known};
use crate::failure::failure;
use crate::gate::{self, baseline};
use crate::report::{self, Format, Gate, Report};
use crate::session::{NO_CHANGE, Session};
use crate::{frontends, hook, output, watchdog};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Passed = 0,
    Failed = 1,
    Error = 2,
    Incomplete = 3,
}

impl From<Gate> for Status {
    fn from(gate: Gate) -> Status {
        match gate {
            Gate::Passed => Status::Passed,
            Gate::Failed => Status::Failed,
            Gate::Incomplete => Status::Incomplete,
        }
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    match &arguments.command {
        None => with_frontends(&arguments.audit, |frontends| audit(arguments, frontends)),
        Some(Command::Explain(explain)) => {
            with_frontends(&explain.audit, |frontends| crate::explain::run(explain, frontends))
        }
        Some(Command::Fix(fix)) => with_frontends(&fix.audit, |frontends| crate::fix::run(fix, frontends)),
        Some(Command::Hook(command)) => hook::run(command),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "testaudit", &mut script);
            output::to_stdout(|out| out.write_all(&script)).map(|()| Status::Passed)
        }
    }
}

/// Starts the threads and frontends that the options ask for. Call it once.
pub(crate) fn with_frontends<T>(options: &AuditOptions, work: impl FnOnce(&[&dyn Frontend]) -> Result<T>) -> Result<T> {
    let _threads = watchdog::start_threads(options.jobs.map_or(0, usize::from))?;
    let plugins = crate::plugins::start(&options.plugin)?;
    let external = plugins.iter().map(|plugin| plugin as &dyn Frontend);
    work(&frontends::BUILT_IN.iter().copied().chain(external).collect::<Vec<_>>())
}

fn audit(arguments: &Arguments, frontends: &[&dyn Frontend]) -> Result<Status> {
    check_destinations(arguments)?;
    let recorded = match &arguments.gate.baseline {
        Some(file) if arguments.update_baseline => baseline::read_if_present(file)?.unwrap_or_default(),
        Some(file) => baseline::read(file)?,
        None => Vec::new(),
    };
    let selection = arguments.selection.or_current_folder(&arguments.audit);
    let session = Session::open_at(arguments.rev.as_deref(), &arguments.audit, &selection, frontends)?;
    if arguments.update_baseline {
        session.require_change()?;
    }
    let mut verdicts = judge(&session, &selection, Known { baseline: &recorded, at_base: arguments.new_only })?;
    if let Some(file) = arguments.gate.baseline.as_ref().filter(|_| arguments.update_baseline) {
        baseline::update(file, recorded, &mut verdicts, &session)?;
    }

    let outcome = gate::outcome(&verdicts, &arguments.gate);
    let (report, sources) = (Report::new(verdicts, &describe(&session, &arguments.gate, outcome)), sources(&session));
    // A file that cannot be written must not cost the other reports.
    let saved: Vec<Result<()>> =
        arguments.report.output.iter().map(|(format, path)| report::save(*format, &report, &sources, path)).collect();
    output::to_stdout(|out| report::write(arguments.report.format, &report, &sources, out))?;
    // The process is about to end, and freeing a large report piece by piece takes a noticeable time.
    std::mem::forget(report);
    saved.into_iter().collect::<Result<()>>().map(|()| outcome.into())
}

/// The verdicts of a run that gates. They say what the run could not take as it was asked to.
pub(crate) fn judge(session: &Session<'_>, selection: &SelectionOptions, known: Known<'_>) -> Result<Verdicts> {
    let mut verdicts = audit::run(session, &session.snapshot, known)?;
    session.report_unfetched(&mut verdicts.diagnostics);
    require_tests(session, selection, &verdicts)?;
    if session.lacks_change {
        let note = Diagnostic::note(".", None, "no-change", format!("{NO_CHANGE}; everything was audited instead"));
        verdicts.diagnostics.insert(0, note);
    }
    Ok(verdicts)
}

fn check_destinations(arguments: &Arguments) -> Result<()> {
    if arguments.report.format == Format::Parquet {
        return Err(failure("parquet is a folder of tables, which stdout cannot take", "use --output parquet=DIR"));
    }
    let outputs = arguments.report.output.iter().map(|(_, path)| path);
    // A pipe or a device takes one report after the other.
    let files = outputs.chain(&arguments.gate.baseline).filter(|path| path.is_file() || !path.exists());
    let mut seen = FxHashSet::default();
    for file in files.filter(|file| !file.starts_with("/dev")) {
        if !seen.insert(std::path::absolute(file)?) {
            let cause = format!("{} is named twice, so one file would replace the other", file.display());
            return Err(failure(cause, "give each --output, and --baseline, a path of its own"));
        }
    }
    Ok(())
}

/// A gate that looks at the wrong folder must not pass. A change, or a single file, may well touch no test.
fn require_tests(session: &Session<'_>, selection: &SelectionOptions, verdicts: &Verdicts) -> Result<()> {
    let is_file =
        |path: &PathBuf| session.relative(path).is_ok_and(|path| session.snapshot.files().id(&path).is_some());
    let are_files = selection.paths.iter().all(is_file);
    if !verdicts.test_files.is_empty() || session.base.is_some() || are_files && !selection.paths.is_empty() {
        return Ok(());
    }
    let mut cause = match &session.paths[..] {
        [] => format!("found no test file in {}", session.root.display()),
        paths => format!("found no test file in or for {}", paths.join(", ")),
    };
    for diagnostic in verdicts.diagnostics.iter().take(5) {
        let mut message = diagnostic.message.clone();
        report::Credentials::default().hide(&diagnostic.file, &mut message);
        cause.push_str(&format!("\n{}: {message}", diagnostic.file));
    }
    let names: Vec<&str> = session.frontends.iter().map(|frontend| frontend.name()).collect();
    let help = format!(
        "check the path, .gitignore, and `include` and `exclude` in testaudit.toml; this build reads {}",
        names.join(", ")
    );
    Err(failure(cause, help))
}

/// What reports say about the run itself.
pub(crate) fn describe(session: &Session<'_>, options: &GateOptions, gate: Gate) -> report::Run {
    let repository = session.repository.as_ref();
    let folder = || session.root.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let head = repository.and_then(|repository| repository.find_commit("HEAD"));
    let commit = session.commit.or(head);
    report::Run {
        repository: repository.and_then(|repository| repository.name()).unwrap_or_else(folder),
        commit: commit.map(|commit| commit.to_string()),
        branch: repository.filter(|_| commit == head).and_then(|repository| repository.branch()),
        time: jiff::Timestamp::now(),
        selection: report::Selection {
            paths: session.paths.clone(),
            diff_base: session.base.as_ref().map(|(commit, _)| commit.to_string()),
        },
        is_partial: session.is_partial(),
        only: session.settings.only,
        gate,
        fail_on: options.fail_on.severity(),
        color: output::takes_color(&std::io::stdout()),
    }
}

pub(crate) fn sources<'a>(session: &'a Session<'_>) -> report::Sources<'a> {
    report::Sources::new(|path| session.snapshot.read(path).ok().map(|text| text.to_string()))
}
