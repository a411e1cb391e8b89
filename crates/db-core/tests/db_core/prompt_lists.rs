//! Reading lists of prompts as people save them, and the CSV of a search.

use promptarium_db_core::portable::{Format, Portable, Reading};
use promptarium_db_core::*;
use proptest::prelude::*;

use crate::fixture::*;

fn read(name: &str, text: impl AsRef<[u8]>) -> Result<Portable> {
    Portable::read(text.as_ref(), Reading { name, paragraphs: false })
}

/// Each prompt as `title=positive|negative`.
fn lines(list: &Portable) -> Vec<String> {
    let line = |prompt: &portable::PortablePrompt| {
        let title = prompt.details.title.iter().map(|title| format!("{title}="));
        let negatives = prompt.variants.iter().map(|variant| format!("|{}", variant.negative));
        title.chain([prompt.text.clone()]).chain(negatives).collect()
    };
    list.prompts.iter().map(line).collect()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = "title,prompt,negative,rating,tags\nFox,\"a fox, red\",blurry,4,\"a, b\"\nOwl,\"an owl\nat dusk\",,,\n";
    let records =
        |list: Portable| Vec::from_iter(list.prompts.into_iter().map(|it| (it.text, it.details, it.variants)));
    let expected = read("list.csv", clean).unwrap();
    assert_eq!(lines(&expected), ["Fox=a fox, red|blurry", "Owl=an owl\nat dusk"]);
    assert_eq!((expected.prompts[0].details.rating, &*expected.prompts[0].details.tags.join("/")), (Some(4), "a/b"));

    let utf16 = Vec::from_iter(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes));
    let saved = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("My prompts\n\n{}\n,,,,\n", clean.replace(",4,", ",4.0,")),
        clean
            .replace("title,prompt,negative,rating", " Name ,POSITIVE,Negative Prompt,Rating (1-5)")
            .replace(",4,", ",★★★★☆,"),
        clean.replace("Fox,", "Fox, "),
        "sep=;\ntitle;prompt;negative;rating;tags\nFox;a fox, red;blurry;4,0;a, b\nOwl;\"an owl\nat dusk\";;;\n".into(),
        "title\tprompt\tnegative\trating\ttags\nFox\ta fox, red\tblurry\t4\ta;b\nOwl\t\"an owl\nat dusk\"".into(),
    ];
    for bytes in saved.map(String::into_bytes).into_iter().chain([utf16]) {
        let list = read("List.CSV", &bytes).unwrap();
        assert_eq!(records(list), records(expected.clone()), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_single_column_keeps_its_commas_and_quotes() {
    let list = read("list.csv", "Prompts\nprompt\na fox, red\n\"Starry Night\" in oils\n").unwrap();
    assert_eq!(lines(&list), ["a fox, red", "\"Starry Night\" in oils"]);
}

#[test]
fn two_columns_of_notes_are_both_kept() {
    let list = read("list.csv", "prompt,notes,comment\na fox,sly,checked\n").unwrap();
    assert_eq!(list.prompts[0].details.notes.as_deref(), Some("sly\n\nchecked"));
}

#[test]
fn an_empty_list_says_so() {
    assert_eq!(read("list.csv", "prompt,rating\n").unwrap().notices, ["The file holds no prompt."]);
}

#[test]
fn styles_keep_their_placeholder_and_lose_only_their_separators() {
    let styles =
        "name,prompt,negative_prompt\nNone,,\n---- Photo ----,,\nFilm,\"{prompt}, 35mm\",cartoon\nClean,,watermark\n";
    let list = read("styles.csv", styles).unwrap();
    assert_eq!(list.format, Format::Styles);
    assert_eq!(lines(&list), ["Film={prompt}, 35mm|cartoon", "{prompt}|watermark"]);
    assert_eq!(list.prompts[1].variants[0].details.title.as_deref(), Some("Clean"));
    assert_eq!(Vec::from_iter(list.skipped.iter().map(|row| &*row.place)), ["line 2", "line 3"]);
}

#[test]
fn text_has_a_prompt_on_each_line_unless_it_says_otherwise() {
    let text = "# Animals\n{red|blue} fox\nan owl\nNegative prompt: blurry\n\n\
        a heron,\nin fog\nNegative prompt: text,\nlogo\nSteps: 20, Sampler: Euler\n\n\
        --prompt \"a gull\" --negative_prompt \"dull\" --steps 4\r\n";
    let list = read("list.txt", text).unwrap();
    assert_eq!(lines(&list), ["{red|blue} fox", "an owl|blurry", "a heron,\nin fog|text,\nlogo", "a gull|dull"]);
    assert_eq!((list.skipped.len(), list.notices.len()), (1, 1));

    let paragraphs = Portable::read(b"a fox,\nred\n\n\nan owl\n", Reading { name: "", paragraphs: true }).unwrap();
    assert_eq!(lines(&paragraphs), ["a fox,\nred", "an owl"]);
}

#[test]
fn each_export_of_the_python_prompt_manager_is_read() {
    let library = r#"{"schema_version": 1, "kind": "prompt-manager-library", "positives": [
        {"positive_text": "a fox", "title": "Fox", "category": "", "tags": ["prepend:red,\nsly"], "rating": 4, "notes": null,
         "variants": [{"negative_text": "", "title": "Bare", "archived": true}, {"negative_text": "blurry"}]}]}"#;
    let list = read("library.json", library).unwrap();
    assert_eq!((list.format, lines(&list)), (Format::PromptManager, vec!["Fox=a fox||blurry".into()]));
    assert_eq!(list.prompts[0].details.tags, ["prepend:red, sly"]);
    assert!(list.prompts[0].variants[0].details.archived);

    let pairs = r#"{"schema_version": 1, "pairs": [{"positive_text": "a fox", "negative_text": "dull", "rating": 2}]}"#;
    let prompt = read("pairs.json", pairs).unwrap().prompts.remove(0);
    assert_eq!((prompt.details.rating, prompt.variants[0].details.rating), (None, Some(2)));

    let old = r#"{"export_date": "2026-03-01", "total_prompts": 1, "prompts": [
        {"id": 7, "text": "a fox", "created_at": "1970-01-01 00:00:01", "comment": "x", "images": [{"id": 1}]}]}"#;
    let prompt = read("old.json", old).unwrap().prompts.remove(0);
    assert_eq!((prompt.details.created_at, prompt.details.notes, prompt.variants.len()), (Some(1000), None, 0));
}

