//! The ways in which a node can behave, where its inputs alone do not tell.

/// How a node behaves.
#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    /// Judged by the names of its inputs.
    General,
    /// Each slot passes on the input of this name, its own or else its parent bundle's.
    /// [`OWN`] marks a slot that holds something else, such as the bundle itself.
    Passes(&'static [&'static str]),
    /// Like `General`, but some slots also repeat the string or number input of this name.
    Repeats(&'static [&'static str]),
    /// Shows its only wired input and passes it on.
    Relay,
    /// Chooses one input by a boolean or a number.
    Switch,
    /// Passes on its first connected input.
    FirstConnected,
    /// Passes on its first connected rgthree context.
    ContextSwitch,
    /// Merges rgthree contexts, of which the last wins.
    ContextMerge,
    /// Samples, with settings that may all come from a bundle.
    Sampler,
    /// Stands for the sampler or scheduler of this name.
    Named(&'static str),
    /// Gives noise that no seed affects.
    NoNoise,
    /// Gives empty conditioning, whatever comes in.
    ZeroOut,
    /// Gives conditioning that has no text.
    NoText,
    /// Guides by `cond1`, `cond2` and `negative`.
    DualGuider,
    /// Adds its texts to those of its bundle, unless its mode is to replace them.
    Extends,
    /// Encodes keyframed text, with the negative on slot 1.
    Keyframes,
    /// Expands wildcards in its text at run time.
    Wildcards,
    /// Applies a style, from a file that only the generating machine has, to these inputs by slot.
    Styles(&'static [&'static str]),
    /// Makes its text at run time, whatever its inputs look like.
    RunTime,
    /// One of the Python Prompt Manager's nodes.
    Manager,
    /// Computes a string.
    String(Operation),
    /// Computes a number, and gives it in these forms by slot.
    Number(Formula, &'static [Cast]),
}

pub const OWN: &str = "";

/// What a string node computes.
#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Join,
    /// Joins, and reads `\n` in the separator as a line break.
    JoinEscaped,
    JoinNonEmpty,
    /// Joins the first part and those others that are not empty.
    JoinOntoFirst,
    /// Joins, and may or may not leave out empty parts.
    JoinSomehow,
    /// Appends or replaces, as its `action` says.
    AppendOrReplace,
    /// Applies each pair of `find` and `replace` in turn.
    Replace,
    /// Replaces one string with another, under whatever names, perhaps as a pattern.
    ReplaceSomehow,
    ReplacePattern,
    Format,
    Trim,
    ChangeCase,
    JsonMember,
    DropCommentLines,
    DropLineBreaks,
    SelectLine,
    RandomLine,
    /// Replaces each `[name]` with a value that only the generating machine has.
    FillTokens,
    /// Lists the trigger words that are switched on.
    ActiveWords,
    /// Puts trigger words before its text, which it may also encode.
    WithTriggerWords,
}

/// What a number node computes.
#[derive(Clone, Copy, PartialEq)]
pub enum Formula {
    /// This expression of its inputs.
    Fixed(&'static str),
    /// The expression in the input of this name.
    Typed(&'static str),
    /// Its `operation` on these two inputs. Division is this operator.
    Chosen(&'static [&'static str; 3]),
    /// Whether all its inputs are true.
    All,
    /// Whether any of its inputs is true.
    Any,
}

/// The form in which a number leaves a node.
#[derive(Clone, Copy, PartialEq)]
pub enum Cast {
    /// Whole if it happens to be.
    Same,
    Float,
    Truncated,
    Rounded,
    Boolean,
}
