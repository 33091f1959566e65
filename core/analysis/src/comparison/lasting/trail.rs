//! What one run does to shared state, in order.

use rustc_hash::FxHashMap;
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Declares, Flags, Kind, Node, Role};

use super::background::Foreground;
use super::code::{Piece, RunCode, Stage};
use super::indirect;
use super::state::is_to_shared_state;
use super::uses::{Use, Uses};
use crate::calls::Moment;
use crate::effects::{Access, Action, Path, Root, Step, Store, outlives_calls};
use crate::language::{self, Resource};

/// Whether what is put back around a test is also put back between the passes in question.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::comparison) enum Resets {
    Count,
    /// The passes are the turns of a loop in the test.
    DoNotCount,
}

pub(super) struct Trail<'l, 'w> {
    link: &'l Link<'w>,
    /// By root, each list in order.
    uses: FxHashMap<Root, Vec<Use<'w>>>,
    /// The roots, in the order of their first use.
    roots: Vec<Root>,
    /// The functions and statements that the run may execute.
    code: Vec<Node<'w>>,
    is_concurrent: bool,
    is_partial: bool,
}

impl<'l, 'w> Trail<'l, 'w> {
    /// Of the pieces and the functions that they call, without callbacks and overrides out of sight.
    pub fn of_calls(uses: &Uses<'l, 'w>, code: &RunCode<'w>, pieces: &[Piece<'w>]) -> Self {
        let (all, is_partial) = in_order(uses, code, pieces, |_| true);
        let executed = pieces.iter().map(|piece| piece.code).collect();
        Trail::new(uses.link, all, executed, code.is_concurrent, is_partial)
    }

    /// Of all that a run may reach in the foreground.
    pub fn in_full(uses: &Uses<'l, 'w>, code: &RunCode<'w>, foreground: &Foreground<'w>) -> Self {
        let reachable = &foreground.reachable;
        let (mut all, is_partial) = in_order(uses, code, &code.each_time, |access| foreground.has(uses.link, access));
        let Some(test) = code.each_time.iter().find(|piece| piece.stage == Stage::Test) else {
            return Trail::new(uses.link, all, Vec::new(), code.is_concurrent, is_partial);
        };
        // It is not known when such code runs, so it counts as the last thing that the test does.
        let position = all.iter().filter(|it| !it.is_clean_up).map(|it| it.position + 1).max().unwrap_or_default();
        let model = |access| Use::indirect(access, test.code, position);
        let is_complete = indirect::add_uses(uses.link, foreground, &mut all, model);
        Trail::new(uses.link, all, reachable.at(Moment::Now).collect(), code.is_concurrent, is_partial || !is_complete)
    }

    fn new(
        link: &'l Link<'w>,
        mut all: Vec<Use<'w>>,
        code: Vec<Node<'w>>,
        is_concurrent: bool,
        is_partial: bool,
    ) -> Self {
        let mut trail = Trail { link, uses: FxHashMap::default(), roots: Vec::new(), code, is_concurrent, is_partial };
        all.sort_by_key(|it| it.position);
        if all.iter().any(|it| it.is_on(Resource::Files)) && trail.has_temporary_place() {
            all.retain(|it| !it.is_on(Resource::Files) || names_a_fixed_file(link, &it.access));
        }
        for one in all {
            let of_root = trail.uses.entry(one.path().root).or_default();
            trail.roots.extend(of_root.is_empty().then_some(one.path().root));
            of_root.push(one);
        }
        trail
    }

    fn has_temporary_place(&self) -> bool {
        let (link, words) = (self.link, language::of(self.link).isolation().temporary_places);
        let is_named =
            |node: Node<'w>| matches!(node.kind(), Kind::Name | Kind::Member) && words.contains(&node.text());
        let is_annotated = |node: Node<'w>| {
            let declaration = node.is(Kind::Name).then(|| link.resolve(node).node()?.writer()).flatten();
            declaration.is_some_and(|it| {
                !it.has(Flags::STATIC) && it.all(Role::Annotation).flat_map(Node::subtree).any(is_named)
            })
        };
        let of_tests = self.code.iter().filter(|code| link.is_test_code(**code));
        of_tests.flat_map(|code| code.subtree()).any(|node| is_named(node) || is_annotated(node))
    }

    fn all(&self) -> impl Iterator<Item = &Use<'w>> {
        self.roots.iter().flat_map(|root| &self.uses[root])
    }

    fn around(&self, path: &Path) -> impl Iterator<Item = &Use<'w>> + Clone {
        self.uses.get(&path.root).into_iter().flatten().filter(move |it| it.overlaps(path))
    }

    /// The reads that may see what was there before the run.
    pub fn reads(&self) -> impl Iterator<Item = &Use<'w>> {
        self.all().filter(|it| self.sees_earlier(it, it.path(), Resets::Count))
    }

    /// Whether what the run checks may depend on a change that was made before it.
    pub fn depends_on(&self, change: &Use<'w>) -> bool {
        self.depends_on_path(change.path())
    }

    pub fn depends_on_path(&self, path: &Path) -> bool {
        self.around(path).any(|read| self.sees_earlier(read, path, Resets::Count))
    }

    /// Whether test code has changed a library or the process, and the run does not overwrite that.
    pub fn may_be_seen_by_a_library(&self, change: &Use<'w>) -> bool {
        let link = self.link;
        let is_outside =
            matches!(change.path().root, Root::Library(_) | Root::Free(_)) || change.is_on(Resource::Environment);
        is_outside
            && link.node(change.access.node).is_some_and(|node| link.is_test_code(node))
            && !self.around(change.path()).any(|own| own.overwrites(link, change.path()))
    }

    /// Whether a use may see what was at `path` before the run.
    fn sees_earlier(&self, read: &Use<'w>, path: &Path, resets: Resets) -> bool {
        let looks = match read.access.action {
            Action::Read | Action::Escape(_) => !self.only_feeds_itself(read),
            Action::Remove => false,
            Action::Replace | Action::Update => read.is_on(Resource::Files),
        };
        let hides = |own: &Use<'w>| {
            own.position < read.position
                && !own.is_clean_up
                && (own.overwrites(self.link, path) || own.overwrites(self.link, read.path()))
        };
        looks && (resets == Resets::DoNotCount || self.is_concurrent || !self.around(path).any(hides))
    }

    /// Whether the run reads a variable only to assign it, as a log or a counter that nothing looks at.
    fn only_feeds_itself(&self, read: &Use<'w>) -> bool {
        let link = self.link;
        let Root::Variable(variable) = read.path().root else { return false };
        let is_it = |name: Node<'w>| link.resolve(name).node().map(Node::id) == Some(variable);
        let is_in_its_assignment = |name: Node<'w>| {
            name.subtree().any(|it| it.declares() == Declares::Outer)
                || name.ancestors().find(|outer| outer.role() == Role::Statement).is_some_and(|assign| {
                    let is_result = assign.enclosing(Kind::Function).is_some_and(|it| it.has(Flags::RETURNS_LAST));
                    assign.is(Kind::Assign) && !is_result && assign.child(Role::Target).is_some_and(is_it)
                })
        };
        let Some(name) = link.node(variable).filter(|_| link.node(read.access.node).is_some_and(is_in_its_assignment))
        else {
            return false;
        };
        // An import may give it another name.
        let may_name_it = |node: &Node<'w>| {
            node.text() == name.text() || node.binding().and_then(Node::writer).is_some_and(|it| it.is(Kind::Imported))
        };
        let mentions = self.code.iter().flat_map(|code| code.subtree()).filter(may_name_it);
        mentions
            .filter(|node| matches!(node.kind(), Kind::Name | Kind::Member) && is_it(*node))
            .all(is_in_its_assignment)
    }

    /// The writes that are still in force when the run has ended.
    pub fn changes(&self) -> impl Iterator<Item = Use<'w>> {
        let lasts =
            |write: &&Use<'w>| !self.is_undone(write) || write.is_clean_up && write.writes_a_new_literal(self.link);
        self.all().filter(|write| write.access.action.writes()).filter(lasts).copied()
    }

    fn is_undone(&self, write: &Use<'w>) -> bool {
        let around = self.around(write.path());
        let is_later =
            |other: &Use<'w>| other.position > write.position || other.is_clean_up && other.position != write.position;
        let only_removes = |removal: &Use<'w>| {
            let mut beside =
                around.clone().filter(|other| other.position == removal.position && other.access.action.writes());
            beside.all(|other| other.access.action == Action::Remove)
        };
        let restores = |other: &Use<'w>| {
            other.puts_back
                || other.is_clean_up
                    && (other.is_repeatable() && !other.path().steps().contains(&Step::ANY)
                        || other.overwrites(self.link, write.path()))
        };
        let takes_out = |removal: &Use<'w>, added: &Use<'w>| {
            removal.access.action == Action::Remove
                && added.access.action != Action::Remove
                && only_removes(removal)
                && (removal.is_clean_up || removal.is_sure(self.link))
        };
        let mut others = around.clone().filter(|other| other.access.action.writes());
        // What undoes a change is no change itself.
        write.puts_back
            || write.is_clean_up && write.is_repeatable()
            || others.any(|other| match is_later(other) {
                true => restores(other) || takes_out(other, write),
                false => other.position < write.position && takes_out(write, other),
            })
    }

    /// State that the run reads, and leaves otherwise than it found it.
    pub fn carried(&self, resets: Resets) -> Option<String> {
        let is_seen = |write: &&Use<'w>| {
            // A twin repeats such a write before it looks, and so finds the same.
            let is_repeated =
                |read: &Use<'w>| write.is_repeatable() && write.position < read.position && !write.is_clean_up;
            let mut reads = self.around(write.path());
            reads.any(|read| {
                (resets == Resets::DoNotCount || !is_repeated(read)) && self.sees_earlier(read, write.path(), resets)
            })
        };
        let lasts = |write: &&Use<'w>| resets == Resets::DoNotCount || self.is_concurrent || !self.is_undone(write);
        let carried = self.all().filter(|it| it.access.action.writes()).filter(is_seen).find(lasts);
        let past_a_limit = || self.is_partial.then(|| "code that lies past a limit of the analysis".to_owned());
        carried.map(|write| write.description_with_place(self.link)).or_else(past_a_limit)
    }
}

