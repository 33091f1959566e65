//! TestNG: the options of its `@Test`, classes whose public methods are all tests, and data providers.

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, Rows};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::class::{Method, tied_to};
use super::sources::{Consumer, listed_table};
use super::{factories, has_modifier, markers};
use crate::annotations::{Annotation, class_literal};
use crate::libraries::lists;
use crate::names;

pub(super) const TEST: &str = "org.testng.annotations.Test";
pub(super) const PACKAGE: &str = "org.testng.annotations";

/// Types of the parameters that TestNG fills itself. Each tells which test is running.
const INJECTED: &str = "java.lang.reflect.Method org.testng.I* org.testng.xml.XmlTest";

/// Gives the `@Test` of a class to each of its public methods that has no role of its own.
pub(super) fn mark_tests_of_classes<'w>(link: &Link<'w>, methods: &mut [Method<'w>]) {
    for (method, annotations) in methods.iter_mut().filter(|(method, _)| has_modifier(*method, "public")) {
        let has_a_role = |mark: &Annotation<'w>| {
            mark.package() == PACKAGE && !lists("Ignore Parameters", mark.name()) && method.contains(mark.node)
        };
        let lineage = method.owner().map(|owner| link.classes_of(owner)).unwrap_or_default();
        let of_class = lineage.into_iter().flat_map(|class| Annotation::all_on(link, class)).find(|it| it.is(TEST));
        if let Some(of_class) = of_class.filter(|_| !annotations.iter().any(has_a_role)) {
            annotations.retain(|inherited| !inherited.is(TEST));
            annotations.push(of_class);
        }
    }
}

/// Whether a test or hook is turned off.
pub(super) fn is_off<'w>(link: &Link<'w>, annotation: &Annotation<'w>) -> bool {
    let is = |element, text| annotation.element(element).is_some_and(|value| link.value_of(value).text() == text);
    annotation.package() == PACKAGE && (is("enabled", "false") || is("invocationCount", "0"))
}

pub(super) fn starts_by_skipping<'w>(link: &Link<'w>, method: Node<'w>) -> bool {
    let thrown = method.statements().next().filter(|first| first.is(Kind::Throw)).and_then(|it| it.child(Role::Value));
    let class = thrown.and_then(|error| error.child(Role::Callee));
    class.is_some_and(|class| link.type_definition(class).is_external("org.testng.SkipException"))
}

/// What the elements of a `@Test` add to the context.
pub(super) fn options<'w>(link: &Link<'w>, test: &Annotation<'w>) -> Vec<Context<'w>> {
    let mut context = Vec::new();
    for (name, value) in test.elements() {
        let option = Context::Modifier(value.parent().unwrap_or(value));
        match name {
            "description" | "testName" | "dataProvider" | "dataProviderClass" => {}
            "enabled" if value.text() == "true" => {}
            "expectedExceptions" => {
                let errors = test.values(name).into_iter().map(|error| class_literal(error).unwrap_or(error));
                context.extend(errors.map(Context::ExpectsError));
            }
            "groups" => {
                context.push(option);
                context.extend(markers::integration_tag(link, value).map(Context::Integration));
            }
            "priority" | "dependsOnGroups" | "dependsOnMethods" => {
                context.extend([option, Context::SharedState("the tests run in a fixed order".to_owned())]);
                // The name of a method is looked up in the test's own class.
                context.extend(value.enclosing(Kind::Class).filter(|_| name == "dependsOnMethods").map(tied_to));
            }
            "threadPoolSize" => context.extend([option, Context::Concurrent]),
            _ => context.push(option),
        }
    }
    context
}

/// What a hook's options and parameters add.
pub(super) fn hook_context<'w>(link: &Link<'w>, (hook, annotations): &Method<'w>) -> Vec<Context<'w>> {
    let marks: Vec<_> = annotations.iter().filter(|mark| mark.package() == PACKAGE).collect();
    let options = marks.iter().filter(|mark| mark.elements().next().is_some()).map(|it| Context::Modifier(it.node));
    options.chain(name_reader(link, *hook).filter(|_| !marks.is_empty())).collect()
}

