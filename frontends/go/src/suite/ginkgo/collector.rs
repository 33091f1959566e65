//! Walks the code that runs while Ginkgo builds its tree: containers, loops, branches and helpers.

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Cell, Context, Lifetime, Row, Rows, Status, TestRun};
use testaudit_ir::{Flags, Kind, Module, Node, Role};

use super::nodes::{Api, Declaration, api_of};
use super::{Scope, uses_ginkgo};
use crate::dot_imports::{GINKGO, name_in};
use crate::packages;
use crate::suite::{is_inert, is_test};

/// Helpers that declare specs by calling each other multiply, so their calls are bounded.
const MAX_HELPER_CALLS: usize = 2_000;

/// The fields of a suite's configuration that pick specs by their title or place.
const FILTERS: &[&str] = &["FocusStrings", "SkipStrings", "FocusFiles", "SkipFiles"];

/// The tree of a package's files, as far as it bears on the specs that the audited one holds.
pub(super) fn collect<'w>(link: &Link<'w>, files: &[&'w Module], audited: &'w Module) -> Scope<'w> {
    let mut collector = Collector { link, entered: FxHashSet::default(), open: Vec::new(), helper_calls: 0 };
    let lends_specs = packages::declarations(audited).any(|it| is_a_helper(link, it) && collector.declares(it));
    let mut suite = Scope::default();
    for file in files {
        collector.file(file, lends_specs || file.id == audited.id, &mut suite);
    }
    packages::declarations(audited).for_each(|declaration| collector.unseen(declaration, &mut suite));
    suite
}

/// Whether a declaration is a function that only runs when other code calls it.
fn is_a_helper<'w>(link: &Link<'w>, declaration: Node<'w>) -> bool {
    declaration.is(Kind::Function) && declaration.name() != Some("init") && !is_test(link, declaration)
}

struct Collector<'l, 'w> {
    link: &'l Link<'w>,
    /// The calls that have been read.
    entered: FxHashSet<Node<'w>>,
    /// The functions being walked.
    open: Vec<Node<'w>>,
    helper_calls: usize,
}

