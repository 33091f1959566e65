//! What one test reaches, and which of its assertions are live.

use testaudit_analysis::liveness::explain::{self, Account, Standing};
use testaudit_ir::Place;
use testaudit_rules::cause_in_words;

use super::page::{Page, location};
use crate::text::head;

/// The names and the places that one list shows.
const SHOWN: usize = 8;

pub(super) fn write(page: &mut Page<'_>, test: usize) {
    let accounts = page.of_each_run(test, explain::account);
    let has_several = accounts.len() > 1;
    for (groups, account) in accounts {
        let Some(account) = account else { continue };
        let within = if has_several { format!(" in {groups}") } else { String::new() };
        page.heading(format!("Reaches{within}"));
        write_reach(page, &account);
        page.heading(format!("Assertions{within}"));
        write_assertions(page, &account);
    }
}

fn write_reach(page: &mut Page<'_>, account: &Account) {
    let lists = [
        ("production code", &account.production),
        ("outside the test", &account.outside),
        ("not read, so it may reach or check anything", &account.unread),
    ];
    if lists.iter().all(|(_, names)| names.is_empty()) {
        page.line(1, "no production code, and nothing that could lead to any");
    }
    for (label, names) in lists.into_iter().filter(|(_, names)| !names.is_empty()) {
        page.line(1, format!("{label}:"));
        write_some(page, names, |(name, place)| format!("`{name}`, at {}", location(place)));
    }
}

fn write_assertions(page: &mut Page<'_>, account: &Account) {
    if account.assertions.is_empty() {
        page.line(1, "none in its body");
    }
    for (place, standing) in &account.assertions {
        page.line(1, format!("{}: {}", location(place), in_words(standing)));
        page.line(3, page.excerpt(place));
    }
    if !account.other_checks.is_empty() {
        page.line(1, "These may fail it too:");
        write_some(page, &account.other_checks, |place: &Place| location(place));
    }
}

fn in_words(standing: &Standing) -> String {
    match standing {
        Standing::Live => "live".to_owned(),
        Standing::Constant => "constant: production code has no effect on it".to_owned(),
        Standing::Unforced => "in a handler that nothing forces the test into".to_owned(),
        Standing::Dead(cause, line) => format!("dead: {}", cause_in_words(*cause, *line)),
    }
}

fn write_some<T>(page: &mut Page<'_>, items: &[T], text: impl Fn(&T) -> String) {
    let (shown, omitted) = head(items, SHOWN);
    shown.iter().for_each(|item| page.line(2, text(item)));
    if omitted > 0 {
        page.line(2, format!("and {omitted} more"));
    }
}
