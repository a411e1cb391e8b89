//! Finding an operation's steps, failing each in every way, and judging what is left.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::{fs, io, thread};

use serde_json::Value;

use super::files::Files;
use super::state::{Disk, Records};
use crate::fixture::Sandbox;

const KINDS: [&str; 3] = ["kill", "io", "full"];

/// Variables for the binary.
pub type Environment<'a> = &'a [(&'a str, &'a str)];

/// What the user was told.
#[derive(Debug, PartialEq)]
pub enum Told {
    Done,
    Failed(String),
    /// The process was killed.
    Nothing,
}

impl Told {
    pub fn by(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        match (output.status.code(), output.status.signal()) {
            (Some(0), _) => Self::Done,
            (Some(1), _) => Self::Failed(text),
            (_, Some(9)) => Self::Nothing,
            _ => panic!("{}: {text}", output.status),
        }
    }
}

/// Risky work, and how its outcome is seen.
pub trait Operation {
    fn perform(&self, sandbox: &Sandbox, environment: Environment) -> Told;

    /// Starts the program again, which is when it recovers.
    fn restart(&self, sandbox: &Sandbox, environment: Environment) -> Told {
        Told::by(sandbox.command(&["trash"]).envs(environment.iter().copied()))
    }

    /// Reads the library, which must pass `check`.
    fn records(&self, sandbox: &Sandbox) -> Records {
        checked_records(|arguments| sandbox.json(arguments))
    }

    /// A folder that a restart knows nothing of. What a kill left there is for the next attempt to clear.
    fn unvisited(&self) -> Option<&str> {
        None
    }

    /// Judges a state that is neither the old one nor the new.
    fn judge_partial(&self, found: &Records, old: &Records, new: &Records) {
        panic!("neither old nor new\nfound: {found:?}\nold: {old:?}\nnew: {new:?}");
    }
}

pub fn checked_records(json: impl Fn(&[&str]) -> Vec<Value>) -> Records {
    let report = json(&["check"]).remove(0);
    assert_eq!(report["damaged"], false, "{report}");
    Records::read(json)
}

/// A command that happens wholly or not at all.
impl<const N: usize> Operation for [&str; N] {
    fn perform(&self, sandbox: &Sandbox, environment: Environment) -> Told {
        Told::by(sandbox.command(self).envs(environment.iter().copied()))
    }
}

/// Tries every fault at every step of `operation`, whose log must have a step that starts with `name`'s first word.
pub fn sweep(name: &str, sandbox: &Sandbox, operation: &dyn Operation) {
    let start = Files::of(sandbox);
    assert_eq!(operation.restart(sandbox, &[]), Told::Done);
    let old = (operation.records(sandbox), Disk::read(sandbox));

    start.put_back(sandbox);
    let (told, steps) = logged(|environment| operation.perform(sandbox, environment));
    assert_eq!(told, Told::Done);
    let prefix = name.split([' ', ',']).next().unwrap();
    assert!(steps.iter().any(|step| step.starts_with(prefix)), "{name} has no named steps: {steps:?}");
    assert_eq!(operation.restart(sandbox, &[]), Told::Done);
    let new = (operation.records(sandbox), Disk::read(sandbox));
    assert_ne!(old.0, new.0, "{name} changes nothing");

    let judge = Judge { sandbox, operation, old, new };
    let (mut points, mut second_points, mut recoveries) = (0, 0, BTreeSet::new());
    for fault in faults(&steps) {
        let _context = Context(format!("{name}, with {fault}"));
        start.put_back(sandbox);
        let told = operation.perform(sandbox, &[("PROMPTARIUM_FAULT", &fault)]);
        judge_message(&fault, &told);
        let wreck = Files::of(sandbox);
        let (restarted, recovery) = logged(|environment| operation.restart(sandbox, environment));
        assert_eq!(restarted, Told::Done);
        judge.judge(&told);
        points += 1;

        // Each way of recovering is itself swept, from the first wreck that needs it.
        let second_faults = if recoveries.insert(recovery.clone()) { faults(&recovery) } else { Vec::new() };
        for second in second_faults {
            let _context = Context(format!("then {second} during recovery"));
            wreck.put_back(sandbox);
            judge_message(&second, &operation.restart(sandbox, &[("PROMPTARIUM_FAULT", &second)]));
            assert_eq!(operation.restart(sandbox, &[]), Told::Done);
            judge.judge(&told);
            second_points += 1;
        }
    }
    // Not `eprintln!`, which the test runner would hide.
    _ = writeln!(io::stderr(), "fault sweep: {name}: {points} points, and {second_points} during recovery");
}

