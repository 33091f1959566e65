//! Where Maven and Gradle look for the tests of a project, and how they run them.

use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use roxmltree::{Document, Node as Element};
use testaudit_ir::link::Link;
use testaudit_ir::path;
use testaudit_syntax::folders::in_test_folder;
use testaudit_syntax::scripts::Filter;

use crate::gradle::{self, gradle_script};
use crate::poms::{self, PLUGINS, POM, text_at, without_base_folder};
use crate::source_sets::{is_test_set, source_set};

/// The static settings by which a project's runner collects tests.
pub(crate) struct Build {
    pub folder: String,
    /// Maven picks classes by name. Gradle, an IDE and the console launcher scan them all.
    by_name: Option<Vec<Selection>>,
    /// A test source folder that the pom names.
    test_sources: Option<String>,
    /// Whether one instance serves all the tests of a class that does not say otherwise.
    pub instance_per_class: bool,
    /// Whether the tests of a class run at the same time, unless it says otherwise.
    pub is_concurrent: bool,
    /// Whether the methods of a class run in an order that was chosen.
    pub is_ordered: bool,
    /// The lists by which the build picks tests for its tasks, executions and profiles.
    pub filters: Vec<Filter>,
    /// Whether some filter is computed, and so may tell any two classes apart.
    pub picks_any_class: bool,
}

struct Selection {
    includes: GlobSet,
    excludes: GlobSet,
}

impl Build {
    pub fn of(link: &Link<'_>, file: &str) -> Arc<Build> {
        let project = link.project_of(file);
        // Without a manifest, the folder above `src/test` is the nearest thing to a project.
        let folder = source_set(&project, file).map_or(project.as_str(), |(folder, _)| folder);
        link.shared(folder, |link| Build::read(link, folder))
    }

    fn read(link: &Link<'_>, folder: &str) -> Build {
        let own_pom = path::child(folder, POM);
        let texts: Vec<Arc<str>> = path::ancestors(&own_pom)
            .filter_map(|above| poms::sound_text(link, &path::child(above, POM)))
            .map(Arc::from)
            .collect();
        let poms: Vec<_> = texts.iter().filter_map(|text| poms::parse(text)).collect();
        let script = gradle_script(link, folder);
        // TestNG's suite files name their classes themselves.
        let has_suite_files = poms.iter().flat_map(Document::descendants).any(|it| it.has_tag_name("suiteXmlFile"));
        let picks_by_name = link.exists(&own_pom) && script.is_none() && !has_suite_files;
        let named_sources = poms.iter().find_map(|pom| text_at(pom.root_element(), &["build", "testSourceDirectory"]));
        let properties = link.text(&path::child(folder, "src/test/resources/junit-platform.properties"));
        let is_set = |key, value| texts.iter().chain(&script).chain(&properties).any(|text| sets(text, key, value));
        let mut filters = if poms.is_empty() { Vec::new() } else { poms::filters(link, folder, &poms) };
        let gradle::Filters { readable, picks_any_class } = gradle::filters(link, folder);
        filters.extend(readable);
        Build {
            picks_any_class,
            filters,
            is_ordered: is_set("testmethod.order.default", "methodorderer")
                && !is_set("testmethod.order.default", "random"),
            folder: folder.to_owned(),
            by_name: picks_by_name
                .then(|| PLUGINS.iter().map(|(id, usual)| Selection::read(&poms, id, usual)).collect()),
            test_sources: named_sources.and_then(|named| path::join(folder, without_base_folder(named))),
            instance_per_class: is_set("testinstance.lifecycle.default", "per_class"),
            is_concurrent: is_set("parallel.mode.default", "concurrent") || is_set("<parallel>", "methods"),
        }
    }

