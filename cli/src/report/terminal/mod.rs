//! The report for a person at a terminal: the worst first, a long tail counted, the summary last.

mod printer;

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

pub(super) use self::printer::Color;
use self::printer::Printer;
use testaudit_ir::Diagnostic;

use super::model::{Finding, Outcome, Report, Severity, Table};
use super::outline::{Entry, Outline, Remarks, Role, roles};
use super::{Gate, Sources, wording};
use crate::text::{count, head, number, one_line, shorten, shorten_middle};

const MOST_FINDINGS: usize = 25;
const MOST_ENTRY_POINTS: usize = 40;
/// Of any list: a finding's tests, a table's rows, the files that could not be read.
const MOST_ITEMS: usize = 8;
/// Of those whose tests were not read.
const MOST_FOLDERS: usize = 40;
const MOST_COLUMNS: usize = 5;
/// Shared among the cells of a proposed table's row.
const CELLS_CHARACTERS: usize = 64;

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const HEADING: Style = BOLD.underline();
const PLACE: Style = AnsiColor::Cyan.on_default();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();
const BLUE: Style = AnsiColor::Blue.on_default().bold();

pub(super) fn write(report: &Report, sources: &Sources, color: Color, out: &mut dyn Write) -> io::Result<()> {
    let outline = Outline::of(report);
    let mut page = Page { report, sources, printer: Printer { out, color }, has_tail: false };
    outline.findings.iter().try_for_each(|(heading, findings)| page.findings(heading, findings))?;
    page.entry_points(&outline.entries)?;
    page.settled(&outline.settled)?;
    for list in outline.remarks() {
        page.remarks(&list)?;
    }
    page.summary()
}

struct Page<'a> {
    report: &'a Report,
    sources: &'a Sources<'a>,
    printer: Printer<'a>,
    /// Whether anything was counted and not printed.
    has_tail: bool,
}

