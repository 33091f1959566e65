//! Where settings may lead a file, judged from its text without parsing it.

use std::sync::LazyLock;

use regex::bytes::Regex;
use testaudit_ir::link::Link;
use testaudit_ir::path;

use super::alias_targets;
use crate::files::is_relative;
use crate::{packages, settings};

/// A quoted word after `from` or `import`, or first in a call such as `require`, `vi.doMock` or
/// `jest.requireActual`. It errs towards matching, since a needless path only costs time.
static SPECIFIER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let gap = r"(?:\s|/\*(?s:.)*?\*/|//.*\n)*";
    let opening = format!(r"(?:from|import|require|[mM]ock)\w*(?:<[^;]*?>)?{gap}\(?{gap}");
    Regex::new(&format!(r#"(?-u){opening}['"`][^'"`\s]+"#)).ok()
});

/// The targets of a file's bare specifiers, and the set-up files that run before it.
pub(crate) fn paths_through_settings(link: &Link<'_>, file: &str, source: &str) -> Vec<String> {
    let set_up = settings::surroundings(link, file).set_up_files;
    let mut paths: Vec<String> = set_up.iter().filter_map(|it| it.strip_prefix('/')).map(str::to_owned).collect();
    let named = specifiers(source).chain(set_up.iter().map(String::as_str).filter(|it| !it.starts_with('/')));
    for specifier in named.filter(|specifier| !is_relative(specifier)) {
        paths.extend(alias_targets(link, file, specifier));
        paths.extend(packages::searched(link, file, specifier));
    }
    // A `baseUrl` offers a place around the file to every third-party name. Such a place counts only if it is taken.
    let is_around = |target: &str| path::below(&link.project_of(&path::child(target, "index")), file).is_some();
    paths.retain(|target| !is_around(target) || packages::find_file(link, target).is_some());
    paths
}

fn specifiers(source: &str) -> impl Iterator<Item = &str> {
    let found = SPECIFIER.iter().flat_map(|pattern| pattern.find_iter(source.as_bytes()));
    found.filter_map(|found| source.get(found.range())?.rsplit(['\'', '"', '`']).next())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_name_a_module_is_found() {
        let source =
            "import'a';export * from\n\"b\";import(/* 'chunk' */ `c`);jest.requireActual<typeof T>(\n// Why.\n'd')";
        assert_eq!(specifiers(source).collect::<Vec<_>>(), ["a", "b", "c", "d"]);
        assert_eq!(specifiers("vi.mock(import('é'), () => t('key'))").collect::<Vec<_>>(), ["é"]);
    }
}
