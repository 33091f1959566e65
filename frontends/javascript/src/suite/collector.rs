//! Walks the code that runs while tests are collected: groups, loops, branches and helpers.

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, TestRun};
use testaudit_ir::{Flags, Kind, Module, Node, Role};

use super::chain::{Api, Chain};
use super::declarations::{Declaration, is_text};
use super::{Entry, Scope, fixtures, set_up, tables};
use crate::nodes::{eager, unawaited};

/// Helpers that declare tests by calling each other multiply, so both are bounded.
const DEEPEST_HELPER: usize = 16;
const MOST_HELPER_CALLS: usize = 5_000;

const BROKEN_GROUP: &str = "a syntax error beside it hides which groups and hooks it belongs to";
const TOO_MANY_HELPERS: &str = "it is declared through more helper calls than the limit allows";

/// With `sections`, the rest of the module is production code.
pub(super) fn collect<'w>(link: &Link<'w>, module: &'w Module, sections: &[Node<'w>]) -> Scope<'w> {
    let mut collector = Collector {
        link,
        declaring: FxHashMap::default(),
        entered: FxHashSet::default(),
        open: Vec::new(),
        helper_calls: 0,
    };
    let mut file = Scope::default();
    if sections.is_empty() {
        collector.body(module.root(), &mut file);
    } else {
        // Loading the file runs its production code, which no other file's tests have around them.
        file.context.push(place(module.root()));
        sections.iter().filter_map(|it| it.child(Role::Then)).for_each(|tests| collector.body(tests, &mut file));
    }
    file
}

struct Collector<'l, 'w> {
    link: &'l Link<'w>,
    /// Whether each helper declares tests.
    declaring: FxHashMap<Node<'w>, bool>,
    /// The functions whose tests are listed.
    entered: FxHashSet<Node<'w>>,
    /// The functions being walked.
    open: Vec<Node<'w>>,
    helper_calls: usize,
}

