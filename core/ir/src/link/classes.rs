//! Members and inheritance.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Definition, Link};
use crate::tree::{Kind, Node, Role};

/// A class's own members by name, in order of definition.
pub(super) type Members<'w> = FxHashMap<&'w str, Vec<Node<'w>>>;

impl<'w> Link<'w> {
    /// The class and its bases in the order that members are looked up, each once. A base is a
    /// `Class`, or external, or unknown.
    pub fn lineage(&self, class: Node<'w>) -> Rc<[Definition<'w>]> {
        if let Some(known) = self.lineages.borrow().get(&class.id()) {
            return Rc::clone(known);
        }
        // A cycle meets this entry and ends.
        self.lineages.borrow_mut().insert(class.id(), Rc::new([]));
        let of_base =
            |base: Definition<'w>| base.class().map_or_else(|| Rc::from([base.clone()]), |it| self.lineage(it));
        let inherited: Vec<_> = self.frontend().bases(self, class).into_iter().map(of_base).collect();
        let lineage: Rc<[_]> = [Definition::Node(class)].into_iter().chain(merged(&inherited)).collect();
        self.lineages.borrow_mut().insert(class.id(), Rc::clone(&lineage));
        lineage
    }

    /// The classes of [`Link::lineage`] that the repository defines.
    pub fn classes_of(&self, class: Node<'w>) -> Vec<Node<'w>> {
        self.lineage(class).iter().filter_map(Definition::class).collect()
    }

    /// The definitions of `name` in the class itself: functions, classes and the names of fields.
    pub fn own_members(&self, class: Node<'w>, name: &str) -> Vec<Node<'w>> {
        self.member_table(class).get(name).cloned().unwrap_or_default()
    }

    /// The last definition of `name` in the first class of the lineage that has one.
    pub fn class_member(&self, class: Node<'w>, name: &str) -> Option<Node<'w>> {
        let own = |class: Node<'w>| self.member_table(class).get(name)?.last().copied();
        own(class).or_else(|| self.lineage(class).iter().filter_map(Definition::class).find_map(own))
    }

    /// The class that a type names, through type arguments, pointers and aliases.
    pub fn type_definition(&self, mut node: Node<'w>) -> Definition<'w> {
        while let Some(inner) = match node.kind() {
            Kind::Index => node.child(Role::Object),
            Kind::Operator if node.all(Role::Operand).count() == 1 => node.child(Role::Operand),
            _ => None,
        } {
            node = inner;
        }
        self.follow(node)
    }

    fn member_table(&self, class: Node<'w>) -> Rc<Members<'w>> {
        if let Some(known) = self.members.borrow().get(&class.id()) {
            return Rc::clone(known);
        }
        let mut table = Members::default();
        for member in self.frontend().members(self, class) {
            let definition = match member.kind() {
                Kind::Function | Kind::Class => Some(member),
                Kind::Assign | Kind::Parameter => member.child(Role::Target).filter(|target| target.is(Kind::Name)),
                _ => None,
            };
            if let (Some(name), Some(definition)) = (member.name(), definition) {
                table.entry(name).or_default().push(definition);
            }
        }
        let table = Rc::new(table);
        self.members.borrow_mut().insert(class.id(), Rc::clone(&table));
        table
    }
}

/// The C3 merge: each list keeps its order, so a base that two parents share comes after both, and so does all that
/// follows it. Where the lists disagree, the first wins.
fn merged<T: Clone + PartialEq>(lists: &[Rc<[T]>]) -> Vec<T> {
    if let [only] = lists {
        return only.to_vec();
    }
    let (mut rests, mut all): (Vec<&[T]>, Vec<T>) = (lists.iter().map(|list| &list[..]).collect(), Vec::new());
    loop {
        for rest in &mut rests {
            *rest = &rest[rest.iter().take_while(|item| all.contains(item)).count()..];
        }
        rests.retain(|rest| !rest.is_empty());
        let mut heads = rests.iter().map(|rest| &rest[0]);
        let free = heads.clone().find(|head| rests.iter().all(|rest| !rest[1..].contains(head)));
        let Some(next) = free.or(heads.next()) else { return all };
        all.push(next.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_follows_a_shared_base_comes_after_both_parents() {
        let parents = [Rc::from(["Projects", "Client", "Searching"]), Rc::from(["Search", "Client"])];
        assert_eq!(merged(&parents), ["Projects", "Search", "Client", "Searching"]);
    }

    #[test]
    fn parents_that_disagree_still_list_each_base_once() {
        assert_eq!(merged(&[Rc::from(["A", "X", "Y"]), Rc::from(["B", "Y", "X"])]), ["A", "B", "X", "Y"]);
    }
}