/// The uses of shared state by these pieces, and whether a limit was met.
fn in_order<'w>(
    uses: &Uses<'_, 'w>,
    code: &RunCode<'w>,
    pieces: &[Piece<'w>],
    counts: impl Fn(&Access) -> bool,
) -> (Vec<Use<'w>>, bool) {
    let aliases: Vec<_> = code.once.iter().chain(&code.each_time).map(|piece| (piece, uses.of(piece.code))).collect();
    let (mut all, mut start, mut is_partial) = (Vec::new(), 0, false);
    for piece in pieces {
        let found = uses.of(piece.code);
        let others = aliases.iter().filter(|(other, _)| other.code != piece.code);
        let stores: Vec<_> = others.flat_map(|(other, found)| as_seen_from(piece, other, &found.stores)).collect();
        for one in &found.uses {
            // A provider that runs once is put back only when all the tests have run.
            let is_late = piece.provides.is_some() && code.once.iter().any(|once| once.code == piece.code);
            if is_late && one.is_clean_up {
                continue;
            }
            let is_clean_up = one.is_clean_up || piece.stage == Stage::After;
            let placed = |access| Use { access, position: start + one.position, is_clean_up, ..*one };
            let through = |store: &Store| {
                let steps =
                    one.path().below(&store.place).filter(|steps| !steps.is_empty() || !one.access.action.writes())?;
                Some(Access { path: store.value.extended(steps), ..one.access })
            };
            let accesses = stores.iter().filter_map(through).chain([one.access]);
            all.extend(
                accesses
                    .filter(|access| counts(access) && is_to_shared_state(uses.link, access, Some(one.part)))
                    .map(placed),
            );
        }
        // It is not known where in the test a provider is first used, so it counts as running at the start.
        start += if piece.stage == Stage::Test && piece.provides.is_some() { 0 } else { found.length };
        is_partial |= found.is_partial;
    }
    (all, is_partial)
}

