//! What a test checks when it touches no production code, and when that is its very purpose.

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::suite::Context;
use testaudit_ir::{Kind, Node, Place, Role, path};

use super::footprint::{Footprint, Subject};
use super::layout::is_assertion;
use super::originals::{self, extensions};
use super::{Substitute, intent};

/// Words in the title of a test whose point is that its file loads.
const LOADING: &[&str] = &["import", "load", "compile", "require"];
const TEST_FOLDERS: &[&str] = &["spec", "specs", "test", "tests"];

/// Whether a test with a closed footprint is, or may be, of use all the same.
pub(super) fn is_excused<'w>(subject: &Subject<'_, 'w>, footprint: &Footprint<'w>) -> bool {
    let may_matter = |&(name, helper): &(&str, Node<'w>)| {
        lies_apart(subject, helper) || is_used_by_other_files(subject, name, helper)
    };
    checks_loading(subject, footprint)
        || switches_off_an_inherited_test(subject)
        || may_use_an_added_method(subject, footprint)
        || footprint.helpers.iter().any(may_matter)
}

/// What a test with a closed footprint checks. The most telling answer comes first.
pub(super) fn substitute<'w>(subject: &Subject<'_, 'w>, footprint: &Footprint<'w>) -> Substitute {
    let link = subject.layout.link;
    let is_own_code = |helper: &&(&str, Node<'w>)| {
        matches!(helper.1.kind(), Kind::Function | Kind::Class) && !subject.layout.is_root(helper.1)
    };
    let mut own_code = footprint.helpers.iter().filter(is_own_code);
    let copy = |&(name, helper): &(&str, Node<'w>), original| Substitute::Copy {
        name: name.to_owned(),
        place: Place::of(helper),
        original,
    };
    let pasted = own_code.clone().find_map(|helper| Some(copy(helper, Some(originals::of(link, helper.0, helper.1)?))));

    let is_called = |&&(name, helper): &&(&str, Node<'w>)| {
        let makes_a_mock = footprint.mocks.iter().any(|mock| helper.contains(*mock));
        helper.is(Kind::Function) && !makes_a_mock && is_named_in(subject.function, name) && computes(link, helper)
    };
    // A decorator may hand the test a mock that it never uses.
    let is_used = |mock: &&Node<'w>| mock.child(Role::Target).is_none_or(|name| name.occurrences().nth(1).is_some());
    pasted
        .or_else(|| footprint.apps.first().map(|app| Substitute::App(Place::of(*app))))
        .or_else(|| own_code.clone().find(is_called).map(|helper| copy(helper, None)))
        .or_else(|| footprint.mocks.iter().find(is_used).map(|mock| Substitute::Mock(Place::of(*mock))))
        .or_else(|| own_code.find(|it| computes(link, it.1)).map(|helper| copy(helper, None)))
        .unwrap_or(if is_empty(subject.function) { Substitute::Nothing } else { Substitute::OwnValues })
}

/// Whether a helper works something out. A type, a builder of data and a check do not.
fn computes<'w>(link: &Link<'w>, helper: Node<'w>) -> bool {
    let is_data = |result: Node<'w>| matches!(result.kind(), Kind::Record | Kind::Collection);
    let has_code = helper.subtree().any(|node| node.is(Kind::Function) && node.child(Role::Body).is_some());
    let decides = helper.subtree().any(|node| matches!(node.kind(), Kind::Branch | Kind::Loop | Kind::Class));
    has_code
        && !helper.subtree().any(|node| is_assertion(link, node))
        && (decides || !crate::calls::results(helper).all(is_data))
}

fn is_empty(function: Node<'_>) -> bool {
    function.statements().all(|statement| statement.kind().is_literal())
}

/// An empty override is a way to skip a test for one subclass.
fn switches_off_an_inherited_test(subject: &Subject<'_, '_>) -> bool {
    let (link, test) = (subject.layout.link, subject.function);
    let mut bases = test.owner().into_iter().flat_map(|class| link.classes_of(class).into_iter().skip(1));
    is_empty(test) && bases.any(|base| !link.own_members(base, test.name().unwrap_or_default()).is_empty())
}

