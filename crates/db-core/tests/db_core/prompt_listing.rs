use std::cmp::Reverse;

use promptarium_db_core::*;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::json;

use crate::fixture::*;
use crate::prompts::{change, pair, save};

const SORTS: [PromptSort; 7] = {
    use PromptSort::*;
    [Newest, Oldest, Name, Rating, Uses, LastUsed, Images]
};

async fn listed(library: &Library, filter: &PromptFilter, sort: PromptSort) -> String {
    let page = library.list_prompts(filter, sort, 100, None).await.unwrap();
    assert_eq!(page.total, page.items.len() as u64);
    Vec::from_iter(page.items.into_iter().map(|item| item.prompt.text)).join("|")
}

#[tokio::test]
async fn a_prompt_matches_alone_or_by_one_active_variant() {
    let owl = file("a", "100% owl").with(|file| file.facts.setup.model = Some("flux".into()));
    let library = TestLibrary::with(&[owl, file("b", "100 a_b"), file("c", "axb")]).await;
    let details = json!({"tags": ["A"], "title": "Zoé at dusk", "category": "Wild", "notes": "print it"});
    let fox = save(&library, "red fox", Some("blurry"), details).await;
    let tagged = change(json!({"tags": ["B", "C"], "title": "soft", "rating": 4}));
    library.edit_variant(fox.variant.unwrap().id, &tagged, None).await.unwrap();
    let foggy = library.add_negative(fox.prompt.id, "fog", None).await.unwrap().variant.unwrap();
    library.edit_variant(foggy.id, &change(json!({"archived": true, "tags": ["D"]})), None).await.unwrap();
    save(&library, "old fox", None, json!({"archived": true})).await;

    let finding_the_fox =
        ["fox", "tag:a", "tag:b tag:c fox", "zoe-at", "\"É AT\"", "soft", "blur", "fox neg:lurr", "fox -blurry"];
    let more = ["category:wild note:print", "rating:>=4", "tag:d OR tag:b", "-is:untagged"];
    let finding_nothing =
        ["tag:a tag:b", "fog", "tag:d", "neg:fox", "fox -tag:a", "fox -tag:b", "fox -neg:blur", "fox -zoe"];
    let others = [
        ("\"100%\"", "100% owl"),
        ("a_b", "100 a_b"),
        ("%", "100% owl"),
        ("model:flux", "100% owl"),
        ("is:archived", "old fox"),
    ];
    let cases = finding_the_fox.iter().chain(&more).map(|&query| (query, "red fox"));
    for (query, expected) in cases.chain(finding_nothing.map(|query| (query, ""))).chain(others) {
        assert_eq!(listed(&library, &PromptFilter::new(query), PromptSort::Name).await, expected, "{query}");
    }

    let both = PromptFilter { tags: vec!["a".into(), "b".into()], ..PromptFilter::default() };
    assert_eq!(listed(&library, &both, PromptSort::Name).await, "");
    assert_eq!(listed(&library, &PromptFilter { tag_mode: TagMode::Any, ..both }, PromptSort::Name).await, "red fox");
    for name in library.names(NameKind::Tag, "", NameSort::Name, 0, 10).await.unwrap().items {
        let filter = PromptFilter { tags: vec![name.name], ..PromptFilter::default() };
        assert_eq!(library.list_prompts(&filter, PromptSort::Name, 1, None).await.unwrap().total, name.prompts);
    }
}