impl<'w> Collector<'_, 'w> {
    /// Walks a module, a function, a block or a single statement.
    fn body(&mut self, body: Node<'w>, scope: &mut Scope<'w>) {
        if self.open.contains(&body) {
            return;
        }
        self.entered.insert(body);
        self.open.push(body);
        let block = body.child(Role::Body).filter(|_| body.is(Kind::Function)).unwrap_or(body);
        if block.is(Kind::Error) || block.children().any(|child| child.is(Kind::Error)) {
            scope.passes_down.unresolved = Some(BROKEN_GROUP);
        }
        // What follows a `return` or `continue` depends on it.
        let mut guards = Vec::new();
        for statement in body.statements() {
            let first = scope.entries.len();
            self.statement(statement, scope);
            if !guards.is_empty() && scope.entries.len() > first {
                let entries = scope.entries.split_off(first);
                scope.entries.push(Entry::Scope(Scope {
                    context: guards.last().into_iter().copied().map(place).collect(),
                    entries,
                    ..Scope::default()
                }));
            }
            if !statement.is(Kind::Call)
                && eager(statement).any(|node| matches!(node.kind(), Kind::Return | Kind::Jump))
            {
                guards.push(statement);
            }
        }
        for definition in body.statements().filter(|&statement| is_definition(statement)) {
            self.passed_on(definition, scope);
        }
        self.open.pop();
    }

    fn statement(&mut self, statement: Node<'w>, scope: &mut Scope<'w>) {
        let node = unawaited(statement);
        if set_up::is_hoisted(self.link, node) || is_definition(node) || self.declaration(node, scope) {
            return;
        }
        if !self.declares_tests(node, 0) {
            if node.has(Flags::DAMAGED) {
                scope.context.push(place(node));
            } else if set_up::has_effect(self.link, node, scope.context.iter().any(is_set_up)) {
                scope.context.push(Context::SetUp(node));
            }
            return;
        }
        match node.kind() {
            Kind::Block => self.body(node, scope),
            Kind::Branch => {
                for (role, outcome) in [(Role::Then, "holds"), (Role::Else, "fails")] {
                    let condition = node.child(Role::Condition).map(Context::Modifier);
                    let context = condition.into_iter().chain([Context::Token(format!("the condition {outcome}"))]);
                    self.nested(node.child(role), context.collect(), scope);
                }
            }
            Kind::Loop => self.nested(node.child(Role::Body), loop_context(node), scope),
            Kind::Call if self.iteration(node, scope) || self.helper_call(node, scope) => {}
            _ => {
                scope.context.push(place(node));
                self.opaque(node, scope);
            }
        }
    }

    /// Takes a call of `it`, `describe` or a hook.
    fn declaration(&mut self, call: Node<'w>, scope: &mut Scope<'w>) -> bool {
        let Some(chain) = Chain::of_call(self.link, call) else { return false };
        let Some(declaration) = Declaration::read(self.link, call, &chain) else {
            let overrides = chain.step("scoped").or(chain.step("override")).is_some();
            if overrides {
                scope.passes_down.overrides.extend(fixtures::of_call(self.link, call));
            }
            return overrides;
        };
        match (chain.api, declaration.function) {
            (Api::Test, _) => scope.entries.extend(declaration.into_tests(self.link).into_iter().map(Entry::Test)),
            (Api::Group, Some(function)) => {
                let mut group =
                    Scope { title: Some(declaration.title), context: declaration.context, ..Scope::default() };
                group.passes_down.is_skipped = declaration.is_skipped;
                if call.children().any(|part| part != function && part.has(Flags::DAMAGED)) {
                    group.passes_down.unresolved = Some(BROKEN_GROUP);
                }
                self.body(function, &mut group);
                scope.entries.push(Entry::Scope(group));
            }
            (Api::Group, None) => {}
            (Api::Hook(phase, lifetime), Some(code)) => {
                scope.context.push(Context::Hook { code, phase, lifetime });
                scope.context.extend(declaration.context);
            }
            (Api::Hook(..), None) => return false,
        }
        true
    }

    /// Walks code that belongs to the group around it, so that its hooks and set-up reach the
    /// group's other tests too.
    fn nested(&mut self, body: Option<Node<'w>>, context: Vec<Context<'w>>, outer: &mut Scope<'w>) {
        let Some(body) = body else { return };
        let own = context.len();
        let mut scope = Scope { context, ..Scope::default() };
        self.body(body, &mut scope);
        if scope.context.len() > own {
            outer.context.push(place(body));
        }
        for context in &scope.context[own..] {
            if let Context::Hook { code, .. } = context {
                outer.context.extend(set_up::title_read(self.link, *code));
            }
        }
        outer.entries.push(Entry::Scope(scope));
    }

    /// Takes `rows.forEach((row) => { it(…) })`.
    fn iteration(&mut self, call: Node<'w>, scope: &mut Scope<'w>) -> bool {
        let callback = call.argument(0).and_then(|argument| self.link.follow(argument).function());
        let (Some("forEach" | "map"), Some(rows), Some(callback)) = (call.name(), call.receiver(), callback) else {
            return false;
        };
        let mut context = vec![tables::over(rows, callback.child(Role::Parameter))];
        if callback.all(Role::Parameter).count() > 1 {
            context.push(tables::unknown(rows, callback.all(Role::Parameter).skip(1)));
        }
        self.nested(Some(callback), context, scope);
        true
    }

    /// Takes the call of a function that declares tests.
    fn helper_call(&mut self, call: Node<'w>, scope: &mut Scope<'w>) -> bool {
        let Some(helper) = self.helper(call).filter(|&helper| self.declares_tests(helper, 0)) else { return false };
        let takes_title_and_function =
            call.argument(0).is_some_and(is_text) && call.positional().any(|argument| argument.is(Kind::Function));
        if call.positional().any(|argument| self.declares_tests(argument, 0)) {
            self.entered.insert(helper);
            return false;
        }
        if takes_title_and_function && self.wraps_one_test(helper) {
            self.entered.insert(helper);
            scope.entries.push(Entry::Test(self.wrapped_test(call, helper)));
            return true;
        }
        self.helper_calls += 1;
        if self.entered.contains(&helper) && (self.helper_calls > MOST_HELPER_CALLS || self.open.len() > DEEPEST_HELPER)
        {
            scope.passes_down.unresolved = Some(TOO_MANY_HELPERS);
            return true;
        }
        self.nested(Some(helper), vec![tables::arguments(call, helper)], scope);
        true
    }

    fn wraps_one_test(&self, helper: Node<'w>) -> bool {
        let chains = helper.subtree().filter_map(|node| Some((Chain::of_call(self.link, node)?, node.argument(0)?)));
        let title = helper.child(Role::Parameter).and_then(|parameter| parameter.child(Role::Target));
        let mut chains = chains.peekable();
        chains.peek().is_some()
            && chains.all(|(chain, given)| chain.api == Api::Test && title.is_some() && given.binding() == title)
    }

    /// The call of a wrapper such as `itWithDatabase('title', () => {})` is the test.
    fn wrapped_test(&self, call: Node<'w>, helper: Node<'w>) -> TestRun<'w> {
        let mut declaration = Declaration::of_arguments(self.link, call, Api::Test);
        declaration.context.push(place(helper));
        let title = helper.child(Role::Parameter).and_then(|parameter| parameter.child(Role::Target));
        let is_only_a_title =
            |name: Node<'w>| name.parent().is_some_and(|call| Chain::of_call(self.link, call).is_some());
        if !title.into_iter().flat_map(Node::occurrences).skip(1).all(is_only_a_title) {
            declaration.context.push(Context::TitleIsInput("the function that declares it uses its title".to_owned()));
        }
        declaration.context.extend(set_up::title_read(self.link, helper));
        let parameters = declaration.function.into_iter().flat_map(|function| function.all(Role::Parameter));
        if parameters.clone().next().is_some() {
            declaration.context.push(tables::unknown(helper, parameters));
        }
        declaration.into_test()
    }

    /// Lists the tests of a function that is never seen to be called, but is used or exported.
    fn passed_on(&mut self, definition: Node<'w>, scope: &mut Scope<'w>) {
        let function = definition.child(Role::Value).unwrap_or(definition);
        let name = definition.child(Role::Name).or_else(|| definition.child(Role::Target));
        let is_used = definition.has(Flags::EXPORTED) || name.is_some_and(|name| name.occurrences().nth(1).is_some());
        if is_used && !self.entered.contains(&function) && self.declares_tests(function, 0) {
            self.opaque(function, scope);
        }
    }

    /// Finds the tests in code whose flow is not modelled. Each part is a context of its own.
    fn opaque(&mut self, code: Node<'w>, scope: &mut Scope<'w>) {
        let link = self.link;
        let is_part = |node: Node<'w>| {
            matches!(node.kind(), Kind::Function | Kind::Block) || Chain::of_call(link, node).is_some()
        };
        for part in code.pruned(is_part).filter(|&node| is_part(node)) {
            if self.declares_tests(part, 0) {
                let mut context = vec![place(part)];
                context
                    .extend(part.child(Role::Parameter).map(|first| tables::unknown(first, part.all(Role::Parameter))));
                self.nested(Some(part), context, scope);
            }
        }
    }

    fn helper(&self, call: Node<'w>) -> Option<Node<'w>> {
        let helper = self.link.follow(call.child(Role::Callee)?).function()?;
        (helper.path() == call.path() || self.link.frontend().is_test_code(self.link, helper.path())).then_some(helper)
    }

    /// Whether a test is declared anywhere in `code`, or in a helper that it names.
    fn declares_tests(&mut self, code: Node<'w>, depth: usize) -> bool {
        if let Some(&known) = self.declaring.get(&code) {
            return known;
        }
        // A helper that calls itself meets this entry.
        self.declaring.insert(code, false);
        let declares = code.subtree().filter(|node| node.is(Kind::Call)).any(|call| {
            if let Some(chain) = Chain::of_call(self.link, call) {
                return matches!(chain.api, Api::Test | Api::Group);
            }
            let callback = call.argument(0).filter(|_| call.name() == Some("forEach"));
            let helper = self.helper(call).or_else(|| self.link.follow(callback?).function());
            depth < DEEPEST_HELPER && helper.is_some_and(|helper| self.declares_tests(helper, depth + 1))
        });
        self.declaring.insert(code, declares);
        declares
    }
}

