//! The failures that the checks on one call let it have.

use std::collections::BTreeSet;

use testaudit_ir::{Kind, Node};

use super::{Channel, Tolerated};
use crate::evaluate::{Assertion, Clue, FAILURE_STATUSES, Polarity, Trace};

pub(super) type Tolerance = BTreeSet<Tolerated>;

/// A shorter text is more often a key than a part of a message.
const SHORTEST_QUOTATION: usize = 8;

/// What the checks on one call say.
#[derive(Clone, Default)]
pub(super) struct Checks {
    clues: BTreeSet<Clue>,
    /// The texts and statuses in the checks that were not read as negative. One may still be that of a failure.
    mentions: BTreeSet<Clue>,
    polarity: Option<Polarity>,
    is_unclear: bool,
    expects_success: bool,
    /// A check names an exit, as on the mock that a test puts in its place.
    mentions_an_exit: bool,
    pub awaits_a_throw: bool,
}

pub(super) fn on_each_call(trace: &Trace<'_>) -> Vec<Checks> {
    let mut all = vec![Checks::default(); trace.calls.len()];
    for assertion in &trace.assertions {
        assertion.calls.iter().copied().chain(assertion.earlier.clone()).for_each(|call| all[call].add(assertion));
    }
    all
}

/// What the checks of a test expect, whichever calls they are on.
pub(super) fn of_the_test(trace: &Trace<'_>, of_calls: &[Checks]) -> Tolerance {
    let of_loose = |assertion: &Assertion<'_>| {
        let mut checks = Checks::default();
        checks.add(assertion);
        checks
    };
    let loose: Vec<_> = trace.assertions.iter().filter(|it| it.calls.is_empty()).map(of_loose).collect();
    let checked = of_calls.iter().chain(&loose).filter(|it| it.is_checked());
    // A check on the exit itself only repeats what the check on its message says.
    let says_which = checked.clone().any(|it| !it.clues.is_empty());
    let only_repeats = |it: &&Checks| says_which && it.mentions_an_exit && it.clues.is_empty();
    checked.filter(|it| !only_repeats(it)).flat_map(Checks::allow_behind_a_framework).collect()
}

impl Checks {
    pub fn is_checked(&self) -> bool {
        self.polarity.is_some()
    }

    fn add(&mut self, assertion: &Assertion<'_>) {
        // Where it is only unclear which call has failed, the failure itself is still known.
        let polarity = if assertion.polarity == Polarity::Unclear && !assertion.earlier.is_empty() {
            Polarity::Negative
        } else {
            assertion.polarity
        };
        self.polarity = self.polarity.max(Some(polarity));
        self.is_unclear |= polarity == Polarity::Unclear;
        self.expects_success |= assertion.expects_success;
        self.awaits_a_throw |= assertion.awaits_a_throw();
        self.mentions_an_exit |=
            assertion.node.subtree().any(|it| it.name().is_some_and(|name| name.to_lowercase().contains("exit")));
        match polarity {
            Polarity::Negative => self.clues.extend(assertion.clues.iter().cloned()),
            _ if self.expects_success => {}
            _ => self.mentions.extend(assertion.node.subtree().filter_map(mention)),
        }
    }

    /// What is allowed of a route or command, whose framework turns a throw into a result.
    pub fn allow_behind_a_framework(&self) -> Tolerance {
        match self.polarity {
            _ if self.is_unclear => [Tolerated::default()].into(),

            Some(Polarity::Negative) => [expected(&self.clues)].into(),
            _ if self.expects_success => Tolerance::new(),
            _ if self.mentions_an_exit => [Tolerated::on(Channel::Reported)].into(),
            _ => {
                let Tolerated { messages, statuses, .. } = expected(&self.mentions);
                let quoted = Tolerated { messages, must_fit: true, ..Tolerated::default() };
                let by_status = Tolerated { statuses, ..Tolerated::default() };
                [quoted, by_status].into_iter().filter(|it| it.messages.len() + it.statuses.len() > 0).collect()
            }
        }
    }

    /// What is allowed of a function that the test calls itself. A throw fails the test unless it waits for one.
    pub fn allow_directly(&self) -> Tolerance {
        let allowed = self.allow_behind_a_framework().into_iter();
        if self.awaits_a_throw {
            return allowed.collect();
        }
        let on_each_channel = |it: Tolerated| {
            [Channel::Returned, Channel::Reported].map(|channel| Tolerated { channel: Some(channel), ..it.clone() })
        };
        let is_ignored = self.polarity == Some(Polarity::Positive) && !self.expects_success;
        allowed.flat_map(on_each_channel).chain(is_ignored.then(|| Tolerated::on(Channel::Returned))).collect()
    }
}

fn mention(part: Node<'_>) -> Option<Clue> {
    match part.kind() {
        Kind::Text if part.text().len() >= SHORTEST_QUOTATION => Some(Clue::Message(part.text().to_lowercase())),
        Kind::Integer => {
            part.text().parse().ok().filter(|status| FAILURE_STATUSES.contains(&i128::from(*status))).map(Clue::Status)
        }
        _ => None,
    }
}

/// What is allowed of a call that no check is on. A status or an exit is taken to show in one of the test's other checks.
pub(super) fn unchecked(of_the_test: &Tolerance) -> Tolerance {
    let reported = of_the_test.iter().map(|it| Tolerated { channel: Some(Channel::Reported), ..it.clone() });
    reported.chain([Tolerated::on(Channel::Returned)]).collect()
}

pub(super) fn thrown(clues: &[Clue]) -> Tolerated {
    Tolerated { channel: Some(Channel::Thrown), ..expected(clues) }
}

fn expected<'c>(clues: impl IntoIterator<Item = &'c Clue>) -> Tolerated {
    let mut tolerated = Tolerated::default();
    let clues: BTreeSet<_> = clues.into_iter().collect();
    let is_narrowed = clues.iter().any(|clue| matches!(clue, Clue::Type(..)));
    for clue in clues {
        match clue {
            // Beside the root of all errors, the narrower type may be that of a cause.
            Clue::AnyType => tolerated.takes_wrappers = is_narrowed,
            Clue::Type(name, is_own) => tolerated.types.push((name.clone(), *is_own)),
            Clue::Message(text) => tolerated.messages.push(text.clone()),
            Clue::Status(status) => tolerated.statuses.push(*status),
        }
    }
    tolerated
}
