//! The search language, form by form.

use jiff::civil::{DateTime, date};
use jiff::tz::TimeZone;
use promptarium_db_core::*;

use crate::fixture::*;

pub fn local(time: DateTime) -> i64 {
    time.to_zoned_datetime(TimeZone::system()).unwrap().timestamp().as_nanosecond() as i64
}

/// Two images with every field, and `none`, which says nothing about itself.
pub async fn library() -> TestLibrary {
    let fox = file("Pets/Red/fox.png", "A red fox in soft lighting, at dusk").with(|file| {
        file.stamp.modified = local(date(2026, 3, 5).at(23, 59, 59, 999_999_999));
        file.workflow = DocumentPacker::default().pack(b"{}".into(), DocumentRole::Workflow, 0).ok();
        let facts = &mut file.facts;
        (facts.width, facts.height, facts.seed) = (Some(1024), Some(768), Some(u64::MAX));
        facts.negative = known("Blurry, low quality");
        facts.setup = Setup {
            model: Some("sdxl\\Base 1.0.safetensors".into()),
            sampler: Some("euler_ancestral".into()),
            scheduler: Some("karras".into()),
            steps: Some(20),
            cfg: Some(4.500000000000001),
            loras: vec![Lora { name: "styles/Ink.safetensors".into(), strength: Some(0.8) }],
            node_types: ["KSampler".into(), "Face Detailer".into()].into(),
            ..Setup::default()
        };
    });
    let owl = file("owl.mp4", "an owl, dusk at sea, twilight").with(|file| {
        file.stamp.modified = local(date(2026, 3, 6).at(0, 0, 0, 0));
        file.graph = DocumentPacker::default().pack(b"{}".into(), DocumentRole::Graph, 0).ok();
        let facts = &mut file.facts;
        (facts.kind, facts.width, facts.height, facts.seed) = (Kind::Video, Some(512), Some(512), Some(42));
        facts.negative = known("");
        facts.setup.model = Some("flux/dev.gguf".into());
        (facts.setup.sampler, facts.setup.steps, facts.setup.cfg) = (Some("euler".into()), Some(30), Some(7.0));
    });
    TestLibrary::with(&[fox, owl, file("none", "").with(|file| file.facts = Facts::default())]).await
}

pub const FOX: &str = "Pets/Red/fox.png";
pub const OWL: &str = "owl.mp4";
pub const BOTH: &str = "Pets/Red/fox.png owl.mp4";
pub const ALL: &str = "Pets/Red/fox.png none owl.mp4";
pub const NOT_FOX: &str = "none owl.mp4";

#[tokio::test]
async fn each_word_starts_a_word_of_the_positive() {
    let cases = [("", ALL), ("DUSK", BOTH), ("light dusk", FOX), ("dusk light", FOX), ("ight", ""), ("blurry", "")];
    library().await.assert_finds(&cases).await;
}

#[tokio::test]
async fn punctuation_and_underscores_join_adjacent_words() {
    let cases = [("red_fox", FOX), ("red-fo", FOX), ("fox-red", ""), ("dusk,at", OWL), ("fox,", FOX), ("fox !!", FOX)];
    library().await.assert_finds(&cases).await;
}

