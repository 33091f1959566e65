//! Code that reads the frames of its callers, and so needs to be given nothing to see a test's names.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, NodeId, Role};

use super::{Piece, Reads, spelling};
use crate::calls::{self, EdgeKind};
use crate::language::{self, Aspects, FrameReader};

/// What a function, or code that it calls, reads of the frames above it.
#[derive(Clone, Copy, Default)]
struct Sight {
    reads: Reads,
    /// How many frames it sees: one for that of the function itself, two for its caller's too.
    frames: usize,
}

const WHOLE_STACK: usize = usize::MAX;

/// A depth that is computed counts the few helpers between a reader and the caller that it looks for.
const COMPUTED_DEPTH: usize = 3;

/// What is needed of one function, found once for the whole workspace.
struct Frame {
    sight: Sight,
    callees: Vec<NodeId>,
}

#[derive(Default)]
struct Vertex {
    sight: Sight,
    callers: Vec<NodeId>,
}

/// The part of the call graph that the tests of one file reach.
#[derive(Default)]
pub(super) struct Frames(RefCell<FxHashMap<NodeId, Vertex>>);

impl Frames {
    pub fn piece_of<'w>(&self, link: &Link<'w>, test: Node<'w>) -> Option<Piece> {
        let readers = language::of(link).reflection().frames;
        let readable = readers.iter().fold(Aspects::NONE, |all, reader| all | reader.aspects);
        // Most tests of some languages have no name that a frame could show.
        spelling::digest(link, test, test, readable)?;
        self.explore(link, test.id());
        let reads = self.0.borrow().get(&test.id())?.sight.reads;
        spelling::digest(link, test, test, reads.aspects).zip(reads.first)
    }

    /// Adds all that `start` reaches, and hands each sight up to the callers that it extends to.
    fn explore(&self, link: &Link<'_>, start: NodeId) {
        let mut graph = self.0.borrow_mut();
        let (mut pending, mut seeing) = (vec![(start, None)], Vec::new());
        while let Some((function, caller)) = pending.pop() {
            let vertex = graph.entry(function).or_insert_with(|| {
                let frame = link.node(function).map(|function| frame_of(link, function));
                pending.extend(frame.iter().flat_map(|it| &it.callees).map(|&callee| (callee, Some(function))));
                Vertex { sight: frame.map(|frame| frame.sight).unwrap_or_default(), callers: Vec::new() }
            });
            vertex.callers.extend(caller);
            seeing.extend((vertex.sight.frames > 1).then_some(function));
        }
        while let Some(function) = seeing.pop() {
            let Vertex { sight, callers } = &graph[&function];
            let frames = if sight.frames == WHOLE_STACK { WHOLE_STACK } else { sight.frames - 1 };
            let reads = sight.reads;
            for caller in callers.clone() {
                let Some(Vertex { sight, .. }) = graph.get_mut(&caller) else { continue };
                let before = (sight.frames, sight.reads.aspects);
                sight.reads.add(reads);
                sight.frames = sight.frames.max(frames);
                seeing.extend((sight.frames > 1 && before != (sight.frames, sight.reads.aspects)).then_some(caller));
            }
        }
    }
}

fn frame_of<'w>(link: &Link<'w>, function: Node<'w>) -> std::sync::Arc<Frame> {
    link.shared(function.id(), |link| {
        let function = link.node(function.id()).unwrap_or(function);
        let edges = calls::edges(link, function);
        let is_closure = |to: NodeId| link.node(to).is_some_and(|inner| function.contains(inner));
        let runs = edges.edges.iter().filter(|edge| match edge.kind {
            EdgeKind::Call | EdgeKind::Guess => true,
            kind => kind == EdgeKind::Value && is_closure(edge.to),
        });
        Frame { sight: own_sight(link, function), callees: runs.map(|edge| edge.to).collect() }
    })
}

fn own_sight<'w>(link: &Link<'w>, function: Node<'w>) -> Sight {
    let table = language::of(link).reflection();
    let words = || function.subtree().filter(|node| matches!(node.kind(), Kind::Name | Kind::Member));
    let mut sight = Sight::default();
    for FrameReader { sources, readers, aspects } in table.frames {
        let Some(reader) = words().find(|word| readers.has(word.text())) else { continue };
        let steps = words().filter(|word| table.frame_steps.has(word.text())).count();
        let mut sources = words().filter(|word| sources.has(word.text()) && !is_own_variable(*word)).peekable();
        if sources.peek().is_some() {
            let distance = sources.filter_map(|source| distance(link, source)).max();
            let loops = function.subtree().any(|node| node.is(Kind::Loop));
            let frames = match distance.or((steps > 0).then_some(0)) {
                Some(distance) if !loops => distance.saturating_add(steps + 1),
                _ => WHOLE_STACK,
            };
            sight.reads.note(*aspects, reader);
            sight.frames = sight.frames.max(frames);
        }
    }
    sight
}

fn is_own_variable(name: Node<'_>) -> bool {
    name.binding().and_then(Node::writer).is_some_and(|writer| !writer.is(Kind::Imported))
}

/// How many frames up a call goes, by its argument or by the index of its result. There is no answer if it has neither.
fn distance<'w>(link: &Link<'w>, source: Node<'w>) -> Option<usize> {
    let call = source.parent().filter(|call| source.role() == Role::Callee && call.is(Kind::Call))?;
    let index = call.parent().filter(|index| index.is(Kind::Index) && call.role() == Role::Object);
    let count = link.value_of(index.unwrap_or(call).argument(0)?);
    Some(count.text().parse().ok().filter(|_| count.is(Kind::Integer)).unwrap_or(COMPUTED_DEPTH))
}
