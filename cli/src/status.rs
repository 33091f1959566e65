//! The exit statuses.

use crate::report::Gate;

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
