//! The calls that build Ginkgo's tree of specs.

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Cell, Context, Lifetime, Phase, Row, Rows};
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::tables::find;

use crate::dot_imports::{GINKGO, name_in};
use crate::suite::INTEGRATION_TAGS;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Api {
    Container,
    Spec,
    /// One spec for each entry.
    Table,
    /// One container for each entry.
    Subtree,
    Entry,
    Hook(Phase, Lifetime),
    /// It runs next to the spec, inside the hooks of all containers.
    InnerHook(Phase),
    /// It is given the report of each spec, with its title.
    Reporter,
}

const APIS: &[(&str, Api)] = &[
    ("Describe", Api::Container),
    ("Context", Api::Container),
    ("When", Api::Container),
    ("It", Api::Spec),
    ("Specify", Api::Spec),
    ("DescribeTable", Api::Table),
    ("DescribeTableSubtree", Api::Subtree),
    ("Entry", Api::Entry),
    ("BeforeEach", Api::Hook(Phase::Before, Lifetime::Test)),
    ("AfterEach", Api::Hook(Phase::After, Lifetime::Test)),
    ("JustBeforeEach", Api::InnerHook(Phase::Before)),
    ("JustAfterEach", Api::InnerHook(Phase::After)),
    ("BeforeAll", Api::Hook(Phase::Before, Lifetime::Shared)),
    ("AfterAll", Api::Hook(Phase::After, Lifetime::Shared)),
    ("BeforeSuite", Api::Hook(Phase::Before, Lifetime::Shared)),
    ("AfterSuite", Api::Hook(Phase::After, Lifetime::Shared)),
    ("SynchronizedBeforeSuite", Api::Hook(Phase::Before, Lifetime::Shared)),
    ("SynchronizedAfterSuite", Api::Hook(Phase::After, Lifetime::Shared)),
    ("ReportBeforeEach", Api::Reporter),
    ("ReportAfterEach", Api::Reporter),
];

/// One call of such a function.
pub(super) struct Declaration<'w> {
    pub call: Node<'w>,
    pub api: Api,
    /// `F` for a focus, and `P` or `X` for one that is pending.
    prefix: &'w str,
    pub functions: Vec<Node<'w>>,
    /// The arguments that are no title, function or entry.
    pub decorators: Vec<Node<'w>>,
}

