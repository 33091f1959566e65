//! Entry points that `docs/test-conventions.md` declares happy-path-only.

mod claims;
mod prose;
#[cfg(test)]
mod tests;

use testaudit_ir::path;

use crate::verdicts::EntryPoint;

/// A name that a file of conventions calls happy-path-only.
#[derive(Clone, Debug)]
pub struct Exemption {
    /// As it is written.
    pub name: String,
    pub line: u32,
    /// The folder that the file governs.
    folder: String,
}

impl Exemption {
    /// The exemptions in the Markdown `text`, which governs `folder`. A denial anywhere in it wins.
    pub fn read_all(folder: &str, text: &str) -> Vec<Exemption> {
        let (mut exemptions, mut denied) = (Vec::new(), Vec::new());
        for (line, tokens) in prose::lines(text) {
            for claim in claims::read(&tokens) {
                match claim.is_denied {
                    true => denied.push(normalised(claim.name)),
                    false => {
                        exemptions.push(Exemption { name: claim.name.to_owned(), line, folder: folder.to_owned() })
                    }
                }
            }
        }
        exemptions.retain(|exemption| !denied.contains(&normalised(&exemption.name)));
        exemptions
    }

    pub fn applies_to(&self, entry: &EntryPoint) -> bool {
        path::below(&self.folder, &entry.place.file).is_some() && entry.names().any(|name| self.names(name))
    }

    fn names(&self, entry: &str) -> bool {
        let without_types = entry.split('(').next().unwrap_or_default();
        // A method may be named with its namespace; a function must not be taken for a method.
        let is_qualified = |name: &str| {
            without_types.contains('.') && name.strip_suffix(without_types).is_some_and(|prefix| prefix.ends_with('.'))
        };
        let name = normalised(&self.name);
        name == entry || name == without_types || is_qualified(&name)
    }
}

fn normalised(name: &str) -> String {
    name.trim().trim_end_matches("()").replace("::", ".").replace('#', ".")
}
