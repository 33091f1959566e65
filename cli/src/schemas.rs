//! Pins the schemas of the files that users write and keep. `TESTAUDIT_UPDATE=1 cargo test` rewrites them.

use std::path::Path;
use std::{env, fs};

use schemars::schema_for;

use crate::baseline::BaselineFile;
use crate::settings::SettingsFile;

pub(crate) fn assert_pinned(path: &str, actual: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if env::var_os("TESTAUDIT_UPDATE").is_some() {
        fs::write(&file, actual).unwrap();
    }
    let pinned = fs::read_to_string(file).unwrap_or_default().replace("\r\n", "\n");
    assert!(pinned == actual, "{path} is stale: run `TESTAUDIT_UPDATE=1 cargo test` and review it. Now:\n{actual}");
}

#[test]
fn the_settings_baseline_and_ir_schemas_are_current() {
    for (name, schema) in [
        ("settings", schema_for!(SettingsFile)),
        ("baseline", schema_for!(BaselineFile)),
        ("ir", testaudit_plugin::schema()),
    ] {
        assert_pinned(&format!("schemas/{name}.schema.json"), &format!("{:#}\n", schema.to_value()));
    }
}
