//! Access paths, and what code does to them.

use testaudit_ir::hash::mix_text;
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, NodeId};

use crate::language::Resource;

/// Where an access path starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    /// What a caller passes for the parameter at this position.
    Parameter(usize),
    Receiver,
    /// What the function gives to its caller.
    Result,
    /// The `Name` that declares a variable or a static field. A `Function` or `Class` stands for its own attributes
    /// and remembered results, and a parameter's default value for the object that all calls share.
    Variable(NodeId),
    /// A library or a global object, by the first word of its path.
    Library(Step),
    Resource(Resource),
    /// A name that has no known definition.
    Free(Step),
    /// The object that this expression makes, where no variable names it. It never leaves a [`super::Flow`].
    Made(NodeId),
    /// An object that came from code that was not read. No access starts here.
    Unknown,
}

/// A member or a key, as a hash of its name. Two names with one hash count as one, which only adds overlaps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Step(u32);

impl Step {
    /// An element, or a key that is not known.
    pub const ANY: Step = Step(0);

    /// A field and the accessor that is named after it (`@size`, `_size` and `size`) are one step.
    pub fn named(name: &str) -> Step {
        Step((mix_text(0, name.trim_start_matches(|letter: char| !letter.is_alphanumeric())) >> 32) as u32 | 1)
    }

    pub fn may_be(self, other: Step) -> bool {
        self == other || self == Step::ANY || other == Step::ANY
    }
}

/// A root, and the members and keys that lead from it to a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    pub root: Root,
    steps: [Step; Path::CAPACITY],
    length: u8,
    /// It takes no further step, and stands for all that lies below it too.
    is_full: bool,
}

impl Path {
    /// The most steps of a path. A longer one is cut, and then stands for more.
    pub const CAPACITY: usize = 4;

    pub fn new(root: Root) -> Path {
        Path { root, steps: [Step::ANY; Path::CAPACITY], length: 0, is_full: false }
    }

    pub fn of_variable(variable: Node<'_>) -> Path {
        Path::new(Root::Variable(variable.id()))
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps[..self.length.into()]
    }

    pub fn then(mut self, step: Step) -> Path {
        if !self.is_full() {
            self.steps[usize::from(self.length)] = step;
            self.length += 1;
            self.is_full = usize::from(self.length) == Path::CAPACITY;
        }
        self
    }

    pub fn extended(self, steps: &[Step]) -> Path {
        steps.iter().fold(self, |path, &step| path.then(step))
    }

    pub(super) fn is_full(&self) -> bool {
        self.is_full
    }

    /// Its first steps, which then stand for all that lies below them.
    pub(super) fn cut(self, length: usize) -> Path {
        match self.steps().get(..length).filter(|_| self.steps().len() > length) {
            Some(steps) => Path { is_full: true, ..Path::new(self.root).extended(steps) },
            None => self,
        }
    }

    /// Whether either may lead to the other's value, or to a part of it.
    pub fn overlaps(&self, other: &Path) -> bool {
        self.root == other.root && self.steps().iter().zip(other.steps()).all(|(own, theirs)| own.may_be(*theirs))
    }

    /// If this path may lead to the value of `outer` or into it, the steps that it takes from there.
    pub fn below(&self, outer: &Path) -> Option<&[Step]> {
        self.steps().get(outer.steps().len()..).filter(|_| self.overlaps(outer))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// What the code does may depend on the value, or on any part of it.
    Read,
    /// Writes a value that does not depend on the one before.
    Replace,
    /// Writes a value that builds on the one before. Where the code also looks at it, there is a `Read` as well.
    Update,
    Remove,
    /// From here on, the value and its parts may be read and changed out of sight.
    Escape(Escape),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Escape {
    /// To a library's function that no table describes.
    Library,
    /// To a callee or a piece of syntax that is not known, or into another variable that outlives the call.
    Unknown,
    /// Its address is taken, so that even a number may change.
    Address,
    /// Past a limit of the analysis.
    Limit,
}

impl Action {
    pub fn writes(self) -> bool {
        matches!(self, Action::Replace | Action::Update | Action::Remove)
    }

    pub fn escapes(self) -> bool {
        matches!(self, Action::Escape(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// A write to a collection's elements has the path of the collection and then [`Step::ANY`].
    pub path: Path,
    pub action: Action,
    /// The name, member or call that does it, which may lie in a callee.
    pub node: NodeId,
    /// It rests on the name of a method, and so holds only if the object is a built-in collection. Where the root is a
    /// variable that is no parameter, that has been looked into, and this is false.
    pub by_name: bool,
}

impl Access {
    /// The same at a path that may stand for more. Of an object somewhere below it, nothing is known.
    pub(super) fn at(self, path: Path) -> Access {
        match self.action {
            Action::Read if self.by_name && path.is_full => {
                Access { path, action: Action::Escape(Escape::Limit), by_name: false, ..self }
            }
            Action::Replace | Action::Remove if path != self.path => Access { path, action: Action::Update, ..self },
            _ => Access { path, ..self },
        }
    }

    /// The state in the code's own words, such as `cache` or `process.env.TZ`.
    pub fn description(&self, link: &Link<'_>) -> String {
        let named = match self.path.root {
            Root::Resource(Resource::Files) => return "a file".to_owned(),
            Root::Resource(Resource::Random | Resource::Entropy) => return "the random generator".to_owned(),
            Root::Resource(Resource::Clock) => return "the clock".to_owned(),
            Root::Resource(Resource::Environment) => return "the environment".to_owned(),
            Root::Variable(variable) => link.node(variable).and_then(|node| node.name().or(node.parent()?.name())),
            _ => None,
        };
        let written = || link.node(self.node).map(chain).unwrap_or_default();
        format!("`{}`", named.map_or_else(written, str::to_owned))
    }
}

/// The names in a chain of members, joined by dots.
fn chain(node: Node<'_>) -> String {
    let links = node.chain();
    let mut names: Vec<_> =
        links.filter(|link| matches!(link.kind(), Kind::Name | Kind::Member)).map(Node::text).collect();
    names.reverse();
    names.join(".")
}

/// After the code has run, `place` may hold the object that `value` leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Store {
    pub place: Path,
    pub value: Path,
}
