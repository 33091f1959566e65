//! Which columns of a table the tests use beyond titles and messages.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use testaudit_ir::suite::{Context, Rows, TestRun};
use testaudit_ir::{Kind, Node, Role};

use crate::comparison::read::is_message;
use crate::comparison::suite_index::SuiteIndex;

/// Aliases of a row that are followed, as in `row := row`.
const ALIASES: u32 = 3;

#[derive(Clone, PartialEq)]
pub(super) enum Usage<'w> {
    Whole,
    /// Only these fields of a record; none for a label.
    Fields(Vec<&'w str>),
    /// Each element of a list that is taken apart.
    Elements(Vec<Usage<'w>>),
}

impl Usage<'_> {
    pub fn is_label(&self) -> bool {
        matches!(self, Usage::Fields(fields) if fields.is_empty())
    }
}

pub(super) struct Columns<'r, 'w> {
    library: &'r SuiteIndex<'r, 'w>,
    runs: &'r [TestRun<'w>],
    context: OnceCell<ContextNodes<'w>>,
}

#[derive(Default)]
struct ContextNodes<'w> {
    code: FxHashSet<Node<'w>>,
    sources: FxHashSet<Node<'w>>,
}

impl<'r, 'w> Columns<'r, 'w> {
    pub fn new(library: &'r SuiteIndex<'r, 'w>, runs: &'r [TestRun<'w>]) -> Self {
        Columns { library, runs, context: OnceCell::new() }
    }

    /// How the cell that goes to a parameter, name or pattern is used.
    pub fn usage(&self, target: Node<'w>) -> Usage<'w> {
        self.usage_within(target, ALIASES)
    }

    fn usage_within(&self, target: Node<'w>, aliases: u32) -> Usage<'w> {
        let inner = |node: Option<Node<'w>>| node.map_or(Usage::Whole, |node| self.usage_within(node, aliases));
        let parts = || target.all(Role::Element);
        match target.kind() {
            Kind::Parameter | Kind::Assign if target.tag() != "rest" => inner(target.child(Role::Target)),
            Kind::Name => self.usage_of_name(target, aliases).map_or(Usage::Whole, Usage::Fields),
            Kind::Collection if !parts().any(|part| part.is(Kind::Spread)) => {
                Usage::Elements(parts().map(|part| inner(Some(part))).collect())
            }
            Kind::Record => {
                let used =
                    parts().filter(|entry| !entry.is(Kind::Entry) || !inner(entry.child(Role::Value)).is_label());
                used.map(Node::name).collect::<Option<_>>().map_or(Usage::Whole, Usage::Fields)
            }
            _ => Usage::Whole,
        }
    }

    /// The fields that are read of a variable; none if it is used as a whole.
    fn usage_of_name(&self, name: Node<'w>, aliases: u32) -> Option<Vec<&'w str>> {
        // What a class or a free name holds can be read from anywhere.
        name.scope().filter(|scope| !scope.is(Kind::Class))?;
        let mut fields = Vec::new();
        for used in name.occurrences().filter(|used| used.binding() != Some(*used) && !self.is_title(*used)) {
            let parent = used.parent()?;
            match (used.role(), parent.kind()) {
                (Role::Object, Kind::Member) if parent.role() != Role::Callee || self.is_field_call(parent) => {
                    fields.push(parent.text())
                }
                (Role::Object, Kind::Index) => fields.push(parent.argument(0)?.string()?),
                (Role::Value, Kind::Assign) if aliases > 0 => match self.usage_within(
                    parent.child(Role::Target).filter(|alias| alias.binding() == Some(*alias))?,
                    aliases - 1,
                ) {
                    Usage::Fields(more) => fields.extend(more),
                    _ => return None,
                },
                _ => return None,
            }
        }
        Some(fields)
    }

    /// Whether a call of a member calls a function that the rows hold, and no method of theirs.
    fn is_field_call(&self, member: Node<'w>) -> bool {
        let is_key = |node: Node<'w>| node.role() == Role::Key && node.text() == member.text();
        member
            .enclosing(Kind::Loop)
            .and_then(|repetition| repetition.enclosing(Kind::Function))
            .is_some_and(|test| test.subtree().any(is_key))
    }

    fn is_title(&self, used: Node<'w>) -> bool {
        if is_message(self.library.link, used) {
            return true;
        }
        let mut part = used;
        for outer in used.ancestors().take_while(|outer| !outer.is(Kind::Function)) {
            if self.context().code.contains(&part) {
                return false;
            }
            let opens_tests = |child: Node<'w>| {
                self.library.is_test(child) || (child.is(Kind::Function) && self.library.holds_tests(child))
            };
            if outer.is(Kind::Call) && outer.children().any(opens_tests) {
                return outer.argument(0) == Some(part);
            }
            part = outer;
        }
        false
    }

    /// Whether a node gives the rows of some table in a context.
    pub fn is_source(&self, node: Node<'w>) -> bool {
        self.context().sources.contains(&node)
    }

    fn context(&self) -> &ContextNodes<'w> {
        self.context.get_or_init(|| {
            let (mut nodes, mut seen) = (ContextNodes::default(), FxHashSet::default());
            let groups =
                self.runs.iter().flat_map(TestRun::groups).filter(|group| seen.insert(std::ptr::from_ref(*group)));
            for context in groups.flat_map(|group| &group.context).chain(self.runs.iter().flat_map(|run| &run.context))
            {
                match context {
                    Context::Modifier(code) | Context::SetUp(code) => drop(nodes.code.insert(*code)),
                    Context::Provider(provider) => drop(nodes.code.insert(provider.code)),
                    Context::Table(table) => nodes.sources.extend(if let Rows::Computed { source, .. } = table.rows {
                        Some(source)
                    } else {
                        None
                    }),
                    _ => {}
                }
            }
            nodes
        })
    }
}