impl<'w> Collector<'_, 'w> {
    /// Without its specs, only what shapes the whole suite is read of a file.
    fn file(&mut self, module: &'w Module, with_specs: bool, scope: &mut Scope<'w>) {
        let link = self.link;
        let is_wanted = |call: &Node<'w>| {
            with_specs
                || !matches!(api_of(link, *call), Some((Api::Container | Api::Spec | Api::Table | Api::Subtree, _)))
        };
        for declaration in packages::declarations(module) {
            let code: Vec<_> = match declaration.kind() {
                Kind::Function if !is_a_helper(link, declaration) => declaration.statements().collect(),
                _ => declaration.child(Role::Value).filter(|value| value.is(Kind::Call)).into_iter().collect(),
            };
            for statement in code.into_iter().filter(is_wanted) {
                if self.declares(statement) {
                    self.statement(statement, scope);
                } else if statement.subtree().any(|part| FILTERS.contains(&part.text())) {
                    scope.context.push(Context::TitleIsInput("the suite picks specs by their titles".to_owned()));
                }
            }
        }
        let is_a_method = |it: &Node<'w>| it.child(Role::Receiver).is_some();
        let mut in_methods = packages::declarations(module).filter(is_a_method).flat_map(Node::subtree);
        if in_methods.any(|part| {
            part.is(Kind::Name) && part.text().starts_with("Current") && name_in(link, part, GINKGO).is_some()
        }) {
            scope.context.push(Context::TitleIsInput("a matcher or fake of its package reads its report".to_owned()));
        }
    }

    fn declares(&self, code: Node<'w>) -> bool {
        let is_a_node = |call: Node<'w>| api_of(self.link, call).is_some_and(|(api, _)| api != Api::Entry);
        let (mut pending, mut seen) = (vec![code], FxHashSet::default());
        while let Some(code) = pending.pop() {
            if code.subtree().any(is_a_node) {
                return true;
            }
            pending.extend(code.subtree().filter_map(|call| self.helper(call)).filter(|helper| seen.insert(*helper)));
        }
        false
    }

    /// The function that a call runs, if its file can declare specs or hooks.
    fn helper(&self, call: Node<'w>) -> Option<Node<'w>> {
        let callee = call.child(Role::Callee).filter(|_| call.is(Kind::Call))?;
        self.link.follow(callee).function().filter(|helper| uses_ginkgo(helper.module()))
    }

    fn body(&mut self, body: Node<'w>, scope: &mut Scope<'w>) {
        if self.open.contains(&body) {
            return;
        }
        self.open.push(body);
        // What follows a `return` or `continue` depends on it.
        let mut exit = None;
        for statement in body.statements() {
            if statement.is(Kind::Error) {
                scope.status = Some(unresolved("a syntax error beside it hides which containers and hooks it has"));
            }
            let first = scope.children.len();
            self.statement(statement, scope);
            scope.children[first..].iter_mut().for_each(|child| child.context.extend(exit.map(place)));
            let mut own = statement.pruned(|part| part.is(Kind::Function));
            exit = own.any(|part| matches!(part.kind(), Kind::Return | Kind::Jump)).then_some(statement).or(exit);
        }
        body.statements().for_each(|statement| self.unseen(statement, scope));
        self.open.pop();
    }

    fn statement(&mut self, statement: Node<'w>, scope: &mut Scope<'w>) {
        let is_discarded = statement.is(Kind::Assign) && statement.name() == Some("_");
        let node = statement.child(Role::Value).filter(|_| is_discarded).unwrap_or(statement);
        if let Some(declaration) = Declaration::of(self.link, node) {
            return self.declaration(&declaration, scope);
        }
        if is_inert(self.link, node) {
            return;
        }
        match (node.kind(), self.helper(node)) {
            _ if !self.declares(node) => scope.context.push(Context::SetUp(node)),
            (Kind::Block, _) => self.body(node, scope),
            (Kind::Loop, _) => self.nested(node.child(Role::Body), loop_context(node), scope),
            (Kind::Branch, _) => {
                for arm in node.all(Role::Then).chain(node.all(Role::Else)) {
                    self.nested(Some(arm), vec![place(arm)], scope);
                }
            }
            (_, Some(helper))
                if self.helper_calls < MAX_HELPER_CALLS && !node.positional().any(|it| self.declares(it)) =>
            {
                self.helper_calls += 1;
                self.called(node, helper, scope);
            }
            _ => {
                scope.context.push(place(node));
                node.positional().filter(|it| it.is(Kind::Function)).for_each(|body| self.wrapped(body, scope));
            }
        }
    }

    /// A spec is listed in the test file that declares it. One that no test file declares is listed at the helper's call.
    fn called(&mut self, call: Node<'w>, helper: Node<'w>, outer: &mut Scope<'w>) {
        let first = outer.children.len();
        self.nested(Some(helper), vec![arguments(call, helper)], outer);
        if !packages::is_test_file_name(helper.path()) {
            outer.children[first..].iter_mut().for_each(|scope| scope.list_at(call));
        }
    }

    /// Walks a function that is given to other code, such as a variable that holds `Context` or `XContext`.
    fn wrapped(&mut self, body: Node<'w>, outer: &mut Scope<'w>) {
        let context = vec![place(body), Context::table(body.all(Role::Parameter), Rows::Unknown(body))];
        let title = body.parent().and_then(|call| call.argument(0)?.string()).map(str::to_owned);
        let mut scope = Scope { title, context, ..Scope::default() };
        self.body(body, &mut scope);
        outer.children.push(scope);
    }

    fn declaration(&mut self, declaration: &Declaration<'w>, outer: &mut Scope<'w>) {
        let body = declaration.functions.first().copied();
        self.entered.insert(declaration.call);
        match declaration.api {
            Api::Hook(phase, lifetime) => outer.context.extend(declaration.hooks(phase, lifetime)),
            Api::InnerHook(phase) => outer.inner_hooks.extend(declaration.hooks(phase, Lifetime::Test)),
            Api::Reporter => outer.context.push(Context::TitleIsInput("a reporting hook gets its title".to_owned())),
            Api::Entry => {}
            api => {
                let is_focused = declaration.is_focused()
                    || api == Api::Table
                        && declaration.call.subtree().any(|it| api_of(self.link, it) == Some((Api::Entry, "F")));
                let mut scope = Scope { context: declaration.context(), is_focused, ..Scope::default() };
                let table = body.filter(|_| matches!(api, Api::Table | Api::Subtree));
                scope.context.extend(table.map(|body| declaration.table(self.link, body)));
                if matches!(api, Api::Spec | Api::Table) {
                    scope.spec = Some(TestRun::new(declaration.call, body, declaration.title()));
                    let is_made_elsewhere = body.is_none() && !declaration.decorators.is_empty();
                    scope.status =
                        is_made_elsewhere.then(|| unresolved("its body is a function that other code makes"));
                } else {
                    scope.title = Some(declaration.title());
                    body.into_iter().for_each(|body| self.body(body, &mut scope));
                }
                scope.status = declaration.is_pending().then_some(Status::Skipped).or(scope.status);
                outer.children.push(scope);
            }
        }
    }

    /// Walks code that belongs to the container around it, so that its hooks reach the container's other specs too.
    fn nested(&mut self, body: Option<Node<'w>>, context: Vec<Context<'w>>, outer: &mut Scope<'w>) {
        let Some(body) = body else { return };
        let mut scope = Scope { context, ..Scope::default() };
        self.body(body, &mut scope);
        let is_a_hook = |context: &Context<'w>| matches!(context, Context::Hook { .. } | Context::TitleIsInput(_));
        if scope.context.iter().any(is_a_hook) || !scope.inner_hooks.is_empty() {
            outer.context.append(&mut scope.context);
            outer.inner_hooks.append(&mut scope.inner_hooks);
        }
        outer.children.push(scope);
    }

    /// Lists the specs in code that was not seen to run. Their containers are not known, so they are not compared.
    fn unseen(&mut self, code: Node<'w>, outer: &mut Scope<'w>) {
        let link = self.link;
        let calls: Vec<_> =
            code.pruned(|node| api_of(link, node).is_some()).filter(|it| api_of(link, *it).is_some()).collect();
        for call in calls {
            let Some(declaration) = Declaration::of(link, call).filter(|_| !self.entered.contains(&call)) else {
                continue;
            };
            let around = call.ancestors().filter(|around| code.contains(*around));
            let variables = around
                .flat_map(|it| it.all(Role::Parameter).chain(it.child(Role::Target).filter(|_| it.is(Kind::Loop))));
            let context = vec![place(call), Context::table(variables, Rows::Unknown(call))];
            let status = Some(unresolved("the code that declares it is not followed"));
            let mut scope = Scope { context, status, ..Scope::default() };
            self.declaration(&declaration, &mut scope);
            outer.children.push(scope);
        }
    }
}

