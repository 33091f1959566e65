//! What a name means when its file does not bind it: an inherited member, a static import, a class
//! of the same package, or one from a wildcard import.

use std::cmp::Reverse;
use std::rc::Rc;

use testaudit_ir::link::{DeclarationSearch, Definition, Link};
use testaudit_ir::{Declares, Flags, Kind, Module, Node, Role, path};

use crate::libraries::{self, OBJECT_METHODS};
use crate::wildcards;

/// Java looks up methods, variables and types apart.
#[derive(Clone, Copy, PartialEq)]
enum Sought {
    /// A method, by the number of arguments that it is given.
    Method(usize),
    VariableOrType,
    Type,
}

pub(crate) fn free<'w>(link: &Link<'w>, name: Node<'w>) -> Definition<'w> {
    let sought = match (name.declares(), name.role(), name.parent()) {
        (Declares::Unscoped, Role::Target, Some(imported)) => return link.resolve(imported),
        (Declares::Unscoped, Role::Callee, Some(call)) if call.is(Kind::Call) => {
            Sought::Method(call.all(Role::Argument).count())
        }
        (Declares::Unscoped, ..) => return Definition::external(name.text()),
        (_, Role::Type | Role::Base | Role::Throws | Role::Callee, _) => Sought::Type,
        _ => Sought::VariableOrType,
    };
    (in_enclosing_classes(link, name, sought).map(Definition::Node))
        .or_else(|| statically_imported(link, name, sought))
        .or_else(|| class_in_package(link, name, sought).map(Definition::Node))
        .or_else(|| through_wildcards(link, name, sought))
        .unwrap_or_else(|| outside(link, name, sought))
}

/// The field that a name would mean if no local had its spelling.
pub(crate) fn field_in_scope<'w>(link: &Link<'w>, name: Node<'w>) -> Option<Definition<'w>> {
    let sought = Sought::VariableOrType;
    (in_enclosing_classes(link, name, sought).map(Definition::Node))
        .or_else(|| statically_imported(link, name, sought))
        .or_else(|| through_wildcards(link, name, sought))
        .filter(|found| found.class().is_none())
}

pub(crate) fn field<'w>(link: &Link<'w>, class: Node<'w>, name: &str) -> Option<Node<'w>> {
    member(link, class, name, Sought::VariableOrType)
}

/// The classes whose members are in scope at `node`, innermost first. A class's own bases and
/// annotations stand outside it.
fn classes_around(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let inside = std::iter::once(node).chain(node.ancestors());
    let parts = inside.filter(|part| !matches!(part.role(), Role::Base | Role::Annotation));
    parts.filter_map(Node::parent).filter(|parent| parent.is(Kind::Class))
}

fn in_enclosing_classes<'w>(link: &Link<'w>, name: Node<'w>, sought: Sought) -> Option<Node<'w>> {
    let own_type_parameter = || {
        let header = name.enclosing(Kind::Class)?.children().take_while(|child| child.role() != Role::Member);
        let mut declared = header.filter(|child| child.tag() == "type_parameters").flat_map(Node::subtree);
        declared.find(|other| other.declares() == Declares::InBlock && other.text() == name.text())
    };
    classes_around(name).find_map(|class| member(link, class, name.text(), sought)).or_else(own_type_parameter)
}

/// Of overloads it gives one that takes that many arguments.
fn member<'w>(link: &Link<'w>, class: Node<'w>, name: &str, sought: Sought) -> Option<Node<'w>> {
    let lineage = link.lineage(class);
    let owners = std::iter::once(class).chain(lineage.iter().skip(1).filter_map(Definition::class));
    let is_inherited = |member: &Node<'w>| class.contains(*member) || !is_private(*member);
    let mut named = owners.flat_map(|owner| link.own_members(owner, name)).filter(is_inherited);
    match sought {
        Sought::Type => named.find(|member| member.is(Kind::Class)),
        Sought::VariableOrType => named.find(|member| !member.is(Kind::Function)),
        Sought::Method(arguments) => {
            let methods: Vec<_> = named.filter(|member| member.is(Kind::Function)).collect();
            let exact = methods.iter().find(|method| method.all(Role::Parameter).count() == arguments);
            let has_rest = |method: &&Node<'w>| method.all(Role::Parameter).any(|parameter| parameter.tag() == "rest");
            exact.or_else(|| methods.iter().find(has_rest)).or(methods.first()).copied()
        }
    }
}

