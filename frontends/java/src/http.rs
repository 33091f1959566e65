//! HTTP status codes by the names that Spring and the servlet API give them.

/// Names in lower case without punctuation, so that `NOT_FOUND` and `isNotFound` share a row. A
/// class of codes stands for its first.
const STATUSES: &[(&str, u16)] = &[
    ("ok", 200),
    ("2xxsuccessful", 200),
    ("created", 201),
    ("accepted", 202),
    ("nocontent", 204),
    ("partialcontent", 206),
    ("3xxredirection", 300),
    ("movedpermanently", 301),
    ("found", 302),
    ("seeother", 303),
    ("notmodified", 304),
    ("temporaryredirect", 307),
    ("permanentredirect", 308),
    ("badrequest", 400),
    ("4xxclienterror", 400),
    ("unauthorized", 401),
    ("paymentrequired", 402),
    ("forbidden", 403),
    ("notfound", 404),
    ("methodnotallowed", 405),
    ("notacceptable", 406),
    ("requesttimeout", 408),
    ("conflict", 409),
    ("gone", 410),
    ("preconditionfailed", 412),
    ("payloadtoolarge", 413),
    ("contenttoolarge", 413),
    ("unsupportedmediatype", 415),
    ("expectationfailed", 417),
    ("unprocessableentity", 422),
    ("unprocessablecontent", 422),
    ("locked", 423),
    ("faileddependency", 424),
    ("preconditionrequired", 428),
    ("toomanyrequests", 429),
    ("internalservererror", 500),
    ("5xxservererror", 500),
    ("notimplemented", 501),
    ("badgateway", 502),
    ("serviceunavailable", 503),
    ("gatewaytimeout", 504),
];

pub(crate) const FIRST_ERROR: u16 = 400;

pub(crate) fn status(name: &str) -> Option<u16> {
    let plain = name.strip_prefix("is").unwrap_or(name).replace('_', "").to_ascii_lowercase();
    STATUSES.iter().find(|(known, _)| *known == plain).map(|(_, code)| *code)
}
