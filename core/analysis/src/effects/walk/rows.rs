//! Carries out what a row says of a library's call or of an operator.

use testaudit_ir::{Kind, Node, Role};

use super::calls::Operands;
use super::{Walker, unknown};
use crate::effects::heap::{Paths, add, then};
use crate::effects::library::{self, Described};
use crate::effects::variables::is_discarded;
use crate::effects::{Action, Escape, Nature, Path, Root, Step};
use crate::language::Behaviour::{self, *};
use crate::language::Resource;

/// The operands as a row sees them.
struct Roles<'w> {
    subject: Paths,
    written_subject: Option<Node<'w>>,
    /// The key that the operand after the subject names.
    key: Step,
    /// The other operands, and for a function what it gives.
    others: Paths,
}

impl<'w> Walker<'_, 'w> {
    pub(super) fn described_syntax(&mut self, node: Node<'w>, described: Described, home: Path) -> Paths {
        let parts = node.children().filter(|part| part.role() != Role::Type);
        if described.has(Deletes) {
            for target in
                parts.flat_map(|part| part.all(Role::Element).chain((!part.is(Kind::Collection)).then_some(part)))
            {
                let places = self.target_places(target);
                self.record(&places, Action::Remove, target);
            }
            return Paths::new();
        }
        let arguments = parts.map(|part| (part, self.object(part))).collect();
        self.described(node, described, &Operands { receiver: Paths::new(), arguments }, home)
    }

    pub(super) fn passed_to_callback(&mut self, described: Described, operands: &Operands<'w>) -> Paths {
        if !describes_operands(described) {
            return unknown();
        }
        let mut passed = self.found.heap.step(&operands.all(), Step::ANY);
        // It may get a start value, or the subject as a whole.
        let others = operands.arguments.iter().skip(usize::from(!described.on_receiver));
        others.for_each(|(_, paths)| add(&mut passed, paths.iter().copied()));
        if described.has(GivesSubject) && !described.has(Iterates) {
            add(&mut passed, operands.receiver.iter().copied());
        }
        passed
    }

    pub(super) fn described(
        &mut self,
        call: Node<'w>,
        described: Described,
        operands: &Operands<'w>,
        home: Path,
    ) -> Paths {
        if let &[Is(resource)] = described.row {
            return vec![Path::new(Root::Resource(resource))];
        }
        if !describes_operands(described) {
            self.escape(&operands.all(), Escape::Library, call);
            return vec![home];
        }
        let roles = self.roles(call, described, operands);
        self.read_operands(call, described, &roles);
        let mut result = Paths::new();
        for &behaviour in described.row {
            self.change(call, described, behaviour, &roles);
            self.use_resource(call, behaviour, roles.written_subject);
            add(&mut result, self.result_of(call, behaviour, &roles, home));
        }
        if result.is_empty() && !described.has(Immutable) { vec![home] } else { result }
    }

    fn roles(&mut self, call: Node<'w>, described: Described, operands: &Operands<'w>) -> Roles<'w> {
        let (subject, written_subject, rest) = match operands.arguments.split_first() {
            Some(((first, paths), rest)) if !described.on_receiver => (paths.clone(), Some(*first), rest),
            _ => {
                (operands.receiver.clone(), call.receiver().filter(|_| described.on_receiver), &operands.arguments[..])
            }
        };
        let mut others = Paths::new();
        for (position, (argument, paths)) in rest.iter().enumerate() {
            let is_first = position == 0 && described.on_receiver;
            let may_be_function = described.has(CallsBack) && (is_first || argument.is(Kind::Entry));
            if argument.is(Kind::Function) {
                add(&mut others, self.found.heap.step(paths, Step::ANY));
            } else if (may_be_function || argument.role() == Role::Block) && !paths.is_empty() {
                let passed = self.found.heap.step(&subject, Step::ANY);
                add(&mut others, self.call_back(*argument, paths, passed));
            } else {
                add(&mut others, paths.iter().copied());
            }
        }
        Roles { subject, written_subject, key: self.key(rest.first().map(|(key, _)| *key)), others }
    }

    fn key(&self, written: Option<Node<'w>>) -> Step {
        written.and_then(|key| self.link.value_of(key).string()).map_or(Step::ANY, Step::named)
    }

    /// Calls a function that is named, and not written, among the arguments.
    fn call_back(&mut self, argument: Node<'w>, function: &[Path], passed: Paths) -> Paths {
        let written = argument.child(Role::Value).or(argument.child(Role::Operand)).unwrap_or(argument);
        let sites = self.sites;
        if let Some(site) = sites.get(written).filter(|site| site.is_complete && !site.runs) {
            // A reference to a method that takes nothing is called on each element.
            let count = site
                .functions
                .iter()
                .filter_map(|id| self.link.node(*id))
                .map(|it| it.all(Role::Parameter).count())
                .max();
            let arguments = vec![(written, passed.clone()); count.unwrap_or(0)];
            let operands = Operands { receiver: if arguments.is_empty() { passed } else { Paths::new() }, arguments };
            return self.enter(written, site, &operands, Path::new(Root::Made(written.id())).then(Step::ANY));
        }
        if library::row_of(self.link, written) == [Immutable] {
            return Paths::new();
        }
        self.escape(&[function, &passed].concat(), Escape::Unknown, argument);
        unknown()
    }

    fn read_operands(&mut self, call: Node<'w>, described: Described, roles: &Roles<'w>) {
        let only_writes = described.row.iter().any(|it| matches!(it, Adds | Sets | Deletes | Empties))
            && !described.has(Mutates)
            && is_discarded(call);
        if !only_writes {
            let keyed = |path: &Path| if is_resource(path) { path.then(roles.key) } else { *path };
            // A function that loops over its argument is no surer of what that is than a method is of its receiver.
            let loops = described.row.iter().any(|it| matches!(it, Copies | Flattens | Pairs)) && call.is(Kind::Call);
            let by_name = described.on_receiver && described.by_name
                || !described.on_receiver && loops && !described.has(Holds) && !described.has(Lists);
            self.record_by_name(&roles.subject.iter().map(keyed).collect::<Paths>(), Action::Read, call, by_name);
        }
        self.record(&roles.others, Action::Read, call);
        // Where the receiver may be any object, the method may be its own, and do anything to the arguments.
        let is_doubtful = |receiver: Node<'w>| Nature::of(self.link, receiver, &[]) == Nature::Object;
        let has_objects = call.positional().any(|it| !it.is(Kind::Function)) && !roles.others.is_empty();
        if described.by_name && described.on_receiver && has_objects && call.receiver().is_some_and(is_doubtful) {
            self.escape(&roles.others, Escape::Unknown, call);
        }
    }

    fn change(&mut self, call: Node<'w>, described: Described, behaviour: Behaviour, roles: &Roles<'w>) {
        if behaviour == Fills {
            let places: Paths = roles.others.iter().map(|path| then(*path, Step::ANY)).collect();
            let elements = self.found.heap.step(&roles.subject, Step::ANY);
            self.record_by_name(&places, Action::Update, call, true);
            return self.store(&places, &elements, call);
        }
        let on_resource = roles.subject.iter().any(is_resource);
        let (action, step) = match behaviour {
            Sets => (Action::Replace, roles.key),
            Deletes => (Action::Remove, roles.key),
            Empties => (Action::Replace, Step::ANY),
            Mutates if on_resource && !described.has(Adds) => (Action::Remove, roles.key),
            Adds | Mutates | Overwrites | RunsOnce => (Action::Update, Step::ANY),
            _ => return,
        };
        let places: Paths = roles.subject.iter().map(|path| then(*path, step)).collect();
        self.record_by_name(&places, action, call, described.by_name && !described.has(Overwrites));
        if behaviour == Sets && step == Step::ANY && !is_discarded(call) {
            self.record(&places, Action::Read, call);
        }
        if matches!(behaviour, Adds | Sets) {
            let mut added = roles.others.clone();
            if behaviour == Adds {
                add(&mut added, self.found.heap.step(&roles.others, Step::ANY));
            }
            self.store(&places, &added, call);
        }
    }

    fn use_resource(&mut self, call: Node<'w>, behaviour: Behaviour, key: Option<Node<'w>>) {
        let (resource, actions): (_, &[Action]) = match behaviour {
            Gets(resource) => (resource, &[Action::Read]),
            Puts(resource) => (resource, &[Action::Replace]),
            Removes(resource) => (resource, &[Action::Remove]),
            Advances(source @ (Resource::Random | Resource::Entropy)) => (source, &[Action::Read, Action::Update]),
            Advances(resource) => (resource, &[Action::Update]),
            _ => return,
        };
        let whole = Path::new(Root::Resource(resource));
        let path =
            if matches!(resource, Resource::Environment | Resource::Files) { whole.then(self.key(key)) } else { whole };
        actions.iter().for_each(|&action| self.record(&[path], action, call));
    }

    fn result_of(&mut self, call: Node<'w>, behaviour: Behaviour, roles: &Roles<'w>, home: Path) -> Paths {
        let all = [&roles.subject[..], &roles.others].concat();
        let heap = &mut self.found.heap;
        let has_function = call.children().any(|child| child.is(Kind::Function) || child.role() == Role::Block);
        let (depth, held) = match behaviour {
            GivesSubject => return roles.subject.clone(),
            GivesElement => return [heap.step(&roles.subject, roles.key), roles.others.clone()].concat(),
            Copies if has_function || call.receiver().is_some() => {
                (1, [heap.step(&all, Step::ANY), roles.others.clone()].concat())
            }
            Copies => (1, heap.step(&all, Step::ANY)),
            Flattens => {
                let elements = heap.step(&all, Step::ANY);
                (1, heap.step(&elements, Step::ANY))
            }
            Pairs => (2, heap.step(&all, Step::ANY)),
            Holds | Lists => (1, all),
            _ => return Paths::new(),
        };
        self.store(&[home.extended(&[Step::ANY; 2][..depth])], &held, call);
        vec![home]
    }

    /// A library's function that no row describes may say by its English name that it reads or writes a setting.
    pub(super) fn setting(&mut self, call: Node<'w>, path: &str) {
        const VERBS: [(&str, Action); 6] = [
            ("get", Action::Read),
            ("lookup", Action::Read),
            ("set", Action::Replace),
            ("unset", Action::Remove),
            ("clear", Action::Remove),
            ("remove", Action::Remove),
        ];
        let Some((owner, name)) = path.rsplit_once('.') else { return };
        let name = name.to_ascii_lowercase();
        let Some((setting, action)) = VERBS.iter().find_map(|(verb, action)| Some((name.strip_prefix(verb)?, *action)))
        else {
            return;
        };
        // A function whose result is used works on that value.
        if action == Action::Read || is_discarded(call) {
            let step = if setting.is_empty() { Step::ANY } else { Step::named(setting) };
            self.record(&[library::path_of(self.link, owner).then(step)], action, call);
        }
    }
}

fn describes_operands(described: Described) -> bool {
    described.row.iter().any(|behaviour| !matches!(behaviour, Lazy | Memoises | Is(_)))
}

fn is_resource(path: &Path) -> bool {
    matches!(path.root, Root::Resource(_))
}
