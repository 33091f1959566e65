//! Which names a line calls happy-path-only, and of which it says the opposite.
//!
//! Where the wording is unclear a name is not exempt: its finding then stays in sight.

use super::prose::Token;

const NEGATIONS: &[&str] = &["not", "no", "never", "non", "none", "neither", "nor", "nothing", "cannot", "false"];
const ENDINGS: &[&str] =
    &["formerly", "previously", "stop", "stops", "stopped", "ceased", "remove", "removed", "revoked", "dropped"];

/// The names that follow one of these are left out of what the line says.
const EXCEPTIONS: &[&str] = &["except", "excepting", "excluding", "unlike", "than", "instead", "apart", "aside"];
const EVERYTHING: &[&str] = &["all", "every", "everything", "anything", "any"];

const CONJUNCTIONS: &[&str] = &[
    "and", "but", "so", "while", "whereas", "because", "since", "as", "until", "unless", "although", "though",
    "however", "when", "if",
];
const LIST_WORDS: &[&str] = &["and", "or", "nor"];

/// All that a clause may say beside its names if it only repeats a claim: "as is `b`", "and `b` too".
const ECHOES: &[&str] = &["and", "as", "so", "is", "are", "too", "also", "well", "likewise"];

/// All that a clause may say beside its negation if it only takes a claim back: "not any more".
const FILLERS: &[&str] = &["but", "now", "any", "more", "anymore", "longer", "true", "it", "is"];

pub(super) struct Claim<'t> {
    pub name: &'t str,
    pub is_denied: bool,
}

#[derive(Default)]
struct Clause<'t> {
    /// The first list of names in it, which is what it is about.
    names: Vec<&'t str>,
    words: Vec<&'t str>,
    /// How many of the words come before the marker, if it has one.
    marker: Option<usize>,
    is_exception: bool,
    end: Option<char>,
}

pub(super) fn read(line: &[Token]) -> Vec<Claim<'_>> {
    let (clauses, mut claims) = (clauses(line), Vec::new());
    for (position, clause) in clauses.iter().enumerate().filter(|(_, clause)| clause.marker.is_some()) {
        let before = clauses[..position].rsplit(|other| other.marker.is_some()).next().unwrap_or_default();
        let after = clauses[position + 1..].split(|other| other.marker.is_some()).next().unwrap_or_default();
        let is_denied = clause.denies_its_marker()
            || after.first().is_some_and(Clause::takes_back)
            || clause.names.is_empty() && before.iter().any(Clause::ends_in_a_negation);
        let echoes = after.iter().take_while(|other| other.is_echo()).flat_map(|other| &other.names);
        let names = subjects(before, clause, after).iter().chain(echoes);
        claims.extend(names.map(|name| Claim { name, is_denied }));
    }
    claims
}

/// The names that the clause with the marker is about. Without any of its own, it takes a neighbour's.
fn subjects<'c, 't>(before: &'c [Clause<'t>], clause: &'c Clause<'t>, after: &'c [Clause<'t>]) -> &'c [&'t str] {
    let has_names = |other: &&Clause<'_>| !other.names.is_empty() && !other.is_exception;
    let mut sentences = before.rsplit(|other| other.end.is_none() && other.words.is_empty() && other.names.is_empty());
    let listed = after.first().filter(|next| clause.end == Some(':') && next.words.is_empty());
    let found = (Some(clause).filter(|own| !own.names.is_empty()))
        .or(listed.filter(has_names))
        .or_else(|| sentences.find_map(|sentence| sentence.iter().find(has_names)))
        .or_else(|| after.iter().find(has_names).filter(|next| !next.words.iter().any(|word| is_negation(word))));
    found.map_or(&[], |found| &found.names)
}

