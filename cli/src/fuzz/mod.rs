//! A mutating fuzzer for everything that reads untrusted bytes, seeded from the cases.
//!
//! Each target runs a fixed few rounds. With `TESTAUDIT_FUZZ_SECONDS` it runs that long instead, and
//! `TESTAUDIT_FUZZ_SEED` names the first round. A round's number decides its whole input.

mod limits;
mod mutate;

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use fastrand::Rng;
use testaudit_analysis::facts::{self, TestFileFacts};
use testaudit_analysis::index::{self, FactIndex};
use testaudit_engine::cache::{Answers, Entry, Pack};
use testaudit_ir::hash::Digest;
use testaudit_ir::limits::{Limits, STACK_BYTES};
use testaudit_ir::link::{Frontend, InMemory, Lookup, Workspace};
use testaudit_plugin::Plugin;
use testaudit_rules as rules;
use testaudit_rules::verdicts::Verdicts;
use testaudit_rules::{coverage, judge};

use self::mutate::mutate;
use crate::snapshot::decode;
use crate::{baseline, settings};

const ROUNDS: u64 = 150;

/// Named inputs, such as the files of one case.
type Sample = Vec<(String, Vec<u8>)>;

/// Feeds `read` samples with one part mutated, and fails with the first input for each distinct panic.
fn fuzz(target: &str, samples: &[Sample], read: impl Fn(&Sample) + Sync) {
    let (seconds, first) = (setting("TESTAUDIT_FUZZ_SECONDS"), setting("TESTAUDIT_FUZZ_SEED").unwrap_or(0));
    let (start, mut slowest, mut crashes) = (Instant::now(), (Duration::ZERO, 0), BTreeMap::new());
    let goes_on = |round: &u64| seconds.map_or(round - first < ROUNDS, |most| start.elapsed().as_secs() < most);
    let one_round = |&round: &u64| {
        let random = &mut Rng::with_seed(round);
        let [sample, donor] = [(); 2].map(|()| &samples[random.usize(..samples.len())]);
        let (mut sample, donor) = (sample.clone(), &donor[random.usize(..donor.len())].1);
        let part = random.usize(..sample.len());
        sample[part].1 = mutate(random, &sample[part].1, donor);
        let began = Instant::now();
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| read(&sample))) {
            let kind = crate::watchdog::message(&*payload).chars().filter(|one| !one.is_numeric()).take(40);
            crashes.entry(kind.collect::<String>()).or_insert_with(|| format!("round {round}\n{}", txtar(&sample)));
        }
        slowest = slowest.max((began.elapsed(), round));
    };
    let all_rounds = || (first..).take_while(goes_on).inspect(one_round).count();
    let deep = thread::Builder::new().stack_size(STACK_BYTES);
    let rounds = thread::scope(|scope| deep.spawn_scoped(scope, all_rounds).unwrap().join().unwrap());
    println!("{target}: {rounds} rounds; the slowest, round {}, took {:?}", slowest.1, slowest.0);
    assert!(crashes.is_empty(), "{}", crashes.into_values().collect::<String>());
}

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|value| value.parse().unwrap())
}

fn txtar(sample: &Sample) -> String {
    sample.iter().map(|(name, bytes)| format!("-- {name} --\n{}\n", String::from_utf8_lossy(bytes))).collect()
}

fn sample(parts: &[(&str, &[u8])]) -> Sample {
    parts.iter().map(|(name, bytes)| ((*name).to_owned(), bytes.to_vec())).collect()
}

/// Lowers, links and judges a project with every rule on. Nothing catches a panic on the way.
fn audit(frontend: &dyn Frontend, files: &[(String, Vec<u8>)]) -> Vec<TestFileFacts> {
    audit_within(Limits::default(), frontend, files).0
}

fn audit_within(
    limits: Limits,
    frontend: &dyn Frontend,
    files: &[(String, Vec<u8>)],
) -> (Vec<TestFileFacts>, Verdicts) {
    let texts: BTreeMap<&str, _> =
        files.iter().map(|(name, bytes)| (&**name, decode(bytes).unwrap_or_default())).collect();
    let source = InMemory::new(texts.iter().map(|(name, text)| (*name, &**text)));
    let workspace = Workspace::new(&source, frontend).with_limits(limits);
    frontend.read_manifest(&workspace.link(), "");
    let is_test = |file: &&&str| frontend.language(file).is_some() && frontend.is_test_file(&workspace.link(), file);
    let tests: Vec<_> = texts.keys().filter(is_test).map(|file| facts::of_test_file(&workspace, file, None)).collect();
    let (mut sources, indexes) = (Vec::new(), Vec::from_iter(tests.iter().map(rules::index_test_file)));
    let reached = |sources: &[_]| Vec::from_iter(sources.iter().map(FactIndex::of_source_file));
    while let wanted @ [_, ..] = &index::wanted_sources(&indexes, &reached(&sources))[..] {
        sources.extend(wanted.iter().map(|file| facts::of_source_file(&workspace, file)));
    }
    sources.sort_by(|left, right| left.about.file.cmp(&right.about.file));
    let options = judge::Options {
        only: None,
        is_enabled: &|_| true,
        is_integration: &|_, _| false,
        is_changed: &|_| false,
        coverage: coverage::Settings::default(),
    };
    let verdicts = judge::judge(&tests, &sources, &options);
    (tests, verdicts)
}

