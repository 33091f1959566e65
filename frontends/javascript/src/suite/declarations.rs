//! One call of `it`, `describe` or a hook: its title, its function and its modifiers.

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, Status, TestRun};
use testaudit_ir::{Kind, Node, Role};

use super::chain::{Api, Chain};
use super::{fixtures, tables};
use crate::nodes::{constant, is_false, is_true, option, unawaited, uncast};

/// Modifiers after which a call still declares a test, even one without a function.
const MODIFIERS: &[&str] = &[
    "skip",
    "todo",
    "only",
    "concurrent",
    "sequential",
    "fails",
    "failing",
    "each",
    "for",
    "extend",
    "skipIf",
    "runIf",
    "chosen",
];

pub(super) const INTEGRATION_TAGS: &[&str] = &["integration", "e2e"];

pub(super) struct Declaration<'w> {
    call: Node<'w>,
    pub title: String,
    pub function: Option<Node<'w>>,
    /// An argument stands where the function should, but cannot be traced to one.
    pub has_computed_function: bool,
    pub is_skipped: bool,
    pub context: Vec<Context<'w>>,
}

impl<'w> Declaration<'w> {
    /// `None` for another member of the runner's function, such as `test.use(options)`.
    pub fn read(link: &Link<'w>, call: Node<'w>, chain: &Chain<'w>) -> Option<Declaration<'w>> {
        let mut declaration = Declaration::of_arguments(link, call, chain.api);
        if chain.is_of_deno() {
            declaration.read_as_deno(link, chain.api);
        }
        let is_known = chain.steps.iter().all(|step| MODIFIERS.contains(&step.word.as_str()));
        let has_title = call.argument(0).is_some_and(is_text);
        let is_override = chain.step("scoped").or(chain.step("override")).is_some();
        if is_override
            || call.argument(0).is_none()
            || !is_known && (declaration.function.is_none() || !has_title && chain.api == Api::Test)
        {
            return None;
        }
        if !chain.is_plain_runner() {
            declaration.context.push(Context::Token(format!("declared through {}", chain.package)));
        }
        for step in &chain.steps {
            declaration.add_step(link, &step.word, step.call);
        }
        Some(declaration)
    }

    pub fn of_arguments(link: &Link<'w>, call: Node<'w>, api: Api) -> Declaration<'w> {
        let arguments: Vec<Node<'w>> = call.positional().collect();
        let is_title = |first: &&Node<'w>| match api {
            Api::Hook(..) => is_text(**first),
            _ => !first.is(Kind::Function) && !first.is(Kind::Record),
        };
        let title = arguments.first().filter(is_title).copied();
        let mut declaration = Declaration {
            call,
            title: title.map(written).unwrap_or_default(),
            function: None,
            has_computed_function: false,
            is_skipped: false,
            context: Vec::new(),
        };
        if api == Api::Group {
            declaration.context.extend(title.filter(|&title| !is_text(constant(link, title))).map(Context::Modifier));
        }
        for &argument in &arguments[usize::from(title.is_some())..] {
            if declaration.function.is_some() || !declaration.take_function(link, argument) {
                declaration.add_option(link, argument);
            }
        }
        if let (None, Some(name)) = (title, declaration.function.and_then(|function| function.child(Role::Name))) {
            declaration.title = name.text().to_owned();
        }
        declaration
    }

    /// A record may hold the title and the function beside the options, and a suite may stand before the title.
    fn read_as_deno(&mut self, link: &Link<'w>, api: Api) {
        let Some(first) = self.call.argument(0).filter(|_| !matches!(api, Api::Hook(..))) else { return };
        let options = self.call.positional().map(|it| constant(link, it)).filter(|it| it.is(Kind::Record));
        self.is_skipped |= options.clone().any(|options| options.keyword("ignore").is_some_and(is_true));
        if first.is(Kind::Record) {
            let (title, function) = (first.keyword("name"), option(first, "fn"));
            self.context.retain(|context| !matches!(context, Context::Modifier(it) if *it == first));
            let is_read = |part: &Node<'w>| [title, function].iter().flatten().any(|it| part.contains(*it));
            self.context.extend(first.children().filter(|part| !is_read(part)).map(Context::Modifier));
            self.title = title.map_or(std::mem::take(&mut self.title), written);
            self.has_computed_function |= function.is_some_and(|function| !self.take_function(link, function));
        } else if !is_text(first) && !first.is(Kind::Function) {
            self.context.push(Context::Modifier(first));
            self.has_computed_function = true;
        }
    }

    /// Takes a function, the name of one, one that a factory returns, or one inside a wrapper such as
    /// `fakeAsync(() => {})`.
    fn take_function(&mut self, link: &Link<'w>, argument: Node<'w>) -> bool {
        let argument = uncast(argument);
        self.function = link.follow(argument).function();
        if let Some((factory, made)) = made_function(link, argument) {
            self.function = Some(made);
            self.context.push(tables::arguments(argument, factory));
        }
        let wrapped = argument.positional().last().filter(|last| matches!(last.kind(), Kind::Function | Kind::Call));
        if let (None, Some(wrapped)) = (self.function, wrapped)
            && self.take_function(link, wrapped)
        {
            self.context.extend(argument.children().filter(|part| *part != wrapped).map(Context::Modifier));
        }
        self.function.is_some()
    }

    fn add_option(&mut self, link: &Link<'w>, argument: Node<'w>) {
        self.context.push(Context::Modifier(argument));
        let options = constant(link, argument);
        self.has_computed_function |= !options.is(Kind::Record) && !options.kind().is_literal();
        let is_set = |value: Node<'w>| is_true(value) || value.string().is_some_and(|reason| !reason.is_empty());
        self.is_skipped |= ["skip", "todo"].iter().any(|key| options.keyword(key).is_some_and(is_set));
        let is_on = |key: &&str| options.keyword(key).is_some_and(|value| !is_false(value));
        self.context.extend(["concurrent", "concurrency"].iter().any(is_on).then_some(Context::Concurrent));
        let tags = options.keyword("tags").into_iter().flat_map(Node::subtree).filter_map(Node::string);
        self.context
            .extend(tags.filter(|tag| INTEGRATION_TAGS.contains(tag)).map(|tag| Context::Integration(tag.to_owned())));
    }

    fn add_step(&mut self, link: &Link<'w>, word: &str, call: Option<Node<'w>>) {
        let condition = call.and_then(|call| call.argument(0));
        self.is_skipped |= match word {
            "skip" | "todo" => true,
            "skipIf" | "todoIf" => condition.is_some_and(is_true),
            "runIf" | "if" => condition.is_some_and(is_false),
            _ => false,
        };
        match (word, call, self.function) {
            ("extend", Some(call), _) => self.context.extend(fixtures::of_call(link, call)),
            ("each" | "for", Some(call), Some(function)) => {
                self.context.extend(tables::of_factory(link, word, call, function))
            }
            ("prop", Some(call), Some(function)) => {
                self.context.push(tables::unknown(call, function.all(Role::Parameter)))
            }
            ("concurrent", ..) => self.context.push(Context::Concurrent),
            ("chosen", Some(choice), _) => self.context.push(Context::Modifier(choice)),
            _ => {
                self.context.push(Context::Token(word.to_owned()));
                self.context.extend(call.into_iter().flat_map(Node::positional).map(Context::Modifier));
            }
        }
    }

    /// One test, or for `test(name, cases[name])` one for each function of the object `cases`.
    pub fn into_tests(self, link: &Link<'w>) -> Vec<TestRun<'w>> {
        let picked = self.call.argument(1).filter(|picked| picked.is(Kind::Index) && self.function.is_none());
        let by_title = picked.filter(|picked| {
            let key = picked.argument(0).and_then(Node::binding);
            key.is_some() && key == self.call.argument(0).and_then(Node::binding)
        });
        let cases = by_title.and_then(|picked| picked.child(Role::Object)).map(|cases| constant(link, cases));
        let case = |element: Node<'w>| {
            let function =
                Some(element.child(Role::Value).unwrap_or(element)).filter(|code| code.is(Kind::Function))?;
            let context = self.context.clone();
            let title = element.name()?.to_owned();
            Some(Declaration { call: element, title, function: Some(function), context, ..self }.into_test())
        };
        let listed =
            cases.filter(|cases| cases.is(Kind::Record)).and_then(|cases| cases.children().map(case).collect());
        listed.unwrap_or_else(|| vec![self.into_test()])
    }

    pub fn into_test(self) -> TestRun<'w> {
        let mut run = TestRun { context: self.context, ..TestRun::new(self.call, self.function, self.title) };
        if self.is_skipped {
            run.status = Status::Skipped;
        } else if self.function.is_none() && self.has_computed_function {
            run.status = Status::Unresolved("its function is computed at run time".to_owned());
        }
        // Calling a generator function runs none of its body.
        if self.function.is_some_and(|function| function.all(Role::Extra).any(|token| token.text() == "*")) {
            run.context.push(Context::Token("a generator function".to_owned()));
        }
        if self.function.is_some_and(uses_receiver) {
            run.context.push(Context::SharedReceiver);
        }
        run
    }
}

