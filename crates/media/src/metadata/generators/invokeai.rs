//! InvokeAI's three formats: the current one, that of version 2, and the command line before it.

use super::fields::{Field, Fields};
use super::record::Record;
use crate::metadata::Generation;

pub fn read(record: &Record<'_>) -> Option<Generation> {
    let fields = (record.get(&["invokeaimetadata"]).and_then(|json| Record::within(json, current)))
        .or_else(|| Record::within(record.get(&["sdmetadata"])?, version_2))
        .or_else(|| command(record.text(&["dream"]).text()?))
        .or_else(|| record.has(&["generationmode"]).then(|| current(record))?)?;
    Some(fields.finish("invokeai"))
}

fn current(record: &Record<'_>) -> Option<Fields> {
    let fields = record.fields();
    // What it calls the scheduler is the sampler.
    Some(Fields { sampler: fields.scheduler, scheduler: Field::Absent, ..fields })
}

fn version_2(outer: &Record<'_>) -> Option<Fields> {
    let image = outer.get(&["image"]).or_else(|| outer.get(&["images"])?.items().next())?;
    Record::within(image, |record| {
        let mut fields = Fields { model: outer.text(&["modelweights", "modelid"]), ..record.fields() };
        let weighted = record.get(&["prompt"]).into_iter().flat_map(|parts| parts.items());
        let parts: Vec<_> = weighted.filter_map(|part| part.get("prompt")?.string()).collect();
        if !parts.is_empty() {
            fields.positive = Field::Text(parts.join("\n"));
        }
        if let Some(prompt) = fields.positive.text() {
            (fields.positive, fields.negative) = sides(prompt);
        }
        Some(fields)
    })
}

/// A line such as `"a fox [blurry]" -s 50 -S 7 -C 7.5 -A k_lms`.
fn command(line: &str) -> Option<Fields> {
    let (prompt, options) = line.strip_prefix('"')?.rsplit_once('"')?;
    let option = |flag: &str| -> Field {
        let mut words = options.split_whitespace();
        let joined = words.find_map(|word| word.strip_prefix(flag));
        joined.and_then(|value| if value.is_empty() { words.next() } else { Some(value) }).into()
    };
    let (positive, negative) = sides(prompt);
    let [seed, steps, cfg, sampler] = ["-S", "-s", "-C", "-A"].map(option);
    steps.text().is_some().then(|| Fields { positive, negative, seed, steps, cfg, sampler, ..Fields::default() })
}

/// Takes out the negative, which stands in square brackets.
fn sides(mut prompt: &str) -> (Field, Field) {
    let (mut positive, mut negatives) = (String::new(), Vec::new());
    while let Some((before, rest)) = prompt.split_once('[')
        && let Some((negative, after)) = rest.split_once(']')
    {
        positive.push_str(before);
        negatives.push(negative);
        prompt = after;
    }
    positive.push_str(prompt);
    (positive.trim().into(), (!negatives.is_empty()).then(|| negatives.join(" ")).into())
}
