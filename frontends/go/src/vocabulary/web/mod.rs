//! Routes, handlers and requests: net/http, gin, chi, gorilla/mux, echo, fiber and httprouter.

mod binding;
mod clients;
pub(super) mod contexts;
pub(super) mod handlers;
mod registrations;
pub(super) mod requests;
pub(super) mod routes;
pub(super) mod serving;
mod unread;
pub(super) mod wiring;

use testaudit_ir::link::Link;
use testaudit_ir::{Node, Role};

const STANDARD: &str = "net/http";
const GIN: &str = "github.com/gin-gonic/gin";
const CHI: &str = "github.com/go-chi/chi";
const GORILLA: &str = "github.com/gorilla/mux";
const ECHO: &str = "github.com/labstack/echo";
pub(super) const FIBER: &str = "github.com/gofiber/fiber";
const HTTPROUTER: &str = "github.com/julienschmidt/httprouter";

const REQUEST: &str = "net/http.Request";
const WRITER: &str = "net/http.ResponseWriter";
const GIN_CONTEXT: &str = "github.com/gin-gonic/gin.Context";
const ECHO_CONTEXT: &str = "github.com/labstack/echo.Context";
const FIBER_CONTEXT: &str = "github.com/gofiber/fiber.Ctx";
const HTTPROUTER_PARAMS: &str = "github.com/julienschmidt/httprouter.Params";

/// Each library's types of routers, and the functions that make one.
const ROUTERS: &[(&str, &[&str])] = &[
    (STANDARD, &["ServeMux", "NewServeMux", "DefaultServeMux"]),
    (GIN, &["Engine", "RouterGroup", "IRouter", "IRoutes", "New", "Default"]),
    (CHI, &["Router", "Mux", "NewRouter", "NewMux"]),
    (GORILLA, &["Router", "NewRouter"]),
    (ECHO, &["Echo", "Group", "New"]),
    (FIBER, &["App", "Router", "Group", "New"]),
    (HTTPROUTER, &["Router", "New"]),
];

const METHODS: &[&str] = &["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/// The library whose router has this type, or comes from the call that this path starts with.
fn router_library(path: &str) -> Option<&'static str> {
    let (package, name) = path.split("()").next()?.rsplit_once('.')?;
    ROUTERS.iter().find(|(library, names)| *library == package && names.contains(&name)).map(|(library, _)| *library)
}

fn is_in_a_router_library(path: &str) -> bool {
    ROUTERS.iter().any(|(library, _)| path.starts_with(library))
}

/// The method that a router's function of this name registers. It is empty for any.
fn method_registered_by(name: &str) -> Option<&'static str> {
    let any = matches!(name, "Any" | "All").then_some("");
    METHODS.iter().copied().find(|method| method.eq_ignore_ascii_case(name)).or(any)
}

/// The method and the path in a pattern of net/http, which may also name a host.
fn split_pattern(pattern: &str) -> Option<(&str, &str)> {
    let (method, path) = pattern.split_once(' ').unwrap_or(("", pattern));
    Some((method, &path[path.find('/')?..]))
}

/// Whether a function has the signature of a handler. One that returns more than an error is a helper of handlers.
pub(super) fn is_handler<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    let results: Vec<_> = function.all(Role::Type).map(Node::text).collect();
    if !matches!(results[..], [] | ["error"]) || function.all(Role::Parameter).count() > 3 {
        return false;
    }
    let types: Vec<_> = function.all(Role::Parameter).map(|it| library_type(link, it.child(Role::Type))).collect();
    match types.iter().map(|path| path.as_deref().unwrap_or_default()).collect::<Vec<_>>()[..] {
        [WRITER, REQUEST] | [WRITER, REQUEST, HTTPROUTER_PARAMS] | [GIN_CONTEXT] => true,
        [ECHO_CONTEXT | FIBER_CONTEXT] => !results.is_empty(),
        _ => false,
    }
}

fn library_type<'w>(link: &Link<'w>, written: Option<Node<'w>>) -> Option<String> {
    link.type_definition(written?).external_path().map(str::to_owned)
}
