//! What singles out a TestNG test from outside its class: a suite's XML file, a listener, or a test that depends on it.

use regex_lite::escape;
use roxmltree::Node as Element;
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, TestRun};
use testaudit_ir::{Kind, Node};
use testaudit_syntax::scripts::{Filter, NameTest, TestName};

use super::markers::reads_test_name;
use crate::annotations::constant_text;
use crate::filters::by_qualified_name;
use crate::libraries::lists;
use crate::{manifests, poms};

/// Types through which code outside a test's class can skip, repeat or prepare it.
const LISTENERS: &str = "org.testng.IAnnotationTransformer* org.testng.IHookable org.testng.IInvokedMethodListener* \
    org.testng.IMethodInterceptor org.testng.IMethodSelector org.testng.ITestListener org.testng.TestListenerAdapter";

/// A file that defines a listener holds one of these.
const LISTENER_WORDS: &[&str] = &[
    "IAnnotationTransformer",
    "IHookable",
    "IInvokedMethodListener",
    "IMethodInterceptor",
    "IMethodSelector",
    "TestListener",
];

#[derive(Default)]
struct Suites {
    filters: Vec<Filter>,
    is_concurrent: bool,
    picks_rows: bool,
}

/// One entry of a `dependsOnMethods`.
struct Dependency {
    /// The file that it is written in, unless it names the class of its method.
    file: Option<String>,
    /// `None` if it cannot be read.
    pattern: Option<NameTest>,
}

pub(super) fn context<'w>(link: &Link<'w>, project: &str, name: &TestName<'_>, run: &TestRun<'w>) -> Vec<Context<'w>> {
    // A suite may stand above the project whose classes it lists.
    let suites = link.shared("TestNG suites", suites);
    let mut context: Vec<_> = suites.filters.iter().filter_map(|filter| filter.context(name, run)).collect();
    context.extend(suites.is_concurrent.then_some(Context::Concurrent));
    context.extend(suites.picks_rows.then(|| Context::SharedState("a suite picks rows by their numbers".to_owned())));
    let files: Vec<_> = run.class.into_iter().flat_map(|class| link.classes_of(class)).map(Node::path).collect();
    let needs_it = |dependency: &Dependency| {
        dependency.file.as_deref().is_none_or(|file| files.contains(&file))
            && dependency.pattern.as_ref().is_none_or(|pattern| pattern(name))
    };
    if link.shared(project, |link| dependencies(link, project)).iter().any(needs_it) {
        let test = name.titles.join(".");
        context.push(Context::NameFilter(format!("another test depends on {test} in {}", name.file)));
    }
    let listener = link.shared(("TestNG listener", project), |link| listener_of_names(link, project));
    context.extend(listener.iter().map(|class| Context::TitleIsInput(format!("`{class}` is given the test's name"))));
    context
}

/// A listener that reads the names of tests. A suite, the build, a script or any one class can turn it on for all.
fn listener_of_names<'w>(link: &Link<'w>, project: &str) -> Option<String> {
    let projects = std::iter::once(project.to_owned()).chain(manifests::projects_used_by(link, project));
    let files = projects.flat_map(|project| link.files_containing(&project, "java", LISTENER_WORDS));
    let nodes = files.filter_map(|file| link.module(file)).flat_map(|module| module.root().subtree());
    let is_listener = |class: &Node<'w>| {
        link.lineage(*class).iter().any(|base| base.external_path().is_some_and(|path| lists(LISTENERS, path)))
    };
    let mut listeners = nodes.filter(|node| node.is(Kind::Class)).filter(is_listener);
    listeners.find(|class| link.classes_of(*class).into_iter().any(reads_test_name))?.name().map(str::to_owned)
}

fn dependencies(link: &Link<'_>, project: &str) -> Vec<Dependency> {
    let files = link.files_containing(project, "java", &["dependsOnMethods"]).into_iter();
    let nodes = files.filter_map(|file| link.module(file)).flat_map(|module| module.root().subtree());
    let lists = nodes.filter(|node| node.is(Kind::Call)).filter_map(|call| call.keyword("dependsOnMethods"));
    let entries = lists.flat_map(|list| if list.is(Kind::Collection) { list.children().collect() } else { vec![list] });
    let dependency = |entry: Node<'_>, text: Option<String>| Dependency {
        file: text.as_ref().is_none_or(|text| !text.contains('.')).then(|| entry.path().to_owned()),
        pattern: text.and_then(|text| by_qualified_name(&format!(r"(.*\.)?(?:{text})"))),
    };
    entries.map(|entry| dependency(entry, constant_text(link, entry))).collect()
}

fn suites(link: &Link<'_>) -> Suites {
    let mut suites = Suites::default();
    for file in link.files_containing("", "xml", &["<classes>", "<packages>"]) {
        let Some(text) = link.text(file).filter(|text| text.contains("<suite")) else { continue };
        let Some(document) = poms::parse(text.trim_start()) else {
            link.report_damaged_settings(file, "it is not well-formed XML");
            suites.filters.push(Filter { description: format!("the suite {file}"), patterns: vec![None] });
            continue;
        };
        let elements = || document.descendants().filter(Element::is_element);
        let is_parallel = |element: Element<'_, '_>| element.attribute("parallel").is_some_and(|mode| mode != "none");
        suites.is_concurrent |= elements().any(is_parallel);
        suites.picks_rows |= elements().any(|element| element.has_attribute("invocation-numbers"));
        for (number, patterns) in elements().flat_map(selections).enumerate() {
            suites.filters.push(Filter { description: format!("list {} of the suite {file}", number + 1), patterns });
        }
    }
    suites
}

/// The lists of tests that one element treats differently from all others.
fn selections(element: Element<'_, '_>) -> Vec<Vec<Option<NameTest>>> {
    let owner = element.ancestors().find(|above| above.has_tag_name("class") || above.has_tag_name("package"));
    let name = element.attribute("name").unwrap_or_default();
    match (element.tag_name().name(), owner) {
        ("test", _) => vec![element.descendants().filter_map(pattern_of).map(|it| by_qualified_name(&it)).collect()],
        ("class", _) if element.first_element_child().is_some() => vec![vec![by_qualified_name(&escape(name))]],
        ("include" | "exclude", Some(class)) if class.has_tag_name("class") => {
            // Versions differ on whether the pattern must match the whole name.
            let class = pattern_of(class).unwrap_or_default();
            ["", ".*"].map(|rest| vec![by_qualified_name(&format!(r"{class}\.{rest}(?:{name}){rest}"))]).into()
        }
        ("include" | "exclude", Some(_)) | ("method-selector", _) => vec![vec![None]],
        _ => Vec::new(),
    }
}

/// A regular expression for the classes that a `<class>` or `<package>` names.
fn pattern_of(element: Element<'_, '_>) -> Option<String> {
    let name = element.attribute("name")?;
    match (element.tag_name().name(), name.strip_suffix(".*")) {
        ("class", _) => Some(escape(name)),
        ("package", Some(root)) => Some(format!(r"{}\..*", escape(root))),
        ("package", None) => Some(format!(r"{}\.[^.]*", escape(name))),
        _ => None,
    }
}
