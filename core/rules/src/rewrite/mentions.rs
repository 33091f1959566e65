//! Refuses to rename or remove what settings, scripts or code pick by its name.

use std::ops::Range;

use testaudit_ir::suite::{Context, TestRun};
use testaudit_ir::{Node, Role, path};

use super::edit::{is_in_comment_line, line_number, line_start};
use super::index::{IndexedFile, is_in_word};
use super::{Attempt, File, filters};

/// Where a phrase stands.
struct Mention<'t> {
    file: &'t IndexedFile,
    text: &'t str,
    range: Range<usize>,
}

impl<'w> File<'_, 'w> {
    /// Refuses a test that the runner's own settings take or leave by its name.
    pub(super) fn require_unfiltered(&self, declaration: Node<'w>) -> Attempt<()> {
        for context in self.runs_of(declaration).flat_map(TestRun::full_context) {
            if let Context::NameFilter(filter) = context {
                return Err(format!("a filter picks it by its name: {filter}"));
            }
        }
        Ok(())
    }

    /// Refuses a test whose name anything may pick. A mention within `ignored` does not count.
    pub(super) fn require_unpicked(&self, run: &TestRun<'w>, ignored: &[Node<'w>]) -> Attempt<()> {
        self.require_unfiltered(run.declaration)?;
        let identifier = run.declaration.child(Role::Name).map(Node::text);
        let name = identifier.unwrap_or(&run.title);
        self.require_no_filter(name)?;
        let is_ignored = |mention: &Mention<'_>| {
            mention.file.path == self.module.path
                && ignored.iter().any(|node| node.span().range().contains(&mention.range.start))
        };
        // A plain word such as `add` stands in many files, and names a test only as in `Cart#add`.
        let is_plain_word = name.chars().skip(1).all(char::is_lowercase);
        let picks = |mention: &Mention<'_>| {
            let before = &mention.text[line_start(mention.text, mention.range.start)..mention.range.start];
            let is_quoted = ['"', '\'', '`'].iter().any(|quote| before.matches(*quote).count() % 2 == 1);
            // In code, a title is that of another test, and an unquoted name is resolved elsewhere.
            (!mention.file.is_code || identifier.is_some() && is_quoted)
                && (!is_plain_word || before.ends_with("::") || before.ends_with('#'))
                && !is_ignored(mention)
        };
        refuse(self.find_mention(name, picks), |place| format!("{place} may pick `{name}` by its name"))
    }

    /// Refuses a name that an option in some script may match.
    pub(super) fn require_no_filter(&self, name: &str) -> Attempt<()> {
        let filter = self.index.filters(self.link.frontend().name()).find(|filter| filter.may_match(name));
        refuse(filter.map(|filter| filter.place.clone()), |place| format!("{place} may pick `{name}` by its name"))
    }

    /// Refuses to leave the file without tests if another file names it.
    pub(super) fn require_unnamed(&self) -> Attempt<()> {
        let stem = path::stem(&self.module.path);
        let place = self.find_mention(stem, |mention| mention.file.path != self.module.path);
        refuse(place, |place| format!("it is the last test of a file that {place} names"))
    }

    /// Any edit moves the tests below it, so a script must not pick them as `file:12` or `file[1:2]`.
    pub(super) fn require_no_position_picked(&self) -> Attempt<()> {
        let picks = |Mention { file, text, range }: &Mention<'_>| {
            let position = text[range.end..].strip_prefix([':', '[']);
            position.is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()))
                && !file.is_code
                && filters::follows_runner(self.syntax.dialect(), &file.path, text, range.start)
        };
        let place = self.find_mention(path::file_name(&self.module.path), picks);
        refuse(place, |place| format!("{place} picks a test of its file by position"))
    }

    /// The first place, outside comments, where `phrase` stands as whole words and `counts`.
    fn find_mention(&self, phrase: &str, counts: impl Fn(&Mention<'_>) -> bool) -> Option<String> {
        self.index.candidates(phrase).find_map(|file| {
            let text = &*self.link.text(&file.path)?;
            let is_whole = |Mention { range, .. }: &Mention<'_>| {
                !text[..range.start].ends_with(is_in_word) && !text[range.end..].starts_with(is_in_word)
            };
            let mut mentions =
                text.match_indices(phrase).map(|(start, _)| Mention { file, text, range: start..start + phrase.len() });
            let found = mentions.find(|it| is_whole(it) && !is_in_comment_line(text, it.range.start) && counts(it))?;
            Some(format!("{}:{}", file.path, line_number(text, found.range.start)))
        })
    }
}

fn refuse(place: Option<String>, reason: impl FnOnce(String) -> String) -> Attempt<()> {
    place.map(reason).map_or(Ok(()), Err)
}
