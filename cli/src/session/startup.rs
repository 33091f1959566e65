//! What a command starts before it opens a session.

use anyhow::Result;
use testaudit_ir::link::Frontend;

use crate::arguments::AuditOptions;
use crate::{frontends, plugins, watchdog};

/// Starts the threads and frontends that the options ask for. Call it once.
pub(crate) fn with_frontends<T>(options: &AuditOptions, work: impl FnOnce(&[&dyn Frontend]) -> Result<T>) -> Result<T> {
    let _threads = watchdog::start_threads(options.jobs.map_or(0, usize::from))?;
    let plugins = plugins::start(&options.plugin)?;
    let external = plugins.iter().map(|plugin| plugin as &dyn Frontend);
    work(&frontends::BUILT_IN.iter().copied().chain(external).collect::<Vec<_>>())
}
