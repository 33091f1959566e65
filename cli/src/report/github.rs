//! GitHub Actions annotations: workflow commands, one a line.

use std::io::{self, Write};

use super::model::{Finding, Report, Severity};
use super::{outline, wording};
use crate::text::{count, head, plain, shorten};

/// GitHub drops a step's further annotations of a level in silence.
const MOST_A_LEVEL: usize = 10;

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let unread = outline::unread(report);
    let mut omitted_in_all = 0;
    for (severity, level) in [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Info, "notice")] {
        let findings: Vec<_> =
            report.findings.iter().filter(|finding| finding.is_open() && finding.severity == severity).collect();
        // One warning is kept for an incomplete run, and one notice for the count of what is left out.
        let kept = match severity {
            Severity::Error => 0,
            Severity::Warning => usize::from(!unread.is_empty()),
            Severity::Info => 1,
        };
        let (shown, omitted) = head(&findings, MOST_A_LEVEL - kept);
        omitted_in_all += omitted;
        for finding in shown {
            annotate(report, finding, level, out)?;
        }
    }
    if !unread.is_empty() {
        let (shown, omitted) = head(&unread, 10);
        let mut lines: Vec<_> = shown.iter().map(|remark| format!("{}: {}", remark.place(), remark.text)).collect();
        lines.extend((omitted > 0).then(|| format!("and {}", count(omitted, "other"))));
        writeln!(out, "::warning title=testaudit could not read everything::{}", message(&lines))?;
    }
    if omitted_in_all > 0 {
        let omitted = count(omitted_in_all, "more finding");
        writeln!(out, "::notice title=testaudit::{omitted} did not fit in GitHub's limit on annotations.")?;
    }
    Ok(())
}

fn annotate(report: &Report, finding: &Finding, level: &str, out: &mut impl Write) -> io::Result<()> {
    let (file, line) = (property(&finding.location.file), finding.location.line);
    let title = property(&format!("testaudit {}", finding.rule));
    let message = message(&wording::annotation(report, finding));
    writeln!(out, "::{level} file={file},line={line},endLine={line},title={title}::{message}")
}

fn message(lines: &[String]) -> String {
    lines.iter().map(|line| plain(&shorten(line, 1000)).replace('%', "%25")).collect::<Vec<_>>().join("%0A")
}

/// The runner decodes these, so a path with a line break in it still names its file.
fn property(text: &str) -> String {
    let encoded = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    plain(&encoded.replace(':', "%3A").replace(',', "%2C"))
}
