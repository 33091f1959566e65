//! Who owns a file, by CODEOWNERS in GitHub's or GitLab's dialect.

use globset::{Glob, GlobBuilder, GlobSet};

use crate::report::Sources;

/// The first that exists counts.
const PLACES: [&str; 4] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

#[derive(Default)]
pub(super) struct Owners {
    globs: GlobSet,
    /// The first owner on each glob's line. A line with none leaves its files unowned.
    owners: Vec<Option<String>>,
}

impl Owners {
    pub(super) fn read(sources: &Sources) -> Owners {
        PLACES.iter().find_map(|path| sources.text(path)).map(|text| Owners::parse(&text)).unwrap_or_default()
    }

    /// The last line that matches wins.
    pub(super) fn of(&self, path: &str) -> Option<&str> {
        self.owners[self.globs.matches(path).into_iter().max()?].as_deref()
    }

    /// Like the hosts, this skips a line that it cannot understand.
    fn parse(text: &str) -> Owners {
        let (mut all_globs, mut owners) = (Vec::new(), Vec::new());
        let mut section_owner = None;
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if line.trim_start_matches('^').starts_with('[') {
                section_owner = line.rsplit_once(']').and_then(|(_, rest)| first_owner(rest));
                continue;
            }
            let (pattern, rest) = split_pattern(line);
            let (pattern, owner) = match pattern.strip_prefix('!') {
                Some(excluded) => (excluded, None),
                None => (pattern, first_owner(rest).or(section_owner)),
            };
            for glob in globs(pattern) {
                all_globs.push(glob);
                owners.push(owner.map(str::to_owned));
            }
        }
        GlobSet::new(all_globs).map(|globs| Owners { globs, owners }).unwrap_or_default()
    }
}

/// Splits at the first space that no backslash escapes.
fn split_pattern(line: &str) -> (&str, &str) {
    let end = line.char_indices().find(|&(at, character)| character.is_whitespace() && !line[..at].ends_with('\\'));
    line.split_at(end.map_or(line.len(), |(at, _)| at))
}

fn first_owner(text: &str) -> Option<&str> {
    text.split_whitespace().next().filter(|word| !word.starts_with('#'))
}

/// As in `.gitignore`, except that `docs/*` stops at the files directly in `docs`.
fn globs(pattern: &str) -> impl Iterator<Item = Glob> {
    let is_anchored = pattern.trim_end_matches('/').contains('/');
    let stem = match pattern.trim_matches('/') {
        "" => "**".to_owned(),
        stem if is_anchored => stem.to_owned(),
        stem => format!("**/{stem}"),
    };
    let contents = (!stem.ends_with("/*")).then(|| format!("{stem}/**"));
    let itself = (!pattern.ends_with('/')).then_some(stem);
    let build = |glob: String| GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build().ok();
    itself.into_iter().chain(contents).filter_map(build)
}

#[cfg(test)]
mod tests {
    use super::Owners;

    #[test]
    fn the_last_matching_line_names_the_owner() {
        let owners = Owners::parse(
            "# comment\n* @all\n*.go @go @second\n/docs/* @docs\napps/ @apps # why\n/apps/open\n\
             /my\\ files/ @spaced\n/bad[ @nobody\n^[Billing team][2] @billing\n/pay/\n/pay/tax.rb @tax\n!/pay/free.rb\n",
        );
        for (path, owner) in [
            ("README.md", Some("@all")),
            ("deep/down/cart.go", Some("@go")),
            ("docs/a.md", Some("@docs")),
            ("docs/nested/a.md", Some("@all")),
            ("web/apps/a.go", Some("@apps")),
            ("apps/open/a.ts", None),
            ("my files/a.ts", Some("@spaced")),
            ("pay/card.rb", Some("@billing")),
            ("pay/tax.rb", Some("@tax")),
            ("pay/free.rb", None),
        ] {
            assert_eq!(owners.of(path), owner, "{path}");
        }
    }
}
