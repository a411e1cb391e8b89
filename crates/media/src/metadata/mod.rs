//! What a file says about how it was made.
