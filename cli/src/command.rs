//! From arguments to an exit status.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use clap::CommandFactory;
use testaudit_core::frontend::Frontend;
use testaudit_core::ir::{FileId, Module};
use testaudit_core::limits;
use testaudit_core::verdicts::{Standing, Verdicts};

use crate::arguments::{Arguments, AuditOptions, Command, GateOptions};
use crate::failure::failure;
use crate::report::{self, Gate, Report};
use crate::session::Session;
use crate::{frontends, output};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Passed = 0,
    Failed = 1,
    Error = 2,
    Incomplete = 3,
}

pub(crate) fn run(arguments: Arguments) -> Result<Status> {
    match &arguments.command {
        None => with_frontends(&arguments.audit, |frontends| audit(&arguments, frontends)),
        Some(Command::Explain(explain)) => {
            with_frontends(&explain.audit, |frontends| crate::explain::run(explain, frontends))
        }
        Some(Command::Fix(_)) => bail!("this build has no `fix`"),
        Some(Command::Hook(_)) => bail!("this build has no `hook`"),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "testaudit", &mut script);
            output::to_stdout(|out| out.write_all(&script)).map(|()| Status::Passed)
        }
        Some(Command::Ir { file }) => print_ir(file),
    }
}

/// Starts the threads and frontends that the options ask for. Call it once.
pub(crate) fn with_frontends<T>(options: &AuditOptions, work: impl FnOnce(&[&dyn Frontend]) -> Result<T>) -> Result<T> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(options.jobs.map_or(0, usize::from));
    threads.stack_size(limits::STACK_BYTES).build_global().context("cannot start threads")?;
    work(frontends::BUILT_IN)
}

fn audit(arguments: &Arguments, frontends: &[&dyn Frontend]) -> Result<Status> {
    let session = Session::open(&arguments.audit, &arguments.selection, frontends)?;
    let verdicts = session.audit()?;
    if verdicts.test_files.is_empty() {
        return Err(failure(format!("no test file in {}", session.root.display()), "pass a folder that holds tests"));
    }
    let gate = gate(&verdicts, &arguments.gate);
    let run = report::Run {
        repository: String::new(),
        commit: None,
        branch: None,
        time: jiff::Timestamp::now(),
        selection: report::Selection::default(),
        only: session.settings.only,
        gate,
        fail_on: arguments.gate.fail_on.severity(),
        color: output::stdout_takes_color(),
    };
    let report = Report::new(&verdicts, &run);
    let sources = report::Sources::new(|path| session.snapshot.read(path).ok().map(|text| text.to_string()));
    for (format, path) in &arguments.report.output {
        report::save(*format, &report, &sources, path)?;
    }
    output::to_stdout(|out| report::write(arguments.report.format, &report, &sources, out))?;
    Ok(match gate {
        Gate::Passed => Status::Passed,
        Gate::Failed => Status::Failed,
        Gate::Incomplete => Status::Incomplete,
    })
}

fn gate(verdicts: &Verdicts, options: &GateOptions) -> Gate {
    let mut open = verdicts.findings.iter().filter(|finding| finding.standing == Standing::Open);
    if options.fail_on.severity().is_some_and(|least| open.any(|finding| finding.severity >= least)) {
        Gate::Failed
    } else if options.fail_on_incomplete && verdicts.diagnostics.iter().any(|diagnostic| diagnostic.incomplete) {
        Gate::Incomplete
    } else {
        Gate::Passed
    }
}

fn print_ir(file: &Path) -> Result<Status> {
    let path = file.to_string_lossy().into_owned();
    let frontend = frontends::BUILT_IN.iter().find(|frontend| frontend.language(&path).is_some());
    let frontend = frontend.with_context(|| format!("no frontend claims {path}"))?;
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {path}"))?;
    let ir = frontend.lower(&path, &text).map_err(|cause| anyhow!("{path}: {cause}"))?;
    let module = Module::new(FileId(0), path, ir);
    output::to_stdout(|out| writeln!(out, "{:#?}", module.root())).map(|()| Status::Passed)
}
