//! The audited files' text, read again for excerpts, columns and owners.

/// Gives the decoded text that spans refer to, from a path relative to the root.
type Read<'a> = dyn Fn(&str) -> Option<String> + 'a;

pub(crate) struct Sources<'a> {
    read: Box<Read<'a>>,
}

impl<'a> Sources<'a> {
    pub(crate) fn new(read: impl Fn(&str) -> Option<String> + 'a) -> Sources<'a> {
        Sources { read: Box::new(read) }
    }
}
