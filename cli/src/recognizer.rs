//! Hands the engine the tables of scripts and of unread frameworks.

use testaudit_analysis::contracts::Mentions;
use testaudit_engine::host::{Collection, DeclaredName, LanguageFamily, Recognizer, RunnerSetting, UnreadFramework};
use testaudit_syntax::scripts;
use testaudit_unread::{Declaration, Framework, Home, Language, Words};

pub(crate) struct BuiltInRecognizer;

impl Recognizer for BuiltInRecognizer {
    fn folder_served_by<'f>(&self, file: &'f str) -> Option<&'f str> {
        scripts::folder_served_by(file)
    }

    fn family(&self, file: &str) -> Option<LanguageFamily> {
        let language = Language::of(file)?;
        Some(language.reaches.map_or(LanguageFamily::Foreign(language.name), LanguageFamily::Frontend))
    }

    fn is_sample(&self, file: &str) -> bool {
        testaudit_unread::is_sample(file)
    }

    fn frameworks(&self, file: &str, collection: Collection) -> Vec<UnreadFramework> {
        let is_at_home = |framework: &&Framework| match framework.home {
            Home::Either => true,
            Home::Apart | Home::Source(_) => collection == Collection::NotCollected,
            Home::Collected => collection != Collection::NotCollected,
            Home::Empty => collection == Collection::WithoutTests,
        };
        let unread = |framework: &'static Framework| UnreadFramework {
            name: framework.name,
            setting: match framework.home {
                Home::Source(switch) => Some(RunnerSetting { file: switch.file, key: switch.key }),
                _ => None,
            },
            first_test: Box::new(|text, read| framework.first_test(text, read)),
        };
        Framework::for_path(file).filter(is_at_home).map(unread).collect()
    }

    fn declarations(&self, file: &str, text: &str) -> Vec<DeclaredName> {
        let declared = |Declaration { name, extent }| DeclaredName { name: name.to_owned(), extent };
        testaudit_unread::declarations(file, text).into_iter().map(declared).collect()
    }

    fn scan<'t>(&self, code: &'t str, mentions: &mut Mentions) -> Vec<&'t str> {
        let words = Words::of(code);
        mentions.segments.extend(words.segments);
        mentions.quoted.extend(words.quoted);
        words.names.into_iter().collect()
    }

    fn imports<'t>(&self, text: &'t str) -> Vec<&'t str> {
        testaudit_unread::imports(text).collect()
    }

    fn without_plain_imports(&self, code: &str) -> String {
        testaudit_unread::without_plain_imports(code)
    }
}
