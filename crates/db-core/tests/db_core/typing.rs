//! Queries as people type and paste them.

use promptarium_db_core::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::fixture::*;
use crate::language::{ALL, BOTH, FOX, OWL, library};

/// Each image is named after its position in `prompts`.
async fn library_of(prompts: &[impl AsRef<str>]) -> TestLibrary {
    let readings: Vec<_> = prompts.iter().enumerate().map(|(n, text)| file(n.to_string(), text.as_ref())).collect();
    TestLibrary::with(&readings).await
}

#[tokio::test]
async fn syntax_is_read_as_keyboards_and_habits_produce_it() {
    let cases = [
        ("“at dusk”", FOX),
        ("„at dusk“", FOX),
        ("Model:SDXL", FOX),
        ("IS:Video", OWL),
        ("neg:“low quality”", FOX),
        ("cfg:4,5", FOX),
        ("date:2026/3/5", FOX),
        ("date:2026.03.06", OWL),
        ("model:sdxl/base", FOX),
        (r"model:flux\dev", OWL),
        (r"folder:pets\red", FOX),
        ("ＦＯＸ\u{3000}ｒｅｄ", FOX),
        ("\tfox\u{a0}red\r\n", FOX),
        ("fox\0", FOX),
        ("red\u{1b}fox\u{7f}", FOX),
        ("\u{feff}fox\u{200b}", FOX),
    ];
    library().await.assert_finds(&cases).await;
}

#[tokio::test]
async fn half_typed_syntax_is_text() {
    let cases = [
        ("\"at dus", BOTH),
        ("(fox", FOX),
        ("fox)", FOX),
        ("fox (", FOX),
        ("fox -", FOX),
        ("fox ()", FOX),
        ("(fox OR owl", BOTH),
        ("() OR fox", FOX),
        ("fox OR ()", FOX),
        ("\"", ALL),
        ("\"\"", ALL),
        ("model:", ""),
        ("steps:>", ""),
        ("fox:", FOX),
    ];
    library().await.assert_finds(&cases).await;
}

#[tokio::test]
async fn case_and_accents_are_ignored_however_they_are_encoded() {
    let library = library_of(&["Café Straße", "cafe\u{301} noir", "ΟΔΟΣ Łódź", "ＦＵＬＬ ﬁre", "don’t", "don't"]).await;
    let cases = [
        ("cafe", "0 1"),
        ("CAFE\u{301}", "0 1"),
        ("\"café\"", "0 1"),
        ("\"CAFE\u{301} N\"", "1"),
        ("strasse", "0"),
        ("οδός lodz", "2"),
        ("full fire", "3"),
        ("don't", "4 5"),
        ("\"don’t\"", "4 5"),
        ("\"don't\"", "4 5"),
    ];
    library.assert_finds(&cases).await;
}

#[tokio::test]
async fn unspaced_scripts_and_symbols_match_anywhere() {
    let library = library_of(&["夕暮れの赤い狐がいる", "붉은여우 4k高清", "a fox🦊 ❤️", "ｶﾞﾗｽ ^_^", "a\0b"]).await;
    let cases = [
        ("狐", "0"),
        ("赤い狐", "0"),
        ("狐赤", ""),
        ("か", ""),
        ("か\u{3099}", "0"),
        ("여우", "1"),
        ("4k高", "1"),
        ("ガラス", "3"),
        ("🦊", "2"),
        ("fox ❤", "2"),
        ("fox 🦉", ""),
        ("a -🦊", "4"),
        ("^_^", "3"),
        ("\0", "4"),
        ("\"a\0b\"", "4"),
    ];
    library.assert_finds(&cases).await;
}

#[tokio::test]
async fn a_pasted_prompt_finds_its_own_image() {
    let prompts = [
        "sci-fi city",
        "(red_hair:1.2), ((smile)), [hat|cap:0.5], {day|night}",
        "rating:safe, date:night, is:tall, steps:many, http://localhost/a?b",
        "<lora:ink:0.8> <lora:age:-1.5> (ugly:-1)",
        "100% wool",
        r"ganyu \(genshin impact\), (artist \(style\):1.1), :), >_<, -_-, :(",
        "portrait - oil on canvas -- 1890 --ar 2:3 --v 6",
        "a sign that says \"OPEN 24/7\", a 12\" record, “curly” quotes",
        "(art nouveau)-style poster",
        "a \"Blade Runner\"-inspired street",
        "a card (front)name:plate",
        "day -> night ->dawn",
        "- first line\n- second line\nBREAK\nthis OR that AND NOT those",
        r"C:\models\new *star* ^top",
        "少女，（微笑：1.2）、桜。",
    ];
    let library = library_of(&prompts).await;
    let names: Vec<String> = (0..prompts.len()).map(|n| n.to_string()).collect();
    library.assert_finds(&Vec::from_iter(prompts.into_iter().zip(names.iter().map(String::as_str)))).await;
}

