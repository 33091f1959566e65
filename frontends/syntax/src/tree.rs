//! Parsing, into a flat copy of tree-sitter's tree that is cheap to ask about.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::ControlFlow;

use testaudit_ir::{Comment, Draft, Ir, Kind, Role, Span, limits};
use tree_sitter::{Language, ParseOptions, ParseState, Parser, TreeCursor};

/// tree-sitter reports progress once in a hundred operations. Sound source needs about one report
/// for each hundred bytes; only runaway error recovery comes near this budget.
const REPORTS_PER_KILOBYTE: usize = 400;

/// A tree-sitter language with its names looked up once. Keep it in a `LazyLock`.
pub struct Grammar {
    language: Language,
    kinds: Vec<String>,
    fields: Vec<String>,
}

impl Grammar {
    pub fn new(language: impl Into<Language>) -> Grammar {
        let language: Language = language.into();
        let owned = |name: Option<&str>| name.unwrap_or_default().to_owned();
        let kinds = (0..language.node_kind_count() as u16).map(|id| owned(language.node_kind_for_id(id))).collect();
        let fields = (0..=language.field_count() as u16).map(|id| owned(language.field_name_for_id(id))).collect();
        Grammar { language, kinds, fields }
    }

    pub fn parse<'s>(&'static self, source: &'s str) -> Result<Tree<'s>, String> {
        self.parse_as(source, source)
    }

    /// Parses `patched`, a copy of `source` in which syntax that the grammar cannot read is replaced
    /// byte for byte. Nodes still give the text of `source`.
    pub fn parse_as<'s>(&'static self, source: &'s str, patched: &str) -> Result<Tree<'s>, String> {
        self.parse_with_insertions(source, patched, &[])
    }

    /// Like [`Grammar::parse_as`], with further bytes, each put before an offset. These must be in order. Spans are
    /// still those of `source`, so an inserted token is empty.
    pub fn parse_with_insertions<'s>(
        &'static self,
        source: &'s str,
        patched: &str,
        insertions: &[(usize, u8)],
    ) -> Result<Tree<'s>, String> {
        let input = input(patched, insertions);
        thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
        let mut budget = (patched.len() / 1024 + 16) * REPORTS_PER_KILOBYTE;
        let mut progress = |_: &ParseState| {
            budget = budget.saturating_sub(1);
            if budget == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let parsed = PARSER.with_borrow_mut(|parser| {
            parser.set_language(&self.language).ok()?;
            let mut read = |offset: usize, _| input.get(offset..).unwrap_or_default();
            parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)))
        });
        let parsed = parsed.ok_or("parsing it takes more steps than the limit allows")?;
        let mut tree =
            Tree { source, nodes: Vec::with_capacity(source.len() / 4), comments: Vec::new(), has_error: false };
        tree.copy(self, parsed.walk());
        tree.leave_out(insertions);
        Ok(tree)
    }
}

/// The bytes that the parser reads.
fn input<'t>(patched: &'t str, insertions: &[(usize, u8)]) -> Cow<'t, [u8]> {
    if insertions.is_empty() && !patched.contains('\0') {
        return patched.as_bytes().into();
    }
    let mut insertions = insertions.iter().peekable();
    let mut input = Vec::with_capacity(patched.len() + insertions.len());
    for (offset, byte) in patched.bytes().enumerate() {
        while let Some((_, inserted)) = insertions.next_if(|(before, _)| *before <= offset) {
            input.push(*inserted);
        }
        // tree-sitter takes a NUL for the end of the file. Another control character is read in a string or comment,
        // and is still an error anywhere else.
        input.push(byte.max(1));
    }
    input.extend(insertions.map(|(_, inserted)| inserted));
    input.into()
}

struct Stored {
    kind: &'static str,
    field: &'static str,
    span: Span,
    size: u32,
    parent: u32,
    named: bool,
    fault: Option<&'static str>,
}

/// A parsed file. Comments are not among its nodes.
pub struct Tree<'s> {
    source: &'s str,
    nodes: Vec<Stored>,
    comments: Vec<Span>,
    has_error: bool,
}

impl<'s> Tree<'s> {
    fn copy(&mut self, grammar: &'static Grammar, mut cursor: TreeCursor<'_>) {
        let mut open: Vec<usize> = Vec::new();
        loop {
            let index = self.nodes.len();
            if self.add(grammar, &cursor, &open) && cursor.goto_first_child() {
                open.push(index);
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else { return };
                self.nodes[parent].size = (self.nodes.len() - parent) as u32;
                cursor.goto_parent();
            }
        }
    }

    /// Stores the cursor's node, and says whether to go into it.
    fn add(&mut self, grammar: &'static Grammar, cursor: &TreeCursor<'_>, open: &[usize]) -> bool {
        let node = cursor.node();
        let span = Span { start: node.start_byte() as u32, end: node.end_byte() as u32 };
        let kind = grammar.kinds.get(node.kind_id() as usize).map_or("ERROR", String::as_str);
        if kind.ends_with("comment") && !open.is_empty() {
            self.comments.push(span);
            return false;
        }
        let too_deep = open.len() >= limits::MAX_NESTING;
        let fault = if too_deep {
            Some("the code is nested deeper than the limit")
        } else {
            (kind == "ERROR" || span.start == span.end && node.is_missing()).then_some("syntax error")
        };
        self.has_error |= fault.is_some();
        let field = cursor.field_id().map_or("", |id| &grammar.fields[id.get() as usize]);
        let parent = open.last().map_or(0, |&parent| parent as u32);
        self.nodes.push(Stored { kind, field, span, size: 1, parent, named: node.is_named(), fault });
        !too_deep
    }

