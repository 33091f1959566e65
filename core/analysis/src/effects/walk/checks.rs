//! A framework's assertions and messages, which look at their operands and leave them as they are.

use testaudit_ir::meaning::{Assertion, Check, Meaning};
use testaudit_ir::{Kind, Node, Role};

use super::Walker;
use crate::effects::heap::{Paths, add};
use crate::effects::{Action, Escape, Step};

impl<'w> Walker<'_, 'w> {
    pub(super) fn is_check(&self, node: Node<'w>) -> bool {
        let is_known = |meaning: &Meaning<'w>| {
            matches!(meaning, Meaning::Assertion(_) | Meaning::Message(_) | Meaning::Skip(_) | Meaning::Subtest { .. })
        };
        self.is_test_code && self.link.meaning(node).as_deref().is_some_and(is_known)
    }

    pub(super) fn check(&mut self, node: Node<'w>) -> Paths {
        let meaning = self.link.meaning(node);
        let assertion =
            if let Some(Meaning::Assertion(assertion)) = meaning.as_deref() { Some(assertion) } else { None };
        let mut checked = Paths::new();
        self.chain(node, assertion, &mut checked);
        // Some checks give back their subject, or the error that they caught.
        checked
    }

    /// Walks the framework's own calls, and runs what they are given. `checked` gathers the subject.
    fn chain(&mut self, link: Node<'w>, assertion: Option<&Assertion<'w>>, checked: &mut Paths) {
        let operands =
            || assertion.into_iter().flat_map(|it| it.subject.iter().chain(&it.expected).chain(&it.arguments));
        for part in link.children().filter(|part| !matches!(part.role(), Role::Type | Role::Extra)) {
            let is_manager = link.is(Kind::With) && part.role() == Role::Initial || link.is(Kind::Assign);
            let is_link = is_manager
                || matches!(part.role(), Role::Callee | Role::Object)
                || operands().any(|it| part.contains(*it));
            match assertion {
                Some(assertion) if assertion.subject == Some(part) => *checked = self.subject(assertion, part),
                Some(assertion) if assertion.arguments.contains(&part) => {
                    let paths = self.value(part);
                    self.escape(&paths, Escape::Unknown, link);
                }
                _ if part.is(Kind::Function) => {
                    let mut passed = self.found.heap.step(checked, Step::ANY);
                    add(&mut passed, checked.iter().copied().chain(super::unknown()));
                    self.closure(part, |_| passed.clone());
                }
                _ if operands().any(|operand| *operand == part) || !is_link => drop(self.value(part)),
                // A helper of the repository may start the chain.
                _ if self.sites.get(part).is_some_and(|site| site.runs) => drop(self.value(part)),
                _ => self.chain(part, assertion, checked),
            }
        }
    }

    fn subject(&mut self, assertion: &Assertion<'w>, subject: Node<'w>) -> Paths {
        let paths = self.value(subject);
        match assertion.check {
            Check::Raises | Check::Effect | Check::LogsError => {
                if matches!(subject.kind(), Kind::Name | Kind::Member | Kind::Index) {
                    self.escape(&paths, Escape::Unknown, subject);
                }
                return Paths::new();
            }
            // Such a matcher may ask the subject anything.
            Check::Other | Check::IsError | Check::Empty => self.record_by_name(&paths, Action::Read, subject, true),
            _ => {}
        }
        paths
    }
}
