//! SHA-256 of texts that mostly start like the one before.

use sha2::Digest;

use crate::Sha256;

const STRIDE: usize = 256;
/// Only this much of a text is remembered.
const MOST_STRIDES: usize = 1024;

/// Remembers its state at each stride of the last text, and resumes at the last one that the next text shares.
#[derive(Default)]
pub(super) struct ResumingHasher {
    strides: Vec<([u8; STRIDE], sha2::Sha256)>,
}

impl ResumingHasher {
    pub fn hash(&mut self, text: &[u8]) -> Sha256 {
        let (strides, _) = text.as_chunks::<STRIDE>();
        let shared = strides.iter().zip(&self.strides).take_while(|(new, (old, _))| *new == old).count();
        self.strides.truncate(shared);
        let mut state = self.strides.last().map(|(_, state)| state.clone()).unwrap_or_default();
        for stride in strides.iter().take(MOST_STRIDES).skip(shared) {
            state.update(stride);
            self.strides.push((*stride, state.clone()));
        }
        Sha256(state.chain_update(&text[self.strides.len() * STRIDE..]).finalize().into())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_run_of_similar_texts_hashes_as_each_does_alone(
            edits in prop::collection::vec((0..4usize, 0..STRIDE * 3, 0..STRIDE * 4), 1..8),
        ) {
            let mut hasher = ResumingHasher::default();
            for (size, extra, changed) in edits {
                let mut text = vec![b'a'; [0, STRIDE, STRIDE * 2 - 1, STRIDE * (MOST_STRIDES - 1)][size] + extra];
                text.get_mut(changed).into_iter().for_each(|byte| *byte = b'b');
                prop_assert_eq!(hasher.hash(&text), Sha256::of(&text));
            }
        }
    }
}