    /// Moves every span from the parser's input back to the source.
    fn leave_out(&mut self, insertions: &[(usize, u8)]) {
        if insertions.is_empty() {
            return;
        }
        let inserted: Vec<_> =
            insertions.iter().zip(0..).map(|((before, _), earlier)| *before as u32 + earlier).collect();
        let in_source = |offset: u32| offset - inserted.partition_point(|&position| position < offset) as u32;
        for span in self.nodes.iter_mut().map(|node| &mut node.span).chain(&mut self.comments) {
            *span = Span { start: in_source(span.start), end: in_source(span.end) };
        }
    }

    pub fn root(&'s self) -> Syntax<'s> {
        Syntax { tree: self, index: 0 }
    }

    pub fn source(&self) -> &'s str {
        self.source
    }

    pub fn has_error(&self) -> bool {
        self.has_error
    }

    /// Every comment, in order.
    pub fn comments(&self) -> &[Span] {
        &self.comments
    }

    pub fn comments_within(&self, span: Span) -> &[Span] {
        let rest = &self.comments[self.comments.partition_point(|comment| comment.start < span.start)..];
        &rest[..rest.partition_point(|comment| comment.end <= span.end)]
    }

    /// The run of comments on their own lines directly above `offset`, as one span.
    pub fn comment_before(&self, offset: u32) -> Option<Span> {
        let mut block: Option<Span> = None;
        for &comment in self.comments[..self.comments.partition_point(|comment| comment.end <= offset)].iter().rev() {
            let gap = self.text(Span { start: comment.end, end: block.map_or(offset, |block| block.start) });
            let line_so_far = self.text(Span { start: 0, end: comment.start }).trim_end_matches([' ', '\t']);
            let starts_its_line = line_so_far.is_empty() || line_so_far.ends_with('\n');
            if !starts_its_line || !gap.bytes().all(|byte| byte.is_ascii_whitespace()) || gap.matches('\n').count() > 1
            {
                break;
            }
            block = Some(block.map_or(comment, |block| block.to(comment)));
        }
        block
    }

    pub fn text(&self, span: Span) -> &'s str {
        self.source.get(span.range()).unwrap_or_default()
    }

    /// The IR of the lowered `root`. A syntax error that lowering lost is put back, so that no
    /// verdict can come from a damaged tree.
    pub fn finish(&self, mut root: Draft<'_>) -> Ir {
        if self.has_error {
            for node in &self.nodes {
                if let Some(fault) = node.fault {
                    mark_error(&mut root, node.span, fault);
                }
            }
        }
        let comments = self.comments.iter().map(|&span| (span, self.text(span)));
        let addressed = comments.filter(|(_, text)| text.contains(Comment::MARK));
        Ir::new(root, self.source, addressed.map(|(span, text)| Comment { span, text: text.to_owned() }).collect())
    }
}

/// Makes sure that the innermost node around `span` holds an error.
fn mark_error(draft: &mut Draft<'_>, span: Span, fault: &'static str) {
    if draft.kind == Kind::Error && draft.span == span {
        return;
    }
    match draft.children.iter_mut().find(|child| child.span.contains(span) && child.kind != Kind::Doc) {
        Some(child) => mark_error(child, span, fault),
        None => draft.push(Role::Extra, Draft::new(Kind::Error, span).text(fault)),
    }
}

/// A node of a [`Tree`].
#[derive(Clone, Copy)]
pub struct Syntax<'s> {
    tree: &'s Tree<'s>,
    index: u32,
}

impl PartialEq for Syntax<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'s> Syntax<'s> {
    #[inline]
    fn stored(self) -> &'s Stored {
        &self.tree.nodes[self.index as usize]
    }

    pub fn tree(self) -> &'s Tree<'s> {
        self.tree
    }

    #[inline]
    pub fn kind(self) -> &'static str {
        self.stored().kind
    }

    /// The field that this node fills in its parent, or the empty string.
    #[inline]
    pub fn field_name(self) -> &'static str {
        self.stored().field
    }

    #[inline]
    pub fn span(self) -> Span {
        self.stored().span
    }

    #[inline]
    pub fn text(self) -> &'s str {
        self.tree.text(self.span())
    }

    #[inline]
    pub fn is_named(self) -> bool {
        self.stored().named
    }

    pub fn is_leaf(self) -> bool {
        self.stored().size == 1
    }

    /// Why this node is no sound syntax: it is an error, is missing, or lies too deep.
    pub fn fault(self) -> Option<&'static str> {
        self.stored().fault
    }

    pub fn parent(self) -> Option<Syntax<'s>> {
        (self.index != 0).then(|| Syntax { index: self.stored().parent, ..self })
    }

    /// All children, tokens too.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Syntax<'s>> + Clone {
        let (mut next, end) = (self.index + 1, self.index + self.stored().size);
        std::iter::from_fn(move || {
            let child = (next < end).then_some(Syntax { index: next, ..self })?;
            next += child.stored().size;
            Some(child)
        })
    }

    pub fn named_children(self) -> impl Iterator<Item = Syntax<'s>> + Clone {
        self.children().filter(|child| child.is_named())
    }

    /// This node and all below it, in pre-order.
    pub fn subtree(self) -> impl Iterator<Item = Syntax<'s>> {
        (self.index..self.index + self.stored().size).map(move |index| Syntax { index, ..self })
    }

    pub fn field(self, name: &str) -> Option<Syntax<'s>> {
        self.children().find(|child| child.field_name() == name)
    }

    pub fn fields(self, name: &str) -> impl Iterator<Item = Syntax<'s>> {
        self.children().filter(move |child| child.field_name() == name)
    }

    /// The first child of this kind, which may be a token such as `async`.
    pub fn child_of_kind(self, kind: &str) -> Option<Syntax<'s>> {
        self.children().find(|child| child.kind() == kind)
    }
}
