use super::Exemption;

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let exempt = |text: &str| {
        let exemptions = Exemption::read_all("", &text.replace("HPO", "happy-path-only"));
        exemptions.into_iter().map(|exemption| exemption.name).collect::<Vec<_>>().join(" ")
    };
    let got = cases.iter().map(|&(text, wanted)| (text, wanted, exempt(text)));
    let wrong: Vec<_> = got.filter(|(_, wanted, got)| wanted != got).collect();
    assert!(wrong.is_empty(), "as (text, wanted, got): {wrong:#?}");
}

#[test]
fn a_line_that_says_so_exempts() {
    check(&[
        ("- `a` is HPO: its callers do not validate.", "a"),
        ("`a`, `b` (a stub) and `c` are **Happy Path Only**", "a b c"),
        ("Happy Path Only, until the new storage lands: `A.send`.", "A.send"),
        ("`a` is a placeholder until the redesign: Happy path only.", "a"),
        ("`a` is a stop-gap and stays HPO.", "a"),
        ("`a` does not validate, so it is HPO.", "a"),
        ("`a` is deprecated. It is `HPO` with no error cases.", "a"),
        ("`a` was marked as HPO", "a"),
        ("HPO: `POST /a/{id}`, `b`", "POST /a/{id} b"),
        ("`a` (HPO)", "a"),
        ("`a` is HPO, as are `b` and `c`. `d` too.", "a b c d"),
        ("| Name | Rule | Why |\n|---|---|---|\n| `a` | HPO | `b` validates |", "a"),
        ("<details>\n`a` is HPO\n</details>", "a"),
        ("- Billing\n    - `a` is HPO", "a"),
    ]);
}

#[test]
fn a_denial_exempts_nothing() {
    let denials = [
        "`a` is not HPO",
        "`a` is **NOT** HPO",
        "`a` is no longer HPO",
        "`a` must never be HPO",
        "`a` isn't HPO",
        "`a` and `b` aren’t HPO",
        "Neither `a` nor `b` is HPO",
        "Not HPO: `a`, `b`",
        "`a` is non-HPO",
        "Do not treat `a` as HPO",
        "`a` is not, in any sense, HPO",
        "`a` is anything but HPO",
        "`a` was HPO",
        "`a` used to be HPO",
        "`a` is HPO no longer",
        "`a` is HPO (not any more)",
        "HPO does not apply to `a`",
        "Is `a` HPO?",
        "`a`: HPO: no",
        "Everything except `a` is HPO",
        "Everything but `a` is HPO",
        "All helpers, except `a`, are HPO",
        "All helpers are HPO other than `a`",
        "- `a` is HPO\n- Since May, `a` is no longer HPO",
    ];
    check(&denials.map(|text| (text, "")));
}

#[test]
fn each_clause_speaks_for_its_own_names() {
    check(&[
        ("`a` is HPO, but `b` is not", "a"),
        ("`a` is HPO, but not `b`", "a"),
        ("`a` is HPO and `b` is not HPO", "a"),
        ("`a` is not HPO; `b` is HPO", "b"),
        ("`a` is HPO; `b` needs every case", "a"),
        ("`a` is HPO because `b` validates", "a"),
        ("`a` is HPO (unlike `b`)", "a"),
        ("`a`, which calls `b`, is HPO", "a"),
        ("`a` needs every case. HPO: `b`", "b"),
        ("`a` needs every case. `b` is a stub, and so HPO", "b"),
        ("`a` is HPO\n`b` is strict", "a"),
    ]);
}

#[test]
fn what_a_reader_does_not_see_exempts_nothing() {
    check(&[
        ("<!-- `a` is HPO -->", ""),
        ("<!--\n\n- `a` is HPO\n\n-->\n- `b` is HPO", "b"),
        ("Old <!-- rules:\n\n- `a` is HPO\n\n--> `b` is HPO", "b"),
        ("`a` is HPO <!-- not `b` -->", "a"),
        ("Comments start with `<!--`.\n\n`a` is HPO", "a"),
        ("[//]: # (`a` is HPO)", ""),
        ("```md\n- `a` is HPO\n```\n`b` is HPO", "b"),
        ("Like this:\n\n    `a` is HPO", ""),
        ("- ~~`a` is HPO~~", ""),
        ("- ~~`a`~~ `b` is HPO", "b"),
        ("- <del>`a` is HPO</del>\n- `b` is HPO", "b"),
    ]);
}

#[test]
fn an_exemption_knows_its_line() {
    let exemptions = Exemption::read_all("", "# Rules\n<!-- one\ntwo -->\n\n- Text\n  `a` is happy-path-only\n");
    assert_eq!(exemptions.iter().map(|exemption| exemption.line).collect::<Vec<_>>(), [6]);
}
