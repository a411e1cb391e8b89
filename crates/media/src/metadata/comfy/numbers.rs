//! Nodes that compute a number or a boolean.

use super::arithmetic::{EXACT, evaluate};
use super::graph::{Node, Value};
use super::rules::{Cast, Formula};
use super::text::Text;
use super::tracer::Tracer;

impl<'a> Tracer<'a> {
    /// The node's result, or `None` if it is not certain.
    pub fn calculate(&self, node: Node<'a>, formula: Formula, cast: Cast) -> Option<Text<'a>> {
        let input = |name: &str| {
            self.spend(node.weight())?;
            self.text(node.get(name).or_else(|| node.nested(&[name]))?).known()
        };
        let variable = |name: &str| number(&input(name)?);
        let truths = || -> Option<Vec<bool>> {
            let truth = |value: Value<'a>| Some(number(&self.text(value).known()?)? != 0.0);
            node.inputs.iter().map(|input| truth(input.value)).collect()
        };
        let result = match formula {
            // A seed that is only converted may be too large for a float.
            Formula::Fixed(name) if cast == Cast::Truncated && input(name).is_some_and(|text| is_whole(&text)) => {
                return input(name).map(Text::Known);
            }
            Formula::Fixed(expression) => evaluate(expression, &variable)?,
            Formula::Typed(name) => evaluate(&input(name)?, &variable)?,
            Formula::Chosen([left, right, division]) => {
                let operator = match &*input("operation")?.to_ascii_lowercase() {
                    "add" | "addition" => "+",
                    "sub" | "subtract" | "subtraction" => "-",
                    "mul" | "multiply" | "multiplication" => "*",
                    "div" | "divide" | "division" => division,
                    "mod" | "modulo" | "modulus" => "%",
                    "pow" | "power" | "exponentiation" => "**",
                    _ => return None,
                };
                evaluate(&format!("{left} {operator} {right}"), &variable)?
            }
            Formula::All => f64::from(!truths()?.contains(&false)),
            Formula::Any => f64::from(truths()?.contains(&true)),
        };
        Some(Text::new(match cast {
            Cast::Same => result.to_string(),
            Cast::Float => format!("{result:?}"),
            Cast::Truncated => (result as i64).to_string(),
            Cast::Rounded => (result.round_ties_even() as i64).to_string(),
            Cast::Boolean => (result != 0.0).to_string(),
        }))
    }
}

pub fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Digits are read exactly. A float counts only where it is certain to be the integer that was meant.
pub fn whole_number(text: &str) -> Option<u64> {
    let is_exact = |number: &f64| number.fract() == 0.0 && (0.0..EXACT).contains(number);
    text.trim().parse().ok().or_else(|| finite(text).filter(is_exact).map(|number| number as u64))
}

fn is_whole(text: &str) -> bool {
    text.parse::<u64>().is_ok()
}

fn number(text: &str) -> Option<f64> {
    finite(text).or_else(|| text.parse::<bool>().ok().map(f64::from))
}
