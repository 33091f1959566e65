//! What counts in a comparison although no token of the code spells it.

use testaudit_ir::hash::Hasher;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Node, Role, path};

use super::Reader;
use crate::comparison::read::{Reference, Target, Token, messages, structural};

impl<'w> Reader<'_, 'w> {
    /// Keeps what working out a title does, as one mark.
    pub(super) fn keep_effects(&mut self, title: Node<'w>, root: Node<'w>) {
        for effect in messages::effects_of_title(self.link, title) {
            let (position, mut hasher) = (self.tokens.len(), Hasher::default());
            self.keep(effect, Role::Message, root);
            self.tokens.drain(position..).for_each(|token| token.write(&mut hasher));
            self.mark(effect, Target::External(format!("the effect {} of a title", hasher.finish()).into()));
        }
    }

    /// Adds a token for something that counts although no word of the code spells it. Fingerprints leave it out.
    fn mark(&mut self, at: Node<'w>, target: Target<'w>) {
        let what = self.refer(Reference::Fixed(target));
        self.tokens.push(Token { node: at.module().root(), role: Role::Extra, size: 1, what });
    }

    /// Marks what a node depends on beyond its own tokens.
    pub(super) fn mark_dependence(&mut self, node: Node<'w>) {
        let described = |description: String| Target::External(description.into());
        match self.link.meaning(node).as_deref() {
            Some(Meaning::OwnFolder) => {
                self.mark(node, described(format!("the folder ./{}", path::folder(node.path()))))
            }
            Some(Meaning::Ambiguous(other)) => self.mark(node, Target::of(other.clone(), node)),
            _ => {}
        }
        if let Some(fields) = structural::identifying_fields(self.idioms, node) {
            self.mark(node, described(format!("a type with the fields {fields}")));
        }
    }
}