#[tokio::test]
async fn a_scanned_prompt_dates_from_its_earliest_image_and_shows_its_newest() {
    let at = |name: &str, text, second: i64| {
        pair(name, text, known("")).with(|file| file.stamp.modified = second * 1_000_000_000)
    };
    let library = TestLibrary::with(&Vec::from_iter((3..8).map(|second| at(&second.to_string(), "fox", second)))).await;
    library.put(&[at("2", "owl", 2), at("1", "Fox", 1)]).await;
    library.set_missing(&[library.id("7").await], true).await.unwrap();

    let page = library.list_prompts(&PromptFilter::default(), PromptSort::Newest, 2, None).await.unwrap();
    let ListedPrompt { prompt, previews } = &page.items[1];
    assert_eq!((&*prompt.text, prompt.created_at, prompt.images, page.variant_total), ("fox", 1000, 5, 2));
    assert_eq!(Vec::from_iter(previews.iter().map(|image| &image.path)), ["6", "5", "4", "3"]);
}

#[tokio::test]
async fn a_cursor_serves_only_its_own_list_even_when_it_cuts_a_name_inside_a_character() {
    let long = "狐".repeat(300);
    let library = TestLibrary::with(&[file("a", &format!("{long} a")), file("b", &format!("{long} b"))]).await;
    let all = PromptFilter::default();
    let cursor = library.list_prompts(&all, PromptSort::Name, 1, None).await.unwrap().next_cursor.unwrap();

    let rest = library.list_prompts(&all, PromptSort::Name, 1, Some(&cursor)).await.unwrap();
    assert!(rest.items[0].prompt.text.ends_with('b') && rest.next_cursor.is_none());
    for refused in [
        library.list_prompts(&all, PromptSort::Rating, 1, Some(&cursor)).await,
        library.list_prompts(&PromptFilter::new("a"), PromptSort::Name, 1, Some(&cursor)).await,
        library.list_prompts(&all, PromptSort::Name, 1, Some("é")).await,
    ] {
        assert!(matches!(refused, Err(Error::InvalidCursor)), "{refused:?}");
    }
}

const WORDS: &[&str] = &["fox", "Owl", "hen"];
const TAGS: &[&str] = &["a", "b"];

fn details() -> impl Strategy<Value = PromptDetails> {
    let name = |names| option::of(select(names).prop_map(String::from));
    let tags = subsequence(TAGS, 0..=2).prop_map(|tags| tags.into_iter().map(String::from).collect());
    (name(WORDS), name(TAGS), tags, option::of(1..3u8), prop::bool::weighted(0.15)).prop_map(
        |(title, category, tags, rating, archived)| PromptDetails {
            title,
            category,
            tags,
            rating,
            notes: None,
            archived,
        },
    )
}

/// A word of its text, how many images it has, its details and its variants.
type Entry = (&'static str, usize, PromptDetails, Vec<(&'static str, PromptDetails)>);

fn entry() -> impl Strategy<Value = Entry> {
    (select(WORDS), 0..3usize, details(), vec((select(WORDS), details()), 0..3))
}

fn filter() -> impl Strategy<Value = PromptFilter> {
    let words = subsequence(&["fox", "owl", "-hen"][..], 0..=2);
    (words, option::weighted(0.25, select(TAGS)), subsequence(TAGS, 0..=2), select(&[TagMode::All, TagMode::Any][..]))
        .prop_map(|(words, category, tags, tag_mode)| PromptFilter {
            query: words.join(" "),
            category: category.map(String::from),
            tags: tags.into_iter().map(String::from).collect(),
            tag_mode,
        })
}

async fn fill(entries: Vec<Entry>) -> (TestLibrary, Vec<PromptDetail>) {
    let (library, mut ids) = (TestLibrary::new().await, Vec::new());
    for (number, (word, images, details, variants)) in entries.into_iter().enumerate() {
        let text = format!("{word} {number}");
        let id = save(&library, &text, None, json!(PromptChange::from(details))).await.prompt.id;
        let spellings = [text.to_uppercase(), format!(" {text}")];
        library.put(&Vec::from_iter(spellings[..images].iter().map(|text| file(text, text)))).await;
        for (negative, details) in variants {
            let variant = library.add_negative(id, negative, None).await.unwrap().variant.unwrap();
            library.edit_variant(variant.id, &details.into(), None).await.unwrap();
        }
        ids.push(id);
    }
    library.plant("UPDATE prompts SET created_at = id % 3, uses = id % 2, last_use_at = nullif(id % 4, 0)").await;
    let mut all = Vec::new();
    for id in ids {
        all.push(library.prompt_detail(id, VariantScope::Active).await.unwrap());
    }
    (library, all)
}