struct Judge<'a> {
    sandbox: &'a Sandbox,
    operation: &'a dyn Operation,
    old: (Records, Disk),
    new: (Records, Disk),
}

impl Judge<'_> {
    fn judge(&self, told: &Told) {
        let Self { sandbox, operation, old: (old, _), new: (new, _) } = self;
        let found = operation.records(sandbox);
        match told {
            Told::Done => assert_eq!(found, *new, "success was reported"),
            _ if found == *old => {}
            Told::Nothing if found == *new => {}
            _ => operation.judge_partial(&found, old, new),
        }
        self.judge_disk(&found, operation.unvisited().filter(|_| *told == Told::Nothing && found == *old));
        if found == *new {
            return;
        }
        assert_eq!(operation.perform(sandbox, &[]), Told::Done, "the next attempt");
        // From the old state with nothing left over, it is the attempt that was made without a fault.
        if *told == Told::Nothing || found != *old {
            assert_eq!(operation.records(sandbox), *new, "after the next attempt");
            self.judge_disk(new, None);
        }
    }

    fn judge_disk(&self, records: &Records, unvisited: Option<&str>) {
        let (found, old, new) = (Disk::read(self.sandbox), &self.old.1, &self.new.1);
        assert!(found.in_place.is_subset(&(&old.in_place | &new.in_place)), "a file changed: {found:?}");
        assert!(found.in_place.is_superset(&(&old.in_place & &new.in_place)), "a file is gone: {found:?}");
        let hashes = found.hashes();
        for hash in old.hashes() {
            let copies = |hashes: &[&String]| hashes.iter().filter(|it| **it == hash).count();
            let allowed = copies(&new.hashes())..=copies(&old.hashes());
            assert!(allowed.contains(&copies(&hashes)), "a file was lost or doubled: {found:?}");
        }
        assert_eq!(found.in_trash.len(), records.trash.len(), "the trash is not as listed");
        assert!(records.listed().iter().all(|path| fs::exists(path).unwrap()), "a listed file is not there");
        let mut strays = &found.own - &old.own;
        strays.retain(|name| *records == self.old.0 || !new.own.contains(name));
        strays.retain(|name| unvisited.is_none_or(|folder| !name.starts_with(folder)));
        assert!(strays.is_empty(), "left behind: {strays:?}");
    }
}

fn judge_message(fault: &str, told: &Told) {
    assert_eq!(*told == Told::Nothing, fault.ends_with(":kill"), "{told:?}");
    if let Told::Failed(message) = told {
        let blames_space = ["space", "is full"].iter().any(|words| message.contains(words));
        assert_eq!(blames_space, fault.ends_with(":full"), "{message}");
    }
}

fn faults(steps: &[String]) -> Vec<String> {
    steps.iter().flat_map(|step| KINDS.map(|kind| format!("{step}:{kind}"))).collect()
}

/// Runs `work`, and gives the steps that it reached, each with the number of its occurrence.
fn logged(work: impl FnOnce(Environment) -> Told) -> (Told, Vec<String>) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let told = work(&[("PROMPTARIUM_STEP_LOG", log.path().to_str().unwrap())]);
    let (text, mut counts) = (fs::read_to_string(&log).unwrap(), HashMap::new());
    let numbered = |step| format!("{step}#{}", counts.entry(step).and_modify(|count| *count += 1).or_insert(1));
    (told, text.lines().map(numbered).collect())
}

/// Says which trial an assertion failed in.
struct Context(String);

impl Drop for Context {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("in {}", self.0);
        }
    }
}
