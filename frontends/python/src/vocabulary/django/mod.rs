//! Django and Django REST framework: URL patterns, views, and the requests that tests send to them.
//!
//! An endpoint's nodes are the function that handles it, unless a library's class does, and then the view's class if it
//! has one. None of them is a call, which tells it from the routes of other frameworks.

mod generic;
pub(super) mod management;
mod requests;
mod urls;
mod views;

pub(super) use self::requests::{call, called, declared_form, member};
pub(super) use self::views::{declares, endpoints, enter};
