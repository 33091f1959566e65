//! What a name or a member means, by the class of the object that it is looked up in.

use std::rc::Rc;

use testaudit_ir::link::Definition;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::edges::OpenCall;
use super::index;
use super::referents::{Fit, Referent, Referents, Tracer, distinct};
use crate::language::Dispatch;

/// The meanings of a name or member, before any getter among them has run.
#[derive(Default)]
pub(super) struct Meanings<'w> {
    pub referents: Referents<'w>,
    /// Methods in sight that have the name, where the receiver's class is not known.
    pub namesakes: Vec<Node<'w>>,
    /// The lookups that a class out of sight may answer.
    pub open: Vec<OpenCall>,
}

/// One lookup of a member.
#[derive(Clone, Copy)]
pub(super) struct Selector<'n, 'w> {
    pub name: &'n str,
    /// Where it is written, which decides what is in sight.
    pub site: Node<'w>,
    /// The call whose arguments choose among overloads.
    pub call: Option<Node<'w>>,
}

impl<'w> Tracer<'_, 'w> {
    /// `node` is a name, a member or an import.
    pub(super) fn named(&self, node: Node<'w>) -> Meanings<'w> {
        let call = node.parent().filter(|call| node.role() == Role::Callee && call.is(Kind::Call));
        let selector = Selector { name: node.text(), site: node, call };
        let object = node.child(Role::Object).filter(|_| node.is(Kind::Member));
        let is_free = node.is(Kind::Name) && node.binding().is_none();
        if (is_free || object.is_some_and(Node::is_receiver))
            && let Some(referents) = self.provided(node, node.text())
        {
            return Meanings { referents, ..Meanings::default() };
        }
        let owners = match (object, self.link.resolve(node)) {
            (Some(object), _) if object.is(Kind::Super) => return self.inherited(selector),
            (Some(object), _) => self.referents(object),
            (None, Definition::Node(method)) if is_free && method.is(Kind::Function) => match method.owner() {
                Some(class) => self.implicit_receiver(node, method, class),
                None => return Meanings { referents: vec![Referent::Function(method)], ..Meanings::default() },
            },
            (None, Definition::Unknown) if is_free && self.semantics.calls_bare_names => self.receiver_at(node),
            (None, definition) => return Meanings { referents: self.defined(definition), ..Meanings::default() },
        };
        self.members(&owners, selector)
    }

    /// The object of a method that is called by its bare name.
    fn implicit_receiver(&self, name: Node<'w>, method: Node<'w>, class: Node<'w>) -> Referents<'w> {
        let inherits = |own: Node<'w>| self.link.class_member(own, name.text()).is_some();
        match self.receiver_at(name)[..] {
            [Referent::Instance(own, fit)] if inherits(own) => vec![Referent::Instance(own, fit)],
            [Referent::Class(own)] if inherits(own) => vec![Referent::Class(own)],
            _ if method.has(Flags::STATIC) => vec![Referent::Class(class)],
            _ => vec![Referent::Instance(class, Fit::Open)],
        }
    }

    pub(super) fn members(&self, owners: &[Referent<'w>], selector: Selector<'_, 'w>) -> Meanings<'w> {
        let mut meanings = Meanings::default();
        for owner in distinct(owners) {
            self.add_member(owner, selector, &mut meanings);
        }
        meanings
    }

    fn add_member(&self, owner: &Referent<'w>, selector: Selector<'_, 'w>, meanings: &mut Meanings<'w>) {
        let name = selector.name;
        let foreign = |path: &str| if path.is_empty() { Rc::from("") } else { Rc::from([path, ".", name].concat()) };
        match owner {
            &Referent::Class(class) => {
                self.add_class_member(&self.link.lineage(class), true, selector, meanings);
                // The receiver of a static method may be a subclass.
                if selector.site.child(Role::Object).is_none_or(Node::is_receiver) && !self.dispatch.nominal_types {
                    self.add_overrides(class, selector, meanings);
                }
            }
            &Referent::Instance(class, fit) => {
                self.add_class_member(&self.link.lineage(class), false, selector, meanings);
                if fit == Fit::Open {
                    self.add_overrides(class, selector, meanings);
                }
            }
            &Referent::Literal(record) if self.semantics.keys_are_members && record.is(Kind::Record) => {
                match self.entries(record, name)[..] {
                    [Referent::Unknown] => self.add_member(&Referent::Unknown, selector, meanings),
                    ref entries => meanings.referents.extend_from_slice(entries),
                }
            }
            Referent::Namespace(key) => {
                let definition = self.link.member(&Definition::Namespace(Rc::clone(key)), name);
                meanings.referents.extend(self.defined(definition));
            }
            Referent::Library(path) => meanings.referents.push(Referent::Library(foreign(path))),
            Referent::Foreign(path, fit) => {
                meanings.referents.push(Referent::ForeignMember(foreign(path)));
                if *fit == Fit::Open {
                    let may_implement = |method| !self.dispatch.nominal_types || self.has_library_base(method);
                    self.add_namesakes(selector, may_implement, meanings);
                }
            }
            // Where a function stands for an interface, it is that interface's one method.
            Referent::Function(_)
                if self.dispatch.nominal_types || Dispatch::lists(self.dispatch.invoking_methods, name) =>
            {
                meanings.referents.push(owner.clone());
            }
            Referent::Function(_) if Dispatch::lists(self.dispatch.forwarding_methods, name) => {
                meanings.referents.push(Referent::ForeignMember(foreign("")));
            }
            Referent::Literal(_) | Referent::Scalar => meanings.referents.push(Referent::ForeignMember(foreign(""))),
            Referent::Function(_) | Referent::ForeignMember(_) | Referent::Unknown => {
                meanings.referents.extend([Referent::ForeignMember(foreign("")), Referent::Unknown]);
                self.add_namesakes(selector, |_| true, meanings);
            }
        }
    }

    /// The member that `super` gives.
    pub(super) fn inherited(&self, selector: Selector<'_, 'w>) -> Meanings<'w> {
        let mut meanings = Meanings::default();
        match self.receiver_at(selector.site)[..] {
            [ref receiver @ (Referent::Class(class) | Referent::Instance(class, _))] => {
                let (lineage, is_static) = (self.link.lineage(class), matches!(receiver, Referent::Class(_)));
                self.add_class_member(lineage.get(1..).unwrap_or_default(), is_static, selector, &mut meanings);
                // A module is mixed into classes that it does not know.
                if class.tag() == "module" {
                    self.add_member(&Referent::Unknown, selector, &mut meanings);
                }
            }
            _ => self.add_member(&Referent::Unknown, selector, &mut meanings),
        }
        meanings
    }

    fn add_class_member(
        &self,
        lineage: &[Definition<'w>],
        is_static: bool,
        selector: Selector<'_, 'w>,
        meanings: &mut Meanings<'w>,
    ) {
        let classes = || lineage.iter().filter_map(Definition::class);
        let declared =
            self.chosen(classes().flat_map(|class| self.own_members(class, selector.name)), is_static, selector);
        let mut found = Vec::new();
        for &member in &declared {
            let is_component = member.parent().is_some_and(|parent| parent.is(Kind::Parameter));
            match member.kind() {
                // A record's component is read by a call that runs no code.
                Kind::Name if is_component && selector.call.is_some() => {
                    found.push(Referent::ForeignMember(Rc::from("")))
                }
                _ => found.extend(self.defined(Definition::Node(member))),
            }
        }
        if declared.iter().all(|member| member.is(Kind::Name) && member.declared_type().is_none()) {
            found.extend(classes().flat_map(|class| self.assigned_to_field(class, selector.name)));
        }
        if declared.is_empty() && found.iter().all(|value| *value == Referent::Scalar) {
            found.extend(self.missing_member(lineage, selector));
        }
        meanings.referents.extend(found);
    }

    /// A class's own definitions of a name, the last one first.
    fn own_members(&self, class: Node<'w>, name: &str) -> impl Iterator<Item = Node<'w>> + use<'w> {
        self.link.own_members(class, name).into_iter().rev()
    }

    /// What stands in for a member that no class of the repository declares.
    fn missing_member(&self, lineage: &[Definition<'w>], selector: Selector<'_, 'w>) -> Referents<'w> {
        let fallbacks = lineage.iter().filter_map(Definition::class).flat_map(|class| {
            self.dispatch.fallback_methods.iter().flat_map(move |name| self.link.own_members(class, name))
        });
        let base = lineage.iter().find_map(Definition::external_path);
        let path = base.map_or_else(String::new, |base| [base, ".", selector.name].concat());
        let is_explained = selector.call.is_some() && base.is_some();
        let others =
            [Referent::ForeignMember(path.into())].into_iter().chain((!is_explained).then_some(Referent::Unknown));
        fallbacks.filter(|method| method.is(Kind::Function)).map(Referent::Function).chain(others).collect()
    }

    /// Those of a lineage's definitions of one name that the lookup may find. They come nearest first.
    fn chosen(
        &self,
        members: impl Iterator<Item = Node<'w>>,
        is_static: bool,
        selector: Selector<'_, 'w>,
    ) -> Vec<Node<'w>> {
        let members: Vec<_> = members.collect();
        if self.semantics.overloads {
            let (methods, others): (Vec<_>, Vec<_>) = members.into_iter().partition(|member| member.is(Kind::Function));
            let wants_method = selector.call.is_some() || selector.site.tag() == "reference";
            return if wants_method && !methods.is_empty() || others.is_empty() {
                self.overloads(methods, selector.call)
            } else {
                others[..1].to_vec()
            };
        }
        let fits = |member: &&Node<'w>| !member.is(Kind::Function) || member.has(Flags::STATIC) == is_static;
        let Some(&nearest) = members.iter().find(fits).or(members.first()) else { return Vec::new() };
        let is_its_getter = |member: &&Node<'w>| member.has(Flags::GETTER) && member.parent() == nearest.parent();
        vec![members.iter().find(is_its_getter).copied().unwrap_or(nearest)]
    }

    /// The overloads that a call may mean, without those that a nearer one overrides.
    pub(super) fn overloads(&self, mut methods: Vec<Node<'w>>, call: Option<Node<'w>>) -> Vec<Node<'w>> {
        let mut signatures = Vec::new();
        methods.retain(|&method| {
            let signature = signature(method);
            let is_new = !signatures.contains(&signature);
            signatures.push(signature);
            is_new
        });
        let Some(call) = call.filter(|_| methods.len() > 1) else { return methods };
        let fitting: Vec<_> = methods.iter().copied().filter(|method| self.takes(*method, Some(call))).collect();
        if fitting.is_empty() { methods } else { self.language.choose_overloads(self.link, call, fitting) }
    }

    /// Whether the number of arguments allows the call, where that number selects a method.
    fn takes(&self, method: Node<'w>, call: Option<Node<'w>>) -> bool {
        let Some(call) = call.filter(|_| self.semantics.overloads) else { return true };
        let (given, declared) = (call.all(Role::Argument).count(), method.all(Role::Parameter).count());
        given == declared || (given + 1 >= declared && method.all(Role::Parameter).any(|it| it.tag() == "rest"))
    }

    fn add_overrides(&self, class: Node<'w>, selector: Selector<'_, 'w>, meanings: &mut Meanings<'w>) {
        let link = self.link;
        let declared = link.class_member(class, selector.name);
        let is_final = |member: Node<'w>| member.has(Flags::INTERNAL) || member.has(Flags::STATIC);
        if self.dispatch.nominal_types && declared.is_some_and(|member| !member.is(Kind::Function) || is_final(member))
        {
            return;
        }
        let is_structural = class.tag() == "interface" && !self.dispatch.nominal_types;
        let is_subclass = |owner: Node<'w>| owner != class && link.classes_of(owner).contains(&class);
        let overrides =
            |method: &Node<'w>| is_structural || link.frontend().owner(link, *method).is_some_and(is_subclass);
        // Subclasses mostly stand beside their base, or beside the code that uses them.
        let mut methods = index::methods_in_sight(link, selector.site, selector.name);
        methods.extend(index::methods_in(link, class.module(), selector.name));
        let fitting = distinct(methods).into_iter().filter(|method| self.takes(*method, selector.call));
        meanings.referents.extend(fitting.filter(overrides).map(Referent::Function));
        let base = self.dispatch.nominal_types.then(|| class.id());
        meanings.open.push(OpenCall { name: Some(selector.name.into()), base });
    }

    fn add_namesakes(&self, selector: Selector<'_, 'w>, fits: impl Fn(Node<'w>) -> bool, meanings: &mut Meanings<'w>) {
        // Only a call, a getter or a reference to a method can run one.
        let is_used = |method: &Node<'w>| {
            selector.call.is_some()
                || !self.semantics.overloads
                || selector.site.tag() == "reference"
                || method.has(Flags::GETTER)
        };
        // A class that is handed on offers its static methods by itself.
        let is_static_only = |method: &Node<'w>| method.has(Flags::STATIC);
        let methods = index::methods_in_sight(self.link, selector.site, selector.name).into_iter();
        let usable = methods.filter(|method| is_used(method) && !is_static_only(method));
        meanings.namesakes.extend(usable.filter(|method| self.takes(*method, selector.call) && fits(*method)));
        meanings.open.push(OpenCall { name: Some(selector.name.into()), base: None });
    }

    fn has_library_base(&self, method: Node<'w>) -> bool {
        let is_library = |class: Node<'w>| self.link.lineage(class).iter().any(|base| base.class().is_none());
        self.link.frontend().owner(self.link, method).is_some_and(is_library)
    }

    /// The values under a key of a record.
    pub(super) fn entries(&self, record: Node<'w>, key: &str) -> Referents<'w> {
        let named = record.all(Role::Element).filter(|element| element.name() == Some(key));
        let mut values = self.union(named.map(|element| element.child(Role::Value).unwrap_or(element)));
        let is_computed = |element: Node<'w>| element.name().is_none();
        if values.iter().all(|value| *value == Referent::Scalar) || record.all(Role::Element).any(is_computed) {
            values.push(Referent::Unknown);
        }
        values
    }

    /// The member of a name that is given as a value. Without a name, every member.
    pub(super) fn reflected(&self, owner: &Referent<'w>, name: Option<&str>) -> Referents<'w> {
        let link = self.link;
        let definitions: Vec<_> = match (owner, name) {
            (Referent::Literal(record), Some(name)) => return self.entries(*record, name),
            (Referent::Literal(_), None) => return self.elements(owner),
            (Referent::Library(path), Some(name)) => return vec![Referent::Library([path, ".", name].concat().into())],
            (Referent::Namespace(key), Some(name)) => {
                return self.defined(link.member(&Definition::Namespace(Rc::clone(key)), name));
            }
            (Referent::Namespace(key), None) => {
                let modules = link.frontend().namespace_modules(link, key).into_iter();
                modules.flat_map(|module| module.root().statements()).collect()
            }
            (&(Referent::Class(class) | Referent::Instance(class, _)), _) => {
                let members = link.classes_of(class).into_iter().flat_map(|class| link.frontend().members(link, class));
                members.filter(|member| name.is_none() || member.name() == name).collect()
            }
            _ => Vec::new(),
        };
        let is_code = |node: &Node<'w>| matches!(node.kind(), Kind::Function | Kind::Class);
        let mut found = self.union(definitions.into_iter().filter(is_code));
        let is_getter = |found: &Referent<'w>| matches!(found, Referent::Function(method) if method.has(Flags::GETTER));
        if name.is_none() || found.is_empty() || found.iter().any(is_getter) {
            found.push(Referent::Unknown);
        }
        found
    }
}

/// The names in the types of a method's parameters.
pub(super) fn signature(method: Node<'_>) -> Vec<Vec<&str>> {
    let types = method.all(Role::Parameter).map(|parameter| parameter.all(Role::Type).flat_map(Node::subtree));
    types.map(|parts| parts.map(Node::text).collect()).collect()
}
