//! Which of a crate's top-level modules use which.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree};

/// For each top-level module, the others that it uses.
pub type Graph = BTreeMap<String, BTreeSet<String>>;

const GLOB: &str = "*";

pub fn of_crate(root: &Path) -> Graph {
    let mut reader = Reader { folder: root.parent().unwrap().to_owned(), ..Reader::default() };
    reader.read_file(root);
    let used_by = |module: &String, names: &Names| {
        let homes = names.used.iter().flat_map(|name| reader.homes_of(name));
        homes.filter(|home| *home != module).cloned().collect()
    };
    reader.modules.iter().map(|(module, names)| (module.clone(), used_by(module, names))).collect()
}

#[derive(Default)]
struct Reader {
    /// The folder of the crate's root file.
    folder: PathBuf,
    /// The path of the module that is being read.
    current: Vec<String>,
    modules: BTreeMap<String, Names>,
    /// Each name that the root imports, or [`GLOB`], with the first segment of its path.
    root_imports: Vec<(String, String)>,
}

/// The names in a top-level module and all below it.
#[derive(Default)]
struct Names {
    defined: BTreeSet<String>,
    /// Those that it takes from the crate's root.
    used: BTreeSet<String>,
}

impl Reader {
    /// The top-level modules that a name in the crate's root stands for or comes from.
    fn homes_of(&self, name: &str) -> Vec<&String> {
        let is_home = |module: &String, names: &Names| {
            let imports = |name| self.root_imports.iter().any(|(it, from)| it == name && from == module);
            name == GLOB || name == module || imports(name) || (imports(GLOB) && names.defined.contains(name))
        };
        self.modules.iter().filter(|(module, names)| is_home(module, names)).map(|(module, _)| module).collect()
    }

    fn read_file(&mut self, file: &Path) {
        let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        self.visit_file(&syn::parse_file(&text).unwrap_or_else(|error| panic!("{}: {error}", file.display())));
    }

    fn names(&mut self) -> Option<&mut Names> {
        Some(self.modules.entry(self.current.first()?.clone()).or_default())
    }

    fn note_path(&mut self, path: &[String]) {
        let path = path.strip_prefix(&["self".to_owned()]).unwrap_or(path);
        let levels_up = path.iter().take_while(|segment| *segment == "super").count();
        let in_root = match path {
            [first, name, ..] if first == "crate" => Some(name),
            _ => path.get(levels_up).filter(|_| levels_up == self.current.len()),
        };
        if let (Some(name), Some(names)) = (in_root, self.names()) {
            names.used.insert(name.clone());
        }
    }

    fn note_import(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |segment: &dyn ToString| [prefix, &[segment.to_string()]].concat();
        let (path, name) = match tree {
            UseTree::Path(path) => return self.note_import(&with(&path.ident), &path.tree),
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.note_import(prefix, tree)),
            UseTree::Name(name) => (with(&name.ident), name.ident.to_string()),
            UseTree::Rename(rename) => (with(&rename.ident), rename.rename.to_string()),
            UseTree::Glob(_) => (with(&GLOB), GLOB.to_owned()),
        };
        self.note_path(&path);
        if self.current.is_empty() {
            let from = path.into_iter().find(|segment| segment != "self" && segment != "crate");
            self.root_imports.extend(from.map(|from| (name, from)));
        }
    }

    /// A macro's arguments have no grammar, so any names that `::` joins count as a path.
    fn note_tokens(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Vec::new(), 0);
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
                TokenTree::Ident(name) => path = vec![name.to_string()],
                TokenTree::Group(group) => self.note_tokens(group.stream()),
                _ => path.clear(),
            }
            colons = 0;
            self.note_path(&path);
        }
    }
}

impl Visit<'_> for Reader {
    fn visit_item(&mut self, item: &Item) {
        let (attributes, name) = match item {
            Item::Const(item) => (&item.attrs, Some(&item.ident)),
            Item::Enum(item) => (&item.attrs, Some(&item.ident)),
            Item::Fn(item) => (&item.attrs, Some(&item.sig.ident)),
            Item::Mod(item) => (&item.attrs, Some(&item.ident)),
            Item::Static(item) => (&item.attrs, Some(&item.ident)),
            Item::Struct(item) => (&item.attrs, Some(&item.ident)),
            Item::Trait(item) => (&item.attrs, Some(&item.ident)),
            Item::Type(item) => (&item.attrs, Some(&item.ident)),
            Item::Impl(item) => (&item.attrs, None),
            Item::Use(item) => (&item.attrs, None),
            _ => return visit::visit_item(self, item),
        };
        if attributes.iter().any(is_only_for_tests) {
            return;
        }
        if let Some(names) = self.names() {
            names.defined.extend(name.map(ToString::to_string));
        }
        visit::visit_item(self, item);
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        self.current.push(module.ident.to_string());
        self.names();
        if module.content.is_some() {
            visit::visit_item_mod(self, module);
        } else {
            let stem = self.folder.join(self.current.join("/"));
            let file = stem.with_extension("rs");
            self.read_file(&if file.exists() { file } else { stem.join("mod.rs") });
        }
        self.current.pop();
    }

    fn visit_item_use(&mut self, import: &syn::ItemUse) {
        self.note_import(&[], &import.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.note_path(&path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.note_tokens(call.tokens.clone());
        visit::visit_macro(self, call);
    }
}

fn is_only_for_tests(attribute: &Attribute) -> bool {
    let Some(list) = attribute.meta.require_list().ok().filter(|list| list.path.is_ident("cfg")) else { return false };
    let condition = list.tokens.to_string().replace(' ', "");
    condition == "test" || condition.starts_with("all(test,")
}
