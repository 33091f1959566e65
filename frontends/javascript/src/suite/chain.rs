//! Recognises the runner's functions under any name, with the modifiers chained onto them.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::suite::{Lifetime, Phase};
use testaudit_ir::{Kind, Node, Role};

use crate::nodes::{plain_path, uncast};
use crate::resolve::DENO_BDD;

/// Bounds the aliases, extensions and modifiers behind one callee.
const MOST_STEPS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Api {
    Test,
    Group,
    Hook(Phase, Lifetime),
}

/// Each function of a runner, with the modifier that its name implies.
const FUNCTIONS: &[(&str, Api, Option<&str>)] = &[
    ("it", Api::Test, None),
    ("test", Api::Test, None),
    ("specify", Api::Test, None),
    ("fit", Api::Test, Some("only")),
    ("xit", Api::Test, Some("skip")),
    ("xtest", Api::Test, Some("skip")),
    ("xspecify", Api::Test, Some("skip")),
    ("describe", Api::Group, None),
    ("suite", Api::Group, None),
    ("context", Api::Group, None),
    ("fdescribe", Api::Group, Some("only")),
    ("xdescribe", Api::Group, Some("skip")),
    ("xcontext", Api::Group, Some("skip")),
    ("beforeEach", Api::Hook(Phase::Before, Lifetime::Test), None),
    ("aroundEach", Api::Hook(Phase::Before, Lifetime::Test), Some("around")),
    ("setup", Api::Hook(Phase::Before, Lifetime::Test), None),
    ("afterEach", Api::Hook(Phase::After, Lifetime::Test), None),
    ("teardown", Api::Hook(Phase::After, Lifetime::Test), None),
    ("beforeAll", Api::Hook(Phase::Before, Lifetime::Shared), None),
    ("aroundAll", Api::Hook(Phase::Before, Lifetime::Shared), Some("around")),
    ("before", Api::Hook(Phase::Before, Lifetime::Shared), None),
    ("suiteSetup", Api::Hook(Phase::Before, Lifetime::Shared), None),
    ("afterAll", Api::Hook(Phase::After, Lifetime::Shared), None),
    ("after", Api::Hook(Phase::After, Lifetime::Shared), None),
    ("suiteTeardown", Api::Hook(Phase::After, Lifetime::Shared), None),
];

/// Packages whose functions mean the same as the globals of the same names.
const RUNNERS: &[&str] = &["", "vitest", "@jest/globals", "mocha", "node:test", "bun:test"];

/// Packages that are themselves the test function.
const CALLABLE: &[&str] = &["node:test", "tape", "ava"];

/// Members that give another function when they are called.
const FACTORIES: &[&str] = &["each", "for", "extend", "skipIf", "runIf", "if", "todoIf", "failingIf", "prop"];

#[derive(Clone)]
pub(crate) struct Step<'w> {
    pub word: String,
    /// The call of a factory, or the expression behind a choice between functions.
    pub call: Option<Node<'w>>,
}

#[derive(Clone)]
pub(crate) struct Chain<'w> {
    pub api: Api,
    /// Empty for a global.
    pub package: String,
    pub steps: Vec<Step<'w>>,
}