#[tokio::test]
async fn quoted_text_is_found_exactly_and_anywhere() {
    let cases = [
        (r#""at dusk""#, FOX),
        (r#""IGHT""#, BOTH),
        (r#""ting, at du""#, FOX),
        (r#""lighting at""#, ""),
        (r#""f.x""#, ""),
        (r#""fox OR owl""#, ""),
        (r#"-"at dusk""#, NOT_FOX),
    ];
    library().await.assert_finds(&cases).await;
}

#[tokio::test]
async fn not_or_and_brackets_combine_terms() {
    let cases = [
        ("-fox", NOT_FOX),
        ("dusk -fox", OWL),
        ("-fox -owl", "none"),
        ("-(fox OR owl)", "none"),
        ("-(-fox)", FOX),
        ("fox OR owl", BOTH),
        ("fox or owl", ""),
        ("fox sea OR owl", OWL),
        ("owl OR sea fox", OWL),
        ("(fox OR owl) red", FOX),
        ("(fox)OR(owl)", BOTH),
        ("fox OR is:video", BOTH),
        ("-model:sdxl", NOT_FOX),
        ("-steps:20 -seed:42", "none"),
        ("fox AND NOT NEAR", ""),
    ];
    library().await.assert_finds(&cases).await;
}

#[tokio::test]
async fn text_fields_match_any_part() {
    let cases = [
        ("neg:urry", FOX),
        (r#"neg:"low quality""#, FOX),
        ("neg:fox", ""),
        (r#"model:"base 1.0""#, FOX),
        ("model:.", BOTH),
        ("model:.*", ""),
        ("lora:ink", FOX),
        ("lora:strength", ""),
        ("sampler:euler", BOTH),
        ("scheduler:KARR", FOX),
        (r#"node:"face det""#, FOX),
        ("folder:ets/red", FOX),
        ("folder:fox", ""),
        ("name:.MP4", OWL),
        ("name:pets", ""),
        ("name:%", ""),
    ];
    library().await.assert_finds(&cases).await;
}

#[tokio::test]
async fn an_equals_sign_asks_for_the_whole_name() {
    let cases = [
        ("sampler:=euler", OWL),
        ("sampler:=Euler", ""),
        (r#"(model:="sdxl\Base 1.0.safetensors")"#, FOX),
        ("lora:=Ink.safetensors", ""),
        ("node:=KSampler", FOX),
        ("node:=Face", ""),
        ("folder:=Pets", ""),
        (r#"folder:="""#, NOT_FOX),
        ("name:=none", "none"),
        ("steps:=20", FOX),
    ];
    library().await.assert_finds(&cases).await;
}

#[tokio::test]
async fn any_value_can_be_written_in_a_field() {
    let names = ["\"", "\"\"", "say \"hi\") OR x", "“a” „b”", "=_=", "-x", "(", "a\\", "12\""];
    let library = TestLibrary::with(&Vec::from_iter((0..names.len()).map(|n| file(n.to_string(), "")))).await;
    for (n, name) in names.into_iter().enumerate() {
        let (path, term) = (n.to_string(), field_term("tag", name));
        library.hash(&path, name).await;
        let change = MarksChange { add_tags: vec![name.into()], ..MarksChange::default() };
        library.mark(&[library.id(&path).await], &change).await.unwrap();
        library.assert_finds(&[(&term, &path), (&format!("({term} OR tag:\"x\")"), &path)]).await;
    }
}

#[tokio::test]
async fn a_prompt_or_variant_is_found_by_its_id() {
    let pair = |path, positive, negative| file(path, positive).with(|file| file.facts.negative = known(negative));
    let files = [pair("a", "fox", "blur"), pair("b", " FOX", ""), file("c", "fox"), pair("d", "fox cub", "blur")];
    let library = TestLibrary::with(&files).await;
    let fox = library.number("SELECT prompt_id FROM texts WHERE text = 'fox'").await;
    let sql = format!(
        "SELECT p.id FROM pairs p JOIN texts ON prompt_id = negative_id WHERE positive_id = {fox} AND text = 'blur'"
    );
    let (prompt, variant) = (format!("prompt:{fox}"), format!("variant:{}", library.number(&sql).await));

    let cases = [
        (&*prompt, "a b c"),
        (&variant, "a"),
        (&format!("{prompt} -{variant}"), "b c"),
        (&format!("{prompt} variant:none"), "c"),
        ("prompt:999", ""),
        ("prompt:99999999999999999999", ""),
    ];
    library.assert_finds(&cases).await;
}

#[tokio::test]
async fn trashed_images_are_found_only_when_asked_for() {
    let library = library().await;
    let trashing = Trashing { entry: "fox.png".into(), trashed_at: 1, as_duplicate: false, job: None };
    let fox = library.id(FOX).await;
    let mut change = library.change_trash().await.unwrap();
    change.trashed(&[(fox, trashing)]).await.unwrap();
    change.commit().await.unwrap();

    let cases = [("dusk", OWL), ("is:trashed", FOX), ("-is:trashed dusk", OWL), ("is:missing", "")];
    library.assert_finds(&cases).await;
}

#[tokio::test]
async fn numbers_take_comparisons_and_ranges() {
    let cases = [
        ("steps:20", FOX),
        ("steps:>20", OWL),
        ("steps:>=20", BOTH),
        ("steps:<30", FOX),
        ("steps:..20", FOX),
        ("steps:21..", OWL),
        ("steps:30..20", BOTH),
        ("cfg:4.5", FOX),
        ("cfg:>4.5", OWL),
        ("cfg:3..7", BOTH),
        ("cfg:<7", FOX),
        ("width:1024 height:<=768", FOX),
        ("seed:42", OWL),
        ("seed:18446744073709551615", FOX),
        ("seed:18446744073709551614", ""),
        ("seed:>42", FOX),
        ("seed:<=9223372036854775808", OWL),
        ("seed:>=0", BOTH),
        ("seed:<0", ""),
        ("seed:>18446744073709551615", ""),
    ];
    library().await.assert_finds(&cases).await;
}

#[tokio::test]
async fn dates_are_local_days_months_and_years() {
    let cases = [
        ("date:2026", BOTH),
        ("date:2026-03", BOTH),
        ("date:2026-03-05", FOX),
        ("date:>=2026-03-06", OWL),
        ("date:>2026-03-05", OWL),
        ("date:>2026-03", ""),
        ("date:<2026", "none"),
        ("date:2025..2026-03-05", FOX),
        ("date:1000..3000", ALL),
    ];
    library().await.assert_finds(&cases).await;
}

#[tokio::test]
async fn states_select_kinds_documents_and_missing_files() {
    let library = library().await;
    library.assert_finds(&[("is:video", OWL), ("is:audio", ""), ("has:workflow", FOX), ("has:graph", OWL)]).await;

    library.set_missing(&[library.id(FOX).await], true).await.unwrap();
    library.plant("UPDATE images SET state = 3 WHERE name = 'none'").await;

    let cases = [
        ("", OWL),
        ("is:picture", ""),
        ("-sea", ""),
        ("is:missing dusk", FOX),
        ("-is:missing", OWL),
        ("is:missing OR owl", BOTH),
    ];
    library.assert_finds(&cases).await;
}

#[tokio::test]
async fn marks_are_searched_and_their_names_match_whole() {
    let library = library().await;
    library.hash(FOX, "fox").await;
    library.hash(OWL, "owl").await;
    let (note, add_tags) = (Some(Some("Print this large".into())), vec!["red fox".into(), "Été".into()]);
    let best = MarksChange { favorite: Some(true), note, add_tags, ..rated(5) };
    library.mark(&[library.id(FOX).await], &best).await.unwrap();
    library.mark(&[library.id(OWL).await], &rated(3)).await.unwrap();
    let groups = "INSERT INTO categories (id, name, key) VALUES (1, 'Wild Life', 'wild life');
        UPDATE marks SET category_id = 1 WHERE favorite;
        INSERT INTO collections (id, name, key) VALUES (1, 'Best', 'best');
        INSERT INTO collection_members VALUES (1, 2, 0);";
    library.plant(groups).await;

    let cases = [
        ("tag:ÉTÉ", FOX),
        ("tag:e\u{301}te\u{301}", FOX),
        (r#"tag:"Red Fox""#, FOX),
        ("tag:red", ""),
        ("-tag:été", NOT_FOX),
        (r#"category:"wild life""#, FOX),
        ("category:wild", ""),
        ("collection:BEST", OWL),
        ("collection:bes", ""),
        ("note:rint", FOX),
        ("rating:>=4", FOX),
        ("rating:3", OWL),
        ("-rating:1..5", "none"),
        ("is:favorite", FOX),
        ("-is:favourite", NOT_FOX),
        ("is:untagged", NOT_FOX),
    ];
    library.assert_finds(&cases).await;
    let Image { tags, rating, favorite, .. } = library.record(FOX).await;
    assert_eq!((tags.join(","), rating, favorite), ("red fox,Été".into(), Some(5), true));
}
