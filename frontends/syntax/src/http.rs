//! What the web frameworks of every language share: the names of statuses, and the paths of routes.

use testaudit_analysis::language::PathVariable;

use crate::tables;

pub const FIRST_ERROR: u16 = 400;

/// In lower case without punctuation, so that `NOT_FOUND`, `NotFound` and `not_found` share a row. Where the
/// standard renamed a status, libraries use both names.
#[rustfmt::skip]
const STATUSES: &[(&str, u16)] = &[
    ("continue", 100), ("switchingprotocols", 101), ("processing", 102), ("earlyhints", 103),
    ("ok", 200), ("created", 201), ("accepted", 202), ("nonauthoritativeinfo", 203),
    ("nonauthoritativeinformation", 203), ("nocontent", 204), ("resetcontent", 205), ("partialcontent", 206),
    ("multistatus", 207), ("alreadyreported", 208), ("imused", 226),
    ("multiplechoices", 300), ("movedpermanently", 301), ("found", 302), ("movedtemporarily", 302), ("seeother", 303),
    ("notmodified", 304), ("useproxy", 305), ("temporaryredirect", 307), ("permanentredirect", 308),
    ("badrequest", 400), ("unauthorized", 401), ("paymentrequired", 402), ("forbidden", 403), ("notfound", 404),
    ("methodnotallowed", 405), ("notacceptable", 406), ("proxyauthrequired", 407), ("proxyauthenticationrequired", 407),
    ("requesttimeout", 408), ("conflict", 409), ("gone", 410), ("lengthrequired", 411), ("preconditionfailed", 412),
    ("contenttoolarge", 413), ("payloadtoolarge", 413), ("requestentitytoolarge", 413), ("uritoolong", 414),
    ("requesturitoolong", 414), ("unsupportedmediatype", 415), ("rangenotsatisfiable", 416),
    ("requestedrangenotsatisfiable", 416), ("expectationfailed", 417), ("teapot", 418), ("imateapot", 418),
    ("iamateapot", 418), ("misdirectedrequest", 421), ("unprocessablecontent", 422), ("unprocessableentity", 422),
    ("locked", 423), ("faileddependency", 424), ("tooearly", 425), ("upgraderequired", 426),
    ("preconditionrequired", 428), ("toomanyrequests", 429), ("requestheaderfieldstoolarge", 431),
    ("unavailableforlegalreasons", 451),
    ("internalservererror", 500), ("notimplemented", 501), ("badgateway", 502), ("serviceunavailable", 503),
    ("gatewaytimeout", 504), ("httpversionnotsupported", 505), ("variantalsonegotiates", 506),
    ("insufficientstorage", 507), ("loopdetected", 508), ("notextended", 510), ("networkauthenticationrequired", 511),
];

/// The code of a status by its standard name, in any case and with or without underscores.
pub fn status(name: &str) -> Option<u16> {
    tables::find(STATUSES, &name.replace('_', "").to_ascii_lowercase())
}

/// The path of a route under its prefixes, in a framework to which a doubled or final slash means nothing.
pub fn route_path(parts: &[&str]) -> String {
    let segments: Vec<&str> =
        parts.iter().flat_map(|part| part.split('/')).filter(|segment| !segment.is_empty()).collect();
    format!("/{}", segments.join("/"))
}

/// Reads `:id`, `{id}`, `<int:id>` and `*rest`, which frameworks borrow from each other.
pub fn path_variable(segment: &str) -> Option<PathVariable<'_>> {
    let inner = match segment.chars().next()? {
        ':' | '*' => &segment[1..],
        '{' => segment[1..].split([':', '}']).next()?,
        '<' => segment[1..].split('>').next()?.rsplit(':').next()?,
        _ => return None,
    };
    Some(PathVariable {
        name: inner.trim_start_matches('*').split(['?', '(', ')', '.', '{', '<']).next()?,
        takes_the_rest: segment.starts_with('*')
            || segment.ends_with("...}")
            || segment.starts_with("<path:")
            || segment.ends_with(":path}"),
        is_optional: segment.ends_with('?'),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_spells_a_status_its_own_way() {
        assert_eq!(["NOT_FOUND", "NotFound", "not_found", "lost"].map(status), [Some(404), Some(404), Some(404), None]);
    }
}