impl<'w> Chain<'w> {
    /// The function that a call calls, if the call declares a test, a group or a hook.
    pub fn of_call(link: &Link<'w>, call: Node<'w>) -> Option<Chain<'w>> {
        let callee = call.child(Role::Callee).filter(|_| call.is(Kind::Call) && call.tag() != "jsx")?;
        Reader { link, steps: 0 }.chain(callee).filter(|chain| !chain.awaits_arguments())
    }

    pub fn step(&self, word: &str) -> Option<&Step<'w>> {
        self.steps.iter().find(|step| step.word == word)
    }

    /// Deno's runner and its standard library also take a test as one record, and call skipping `ignore`.
    pub fn is_of_deno(&self) -> bool {
        self.package == "Deno" || self.package == DENO_BDD
    }

    /// Another package may give `it` a behaviour of its own.
    pub fn is_plain_runner(&self) -> bool {
        RUNNERS.contains(&self.package.as_str())
    }

    fn awaits_arguments(&self) -> bool {
        self.steps.last().is_some_and(|step| step.call.is_none() && FACTORIES.contains(&step.word.as_str()))
    }

    fn named(package: &str, word: &str) -> Option<Chain<'w>> {
        let &(_, api, implied) = FUNCTIONS.iter().find(|(name, ..)| *name == word)?;
        let steps = implied.map(|word| Step { word: word.to_owned(), call: None }).into_iter().collect();
        let chain = Chain { api, package: package.to_owned(), steps };
        let is_distinctive =
            matches!(word, "it" | "test" | "describe") || word.ends_with("Each") || word.ends_with("All");
        (is_distinctive || chain.is_plain_runner() || CALLABLE.contains(&package)).then_some(chain)
    }

    fn of_path(path: &str) -> Option<Chain<'w>> {
        let path = plain_path(path);
        let mut words = path.split('.');
        let first = words.next()?;
        let start = match Chain::named("", first) {
            Some(global) => global,
            None if CALLABLE.contains(&first) => Chain::named(first, "test")?,
            None => Chain::named(first, words.next()?)?,
        };
        Some(words.fold(start, Chain::then))
    }

    fn then(mut self, word: &str) -> Chain<'w> {
        match Chain::named(&self.package, word) {
            Some(other) => {
                self.api = other.api;
                self.steps.extend(other.steps);
            }
            None if word == "ignore" && self.is_of_deno() => return self.then("skip"),
            None => self.steps.push(Step { word: word.to_owned(), call: None }),
        }
        self
    }

    fn chosen_by(mut self, expression: Node<'w>) -> Chain<'w> {
        self.steps.push(Step { word: "chosen".to_owned(), call: Some(expression) });
        self
    }
}

struct Reader<'l, 'w> {
    link: &'l Link<'w>,
    steps: usize,
}

impl<'w> Reader<'_, 'w> {
    fn chain(&mut self, node: Node<'w>) -> Option<Chain<'w>> {
        self.steps += 1;
        let node = Some(uncast(node)).filter(|_| self.steps < MOST_STEPS)?;
        match node.kind() {
            Kind::Name | Kind::Member | Kind::Import => self.definition(node),
            Kind::Call => {
                let mut chain = self.chain(node.child(Role::Callee)?).filter(Chain::awaits_arguments)?;
                chain.steps.last_mut()?.call = Some(node);
                Some(chain)
            }
            Kind::Branch => {
                let (then, otherwise) = (self.chain(node.child(Role::Then)?), self.chain(node.child(Role::Else)?));
                let runs = |chain: &Chain<'w>| chain.step("skip").is_none();
                Some(then.clone().filter(runs).or(otherwise).or(then)?.chosen_by(node))
            }
            _ => None,
        }
    }

    fn definition(&mut self, node: Node<'w>) -> Option<Chain<'w>> {
        match self.link.resolve(node) {
            Definition::External(path) => Chain::of_path(&path),
            Definition::Node(variable) if variable.is(Kind::Name) => match variable.only_value() {
                Some(value) => self.chain(value),
                None => self.destructured(variable),
            },
            Definition::Node(exported) if exported != node => self.chain(exported),
            Definition::Unknown if node.is(Kind::Member) => {
                let object = node.child(Role::Object)?;
                let of_package = || Chain::of_path(self.link.follow(node).external_path()?);
                of_package().or_else(|| Some(self.chain(object)?.then(node.text())))
            }
            // An import that cannot be found is taken at its word.
            Definition::Unknown => Some(Chain::named("unknown", node.text())?.chosen_by(node)),
            _ => None,
        }
    }

    /// `const { it } = runner`.
    fn destructured(&mut self, variable: Node<'w>) -> Option<Chain<'w>> {
        let entry = variable.parent().filter(|parent| parent.is(Kind::Entry))?;
        let source = self.link.follow(entry.parent()?.initializer()?);
        Chain::of_path(self.link.member(&source, entry.name()?).external_path()?)
    }
}
