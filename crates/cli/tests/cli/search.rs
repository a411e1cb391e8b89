use insta::assert_snapshot;

use crate::fixture::Sandbox;
use crate::pictures::picture;

#[test]
fn matches_are_printed_newest_first_with_a_word_about_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.save("output/long.png", picture(&"狐 and\n".repeat(30), 9));
    sandbox.scan();
    assert_snapshot!("some", sandbox.run(&["search", "--limit", "3"]));
    assert_snapshot!("none", sandbox.run(&["search", "walrus"]));
}

#[test]
fn terms_may_start_with_a_hyphen_and_stand_on_either_side_of_options() {
    let sandbox = Sandbox::scanned();
    for (arguments, count) in [
        (&["search", "", "--count"][..], "3\n"),
        (&["search", "--count", "--json"], "3\n"),
        (&["search", "-red", "--count"], "1\n"),
        (&["search", "-hat", "-V", "--count"], "3\n"),
        (&["search", "red", "--count", "-fox"], "1\n"),
        (&["search", "--count", "red -fox"], "1\n"),
        (&["search", "--count", "--", "-red"], "1\n"),
        (&["--json", "--library", "library", "search", "-fox", "--count", "-owl"], "1\n"),
        (&["search", "\"at dusk\"", "OR", "fox", "--count"], "2\n"),
        (&["search", "(unbalanced \"", "--count"], "0\n"),
    ] {
        assert_eq!(sandbox.stdout(arguments), count, "{arguments:?}");
    }
    assert!(sandbox.stdout(&["search", "-h"]).contains("Usage: promptarium search"));
}

#[test]
fn a_hyphen_means_what_it_usually_does_outside_a_searchs_terms() {
    let sandbox = Sandbox::new();
    for arguments in [
        &["--library", "search", "scan", "-x"][..],
        &["scan", "search", "-x"],
        &["search", "--library", "-x"],
        &["search", "--limit", "-3"],
    ] {
        let ran = sandbox.run(arguments);
        assert!(ran.status == 2 && ran.stderr.contains("unexpected argument '-"), "{arguments:?}: {ran}");
    }
}

#[test]
fn fifty_are_shown_unless_all_are_asked_for() {
    let sandbox = Sandbox::new();
    (0..600).for_each(|seed| sandbox.save(&format!("output/{seed}.png"), picture("crowd", seed)));
    sandbox.scan();
    assert_eq!(sandbox.json(&["search", "crowd"]).len(), 50);
    assert_eq!(sandbox.json(&["search", "crowd", "--all"]).len(), 600);
}

#[test]
fn a_reader_that_has_gone_is_no_failure() {
    let sandbox = Sandbox::scanned();
    for arguments in [&["search"][..], &["search", "walrus"], &["search", "--json"], &["workflow", "output/fox.png"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = sandbox.command(arguments).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{arguments:?}");
    }
}

#[cfg(unix)]
#[test]
fn control_characters_in_prompts_and_names_do_not_reach_the_terminal() {
    let sandbox = Sandbox::new();
    let (name, prompt) = ("output/a\x1b[2J\nb.png", "trap \x1b]0;title\x07 \u{9b}31m \r");
    sandbox.save(name, picture(prompt, 9));
    sandbox.save("output/broken\x1b[2J.png", "text");
    for arguments in [&["scan", "output"][..], &["jobs", "1"], &["search"], &["inspect", name, "absent\x1b"]] {
        let shown = sandbox.run(arguments).to_string();
        assert!(shown.contains('\u{fffd}'), "{shown:?}");
        assert!(shown.chars().all(|character| character == '\n' || !character.is_control()), "{shown:?}");
    }
    assert_eq!(sandbox.stdout(&["search", "trap"]).lines().count(), 1);
    assert_eq!(sandbox.json(&["search", "trap"])[0]["positive"]["text"], prompt);
}