fn unresolved<'w>(reason: &str) -> Status<'w> {
    Status::Unresolved(reason.to_owned())
}

/// Stands for code that is not modelled: only the specs under that very code share it.
fn place<'w>(node: Node<'_>) -> Context<'w> {
    Context::Token(format!("the code at {}:{} (byte {})", node.path(), node.line(), node.span().start))
}

/// Binds a helper's parameters to the arguments of one call.
fn arguments<'w>(call: Node<'w>, helper: Node<'w>) -> Context<'w> {
    let is_plain = helper.all(Role::Parameter).all(|it| it.tag() != "rest") && !call.has(Flags::DAMAGED);
    let row =
        Row { node: call, cells: call.positional().map(Cell::Node).collect(), modifiers: Vec::new(), skipped: false };
    Context::table(helper.all(Role::Parameter), if is_plain { Rows::Listed(vec![row]) } else { Rows::Unknown(call) })
}

/// A loop over a slice gives rows. The variables of any other may have any values.
fn loop_context(repeated: Node<'_>) -> Vec<Context<'_>> {
    let variables: Vec<_> = repeated.child(Role::Target).into_iter().flat_map(|it| it.all(Role::Element)).collect();
    match (&variables[..], repeated.child(Role::Value)) {
        (&[key, value], Some(source)) if key.text() == "_" && !is_a_map(source) => {
            vec![Context::table([value], Rows::Computed { source, spread: false })]
        }
        _ => {
            let counters = repeated.all(Role::Initial).filter_map(|counter| counter.child(Role::Target));
            vec![place(repeated), Context::table(counters.chain(repeated.child(Role::Target)), Rows::Unknown(repeated))]
        }
    }
}

fn is_a_map(source: Node<'_>) -> bool {
    source.only_value().unwrap_or(source).is(Kind::Record)
}