/// For the call of a function that does nothing but return a function, those two. A factory that is
/// given a function is a wrapper.
fn made_function<'w>(link: &Link<'w>, call: Node<'w>) -> Option<(Node<'w>, Node<'w>)> {
    let callee = call.child(Role::Callee).filter(|_| !call.positional().any(|argument| argument.is(Kind::Function)))?;
    let factory = link.follow(callee).function()?;
    let only = factory.statements().next().filter(|_| factory.statements().count() == 1)?;
    Some((factory, unawaited(only))).filter(|(_, made)| made.is(Kind::Function))
}

/// Mocha gives the tests of a group one `this`.
fn uses_receiver(function: Node<'_>) -> bool {
    let has_own_receiver = |node: Node<'_>| {
        node != function && (node.is(Kind::Class) || node.is(Kind::Function) && !node.tag().ends_with("arrow"))
    };
    function.pruned(has_own_receiver).any(|node| node.is(Kind::This))
}

pub(super) fn is_text(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::Operator => node.text() == "+" && node.all(Role::Operand).any(is_text),
        kind => matches!(kind, Kind::Text | Kind::Template),
    }
}

/// A title for people to read; what is computed stands as `${name}`.
fn written(title: Node<'_>) -> String {
    let part = |part: Node<'_>| if is_text(part) { written(part) } else { format!("${{{}}}", written(part)) };
    match title.kind() {
        Kind::Template | Kind::Operator if is_text(title) => title.children().map(part).collect(),
        Kind::Member => format!("{}.{}", title.child(Role::Object).map(written).unwrap_or_default(), title.text()),
        Kind::Call => format!("{}(…)", title.child(Role::Callee).map(written).unwrap_or_default()),
        kind if kind == Kind::Name || kind.is_literal() => title.text().to_owned(),
        _ => "…".to_owned(),
    }
}