fn is_private(member: Node<'_>) -> bool {
    let declaration = if member.is(Kind::Name) { member.parent().unwrap_or(member) } else { member };
    declaration.has(Flags::INTERNAL)
}

pub(crate) fn imports(module: &Module) -> impl Iterator<Item = Node<'_>> {
    module.root().children().filter(|statement| statement.is(Kind::Import))
}

/// The imports that take `name`, which may be `*`.
fn imports_of<'w>(module: &'w Module, name: &'w str) -> impl Iterator<Item = Node<'w>> {
    imports(module).filter(move |import| import.child(Role::Element).is_some_and(|imported| imported.text() == name))
}

fn statically_imported<'w>(link: &Link<'w>, name: Node<'w>, sought: Sought) -> Option<Definition<'w>> {
    let owners: Vec<_> = imports_of(name.module(), name.text()).map(|import| link.resolve(import)).collect();
    let in_repository = owners.iter().find_map(|owner| member(link, owner.class()?, name.text(), sought));
    let external = || one_of(owners.iter().filter_map(Definition::external_path).collect(), name, sought);
    in_repository.map(Definition::Node).or_else(external)
}

/// The member `name` of one of these external owners. Where it is not known which, the path holds
/// them all, so that it equals only a name with the same candidates.
fn one_of<'w>(mut owners: Vec<&str>, name: Node<'w>, sought: Sought) -> Option<Definition<'w>> {
    if owners.len() > 1 && name.text() == "assertThat" {
        let takes_matcher = |owner: &str| owner.starts_with("org.hamcrest") || owner.starts_with("org.junit");
        owners.retain(|owner| takes_matcher(owner) != (sought == Sought::Method(1)));
    }
    owners.iter_mut().for_each(|owner| *owner = wildcards::declarer(owner, name.text()));
    owners.sort_unstable();
    owners.dedup();
    (!owners.is_empty()).then(|| Definition::external([&owners.join("|"), ".", name.text()].concat()))
}

fn class_in_package<'w>(link: &Link<'w>, name: Node<'w>, sought: Sought) -> Option<Node<'w>> {
    if matches!(sought, Sought::Method(_)) {
        return None;
    }
    class_in_own_file(link, path::folder(name.path()), package_of(name.module()), name.text())
}

fn through_wildcards<'w>(link: &Link<'w>, name: Node<'w>, sought: Sought) -> Option<Definition<'w>> {
    // An import never depends on another, so resolving one cannot lead back here.
    let found = imports_of(name.module(), "*").find_map(|import| match link.resolve(import) {
        Definition::Node(class) => member(link, class, name.text(), sought),
        Definition::Namespace(_) if !matches!(sought, Sought::Method(_)) => {
            class_in_own_file(link, path::folder(name.path()), import.text(), name.text())
        }
        _ => None,
    });
    found.map(Definition::Node)
}

/// The last resort: a library's name, a class that shares another's file, or the start of a package.
fn outside<'w>(link: &Link<'w>, name: Node<'w>, sought: Sought) -> Definition<'w> {
    let (module, text) = (name.module(), name.text());
    let is_method = matches!(sought, Sought::Method(_));
    if !is_method && libraries::offers("java.lang", text) {
        return Definition::external(["java.lang.", text].concat());
    }
    if is_method && libraries::lists(OBJECT_METHODS, text) {
        return Definition::external(["java.lang.Object.", text].concat());
    }
    let lineages: Vec<_> = classes_around(name).map(|class| link.lineage(class)).collect();
    let bases = lineages.iter().flat_map(|lineage| lineage.iter()).filter_map(Definition::external_path);
    let wildcards = imports_of(module, "*").filter(|import| !is_method || import.tag() == "static").map(Node::text);
    let mut owners: Vec<&str> = bases.chain(wildcards).collect();
    let known = owners.iter().copied().filter(|owner| wildcards::offers(owner, text));
    if let Some(definition) =
        one_of(known.take(if text == "assertThat" { usize::MAX } else { 1 }).collect(), name, sought)
    {
        return definition;
    }
    if !is_method && starts_package(name) {
        return package(path::folder(name.path()), text);
    }
    if !is_method && is_capitalised(text) {
        if let Some(class) = class_in_shared_file(link, module, text) {
            return Definition::Node(class);
        }
        owners.push(package_of(module));
    }
    one_of(owners, name, sought).unwrap_or(Definition::Unknown)
}

fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// Whether this is the `java` of `java.util.List`.
fn starts_package(name: Node<'_>) -> bool {
    let outward = |node: &Node<'_>| node.role() == Role::Object;
    let parts = std::iter::once(name).chain(name.ancestors()).take_while(outward).filter_map(Node::parent);
    // A name in capitals alone is more often a constant, unless the chain starts as most packages do.
    let is_domain = libraries::lists("com dev edu io jakarta net org", name.text());
    let is_class_name = |text: &str| is_capitalised(text) && (is_domain || text.contains(char::is_lowercase));
    let mut members = parts.take_while(|part| part.is(Kind::Member));
    !is_capitalised(name.text())
        && (matches!(name.text(), "java" | "javax") || members.any(|part| is_class_name(part.text())))
}

/// A package's key holds the folder that asks, since several modules may define the same class.
fn package<'w>(from: &str, name: &str) -> Definition<'w> {
    Definition::Namespace(Rc::from([from, "|", name].concat()))
}

pub(crate) fn package_member<'w>(link: &Link<'w>, key: &str, name: &str) -> Definition<'w> {
    let (from, owner) = key.rsplit_once('|').unwrap_or(("", key));
    match class_in_own_file(link, from, owner, name) {
        Some(class) => Definition::Node(class),
        None if is_capitalised(name) => Definition::external([owner, ".", name].concat()),
        None => package(from, &[owner, ".", name].concat()),
    }
}

/// The package, class or member with this full name, as seen from `file`.
pub(crate) fn qualified<'w>(link: &Link<'w>, file: &str, dotted: &str) -> Definition<'w> {
    let mut parts = dotted.split(['.', '$']);
    let first = package(path::folder(file), parts.next().unwrap_or_default());
    parts.fold(first, |owner, part| link.member(&owner, part))
}

pub(crate) fn package_of(module: &Module) -> &str {
    module.root().children().find(|statement| statement.is(Kind::Pragma)).map_or("", Node::text)
}

fn class_in<'w>(module: &'w Module, name: &str) -> Option<Node<'w>> {
    module.top_level(name)?.parent().filter(|class| class.is(Kind::Class))
}

/// The class in the file that bears its name; of several, the one nearest to the folder `from`.
fn class_in_own_file<'w>(link: &Link<'w>, from: &str, package: &str, name: &str) -> Option<Node<'w>> {
    const NEVER_AUDITED: [&str; 3] = ["java.", "org.junit", "junit."];
    if NEVER_AUDITED.iter().any(|start| package.starts_with(start)) {
        return None;
    }
    let mut files = link.files_named(&[name, ".java"].concat());
    let lies_in_package = |file: &str| path::folder(file).rsplit('/').zip(package.rsplit('.')).all(|(a, b)| a == b);
    let nearness = |file: &str| file.split('/').zip(from.split('/')).take_while(|(a, b)| a == b).count();
    // A file need not lie in its package's folder, but parsing every namesake to see would cost too much.
    if files.len() > 2 {
        files.retain(|file| package.is_empty() || lies_in_package(file) || path::folder(file) == from);
    }
    files.sort_by_key(|file| (!lies_in_package(file), Reverse(nearness(file))));
    let mut modules =
        files.into_iter().filter_map(|file| link.module(file)).filter(|module| package_of(module) == package);
    modules.find_map(|module| class_in(module, name))
}

/// A class that is not public may stand in any file of its package.
fn class_in_shared_file<'w>(link: &Link<'w>, user: &Module, name: &str) -> Option<Node<'w>> {
    let folder = path::folder(&user.path);
    let mut folders = vec![folder.to_owned(), folder.replacen("src/test/", "src/main/", 1)];
    folders.dedup();
    let mut declared = folders.iter().flat_map(|folder| link.search(&DeclarationSearch::within(folder, "java", name)));
    declared.find_map(|declaration| class_in(declaration.module(), name))
}

/// For a name or member from outside the repository, the full name of its owner and its own.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('.').unwrap_or(("", path))
}

/// The full name of an external type.
pub(crate) fn external_type<'w>(link: &Link<'w>, written: Node<'w>) -> Option<Rc<str>> {
    if let Definition::External(path) = link.type_definition(written) { Some(path) } else { None }
}

/// A type's name without its package and type arguments.
pub(crate) fn simple_name(written: Node<'_>) -> &str {
    match written.child(Role::Object) {
        Some(generic) if written.is(Kind::Index) => simple_name(generic),
        _ => written.text(),
    }
}
