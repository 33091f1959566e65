//! A Spring application's own settings: `application.properties` and `application.yml`.

use testaudit_ir::link::Link;
use testaudit_ir::path;

/// A test's settings hide those of the application.
const FOLDERS: [&str; 2] = ["src/test/resources", "src/main/resources"];
const FILES: [&str; 3] = ["application.properties", "application.yml", "application.yaml"];

/// The value of a key in the project of `file`.
pub(crate) fn value(link: &Link<'_>, file: &str, key: &str) -> Option<String> {
    let project = link.project_of(file);
    let entries = link.shared(("application settings", &project), |link| {
        let files =
            FOLDERS.iter().flat_map(|folder| FILES.map(|name| path::child(&project, &path::child(folder, name))));
        files.filter_map(|file| link.text(&file)).flat_map(|text| entries(&text)).collect::<Vec<_>>()
    });
    let key = relaxed(key);
    entries.iter().find(|(known, _)| *known == key).map(|(_, value)| value.clone())
}

/// Fills in each `${key}` and `${key:default}` that has a value.
pub(crate) fn filled(link: &Link<'_>, file: &str, text: &str) -> String {
    let fill = |part: &str| {
        let (placeholder, rest) = part.split_once('}')?;
        let (key, default) = placeholder.split_once(':').map_or((placeholder, None), |(key, it)| (key, Some(it)));
        Some(value(link, file, key).or(default.map(str::to_owned))? + rest)
    };
    let mut parts = text.split("${");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |so_far, part| so_far + &fill(part).unwrap_or_else(|| format!("${{{part}")))
}

/// Reads `a.b=c` and nested `a: c` alike. Only plain values on one line are of use here.
fn entries(text: &str) -> Vec<(String, String)> {
    let (mut found, mut open) = (Vec::new(), Vec::<(usize, &str)>::new());
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', '!', '-'])) {
        let Some((key, value)) = line.split_once(['=', ':']) else { continue };
        let indent = key.len() - key.trim_start().len();
        open.retain(|(outer, _)| *outer < indent);
        open.push((indent, key.trim()));
        let value = value.split(" #").next().unwrap_or_default().trim().trim_matches(['"', '\'']);
        found.push((relaxed(&open.iter().map(|(_, key)| *key).collect::<Vec<_>>().join(".")), value.to_owned()));
    }
    found
}

/// Spring takes `max-size`, `max_size` and `maxSize` for one key.
fn relaxed(key: &str) -> String {
    key.replace(['-', '_'], "").to_lowercase()
}