impl<'w> Declaration<'w> {
    pub fn of(link: &Link<'w>, call: Node<'w>) -> Option<Declaration<'w>> {
        let (api, prefix) = api_of(link, call)?;
        let has_title = !matches!(api, Api::Hook(..) | Api::InnerHook(_) | Api::Reporter);
        let (mut functions, mut decorators) = (Vec::new(), Vec::new());
        for argument in call.positional().skip(usize::from(has_title)) {
            match link.follow(argument).function() {
                _ if api == Api::Entry => decorators.extend(is_decorator(link, argument).then_some(argument)),
                // A table may have a function that writes the titles of its entries.
                Some(function) if has_title && function.child(Role::Type).is_some() => {}
                Some(function) => functions.push(function),
                None if matches!(api, Api::Table | Api::Subtree) && !is_decorator(link, argument) => {}
                None => decorators.push(argument),
            }
        }
        Some(Declaration { call, api, prefix, functions, decorators })
    }

    pub fn title(&self) -> String {
        let title = self.call.argument(0);
        let texts = title.into_iter().flat_map(Node::subtree).filter_map(Node::string).collect::<String>();
        if texts.is_empty() { title.and_then(Node::name).unwrap_or_default().to_owned() } else { texts }
    }

    pub fn has(&self, decorator: &str) -> bool {
        self.decorators.iter().any(|it| it.name() == Some(decorator))
    }

    pub fn is_focused(&self) -> bool {
        self.prefix == "F" || self.has("Focus")
    }

    pub fn is_pending(&self) -> bool {
        matches!(self.prefix, "P" | "X") || self.has("Pending")
    }

    pub fn context(&self) -> Vec<Context<'w>> {
        let mut context: Vec<_> = self.decorators.iter().copied().map(Context::Modifier).collect();
        let labels = self.decorators.iter().filter(|it| it.name() == Some("Label")).flat_map(|it| it.positional());
        let marks = labels.filter_map(Node::string).filter(|label| INTEGRATION_TAGS.contains(label));
        context.extend(marks.map(|label| Context::Integration(label.to_owned())));
        if self.has("Ordered") {
            context.push(Context::SharedState("the steps of an Ordered container".to_owned()));
        }
        context
    }

    /// The functions of a hook, followed by what its decorators add.
    pub fn hooks(&self, phase: Phase, lifetime: Lifetime) -> Vec<Context<'w>> {
        let lifetime = if self.has("OncePerOrdered") { Lifetime::Shared } else { lifetime };
        self.functions.iter().map(|&code| Context::Hook { code, phase, lifetime }).chain(self.context()).collect()
    }

    /// The entries of a table, for the parameters of its body. Ginkgo itself fills a leading context.
    pub fn table(&self, link: &Link<'w>, body: Node<'w>) -> Context<'w> {
        let is_an_entry = |it: &Node<'w>| {
            link.follow(*it).function().is_none()
                && !self.decorators.contains(it)
                && it.name() != Some("EntryDescription")
        };
        let listed = self.call.positional().skip(1).filter(is_an_entry).flat_map(|it| entries_in(link, it));
        let rows: Option<Vec<_>> = listed.map(|entry| row(link, entry)).collect();
        let widest = rows.iter().flatten().map(|row| row.cells.len()).max();
        let parameters: Vec<_> = body.all(Role::Parameter).collect();
        let takes_context =
            parameters.first().and_then(|it| it.child(Role::Type)).is_some_and(|it| it.text().ends_with("Context"));
        let targets = parameters[usize::from(takes_context && widest < Some(parameters.len()))..].to_vec();
        let rows = rows.filter(|rows| !rows.is_empty() && targets.iter().all(|target| target.tag() != "rest"));
        Context::table(targets, rows.map_or(Rows::Unknown(self.call), Rows::Listed))
    }
}

pub(super) fn api_of<'w>(link: &Link<'w>, call: Node<'w>) -> Option<(Api, &'w str)> {
    let callee = call.child(Role::Callee).filter(|_| call.is(Kind::Call))?;
    let name = callee.text();
    let prefixed = || name.split_at_checked(1).filter(|(prefix, _)| matches!(*prefix, "F" | "P" | "X"));
    let found = find(APIS, name).map(|api| (api, "")).or_else(|| Some((find(APIS, prefixed()?.1)?, prefixed()?.0)))?;
    name_in(link, callee, GINKGO).map(|_| found)
}

fn is_decorator<'w>(link: &Link<'w>, argument: Node<'w>) -> bool {
    let written = link.value_of(argument);
    let name = name_in(link, written.child(Role::Callee).unwrap_or(written), GINKGO);
    name.is_some_and(|name| !name.contains("Entry") && !name.starts_with("Ginkgo"))
}

/// An entry, or those of a slice that is written out once.
fn entries_in<'w>(link: &Link<'w>, argument: Node<'w>) -> Vec<Node<'w>> {
    let written = link.value_of(argument.child(Role::Value).filter(|_| argument.is(Kind::Spread)).unwrap_or(argument));
    if written.is(Kind::Collection) { written.all(Role::Element).collect() } else { vec![written] }
}

fn row<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Row<'w>> {
    let entry = Declaration::of(link, call).filter(|entry| entry.api == Api::Entry)?;
    let values: Vec<_> = call.positional().skip(1).filter(|value| !entry.decorators.contains(value)).collect();
    values.iter().all(|value| !value.is(Kind::Spread)).then_some(())?;
    let focus = call.child(Role::Callee).filter(|_| entry.prefix == "F");
    let (skipped, cells) = (entry.is_pending(), values.into_iter().map(Cell::Node).collect());
    Some(Row { node: call, cells, modifiers: entry.decorators.into_iter().chain(focus).collect(), skipped })
}
