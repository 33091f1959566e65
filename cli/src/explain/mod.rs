//! `testaudit explain`: the reasons behind a verdict.

mod decision;
mod entry_point;
mod liveness;
mod page;
mod pair;
mod test;

use std::path::Path;

use anyhow::Result;
use testaudit_engine::Known;
use testaudit_engine::host::Snapshot as _;
use testaudit_ir::link::Frontend;
use testaudit_rules::verdicts::Verdicts;
use testaudit_rules::{self as rules, Rule};

use self::page::Page;
use crate::arguments::{ExplainArguments, SelectionOptions};
use crate::failure::failure;
use crate::output;
use crate::report::Credentials;
use crate::session::Session;
use crate::status::Status;

pub(crate) fn run(arguments: &ExplainArguments, frontends: &[&dyn Frontend]) -> Result<Status> {
    let text = match &arguments.subjects[..] {
        [id] if let Some(rule) = rules::find(id) => rule_page(rule),
        subjects => {
            let mut session = Session::open(&arguments.audit, &SelectionOptions::default(), frontends)?;
            session.settings.lists_decisions = true;
            explain(&session, subjects)?
        }
    };
    output::to_stdout(|out| out.write_all(text.as_bytes())).map(|()| Status::Passed)
}

fn rule_page(rule: &Rule) -> String {
    let default = format!("{:?}", rule.default).to_lowercase();
    format!(
        "# {}\n\n{}\n\nVerdict: `{}`. Default severity: `{default}`.\n\n{}",
        rule.id, rule.summary, rule.verdict, rule.doc
    )
}

fn explain(session: &Session<'_>, subjects: &[String]) -> Result<String> {
    let mut verdicts = session.audit(Known::default())?;
    let credentials = Credentials::take_from(&mut verdicts);
    let mut page = Page::new(session, &verdicts, credentials);
    match subjects {
        [first, second] => {
            pair::write(&mut page, find_test(session, &verdicts, first)?, find_test(session, &verdicts, second)?)?
        }
        [place] if split_place(place).is_some() => {
            let (file, line) = locate(session, place)?;
            if !decision::write(&mut page, &file, line)? {
                test::write(&mut page, find_test(session, &verdicts, place)?);
            }
        }
        _ => entry_point::write(&mut page, &subjects.join(" "))?,
    }
    Ok(page.into_text())
}

fn split_place(subject: &str) -> Option<(&str, u32)> {
    let (file, line) = subject.rsplit_once(':')?;
    Some((file, line.parse().ok()?))
}

/// The file, from the root, and the line that `FILE:LINE` names.
fn locate(session: &Session<'_>, subject: &str) -> Result<(String, u32)> {
    let Some((typed, line)) = split_place(subject) else {
        return Err(failure(format!("`{subject}` is not FILE:LINE"), "to compare two tests, give each as FILE:LINE"));
    };
    // Reports name files from the root, so that form works from any folder.
    let file = match session.relative(Path::new(typed)) {
        Ok(file) => file,
        Err(_) if session.snapshot.read(typed).is_ok() => typed.to_owned(),
        Err(error) => return Err(failure(format!("{error:#}"), "give the path from here or from the root")),
    };
    Ok((file, line))
}

/// The innermost test around a line.
fn find_test(session: &Session<'_>, verdicts: &Verdicts, subject: &str) -> Result<usize> {
    let (file, line) = locate(session, subject)?;
    let in_file = || verdicts.tests.iter().enumerate().filter(|(_, test)| test.place.file == file);
    let around = in_file().filter(|(_, test)| (test.place.line..=test.place.end_line).contains(&line));
    if let Some((position, _)) = around.min_by_key(|(_, test)| test.place.end_line - test.place.line) {
        return Ok(position);
    }
    Err(match in_file().map(|(_, test)| test.place.line).min_by_key(|start| start.abs_diff(line)) {
        Some(nearest) => {
            failure(format!("no test at {file}:{line}"), format!("the nearest one starts on line {nearest}"))
        }
        None => {
            failure(format!("no test in {file}"), "name a file that the test runner collects and the settings include")
        }
    })
}
