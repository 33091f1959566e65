//! Which files Maven and Gradle run, and which projects depend on which.

use testaudit_ir::link::{Frontend, InMemory, Workspace};
use testaudit_java::Java;

const FILES: [&str; 8] = [
    "src/it/java/a/Smoke.java",
    "src/main/java/a/LoadTest.java",
    "src/test/java/a/CartIT.java",
    "src/test/java/a/CartSpec.java",
    "src/test/java/a/CartTest.java",
    "src/test/java/a/SlowTest.java",
    "src/test/java/a/package-info.java",
    "src/test/resources/a/SampleTest.java",
];

fn loaded(manifest: &str, text: &str) -> Vec<&'static str> {
    let source = InMemory::new(FILES.iter().map(|file| (*file, "")).chain([(manifest, text)]));
    let workspace = Workspace::new(&source, &Java);
    let link = workspace.link();
    FILES.into_iter().filter(|file| Java.is_test_file(&link, file)).map(testaudit_ir::path::stem).collect()
}

fn surefire(configuration: &str) -> String {
    format!(
        "<project><build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>{configuration}</plugin>\
         </plugins></build></project>"
    )
}

#[test]
fn gradle_scans_every_test_source() {
    assert_eq!(loaded("build.gradle", ""), ["Smoke", "CartIT", "CartSpec", "CartTest", "SlowTest"]);
}

#[test]
fn maven_goes_by_name() {
    assert_eq!(loaded("pom.xml", "<project/>"), ["CartIT", "CartTest", "SlowTest"]);
    let includes = "<configuration><includes><include>**/*Spec.java</include></includes></configuration>";
    assert_eq!(loaded("pom.xml", &surefire(includes)), ["CartIT", "CartSpec"]);
    let execution = format!("<executions><execution>{includes}</execution></executions>");
    assert_eq!(loaded("pom.xml", &surefire(&execution)), ["CartIT", "CartSpec", "CartTest", "SlowTest"]);
    let excludes = "<configuration><excludes><exclude>a.Slow*</exclude></excludes></configuration>";
    assert_eq!(loaded("pom.xml", &surefire(excludes)), ["CartIT", "CartTest"]);
}

#[test]
fn a_broken_pom_leaves_the_defaults() {
    assert_eq!(loaded("pom.xml", "<project><build>"), ["CartIT", "CartTest", "SlowTest"]);
}

#[test]
fn modules_name_the_modules_that_they_use() {
    let source = InMemory::new([
        ("core/pom.xml", "<project><artifactId>shop-core</artifactId></project>"),
        (
            "web/pom.xml",
            "<project><dependencies><dependency><artifactId>shop-core</artifactId></dependency></dependencies></project>",
        ),
        ("libs/fare-rules/build.gradle", ""),
        ("app/build.gradle", "dependencies { implementation project(':libs:fare-rules') }"),
        ("cli/build.gradle.kts", "dependencies { implementation(projects.libs.fareRules) }"),
    ]);
    let workspace = Workspace::new(&source, &Java);
    let manifest = |project| Java.read_manifest(&workspace.link(), project);
    for (user, used) in [("web", "core"), ("app", "libs/fare-rules"), ("cli", "libs/fare-rules")] {
        assert_eq!(manifest(user).dependencies, manifest(used).names);
        assert_eq!(manifest(used).names.len(), 1);
    }
}
