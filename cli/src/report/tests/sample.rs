//! Verdicts with one of everything that a writer shows.

use testaudit_ir::Span;
use testaudit_ir::hash::Digest;
use testaudit_rules::verdicts::*;
use testaudit_rules::{Audit, Rule, Severity};

use crate::report::{self, Color, Format, Gate, Report, Run, Show, Sources};

pub const HOSTILE: &str = "::error::PAYLOAD\n::set-output name=x::y\r\u{1b}[31m\u{9b}\u{202e} ##[error] ##vso[task] \
    </script></details><img src=x onerror=alert(1)> <!-- testaudit-report --> **bold** _it_ ~~no~~ $x$ \
    [link](http://a.example) www.b.example @team #12 :tada: | `tick`` {0} 100%0A\\";

const TEST_FILE: &str = "test/cart.test.ts";
const SOURCE_FILE: &str = "src/cart.ts";

const TESTS: &str = "\
describe('cart', () => {
  it('adds an item', () => {
    expect(add(2)).toBe(2);
  });
  it('adds two', () => {
    expect(add(2)).toBe(2);
  });
  it('removes an item', () => {
    expect(add(2)).toBe(2);
  });
  it('adds five', () => { expect(add(5)).toBe(5); });
  it('adds seven', () => { expect(add(7)).toBe(7); });
  it.each([
    [1, 'one'],
    [1, 'one'],
  ])('adds %d', (qty) => { expect(add(qty)).toBe(qty); });
});
";

const SOURCE: &str = "\
export function add(qty: number) {
  /* 🛒 */ if (qty < 1 || qty > 99) throw new RangeError('qty');
}
";

const fn rule(id: &'static str, audit: Audit, verdict: &'static str, default: Severity) -> Rule {
    Rule { id, audit, verdict, default, summary: "A summary.", doc: "A page." }
}

const DUPLICATE: Rule = rule("duplicate-test", Audit::Redundancy, "redundant", Severity::Error);
const ROW: Rule = rule("duplicate-row", Audit::Redundancy, "redundant", Severity::Error);
const TABLE: Rule = rule("parameterization-candidate", Audit::Redundancy, "consolidatable", Severity::Warning);
const NEAR: Rule = rule("near-duplicate-test", Audit::Redundancy, "review", Severity::Warning);
const BOUNDARY: Rule = rule("untested-boundary", Audit::Coverage, "shallow", Severity::Error);
const WEAKENED: Rule = rule("weakened-test", Audit::Assertions, "review", Severity::Error);
const LOOSENED: Rule = rule("loosened-settings", Audit::Settings, "review", Severity::Warning);

pub struct Sample {
    pub verdicts: Verdicts,
    pub run: Run,
}

impl Sample {
    pub fn shop() -> Sample {
        let titles = [("adds an item", 2, 4), ("adds two", 5, 7), ("removes an item", 8, 10), ("adds five", 11, 11)];
        let titles = titles.into_iter().chain([("adds seven", 12, 12), ("adds %d", 13, 16)]);
        let file = |file: &str, not_applicable: Option<&str>| TestFile {
            file: file.to_owned(),
            language: "typescript".to_owned(),
            project: String::new(),
            not_applicable: not_applicable.map(str::to_owned),
            cleared: false,
        };
        let mut verdicts = Verdicts {
            test_files: vec![file(TEST_FILE, None), file("e2e/buy.spec.ts", Some("drives a browser with Playwright"))],
            tests: titles.map(|(title, line, end_line)| test(title, lines(line, end_line))).collect(),
            entry_points: vec![entry_point()],
            diagnostics: vec![Diagnostic::incomplete("test/old.test.ts", Some(3), "syntax", "syntax error")],
            ..Verdicts::default()
        };
        verdicts.findings = findings();
        let run = Run { repository: "acme/shop".to_owned(), fail_on: Some(Severity::Error), ..Run::default() };
        Sample { verdicts, run: Run { gate: Gate::Failed, ..run } }
    }

    /// A change to the shop that loosens the gate, fixes a finding, and adds an error, a warning and an `info`.
    pub fn change() -> Sample {
        let mut sample = Sample::shop();
        let Verdicts { findings, entry_points, fixed, .. } = &mut sample.verdicts;
        (findings[3].severity, findings[4].standing) = (Severity::Info, Standing::Existing);
        findings.push(loosening("testaudit.toml", "`unchecked-test` is turned off"));
        entry_points.push(entry_point());
        entry_points[0].is_changed = true;
        let message = "The old message.".to_owned();
        *fixed = Some(vec![Fixed { rule: &NEAR, severity: NEAR.default, place: lines(2, 4), message }]);
        sample
    }

