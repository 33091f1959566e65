//! `testaudit hook`: the gate before `git push`.

mod install;
mod pre_push;
mod stdin;

use anyhow::Result;

use crate::arguments::HookCommand;
use crate::session::with_frontends;
use crate::status::Status;

pub(crate) fn run(command: &HookCommand) -> Result<Status> {
    match command {
        HookCommand::Install => install::install().map(|()| Status::Passed),
        HookCommand::Uninstall => install::uninstall().map(|()| Status::Passed),
        HookCommand::PrePush(arguments) => {
            with_frontends(&arguments.audit, |frontends| pre_push::run(arguments, frontends))
        }
    }
}
