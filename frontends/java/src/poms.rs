//! Reading poms, and the filters that they give to Surefire and Failsafe.

use roxmltree::{Document, Error, Node as Element, ParsingOptions};
use testaudit_ir::link::Link;
use testaudit_ir::path;
use testaudit_syntax::scripts::Filter;

use crate::filters::by_surefire_pattern;

pub(crate) const POM: &str = "pom.xml";

/// Each Maven plugin that runs tests, with the classes that it takes unless told otherwise.
pub(crate) const PLUGINS: [(&str, &[&str]); 2] = [
    ("maven-surefire-plugin", &["Test*", "*Test", "*Tests", "*TestCase"]),
    ("maven-failsafe-plugin", &["IT*", "*IT", "*ITCase"]),
];

/// The properties that stand in for a plugin's lists.
const PROPERTIES: &[&str] =
    &["test", "it.test", "surefire.includes", "surefire.excludes", "failsafe.includes", "failsafe.excludes"];

/// The different entities and prefixes that are mended in one pom.
const MOST_REPAIRS: usize = 64;

/// The text of a pom, in a form that [`parse`] accepts. A damaged one is reported, and counts as absent.
pub(crate) fn sound_text(link: &Link<'_>, file: &str) -> Option<String> {
    let mut text = link.text(file)?.trim_start().to_owned();
    // Maven knows the entities of HTML and ignores namespaces, so it accepts `&oslash;` and `<Xlint:all/>`.
    for _ in 0..MOST_REPAIRS {
        text = match Document::parse_with_options(&text, options()).err() {
            None => return Some(text),
            Some(Error::UnknownEntityReference(name, _)) => text.replace(&format!("&{name};"), "_"),
            Some(Error::UnknownNamespace(prefix, _)) => text.replace(&format!("{prefix}:"), &format!("{prefix}_")),
            Some(error) => {
                link.report_damaged_settings(file, &error.to_string());
                return None;
            }
        };
    }
    link.report_damaged_settings(file, "it holds too many unknown entities");
    None
}

pub(crate) fn parse(text: &str) -> Option<Document<'_>> {
    Document::parse_with_options(text, options()).ok()
}

fn options<'a>() -> ParsingOptions<'a> {
    ParsingOptions { allow_dtd: true, ..ParsingOptions::default() }
}

pub(crate) fn text_at<'a>(element: Element<'a, '_>, names: &[&str]) -> Option<&'a str> {
    let found =
        names.iter().try_fold(element, |parent, name| parent.children().find(|child| child.has_tag_name(*name)));
    found?.text().map(str::trim)
}

/// A filter for each list of tests, in whichever execution or profile it stands. `poms` are those of `folder`.
pub(crate) fn filters(link: &Link<'_>, folder: &str, poms: &[Document<'_>]) -> Vec<Filter> {
    let elements = || poms.iter().flat_map(Document::descendants).filter(Element::is_element);
    let is_property = |element: &Element<'_, '_>| element.parent().is_some_and(|it| it.has_tag_name("properties"));
    let is_plugin =
        |element: &Element<'_, '_>| PLUGINS.iter().any(|(id, _)| text_at(*element, &["artifactId"]) == Some(id));
    let options = elements().filter(is_plugin).flat_map(|plugin| plugin.descendants());
    let properties = elements().filter(is_property).filter(|it| PROPERTIES.contains(&it.tag_name().name()));
    let mut lists = vec![("the names that Failsafe takes".to_owned(), PLUGINS[1].1.join(","))];
    for list in options.chain(properties) {
        let name = list.tag_name().name();
        let texts = list.descendants().filter(Element::is_text).filter_map(|text| text.text());
        let written = match name {
            "includesFile" | "excludesFile" => lines_of(link, folder, list.text().unwrap_or_default()),
            _ if matches!(name, "includes" | "excludes") || PROPERTIES.contains(&name) => {
                texts.collect::<Vec<_>>().join(",")
            }
            _ => continue,
        };
        let description = format!("<{name}> number {} of the poms", lists.len());
        // A property may have another value in each profile.
        let is_used = |it: &Element<'_, '_>| written.contains(&format!("${{{}}}", it.tag_name().name()));
        let values = elements().filter(is_property).filter(is_used).filter_map(|property| property.text());
        lists.extend(values.map(|value| (format!("`{value}` in {description}"), value.to_owned())));
        lists.push((description, written));
    }
    lists
        .into_iter()
        .map(|(description, list)| Filter { description, patterns: vec![by_surefire_pattern(&list)] })
        .collect()
}

fn lines_of(link: &Link<'_>, folder: &str, named: &str) -> String {
    let text = path::join(folder, without_base_folder(named.trim())).and_then(|file| link.text(&file));
    text.unwrap_or_default().lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join(",")
}

pub(crate) fn without_base_folder(folder: &str) -> &str {
    folder.trim_start_matches("${basedir}").trim_start_matches("${project.basedir}")
}
