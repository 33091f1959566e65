use testaudit_ir::PartsRead;

use super::*;

/// A snapshot in which every file has one version, and its nodes another.
struct World {
    bytes: u8,
    nodes: u8,
}

impl Answers for World {
    fn quick(&self, _: &Lookup) -> Digest {
        Digest::of(&[self.bytes])
    }

    fn exact(&self, lookup: &Lookup) -> Option<Digest> {
        matches!(lookup, Lookup::Nodes { .. }).then(|| Digest::of(&[self.nodes]))
    }
}

fn version(version: u8) -> World {
    World { bytes: version, nodes: version }
}

/// Stores the version of the world's bytes as the facts of `key`. Those of `nodes` read nodes, and others bytes.
fn store(pack: Vec<u8>, key: &str, world: &World) -> Vec<u8> {
    let file = key.to_owned();
    let lookup = if key == "nodes" { Lookup::Nodes { file, read: PartsRead::All } } else { Lookup::Content(file) };
    let entry = Entry { key: key.to_owned(), lookups: vec![Arc::new(lookup)], facts: vec![world.bytes].into() };
    Pack::decode(pack.into(), world).unwrap_or_default().encode_with(vec![entry], world).unwrap()
}

fn load(pack: &[u8], key: &str, world: &World) -> Option<u8> {
    Pack::decode(pack.to_vec().into(), world)?.get(key).map(|(facts, _)| facts[0])
}

#[test]
fn recent_versions_hold_side_by_side_and_older_ones_are_dropped() {
    let pack = (1..=5).fold(Vec::new(), |pack, number| store(pack, "a", &version(number)));
    let loaded: Vec<_> = (1..=6).map(|number| load(&pack, "a", &version(number))).collect();
    assert_eq!(loaded, [None, Some(2), Some(3), Some(4), Some(5), None]);
}

#[test]
fn the_facts_of_another_work_tree_outlast_many_edits_but_not_all() {
    let edit = |pack, number| store(pack, "edited", &version(number));
    let pack = (1..=MAX_AGE).fold(store(Vec::new(), "other", &version(0)), edit);
    assert_eq!(load(&pack, "other", &version(0)), Some(0));
    assert_eq!(load(&edit(pack, 99), "other", &version(0)), None);
}

#[test]
fn facts_that_read_nodes_hold_until_those_nodes_change() {
    let pack = ["nodes", "bytes"].iter().fold(Vec::new(), |pack, key| store(pack, key, &version(1)));
    let commented = World { bytes: 2, nodes: 1 };
    assert_eq!([load(&pack, "nodes", &commented), load(&pack, "bytes", &commented)], [Some(1), None]);
    assert_eq!(load(&pack, "nodes", &version(2)), None);
    // Once rewritten, the pack knows the new bytes, and does not ask for the nodes again.
    assert_eq!(load(&store(pack, "bytes", &commented), "nodes", &World { bytes: 2, nodes: 99 }), Some(1));
}

#[test]
fn a_truncated_pack_is_a_miss() {
    let pack = store(Vec::new(), "a", &version(1));
    assert!((0..pack.len()).all(|length| load(&pack[..length], "a", &version(1)).is_none()));
}
