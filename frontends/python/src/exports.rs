//! The names that a module has without binding them: those of `*` imports, and the built-ins.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_analysis::language::WordList;
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{FileId, Kind, Module, Node, NodeId, Role};

use crate::names::{own_statements, strings};

const BUILT_INS: &str = "abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod \
    compile complex delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals \
    hasattr hash help hex id input int isinstance issubclass iter len list locals map max memoryview min next object \
    oct open ord pow print property quit range repr reversed round set setattr slice sorted staticmethod str sum super \
    tuple type vars zip __import__ BaseException BaseExceptionGroup Ellipsis Exception ExceptionGroup GeneratorExit \
    KeyboardInterrupt NotImplemented StopAsyncIteration StopIteration SystemExit";

/// What `*` takes from standard modules that are often imported so, beside a library that offers the other names.
const OFFERED: &[(&str, WordList)] = &[
    ("dataclasses", WordList("FrozenInstanceError InitVar KW_ONLY MISSING asdict astuple dataclass field replace")),
    ("enum", WordList("Enum EnumMeta Flag IntEnum IntFlag StrEnum auto unique")),
    (
        "typing",
        WordList(
            "Annotated Any AnyStr Async* Awaitable Callable ClassVar Coroutine Dict Final FrozenSet Generator Generic IO \
             Iterable Iterator List Literal Mapping Mutable* NamedTuple NewType NoReturn Optional Protocol Self Sequence Set \
             TYPE_CHECKING Tuple Type TypeAlias TypeVar TypedDict Union cast final get_type_hints overload",
        ),
    ),
];

/// The binding of each name.
pub(crate) type Names = BTreeMap<String, NodeId>;

/// What a module offers under `name`.
pub(crate) fn lookup<'w>(link: &Link<'w>, module: &'w Module, name: &str) -> Definition<'w> {
    let binding = module.top_level(name).or_else(|| link.node(*from_wildcards(link, module).get(name)?));
    binding.map_or(Definition::Unknown, |binding| link.resolve(binding))
}

pub(crate) fn free_name<'w>(link: &Link<'w>, node: Node<'w>) -> Definition<'w> {
    let (module, name) = (node.module(), node.text());
    if let Some(binding) = from_wildcards(link, module).get(name).and_then(|&binding| link.node(binding)) {
        return link.resolve(binding);
    }
    let outside = link.shared(format!("external wildcards of {}", module.path), |link| -> Vec<String> {
        wildcard_imports(module).filter_map(|import| Some(link.resolve(import).external_path()?.to_owned())).collect()
    });
    let is_built_in = BUILT_INS.split(' ').any(|known| known == name);
    let may_offer = |module: &&String| OFFERED.iter().all(|(known, _)| known != *module);
    let offering =
        OFFERED.iter().find(|(known, names)| names.has(name) && outside.iter().any(|module| module == known));
    let others: Vec<_> = outside.iter().filter(|module| outside.len() == 1 || may_offer(module)).collect();
    match others.as_slice() {
        _ if let Some((module, _)) = offering => Definition::external(format!("{module}.{name}")),
        [] if name.ends_with("Error") || name.ends_with("Warning") => Definition::external(name),
        _ if is_built_in => Definition::external(name),
        [only] if !name.starts_with('_') => Definition::external(format!("{only}.{name}")),
        _ => Definition::Unknown,
    }
}

/// All that the module's `*` imports of the repository's code bring in.
pub(crate) fn from_wildcards(link: &Link<'_>, module: &Module) -> Arc<Names> {
    link.shared(&module.path, |link| {
        let mut walk = Walk { link, exported: FxHashMap::default() };
        link.module(&module.path).map(|module| walk.imported(module, 0)).unwrap_or_default()
    })
}

struct Walk<'l, 'w> {
    link: &'l Link<'w>,
    exported: FxHashMap<FileId, Rc<Names>>,
}

impl<'w> Walk<'_, 'w> {
    fn imported(&mut self, module: &'w Module, depth: usize) -> Names {
        let mut names = Names::new();
        for import in wildcard_imports(module).filter(|_| depth < self.link.limits().resolution_depth) {
            if let Definition::Namespace(key) = self.link.resolve(import)
                && let Some(source) = self.link.module(&key)
            {
                names.extend(self.exported(source, depth + 1).iter().map(|(name, binding)| (name.clone(), *binding)));
            }
        }
        names
    }

    fn exported(&mut self, module: &'w Module, depth: usize) -> Rc<Names> {
        if let Some(known) = self.exported.get(&module.id) {
            return Rc::clone(known);
        }
        // A cycle meets this entry and ends.
        self.exported.insert(module.id, Rc::default());
        let mut names = self.imported(module, depth);
        let own =
            module.root().subtree().filter(|name| name.binding() == Some(*name) && name.scope() == Some(module.root()));
        names.extend(own.map(|binding| (binding.text().to_owned(), binding.id())));
        match listed_names(module) {
            Some(listed) => names.retain(|name, _| listed.contains(name.as_str())),
            None => names.retain(|name, _| !name.starts_with('_')),
        }
        let names = Rc::new(names);
        self.exported.insert(module.id, Rc::clone(&names));
        names
    }
}

fn wildcard_imports(module: &Module) -> impl Iterator<Item = Node<'_>> {
    let is_wildcard = |import: &Node<'_>| import.is(Kind::Import) && import.children().any(|name| name.text() == "*");
    own_statements(module.root()).into_iter().filter(is_wildcard)
}

/// The names in `__all__`, if it is built from literals alone.
fn listed_names(module: &Module) -> Option<FxHashSet<&str>> {
    let mut listed = FxHashSet::default();
    for occurrence in module.top_level("__all__")?.occurrences() {
        let Some(assign) = occurrence.writer() else {
            if occurrence.role() == Role::Object {
                return None;
            }
            continue;
        };
        let list = assign.child(Role::Value).filter(|list| list.is(Kind::Collection))?;
        if !list.children().all(|name| name.is(Kind::Text)) {
            return None;
        }
        listed.extend(strings(list));
    }
    Some(listed)
}
