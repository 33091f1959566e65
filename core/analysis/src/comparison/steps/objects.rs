//! Which objects each statement of a test touches, and which temporaries could be inlined.

use testaudit_ir::meaning::{Check, Meaning};
use testaudit_ir::suite::Access;
use testaudit_ir::{Kind, Node, Role};

use crate::comparison::checks;
use crate::comparison::compare::Body;
use crate::comparison::read::{Target, Token, What, children};
use crate::comparison::state::without_await;
use crate::comparison::test_scope::Key;

/// A set of locals, one bit each.
pub(super) type Objects = u128;
/// Everything from outside the test, since any two such things may be one object.
const OUTSIDE: Objects = 1 << 127;

pub(super) struct Statement {
    /// Its position among the tokens.
    pub start: usize,
    /// A part of it that is a statement of its own: the initializer of a branch.
    pub without: Option<usize>,
    /// For an assignment that gives one local a value of its own: its number, and the position of the value.
    pub declares: Option<(u32, usize)>,
    /// The locals to which it gives a new value that owes nothing to their last one.
    pub renews: Vec<u32>,
    pub objects: Objects,
    /// The same, where a step that is rejected links no objects.
    pub reached: Objects,
    /// Production code rejects it before anything is written.
    pub is_rejected: bool,
    /// Names a literal, and so is no step.
    pub is_constant: bool,
    /// Names a value for its one use, with nothing between that could change it.
    pub is_inlined: bool,
    pub has_check: bool,
    pub only_checks: bool,
    /// It passes arguments to a method, which may be a request as well as a question.
    pub may_request: bool,
    /// It is run for an effect that need not stay with its objects.
    pub may_act_anywhere: bool,
}