/// A test that is named for an import passes if its file loads, whatever it asserts.
fn checks_loading(subject: &Subject<'_, '_>, footprint: &Footprint<'_>) -> bool {
    let link = subject.layout.link;
    let mut imports = subject.function.module().root().statements().filter(|it| it.is(Kind::Import));
    let reads_nothing = || {
        footprint.helpers.is_empty()
            && footprint.mocks.is_empty()
            && !subject.function.subtree().any(|it| it.is(Kind::Assign))
    };
    intent::words(&subject.run.title).any(|word| LOADING.iter().any(|start| word.starts_with(start)))
        && reads_nothing()
        && imports.any(|import| link.resolve(import).external_path().is_none())
}

/// Whether the test may use a method that production code adds to one of the language's own classes.
fn may_use_an_added_method(subject: &Subject<'_, '_>, footprint: &Footprint<'_>) -> bool {
    struct Added(FxHashSet<String>);
    let (link, testing, own) = (subject.layout.link, subject.layout.testing, subject.function.path());
    if testing.class_openers.is_empty() {
        return false;
    }
    let project = link.project_of(own);
    let added = link.shared((&*project, path::extension(own)), |link| {
        let files = extensions(link, own)
            .flat_map(|extension| link.files_containing(&project, extension, testing.class_openers));
        let modules = files.filter_map(|file| link.module(file)).filter(|module| !link.is_test_code(module.root()));
        let methods = modules.flat_map(|module| module.root().subtree()).filter_map(testing.added_method);
        Added(methods.map(str::to_owned).collect())
    });
    footprint.words.iter().any(|word| added.0.contains(*word))
}

/// Production code may have a path that looks like support for tests, so a helper's own path proves nothing. It must
/// share a folder with the test, or be called by the runner.
fn lies_apart<'w>(subject: &Subject<'_, 'w>, helper: Node<'w>) -> bool {
    let (own, other) = (path::folder(subject.function.path()), path::folder(helper.path()));
    let common = own.split('/').zip(other.split('/')).take_while(|(one, other)| one == other);
    let mut words = common.flat_map(|(folder, _)| intent::words(folder));
    own != other && !subject.layout.is_root(helper) && !words.any(|word| TEST_FOLDERS.contains(&&*word))
}

/// A test of a helper that other test files rely on guards them.
fn is_used_by_other_files<'w>(subject: &Subject<'_, 'w>, name: &str, helper: Node<'w>) -> bool {
    let (link, own_file) = (subject.layout.link, subject.run.declaration.path());
    if helper.enclosing(Kind::Function).is_some() && helper.path() == own_file || !is_named_in(subject.function, name) {
        return false;
    }
    let is_neighbour = |file: &str| {
        subject.context.iter().any(|it| matches!(it, Context::Neighbours(files) if files.contains(&file)))
            && helper.owner().is_none()
    };
    let can_see_it = |file: &str| {
        let spells_its_file = || link.text(file).is_some_and(|text| text.contains(path::stem(helper.path())));
        helper.path() != own_file || is_neighbour(file) || spells_its_file()
    };
    let project = link.project_of(own_file);
    let naming = link.shared(("files that spell", &*project, path::extension(own_file), name), |link| {
        let files = link.files_containing(&project, path::extension(own_file), &[name]).into_iter();
        files.filter(|file| link.frontend().is_test_code(link, file)).map(str::to_owned).collect::<Vec<_>>()
    });
    let uses_it = |file: &str| {
        link.module(file)
            .is_none_or(|it| is_named_in(it.root(), name) && link.declarations_in(file).of(name).is_empty())
    };
    naming.iter().any(|file| file != own_file && file != helper.path() && can_see_it(file) && uses_it(file))
}

fn is_named_in(code: Node<'_>, name: &str) -> bool {
    code.subtree().any(|node| matches!(node.kind(), Kind::Name | Kind::Member) && node.text() == name)
}
