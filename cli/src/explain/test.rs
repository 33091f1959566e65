//! One test: its status, its context, its checks, and the findings that hold it.

use testaudit_analysis::comparison::explain::Account;
use testaudit_analysis::facts::TestStatus;

use super::page::Page;

pub(super) fn write(page: &mut Page<'_>, test: usize) {
    let (verdicts, accounts) = (page.verdicts, page.accounts(test));
    page.heading(page.name(test));
    page.line(
        1,
        why_not_compared(page, test, &accounts)
            .unwrap_or_else(|| "It is compared with the other tests of its project.".to_owned()),
    );
    for (groups, account) in &accounts {
        page.heading(if accounts.len() == 1 { "Context".to_owned() } else { format!("Context in {groups}") });
        if account.context.is_empty() {
            page.line(1, "none");
        }
        account.context.iter().for_each(|piece| page.piece(1, "", piece));
        write_doubts(page, account);
    }
    super::liveness::write(page, test);
    if !verdicts.tests[test].entry_points.is_empty() {
        page.heading("Acts on");
    }
    for entry_point in verdicts.tests[test].entry_points.iter().map(|&position| &verdicts.entry_points[position]) {
        page.line(1, format!("{}: {}", entry_point.name, entry_point.verdict.label()));
    }
    let findings: Vec<_> = verdicts
        .findings
        .iter()
        .filter(|finding| finding.entry_point.is_none() && finding.tests.contains(&test))
        .collect();
    if !findings.is_empty() {
        page.heading("Findings");
    }
    findings.into_iter().for_each(|finding| page.finding(finding));
}

pub(super) fn why_not_compared(page: &Page<'_>, test: usize, accounts: &[(String, Account)]) -> Option<String> {
    let is_shadowed =
        || page.verdicts.findings.iter().any(|finding| finding.rule.id == "shadowed-test" && finding.tests == [test]);
    let reason = match &page.verdicts.tests[test].status {
        TestStatus::Unresolved(reason) => format!("it is unresolved: {reason}"),
        TestStatus::Skipped => "it is always skipped".to_owned(),
        TestStatus::Analyzed if is_shadowed() => "it never runs".to_owned(),
        TestStatus::Analyzed if accounts.iter().any(|(_, account)| account.is_placeholder) => {
            "it is empty or a placeholder".to_owned()
        }
        TestStatus::Analyzed => return None,
    };
    Some(format!("It is not compared, because {reason}."))
}

fn write_doubts(page: &mut Page<'_>, account: &Account) {
    if let Some(state) = &account.shared_state {
        page.line(1, format!("No copy of it is proven redundant: {state} outlives the test and may change."));
    }
    if let Some(how) = &account.reads_title {
        page.line(1, format!("No copy of it is proven redundant: its title may change what it does ({how})."));
    }
}
