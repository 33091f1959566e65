//! How far Vitest and Jest keep tests apart.

use testaudit_analysis::language::Isolation;
use testaudit_ir::link::Link;
use testaudit_ir::path;

pub(super) const ISOLATION: Isolation = Isolation {
    keeps_source_order: true,
    temporary_places: &["mkdtemp", "mkdtempSync"],
    isolates_file,
    ..Isolation::NONE
};

/// Both runners load the modules anew for each file, unless Vitest's settings or a script turn that off.
fn isolates_file(link: &Link<'_>, file: &str) -> bool {
    let may_set_it = |file: &&str| path::file_name(file).starts_with("vite") || path::file_name(file) == "package.json";
    let turns_it_off = |text: &str| {
        let mut rests = text.split("isolate").skip(1);
        text.contains("no-isolate")
            || rests.any(|rest| rest.trim_start_matches(['"', '\'', ':', '=', ' ']).starts_with("false"))
    };
    let settings = path::ancestors(file).flat_map(|folder| link.files_within(folder)).filter(may_set_it);
    !settings.filter_map(|file| link.text(file)).any(|text| turns_it_off(&text))
}
