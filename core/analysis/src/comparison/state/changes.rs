//! Looks through the footprints of test files for a change to one shared object.

use rustc_hash::FxHashSet;
use testaudit_ir::{Kind, Module, Node, Role};

use super::{Depth, Footprint};
use crate::comparison::suite_index::{Memo, SuiteIndex};
use crate::effects::{self, Action, Escape, Event, Nature, Path, Root, Step, Store};

pub(super) struct SharedObject<'a, 'w> {
    /// Each path by which test code may name it.
    pub paths: Vec<Path>,
    /// The files whose code may name it.
    pub modules: Vec<&'w Module>,
    pub origin: Origin<'w>,
    /// Of the part that some steps lead to.
    pub nature: &'a dyn Fn(&[Step]) -> Nature,
}

/// Where a shared object comes from.
#[derive(Clone, Copy)]
pub(super) enum Origin<'w> {
    /// The name that declares its variable.
    Declaration(Node<'w>),
    /// The name or member that a run-once hook assigns.
    Hook(Node<'w>),
    /// The code of a provider that runs once.
    Provider(Node<'w>),
    /// The name that takes a table's cell.
    Column(Node<'w>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Answer {
    Unchanged,
    /// It reaches code that this look did not read.
    Unclear,
    Changed,
}

/// One look at one object. Its parts are named by their steps from it.
struct Look<'a, 'l, 'w> {
    index: &'a SuiteIndex<'l, 'w>,
    object: &'a SharedObject<'a, 'w>,
    depth: Depth,
    natures: Memo<Vec<Step>, Nature>,
    answer: Answer,
    /// Each path that leads into the object, with the steps to the part that it leads to. A provider's parameter
    /// that holds the object adds one.
    names: Vec<(Path, Vec<Step>)>,
    read: Vec<Path>,
    /// The parts that matter only if something reads them: production code writes them, or unread code holds them.
    doubtful: Vec<Path>,
}

impl<'w> SuiteIndex<'_, 'w> {
    pub(super) fn may_change(&self, object: &SharedObject<'_, 'w>) -> bool {
        // What a hook or a provider gives may be a server, say, that changes though tests only look at it.
        let is_plain = matches!(object.origin, Origin::Declaration(_) | Origin::Column(_))
            || (object.nature)(&[]) == Nature::Immutable;
        if !self.finds_state || self.is_reached_through_other_objects(object) {
            return true;
        }
        match self.look(object, Depth::Own) {
            Answer::Changed => true,
            Answer::Unchanged if is_plain => false,
            _ => self.look(object, Depth::WithCallees) != Answer::Unchanged,
        }
    }

    /// Any instance may lead to a member, and no path shows that it is the same one.
    fn is_reached_through_other_objects(&self, object: &SharedObject<'_, 'w>) -> bool {
        let (Origin::Declaration(name) | Origin::Hook(name)) = object.origin else { return false };
        let is_on_other_object = |mention: &Node<'w>| {
            mention.child(Role::Object).is_some_and(|object| !object.is_receiver())
                && mention.role() != Role::Callee
                && mention.writer().is_none()
                && !self.link.resolve(*mention).is_known()
        };
        object.paths.iter().any(|path| path.root == Root::Receiver)
            && object
                .modules
                .iter()
                .flat_map(|module| self.mentions(module, name.text()))
                .any(|it| is_on_other_object(&it))
            && (object.nature)(&[]) > Nature::Immutable
    }

    fn look(&self, object: &SharedObject<'_, 'w>, depth: Depth) -> Answer {
        let names = object.paths.iter().map(|&path| (path, Vec::new())).collect();
        let (natures, read, doubtful) = Default::default();
        let mut look = Look { index: self, object, depth, natures, answer: Answer::Unchanged, names, read, doubtful };
        let footprints: Vec<_> = object.modules.iter().map(|&module| (module, self.footprint(module, depth))).collect();
        let mut next = 0;
        while let Some((path, part)) = look.names.get(next).cloned() {
            footprints.iter().for_each(|(module, footprint)| look.at(module, footprint, path, &part));
            next += 1;
        }
        if let (Origin::Provider(code), Depth::WithCallees) = (object.origin, depth) {
            let effects = effects::of(self.link, code);
            look.conclude(Answer::Changed, effects.is_partial);
            for store in effects.stores() {
                match (store.place.root, store.value.root) {
                    (Root::Result, _) => look.holds(store.place.steps(), store.value, &footprints),
                    (_, value) => look.conclude(Answer::Changed, value == Root::Result),
                }
            }
        } else if depth == Depth::WithCallees && !matches!(object.origin, Origin::Column(_)) {
            for (path, (_, footprint)) in
                object.paths.iter().flat_map(|path| footprints.iter().map(move |it| (path, it)))
            {
                look.contents(*path, &[], footprint, &footprints, &mut FxHashSet::default());
            }
        }
        let is_seen = look.doubtful.iter().any(|part| look.read.iter().any(|read| read.overlaps(part)));
        look.conclude(Answer::Changed, is_seen);
        look.answer
    }
}

