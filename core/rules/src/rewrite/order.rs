//! Where a runner orders tests by name, a new name moves a test. That is safe only if no state
//! carries over from one test to the next.

use testaudit_analysis::calls::{Horizon, Moment, Reachable, Registrations};
use testaudit_analysis::comparison::explain;
use testaudit_analysis::effects::{self, Access, Action, Effects, Flow, Root};
use testaudit_ir::Node;
use testaudit_ir::link::Link;

use super::{Attempt, Merge, require};

impl<'w> Merge<'_, 'w> {
    /// Refuses tests that may be steps in a sequence.
    pub fn require_any_order(&self) -> Attempt<()> {
        let link = self.file.link;
        let is_numbered = |name: &str| {
            let rest = name.trim_start_matches("test").trim_start_matches('_');
            rest.starts_with(|letter: char| letter.is_ascii_digit())
        };
        let mut names = self.rows.iter().filter_map(|row| row.run.declaration.name());
        require(!names.any(is_numbered), "their names are numbered, and a new name would change when they run")?;
        let shared = explain::account(link, &self.file.runs, self.run).shared_state;
        let kept = || self.run.hooks().chain([self.function]).find_map(|code| lasting_change(link, code));
        match shared.or_else(kept) {
            Some(state) => Err(format!("a new name would change when they run, and they share state: {state}")),
            None => Ok(()),
        }
    }
}

/// Something that outlives a test, and that `code` may change by any function that it reaches.
fn lasting_change<'w>(link: &Link<'w>, code: Node<'w>) -> Option<String> {
    let reachable =
        Reachable::from(link, &[(code, Moment::Now)], &Registrations::of(link, &[code.module()]), Horizon::NONE);
    let mut all = reachable.at(Moment::Now).map(|code| Flow::of(link, code).effects(link));
    let lasts = |access: &&Access| match access.path.root {
        Root::Variable(variable) => link.node(variable).is_some_and(effects::outlives_calls),
        Root::Resource(_) | Root::Library(_) => true,
        _ => false,
    };
    let unread = || "code that is too large to read".to_owned();
    let changed = |effects: Effects| {
        let change = effects.accesses().filter(|access| access.action != Action::Read).find(lasts);
        change.map(|access| access.description(link)).or_else(|| effects.is_partial.then(unread))
    };
    all.find_map(changed).or_else(|| reachable.is_partial.then(unread))
}