impl Page<'_> {
    fn findings(&mut self, heading: &str, findings: &[&Finding]) -> io::Result<()> {
        if findings.is_empty() {
            return Ok(());
        }
        self.printer.line(&[(HEADING, heading)])?;
        self.printer.blank()?;
        let (shown, omitted) = head(findings, MOST_FINDINGS);
        for finding in shown {
            self.finding(finding)?;
        }
        let rules = findings[shown.len()..].iter().map(|finding| (finding.severity, finding.rule));
        self.section_tail(omitted, "more finding", &wording::breakdown(rules))
    }

    fn finding(&mut self, finding: &Finding) -> io::Result<()> {
        self.headline("", finding)?;
        self.printer.paragraph(&[(PLAIN, "  ")], (PLAIN, &finding.message))?;
        match &finding.table {
            Some(table) => self.table(table)?,
            None if finding.repeated_rows.is_empty() => self.tests(finding)?,
            None => self.repeated_rows(finding)?,
        }
        self.printer.paragraph(&[(BOLD, "  fix: ")], (PLAIN, &finding.remedy))?;
        self.printer.blank()
    }

    fn headline(&mut self, indentation: &str, finding: &Finding) -> io::Result<()> {
        let label = format!("{indentation}{}[{}]", finding.severity.label(), finding.rule);
        let place = finding.location.to_string();
        self.printer.line(&[(severity_style(finding.severity), &label), (PLAIN, " "), (PLACE, &place)])
    }

    fn tests(&mut self, finding: &Finding) -> io::Result<()> {
        let roles = roles(self.report, finding);
        let (shown, omitted) = head(&roles, MOST_ITEMS);
        let rows = shown.iter().map(|(role, test)| {
            let style = match role {
                Role::Repair => YELLOW,
                Role::Keep => GREEN,
                Role::Delete => RED,
                Role::Merge | Role::See => BOLD,
            };
            let title = shorten(&test.name, 100);
            vec![(style, format!("  {}", role.label())), (PLACE, test.location.to_string()), (PLAIN, title)]
        });
        self.printer.grid(&rows.collect::<Vec<_>>())?;
        self.list_tail(omitted, "more test")
    }

    fn repeated_rows(&mut self, finding: &Finding) -> io::Result<()> {
        let (shown, omitted) = head(&finding.repeated_rows, MOST_ITEMS);
        let rows = shown.iter().map(|row| {
            let first = if row.first.file == row.repeat.file {
                format!("line {}", row.first.line)
            } else {
                row.first.to_string()
            };
            let code = self.sources.snippet(self.report, &row.repeat).unwrap_or_default();
            vec![(PLACE, format!("  {}", row.repeat)), (PLAIN, format!("repeats {first}")), (DIM, code)]
        });
        self.printer.grid(&rows.collect::<Vec<_>>())?;
        self.list_tail(omitted, "more row")
    }

    fn table(&mut self, table: &Table) -> io::Result<()> {
        let (shown, omitted) = head(&table.rows, MOST_ITEMS);
        let cell_characters = (CELLS_CHARACTERS / table.columns.len().clamp(1, MOST_COLUMNS)).max(24);
        let line = |style, place: String, cells: &[String], title: &str| {
            let (cells, omitted) = head(cells, MOST_COLUMNS);
            let mut line = vec![(if style == PLAIN { PLACE } else { style }, format!("  {place}"))];
            line.extend(cells.iter().map(|cell| (style, shorten_middle(cell, cell_characters))));
            line.extend((omitted > 0).then(|| (DIM, "…".to_owned())));
            line.push((style, shorten_middle(title, 60)));
            line
        };
        let tests = || table.rows.iter().map(|row| self.report.test(&row.test));
        let in_one_file = tests().zip(tests().skip(1)).all(|(left, right)| left.location.file == right.location.file);
        let mut rows = vec![line(BOLD, if in_one_file { "line" } else { "at" }.to_owned(), &table.columns, "test")];
        for (row, test) in shown.iter().zip(tests()) {
            let place = if in_one_file { test.location.line.to_string() } else { test.location.to_string() };
            rows.push(line(PLAIN, place, &row.cells, &test.name));
        }
        self.printer.grid(&rows)?;
        self.list_tail(omitted, "more row")
    }

    fn entry_points(&mut self, entries: &[Entry]) -> io::Result<()> {
        let entries: Vec<_> = entries.iter().filter(|entry| !entry.is_settled()).collect();
        if entries.is_empty() {
            return Ok(());
        }
        let legend = "  EP: input classes, BVA: boundary values, NEG: error paths";
        self.printer.line(&[(HEADING, "Input-domain coverage"), (DIM, legend)])?;
        self.printer.blank()?;
        let (shown, omitted) = head(&entries, MOST_ENTRY_POINTS);
        for entry in shown {
            self.entry_point(entry)?;
        }
        let verdicts = entries[shown.len()..].iter().map(|entry| (entry.point.verdict, entry.point.verdict.label()));
        self.section_tail(omitted, "more entry point", &wording::breakdown(verdicts))
    }

    fn entry_point(&mut self, entry: &Entry) -> io::Result<()> {
        let point = entry.point;
        let verdict = (outcome_style(point.verdict), point.verdict.label());
        let place = point.location.to_string();
        self.printer.line(&[verdict, (PLAIN, " "), (BOLD, &point.name), (PLAIN, " "), (PLACE, &place)])?;
        self.printer.line(&[(PLAIN, "  "), (DIM, &shorten(&one_line(&point.signature), 108))])?;
        for axis in point.axes() {
            let (name, result) = (format!("    {:<5}", axis.name), format!("{:<9}", axis.result.label()));
            self.printer.paragraph(&[(BOLD, &name), (outcome_style(axis.result), &result)], (PLAIN, axis.evidence))?;
        }
        let (findings, omitted) = head(&entry.findings, MOST_ITEMS);
        for finding in findings {
            self.headline("  ", finding)?;
            // The table already gives the evidence of a SHALLOW axis.
            if finding.verdict != "shallow" {
                self.printer.paragraph(&[(PLAIN, "    ")], (PLAIN, &finding.message))?;
            }
        }
        self.list_tail(omitted, "more finding")?;
        let (cases, omitted) = head(&point.to_add, MOST_ITEMS);
        for case in cases {
            self.printer.paragraph(&[(BOLD, "  add: ")], (PLAIN, case))?;
        }
        self.list_tail(omitted, "more case")?;
        self.printer.blank()
    }

    fn settled(&mut self, findings: &[&Finding]) -> io::Result<()> {
        let rows = findings.iter().take(MOST_ITEMS).map(|finding| {
            let standing = shorten(&wording::standing(finding), 80);
            vec![(PLACE, finding.location.to_string()), (PLAIN, finding.rule.to_owned()), (DIM, standing)]
        });
        if !findings.is_empty() {
            self.list_heading("Known findings, which do not gate", findings.len())?;
            self.printer.grid(&rows.collect::<Vec<_>>())?;
            self.list_tail(findings.len().saturating_sub(MOST_ITEMS), "more finding")?;
            self.printer.blank()?;
        }
        Ok(())
    }

    fn remarks(&mut self, list: &Remarks) -> io::Result<()> {
        self.list_heading(list.heading, list.remarks.len())?;
        let is_of_folders = list.remarks.iter().all(|remark| remark.code == Diagnostic::UNREAD_TESTS);
        let (shown, omitted) = head(list.remarks, if is_of_folders { MOST_FOLDERS } else { MOST_ITEMS });
        let rows = shown.iter().map(|remark| vec![(PLACE, remark.place()), (PLAIN, shorten(&remark.text, 300))]);
        self.printer.grid(&rows.collect::<Vec<_>>())?;
        self.list_tail(omitted, "other")?;
        self.printer.blank()
    }

    fn summary(&mut self) -> io::Result<()> {
        if self.has_tail {
            self.printer.line(&[(DIM, "To see the rest, name a folder, or add --output html=audit.html.")])?;
            self.printer.blank()?;
        }
        for (label, total) in wording::totals(self.report) {
            self.printer.paragraph(&[(BOLD, &format!("{label:<14}"))], (PLAIN, &total))?;
        }
        let style = match self.report.gate {
            Gate::Failed => RED,
            Gate::Passed if self.report.read_everything() => GREEN,
            Gate::Passed | Gate::Incomplete => YELLOW,
        };
        self.printer.line(&[(style, &wording::verdict(self.report))])
    }

    fn list_heading(&mut self, heading: &str, length: usize) -> io::Result<()> {
        self.printer.line(&[(HEADING, heading), (DIM, &format!(" ({})", number(length)))])
    }

    fn list_tail(&mut self, omitted: usize, noun: &str) -> io::Result<()> {
        if omitted == 0 {
            return Ok(());
        }
        self.has_tail = true;
        self.printer.line(&[(DIM, &format!("    … and {}", count(omitted, noun)))])
    }

    fn section_tail(&mut self, omitted: usize, noun: &str, breakdown: &str) -> io::Result<()> {
        if omitted == 0 {
            return Ok(());
        }
        self.has_tail = true;
        self.printer.paragraph(&[(BOLD, &format!("… and {}: ", count(omitted, noun)))], (PLAIN, breakdown))?;
        self.printer.blank()
    }
}

fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Info => BLUE,
    }
}

fn outcome_style(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Shallow => RED,
        Outcome::Unknown => YELLOW,
        Outcome::Pass => GREEN,
        Outcome::NotApplicable | Outcome::Exempt => DIM,
    }
}
