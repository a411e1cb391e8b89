//! Names for the values of a class that is not known, where their form and its sockets leave little doubt.

mod aliases;
mod files;
mod forms;
mod gaps;
mod prompts;
mod purpose;
mod sampling;
mod strings;

use super::node::{Node, is_number};
use super::widgets::{Names, settings};
use crate::metadata::json::Json;
pub use aliases::aliases;
pub use files::name_lists;
pub use gaps::admit_gaps;
use purpose::Purpose;
pub use strings::echoes;

pub fn names<'a>(node: &Node<'a>, values: &[Json<'a>]) -> Names<'a> {
    let mut guess = Guess { node, purpose: Purpose::of(node), values, names: vec![None; values.len()] };
    guess.sampling();
    guess.files();
    guess.prompts();
    guess.constant();
    guess.joined();
    guess.names
}

/// Its methods are spread over the modules, by subject.
struct Guess<'g, 'a> {
    node: &'g Node<'a>,
    purpose: Purpose,
    values: &'g [Json<'a>],
    names: Names<'a>,
}

impl<'a> Guess<'_, 'a> {
    /// The place of the only value that passes a test.
    fn only(&self, test: impl Fn(usize, Json<'a>) -> bool) -> Option<usize> {
        let mut places = settings(self.values).filter(|(place, value)| test(*place, *value));
        let (place, _) = places.next()?;
        places.next().is_none().then_some(place)
    }

    /// The strings that have no name yet, and their places.
    fn strings(&self) -> Vec<(usize, &'a str)> {
        let strings = settings(self.values).filter(|(place, value)| value.is_string() && self.names[*place].is_none());
        strings.map(|(place, value)| (place, value.raw())).collect()
    }

    fn name(&mut self, place: Option<usize>, name: &'a str) {
        if let Some(place) = place {
            self.names[place] = Some(name.into());
        }
    }

    fn number(&self, place: usize) -> Option<f64> {
        self.values.get(place).filter(|value| is_number(**value))?.raw().parse().ok()
    }
}
