//! Numbers and strings that nodes compute.

use promptarium_media::metadata::{Seed, Status};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::fixtures::*;

fn cfg(class: &str, inputs: Value, slot: u32) -> Option<f64> {
    Graph::basic().with("math", class, inputs).wire("sampler", "cfg", "math", slot).resolve().cfg
}

fn expression(text: &str) -> Option<f64> {
    cfg("ComfyMathExpression", json!({"expression": text, "values.a": 7, "values.b": 2}), 0)
}

#[test]
fn expressions_follow_pythons_rules() {
    let cases = [
        ("a + b * 3", 13.0),
        ("(a - b - 1) / 8", 0.5),
        ("-a // b", -4.0),
        ("-a % 3", 2.0),
        ("-b ** 2", -4.0),
        ("b ** 3 ** b", 512.0),
        ("round(2.5) + max(a, b, 1) + int(a / b)", 12.0),
        ("a >= b", 1.0),
    ];
    for (text, expected) in cases {
        assert_eq!(expression(text), Some(expected), "{text}");
    }
}

#[test]
fn an_expression_whose_result_is_not_certain_gives_nothing() {
    for text in ["a / 0", "c", "randomint(1, 9)", "1 < a < 3", "a if b else 1", "2 ** 60 + 1", "(a", &"(".repeat(9999)]
    {
        assert_eq!(expression(text), None, "{text}");
    }
}

#[test]
fn each_pack_rounds_in_its_own_way() {
    let cases = [
        ("SimpleMath+", json!({"value": "a / 2", "a": 7}), 0, 4.0),
        ("MathExpression|pysssss", json!({"expression": "a / 2", "a": 7}), 0, 3.0),
        ("easy mathInt", json!({"a": 7, "b": 2, "operation": "divide"}), 0, 3.0),
        ("Number Operation", json!({"number_a": 7, "number_b": 2, "operation": "division"}), 1, 3.5),
        ("mxSlider", json!({"Xi": 3, "Xf": 3.5, "isfloatX": 1}), 0, 3.5),
        ("ComfyNumberConvert", json!({"value": "3.9"}), 1, 3.0),
    ];
    for (class, inputs, slot, expected) in cases {
        assert_eq!(cfg(class, inputs, slot), Some(expected), "{class}");
    }
}

#[test]
fn a_converted_seed_keeps_every_digit() {
    let graph = Graph::basic().with("seed", "ComfyNumberConvert", json!({"value": u64::MAX.to_string()}));
    assert_eq!(graph.wire("sampler", "seed", "seed", 1).resolve().seed, Some(Seed(u64::MAX)));
}

#[test]
fn logic_drives_a_switch() {
    let cases = [
        ("ComfyNotNode", json!({"value": false}), "yes"),
        ("ComfyAndNode", json!({"values.a": true, "values.b": 0}), "no"),
        ("ComfyOrNode", json!({"values.a": true, "values.b": 0}), "yes"),
        ("easy compare", json!({"a": 1, "b": 2, "comparison": "a == b"}), "no"),
    ];
    for (class, inputs, expected) in cases {
        let switch = json!({"switch": ["logic", 0], "on_true": "yes", "on_false": "no"});
        let generation = Graph::basic().with("logic", class, inputs).text_from("ComfySwitchNode", switch).resolve();
        assert_eq!(texts(&generation)[0], Some(expected), "{class}");
    }
}

fn regex(text: &str, pattern: &str, with: &str) -> (&'static str, Value) {
    ("RegexReplace", json!({"string": text, "regex_pattern": pattern, "replace": with, "case_insensitive": true}))
}

#[test]
fn strings_are_formatted_replaced_and_selected() {
    let cases = [
        (("StringFormat", json!({"f_string": "{{{a}}} x{b}", "values.a": "owl", "values.b": 2})), "{owl} x2"),
        (regex("Grey owl, grey fox", r"grey (\w+)", r"\1\n"), "owl\n, fox\n"),
        (("Text Find and Replace", json!({"text": "a1b22", "find": "[0-9]+", "replace": "-"})), "a-b-"),
        (
            ("CR Text Replace", json!({"text": "ab", "find1": "a", "replace1": "b", "find2": "bb", "replace2": "c"})),
            "c",
        ),
        (("StringConstantMultiline", json!({"string": "a\nb ", "strip_newlines": true})), "ab"),
        (("ImpactStringSelector", json!({"strings": "a\nb", "multiline": false, "select": 3})), "b"),
        (("JoinStringMulti", json!({"string_1": "", "string_2": "", "string_3": "c", "delimiter": "-"})), "-c"),
        (("Text Parse Tokens", json!({"text": "owl"})), "owl"),
        (("Text Multiline", json!({"text": "owl\n"})), "owl"),
        (("ttN concat", json!({"text1": "a", "text2": "b", "delimiter": "\\n"})), "a\nb"),
        (("ComfySoftSwitchNode", json!({"switch": true, "on_false": "owl"})), "owl"),
        (("SDXLPromptStyler", json!({"text_positive": "owl", "style": "base"})), "owl"),
        (
            (
                "StringFunction|pysssss",
                json!({"action": "replace", "tidy_tags": "yes", "text_a": "a 1\n b ", "text_b": "/1/"}),
            ),
            "a b",
        ),
    ];
    for ((class, inputs), expected) in cases {
        assert_eq!(texts(&Graph::basic().text_from(class, inputs).resolve())[0], Some(expected), "{class}");
    }
}

#[test]
fn a_string_that_the_run_may_have_made_otherwise_is_unresolved() {
    let cases = [
        ("StringFormat", json!({"f_string": "{a:>9}", "values.a": "owl"})),
        regex("owl", "(?<=o)w", ""),
        regex("café", r"\w+", "x"),
        regex("owl\n", "l$", ""),
        ("Text Parse Tokens", json!({"text": "a [bird]"})),
        ("Text Random Line", json!({"text": "owl\nfox", "seed": 1})),
        ("UnseenJoin", json!({"text1": "owl", "text2": "", "separator": ", "})),
        ("SDXLPromptStyler", json!({"text_positive": "owl", "style": "sai-anime"})),
    ];
    for (class, inputs) in cases {
        let status = Graph::basic().text_from(class, inputs.clone()).resolve().positive.status;
        assert_eq!(status, Status::Unresolved, "{inputs}");
    }
}

#[test]
fn a_pattern_with_very_many_matches_in_a_long_text_is_refused() {
    let (class, inputs) = regex(&"a".repeat(200_000), "b|a", "");
    assert_eq!(Graph::basic().text_from(class, inputs).resolve().warnings, ["the graph is too large to trace"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_quotient_and_its_remainder_make_up_the_whole(whole in -999..999, part in prop_oneof![-99..-1, 1..99]) {
        prop_assert_eq!(expression(&format!("{whole} // {part} * {part} + {whole} % {part}")), Some(f64::from(whole)));
    }

    #[test]
    fn any_expression_gives_a_finite_number_or_nothing(text in "[-+*/%()<=ab0-9.,é ]{0,12}") {
        prop_assert!(expression(&text).is_none_or(f64::is_finite));
    }
}
