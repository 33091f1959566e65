//! Definitions that only a search finds: what the cache and a diff make of the files that the search looked at.
#![cfg(feature = "ruby")]

use super::*;

const KILN: &str = "class Kiln\n  def fire(degrees)\n    raise ArgumentError if degrees > 1300\n  end\nend\n";
const SPEC: &str = "RSpec.describe 'firing' do\n  it { expect(Kiln.new.fire(900)).to be_nil }\nend\n";
const FILES: [(&str, &str); 3] =
    [("lib/pottery.rb", KILN), ("lib/notes.rb", "def note = Kiln.name\n"), ("spec/firing_spec.rb", SPEC)];

#[test]
fn a_file_that_only_uses_the_name_touches_no_test() {
    let project = Project::repository(&FILES);
    project.append("lib/notes.rb", "# class Kiln\nputs Kiln\n");
    assert_eq!(project.audit("--diff HEAD").test_files(), NONE);
    project.replace("lib/pottery.rb", "1300", "1200");
    assert_eq!(project.audit("--diff HEAD").test_files(), ["spec/firing_spec.rb"]);
}

#[test]
fn a_use_that_becomes_the_definition_is_seen() {
    let project = Project::repository(&FILES[1..]);
    assert_eq!(project.audit("").list("entry_points", &["name"]), NONE);
    project.append("lib/notes.rb", KILN);
    for arguments in ["", "--diff HEAD"] {
        assert_eq!(project.audit(arguments).list("entry_points", &["name", "file"]), ["Kiln.fire lib/notes.rb"]);
    }
}

#[test]
fn a_syntax_error_is_reported_only_where_it_may_hide_the_definition() {
    let project = Project::new(&FILES);
    project.append("lib/notes.rb", "def broken = )\n");
    assert_eq!(project.audit("").diagnostics(), NONE);
    project.write("lib/pottery.rb", format!("<<<<<<< ours\n{KILN}=======\n>>>>>>> theirs\n"));
    assert_eq!(project.audit("").list("diagnostics", &["file"]), ["lib/pottery.rb"]);
}
