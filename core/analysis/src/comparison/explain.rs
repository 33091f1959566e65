//! What the comparison sees in one run, in words and places.

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, Lifetime, Phase, Rows, TestRun};
use testaudit_ir::{Kind, Node, Place};

use super::compare::{Body, Surroundings};
use super::lasting::{Examiner, Resets};
use super::reach::Site;
use super::read::{Target, Token, What};
use super::suite_index::SuiteIndex;
use super::test_scope::{Key, TestScope};
use super::{checks, short};

#[derive(Default)]
pub struct Account {
    /// The body, token by token, without what does not count.
    pub body: Vec<Piece>,
    /// What applies to every test around it, in order; then what this test reaches.
    pub context: Vec<Piece>,
    pub shared_state: Option<String>,
    pub reads_title: Option<String>,
    pub is_placeholder: bool,
}

/// Two pieces are the same just when their hashes are.
pub struct Piece {
    pub hash: u64,
    pub description: String,
    pub place: Option<Place>,
}

/// `runs` are all those of the test file, and `run` is one of them.
pub fn account<'w>(link: &Link<'w>, runs: &[TestRun<'w>], run: &TestRun<'w>) -> Account {
    let Some(function) = run.function else { return Account::default() };
    let library = SuiteIndex::new(link, runs);
    let surroundings = Surroundings::of(&library, run);
    let body = Body::of(function, &surroundings);
    let setting = &surroundings.setting;
    let mut sites: Vec<_> = surroundings.ambient.sites.keys().chain(body.reach.sites.keys()).copied().collect();
    sites.sort_by_cached_key(|&site| match site {
        Site::Context(position) => (position, String::new(), None),
        _ => (usize::MAX, describe(setting, site).0, setting.entry(site).digest),
    });
    sites.dedup();
    let piece = |site| {
        let (hash, (description, node)) = (short(setting.entry(site).digest?), describe(setting, site));
        Some(Piece { hash, description, place: node.map(Place::of) })
    };
    let word = |(token, hash): (&Token<'w>, u64)| Piece {
        hash,
        description: meaning(token, &body.keys),
        place: Some(Place::of(token.node)),
    };
    let position = runs.iter().position(|other| std::ptr::eq(other, run));
    let carried = || {
        let twin_keys: Vec<_> =
            super::compare::compare(link, runs, true, &[]).iter().map(|it| it.comparison.twin_key()).collect();
        Examiner::new(link, runs, &twin_keys).carried(position?, Resets::Count)
    };
    Account {
        body: body.reading.tokens.iter().zip(body.words()).map(word).collect(),
        context: sites.into_iter().filter_map(piece).collect(),
        shared_state: body.hazards.shared_state.as_deref().map(str::to_owned).or_else(carried),
        reads_title: body.hazards.reads_title.as_deref().map(str::to_owned),
        is_placeholder: checks::is_placeholder(link, function),
    }
}

fn meaning(token: &Token<'_>, keys: &[Key<'_>]) -> String {
    let node = token.node;
    match token.what {
        What::Local(number) => format!("local number {}", number + 1),
        What::Reference(position) => match &keys[position as usize] {
            Key::Identity(Target::Node(definition)) => {
                format!("defined at {}:{}", definition.path(), definition.line())
            }
            Key::Identity(Target::External(path) | Target::Namespace(path)) => format!("`{path}`"),
            Key::Identity(Target::Unknown { file, .. }) => format!("a name of {file} with no known definition"),
            Key::Supplied(name) => format!("whatever the context supplies as `{name}`"),
            Key::PerTest(number) => format!("variable number {} of the hooks and tables", number + 1),
            Key::Position(number) => format!("parameter number {}", number + 1),
            Key::Overridden => "the overridden definition".to_owned(),
        },
        _ if node.is(Kind::Other) => node.tag().replace('_', " "),
        _ => {
            let detail = if node.kind().is_literal() || node.text().is_empty() { node.tag() } else { node.text() };
            format!("{} {detail}", format!("{:?}", node.kind()).to_lowercase()).trim_end().to_owned()
        }
    }
}

fn describe<'w>(setting: &TestScope<'_, 'w>, site: Site<'w>) -> (String, Option<Node<'w>>) {
    match site {
        Site::Context(position) => describe_context(setting.context[position]),
        Site::Provider(position) => {
            let provider = setting.providers[position].0;
            let lifetime = if provider.lifetime == Lifetime::Shared { ", built once" } else { "" };
            (format!("fixture `{}`{lifetime}", provider.name), Some(provider.code))
        }
        Site::EveryProvider => ("every fixture in scope".to_owned(), None),
        Site::BuiltIn(name) => (format!("fixture `{name}` of the runner or a plugin"), None),
        Site::Column(name, _) => (format!("column `{name}`, which fixtures see too"), None),
        Site::Member(name) => {
            (format!("member `{name}`"), setting.class.and_then(|class| setting.library.link.class_member(class, name)))
        }
        Site::ForeignBases => ("base classes outside the tests".to_owned(), setting.class),
        Site::Variable(field) => (format!("field `{}`", field.text()), Some(field)),
        Site::SharedCell(column) => (format!("column `{}`", column.text()), Some(column)),
        Site::Helper(code) => ("helper that uses what the hooks set".to_owned(), Some(code)),
    }
}

fn describe_context<'w>(context: &Context<'w>) -> (String, Option<Node<'w>>) {
    let at = |description: &str, node| (description.to_owned(), Some(node));
    match context {
        &Context::Hook { code, phase, lifetime } => {
            let when = if phase == Phase::Before { "before" } else { "after" };
            at(&format!("hook {when} {}", if lifetime == Lifetime::Test { "each test" } else { "all tests" }), code)
        }
        &Context::SetUp(code) => at("set-up statement", code),
        &Context::Modifier(code) => at("modifier", code),
        &Context::ExpectsError(code) => at("expected error", code),
        Context::Provider(provider) => at(&format!("`{}` runs unasked", provider.name), provider.code),
        Context::Table(table) => match &table.rows {
            Rows::Listed(rows) => (format!("table of {} rows", rows.len()), rows.first().map(|row| row.node)),
            Rows::Computed { source, .. } | Rows::Unknown(source) => at("table", *source),
        },
        Context::Token(text) | Context::NameFilter(text) => (text.clone(), None),
        Context::SharedState(state) => (format!("shared state: {state}"), None),
        Context::TitleIsInput(how) => (format!("the title is an input: {how}"), None),
        Context::Integration(mark) => (format!("integration test: {mark}"), None),
        Context::Concurrent => ("runs at the same time as other tests".to_owned(), None),
        &Context::Renewed(variable) => at("object that is put back between tests", variable),
        &Context::LeftBehind(change) => at("left in force by an earlier test", change),
        Context::SharedReceiver => ("one instance serves all the tests of the class".to_owned(), None),
        Context::Neighbours(files) => (format!("{} files share their variables", files.len()), None),
        Context::ParametersByName => ("parameters are filled by name".to_owned(), None),
    }
}