type Footprints<'w> = [(&'w Module, std::sync::Arc<Footprint>)];

fn part_at(steps: &[Step]) -> Path {
    Path::new(Root::Result).extended(steps)
}

impl<'w> Look<'_, '_, 'w> {
    fn conclude(&mut self, answer: Answer, holds: bool) {
        if holds {
            self.answer = self.answer.max(answer);
        }
    }

    fn nature(&self, steps: &[Step]) -> Nature {
        self.natures.get(steps.to_vec(), || (self.object.nature)(steps))
    }

    /// `path` leads to the given part of the object.
    fn at(&mut self, module: &'w Module, footprint: &Footprint, path: Path, part: &[Step]) {
        self.conclude(Answer::Changed, footprint.is_partial && self.nature(&[]) > Nature::Immutable);
        for event in footprint.events_at(path.root).iter().filter(|event| event.access.path.overlaps(&path)) {
            match event.access.path.below(&path) {
                Some(steps) => self.access(event, steps.is_empty(), &[part, steps].concat()),
                // What holds the object is handed on as a whole. A test's own receiver goes only to its framework.
                None if path.root == Root::Receiver && event.via == event.access.node => {}
                None if event.access.action == Action::Read => self.read.push(part_at(part)),
                None => self
                    .conclude(Answer::Unclear, event.access.action.escapes() && self.nature(part) > Nature::Immutable),
            }
        }
        for store in footprint.stores_of(path.root).iter().filter(|store| store.value.overlaps(&path)) {
            let steps = [part, store.value.below(&path).unwrap_or_default()].concat();
            if store.place.root != path.root && self.nature(&steps) > Nature::Immutable {
                self.kept(module, store, steps, path.steps().get(store.value.steps().len()..).unwrap_or_default());
            }
        }
    }

    fn access(&mut self, event: &Event, is_whole: bool, steps: &[Step]) {
        let link = self.index.link;
        let Some(node) = link.node(event.access.node) else { return };
        let settled: Vec<_> = Nature::settle(event.access, steps, |steps| self.nature(steps)).collect();
        for access in settled {
            match access.action {
                Action::Read => self.read.push(part_at(steps)),
                Action::Escape(Escape::Library | Escape::Address) => self.conclude(Answer::Changed, true),
                Action::Escape(_) => {
                    self.conclude(if self.is_of_a_library() { Answer::Changed } else { Answer::Unclear }, true)
                }
                _ if self.is_set_up(event, node, is_whole) => {}
                _ if !self.index.is_test_code(node) => {
                    self.doubtful.push(part_at(steps));
                    // A second removal may fail.
                    self.read.extend((access.action == Action::Remove).then(|| part_at(steps)));
                }
                // A method that was only known by its name may be the object's own, and change nothing.
                _ if event.access.by_name && self.nature(&steps[..steps.len().saturating_sub(1)]) == Nature::Object => {
                    self.conclude(Answer::Unclear, true);
                }
                _ => self.conclude(Answer::Changed, true),
            }
        }
    }

