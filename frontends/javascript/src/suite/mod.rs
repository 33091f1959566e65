//! Finds a file's tests as the runner would while it collects them, with all that surrounds each.

mod chain;
mod collector;
mod declarations;
mod fixtures;
mod focus;
mod leftovers;
mod mocks;
mod set_up;
mod tables;
mod watchers;

use std::rc::Rc;

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, Group, Status, Suite, TestRun};
use testaudit_ir::{Kind, Module, Node, Role};
use testaudit_syntax::skips::starts_by_skipping;

pub(crate) use chain::{Api, Chain};

use crate::lower::TYPE_ONLY;
use crate::nodes::uncast;
use crate::settings;

/// How the specifiers of each browser framework begin.
const BROWSER_PACKAGES: &[(&str, &str)] = &[
    ("@playwright/", "Playwright"),
    ("playwright", "Playwright"),
    ("cypress", "Cypress"),
    ("selenium-webdriver", "Selenium"),
];

pub(crate) fn read<'w>(link: &Link<'w>, module: &'w Module) -> Suite<'w> {
    let mut suite = Suite { runs: Vec::new(), browser: browser(link, module) };
    let sections = sections(link, &module.path);
    if suite.browser.is_none() && (settings::collects(link, &module.path) || !sections.is_empty()) {
        settings::report_damage(link, &module.path);
        let mut file = collector::collect(link, module, &sections);
        let surroundings = settings::surroundings(link, &module.path);
        file.context.splice(0..0, set_up::of_file(link, module, &surroundings));
        file.flatten(link, None, &Inherited::default(), &mut suite.runs);
        let mocks = mocks::Mocks::of(link, module, &suite.runs, surroundings.clears_mocks);
        for run in &mut suite.runs {
            run.context.extend(mocks.context(run));
        }
        leftovers::mark(&mut suite.runs);
        focus::mark(link, module, &mut suite.runs);
        settings::add_selection(link, &module.path, &mut suite.runs);
    }
    for run in &mut suite.runs {
        if run.function.is_some_and(|function| starts_by_skipping(link, function)) {
            run.status = Status::Skipped;
        }
    }
    suite
}

/// The `if (import.meta.vitest)` statements of a production file in which Vitest looks for tests.
pub(crate) fn sections<'w>(link: &Link<'w>, file: &str) -> Vec<Node<'w>> {
    let is_searched = link.frontend().language(file).is_some()
        && settings::searches_source(link, file)
        && link.text(file).is_some_and(|text| text.contains("import.meta.vitest"))
        && !link.frontend().is_test_code(link, file);
    let is_the_switch = |it: Node<'w>| it.text() == "vitest" && it.objects().any(|owner| owner.text() == "import.meta");
    let is_section =
        |it: &Node<'w>| it.child(Role::Condition).is_some_and(|condition| is_the_switch(uncast(condition)));
    let module = is_searched.then(|| link.module(file)).flatten();
    module.into_iter().flat_map(|module| module.root().statements()).filter(is_section).collect()
}

fn browser<'w>(link: &Link<'w>, module: &'w Module) -> Option<&'static str> {
    let framework =
        |package: &str| BROWSER_PACKAGES.iter().find(|(start, _)| package.starts_with(start)).map(|(_, name)| *name);
    let of_statements = module.root().statements().find_map(|statement| match statement.kind() {
        Kind::Import if statement.tag() != TYPE_ONLY => framework(statement.text()),
        _ => framework(&Chain::of_call(link, statement)?.package),
    });
    let uses_cy =
        || module.root().subtree().any(|node| node.is(Kind::Name) && node.binding().is_none() && node.text() == "cy");
    of_statements.or_else(|| (settings::is_cypress(&module.path) || uses_cy()).then_some("Cypress"))
}

/// A group while it is being read. Its context is whole only at its end, since a hook applies
/// wherever in the group it stands. A loop, a branch or a helper's call is a scope without a title.
#[derive(Default)]
struct Scope<'w> {
    title: Option<String>,
    context: Vec<Context<'w>>,
    entries: Vec<Entry<'w>>,
    passes_down: Inherited<'w>,
}

enum Entry<'w> {
    Test(TestRun<'w>),
    Scope(Scope<'w>),
}

#[derive(Clone, Default)]
struct Inherited<'w> {
    is_skipped: bool,
    /// Why no test in the scope can be modelled.
    unresolved: Option<&'static str>,
    /// Fixtures that replace those of each test's own function.
    overrides: Vec<Context<'w>>,
}

impl<'w> Scope<'w> {
    fn flatten(
        mut self,
        link: &Link<'w>,
        parent: Option<Rc<Group<'w>>>,
        outer: &Inherited<'w>,
        runs: &mut Vec<TestRun<'w>>,
    ) {
        self.context.extend(set_up::queued_results(&self.context));
        self.context.extend(watchers::of_group(link, &self.context));
        let group = Rc::new(Group { parent, title: self.title, context: self.context });
        let inherited = Inherited {
            is_skipped: outer.is_skipped || self.passes_down.is_skipped,
            unresolved: outer.unresolved.or(self.passes_down.unresolved),
            overrides: [outer.overrides.clone(), self.passes_down.overrides].concat(),
        };
        for entry in self.entries {
            match entry {
                Entry::Scope(scope) => scope.flatten(link, Some(Rc::clone(&group)), &inherited, runs),
                Entry::Test(mut run) => {
                    run.group = Some(Rc::clone(&group));
                    run.context.extend(inherited.overrides.iter().cloned());
                    if inherited.is_skipped {
                        run.status = Status::Skipped;
                    } else if let (Status::Runs, Some(reason)) = (&run.status, inherited.unresolved) {
                        run.status = Status::Unresolved(reason.to_owned());
                    }
                    runs.push(run);
                }
            }
        }
    }
}