/// The shared objects that `other` gives or keeps, by the paths that lead to them in `piece`.
fn as_seen_from(piece: &Piece<'_>, other: &Piece<'_>, stores: &[Store]) -> Vec<Store> {
    let mut seen = Vec::new();
    for store in stores {
        let (Root::Result, Some(name)) = (store.place.root, &other.provides) else {
            seen.extend(matches!(store.place.root, Root::Variable(_) | Root::Receiver).then_some(*store));
            continue;
        };
        let step = Step::named(name);
        let parameters = piece.code.all(Role::Parameter).flat_map(Node::subtree);
        let variables = parameters.filter(|it| it.is(Kind::Name) && it.text() == &**name).map(Path::of_variable);
        let by_name =
            [Path::new(Root::Free(step)), Path::new(Root::Library(step)), Path::new(Root::Receiver).then(step)];
        seen.extend(
            variables
                .chain(by_name)
                .map(|holder| Store { place: holder.extended(store.place.steps()), value: store.value }),
        );
    }
    seen
}

/// Whether a file's path is built from constants alone, so that no test can have chosen it.
fn names_a_fixed_file<'w>(link: &Link<'w>, access: &Access) -> bool {
    let Some(call) = link.node(access.node) else { return true };
    let is_fixed = |part: Node<'w>| match (part.kind(), link.resolve(part)) {
        (Kind::Name, Definition::Node(variable)) => outlives_calls(variable) && variable.only_value().is_some(),
        (Kind::Name, definition) => definition.is_known(),
        _ => !part.is_receiver(),
    };
    let is_temporary = |part: Node<'w>| language::of(link).isolation().temporary_places.contains(&part.text());
    let path = call.receiver().filter(|object| link.resolve(*object).external_path().is_none()).or(call.argument(0));
    path.is_some_and(|path| path.subtree().all(|part| is_fixed(part) && !is_temporary(part)))
}
