//! The terminal and Markdown reports.

use pulldown_cmark::{Event, Options, Parser, Tag};
use testaudit_rules::verdicts::{Detail, Standing};

use super::sample::Sample;
use crate::report::Format;
use crate::schemas::assert_pinned;

#[test]
fn the_layouts_are_pinned() {
    assert_pinned("cli/src/report/tests/shop.txt", &Sample::shop().render(Format::Terminal));
    assert_pinned("cli/src/report/tests/shop.md", &Sample::shop().render(Format::Markdown));
}

#[test]
fn colour_adds_nothing_but_colour() {
    let mut sample = Sample::shop();
    sample.run.color = true;
    let coloured = sample.render(Format::Terminal);
    assert!(coloured.contains('\u{1b}'));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), Sample::shop().render(Format::Terminal));
}

#[test]
fn the_terminal_counts_a_long_tail() {
    let text = Sample::crowded(999).render(Format::Terminal);
    assert!(text.lines().count() < 600);
    assert!(text.contains("… and 2,975 more findings: 1,000 duplicate-row, 975 duplicate-test,"), "{text}");
    assert!(text.ends_with("Failed: 3,000 findings fail the gate, and some code could not be read\n"));
}

#[test]
fn a_baselined_gap_is_listed_without_its_table() {
    let mut sample = Sample::shop();
    sample.verdicts.findings.iter_mut().for_each(|finding| finding.standing = Standing::Baselined);
    let text = sample.render(Format::Terminal);
    assert!(text.contains("untested-boundary") && text.contains("none open; 6 baselined") && !text.contains("BVA"));
}

#[test]
fn only_a_proven_copy_is_marked_for_deletion() {
    let mut sample = Sample::shop();
    sample.verdicts.findings.truncate(1);
    sample.verdicts.findings[0].standing = Standing::Open;
    sample.verdicts.findings[0].detail = Detail::Duplicates { keep: 0, repair: Vec::new(), unsure: Vec::new() };
    let text = sample.render(Format::Terminal);
    assert!(text.contains("adds two") && !text.contains("delete"), "{text}");
}

#[test]
fn a_comment_fits_and_shows_both_audits() {
    let sample = Sample::crowded(600);
    let comment = sample.render(Format::Markdown);
    assert!((55_000..65_536).contains(&comment.len()), "{}", comment.len());
    assert!(comment.contains("duplicate-test") && comment.contains("| BVA | SHALLOW |"));
    assert_eq!(comment.matches("<details").count(), comment.matches("</details>").count());
    assert!(comment.contains("others that `--format markdown-full` shows"));
    assert_eq!(sample.render(Format::MarkdownFull).matches("| BVA | SHALLOW |").count(), 601);
}

#[test]
fn hostile_text_adds_no_markup_and_no_mention() {
    let markdown = Sample::hostile().render(Format::Markdown);
    let mut prose = String::new();
    let (mut cells, mut strong) = (0, 0);
    for event in Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Text(text) => prose += &text,
            Event::InlineHtml(tag) => assert!(["<code>", "</code>"].contains(&&*tag), "{tag}"),
            Event::Html(line) => assert!(!line.contains("PAYLOAD"), "{line}"),
            Event::Start(Tag::TableCell) => cells += 1,
            Event::Start(Tag::Strong) => strong += 1,
            Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::Emphasis | Tag::Strikethrough)
            | Event::InlineMath(_) => panic!("{event:?} came alive"),
            _ => {}
        }
    }
    // The sample has two tables of twelve cells. Its selection adds one bold label to the shop's.
    assert_eq!((cells, strong), (24, Sample::shop().render(Format::Markdown).matches("**").count() / 2 + 1));
    assert_eq!(markdown.matches("<!--").count(), 1);
    for live in ["@team", "#12", ":tada:", "http://", "www.b"] {
        assert!(!prose.contains(live), "{live}");
    }
    assert!(prose.replace('\u{2060}', "").contains("**bold** _it_ ~~no~~ $x$ [link](http://a.example)"));
}
