//! The places that names, members and indexes stand for, and assignments to them.

use testaudit_ir::link::Definition;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::{Walker, unknown};
use crate::effects::heap::{Paths, add, then};
use crate::effects::nature::step_of;
use crate::effects::variables::{
    has_class_receiver, is_class_of_receiver, is_discarded, is_field, is_static, is_struct_value,
};
use crate::effects::{Action, Path, Root, Step, library};
use crate::language::{self, Behaviour};

impl<'w> Walker<'_, 'w> {
    /// Runs a node for its object, without reading that.
    pub(super) fn object(&mut self, node: Node<'w>) -> Paths {
        match node.kind() {
            Kind::This | Kind::Super => vec![self.receiver_at(node)],
            Kind::Member | Kind::Call if is_class_of_receiver(self.link, node) => {
                node.enclosing(Kind::Class).map(Path::of_variable).into_iter().collect()
            }
            Kind::Index if node.tag() == "slice" => self.parts(node, &[Role::Object], None),
            Kind::Name | Kind::Member | Kind::Index => {
                let object = self.object_of(node);
                let is_call = object.is_none() && self.sites.get(node).is_some_and(|site| site.runs);
                let places = if is_call { Paths::new() } else { self.places_in(node, object.as_deref()) };
                let mut paths = self.found.heap.load(places);
                if let Some(variable) = self.class_variable(node) {
                    match self.is_shared_object(variable) {
                        true => add(&mut paths, [Path::of_variable(variable)]),
                        false => self.record(&[Path::of_variable(variable)], Action::Read, node),
                    }
                }
                if let Some(object) = object.as_ref().filter(|_| self.names_a_mutator(node)) {
                    let elements: Paths = object.iter().map(|path| then(*path, Step::ANY)).collect();
                    self.record_by_name(&elements, Action::Update, node, true);
                }
                add(&mut paths, self.implicit_call(node, object, Paths::new()));
                paths
            }
            _ => self.value(node),
        }
    }

    /// Whether a member is a collection's method that changes it, and is handed on to be called later.
    fn names_a_mutator(&self, member: Node<'w>) -> bool {
        let language = language::of(self.link);
        let mutates = |row: &[Behaviour]| row.iter().any(|it| it.changes_its_subject());
        member.is(Kind::Member)
            && matches!(member.role(), Role::Argument | Role::Value | Role::Element)
            && !language.semantics().keys_are_members
            && language.effects().methods.get(member.text()).is_some_and(mutates)
    }

    /// The object of a member or an index. None for a name, also one that a module or class qualifies.
    pub(super) fn object_of(&mut self, node: Node<'w>) -> Option<Paths> {
        let object = node.child(Role::Object)?;
        let is_qualified = node.is(Kind::Member) && self.link.resolve(node).is_known();
        node.all(Role::Argument).for_each(|key| drop(self.value(key)));
        (!is_qualified).then(|| self.object(object))
    }

    pub(super) fn places(&mut self, node: Node<'w>) -> Paths {
        let object = self.object_of(node);
        self.places_in(node, object.as_deref())
    }

    fn places_in(&mut self, node: Node<'w>, object: Option<&[Path]>) -> Paths {
        if let Some(object) = object {
            let of_class = node.child(Role::Object).and_then(|object| match object.is_receiver() {
                true => self.class_as_receiver(object),
                false => object.enclosing(Kind::Class).filter(|_| is_class_of_receiver(self.link, object)),
            });
            let declared = of_class.and_then(|class| self.link.class_member(class, node.text()));
            return match declared.filter(|variable| variable.is(Kind::Name) && node.is(Kind::Member)) {
                Some(variable) => vec![Path::of_variable(variable)],
                None => object.iter().map(|path| then(*path, step_of(node))).collect(),
            };
        }
        vec![match self.link.resolve(node) {
            Definition::Node(field) if field.is(Kind::Name) && is_field(field) => {
                self.receiver_at(node).then(step_of(node))
            }
            Definition::Node(definition) => Path::of_variable(definition),
            Definition::External(path) => library::path_of(self.link, &path),
            Definition::Namespace(key) => Path::new(Root::Free(Step::named(&key))),
            Definition::Unknown => Path::new(Root::Free(step_of(node))),
        }]
    }

    pub(super) fn receiver_at(&self, node: Node<'w>) -> Path {
        self.class_as_receiver(node).map_or(Path::new(Root::Receiver), Path::of_variable)
    }

    /// The class around a node, if the receiver there is that class and no instance.
    fn class_as_receiver(&self, node: Node<'w>) -> Option<Node<'w>> {
        let member = std::iter::once(node).chain(node.ancestors()).find(|outer| outer.role() == Role::Member)?;
        self.link.frontend().owner(self.link, member).filter(|_| has_class_receiver(self.link, member))
    }

    /// The variable of a class that an instance shows as its own, because no constructor gives it another.
    fn class_variable(&self, member: Node<'w>) -> Option<Node<'w>> {
        member.child(Role::Object).filter(|object| object.is_receiver())?;
        let class = member.enclosing(Kind::Class)?;
        let variable = self.link.class_member(class, member.text()).filter(|it| it.is(Kind::Name) && is_static(*it))?;
        let hides = |node: Node<'w>| {
            node.is(Kind::Member)
                && node.text() == member.text()
                && node.child(Role::Object).is_some_and(Node::is_receiver)
                && node.writer().is_some()
        };
        let members = self.link.classes_of(class).into_iter().flat_map(|it| it.all(Role::Member));
        (!members.filter(|it| it.has(Flags::CONSTRUCTOR)).any(|it| it.subtree().any(hides))).then_some(variable)
    }

    /// A call in a decorated class, or in one with a library's base, may only describe a field of each instance.
    fn is_shared_object(&self, variable: Node<'w>) -> bool {
        let is_plain = |class: Node<'w>| {
            class.child(Role::Annotation).is_none() && self.link.lineage(class).iter().all(|it| it.class().is_some())
        };
        let is_object =
            |value: Node<'w>| matches!(value.kind(), Kind::Collection | Kind::Record | Kind::Call | Kind::Construct);
        variable.initializer().is_some_and(is_object) && variable.owner().is_some_and(is_plain)
    }

    pub(super) fn assignment(&mut self, assign: Node<'w>) -> Paths {
        let (Some(target), Some(value)) = (assign.child(Role::Target), assign.child(Role::Value)) else {
            return Paths::new();
        };
        if !matches!(target.kind(), Kind::Name | Kind::Member | Kind::Index) {
            let paths = self.value(value);
            self.bind(target, &paths);
            return paths;
        }
        let object = self.object_of(target);
        let places = self.places_in(target, object.as_deref());
        let has_a_name = |place: &Path| matches!(place.root, Root::Variable(_) | Root::Receiver) && places.len() == 1;
        let mut paths = self.value_at(value, places.first().copied().filter(has_a_name));
        self.implicit_call(target, object.clone(), paths.clone());
        let row = library::row_of(self.link, assign);
        if let Some(object) = object.filter(|_| row.contains(&Behaviour::Empties)) {
            self.record(&object.iter().map(|path| then(*path, Step::ANY)).collect::<Paths>(), Action::Replace, target);
        } else if assign.text().is_empty() {
            let is_same =
                |node: Node<'w>| node.kind() == target.kind() && node.text() == target.text() && !node.is(Kind::Index);
            self.record(&places, if value.subtree().any(is_same) { Action::Update } else { Action::Replace }, target);
            if self
                .link
                .resolve(value)
                .node()
                .and_then(Node::initializer)
                .is_some_and(|it| is_struct_value(self.link, it))
            {
                let (fields, copies): (_, Paths) =
                    (self.found.heap.step(&paths, Step::ANY), places.iter().map(|it| then(*it, Step::ANY)).collect());
                self.store(&copies, &fields, assign);
            } else {
                self.store(&places, &paths, assign);
            }
        } else {
            self.compound(assign, &places, &paths);
            paths = self.found.heap.load(places);
        }
        paths
    }

    fn compound(&mut self, assign: Node<'w>, places: &[Path], value: &[Path]) {
        let target = assign.child(Role::Target).unwrap_or(assign);
        let chooses = matches!(assign.text(), "||" | "&&" | "??");
        if chooses || !is_discarded(assign) {
            self.record(places, Action::Read, target);
        }
        self.record(places, Action::Update, target);
        if chooses {
            self.store(places, value, assign);
        } else if !value.is_empty() && library::row_of(self.link, assign).contains(&Behaviour::Adds) {
            let slots: Paths =
                self.found.heap.load(places.to_vec()).into_iter().map(|it| then(it, Step::ANY)).collect();
            let elements = self.found.heap.step(value, Step::ANY);
            self.record_by_name(&slots, Action::Update, target, true);
            self.store(&slots, &elements, assign);
        }
    }

    /// An increment or a decrement.
    pub(super) fn update(&mut self, target: Node<'w>, operator: Node<'w>) {
        let places = self.target_places(target);
        if !is_discarded(operator) {
            self.record(&places, Action::Read, target);
        }
        self.record(&places, Action::Update, target);
    }

    pub(super) fn target_places(&mut self, target: Node<'w>) -> Paths {
        match (target.kind(), target.child(Role::Operand)) {
            (Kind::Name | Kind::Member | Kind::Index, _) => self.places(target),
            (Kind::Operator, Some(pointer)) if target.text() == "*" => {
                self.object(pointer).into_iter().map(|path| then(path, Step::ANY)).collect()
            }
            (Kind::Operator, Some(cast)) => self.target_places(cast),
            _ => unknown(),
        }
    }

    /// Gives a value to a place, or its parts to those of a pattern.
    pub(super) fn bind(&mut self, target: Node<'w>, value: &[Path]) {
        match target.kind() {
            Kind::Collection | Kind::Record => {
                for part in target.all(Role::Element) {
                    let key = part.name().filter(|_| part.is(Kind::Entry));
                    let paths = self.found.heap.step(value, key.map_or(Step::ANY, Step::named));
                    match (part.kind(), part.child(Role::Value)) {
                        (Kind::Spread, Some(rest)) => self.bind_rest(rest, &paths),
                        (Kind::Entry, Some(inner)) => self.bind(inner, &paths),
                        _ => self.bind(part, &paths),
                    }
                    self.record(&paths, Action::Read, part);
                }
            }
            Kind::Assign | Kind::Parameter => self.parameter(target, value.to_vec()),
            Kind::Token => {}
            _ => {
                let places = self.target_places(target);
                self.record(&places, Action::Replace, target);
                self.store(&places, value, target);
            }
        }
    }

    fn bind_rest(&mut self, target: Node<'w>, elements: &[Path]) {
        let rest = Path::new(Root::Made(target.id()));
        self.store(&[rest.then(Step::ANY)], elements, target);
        self.bind(target, &[rest]);
    }
}