fn cases(folder: &str) -> Vec<Sample> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/cases").join(folder);
    let paths = ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    let paths = paths.map(|entry| entry.unwrap().into_path()).filter(|path| path.extension() == Some("txtar".as_ref()));
    let files = |text: String| -> Sample {
        let files = text.split("\n-- ").skip(1).filter_map(|file| file.split_once(" --\n"));
        files.map(|(name, text)| (name.to_owned(), format!("{text}\n").into_bytes())).collect()
    };
    paths.map(|path| files(fs::read_to_string(path).unwrap())).filter(|files| !files.is_empty()).collect()
}

fn fuzz_frontend(folder: &str, frontend: &dyn Frontend) {
    fuzz(frontend.name(), &cases(folder), |files| drop(audit(frontend, files)));
}

#[test]
#[cfg(feature = "javascript")]
fn javascript() {
    fuzz_frontend("js", &testaudit_javascript::JavaScript);
}

#[test]
#[cfg(feature = "python")]
fn python() {
    fuzz_frontend("python", &testaudit_python::Python);
}

#[test]
#[cfg(feature = "go")]
fn go() {
    fuzz_frontend("go", &testaudit_go::Go);
}

#[test]
#[cfg(feature = "java")]
fn java() {
    fuzz_frontend("java", &testaudit_java::Java);
}

#[test]
#[cfg(feature = "ruby")]
fn ruby() {
    fuzz_frontend("ruby", &testaudit_ruby::Ruby);
}

#[test]
fn baselines() {
    let seed = br#"{"version": 1, "findings": [{"file": "a", "rule": "b", "fingerprint": "0c", "parts": ["1d"]}]}"#;
    assert!(baseline::parse(seed).is_ok());
    fuzz("baselines", &[sample(&[("baseline.json", seed)])], |parts| drop(baseline::parse(&parts[0].1)));
}

#[test]
fn settings() {
    let read = |bytes: &[u8]| {
        let settings = settings::parse("settings", &decode(bytes).ok()?, &Default::default()).ok()?;
        let file = "services/billing/e2e/a.generated.ts";
        let severities: Vec<_> = rules::all().map(|rule| settings.severity(rule, file, rule.default)).collect();
        Some((
            severities,
            settings.audits_test_file(file),
            settings.reincludes("out"),
            settings.is_integration(file, None),
        ))
    };
    let manual = include_str!("../../../docs/settings.md");
    let seed = manual.split("```").find_map(|block| block.strip_prefix("toml")).unwrap().as_bytes();
    assert!(read(seed).is_some(), "the manual's example must be valid");
    fuzz("settings", &[sample(&[("testaudit.toml", seed)])], |parts| drop(read(&parts[0].1)));
}

/// Past the checksum, which would stop every one of these inputs.
#[test]
#[cfg(feature = "python")]
fn caches() {
    struct Unchanging;
    impl Answers for Unchanging {
        fn quick(&self, _: &Lookup) -> Digest {
            Digest::default()
        }

        fn exact(&self, _: &Lookup) -> Option<Digest> {
            Some(Digest::default())
        }
    }
    let pack = |files: &Sample| {
        let entry = |facts: TestFileFacts| {
            let lookups = facts.about.lookups.iter().cloned().map(Arc::new).collect();
            let encoded = postcard::to_stdvec(&(rules::index_test_file(&facts), facts)).unwrap();
            Entry { key: "key".to_owned(), lookups, facts: encoded.into() }
        };
        let entries = audit(&testaudit_python::Python, files).into_iter().map(entry).collect();
        sample(&[("pack", &Pack::default().encode_with(entries, &Unchanging).unwrap())])
    };
    let read = |parts: &Sample| {
        let pack = Pack::decode(parts[0].1.clone().into(), &Unchanging)?;
        pack.encode_with(Vec::new(), &Unchanging);
        postcard::from_bytes::<(FactIndex, TestFileFacts)>(&pack.get("key")?.0).ok()
    };
    let samples: Vec<Sample> = cases("python").iter().step_by(10).map(pack).collect();
    assert!(samples.iter().any(|sample| read(sample).is_some()));
    fuzz("caches", &samples, |parts| drop(read(parts)));
}

#[test]
fn plugins() {
    let description = br#"{"protocol":1,"language":"toy","files":["**/*.toy"],"test_files":["**/*.toy"]}"#;
    let answer = br#"{"nodes":[{"kind":"module","start":0,"end":13},
        {"kind":"function","role":"statement","parent":0,"start":0,"end":13},
        {"kind":"call","role":"body","parent":1,"start":7,"end":13},
        {"kind":"name","role":"callee","parent":2,"text":"ping","start":7,"end":11},
        {"kind":"integer","role":"argument","parent":2,"text":"1","start":12,"end":13}],
        "tests":[{"node":1,"function":1,"title":"first"}]}"#;
    let read = |parts: &Sample| {
        let [description, answer] = [0, 1].map(|part| String::from_utf8_lossy(&parts[part].1).into_owned());
        let reply = move |request: &str| Ok(if request.contains("describe") { &description } else { &answer }.clone());
        audit(&Plugin::new("toy", Box::new(reply), &[]), &parts[2..])
    };
    let seed = sample(&[("description", description), ("answer", answer), ("a.toy", b"first: ping 1\n")]);
    assert_eq!(read(&seed)[0].runs.len(), 1);
    fuzz("plugins", &[seed], |parts| drop(read(parts)));
}