impl Statement {
    pub fn positions(&self, tokens: &[Token<'_>]) -> impl Iterator<Item = usize> + use<> {
        let whole = |start: usize| start..start + tokens[start].size as usize;
        let without = self.without.map_or(0..0, whole);
        whole(self.start).filter(move |position| !without.contains(position))
    }
}

/// None for a test with too many statements, or with more locals than there are bits.
pub(super) fn statements(body: &Body<'_, '_, '_>) -> Option<Vec<Statement>> {
    let tokens = &body.reading.tokens[..];
    let mut uses: Vec<Vec<usize>> = Vec::new();
    for (position, number) in tokens.iter().enumerate().filter_map(|(position, token)| Some((position, local(token)?)))
    {
        uses.resize(uses.len().max(number as usize + 1), Vec::new());
        uses[number as usize].push(position);
    }
    if uses.len() >= OUTSIDE.trailing_zeros() as usize {
        return None;
    }
    let mut statements = split(body).filter(|statements| statements.len() <= body.link.limits().compared_statements)?;
    find_renewals(tokens, &mut statements, &uses);
    let objects = trace_objects(body, &statements, uses.len());
    statements.iter_mut().zip(objects).for_each(|(statement, objects)| statement.objects = objects);
    inline(tokens, &mut statements, &uses);
    let inlined = statements.iter().filter(|statement| statement.is_inlined).filter_map(|statement| statement.declares);
    let temporaries = inlined.fold(0, |all, (number, _)| all | 1 << number);
    for statement in statements.iter_mut().filter(|statement| statement.objects & !temporaries == 0) {
        // It shares nothing and checks nothing, so it is there for an effect on everything.
        if !statement.has_check && statement.declares.is_none() {
            statement.objects = Objects::MAX;
        }
    }
    Some(statements)
}

/// Fills in [`Statement::reached`], once the rejected steps are known.
pub(super) fn trace_changes(body: &Body<'_, '_, '_>, statements: &mut [Statement]) {
    let has_rejected = statements.iter().any(|statement| statement.is_rejected);
    let retraced = has_rejected.then(|| trace_objects(body, statements, OUTSIDE.trailing_zeros() as usize));
    for (position, statement) in statements.iter_mut().enumerate() {
        let retraced = retraced.as_ref().filter(|_| statement.objects != Objects::MAX);
        statement.reached = retraced.map_or(statement.objects, |objects| objects[position]);
    }
}

/// A local that only the test's own statements assign, and no function captures, is a new one after each assignment.
/// So one variable may hold the errors of several calls in turn.
fn find_renewals(tokens: &[Token<'_>], statements: &mut [Statement], uses: &[Vec<usize>]) {
    let nodes: Vec<_> = statements.iter().map(|statement| tokens[statement.start].node).collect();
    for (positions, number) in uses.iter().zip(0..) {
        let names = || positions.iter().map(|&position| tokens[position].node);
        let assigner = |writer: Node<'_>| {
            nodes.iter().position(|node| *node == writer && writer.is(Kind::Assign) && writer.text().is_empty())
        };
        let Some(assigners) = names().filter_map(Node::writer).map(assigner).collect::<Option<Vec<_>>>() else {
            continue;
        };
        if assigners.len() < 2
            || names()
                .any(|name| is_pointed_at(name) || name.enclosing(Kind::Function) != nodes[0].enclosing(Kind::Function))
        {
            continue;
        }
        for position in assigners {
            let value = nodes[position].child(Role::Value);
            if value.is_some_and(|value| !names().any(|name| value.contains(name))) {
                statements[position].renews.push(number);
                statements[position].declares = assigned_local(tokens, statements[position].start);
            }
        }
    }
}

/// For an assignment to one local: its number, and the position of the value.
fn assigned_local(tokens: &[Token<'_>], start: usize) -> Option<(u32, usize)> {
    let part = |role| children(tokens, start).find(|&child| tokens[child].role == role);
    local(&tokens[part(Role::Target)?]).zip(part(Role::Value)).filter(|_| tokens[start].node.is(Kind::Assign))
}

pub(super) fn local(token: &Token<'_>) -> Option<u32> {
    if let What::Local(number) | What::NamedLocal(number) = token.what { Some(number) } else { None }
}

fn split(body: &Body<'_, '_, '_>) -> Option<Vec<Statement>> {
    let tokens = &body.reading.tokens[..];
    let mut roots = std::iter::successors(Some(0), |&root| tokens.get(root).map(|token| root + token.size as usize));
    let block = roots.find(|&root| tokens.get(root).is_some_and(|token| token.role == Role::Body))?;
    let starts = if tokens[block].node.is(Kind::Block) { children(tokens, block).collect() } else { vec![block] };
    let mut statements = Vec::new();
    for start in starts {
        let initial = children(tokens, start)
            .find(|&child| tokens[child].role == Role::Initial && tokens[start].node.is(Kind::Branch));
        statements.extend(initial.map(|initial| statement(body, initial, None)));
        statements.push(statement(body, start, initial));
    }
    Some(statements)
}

fn statement(body: &Body<'_, '_, '_>, start: usize, without: Option<usize>) -> Statement {
    let (tokens, node) = (&body.reading.tokens[..], body.reading.tokens[start].node);
    let declares = assigned_local(tokens, start).filter(|(_, value)| {
        node.child(Role::Target)
            .is_some_and(|target| target.only_value() == Some(tokens[*value].node) && !is_pointed_at(target))
    });
    let is_literal = |value: Node<'_>| value.subtree().all(|part| part.kind().is_literal() || part.is(Kind::Operator));
    let inside = &tokens[start..start + tokens[start].size as usize];
    let only_checks = checks::only_checks(body.link, node) || checks_a_kept_error(body, node);
    Statement {
        start,
        without,
        declares,
        renews: Vec::new(),
        objects: 0,
        reached: 0,
        is_rejected: false,
        is_constant: declares.is_some_and(|(_, value)| is_literal(tokens[value].node)),
        is_inlined: false,
        has_check: inside
            .iter()
            .any(|token| token.node.kind() != Kind::Name && checks::is_check(body.link, token.node)),
        only_checks: only_checks && !checks::may_change_objects(body.link, node),
        may_request: inside.iter().any(|token| {
            token.node.child(Role::Argument).is_some()
                && is_method_call(body, token.node)
                && body.link.meaning(token.node).is_none()
        }),
        may_act_anywhere: !only_checks
            && !node.is(Kind::Assign)
            && !is_method_call(body, node)
            && declares_nothing(node),
    }
}

fn checks_a_kept_error<'w>(body: &Body<'_, '_, 'w>, statement: Node<'w>) -> bool {
    let is_kept = |subject: Node<'w>| subject.binding().is_some();
    matches!(body.link.meaning(statement).as_deref(), Some(Meaning::Assertion(assertion))
        if assertion.check == Check::IsError && assertion.subject.is_some_and(is_kept))
}

/// A variable whose address is taken is more than a name for its value.
fn is_pointed_at(variable: Node<'_>) -> bool {
    let takes_address = |outer: Node<'_>| outer.is(Kind::Operator) && outer.text() == "&" && outer.size() == 2;
    variable.occurrences().filter_map(Node::parent).any(takes_address)
}

/// Whether a statement calls a method of a local or of a fixture.
fn is_method_call<'w>(body: &Body<'_, '_, 'w>, statement: Node<'w>) -> bool {
    let call = without_await(statement);
    let first = std::iter::successors(call.receiver(), |object| object.child(Role::Object)).last();
    first.is_some_and(|first| {
        first.is_receiver()
            || body.setting.provider(first.text(), Access::Name).is_some()
            || body.link.resolve(first).node().is_some_and(|variable| variable.is(Kind::Name))
    })
}

