//! What decides, from outside a test class, which of its tests run: the build, scripts, suites and global extensions.

use std::sync::Arc;

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, TestRun};
use testaudit_ir::{Kind, Node, Role, path};
use testaudit_syntax::scripts::{self, Filter, TestName};

use super::class::tied_to;
use super::markers::{reads_class_name, reads_test_name};
use crate::annotations::{Annotation, class_literal, constant_text};
use crate::filters::{BUILD_TOOLS, by_gradle_filter, by_qualified_name};
use crate::libraries::lists;
use crate::names;
use crate::project::Build;
use crate::source_sets;

/// A file that defines a suite holds one of these.
const SUITE_WORDS: &[&str] = &["SuiteClasses", "addTestSuite", "org.junit.platform.suite"];

const BUILD_FILES: &[&str] = &["build.gradle", "build.gradle.kts", "pom.xml"];
const TAG_EXCLUSIONS: &[&str] = &["excludeTags", "useJUnitPlatform { excludeTags", "excludeGroups", "<excludedGroups>"];

/// The services through which a runner applies a class to every test.
const SERVICES: &[&str] = &[
    "org.junit.jupiter.api.extension.Extension",
    "org.junit.platform.launcher.PostDiscoveryFilter",
    "org.testng.ITestNGListener",
];

pub(super) fn add_context<'w>(link: &Link<'w>, build: &Build, file: &str, runs: &mut [TestRun<'w>]) {
    for command in scripts::invocations(link, &link.project_of(file), &BUILD_TOOLS).iter() {
        command.add_context_by(file, runs, |run| names_of(run).into_iter().map(str::to_owned).collect());
    }
    let set = source_sets::source_set(&build.folder, file).map(|(_, set)| set);
    let sources = set.map(|set| path::child(&build.folder, &format!("src/{set}")));
    let suites = suites(link, sources.as_deref().unwrap_or(&build.folder));
    let extensions = sources.map(|sources| global_extensions(link, &sources, file)).unwrap_or_default();
    let reads_name = extensions.iter().find(|class| reads_test_name(**class)).and_then(|class| class.name());
    let reads_class = extensions.iter().copied().any(reads_class_name);
    let excluded_tags = excluded_tags(link, &build.folder);
    for run in runs {
        let tags =
            run.modifiers().filter(|marker| matches!(marker.name(), Some("Tag" | "groups"))).flat_map(Node::subtree);
        let is_deselected = tags.filter_map(Node::string).any(|tag| excluded_tags.iter().any(|it| it == tag));
        run.is_deselected = is_deselected;
        let name = TestName { file, titles: names_of(run), ..TestName::default() };
        let mut context: Vec<_> =
            build.filters.iter().chain(&*suites).filter_map(|it| it.context(&name, run)).collect();
        // Each source set has a task and a class path of its own.
        context.extend(set.filter(|set| *set != "test").map(|set| Context::Token(format!("the source set {set}"))));
        context.extend(reads_name.map(|class| Context::TitleIsInput(format!("`{class}` is given the test's name"))));
        context.extend(run.class.filter(|_| reads_class || build.picks_any_class).map(tied_to));
        run.context.extend(context);
    }
}

/// The words on the lines by which a project's build leaves tags out.
fn excluded_tags(link: &Link<'_>, folder: &str) -> Arc<Vec<String>> {
    link.shared(format!("tags left out in {folder}"), |link| {
        let texts: Vec<_> = BUILD_FILES.iter().filter_map(|name| link.text(&path::child(folder, name))).collect();
        let lines = texts.iter().flat_map(|text| text.lines());
        let lists =
            lines.filter_map(|line| TAG_EXCLUSIONS.iter().find_map(|word| line.trim_start().strip_prefix(word)));
        let words = lists.flat_map(|list| list.split(|it: char| !it.is_alphanumeric() && !"-_.".contains(it)));
        words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
    })
}

/// The names of the test's classes, outermost first, and of its method. A build never goes by a display name.
pub(super) fn names_of<'w>(run: &TestRun<'w>) -> Vec<&'w str> {
    let classes = run.class.into_iter().flat_map(|class| [class].into_iter().chain(class.ancestors()));
    let mut names: Vec<_> = [run.declaration].into_iter().chain(classes).filter_map(Node::name).collect();
    names.reverse();
    names
}

/// A filter for each list of classes, packages or methods in the suites of a source set.
fn suites(link: &Link<'_>, folder: &str) -> Arc<Vec<Filter>> {
    link.shared(format!("suites in {folder}"), |link| {
        let modules =
            link.files_containing(folder, "java", SUITE_WORDS).into_iter().filter_map(|file| link.module(file));
        let classes = modules.flat_map(|module| module.root().subtree()).filter(|node| node.is(Kind::Class));
        classes.flat_map(|class| filters_of(link, class)).collect()
    })
}

fn filters_of<'w>(link: &Link<'w>, suite: Node<'w>) -> Vec<Filter> {
    let by_class = |class: Node<'w>| by_gradle_filter(names::simple_name(class));
    let description = |node: Node<'w>| format!("the suite at {}:{}", node.path(), node.line());
    let added = suite.subtree().filter(|call| call.is(Kind::Call) && call.name() == Some("addTestSuite"));
    let patterns = added.filter_map(|call| class_literal(call.argument(0)?)).map(by_class).collect();
    let mut filters = vec![Filter { description: description(suite), patterns }];
    for annotation in Annotation::all_on(link, suite) {
        let (name, values) = (annotation.name(), annotation.node.subtree());
        let texts =
            values.clone().filter(|value| value.role() != Role::Key).filter_map(|value| constant_text(link, value));
        let patterns = if lists("IncludeClassNamePatterns ExcludeClassNamePatterns", name) {
            texts.map(|pattern| by_qualified_name(&pattern)).collect()
        } else if lists("SuiteClasses Select* IncludePackages ExcludePackages", name) {
            // A selector such as `method:shop.CartTest#adds` starts with its kind.
            let by_text =
                |text: String| by_gradle_filter(&text.rsplit(':').next().unwrap_or_default().replace('#', "."));
            let classes = values.filter_map(class_literal).filter(|_| name != "SelectMethod");
            classes.map(by_class).chain(texts.map(by_text)).collect()
        } else {
            continue;
        };
        filters.push(Filter { description: description(annotation.node), patterns });
    }
    filters
}

fn global_extensions<'w>(link: &Link<'w>, source_set: &str, file: &str) -> Vec<Node<'w>> {
    let lists = SERVICES.iter().filter_map(|it| link.text(&format!("{source_set}/resources/META-INF/services/{it}")));
    let classes = |list: Arc<str>| -> Vec<Node<'w>> {
        let names =
            list.lines().filter_map(|line| line.split('#').next()).map(str::trim).filter(|name| !name.is_empty());
        let found = names.filter_map(|name| names::qualified(link, file, &name.replace('$', ".")).class());
        found.flat_map(|class| link.classes_of(class)).collect()
    };
    lists.flat_map(classes).collect()
}
