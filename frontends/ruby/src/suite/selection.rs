//! What picks examples by their description or their place: command lines, filters and derived metadata.

use regex_lite::Regex;
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, TestRun};
use testaudit_ir::{Kind, Module, Node, Role, path};
use testaudit_syntax::scripts::{self, Invocation, PathSyntax, Paths, TestName};

use super::configuration::Configuration;
use super::dsl::{self, Word};
use super::metadata::Metadata;
use crate::command_line::{MINITEST, RSPEC, may_match};
use crate::discovery;

/// The keys of metadata that RSpec fills from an example's description or its line.
const NAME_KEYS: &[&str] =
    &["description", "full_description", "description_args", "location", "line_number", "example_group", "scoped_id"];
const PATH_KEYS: &[&str] = &["file_path", "absolute_file_path", "rerun_file_path"];

/// The calls whose block or lambda decides by an example's metadata. What a hook's body reads is a meaning.
const DECIDING_CALLS: &[&str] = &["define_derived_metadata", "filter_run"];

pub(super) fn add_context<'w>(
    link: &Link<'w>,
    module: &'w Module,
    configuration: &Configuration<'w>,
    runs: &mut [TestRun<'w>],
) {
    let file = &module.path;
    let options = discovery::options(link, file);
    options.added.iter().for_each(|added| added.add_context(file, runs));
    for command in scripts::invocations(link, &link.project_of(file), &RSPEC).iter() {
        command.add_context(file, runs);
        let read =
            |named: &String| discovery::invocation(link, named, &command.folder, discovery::words_in(link, named));
        command.settings.as_ref().and_then(read).inspect(|added| added.add_context(file, runs));
    }
    if configuration.is_minitest {
        scripts::add_context(link, &MINITEST, file, runs);
        let tasks = rake_patterns(link, file);
        runs.iter_mut().for_each(|run| run.context.extend(tasks.iter().cloned().map(Context::Token)));
    }
    let is_hook =
        |call: &Node<'w>| call.is(Kind::Call) && matches!(call.name().and_then(dsl::word), Some(Word::Hook { .. }));
    let calls = configuration.calls.iter().copied().chain(module.root().subtree().filter(is_hook));
    let selectors: Vec<_> = calls.flat_map(|call| selectors(link, call)).collect();
    let relative = format!("./{}", path::below(&options.root, file).unwrap_or(file));
    let infers_type = configuration.calls.iter().any(|call| call.name() == Some("infer_spec_type_from_file_location!"));
    let inferred = Metadata::type_of_location(file).filter(|_| infers_type);
    mark_deselected(options.added.iter(), configuration, runs);
    for run in runs {
        let context: Vec<_> = selectors.iter().filter_map(|selector| selector.context(&relative, run)).collect();
        run.context.extend(context);
        run.context.extend(inferred.map(|name| Context::Token(format!("type: :{name}"))));
    }
}

/// The patterns in the Rakefile that name a file, by which its tasks may take it or leave it.
fn rake_patterns(link: &Link<'_>, file: &str) -> Vec<String> {
    let project = link.project_of(file);
    let text = link.text(&path::child(&project, "Rakefile")).unwrap_or_default();
    let words = text.split(|letter: char| letter.is_whitespace() || "\"'[]()".contains(letter));
    let patterns = words.filter(|word| word.contains('/') && (word.contains('*') || word.ends_with(".rb")));
    let naming = patterns.filter(|pattern| Paths::new(PathSyntax::Glob, &project, pattern).matches(file));
    naming.map(|pattern| format!("the Rakefile names it by {pattern}")).collect()
}

/// Marks the examples with a tag that the settings filter out, and those beside a focused one in their file.
fn mark_deselected<'a, 'w>(
    options: impl Iterator<Item = &'a Invocation>,
    configuration: &Configuration<'w>,
    runs: &mut [TestRun<'w>],
) {
    let filter = |names: &[&str]| {
        let calls = configuration.calls.iter().filter(|call| call.name().is_some_and(|name| names.contains(&name)));
        Metadata::of(calls.flat_map(|call| call.all(Role::Argument)))
    };
    let (excluded, wanted) = (filter(&["filter_run_excluding"]), filter(&["filter_run", "filter_run_when_matching"]));
    let given = options.flat_map(|options| options.values_of("--tag").chain(options.values_of("-t")));
    let tags: Vec<_> = given.filter_map(|tag| tag.strip_prefix('~')).chain(excluded.tags()).collect();
    let is_focused = |run: &TestRun<'w>| {
        run.full_context().any(|context| matches!(context, Context::Token(word) if word == "focus"))
            || Metadata::of(run.modifiers()).tags().any(|tag| tag == "focus")
    };
    let has_focus = wanted.tags().any(|tag| tag == "focus") && runs.iter().any(is_focused);
    for run in runs {
        run.is_deselected =
            has_focus && !is_focused(run) || Metadata::of(run.modifiers()).tags().any(|it| tags.contains(&it));
    }
}

/// A use of an example's description or path to select it.
struct Selector<'w> {
    call: Node<'w>,
    key: &'w str,
    /// `None` if any value may matter.
    pattern: Option<Regex>,
}

fn selectors<'w>(link: &Link<'w>, call: Node<'w>) -> Vec<Selector<'w>> {
    let is_key = |key: &&str| NAME_KEYS.contains(key) || PATH_KEYS.contains(key);
    let decides = DECIDING_CALLS.iter().any(|start| call.name().is_some_and(|name| name.starts_with(start)));
    let code = call.all(Role::Argument).chain(call.all(Role::Block).filter(|_| decides)).flat_map(Node::subtree);
    let selector = |node: Node<'w>| match node.kind() {
        Kind::Entry => {
            let key = node.name().filter(is_key)?;
            Some(Selector {
                call,
                key,
                pattern: pattern_of(link.value_of(node.child(Role::Value)?)).filter(|_| key != "location"),
            })
        }
        Kind::Index | Kind::Call => {
            Some(Selector { call, key: node.argument(0)?.string().filter(is_key)?, pattern: None })
        }
        _ => None,
    };
    code.filter_map(selector).collect()
}

fn pattern_of(value: Node<'_>) -> Option<Regex> {
    let source = match value.kind() {
        Kind::Pattern if value.tag().is_empty() => value.text().to_owned(),
        Kind::Pattern => format!("(?{}){}", value.tag(), value.text()),
        Kind::Text => format!("^{}$", regex_lite::escape(value.text())),
        Kind::Construct if value.name() == Some("Regexp") => value.argument(0)?.string()?.to_owned(),
        _ => return None,
    };
    Regex::new(&source).ok()
}

impl<'w> Selector<'w> {
    fn context(&self, file: &str, run: &TestRun<'w>) -> Option<Context<'w>> {
        let (key, place) = (self.key, format!("{}:{}", self.call.path(), self.call.line()));
        let by_name = || Context::TitleIsInput(format!("{place} selects examples by `{key}`"));
        if NAME_KEYS.contains(&key) {
            let name = TestName::of(file, run);
            return self.pattern.as_ref().is_none_or(|pattern| may_match(pattern, &name)).then(by_name);
        }
        let Some(pattern) = &self.pattern else {
            return Some(Context::Token(format!("{place} reads the path {file}")));
        };
        let turns_on_vcr = || self.call.subtree().any(|node| node.is(Kind::Symbol) && node.text() == "vcr");
        let by_path = || Context::Token(format!("{place} selects the file"));
        pattern.is_match(file).then(|| if turns_on_vcr() { by_name() } else { by_path() })
    }
}
