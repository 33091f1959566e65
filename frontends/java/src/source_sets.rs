//! The folders in which Maven and Gradle keep each set of sources, such as `src/main` and `src/test`.

use testaudit_ir::path;

/// For a file in `FOLDER/src/SET/java`, or in a resource or like-named folder there, `FOLDER` and `SET`.
pub(crate) fn source_set<'a>(project: &str, file: &'a str) -> Option<(&'a str, &'a str)> {
    let is_sources = |name: &str| name.starts_with("java") || name == "resources";
    let roots = path::ancestors(file).take_while(|folder| folder.len() > project.len());
    let sets = roots.filter(|root| is_sources(path::file_name(root))).map(path::folder);
    let set = sets.filter(|set| path::file_name(path::folder(set)) == "src").last()?;
    Some((path::folder(path::folder(set)), path::file_name(set)))
}

/// For a file in `src/SET/java`, the folders below that, which name its package.
pub(crate) fn package_folder(file: &str) -> Option<&str> {
    let (folder, set) = source_set("", file)?;
    let inside = path::below(&path::child(folder, &format!("src/{set}")), file)?;
    Some(path::folder(inside.split_once('/')?.1))
}

pub(crate) fn is_test_set(set: &str) -> bool {
    set.starts_with("test") || set.contains("Test") || set.contains("-test") || matches!(set, "it" | "e2e")
}

/// Whether a file lies in a source set for integration tests, such as `src/integrationTest`.
pub(crate) fn integration_set(file: &str) -> Option<&str> {
    let (_, set) = source_set("", file)?;
    let starts = ["integ", "intTest", "e2e", "functionalTest", "acceptanceTest"];
    (set == "it" || starts.iter().any(|start| set.starts_with(start))).then_some(set)
}