/// A function, or a variable that is declared as one.
fn is_definition(statement: Node<'_>) -> bool {
    let declares_variable = statement.is(Kind::Assign) && !statement.tag().is_empty();
    statement.is(Kind::Function)
        || declares_variable && statement.child(Role::Value).is_some_and(|value| value.is(Kind::Function))
}

fn is_set_up(context: &Context<'_>) -> bool {
    matches!(context, Context::SetUp(_))
}

/// Stands for code that is not modelled: only tests under that very code share it.
fn place<'w>(node: Node<'_>) -> Context<'w> {
    Context::Token(format!("the code at {}:{} (byte {})", node.path(), node.line(), node.span().start))
}

fn loop_context(repeated: Node<'_>) -> Vec<Context<'_>> {
    match (repeated.child(Role::Target), repeated.child(Role::Value)) {
        (target, Some(rows)) if repeated.tag() != "keys" => vec![tables::over(rows, target)],
        (target, Some(keys)) => vec![place(repeated), tables::unknown(keys, target)],
        _ => {
            let counters = repeated
                .all(Role::Initial)
                .flat_map(Node::statements)
                .filter_map(|counter| counter.child(Role::Target));
            vec![place(repeated), tables::unknown(repeated.child(Role::Condition).unwrap_or(repeated), counters)]
        }
    }
}
