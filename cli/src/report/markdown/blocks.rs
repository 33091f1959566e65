//! One finding, entry point or remark as Markdown.
//!
//! Invariant: no line starts with text from the repository, where it could open a block.

use super::inline::{code, prose};
use crate::report::model::{Finding, Report, Table};
use crate::report::outline::{Entry, Remark, roles};
use crate::report::{Sources, wording};
use crate::text::{count, head, one_line};

pub(super) struct Blocks<'a> {
    pub report: &'a Report,
    pub sources: &'a Sources<'a>,
    /// Of any list inside a block.
    pub most_items: usize,
}

impl Blocks<'_> {
    pub(super) fn finding(&self, finding: &Finding) -> String {
        let heading = format!("### {}: {} at {}", finding.severity.label(), finding.rule, place(finding));
        let detail = match &finding.table {
            Some(table) => self.table(table),
            None if finding.repeated_rows.is_empty() => self.tests(finding),
            None => self.repeated_rows(finding),
        };
        let (message, remedy) = (prose(&finding.message), prose(&finding.remedy));
        format!("{heading}\n\n**Found:** {message}\n\n{detail}**Fix:** {remedy}\n\n")
    }

    fn tests(&self, finding: &Finding) -> String {
        self.list(&roles(self.report, finding), "more test", |(role, test)| {
            format!("**{}** {} at {}", role.label(), code(&test.name), code(&test.location.to_string()))
        })
    }

    fn repeated_rows(&self, finding: &Finding) -> String {
        self.list(&finding.repeated_rows, "more row", |row| {
            let snippet = self.sources.snippet(self.report, &row.repeat).map(|text| format!(": {}", code(&text)));
            let (repeat, first) = (code(&row.repeat.to_string()), code(&row.first.to_string()));
            format!("{repeat} repeats {first}{}", snippet.unwrap_or_default())
        })
    }

    fn table(&self, table: &Table) -> String {
        let (rows, omitted) = head(&table.rows, self.most_items);
        let cells = |cells: &[String]| cells.iter().map(|cell| format!(" {} |", code(cell))).collect::<String>();
        let mut text =
            format!("| Test | At |{}\n|---|---|{}\n", cells(&table.columns), "---|".repeat(table.columns.len()));
        for row in rows {
            let test = self.report.test(&row.test);
            text += &format!("| {} | {} |{}\n", code(&test.name), code(&test.location.to_string()), cells(&row.cells));
        }
        if omitted > 0 {
            text += &format!("| … and {} | |\n", count(omitted, "more row"));
        }
        text + "\n"
    }

    pub(super) fn entry_point(&self, entry: &Entry) -> String {
        let point = entry.point;
        let signature = one_line(&point.signature);
        let title = if signature.contains(&point.name) || signature.is_empty() {
            code(if signature.is_empty() { &point.name } else { &signature })
        } else {
            format!("{}: {}", code(&point.name), code(&signature))
        };
        let mut text = format!("### {} — {title}\n\n", code(&point.location.to_string()));
        text += "| Axis | Result | Evidence |\n|---|---|---|\n";
        for axis in point.axes() {
            text += &format!("| {} | {} | {} |\n", axis.name, axis.result.label(), prose(axis.evidence));
        }
        text += &format!("\n**Verdict: {}**\n\n", point.verdict.label());
        text += &self.list(&point.to_add, "more case", |case| format!("Add: {}", prose(case)));
        text + &self.list(&entry.findings, "more finding", |finding| {
            let headline = format!("**{}** {} at {}", finding.severity.label(), finding.rule, place(finding));
            // The table already gives the evidence of a SHALLOW axis.
            if finding.verdict == "shallow" { headline } else { format!("{headline}: {}", prose(&finding.message)) }
        })
    }

    fn list<T>(&self, items: &[T], noun: &str, describe: impl Fn(&T) -> String) -> String {
        let (shown, omitted) = head(items, self.most_items);
        let mut text: String = shown.iter().map(|item| format!("- {}\n", describe(item))).collect();
        if omitted > 0 {
            text += &format!("- … and {}\n", count(omitted, noun));
        }
        if text.is_empty() { text } else { text + "\n" }
    }
}

pub(super) fn settled(finding: &Finding) -> String {
    format!("- {} at {} ({})\n", finding.rule, place(finding), prose(&wording::standing(finding)))
}

pub(super) fn remark(remark: &Remark) -> String {
    let place = if remark.file.trim().is_empty() { "The run".to_owned() } else { code(&remark.place()) };
    if remark.text.is_empty() { format!("- {place}\n") } else { format!("- {place}: {}\n", prose(&remark.text)) }
}

fn place(finding: &Finding) -> String {
    code(&finding.location.to_string())
}
