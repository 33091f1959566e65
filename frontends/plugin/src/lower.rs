//! From a plugin's answer, which is untrusted, to the IR.

use testaudit_ir::{Comment, Draft, Ir, Kind, Module, Role, Span, limits};

use crate::wire::{Answer, Node};

/// The tag of the node that carries the answer's tests and assertions from lowering to linking.
const NOTES: &str = "plugin notes";

pub(crate) fn to_ir(line: &str, source: &str) -> Result<Ir, String> {
    let mut answer: Answer =
        serde_json::from_str(line).map_err(|error| format!("the plugin's answer is malformed: {error}"))?;
    if let Some(error) = answer.error {
        return Err(format!("the plugin says: {error}"));
    }
    let nodes = std::mem::take(&mut answer.nodes);
    let malformed = |fault| format!("the plugin's answer is malformed: {fault}");
    let root = tree(&nodes, source).map_err(malformed)?;
    check_references(&answer, &nodes).map_err(malformed)?;
    let comments = answer.comments.iter().map(|&(start, end)| Span { start, end });
    let comments = comments.filter_map(|span| {
        Some(Comment { span, text: source.get(span.range()).filter(|text| text.contains(Comment::MARK))?.to_owned() })
    });
    let notes =
        Draft::new(Kind::Doc, Span::default()).tag(NOTES).text(serde_json::to_string(&answer).unwrap_or_default());
    // As the last node, it leaves every other at the position that the plugin gave it.
    Ok(Ir::new(root.child(Role::Doc, notes), source, comments.collect()))
}

/// The answer that a module was lowered from, without its nodes.
pub(crate) fn notes(module: &Module) -> Answer {
    let notes = module.root().children().last().filter(|last| last.tag() == NOTES);
    notes.and_then(|notes| serde_json::from_str(notes.text()).ok()).unwrap_or_default()
}

fn tree<'s>(nodes: &'s [Node], source: &str) -> Result<Draft<'s>, String> {
    let mut open: Vec<(usize, Draft<'s>)> = Vec::new();
    for (position, node) in nodes.iter().enumerate() {
        while open.len() > 1 && open.last().is_some_and(|(parent, _)| *parent != node.parent as usize) {
            close(&mut open);
        }
        let draft = draft(node);
        let fault = if (position == 0) != (draft.kind == Kind::Module) {
            "only the first node is, and must be, a module"
        } else if open.last().is_some_and(|(parent, _)| *parent != node.parent as usize) {
            "it does not follow its parent in pre-order"
        } else if source.get(draft.span.range()).is_none() {
            "its start and end are no UTF-8 offsets into the text"
        } else if open.len() >= limits::MAX_NESTING {
            "it is nested deeper than the limit"
        } else {
            open.push((position, draft));
            continue;
        };
        return Err(format!("node {position}: {fault}"));
    }
    while open.len() > 1 {
        close(&mut open);
    }
    open.pop().map(|(_, root)| root).ok_or_else(|| "it has no nodes".to_owned())
}

fn close(open: &mut Vec<(usize, Draft<'_>)>) {
    if let (Some((_, child)), Some((_, parent))) = (open.pop(), open.last_mut()) {
        parent.children.push(child);
    }
}

fn draft(node: &Node) -> Draft<'_> {
    let draft = Draft::new(node.kind.into(), Span { start: node.start, end: node.end })
        .role(node.role.into())
        .tag(&node.tag)
        .text(node.text.as_str());
    Draft { declares: node.declares.into(), ..node.flags.iter().fold(draft, |draft, flag| draft.flag((*flag).into())) }
}

/// A dangling reference would drop context in silence, and so could make two tests look the same.
fn check_references(answer: &Answer, nodes: &[Node]) -> Result<(), String> {
    let contexts =
        answer.groups.iter().flat_map(|group| &group.context).chain(answer.tests.iter().flat_map(|test| &test.context));
    let mut named: Vec<u32> = contexts.flat_map(crate::suite::nodes_of).collect();
    named.extend(answer.imports.iter().map(|import| import.node).chain(answer.tests.iter().map(|test| test.node)));
    named.extend(answer.exports.values().chain(&answer.reads_title).chain(&answer.reflection));
    for assertion in &answer.assertions {
        named.extend(
            assertion.expected.iter().chain(&assertion.messages).chain(&assertion.subject).chain([&assertion.node]),
        );
    }
    if let Some(missing) = named.iter().find(|node| **node as usize >= nodes.len()) {
        return Err(format!("there is no node {missing}"));
    }
    let is_function =
        |node: &u32| nodes.get(*node as usize).is_some_and(|node| Kind::from(node.kind) == Kind::Function);
    if let Some(node) = answer.tests.iter().filter_map(|test| test.function).find(|node| !is_function(node)) {
        return Err(format!("a test's function, node {node}, is no function"));
    }
    let parents = answer.groups.iter().enumerate().map(|(position, group)| (group.parent, position));
    let mut groups = parents.chain(answer.tests.iter().map(|test| (test.group, answer.groups.len())));
    match groups.find_map(|(group, limit)| group.filter(|group| *group as usize >= limit)) {
        Some(group) => Err(format!("there is no group {group} before the one that names it")),
        None if answer.groups.len() > nodes.len() => Err("it has more groups than nodes".to_owned()),
        None => Ok(()),
    }
}
