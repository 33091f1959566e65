//! Two tests: why they match, or the first place where they differ.

use anyhow::Result;
use testaudit_analysis::comparison::explain::{Account, Piece};

use super::page::{Page, location};
use super::test::why_not_compared;
use crate::failure::failure;

const LABELS: [&str; 2] = ["A", "B"];

pub(super) fn write(page: &mut Page<'_>, first: usize, second: usize) -> Result<()> {
    if first == second {
        return Err(failure(format!("both places are in {}", page.name(first)), "name two different tests"));
    }
    let (verdicts, tests) = (page.verdicts, [first, second]);
    let accounts = tests.map(|test| page.accounts(test));
    let mut are_compared = true;
    for ((label, test), accounts) in LABELS.into_iter().zip(tests).zip(&accounts) {
        page.line(0, format!("{label}: {}", page.name(test)));
        if let Some(reason) = why_not_compared(page, test, accounts) {
            page.line(1, reason);
            are_compared = false;
        }
    }
    let [a, b] = tests.map(|test| &verdicts.tests[test]);
    if a.project != b.project || page.frontend_name(first) != page.frontend_name(second) {
        page.heading("They belong to different projects, and tests compare only within one.");
    } else if are_compared {
        compare(page, &accounts[0], &accounts[1]);
    }
    let holds_both = |held: &[usize]| tests.iter().all(|test| held.contains(test));
    let findings: Vec<_> = verdicts
        .findings
        .iter()
        .filter(|finding| finding.entry_point.is_none() && holds_both(&finding.tests))
        .collect();
    page.heading(if findings.is_empty() { "No finding holds both." } else { "Findings" });
    findings.into_iter().for_each(|finding| page.finding(finding));
    Ok(())
}

fn compare(page: &mut Page<'_>, first: &[(String, Account)], second: &[(String, Account)]) {
    let (Some((_, a)), Some((_, b))) = (first.first(), second.first()) else { return };
    match (0..a.body.len().max(b.body.len())).find(|&position| hash_at(&a.body, position) != hash_at(&b.body, position))
    {
        None => page
            .heading("The bodies are the same, apart from titles, comments, layout, messages and the names of locals."),
        Some(position) => {
            page.heading("The bodies first differ here:");
            LABELS
                .into_iter()
                .zip([a, b])
                .for_each(|(label, account)| write_token(page, label, account.body.get(position)));
        }
    }
    let hashes = |account: &Account| account.context.iter().map(|piece| piece.hash).collect::<Vec<_>>();
    let unmatched = |own: &'_ [(String, Account)], other: &[(String, Account)]| {
        own.iter().position(|(_, account)| !other.iter().any(|(_, rival)| hashes(account) == hashes(rival)))
    };
    match (unmatched(first, second), unmatched(second, first)) {
        _ if first.len() != second.len() => {
            page.heading(format!("The contexts differ: A runs in {} of them and B in {}.", first.len(), second.len()))
        }
        (None, None) => {
            page.heading(if a.context.is_empty() {
                "Neither has any context."
            } else {
                "The contexts are the same. To list one, explain either test alone."
            });
        }
        (left, right) => write_contexts(page, [&first[left.unwrap_or(0)].1, &second[right.unwrap_or(0)].1]),
    }
}

fn hash_at(pieces: &[Piece], position: usize) -> Option<u64> {
    pieces.get(position).map(|piece| piece.hash)
}

fn write_token(page: &mut Page<'_>, label: &str, token: Option<&Piece>) {
    let Some((token, place)) = token.and_then(|token| Some((token, token.place.as_ref()?))) else {
        return page.line(1, format!("{label}: the body ends"));
    };
    page.line(1, format!("{label}: `{}` ({}), at {}", page.excerpt(place), token.description, location(place)));
    page.line(3, page.source_line(place));
}

fn write_contexts(page: &mut Page<'_>, accounts: [&Account; 2]) {
    page.heading("The contexts differ:");
    let only_in = |side: usize| {
        let is_shared = |piece: &&Piece| accounts[1 - side].context.iter().any(|other| other.hash == piece.hash);
        accounts[side].context.iter().filter(|piece| !is_shared(piece)).collect::<Vec<_>>()
    };
    let differences = [only_in(0), only_in(1)];
    for (label, pieces) in LABELS.into_iter().zip(&differences) {
        pieces.iter().for_each(|piece| page.piece(1, &format!("only {label}: "), piece));
    }
    if differences.iter().all(Vec::is_empty) {
        let position =
            accounts[0].context.iter().zip(&accounts[1].context).take_while(|(a, b)| a.hash == b.hash).count();
        page.line(1, "They have the same parts in another order or number, from here on:");
        for (label, piece) in LABELS
            .into_iter()
            .zip(accounts)
            .filter_map(|(label, account)| Some((label, account.context.get(position)?)))
        {
            page.piece(1, &format!("{label}: "), piece);
        }
    }
}
