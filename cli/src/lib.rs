//! The `testaudit` command: all input and output.

mod explain;
mod frontends;
mod report;