/// The clauses of a line. An empty one follows each sentence.
fn clauses(line: &[Token]) -> Vec<Clause<'_>> {
    let (mut clauses, mut clause, mut position) = (Vec::new(), Clause::default(), 0);
    while let Some(token) = line.get(position) {
        position += 1;
        match token {
            Token::Name(name) => {
                let names = list(name, line, &mut position);
                if clause.names.is_empty() {
                    clause.names = names;
                }
            }
            Token::Marker => clause.marker = clause.marker.or(Some(clause.words.len())),
            Token::Punctuation(mark) => {
                clauses.push(Clause { end: Some(*mark), ..std::mem::take(&mut clause) });
                clauses.extend(matches!(mark, '.' | ';' | '!' | '?').then(Clause::default));
            }
            Token::Word(word) => {
                let word = word.as_str();
                let follows_everything = clause.words.iter().any(|earlier| EVERYTHING.contains(earlier));
                let is_exception = EXCEPTIONS.contains(&word) || word == "but" && follows_everything;
                // In "do not treat `a` as happy-path-only", the word starts no clause.
                let is_complement = word == "as" && line.get(position) == Some(&Token::Marker);
                if is_exception || CONJUNCTIONS.contains(&word) && !is_complement {
                    let ended = std::mem::replace(&mut clause, Clause { is_exception, ..Clause::default() });
                    clauses.extend(Some(ended).filter(|ended| !ended.is_empty()));
                }
                clause.words.push(word);
            }
        }
    }
    clauses.push(clause);
    clauses
}

/// The list that starts with `first`, as in "`a`, `b` (a stub) and `c`". Moves `position` to its end.
fn list<'t>(first: &'t str, line: &'t [Token], position: &mut usize) -> Vec<&'t str> {
    let mut names = vec![first];
    loop {
        let rest = &line[*position..];
        let closing = rest.iter().position(|token| matches!(token, Token::Punctuation(')') | Token::Marker));
        if let Some(closing) = closing.filter(|&at| rest[0] == Token::Punctuation('(') && rest[at] != Token::Marker) {
            *position += closing + 1;
        }
        let joins = |token: &&Token| match token {
            Token::Word(word) => LIST_WORDS.contains(&word.as_str()),
            other => **other == Token::Punctuation(','),
        };
        let next = *position + line[*position..].iter().take_while(joins).count();
        let Some(Token::Name(name)) = line.get(next) else { return names };
        names.push(name);
        *position = next + 1;
    }
}

impl Clause<'_> {
    fn is_empty(&self) -> bool {
        self.words.is_empty() && self.names.is_empty() && self.marker.is_none()
    }

    fn denies_its_marker(&self) -> bool {
        let (before, after) = self.words.split_at(self.marker.unwrap_or_default());
        let is_past = matches!(before.last(), Some(&("was" | "were" | "once")))
            || before.windows(2).any(|pair| pair == ["used", "to"]);
        // "`a` is happy-path-only with no error cases" denies nothing.
        let is_withdrawn = after.iter().any(|word| ENDINGS.contains(word) || *word == "not" || word.ends_with("n't"))
            || after.windows(2).any(|pair| matches!(pair, ["no", "longer" | "more"]));
        self.is_exception
            || self.end == Some('?')
            || before.iter().any(|word| is_negation(word))
            || is_past
            || is_withdrawn
            || only_negates(after)
    }

    fn takes_back(&self) -> bool {
        self.names.is_empty() && only_negates(&self.words)
    }

    fn ends_in_a_negation(&self) -> bool {
        self.words.last().is_some_and(|last| is_negation(last) || matches!(*last, "longer" | "anymore"))
    }

    fn is_echo(&self) -> bool {
        let repeats = self.words.iter().all(|word| ECHOES.contains(word));
        repeats && (self.names.is_empty() || !self.words.is_empty())
    }
}

fn only_negates(words: &[&str]) -> bool {
    words.iter().any(|word| is_negation(word)) && words.iter().all(|word| is_negation(word) || FILLERS.contains(word))
}

fn is_negation(word: &str) -> bool {
    NEGATIONS.contains(&word) || ENDINGS.contains(&word) || word.ends_with("n't")
}
