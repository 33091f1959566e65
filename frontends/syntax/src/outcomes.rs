//! The members by which the libraries of every language tell how a call ended.

use testaudit_analysis::language::OutcomeMember::{self, Error, ExitCode, Failed, Status, Succeeded};

pub const MEMBERS: &[(OutcomeMember, &[&str])] = &[
    (
        Error,
        &["err", "errs", "error", "errors", "exception", "issues", "problems", "failure", "failures", "violations"],
    ),
    (Error, &["cause", "errormessage", "errormessages", "errormsg", "fielderrors", "validationerrors"]),
    (Error, &["invalid", "failed"]),
    (Failed, &["clienterror", "servererror", "badrequest", "unauthorized", "forbidden", "notfound"]),
    (Status, &["status", "statuscode", "code"]),
    (ExitCode, &["exitcode", "returncode", "exitstatus"]),
    (Succeeded, &["ok", "success", "successful", "valid"]),
];

/// The methods by which the loggers of every language write a line.
pub const LOGGING: &[&str] = &[
    "trace",
    "debug",
    "info",
    "warn",
    "warning",
    "error",
    "exception",
    "log",
    "Debug",
    "Debugf",
    "Info",
    "Infof",
    "Warn",
    "Warnf",
    "Printf",
    "Println",
    "Logf",
];
