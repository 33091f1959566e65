//! The routes that `devise_for` draws. Only those of a controller that the application names are its own.

use testaudit_ir::{Flags, Kind, Node};

use super::{Reader, Route, Scope, Server, joined, option};
use crate::resolve::{class_named, members};
use crate::spelling::{camel_case, singular};
use crate::vocabulary::words;

/// Each route as (controller, action, verb, path, what its helper starts with).
const ROUTES: &[(&str, &str, &str, &str, &str)] = &[
    ("sessions", "new", "get", "sign_in", "new"),
    ("sessions", "create", "post", "sign_in", ""),
    ("sessions", "destroy", "delete", "sign_out", "destroy"),
    ("passwords", "new", "get", "password/new", "new"),
    ("passwords", "edit", "get", "password/edit", "edit"),
    ("passwords", "update", "patch", "password", ""),
    ("passwords", "update", "put", "password", ""),
    ("passwords", "create", "post", "password", ""),
    ("registrations", "cancel", "get", "cancel", "cancel"),
    ("registrations", "new", "get", "sign_up", "new"),
    ("registrations", "edit", "get", "edit", "edit"),
    ("registrations", "update", "patch", "", ""),
    ("registrations", "update", "put", "", ""),
    ("registrations", "destroy", "delete", "", ""),
    ("registrations", "create", "post", "", ""),
    ("confirmations", "new", "get", "confirmation/new", "new"),
    ("confirmations", "show", "get", "confirmation", ""),
    ("confirmations", "create", "post", "confirmation", ""),
    ("unlocks", "new", "get", "unlock/new", "new"),
    ("unlocks", "show", "get", "unlock", ""),
    ("unlocks", "create", "post", "unlock", ""),
];

impl<'w> Reader<'_, 'w> {
    pub(super) fn devise(&mut self, call: Node<'w>, name: &'w str, outer: &Scope) {
        let scope = Scope { module: String::new(), ..outer.nested(self.option_or(call, "path", name), "", "") };
        let user =
            joined(&outer.helper, &singular(option(call, "singular").or(option(call, "as")).unwrap_or(name)), "_");
        let lists = |keyword, part| call.keyword(keyword).map(|it| words(it).any(|own| own == part || own == "all"));
        let renamed = |word: &'w str| call.keyword("path_names").and_then(|names| option(names, word)).unwrap_or(word);
        for &(part, action, verb, path, start) in ROUTES {
            if lists("skip", part) == Some(true) || lists("only", part) == Some(false) {
                continue;
            }
            let own = controller(call, part);
            let path = path.split('/').map(renamed).collect::<Vec<_>>().join("/");
            self.routes.push(Route {
                helper: joined(start, &format!("{user}_{}", singular(part)), "_"),
                server: if own.is_some() { Server::Own } else { Server::Gem },
                ..scope.route(call, verb, &path, own.as_deref().unwrap_or_default(), action)
            });
        }
        self.omniauth_callbacks(call, &user, &scope);
    }

    /// Each provider has an action of its name.
    fn omniauth_callbacks(&mut self, call: Node<'w>, user: &str, scope: &Scope) -> Option<()> {
        let own = controller(call, "omniauth_callbacks")?;
        let class = class_named(self.link, call, &(camel_case(&own) + "Controller"))?;
        let is_action = |member: &Node<'w>| member.is(Kind::Function) && !member.has(Flags::INTERNAL);
        let actions = members(self.link, class).into_iter().filter(is_action).filter_map(Node::name);
        for provider in actions.filter(|action| !matches!(*action, "failure" | "passthru")) {
            let helper = |end: &str| format!("{user}_{provider}_omniauth_{end}");
            let start = scope.route(call, "", &format!("auth/{provider}"), "", "");
            let callback = scope.route(call, "", &format!("auth/{provider}/callback"), &own, provider);
            self.routes.push(Route { helper: helper("authorize"), server: Server::Gem, ..start });
            self.routes.push(Route { helper: helper("callback"), ..callback });
        }
        Some(())
    }
}

/// The application's own controller for a part of Devise.
fn controller(call: Node<'_>, part: &str) -> Option<String> {
    let named = call.keyword("controllers").and_then(|controllers| option(controllers, part)).map(str::to_owned);
    named.or_else(|| Some(format!("{}/{part}", option(call, "module").filter(|module| *module != "devise")?)))
}
