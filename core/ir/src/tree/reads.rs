//! Notes which parts of which files a piece of work looks at.
//!
//! A [`super::Node`] is the only way into the IR, and it notes each step into a part and each position that it gives
//! out. So the record is complete for any code that reads nodes, without that code knowing of it. A node has no
//! reference to the work that uses it, which is why the notes belong to the thread.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::FileId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Read {
    Part(u16),
    /// Which parts use a name that they share.
    Uses,
    AllParts,
    /// A line, an offset or an index, any of which may change with any edit.
    Positions,
}

pub(crate) type NodeReads = FxHashSet<(FileId, Read)>;

thread_local! {
    /// `None` where no work is being recorded.
    static READS: RefCell<Option<NodeReads>> = const { RefCell::new(None) };
}

pub(super) fn note(file: FileId, read: Read) {
    READS.with_borrow_mut(|reads| reads.as_mut().map(|reads| reads.insert((file, read))));
}

/// Does `work`, and gives what it read. A recording around this one does not see those reads.
pub(crate) fn record<T>(work: impl FnOnce() -> T) -> (T, NodeReads) {
    /// Resumes the recording around this one, also after a panic.
    struct Outer(Option<NodeReads>);

    impl Drop for Outer {
        fn drop(&mut self) {
            READS.set(self.0.take());
        }
    }

    let _outer = Outer(READS.replace(Some(NodeReads::default())));
    let result = work();
    (result, READS.take().unwrap_or_default())
}
