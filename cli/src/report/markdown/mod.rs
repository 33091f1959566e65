//! The report as Markdown: the verdict first, the details folded, and all within a size limit.

mod blocks;
mod inline;

use std::io::{self, Write};

use self::blocks::Blocks;
use super::outline::Outline;
use super::{Report, Sources, wording};
use crate::text::{count, number};

/// GitHub refuses a comment of more than 65,536 characters. This leaves a bot room to add a link.
pub(super) const COMMENT_BYTES: usize = 64_000;

/// Lets a bot find its earlier comment and update it.
const MARKER: &str = "<!-- testaudit-report -->";

/// Room for each fold's own lines and its count of what is left out.
const FOLD_BYTES: usize = 400;

/// A longer list of what was not read would push the findings out of sight.
const MOST_UNFOLDED: usize = 10;

struct Fold<'a> {
    title: &'static str,
    length: usize,
    is_open: bool,
    blocks: Box<dyn Iterator<Item = String> + 'a>,
}

impl<'a> Fold<'a> {
    fn new<T>(title: &'static str, items: &'a [T], block: impl Fn(&'a T) -> String + 'a) -> Fold<'a> {
        Fold { title, length: items.len(), is_open: false, blocks: Box::new(items.iter().map(block)) }
    }

    /// Takes blocks in order until one does not fit.
    fn render(self, room: usize) -> String {
        let open = if self.is_open { " open" } else { "" };
        let mut text = format!("<details{open}>\n<summary>{} ({})</summary>\n\n", self.title, number(self.length));
        let mut omitted = self.length;
        for block in self.blocks {
            if text.len() + block.len() + FOLD_BYTES > room {
                break;
            }
            text += &block;
            omitted -= 1;
        }
        if omitted > 0 {
            text += &format!("\n… and {} that `--format markdown-full` shows.\n", count(omitted, "other"));
        }
        text.truncate(text.trim_end().len());
        text + "\n\n</details>\n\n"
    }
}

pub(super) fn write(report: &Report, sources: &Sources, limit: usize, out: &mut impl Write) -> io::Result<()> {
    let mut text = format!("{MARKER}\n## testaudit — {}\n\n", wording::verdict(report));
    for (label, total) in wording::totals(report) {
        text += &format!("- **{label}:** {}\n", inline::prose(&total));
    }
    text.push('\n');

    let outline = Outline::of(report);
    let blocks = Blocks { report, sources, most_items: if limit == usize::MAX { limit } else { 10 } };
    let of_findings = outline
        .findings
        .iter()
        .map(|(heading, findings)| Fold::new(heading, findings, |finding| blocks.finding(finding)));
    let mut folds: Vec<_> = of_findings.collect();
    folds.push(Fold::new("Input-domain coverage", &outline.entries, |entry| blocks.entry_point(entry)));
    let main_folds = folds.iter().filter(|fold| fold.length > 0).count();
    folds.push(Fold::new("Known findings, which do not gate", &outline.settled, |finding| blocks::settled(finding)));
    let (leading, closing): (Vec<_>, Vec<_>) = outline.remarks().partition(|list| list.qualifies_verdict);
    // What was not read qualifies the verdict, so it comes next to it and gets its room first.
    for list in leading {
        let fold = Fold::new(list.heading, list.remarks, blocks::remark);
        text += &Fold { is_open: fold.length <= MOST_UNFOLDED, ..fold }.render(limit / 6);
    }
    folds.extend(closing.into_iter().map(|list| Fold::new(list.heading, list.remarks, blocks::remark)));
    folds.retain(|fold| fold.length > 0);

    // The closing lists get a little room each. The audits share the rest, so none crowds out another.
    let closing: String = folds.drain(main_folds..).map(|fold| fold.render(limit / 20)).collect();
    for (position, fold) in folds.into_iter().enumerate() {
        text += &fold.render(limit.saturating_sub(text.len() + closing.len()) / (main_folds - position));
    }
    writeln!(out, "{}", (text + &closing).trim_end())
}
