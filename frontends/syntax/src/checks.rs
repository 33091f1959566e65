//! The words for checking, printing and routing that the libraries of many languages share.

use testaudit_analysis::language::WordList;

/// The names of functions and methods that may fail a test on purpose. A `*` stands for any text.
pub const NAMES: &str = "{assert,Assert,expect,Expect,verify,Verify,check,Check,must,Must,should,require,Require}* \
    _assert* _check* _verify* fail Fail* wait* Wait* await*";

/// Functions and methods that only print or log, by their last name.
pub const PRINTERS: WordList = WordList("debug error exception info log p pp print* puts trace warn warning");

/// The methods by which the common web libraries give a path a handler.
pub const ROUTE_MAKERS: WordList = WordList("all any delete get handlefunc patch post put route");

/// The functions and methods by which they give an app an address.
pub const LISTENERS: WordList =
    WordList("listen make_server serve Serve ListenAndServe* NewServer NewTLSServer NewUnstartedServer");