fn declares_nothing(statement: Node<'_>) -> bool {
    !matches!(statement.kind(), Kind::Function | Kind::Class) || statement.child(Role::Annotation).is_some()
}

/// Locals that meet in one statement may share an object from then on.
fn trace_objects(body: &Body<'_, '_, '_>, statements: &[Statement], locals: usize) -> Vec<Objects> {
    let tokens = &body.reading.tokens[..];
    let mut groups: Vec<Objects> = (0..locals).map(|number| 1 << number).collect();
    let mut outside = OUTSIDE;
    let mut traced = vec![0; statements.len()];
    for (statement, objects) in statements.iter().zip(&mut traced) {
        if let (true, Some((number, _))) = (statement.is_constant, statement.declares) {
            groups[number as usize] = 0;
            continue;
        }
        for token in statement.positions(tokens).map(|position| &tokens[position]) {
            *objects |= match token.what {
                What::Local(number) | What::NamedLocal(number) => groups[number as usize],
                What::Reference(position) if is_object(body, token.node, &body.keys[position as usize]) => outside,
                _ if leaves_the_test(body, token.node) => Objects::MAX,
                _ => 0,
            };
        }
        if !statement.is_rejected {
            groups
                .iter_mut()
                .chain([&mut outside])
                .filter(|group| **group & *objects != 0)
                .for_each(|group| *group |= *objects);
        }
    }
    traced
}

fn is_object<'w>(body: &Body<'_, '_, 'w>, node: Node<'w>, key: &Key<'w>) -> bool {
    match key {
        Key::Position(_) | Key::Identity(Target::External(_) | Target::Namespace(_)) => false,
        Key::Identity(Target::Node(definition)) => {
            definition.is(Kind::Name) || body.setting.library.is_test_code(*definition)
        }
        _ => {
            node.role() != Role::Callee || node.parent().is_none_or(|call| checks::check_of(body.link, call).is_none())
        }
    }
}

fn leaves_the_test<'w>(body: &Body<'_, '_, 'w>, node: Node<'w>) -> bool {
    match node.kind() {
        Kind::Return => {
            node.enclosing(Kind::Function) == Some(body.function)
                && node.role() == Role::Statement
                && node.child(Role::Value).is_none()
        }
        Kind::Call => matches!(body.link.meaning(node).as_deref(), Some(Meaning::Skip(_))),
        _ => false,
    }
}

fn inline(tokens: &[Token<'_>], statements: &mut [Statement], uses: &[Vec<usize>]) {
    let only_use = |statement: &Statement| match uses[statement.declares?.0 as usize][..] {
        [_, used] if !statement.is_constant => Some(used),
        _ => None,
    };
    for position in (0..statements.len()).rev() {
        let (statement, later) = (&statements[position], &statements[position + 1..]);
        let Some(used) = only_use(statement) else { continue };
        let Some(user) = later.iter().position(|user| user.positions(tokens).any(|inside| inside == used)) else {
            continue;
        };
        let is_no_obstacle = |between: &Statement| {
            let is_apart = between.objects & statement.objects == 0 && (between.objects != 0 || between.has_check);
            between.is_constant
                || is_apart
                || (between.is_inlined && only_use(between).is_some_and(|other| other > used))
        };
        statements[position].is_inlined =
            later[..user].iter().all(is_no_obstacle) && runs_once(tokens[used].node, tokens[later[user].start].node);
    }
}

/// Whether `part` is evaluated exactly once, and at once, when its statement runs.
fn runs_once(part: Node<'_>, statement: Node<'_>) -> bool {
    let mut inside = std::iter::once(part).chain(part.ancestors()).take_while(|node| *node != statement);
    !statement.is(Kind::Defer)
        && inside.all(|node| !matches!(node.role(), Role::Body | Role::Then | Role::Else | Role::Member))
}
