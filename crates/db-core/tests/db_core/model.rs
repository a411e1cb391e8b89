//! Search against a model that looks at every image.

use promptarium_db_core::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::fixture::*;

const WORDS: &[&str] = &["red", "reddish", "fox", "firefox", "owl", "Dusk", "at"];
const PARTS: &[&str] = &["red", "fox", "f", "DUSK", "owl", "a", "ish", "cat"];

#[derive(Clone, Debug)]
struct Picture {
    words: Option<Vec<&'static str>>,
    steps: Option<u32>,
    time: i64,
    missing: bool,
}

#[derive(Clone, Debug)]
enum Query {
    Adjacent(Vec<&'static str>),
    Exact(String),
    StepsOver(u32),
    Missing,
    Not(Box<Query>),
    All(Vec<Query>),
    Any(Vec<Query>),
}

impl Query {
    fn text(&self) -> String {
        let group = |parts: &[Self], between| parts.iter().map(Self::text).collect::<Vec<_>>().join(between);
        match self {
            Self::Adjacent(parts) => parts.join("_"),
            Self::Exact(text) => format!("\"{text}\""),
            Self::StepsOver(steps) => format!("steps:>{steps}"),
            Self::Missing => "is:missing".into(),
            Self::Not(inner) => format!("-({})", inner.text()),
            Self::All(parts) => group(parts, " "),
            Self::Any(parts) => format!("({})", group(parts, " OR ")),
        }
    }

    fn matches(&self, picture: &Picture) -> bool {
        let words: Vec<String> = picture.words.iter().flatten().map(|word| word.to_lowercase()).collect();
        match self {
            Self::Adjacent(parts) => words
                .windows(parts.len())
                .any(|run| run.iter().zip(parts).all(|(word, part)| word.starts_with(&part.to_lowercase()))),
            Self::Exact(text) => words.join(" ").contains(&text.to_lowercase()),
            Self::StepsOver(steps) => picture.steps > Some(*steps),
            Self::Missing => picture.missing,
            Self::Not(inner) => !inner.matches(picture),
            Self::All(parts) => parts.iter().all(|part| part.matches(picture)),
            Self::Any(parts) => parts.iter().any(|part| part.matches(picture)),
        }
    }
}

fn query() -> impl Strategy<Value = Query> {
    let term = prop_oneof![
        8 => vec(select(PARTS), 1..3).prop_map(Query::Adjacent),
        3 => vec(select(PARTS), 1..3).prop_map(|parts| Query::Exact(parts.join(" "))),
        2 => (0..4u32).prop_map(Query::StepsOver),
        1 => Just(Query::Missing),
    ];
    term.prop_recursive(3, 10, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(|inner| Query::Not(Box::new(inner))),
            vec(inner.clone(), 2..4).prop_map(Query::All),
            vec(inner, 2..4).prop_map(Query::Any),
        ]
    })
}

fn picture() -> impl Strategy<Value = Picture> {
    let words = proptest::option::weighted(0.9, vec(select(WORDS), 0..5));
    (words, proptest::option::of(0..5u32), -3..4i64, proptest::bool::weighted(0.2))
        .prop_map(|(words, steps, time, missing)| Picture { words, steps, time, missing })
}

async fn compare(pictures: Vec<Picture>, queries: Vec<Query>) {
    let pictures: Vec<(ImageId, Picture)> = (1..).map(ImageId).zip(pictures).collect();
    let reading = |(id, picture): &(ImageId, Picture)| {
        file(id.to_string(), "").with(|file| {
            file.facts.positive = picture.words.as_ref().map_or(PromptText::Unknown, |words| known(&words.join(" ")));
            (file.facts.setup.steps, file.stamp.modified) = (picture.steps, picture.time);
        })
    };
    let library = TestLibrary::with(&pictures.iter().map(reading).collect::<Vec<_>>()).await;
    let missing: Vec<_> = pictures.iter().filter(|(_, picture)| picture.missing).map(|(id, _)| *id).collect();
    library.set_missing(&missing, true).await.unwrap();

    for query in queries {
        let search = Search::new(query.text());
        let shown = |picture: &Picture| !picture.missing || search.query.contains("is:missing");
        let mut expected: Vec<_> =
            pictures.iter().filter(|(_, picture)| shown(picture) && query.matches(picture)).collect();
        expected.sort_by_key(|(_, picture)| -picture.time);

        // A short page walks the index of the order when matches are many; a long one sorts them.
        for limit in [2, PAGE_LIMIT] {
            let page = library.search(&search, limit, None).await.unwrap();
            let wanted: Vec<_> = expected.iter().take(limit as usize).map(|(id, _)| *id).collect();
            assert_eq!(page.items.iter().map(|image| image.id).collect::<Vec<_>>(), wanted, "{search:?}");
            assert_eq!(page.total, expected.len() as u64, "{search:?}");
        }
    }
}

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn search_agrees_with_the_model(pictures in vec(picture(), 0..80), queries in vec(query(), 40)) {
        runtime().block_on(compare(pictures, queries));
    }
}