    /// No callee can show what the methods of a library's object do, so none needs to be read.
    fn is_of_a_library(&self) -> bool {
        let (link, Origin::Declaration(variable)) = (self.index.link, self.object.origin) else { return false };
        let chain = std::iter::successors(variable.only_value(), |value| value.receiver());
        let is_undescribed = |call: Node<'w>| {
            let is_external = |callee| link.follow(callee).external_path().is_some();
            call.child(Role::Callee).is_some_and(is_external) && effects::row_of(link, call).is_empty()
        };
        chain.into_iter().any(is_undescribed)
    }

    /// Whether a write gives the object to its variable, or fills it before any test runs.
    fn is_set_up(&self, event: &Event, node: Node<'w>, is_whole: bool) -> bool {
        let assigns = is_whole && event.access.action.writes() && node.writer().is_some();
        let via = self.index.link.node(event.via).unwrap_or(node);
        // The initializer of a field runs for each instance, as a function does for each call.
        let runs_again = |outer: &Node<'w>| {
            let initializes = outer.role() == Role::Member && matches!(outer.kind(), Kind::Assign | Kind::Block);
            outer.is(Kind::Function) || initializes && !effects::is_static(*outer)
        };
        let home = |node: Node<'w>| node.ancestors().find(runs_again);
        match self.object.origin {
            Origin::Declaration(variable) if assigns => {
                node == variable || home(via) == home(variable) && via.module().id == variable.module().id
            }
            Origin::Declaration(variable) => {
                event.access.action.writes()
                    && home(variable).is_none()
                    && home(via).is_none()
                    && via.module().id == variable.module().id
            }
            Origin::Hook(write) => {
                node == write
                    || assigns
                        && node.binding() == Some(node)
                        && node.initializer().is_some_and(|value| value.is(Kind::Null))
            }
            Origin::Provider(_) => assigns && event.access.action == Action::Replace,
            Origin::Column(column) => assigns && (node == column || event.access.action == Action::Replace),
        }
    }

    /// A store puts a part of the object into another place. A file's footprint follows it there, unless code
    /// outside the file may see that place. `inner` leads from the stored value to the object, where that holds it.
    fn kept(&mut self, module: &'w Module, store: &Store, part: Vec<Step>, inner: &[Step]) {
        let (index, link) = (self.index, self.index.link);
        let is_closed = || index.is_self_contained(module);
        let is_followed = match store.place.root {
            Root::Made(_) => true,
            Root::Receiver => is_closed(),
            Root::Variable(holder) => match link.node(holder).filter(|holder| holder.module().id == module.id) {
                Some(function) if function.is(Kind::Function) => {
                    let steps = [store.place.steps().get(1..).unwrap_or_default(), inner].concat();
                    self.depth == Depth::WithCallees && self.follow_result(function, &steps, part)
                }
                Some(variable) if variable.is(Kind::Name) => {
                    let is_named_elsewhere =
                        || index.modules_that_see(variable).iter().any(|other| other.id != module.id);
                    !effects::outlives_calls(variable) || is_closed() && !is_named_elsewhere()
                }
                _ => false,
            },
            _ => false,
        };
        self.conclude(Answer::Unclear, !is_followed);
    }

    /// Whether all that get a function's result are known. Its callers are, but not what a framework does with it.
    fn follow_result(&mut self, function: Node<'w>, steps: &[Step], part: Vec<Step>) -> bool {
        let Some(name) = self.index.provider_name(function) else {
            return function.owner().is_none() && function.child(Role::Annotation).is_none();
        };
        let is_own = self.index.is_self_contained(function.module());
        let Some(parameters) = self.index.parameters_named(name, &self.object.modules).filter(|_| is_own) else {
            return false;
        };
        for name in parameters.into_iter().map(|parameter| (parameter.extended(steps), part.clone())) {
            if name.0.steps().len() < steps.len() || part.len() > Path::CAPACITY {
                return false;
            }
            if !self.names.contains(&name) {
                self.names.push(name);
            }
        }
        true
    }

    /// Goes through all that is stored at or below `path`, which leads to the given part of the object.
    fn contents(
        &mut self,
        path: Path,
        part: &[Step],
        footprint: &Footprint,
        all: &Footprints<'w>,
        seen: &mut FxHashSet<Path>,
    ) {
        if !seen.insert(path) {
            return;
        }
        for store in footprint.stores_of(path.root) {
            let Some(steps) = store.place.below(&path).map(|steps| [part, steps].concat()) else { continue };
            self.holds(&steps, store.value, all);
            self.contents(store.value, &steps, footprint, all, seen);
        }
    }

    /// The part of the object at `steps` is also known as `other`, by which name it may be changed.
    fn holds(&mut self, steps: &[Step], other: Path, footprints: &Footprints<'w>) {
        if self.nature(steps) == Nature::Immutable {
            return;
        }
        let link = self.index.link;
        let variable = if let Root::Variable(variable) = other.root { link.node(variable) } else { None };
        let is_changed = |event: &Event| {
            let nature = |steps: &[Step]| variable.map_or(Nature::Object, |variable| Nature::of(link, variable, steps));
            let is_in_function = || link.node(event.via).is_some_and(|via| via.enclosing(Kind::Function).is_some());
            let is_within = |steps: &[Step]| !steps.is_empty() || event.access.action.escapes();
            event.access.path.below(&other).is_some_and(is_within)
                && Nature::settle(event.access, event.access.path.steps(), nature)
                    .any(|access| access.action != Action::Read)
                && (event.access.action.escapes() || is_in_function())
        };
        let is_doubtful = match other.root {
            Root::Made(_) | Root::Library(_) => false,
            Root::Variable(_) if matches!(self.object.origin, Origin::Provider(_)) => {
                variable.is_none_or(|variable| Nature::of(link, variable, other.steps()) > Nature::Immutable)
            }
            Root::Variable(_) => {
                footprints.iter().any(|(_, footprint)| footprint.events_at(other.root).iter().any(is_changed))
            }
            _ => true,
        };
        if is_doubtful {
            self.doubtful.push(part_at(steps));
            // A test may depend on a server or a database that it is given, and yet never look at it.
            self.conclude(Answer::Changed, steps.is_empty());
        }
    }
}
