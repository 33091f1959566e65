//! The Ruby frontend.

use testaudit_core::frontend::{Frontend, Manifest};
use testaudit_core::ir::{Ir, Module, Node};
use testaudit_core::link::{Definition, Link};
use testaudit_core::meaning::Meaning;
use testaudit_core::suite::Suite;

pub struct Ruby;

impl Frontend for Ruby {
    fn name(&self) -> &str {
        "ruby"
    }
    fn language(&self, _path: &str) -> Option<&str> {
        None
    }
    fn manifests(&self) -> &[&str] {
        &[]
    }
    fn read_manifest(&self, _link: &Link<'_>, _project: &str) -> Manifest {
        Manifest::default()
    }
    fn lower(&self, _path: &str, _source: &str) -> Result<Ir, String> {
        Err("it claims no file".to_owned())
    }
    fn is_test_file(&self, _link: &Link<'_>, _path: &str) -> bool {
        false
    }
    fn is_test_code(&self, _link: &Link<'_>, _path: &str) -> bool {
        false
    }
    fn suite<'w>(&self, _link: &Link<'w>, _module: &'w Module) -> Suite<'w> {
        Suite::default()
    }
    fn meaning<'w>(&self, _link: &Link<'w>, _node: Node<'w>) -> Option<Meaning<'w>> {
        None
    }
    fn import<'w>(&self, _link: &Link<'w>, _import: Node<'w>) -> Definition<'w> {
        Definition::Unknown
    }
    fn free_name<'w>(&self, _link: &Link<'w>, _name: Node<'w>) -> Definition<'w> {
        Definition::Unknown
    }
}