fn name_reader<'w>(link: &Link<'w>, function: Node<'w>) -> Option<Context<'w>> {
    let mut types = function.all(Role::Parameter).filter_map(|parameter| parameter.child(Role::Type));
    types.find(|written| names::external_type(link, *written).is_some_and(|path| lists(INJECTED, &path)))?;
    Some(Context::TitleIsInput(format!("`{}` is told which test is running", function.name()?)))
}

/// What a class adds as a listener of its own tests, or by being built in a factory.
pub(super) fn class_context<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Context<'w>> {
    let listens = link.lineage(class).iter().any(|base| base.external_path().is_some_and(|it| lists(INJECTED, it)));
    let mut context = Vec::from_iter(listens.then(|| Context::TitleIsInput("its class listens to the runner".into())));
    let constructors = class.all(Role::Member).filter(|member| member.has(Flags::CONSTRUCTOR));
    let targets: Vec<_> = constructors.flat_map(|constructor| constructor.all(Role::Parameter)).collect();
    if let Some(&first) = targets.first() {
        context.extend([tied_to(class), Context::table(targets, Rows::Unknown(first))]);
    }
    context
}

/// The rows of a test's data provider. Any other values come from a suite's file or the runner, and are not known.
pub(super) fn tables<'w>(link: &Link<'w>, annotations: &[Annotation<'w>], test: &Consumer<'w>) -> Vec<Context<'w>> {
    let Consumer { class, method, targets } = test;
    let of_classes = link.classes_of(*class).into_iter().flat_map(|class| Annotation::all_on(link, class));
    let marks: Vec<_> = annotations.iter().cloned().chain(of_classes).filter(|mark| mark.is(TEST)).collect();
    let Some(&first) = targets.first() else {
        // Rows without cells still say how often the test runs.
        let repeats = marks.iter().filter_map(|mark| mark.element("dataProvider"));
        return repeats.flat_map(|name| [Context::Modifier(name), tied_to(*class)]).collect();
    };
    let mut context = Vec::from_iter(name_reader(link, *method));
    let Some((provider, mark)) = provider(link, &marks, *class) else {
        context.extend(marks.iter().filter_map(|mark| mark.element("dataProvider")).map(Context::Modifier));
        context.extend([tied_to(*class), Context::table(targets.clone(), Rows::Unknown(first))]);
        return context;
    };
    context.extend(name_reader(link, provider));
    let is_plain =
        context.is_empty() && mark.element("indices").is_none() && targets.iter().all(|it| it.tag() != "rest");
    context.extend(mark.element("parallel").filter(|value| value.text() != "false").map(|_| Context::Concurrent));
    if !is_plain {
        context.extend([Context::Modifier(provider), Context::table(targets.clone(), Rows::Unknown(mark.node))]);
    } else if let Some(rows) = factories::listed(link, provider, targets) {
        context.push(listed_table(targets, rows));
    } else {
        context.push(Context::table(targets.clone(), factories::computed(provider, targets)));
    }
    context
}

/// The provider that the nearest of these `@Test` annotations names, with its own annotation.
fn provider<'w>(link: &Link<'w>, tests: &[Annotation<'w>], class: Node<'w>) -> Option<(Node<'w>, Annotation<'w>)> {
    let name = tests.iter().find(|test| test.element("dataProvider").is_some())?.text(link, "dataProvider")?;
    let home = match tests.iter().find_map(|test| test.element("dataProviderClass")) {
        Some(written) => link.type_definition(written).class()?,
        None => class,
    };
    let methods = link.classes_of(home).into_iter().flat_map(|class| class.all(Role::Member));
    let (method, mark) = methods.filter(|member| member.is(Kind::Function)).find_map(|method| {
        let mark = Annotation::all_on(link, method).into_iter().find(|mark| mark.name() == "DataProvider")?;
        (mark.text(link, "name").as_deref().or(method.name()) == Some(&name)).then_some((method, mark))
    })?;
    // A subclass may override it without repeating the annotation.
    let is_its_override = |other: &Node<'w>| other.is(Kind::Function) && other.child(Role::Parameter).is_none();
    let last = link.class_member(home, method.name()?).filter(|other| other.owner() != method.owner());
    Some((last.filter(is_its_override).unwrap_or(method), mark))
}
