//! The statements of a test, and which of its temporaries could be inlined.

use testaudit_ir::{Kind, Node, Role};

use super::objects::{self, MAX_LOCALS, Objects};
use crate::comparison::checks;
use crate::comparison::compare::Body;
use crate::comparison::read::{Token, What, children};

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
    /// Names a literal, and so is no step.
    pub is_constant: bool,
    /// Names a value for its one use, with nothing between that could change it.
    pub is_inlined: bool,
    pub has_check: bool,
}

impl Statement {
    pub fn positions(&self, tokens: &[Token<'_>]) -> impl Iterator<Item = usize> + use<> {
        let whole = |start: usize| start..start + tokens[start].size as usize;
        let without = self.without.map_or(0..0, whole);
        whole(self.start).filter(move |position| !without.contains(position))
    }
}

/// None for a test with too many statements, or with more locals than there are bits.
pub(super) fn of(body: &Body<'_, '_, '_>) -> Option<Vec<Statement>> {
    let tokens = &body.reading.tokens[..];
    let mut uses: Vec<Vec<usize>> = Vec::new();
    for (position, number) in tokens.iter().enumerate().filter_map(|(position, token)| Some((position, local(token)?)))
    {
        uses.resize(uses.len().max(number as usize + 1), Vec::new());
        uses[number as usize].push(position);
    }
    if uses.len() >= MAX_LOCALS {
        return None;
    }
    let mut statements = split(body).filter(|statements| statements.len() <= body.link.limits().compared_statements)?;
    find_renewals(tokens, &mut statements, &uses);
    let objects = objects::trace(body, &statements, |_| true);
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
    Statement {
        start,
        without,
        declares,
        renews: Vec::new(),
        objects: 0,
        is_constant: declares.is_some_and(|(_, value)| is_literal(tokens[value].node)),
        is_inlined: false,
        has_check: inside
            .iter()
            .any(|token| token.node.kind() != Kind::Name && checks::is_check_in(body.setting, token.node)),
    }
}

/// A variable whose address is taken is more than a name for its value.
fn is_pointed_at(variable: Node<'_>) -> bool {
    let takes_address = |outer: Node<'_>| outer.is(Kind::Operator) && outer.text() == "&" && outer.size() == 2;
    variable.occurrences().filter_map(Node::parent).any(takes_address)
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
