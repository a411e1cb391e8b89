//! The places in XMP where generators, and programs that convert files, put their settings.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

const PROPERTIES: [&str; 3] = ["UserComment", "description", "parameters"];
const MAX_COMMENTS: usize = 16;

/// The texts of a packet's comments and descriptions, up to any damage.
pub fn comments(packet: &str) -> Vec<String> {
    let (mut reader, mut comments) = (Reader::from_str(packet), Vec::new());
    let (mut is_in_property, mut start) = (false, None);
    while comments.len() < MAX_COMMENTS {
        let position = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                is_in_property |= PROPERTIES.contains(&tag.local_name().as_ref());
                start = is_in_property.then(|| reader.buffer_position() as usize);
            }
            Ok(Event::End(tag)) => {
                let text = start.take().and_then(|start| unescape(packet.get(start..position)?).ok());
                comments.extend(text.map(String::from));
                is_in_property &= !PROPERTIES.contains(&tag.local_name().as_ref());
            }
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    comments
}