    pub fn holds_test_code(&self, file: &str) -> bool {
        if self.test_sources.as_ref().is_some_and(|sources| path::below(sources, file).is_some()) {
            return true;
        }
        match source_set(&self.folder, file) {
            Some((_, set)) => is_test_set(set),
            None => {
                in_test_folder(&self.folder, file)
                    || ["Test", "Tests", "IT"].iter().any(|end| path::stem(file).ends_with(end))
            }
        }
    }

    pub fn loads(&self, file: &str) -> bool {
        let is_resource = source_set(&self.folder, file).is_some_and(|(folder, set)| {
            path::below(&path::child(folder, &format!("src/{set}/resources")), file).is_some()
        });
        let is_descriptor = path::stem(file).ends_with("-info");
        self.holds_test_code(file) && !is_resource && !is_descriptor && self.runs_class(file, path::stem(file))
    }

    /// Whether the runner starts the class with this binary name (`Outer$Inner`) from `file`.
    pub fn runs_class(&self, file: &str, class: &str) -> bool {
        let Some(selections) = &self.by_name else { return true };
        let class = path::child(path::folder(file), class);
        selections.iter().any(|selection| selection.includes.is_match(&class) && !selection.excludes.is_match(&class))
    }
}

impl Selection {
    /// The nearest pom that configures the plugin replaces its defaults. An execution or a profile
    /// may or may not run, so it only adds to them.
    fn read(poms: &[Document<'_>], plugin: &str, usual: &[&str]) -> Selection {
        let is_plugin = |element: &Element<'_, '_>| text_at(*element, &["artifactId"]) == Some(plugin);
        let lists = |name: &'static str| {
            let plugins = poms.iter().flat_map(Document::descendants).filter(is_plugin);
            plugins.flat_map(|plugin| plugin.descendants()).filter(move |element| element.has_tag_name(name))
        };
        let is_conditional = |list: &Element<'_, '_>| {
            list.ancestors().any(|above| matches!(above.tag_name().name(), "execution" | "profile"))
        };
        let configured = |name| lists(name).find(|list| !is_conditional(list)).map(patterns);
        let mut includes = configured("includes").unwrap_or_else(|| usual.to_vec());
        includes.extend(lists("includes").filter(is_conditional).flat_map(patterns));
        let mut excludes = configured("excludes").unwrap_or_else(|| vec!["*$*"]);
        // What cannot be read here may take any class, and is trusted to exclude none.
        let is_unreadable = |pattern: &&str| pattern.contains(['%', '#', '!']) || pattern.contains("${");
        if includes.iter().any(is_unreadable) {
            includes.push("*");
        }
        let is_included_again =
            |pattern: &&str| lists("includes").filter(is_conditional).flat_map(patterns).any(|again| again == *pattern);
        excludes.retain(|pattern| !is_unreadable(pattern) && !is_included_again(pattern));
        Selection { includes: class_globs(&includes), excludes: class_globs(&excludes) }
    }
}

fn patterns<'a>(list: Element<'a, '_>) -> Vec<&'a str> {
    let texts = list.children().filter(Element::is_element).filter_map(|entry| entry.text());
    texts.flat_map(|text| text.split(',')).map(str::trim).collect()
}

fn class_globs(patterns: &[&str]) -> GlobSet {
    let mut globs = GlobSetBuilder::new();
    for pattern in patterns {
        let class = pattern.trim_end_matches(".java").trim_end_matches(".class").trim_start_matches("**/");
        let class = class.strip_suffix(".*").filter(|_| class.contains('/')).unwrap_or(class).replace('.', "/");
        if let Ok(glob) = GlobBuilder::new(&format!("**/{class}")).literal_separator(true).build() {
            globs.add(glob);
        }
    }
    globs.build().unwrap_or_default()
}

fn sets(settings: &str, key: &str, value: &str) -> bool {
    let mut lines = settings.lines().filter(|line| !line.trim_start().starts_with(['#', '!', '/']));
    lines.any(|line| line.contains(key) && line.to_lowercase().contains(value))
}
