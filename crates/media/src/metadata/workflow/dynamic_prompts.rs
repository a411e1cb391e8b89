//! What the editor does to a prompt on queueing: it drops comments and picks from each `{a|b}`.

/// The text without its `/* */` and `//` comments. A `/*` that is never closed stays.
pub fn without_comments(text: &str) -> String {
    let (mut kept, mut rest) = (String::with_capacity(text.len()), text);
    let mut may_close = true;
    while let Some(slash) = rest.find('/') {
        kept.push_str(&rest[..slash]);
        rest = &rest[slash..];
        if rest.starts_with("//") {
            rest = &rest[rest.find(['\n', '\r']).unwrap_or(rest.len())..];
            continue;
        }
        if may_close && let Some(comment) = rest.strip_prefix("/*") {
            match comment.split_once("*/") {
                Some((_, after)) => {
                    rest = after;
                    continue;
                }
                None => may_close = false,
            }
        }
        kept.push('/');
        rest = &rest[1..];
    }
    kept + rest
}

/// Whether a `|` stands between braces, none of them escaped.
pub fn has_choice(text: &str) -> bool {
    let (mut depth, mut bytes) = (0usize, text.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            b'|' if depth > 0 => return true,
            _ => {}
        }
    }
    false
}
