//! From a file's named strings to its metadata.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::Path;

use super::Metadata;
use super::comfy::{self, Carrier, Resolver};
use super::container::{self, Source};

/// The strings that some format below reads. Containers skip all others without inflating them.
const NAMES: &[&str] = &["prompt", "workflow"];

/// Reads files one after another, keeping its buffer and the last graph's result between them.
///
/// An error is always a failure of I/O. What is wrong with a file's contents is told by
/// [`Metadata::damage`] and [`Generation::warnings`](super::Generation::warnings).
#[derive(Debug, Default)]
pub struct Reader {
    buffer: Vec<u8>,
    resolver: Resolver,
}

impl Reader {
    /// Reads the file at `path`.
    pub fn read(&mut self, path: &Path) -> io::Result<Metadata> {
        let file = File::open(path)?;
        let name = path.file_name().unwrap_or_default();
        self.read_file(&file, file.metadata()?.len(), name)
    }

    /// Reads an open file of `size` bytes. Its `name` helps to choose among several save nodes.
    ///
    /// The file's position is ignored. On Windows it is also moved.
    pub fn read_file(&mut self, file: &File, size: u64, name: &OsStr) -> io::Result<Metadata> {
        describe(Source::file(file, size, &mut self.buffer), name, &mut self.resolver)
    }

    /// Reads a file that is already in memory, such as an upload.
    pub fn read_bytes(&mut self, bytes: &[u8], name: &OsStr) -> io::Result<Metadata> {
        describe(Source::Memory(bytes), name, &mut self.resolver)
    }
}

fn describe(mut source: Source<'_>, name: &OsStr, resolver: &mut Resolver) -> io::Result<Metadata> {
    let mut contents = container::read(&mut source, container::Wanted::Names(NAMES))?;
    let lost_graph = contents.is_unreadable("prompt");
    let mut metadata = Metadata {
        format: contents.format,
        width: contents.size.map(|(width, _)| width),
        height: contents.size.map(|(_, height)| height),
        damage: contents.damage,
        // Other programs keep plain text under this name.
        graph: contents.take("prompt").filter(|text| matches!(text.trim_ascii_start(), [] | [b'{', ..])),
        workflow: contents.take("workflow"),
        ..Metadata::default()
    };

    if let Some(graph) = &metadata.graph {
        let carrier = Carrier {
            name,
            size: contents.size,
            kind: contents.format.map(crate::Format::kind),
            origin: super::Origin::Graph,
            workflow: metadata.workflow.as_deref(),
            prompt_pairs: None,
        };
        let resolved = resolver.resolve(graph, carrier);
        metadata.shape = resolved.shape;
        metadata.node_types = resolved.node_types;
        metadata.generation = resolved.generation;
    } else if lost_graph || metadata.workflow.is_some() {
        metadata.generation = comfy::unresolved(None);
    }

    let warnings = &mut metadata.generation.warnings;
    warnings.extend(contents.warnings);
    warnings.extend(contents.damage.map(|damage| damage.to_string()));
    Ok(metadata)
}