#[tokio::test]
async fn the_largest_and_deepest_queries_run() {
    let library = library().await;
    let terms = |count, term: fn(usize) -> String, between| (0..count).map(term).collect::<Vec<_>>().join(between);
    let nested = |open: &str, depth| format!("{}fox{}", open.repeat(depth), ")".repeat(depth));
    let cases = [
        (terms(999, |n| format!("-w{n}"), " ") + " fox", FOX),
        (terms(999, |n| format!("{n}"), " OR ") + " OR fox", FOX),
        (terms(1000, |n| format!("w{n}"), " "), ""),
        (terms(1000, |n| format!("w{n}"), "_"), ""),
        (terms(1000, |n| format!("\"w{n}\""), " "), ""),
        (terms(850, |n| format!("lora:{n}"), " "), ""),
        (nested("(", 4000), FOX),
        (nested("-(", 8), FOX),
        (nested("x OR y -z -(", 40), ""),
        (nested("x OR y w -z -(", 8), ""),
        (nested("x OR y -z -(is:video ", 40), ""),
        (format!("\"{}\"", "ǩ".repeat(8190)), ""),
        (format!("neg:{}", "각ǩk\u{30c}".repeat(2047)), ""),
        (format!("name:{}", "/".repeat(8187)), ""),
    ];
    library.assert_finds(&Vec::from_iter(cases.iter().map(|(query, found)| (query.as_str(), *found)))).await;

    for query in ["x".repeat(8193), terms(1001, |n| format!("w{n}"), " ")] {
        assert!(matches!(library.count(&Search::new(query)).await, Err(Error::OverLimit { .. })));
    }
}

fn text_from(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    vec(select(pieces), 0..14).prop_map(|pieces| pieces.concat())
}

#[test]
fn any_text_is_a_valid_query() {
    const PIECES: &[&str] = &[
        " ",
        " ",
        "(",
        ")",
        "\"",
        "“",
        "-",
        " OR ",
        "fox",
        "*",
        "\\",
        "'",
        "\0",
        "狐",
        "🦊",
        "\u{301}",
        "neg:",
        "lora:",
        "tag:",
        "seed:",
        "cfg:",
        "date:",
        "is:missing",
        "..",
        ">",
        "=",
        "9999",
        "0000",
        "1e999",
        "18446744073709551615",
    ];
    let runtime = runtime();
    let library = runtime.block_on(library());
    proptest!(cases(1000), |(query in prop_oneof![4 => text_from(PIECES), 1 => "(?s).{0,40}"])| {
        runtime.block_on(library.find(&query));
    });
}

#[test]
fn any_prompt_without_a_negated_term_finds_itself_bare_or_quoted() {
    const PIECES: &[&str] = &[
        " ",
        " ",
        ", ",
        "(",
        ")",
        "\"",
        "”",
        "\\",
        "x-",
        ")-",
        " - ",
        " --",
        " OR ",
        ":1.2",
        "_",
        "fox",
        "É",
        "ß",
        "İ",
        "\u{301}",
        "™",
        "½",
        "狐",
        "ｶ",
        "ﾞ",
        "한",
        "ㅏ",
        "น้ำ",
        "कि",
        "🦊",
        "\n",
        "\0",
        "'",
    ];
    let runtime = runtime();
    proptest!(cases(6), |(prompts in vec(text_from(PIECES), 100))| {
        runtime.block_on(async {
            let library = library_of(&prompts).await;
            for (n, prompt) in prompts.iter().enumerate() {
                let unquoted = prompt.split(['"', '”']).next().unwrap();
                for query in [prompt.clone(), format!("\"{unquoted}\"")] {
                    let ids = library.matching_ids(&Search::new(&query), None).await.unwrap();
                    assert!(ids.contains(&ImageId(n as i64 + 1)), "{query:?} does not find {prompt:?}");
                }
            }
        });
    });
}