#[test]
fn a_list_that_is_in_doubt_is_refused_with_the_cause() {
    let cases: [(&str, &[u8], &str); 9] = [
        ("a.csv", b"prompt,rating\n\na fox,4\nan owl,4.5\n", "line 4: `4.5` is not a rating"),
        ("a.csv", b"prompt,title\na fox, red,Fox\n", "line 2 has more cells than the header"),
        ("a.csv", b"prompt,title\n\"a fox,Fox\n\"an owl\",Owl\n", "line 2: a quote is left open"),
        ("a.csv", b"prompt,text\na,b\n", "`prompt` and `text` mean the same"),
        ("a.csv", b"Fox,a fox\n", "no header names a `prompt` column"),
        ("a.txt", b"caf\xe9\n", "save it as UTF-8"),
        ("a.yaml", b"- a fox\n", "a .yaml file cannot be imported"),
        ("a.json", br#"{"prompts": ["a fox", "#, "cut short"),
        ("a.json", br#"{"schema_version": 2, "positives": []}"#, "a newer Python Prompt Manager"),
    ];
    for (name, bytes, cause) in cases {
        let refusal = read(name, bytes).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert!(matches!(Portable::check_size(portable::IMPORT_LIMIT + 1), Err(Error::OverLimit { .. })));
}

async fn csv_of(readings: &[FileReading]) -> String {
    let library = TestLibrary::with(readings).await;
    let mut export = library.export_csv(library.matching_ids(&Search::default(), None).await.unwrap());
    let mut csv = Vec::new();
    while let Some(part) = export.next_part().await.unwrap() {
        csv.extend(part);
    }
    String::from_utf8(csv).unwrap()
}

#[tokio::test]
async fn a_spreadsheet_gets_no_formula_and_no_seed_to_round() {
    let csv = csv_of(&[file("@fox.png", "=1+1").with(|reading| reading.facts.seed = Some(u64::MAX))]).await;
    assert!(csv.starts_with("\u{feff}path,source,modified,positive,negative,"), "{csv}");
    for cell in ["\"'@fox.png\"", "\"'=1+1\"", "\"'18446744073709551615\""] {
        assert!(csv.contains(cell), "{csv}");
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn the_csv_of_a_search_gives_its_prompts_back(
        pairs in prop::collection::vec(("[ =+'\"#,;\r\n\té-]{0,6}[a=]", prop::option::of("[ =@'\",\r\nN/A-]{0,4}")), 1..12),
    ) {
        let readings = pairs.iter().enumerate().map(|(number, (positive, negative))| {
            file(format!("# {number}.png"), positive).with(|reading| {
                reading.stamp.modified = -(number as i64);
                reading.facts.negative = negative.as_deref().map_or(PromptText::Unknown, known);
            })
        });
        let list = read("images.csv", runtime().block_on(csv_of(&Vec::from_iter(readings)))).unwrap();

        let found = list.prompts.iter().map(|prompt| (&*prompt.text, prompt.variants.first().map(|variant| &*variant.negative)));
        let expected = pairs.iter().map(|(positive, negative)| (positive.trim(), negative.as_deref().map(str::trim)));
        prop_assert_eq!(Vec::from_iter(found), Vec::from_iter(expected));
    }
}

proptest! {
    #![proptest_config(cases(2000))]

    #[test]
    fn no_text_makes_a_reader_panic(text in "(prompt|name|[\",;\t\r\n é{\\[-]|Negative prompt:){0,14}", name in "a\\.(csv|txt)") {
        let _ = read(&name, text);
    }
}
