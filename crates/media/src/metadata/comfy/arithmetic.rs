//! The part of Python's arithmetic that math nodes share.

/// The longest expression that is evaluated, which also bounds the depth of the parser.
const MAX_BYTES: usize = 256;
/// Past this a float no longer holds every integer, where Python would stay exact.
pub const EXACT: f64 = (1u64 << 53) as f64;

/// Operators and how tightly they bind. Each comes before any that it starts with.
#[rustfmt::skip]
const OPERATORS: &[(&str, u8)] = &[
    ("**", 5), ("//", 3), ("*", 3), ("/", 3), ("%", 3), ("+", 2), ("-", 2),
    ("==", 1), ("!=", 1), ("<=", 1), (">=", 1), ("<", 1), (">", 1),
];
const COMPARISON: u8 = 1;
const SIGN: u8 = 4;

/// The value of an expression, or `None` if it is not certain. True is 1 and false is 0.
pub fn evaluate(expression: &str, variable: &dyn Fn(&str) -> Option<f64>) -> Option<f64> {
    let mut parser = Parser { rest: Some(expression).filter(|text| text.len() <= MAX_BYTES)?, variable };
    parser.expression(0).filter(|_| parser.rest.trim().is_empty())
}

struct Parser<'a> {
    rest: &'a str,
    variable: &'a dyn Fn(&str) -> Option<f64>,
}

impl Parser<'_> {
    /// Reads on while the operators bind more tightly than `floor`.
    fn expression(&mut self, floor: u8) -> Option<f64> {
        let mut left = self.operand()?;
        let mut has_compared = false;
        while let Some(&(operator, power)) = OPERATORS.iter().find(|(sign, _)| self.rest.trim_start().starts_with(sign))
            && power > floor
        {
            // `a < b < c` is not `(a < b) < c`.
            if power == COMPARISON && std::mem::replace(&mut has_compared, true) {
                return None;
            }
            self.eat(operator);
            let right = self.expression(power.min(SIGN))?;
            left = apply(operator, left, right).filter(|result| result.abs() < EXACT)?;
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<f64> {
        if self.eat("-") {
            return Some(-self.expression(SIGN)?);
        }
        if self.eat("(") {
            return self.expression(0).filter(|_| self.eat(")"));
        }
        let is_part = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.');
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.len() - self.rest.trim_start_matches(is_part).len());
        if !self.eat("(") {
            return word.parse().ok().or_else(|| (self.variable)(word)).filter(|number| number.abs() < EXACT);
        }
        let mut arguments = vec![self.expression(0)?];
        while self.eat(",") {
            arguments.push(self.expression(0)?);
        }
        call(word, &arguments).filter(|_| self.eat(")"))
    }

    /// Skips white space, and then `token` if it is next.
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }
}

fn apply(operator: &str, left: f64, right: f64) -> Option<f64> {
    // Python's remainder takes the divisor's sign.
    let remainder = left % right + if (left % right) * right < 0.0 { right } else { 0.0 };
    Some(match operator {
        "**" => left.powf(right),
        "*" => left * right,
        "/" => left / right,
        "//" => ((left - remainder) / right).round(),
        "%" => remainder,
        "+" => left + right,
        "-" => left - right,
        "==" => f64::from(left == right),
        "!=" => f64::from(left != right),
        "<=" => f64::from(left <= right),
        ">=" => f64::from(left >= right),
        "<" => f64::from(left < right),
        ">" => f64::from(left > right),
        _ => return None,
    })
}

fn call(function: &str, arguments: &[f64]) -> Option<f64> {
    match (function, arguments) {
        ("min", _) => arguments.iter().copied().reduce(f64::min),
        ("max", _) => arguments.iter().copied().reduce(f64::max),
        ("abs", [number]) => Some(number.abs()),
        ("ceil", [number]) => Some(number.ceil()),
        ("floor", [number]) => Some(number.floor()),
        ("round", [number]) => Some(number.round_ties_even()),
        ("int", [number]) => Some(number.trunc()),
        ("float", [number]) => Some(*number),
        _ => None,
    }
}