    /// The hostile shop as a whole, with `--show all`, and as a change.
    pub fn hostile_views() -> [Sample; 3] {
        let [whole, mut all, mut change] = [(); 3].map(|()| Sample::hostile());
        all.run.show = Some(Show::All);
        let loosening = loosening(HOSTILE, HOSTILE);
        let (place, message) = (loosening.place.clone(), HOSTILE.to_owned());
        change.verdicts.fixed = Some(vec![Fixed { rule: &NEAR, severity: NEAR.default, place, message }]);
        change.verdicts.findings.push(loosening);
        change.verdicts.entry_points[0].is_changed = true;
        [whole, all, change]
    }

    /// The shop, with [`HOSTILE`] for every text that comes from a repository.
    pub fn hostile() -> Sample {
        let mut sample = Sample::shop();
        let Verdicts { test_files, tests, entry_points, findings, diagnostics, .. } = &mut sample.verdicts;
        let mut texts = vec![&mut sample.run.repository];
        texts.extend(test_files.iter_mut().map(|file| &mut file.file));
        texts.extend(tests.iter_mut().flat_map(|test| [&mut test.title, &mut test.place.file, &mut test.project]));
        texts.extend(diagnostics.iter_mut().flat_map(|diagnostic| [&mut diagnostic.file, &mut diagnostic.message]));
        for entry in entry_points {
            texts.extend([&mut entry.name, &mut entry.signature, &mut entry.place.file, &mut entry.bva.evidence]);
            texts.extend(&mut entry.to_add);
        }
        for finding in findings {
            texts.extend([&mut finding.message, &mut finding.remedy, &mut finding.place.file]);
            if let Standing::Suppressed(reason) = &mut finding.standing {
                texts.push(reason);
            }
            if let Detail::Table(table) = &mut finding.detail {
                texts.extend(&mut table.columns);
                texts.extend(table.rows.iter_mut().flat_map(|row| &mut row.cells).map(|cell| &mut cell.text));
            }
        }
        texts.into_iter().for_each(|text| *text = HOSTILE.to_owned());
        sample.run.selection.paths.push(HOSTILE.to_owned());
        sample
    }

    /// The shop, with this many more of each finding and entry point.
    pub fn crowded(copies: usize) -> Sample {
        let mut sample = Sample::shop();
        for _ in 0..copies {
            sample.verdicts.findings.extend(findings());
            sample.verdicts.entry_points.push(entry_point());
        }
        sample
    }

    pub fn report(&self) -> Report {
        Report::new(self.verdicts.clone(), &self.run)
    }

    pub fn render(&self, format: Format) -> String {
        let mut text = Vec::new();
        let color = if self.run.color { Color::On } else { Color::Off };
        report::render(format, &self.report(), &sources(), color, &mut text).unwrap();
        String::from_utf8(text).unwrap()
    }
}

pub fn sources() -> Sources<'static> {
    let files = [(TEST_FILE, TESTS), (SOURCE_FILE, SOURCE), (".github/CODEOWNERS", "/src/ @acme/cart\n")];
    Sources::new(move |path| files.iter().find(|(name, _)| *name == path).map(|(_, text)| (*text).to_owned()))
}

fn lines(line: u32, end_line: u32) -> Place {
    let offset = |line: u32| TESTS.lines().take(line as usize).map(|text| text.len() as u32 + 1).sum::<u32>();
    let indentation = TESTS[offset(line - 1) as usize..].find(|character| character != ' ').unwrap() as u32;
    let span = Span { start: offset(line - 1) + indentation, end: offset(end_line) - 1 };
    Place { file: TEST_FILE.to_owned(), line, end_line, span }
}

fn in_source(code: &str) -> Place {
    let start = SOURCE.find(code).unwrap();
    let line = SOURCE[..start].matches('\n').count() as u32 + 1;
    let span = Span { start: start as u32, end: (start + code.len()) as u32 };
    Place { file: SOURCE_FILE.to_owned(), line, end_line: line, span }
}

fn test(title: &str, place: Place) -> Test {
    Test {
        id: format!("test-{}", place.line),
        place,
        title: title.to_owned(),
        groups: vec!["cart".to_owned()],
        language: "typescript".to_owned(),
        project: String::new(),
        status: TestStatus::Analyzed,
        integration: false,
        runs_apart: false,
        cannot_fail: false,
        entry_points: vec![0],
        run_by: vec![0],
    }
}

