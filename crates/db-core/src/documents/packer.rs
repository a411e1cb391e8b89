//! Hashing and compressing documents, away from the writer.

use std::sync::Arc;

use zstd::zstd_safe::{self, CCtx, CDict};

use super::codec::{Frame, StoredDocument};
use super::hasher::ResumingHasher;
use super::{DOCUMENT_LIMIT, DocumentRole};
use crate::{Error, Result, Sha256};

const MOST_BASES: usize = 64;
const MOST_BASE_BYTES: usize = 8 << 20;
/// zstd would parse a text that starts with this, instead of using it as it is.
const DICTIONARY_MAGIC: [u8; 4] = [0x37, 0xa4, 0x30, 0xec];

/// Prepares documents for [`Library::ingest`](crate::Library::ingest). Give each thread a clone.
///
/// Most documents differ from an earlier one by a seed or a phrase, so each is compressed against a
/// base: an earlier document of the same shape.
#[derive(Default)]
pub struct DocumentPacker {
    context: Option<CCtx<'static>>,
    scratch: Vec<u8>,
    /// The most recently used is last.
    bases: Vec<Base>,
    /// For each role. The files of a batch repeat their documents, and others at least start alike.
    previous: [Previous; 2],
}

/// A document that is ready to store. Clones are cheap.
#[derive(Clone, Debug)]
pub struct PackedDocument(pub(super) Arc<Packed>);

#[derive(Debug)]
pub(super) struct Packed {
    pub sha256: Sha256,
    pub frame: Frame,
    pub base: Option<PackedDocument>,
    /// Set if later documents may be packed against this one.
    pub shape: Option<i64>,
}

#[derive(Default)]
struct Previous {
    hasher: ResumingHasher,
    packed: Option<PackedDocument>,
}

#[derive(Clone)]
struct Base {
    document: PackedDocument,
    dictionary: Arc<CDict<'static>>,
    /// The bytes of this base and of every delta against it, and how many documents that is.
    spent: usize,
    documents: usize,
}

impl DocumentPacker {
    /// Packs `text`. Documents that are likely to be alike should have the same `shape`; any number is safe.
    pub fn pack(&mut self, text: Vec<u8>, role: DocumentRole, shape: u64) -> Result<PackedDocument> {
        if text.len() > DOCUMENT_LIMIT {
            return Err(Error::OverLimit { what: "a document", limit: "64 MiB" });
        }
        let previous = &mut self.previous[role as usize];
        let sha256 = previous.hasher.hash(&text);
        let packed = match previous.packed.take().filter(|packed| packed.sha256() == sha256) {
            Some(packed) => packed,
            None => self.pack_new(&text, sha256, (shape ^ role as u64).cast_signed())?,
        };
        self.previous[role as usize].packed = Some(packed.clone());
        Ok(packed)
    }

    fn pack_new(&mut self, text: &[u8], sha256: Sha256, shape: i64) -> Result<PackedDocument> {
        if let Some(index) = self.bases.iter().rposition(|base| base.document.0.shape == Some(shape)) {
            let mut base = self.bases.remove(index);
            if base.document.0.sha256 == sha256 {
                return Ok(self.keep(base));
            }
            let frame = self.compress(text, Some(&base.dictionary))?;
            // Deltas grow as a prompt drifts. Once one costs more than this base's documents have
            // on average, a new base is the cheaper way on.
            if frame.body.len() * base.documents <= base.spent {
                base.spent += frame.body.len();
                base.documents += 1;
                return Ok(PackedDocument(Arc::new(Packed {
                    sha256,
                    frame,
                    base: Some(self.keep(base)),
                    shape: None,
                })));
            }
        }
        let frame = self.compress(text, None)?;
        let shape = Some(shape).filter(|_| !text.starts_with(&DICTIONARY_MAGIC));
        Ok(self.adopt(Packed { sha256, frame, base: None, shape }, text))
    }

    fn compress(&mut self, text: &[u8], dictionary: Option<&CDict<'static>>) -> Result<Frame> {
        let context = self.context.get_or_insert_with(CCtx::create);
        self.scratch.clear();
        self.scratch.reserve(zstd_safe::compress_bound(text.len()));
        match dictionary {
            Some(dictionary) => context.compress_using_cdict(&mut self.scratch, text, dictionary),
            None => context.compress(&mut self.scratch, text, level(text)),
        }
        .map_err(|code| Error::Storage(zstd_safe::get_error_name(code).into()))?;
        Ok(Frame { length: text.len() as i64, body: self.scratch.clone() })
    }

    /// Makes a whole document the base of its shape, if it has one.
    fn adopt(&mut self, packed: Packed, text: &[u8]) -> PackedDocument {
        let document = PackedDocument(Arc::new(packed));
        if document.0.shape.is_none() {
            return document;
        }
        let held = |bases: &[Base]| bases.iter().map(|base| base.document.0.frame.length as usize).sum::<usize>();
        while self.bases.len() >= MOST_BASES || held(&self.bases) > MOST_BASE_BYTES {
            self.bases.remove(0);
        }
        let dictionary = Arc::new(CDict::create(text, level(text)));
        self.keep(Base { spent: document.0.frame.body.len(), documents: 1, document, dictionary })
    }

    fn keep(&mut self, base: Base) -> PackedDocument {
        let document = base.document.clone();
        self.bases.push(base);
        document
    }

    pub(super) fn with_bases(stored: impl Iterator<Item = StoredDocument>) -> Self {
        let mut packer = Self::default();
        for stored in stored.filter(|stored| stored.base.is_none()) {
            if let Ok(text) = stored.read() {
                packer.adopt(
                    Packed { sha256: Sha256::of(&text), frame: stored.frame, base: None, shape: stored.shape },
                    &text,
                );
            }
        }
        packer
    }
}

/// Level 1 is as small and quicker on the usual document, but looks back too little for a large one.
fn level(text: &[u8]) -> i32 {
    if text.len() < 32 << 10 { 1 } else { 3 }
}

impl Clone for DocumentPacker {
    fn clone(&self) -> Self {
        Self { bases: self.bases.clone(), ..Self::default() }
    }
}

impl PackedDocument {
    /// The SHA-256 of its text.
    pub fn sha256(&self) -> Sha256 {
        self.0.sha256
    }

    /// The bytes that it takes to store, its base aside.
    pub fn packed_size(&self) -> usize {
        self.0.frame.body.len()
    }

    /// The same document without a base, for a row that others may depend on.
    pub(super) fn whole(&self) -> Result<Self> {
        let Some(base) = &self.0.base else { return Ok(self.clone()) };
        let text = base.0.frame.unpack(&[]).and_then(|dictionary| self.0.frame.unpack(&dictionary));
        let text = text.ok_or_else(|| Error::Storage("a packed document cannot be read back".into()))?;
        let frame = DocumentPacker::default().compress(&text, None)?;
        Ok(Self(Arc::new(Packed { sha256: self.0.sha256, frame, base: None, shape: None })))
    }
}
