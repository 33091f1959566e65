//! The names, docstrings and source that comparison leaves out of a test, and that other code can read.
//!
//! Each function and class that a test defines is followed to all the code that gets it. What that code reads of it
//! is hashed apart from the body, so two tests that differ only there are still found, but are not proven equal.

mod carried;
mod flow;
mod frames;
mod passing;
mod places;
mod spelling;
mod targets;
mod uses;

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use testaudit_ir::hash::{Digest, Hasher};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, NodeId, Role};

use self::flow::{Flow, Root};
use self::frames::Frames;
use super::compare::Body;
use super::reach::Site;
use super::suite_index::Memo;
use super::survey;
use crate::language::{self, Aspects};

/// What other code can read of the names in one run.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReadNames {
    pub digest: Digest,
    /// Where the first of them is read, or passes out of sight, as `file:line`.
    pub reader: Box<str>,
}

/// What is read of one definition.
#[derive(Clone, Copy, Default)]
struct Reads {
    aspects: Aspects,
    first: Option<NodeId>,
}

impl Reads {
    fn add(&mut self, other: Reads) {
        self.aspects |= other.aspects;
        self.first = self.first.or(other.first);
    }

    fn note(&mut self, aspects: Aspects, at: Node<'_>) {
        self.add(Reads { aspects, first: (aspects != Aspects::NONE).then(|| at.id()) });
    }
}

/// The hash of what is read of one definition, and where.
type Piece = (Digest, NodeId);

/// What the tests of one file share.
#[derive(Default)]
pub(super) struct Reflections<'w> {
    of_context: Memo<Node<'w>, Rc<[Piece]>>,
    frames: Frames,
}

impl<'w> Reflections<'w> {
    pub fn read_names(&self, body: &Body<'_, '_, 'w>) -> Option<ReadNames> {
        let (link, test) = (body.link, body.function);
        let mut pieces = pieces_of(link, Root::Test(test));
        pieces.extend(self.frames.piece_of(link, test));
        let mut in_context = Vec::new();
        for &site in body.reach.sites.keys().chain(body.ambient.sites.keys()) {
            // Code that counts by which definition it is has the same names in both tests.
            if matches!(site, Site::Helper(_)) || body.setting.entry(site).digest.is_none() {
                continue;
            }
            for code in survey::code_of(body.setting, site) {
                in_context.extend(&*self.of_context.get(code, || pieces_of(link, Root::Context(code)).into()));
            }
        }
        in_context.sort_unstable();
        in_context.dedup();
        pieces.append(&mut in_context);
        let reader = link.node(pieces.first()?.1)?;
        let digest = pieces.iter().fold(&mut Hasher::default(), |hasher, (piece, _)| hasher.digest(*piece)).finish();
        Some(ReadNames { digest, reader: format!("{}:{}", reader.path(), reader.line()).into() })
    }
}

fn pieces_of<'w>(link: &Link<'w>, root: Root<'w>) -> Vec<Piece> {
    let (reflection, code) = (language::of(link).reflection(), root.code());
    let piece = |definition: Node<'w>| {
        let readable = match definition.kind() {
            // A method goes wherever its class does, and the runner keeps the function that it calls.
            Kind::Function if definition.role() == Role::Member || root.is_run(definition) => return None,
            Kind::Function => reflection.of_functions,
            Kind::Class => reflection.of_classes,
            _ => return None,
        };
        let reads = (readable != Aspects::NONE).then(|| Flow::of_definition(link, root, definition))?;
        spelling::digest(link, code, definition, reads.aspects & readable).zip(reads.first)
    };
    code.subtree().filter_map(piece).collect()
}