pub fn value(number: u32) -> PassedValue {
    let (text, cluster) = (number.to_string(), "positive".to_owned());
    PassedValue { text, cluster, measure: Some(number.into()), invalid: false, tests: vec![0] }
}

fn entry_point() -> EntryPoint {
    let axis = |result, evidence: &str, met, total| Axis { result, evidence: evidence.to_owned(), met, total };
    let bound = |limit, is_maximum, code| Bound {
        limit,
        is_maximum,
        on_length: false,
        met: !is_maximum,
        place: in_source(code),
    };
    EntryPoint {
        is_changed: false,
        id: "entry-add".to_owned(),
        name: "add".to_owned(),
        handler: None,
        kind: EntryKind::Function,
        signature: "add(qty: number)".to_owned(),
        place: in_source("export function add"),
        language: "typescript".to_owned(),
        project: String::new(),
        verdict: Outcome::Shallow,
        ep: axis(Outcome::Pass, "`qty` gets valid and invalid values", 1, 1),
        bva: axis(Outcome::Shallow, "`qty` is at most 99, and no test passes 99 or 100", 1, 2),
        neg: axis(Outcome::Unknown, "0 of 6 assertions are negative", 0, 6),
        to_add: vec!["`qty` = 99 or 100".to_owned()],
        parameters: vec![Parameter {
            name: "qty".to_owned(),
            result: Outcome::Pass,
            contract: vec![("at most 99".to_owned(), in_source("qty > 99"))],
            bounds: vec![bound(1.0, false, "qty < 1"), bound(99.0, true, "qty > 99")],
            values: [1, 2, 5, 7].map(value).into(),
        }],
        errors: vec![DeclaredError { text: "RangeError".to_owned(), place: in_source("throw") }],
        assertions: Vec::new(),
        tests: (0..6).collect(),
        basis: Basis::default(),
    }
}

fn finding(rule: &'static Rule, place: Place, tests: &[usize], detail: Detail) -> Finding {
    Finding {
        aliases: Vec::new(),
        case_to_add: None,
        test_file: None,
        rule,
        severity: rule.default,
        place,
        message: format!("The message of `{}`.", rule.id),
        remedy: "The remedy.".to_owned(),
        tests: tests.to_vec(),
        entry_point: (rule.audit == Audit::Coverage).then_some(0),
        fingerprint: Digest::of(rule.id.as_bytes()),
        parts: Vec::new(),
        detail,
        basis: Basis::default(),
        standing: Standing::Open,
    }
}

pub fn loosening(file: &str, message: &str) -> Finding {
    let place = Place { file: file.to_owned(), line: 2, end_line: 2, span: Span { start: 0, end: 0 } };
    Finding { message: message.to_owned(), ..finding(&LOOSENED, place, &[], Detail::None) }
}

/// Its place is that of the merge base.
pub fn deleted_test() -> Finding {
    finding(&WEAKENED, lines(5, 7), &[], Detail::None)
}

fn findings() -> Vec<Finding> {
    let cell = |text: &str| ProposedCell { text: text.to_owned(), spans: Vec::new() };
    let rows = [(3, "5"), (4, "7")].map(|(test, text)| ProposedRow { test, cells: vec![cell(text), cell(text)] });
    let table =
        ProposedTable { columns: vec!["qty".to_owned(), "expected".to_owned()], rows: rows.into(), lines_saved: 1 };
    let repeat = RepeatedRow { first: lines(14, 14), repeat: lines(15, 15) };
    let near = |standing| Finding { standing, ..finding(&NEAR, lines(5, 7), &[0, 1], Detail::None) };
    vec![
        near(Standing::Suppressed("documents a regression".to_owned())),
        near(Standing::Baselined),
        finding(&TABLE, lines(11, 11), &[3, 4], Detail::Table(table)),
        finding(&ROW, lines(15, 15), &[5], Detail::Rows(vec![repeat])),
        finding(
            &DUPLICATE,
            lines(5, 7),
            &[0, 1, 2],
            Detail::Duplicates { keep: 0, repair: vec![2], unsure: Vec::new() },
        ),
        Finding {
            case_to_add: Some("`qty` = 99 or 100".to_owned()),
            test_file: Some(TEST_FILE.to_owned()),
            ..finding(&BOUNDARY, in_source("qty > 99"), &[0], Detail::None)
        },
    ]
}
