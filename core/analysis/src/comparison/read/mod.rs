//! Reads a piece of test code into canonical tokens, apart from any context.
//!
//! Only titles, failure messages and the names of locals are left out. Every other name becomes a
//! [`Reference`], whose meaning the setting of a run supplies.

mod exposure;
mod messages;
mod reader;
mod renaming;
mod structural;

use std::rc::Rc;

pub(super) use messages::is_message;
pub(super) use reader::Reader;

use testaudit_ir::hash::{Digest, Hasher};
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Flags, Node, Role};

/// How much of a function counts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    /// The runner calls it and fills its parameters: a test, hook or fixture. Only the parameters
    /// and the body count.
    Injected,
    /// Everything but its documentation.
    Whole,
}

/// One node of the canonical tree, which is stored in pre-order.
#[derive(Clone, Copy)]
pub struct Token<'w> {
    pub node: Node<'w>,
    pub role: Role,
    /// The tokens in this subtree, itself included.
    pub size: u32,
    pub what: What,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum What {
    /// Counts by its kind, tag and text.
    Syntax,
    /// A local or private name, numbered by first appearance.
    Local(u32),
    /// A local whose name other code can see.
    NamedLocal(u32),
    /// A position in [`Unit::references`].
    Reference(u32),
}

/// What a name means whatever the run.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Target<'w> {
    Node(Node<'w>),
    Namespace(Rc<str>),
    External(Rc<str>),
    /// Nothing is known of it, so it equals only the same name in the same file.
    Unknown {
        file: &'w str,
        name: &'w str,
    },
}

impl<'w> Target<'w> {
    pub fn of(definition: Definition<'w>, name: Node<'w>) -> Self {
        match definition {
            Definition::Node(node) => Target::Node(node),
            Definition::Namespace(key) => Target::Namespace(key),
            Definition::External(path) => Target::External(path),
            Definition::Unknown => Target::Unknown { file: name.path(), name: name.text() },
        }
    }

    pub fn write(&self, hasher: &mut Hasher) {
        match self {
            Target::Node(node) => node.key().write(hasher.tag(0).text(node.path())),
            Target::Namespace(key) => hasher.tag(1).text(key),
            Target::External(path) => hasher.tag(2).text(path),
            Target::Unknown { file, name } => hasher.tag(3).text(file).text(name),
        };
    }
}

/// A way out of a piece of code.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Reference<'w> {
    Fixed(Target<'w>),
    /// A name that its file does not bind: a provider or the run's class may supply it.
    Free(&'w str, Target<'w>),
    /// A member of the receiver.
    Member(&'w str),
    /// What the running provider or method overrides.
    Overridden,
    /// The receiver as a whole.
    Receiver,
    /// A parameter that the runner fills, with the name that asks for its value.
    Parameter {
        binding: Node<'w>,
        name: &'w str,
        position: u32,
    },
}

/// What a run needs to know of a piece of code that it reaches.
#[derive(Default)]
pub struct Unit<'w> {
    /// Of the tokens, with each reference as its position.
    pub content: Digest,
    pub references: Vec<Reference<'w>>,
    /// Reached as well, though no token stands for it.
    pub implied: Vec<Reference<'w>>,
    pub reads_title: Option<&'static str>,
    pub reflection: Option<&'static str>,
    /// A class of its own that a decorator may change in any way.
    pub decorated_class: Option<Node<'w>>,
    /// What it updates in place outside itself, where that is no variable of the repository.
    pub updates: Option<Node<'w>>,
}

pub struct CanonicalForm<'w> {
    pub tokens: Vec<Token<'w>>,
    pub unit: Unit<'w>,
}

impl<'w> CanonicalForm<'w> {
    pub fn of(link: &Link<'w>, code: Node<'w>, form: Form) -> Self {
        let mut reader = Reader::new(link);
        reader.read(code, form);
        reader.finish()
    }
}

impl Token<'_> {
    /// Writes all that counts of this token. With the sizes, a sequence of these is a tree.
    pub fn write(&self, hasher: &mut Hasher) {
        let node = self.node;
        // What a reference means already tells a type from a variable, and a qualified name has no such tag.
        let tag = if matches!(self.what, What::Reference(_)) && node.tag() == "type" { "" } else { node.tag() };
        hasher.tag(self.role as u8).number(self.size as usize).text(tag);
        match self.what {
            What::Syntax => hasher.tag(0).tag(node.kind() as u8).number(self.flags().into()).text(node.text()),
            What::Local(number) => hasher.tag(1).number(number as usize).tag(node.declares() as u8),
            What::NamedLocal(number) => hasher.tag(2).number(number as usize).text(node.text()),
            What::Reference(position) => hasher.tag(3).number(position as usize),
        };
    }

    /// The flags that change what the code does.
    pub fn flags(&self) -> u16 {
        self.node.flags().without(Flags::EXPORTED | Flags::INTERNAL).bits()
    }
}

/// The positions of the children of the token at `parent`.
pub(super) fn children<'t>(tokens: &'t [Token<'_>], parent: usize) -> impl Iterator<Item = usize> + 't {
    let end = parent + tokens[parent].size as usize;
    let inside = move |position: usize| (position < end).then_some(position);
    std::iter::successors(inside(parent + 1), move |&child| inside(child + tokens[child].size as usize))
}
