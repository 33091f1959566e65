//! Which command a command line selects.

use testaudit_analysis::evaluate::{CommandOption, HOLE};
use testaudit_ir::NodeId;

/// A command, also one that only holds others.
pub(super) struct Selectable {
    pub literal: NodeId,
    /// A factory may make the command for several.
    pub parents: Vec<NodeId>,
    /// Its name and its aliases.
    pub names: Vec<String>,
}

/// The command that a line selects from `start`, and the positions of the words that select it. Flags may stand between them.
pub(super) fn selected(
    commands: &[Selectable],
    options: &[&CommandOption],
    start: NodeId,
    line: &[String],
) -> Option<(NodeId, Vec<usize>)> {
    let takes_value = |word: &String| options.iter().any(|option| option.takes_value && option.flags.contains(word));
    let (mut current, mut selecting, mut words) = (start, Vec::new(), line.iter().enumerate());
    while let Some((position, word)) = words.next() {
        if word.starts_with('-') {
            takes_value(word).then(|| words.next());
            continue;
        }
        let mut children = commands.iter().filter(|command| command.parents.contains(&current)).peekable();
        if word.contains(HOLE) && children.peek().is_some() {
            return None;
        }
        // A command whose parent was not found may be a child of the program.
        let orphans = commands.iter().filter(|it| it.parents.is_empty() && it.literal != start && current == start);
        let Some(child) = children.chain(orphans).find(|command| command.names.contains(word)) else { break };
        current = child.literal;
        selecting.push(position);
    }
    Some((current, selecting))
}
