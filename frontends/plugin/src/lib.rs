//! A frontend whose lowering is done by an external program.
//!
//! Invariant: it must not know any one language, or how anything is judged. No code here starts or talks to a
//! process; that is the [`Transport`]'s job.

mod lower;
mod suite;
mod tables;
mod wire;

use std::any::Any;
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};
use testaudit_ir::link::{Definition, Frontend, Link, Manifest};
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::Suite;
use testaudit_ir::{Ir, Module, Node, path};

use self::wire::{Answer, Description, Request};

/// Sends one line and gives the line that answers it. An error is the cause in words.
pub type Transport = Box<dyn Fn(&str) -> Result<String, String> + Send + Sync>;

/// The JSON Schema of the protocol.
pub fn schema() -> schemars::Schema {
    schemars::schema_for!(wire::Line)
}

pub struct Plugin {
    transport: Transport,
    description: &'static Description,
    manifests: Vec<&'static str>,
    supplements: Vec<&'static (dyn Any + Sync)>,
    files: GlobSet,
    test_files: GlobSet,
    support_files: GlobSet,
    /// Files that these claim stay theirs.
    others: &'static [&'static dyn Frontend],
    failure: Option<String>,
}

impl Plugin {
    /// Asks the plugin to describe itself. One that cannot claims no file, and has a [`Frontend::failure`].
    pub fn new(command: &str, transport: Transport, others: &'static [&'static dyn Frontend]) -> Plugin {
        let (files, test_files, support_files) = Default::default();
        let description = tables::lasting(Description { language: command.to_owned(), ..Description::default() });
        let mut plugin = Plugin {
            transport,
            description,
            manifests: Vec::new(),
            supplements: Vec::new(),
            files,
            test_files,
            support_files,
            others,
            failure: None,
        };
        plugin.failure = plugin.describe().err().map(|cause| format!("the plugin `{command}` is not used: {cause}"));
        plugin
    }

    fn describe(&mut self) -> Result<(), String> {
        let answer = (self.transport)(&line(&Request::Describe { protocol: wire::VERSION }))?;
        let description: Description =
            serde_json::from_str(&answer).map_err(|error| format!("its description is malformed: {error}"))?;
        if description.protocol != wire::VERSION {
            return Err(format!(
                "it speaks protocol {}, and this testaudit speaks {}",
                description.protocol,
                wire::VERSION
            ));
        }
        if self.others.iter().any(|other| other.name() == description.language) {
            return Err(format!("the language `{}` is built in", description.language));
        }
        (self.test_files, self.support_files) = (globs(&description.test_files)?, globs(&description.support_files)?);
        self.files = globs(&description.files)?;
        self.description = tables::lasting(description);
        self.manifests = self.description.manifests.iter().map(String::as_str).collect();
        self.supplements = tables::supplements(self.description);
        Ok(())
    }
}

fn line(request: &Request<'_>) -> String {
    serde_json::to_string(request).unwrap_or_default()
}

fn globs(patterns: &[String]) -> Result<GlobSet, String> {
    let globs = patterns.iter().map(|pattern| GlobBuilder::new(pattern).literal_separator(true).build());
    globs
        .collect::<Result<Vec<_>, _>>()
        .and_then(GlobSet::new)
        .map_err(|error| format!("its description has a bad glob: {error}"))
}

fn notes(link: &Link<'_>, module: &Module) -> Arc<Answer> {
    link.shared(&module.path, |link| {
        let mut answer = link.module(&module.path).map(lower::notes).unwrap_or_default();
        answer.assertions.sort_by_key(|assertion| assertion.node);
        answer
    })
}

impl Frontend for Plugin {
    fn name(&self) -> &str {
        &self.description.language
    }

    fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    fn language(&self, path: &str) -> Option<&str> {
        let is_claimed = self.files.is_match(path) && self.others.iter().all(|other| other.language(path).is_none());
        is_claimed.then_some(self.name())
    }

    fn manifests(&self) -> &[&str] {
        &self.manifests
    }

    fn import_words(&self) -> &[&str] {
        &["from ", "import", "require"]
    }

    fn read_manifest(&self, _link: &Link<'_>, _project: &str) -> Manifest {
        // The protocol does not tell which projects a file may import from.
        Manifest { may_read_any: true, ..Manifest::default() }
    }

    fn lower(&self, path: &str, text: &str) -> Result<Ir, String> {
        let answer = (self.transport)(&line(&Request::Lower { path, text }))
            .map_err(|cause| format!("the plugin failed: {cause}"))?;
        lower::to_ir(&answer, text)
    }

    fn is_test_file(&self, _link: &Link<'_>, path: &str) -> bool {
        self.test_files.is_match(path)
    }

    fn is_test_code(&self, _link: &Link<'_>, path: &str) -> bool {
        self.test_files.is_match(path) || self.support_files.is_match(path)
    }

    fn suite<'w>(&self, link: &Link<'w>, module: &'w Module) -> Suite<'w> {
        suite::suite(&notes(link, module), module)
    }

    fn meaning<'w>(&self, link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
        suite::meaning(&notes(link, node.module()), node)
    }

    fn supplements(&self) -> &[&'static (dyn Any + Sync)] {
        &self.supplements
    }

    fn import<'w>(&self, link: &Link<'w>, import: Node<'w>) -> Definition<'w> {
        let (notes, project) = (notes(link, import.module()), link.project_of(import.path()));
        let candidates =
            notes.imports.iter().filter(|known| known.node == import.index()).flat_map(|known| &known.candidates);
        let found = candidates.filter_map(|candidate| path::join(&project, candidate)).find(|file| link.exists(file));
        found.map_or_else(|| Definition::external(import.text()), Definition::namespace)
    }

    fn free_name<'w>(&self, link: &Link<'w>, name: Node<'w>) -> Definition<'w> {
        Some(link.through_wildcards(name.module(), name.text()))
            .filter(Definition::is_known)
            .unwrap_or_else(|| Definition::external(name.text()))
    }

    fn namespace_member<'w>(&self, link: &Link<'w>, key: &str, name: &str) -> Definition<'w> {
        let Some(module) = link.module(key) else { return Definition::Unknown };
        match notes(link, module).exports.get(name).and_then(|node| module.node(*node)) {
            Some(node) => Some(link.resolve(node)).filter(Definition::is_known).unwrap_or(Definition::Node(node)),
            None => link.top_level(module, name),
        }
    }
}
