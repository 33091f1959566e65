//! What a test's title and comments say that it is for. They may lower a finding, and never raise one.

use super::footprint::Subject;

const DENIALS: &[&str] = &["not", "no", "never", "without", "t", "doesnt", "dont", "wont", "cannot", "nothing"];
/// By their start.
const FAILURES: &[&str] = &[
    "rais",
    "throw",
    "crash",
    "panic",
    "fail",
    "error",
    "exception",
    "blow",
    "hang",
    "deadlock",
    "reject",
    "break",
    "explode",
    "npe",
];
/// Words that say it alone.
const TOLERANCES: &[&str] =
    &["smoke", "noop", "graceful", "safe", "succeed", "tolerat", "surviv", "silent", "swallow", "suppress"];
/// Whole words that say that an input must be let through.
const ACCEPTANCES: &[&str] = &["accepted", "accepts", "allowed", "allows", "ok", "pass", "passes", "passing", "valid"];
/// The words that may stand between a denial and the failure.
const GAP: usize = 3;

/// Whether its title or a comment says that the test passes by not failing.
pub(super) fn says_it_must_not_fail(subject: &Subject<'_, '_>) -> bool {
    let declaration = subject.run.declaration;
    let text = subject.layout.link.text(declaration.path()).unwrap_or_default();
    let (before, span) = (text.get(..declaration.span().start as usize).unwrap_or_default(), declaration.span());
    let above = before
        .lines()
        .rev()
        .map(str::trim)
        .skip_while(|line| line.is_empty())
        .take_while(|it| it.starts_with(['/', '#', '*']));
    let comments = text.get(span.range()).unwrap_or_default().lines().chain(above).filter_map(comment);
    let docs = subject.function.all(testaudit_ir::Role::Doc).map(testaudit_ir::Node::text);
    let title = &*subject.run.title;
    words(title).any(|word| ACCEPTANCES.contains(&&*word))
        || [title].into_iter().chain(comments).chain(docs).any(denies_a_failure)
}

fn comment(line: &str) -> Option<&str> {
    let starts = ["//", "/*", "# ", "-- "].into_iter().filter_map(|mark| line.find(mark));
    starts.min().map(|start| &line[start..]).or(line.trim_start().starts_with('*').then_some(line))
}

fn denies_a_failure(text: &str) -> bool {
    let words: Vec<_> = words(text).collect();
    let starts_with = |word: &String, starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
    words.iter().enumerate().any(|(position, word)| {
        let mut following = words[position + 1..].iter().take(GAP + 1);
        starts_with(word, TOLERANCES)
            || word == "no" && following.clone().next().is_some_and(|next| next == "op")
            || DENIALS.contains(&&**word) && following.any(|word| starts_with(word, FAILURES))
    })
}

/// The words of a sentence or an identifier, in lower case.
pub(super) fn words(text: &str) -> impl Iterator<Item = String> {
    let mut spaced = String::with_capacity(text.len());
    for (previous, letter) in [' '].into_iter().chain(text.chars()).zip(text.chars()) {
        spaced.extend((previous.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.extend(if letter.is_alphabetic() { letter } else { ' ' }.to_lowercase());
    }
    spaced.split_whitespace().map(str::to_owned).collect::<Vec<_>>().into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_denied_failure_is_found_in_any_spelling() {
        for text in [
            "test_empty_does_not_raise",
            "TestClose_NoPanic",
            "doesn't throw",
            "# runs without any errors",
            "is a no-op",
        ] {
            assert!(denies_a_failure(text), "{text}");
        }
        for text in ["TestMinutes_TooHeavy", "raises an error", "does not send the mail", "notifies on failure"] {
            assert!(!denies_a_failure(text), "{text}");
        }
    }
}