fn naively_matches(PromptDetail { prompt, variants, .. }: &PromptDetail, filter: &PromptFilter) -> bool {
    let words = |text: &str, details: &PromptDetails| format!("{text} {:?}", details.title).to_lowercase();
    let own = words(&prompt.text, &prompt.details);
    let meets = |more: String, details: &PromptDetails| {
        let tags = filter.tags.iter().filter(|tag| details.tags.contains(tag)).count();
        filter.query.split_whitespace().all(|term| match term.strip_prefix('-') {
            Some(excluded) => !own.contains(excluded),
            None => own.contains(term) || more.contains(term),
        }) && (filter.category.is_none() || filter.category == details.category)
            && (tags == filter.tags.len() || (tags > 0 && filter.tag_mode == TagMode::Any))
    };
    let by_variant = variants.iter().any(|variant| meets(words(&variant.negative, &variant.details), &variant.details));
    !prompt.details.archived && (meets(String::new(), &prompt.details) || by_variant)
}

fn naively_sort(prompts: &mut [&Prompt], sort: PromptSort) {
    match sort {
        PromptSort::Newest => prompts.sort_by_key(|one| Reverse((one.created_at, one.id))),
        PromptSort::Oldest => prompts.sort_by_key(|one| (one.created_at, one.id)),
        PromptSort::Name => prompts.sort_by_key(|one| (one.label.to_lowercase(), one.id)),
        PromptSort::Rating => prompts.sort_by_key(|one| Reverse((one.details.rating, one.created_at, one.id))),
        PromptSort::Uses => prompts.sort_by_key(|one| Reverse((one.uses, one.created_at, one.id))),
        PromptSort::LastUsed => prompts
            .sort_by_key(|one| Reverse((one.last_use_at.is_some(), one.last_use_at.unwrap_or(one.created_at), one.id))),
        PromptSort::Images => prompts.sort_by_key(|one| Reverse((one.images, one.id))),
    }
}

async fn compare(entries: Vec<Entry>, filters: Vec<PromptFilter>, limit: u32) {
    let (library, all) = fill(entries).await;
    for (filter, sort) in
        filters.iter().chain([&PromptFilter::default()]).flat_map(|filter| SORTS.map(|sort| (filter, sort)))
    {
        let mut expected = Vec::from_iter(all.iter().filter(|one| naively_matches(one, filter)).map(|one| &one.prompt));
        naively_sort(&mut expected, sort);
        let totals = (expected.len() as u64, expected.iter().map(|prompt| prompt.variants).sum());

        let (mut seen, mut cursor, mut newcomer) = (Vec::new(), None, None);
        loop {
            let page = library.list_prompts(filter, sort, limit, cursor.as_deref()).await.unwrap();
            assert_eq!((page.total, page.variant_total), totals, "{filter:?}");
            seen.extend(page.items.into_iter().map(|item| item.prompt));
            cursor = page.next_cursor;
            if cursor.is_none() {
                break;
            }
            newcomer =
                Some(save(&library, "owl fox", Some(""), json!({"tags": TAGS, "category": "a"})).await.prompt.id);
        }
        assert_eq!(Vec::from_iter(&seen), expected, "{filter:?} {sort:?}");
        library.delete_prompts(&PromptSelection::Prompts(Vec::from_iter(newcomer)), true).await.unwrap();
    }
    library.assert_sound().await;
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn pages_agree_with_a_naive_filter_and_admit_no_newcomer(entries in vec(entry(), 4..16), filters in vec(filter(), 3), limit in 1..5u32) {
        runtime().block_on(compare(entries, filters, limit));
    }
}
