//! How a language's code can read the names, documentation and source of a function or class that it is given.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use super::WordList;

/// A set of the things about a definition that comparison leaves out, and that reflection can read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Aspects(u8);

impl Aspects {
    pub const NONE: Aspects = Aspects(0);
    pub const ALL: Aspects = Aspects(u8::MAX);
    /// Its own name.
    pub const NAME: Aspects = Aspects(1);
    /// The names of its parameters, or of those of its methods.
    pub const PARAMETERS: Aspects = Aspects(1 << 1);
    /// The names of its private members.
    pub const MEMBERS: Aspects = Aspects(1 << 2);
    pub const DOCSTRING: Aspects = Aspects(1 << 3);
    /// The names of the variables that it declares or captures.
    pub const VARIABLES: Aspects = Aspects(1 << 4);
    /// Its text as written.
    pub const SOURCE: Aspects = Aspects(1 << 5);
    /// The names of all the variables of the test around it.
    pub const SCOPE: Aspects = Aspects(1 << 6);
    /// The names of the test and of its functions, as a call stack shows them.
    pub const CALLERS: Aspects = Aspects(1 << 7);

    pub const fn with(self, other: Aspects) -> Aspects {
        Aspects(self.0 | other.0)
    }

    pub fn has(self, other: Aspects) -> bool {
        self & other != Aspects::NONE
    }
}

impl BitOr for Aspects {
    type Output = Aspects;

    fn bitor(self, other: Aspects) -> Aspects {
        self.with(other)
    }
}

impl BitOrAssign for Aspects {
    fn bitor_assign(&mut self, other: Aspects) {
        *self = self.with(other);
    }
}

impl BitAnd for Aspects {
    type Output = Aspects;

    fn bitand(self, other: Aspects) -> Aspects {
        Aspects(self.0 & other.0)
    }
}

/// Names, each with what it reads.
#[derive(Clone, Copy)]
pub struct Readers(pub &'static [(WordList, Aspects)]);

impl Readers {
    pub fn aspects(self, name: &str) -> Aspects {
        self.0.iter().filter(|(names, _)| names.has(name)).fold(Aspects::NONE, |all, (_, aspects)| all | *aspects)
    }
}

/// A function reads the frames of its callers if it has a word of both lists.
pub struct FrameReader {
    /// The names and members that give a frame, or the whole stack.
    pub sources: WordList,
    /// Those that then read it.
    pub readers: WordList,
    pub aspects: Aspects,
}

pub struct Reflection {
    /// All that any code can learn of a function.
    pub of_functions: Aspects,
    /// All that any code can learn of a class.
    pub of_classes: Aspects,
    /// Library functions, by their path, that read what they are given.
    pub functions: Readers,
    /// Members and methods that read a function or class. On an object they are ordinary ones.
    pub definition_members: Readers,
    /// Members and methods that read whatever they are used on.
    pub members: Readers,
    /// Functions and members that lead from an object to its class.
    pub class_getters: WordList,
    /// Library functions and methods that turn their arguments into text, as a template does.
    pub text_makers: WordList,
    /// Marks in a format that do the same.
    pub text_verbs: &'static [&'static str],
    /// What the text of a function or class shows.
    pub definition_text: Aspects,
    /// What the text of an object shows of its class.
    pub object_text: Aspects,
    /// What a call with keywords reads of its callee.
    pub keyword_calls: Aspects,
    /// Library functions and methods that only run the function that they are given.
    pub runners: WordList,
    /// Library functions, methods and members whose result holds neither their receiver's elements nor their arguments.
    pub measures: WordList,
    /// Library methods that put their arguments in their receiver.
    pub keepers: WordList,
    /// Library functions and methods that give back their receiver or their block, perhaps wrapped.
    pub wrappers: WordList,
    pub frames: &'static [FrameReader],
    /// Members that lead from a frame to its caller's.
    pub frame_steps: WordList,
}

impl Reflection {
    pub const NONE: Reflection = Reflection {
        of_functions: Aspects::NONE,
        of_classes: Aspects::NONE,
        functions: Readers(&[]),
        definition_members: Readers(&[]),
        members: Readers(&[]),
        class_getters: WordList::EMPTY,
        text_makers: WordList::EMPTY,
        text_verbs: &[],
        definition_text: Aspects::NONE,
        object_text: Aspects::NONE,
        keyword_calls: Aspects::NONE,
        runners: WordList::EMPTY,
        measures: WordList::EMPTY,
        keepers: WordList::EMPTY,
        wrappers: WordList::EMPTY,
        frames: &[],
        frame_steps: WordList::EMPTY,
    };
}
