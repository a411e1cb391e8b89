-- Times are Unix milliseconds, except a file's `modified`, which is in nanoseconds.
-- A `digest` is the first 16 bytes of a SHA-256, and finds a row by its value.
-- A `raw_*` column holds a name's bytes when they are not UTF-8, and is empty otherwise.
-- AUTOINCREMENT marks ids that leave the library, and so are never reused.

CREATE TABLE library (
    id       INTEGER PRIMARY KEY CHECK (id = 1),
    epoch    TEXT    NOT NULL, -- the library's identity; a restore replaces it
    revision INTEGER NOT NULL  -- rises with each change that open pages should show
) STRICT;
INSERT INTO library VALUES (1, lower(hex(randomblob(16))), 0);

-- Files -----------------------------------------------------------------------------------------

CREATE TABLE sources (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    path     TEXT    NOT NULL,
    raw_path BLOB    NOT NULL,
    online   INTEGER NOT NULL DEFAULT 1,
    UNIQUE (path, raw_path)
) STRICT;

CREATE TABLE folders (
    id        INTEGER PRIMARY KEY,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    path      TEXT    NOT NULL, -- relative to the source, with `/`; the root is empty
    raw_path  BLOB    NOT NULL,
    listed    INTEGER NOT NULL DEFAULT 0,
    missing   INTEGER NOT NULL DEFAULT 0,
    UNIQUE (source_id, path, raw_path)
) STRICT;

CREATE TABLE contents (
    id              INTEGER PRIMARY KEY,
    sha256          BLOB    NOT NULL,
    size            INTEGER NOT NULL,
    preview         INTEGER NOT NULL, -- 0 pending, 1 made, 2 undecodable, 3 not a picture
    perceptual_hash INTEGER,
    pixel_digest    INTEGER -- of a still picture; equal for files that differ only in their metadata
) STRICT;
-- Six bytes find a hash as well as 32 do, in a third of the space.
CREATE INDEX contents_by_hash ON contents (substr(sha256, 1, 6));

-- A workflow or graph, as a zstd frame: alone, or with the text of `base_id` as its dictionary.
-- References to this table and to `setups` and `texts` are not declared, because SQLite would then
-- need an index on each. `Library::check` verifies them.
CREATE TABLE documents (
    id      INTEGER PRIMARY KEY,
    sha256  BLOB    NOT NULL,
    length  INTEGER NOT NULL,
    base_id INTEGER,
    shape   INTEGER, -- set on a document that was stored to be a base
    body    BLOB    NOT NULL
) STRICT;
CREATE INDEX documents_by_hash ON documents (substr(sha256, 1, 6));

-- All that a run has in common with its neighbours: everything but its texts and seeds.
CREATE TABLE setups (
    id         INTEGER PRIMARY KEY,
    digest     BLOB NOT NULL UNIQUE,
    model      TEXT,
    sampler    TEXT,
    scheduler  TEXT,
    steps      INTEGER,
    cfg        REAL,
    generator  TEXT,
    loras      TEXT NOT NULL, -- JSON: [{name, strength}]
    node_types TEXT NOT NULL, -- one a line
    details    TEXT NOT NULL  -- the reader's own notes
) STRICT;

CREATE TABLE images (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    state          INTEGER NOT NULL, -- 0 listed, 1 missing, 2 replaced by other bytes, 3 trashed
    folder_id      INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    positive_id    INTEGER,
    negative_id    INTEGER,
    setup_id       INTEGER NOT NULL,
    content_id     INTEGER REFERENCES contents, -- null until the file is hashed
    modified       INTEGER NOT NULL,
    size           INTEGER NOT NULL,
    name           TEXT    NOT NULL,
    raw_name       BLOB    NOT NULL,
    kind           INTEGER NOT NULL, -- 0 picture, 1 video, 2 audio
    format         TEXT,
    width          INTEGER,
    height         INTEGER,
    duration_ms    INTEGER,
    seed           INTEGER, -- the 64 bits of an unsigned number
    pass_seeds     TEXT,
    review_shape   INTEGER, -- its graph's shape, while it awaits review
    graph_id       INTEGER,
    workflow_id    INTEGER,
    reader_version INTEGER NOT NULL,
    unfinished     INTEGER NOT NULL  -- more bytes at this path complete this image
) STRICT;
-- A scan stores the newest file and highest counter first, and pages fill up only at the end of an index.
CREATE INDEX images_by_time ON images (modified DESC);
CREATE INDEX images_by_name ON images (name COLLATE NOCASE DESC, folder_id);
CREATE INDEX images_by_folder ON images (folder_id);
CREATE INDEX images_by_positive ON images (positive_id, state);
CREATE INDEX images_by_content ON images (content_id) WHERE content_id IS NOT NULL;
CREATE INDEX images_to_review ON images (review_shape, state) WHERE review_shape IS NOT NULL;

CREATE TABLE trash (
    image_id     INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE,
    entry        TEXT    NOT NULL, -- its name in the source's trash folder
    as_duplicate INTEGER NOT NULL,
    trashed_at   INTEGER NOT NULL
) STRICT;

-- Prompts ---------------------------------------------------------------------------------------

CREATE TABLE categories (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    key  TEXT NOT NULL UNIQUE -- the name in lower case
) STRICT;

CREATE TABLE tags (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    key  TEXT NOT NULL UNIQUE
) STRICT;

-- Texts that are equal but for case and outer space. It is spelled as its first text is.
CREATE TABLE prompts (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    digest      BLOB    NOT NULL UNIQUE,
    is_parent   INTEGER NOT NULL, -- false while it has served only as a negative
    created_at  INTEGER NOT NULL,
    edited_at   INTEGER,
    title       TEXT,
    category_id INTEGER REFERENCES categories ON DELETE SET NULL,
    rating      INTEGER CHECK (rating BETWEEN 1 AND 5),
    notes       TEXT,
    archived    INTEGER NOT NULL DEFAULT 0,
    uses        INTEGER NOT NULL DEFAULT 0,
    last_use_at INTEGER
) STRICT;

-- An exact text. One without a prompt is only a clue to an unknown prompt, kept for search.
CREATE TABLE texts (
    id        INTEGER PRIMARY KEY,
    digest    BLOB NOT NULL UNIQUE,
    prompt_id INTEGER REFERENCES prompts,
    text      TEXT NOT NULL
) STRICT;
CREATE INDEX texts_by_prompt ON texts (prompt_id);

-- Words are folded and split before they get here, so the plainest tokenizer will do.
CREATE VIRTUAL TABLE text_words USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'ascii');

-- An unknown negative makes no pair; an empty one is the prompt whose text is empty.
CREATE TABLE pairs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    positive_id INTEGER NOT NULL REFERENCES prompts,
    negative_id INTEGER NOT NULL REFERENCES prompts,
    created_at  INTEGER NOT NULL,
    edited_at   INTEGER,
    title       TEXT,
    category_id INTEGER REFERENCES categories ON DELETE SET NULL,
    rating      INTEGER CHECK (rating BETWEEN 1 AND 5),
    notes       TEXT,
    archived    INTEGER NOT NULL DEFAULT 0,
    uses        INTEGER NOT NULL DEFAULT 0,
    UNIQUE (positive_id, negative_id)
) STRICT;
CREATE INDEX pairs_by_negative ON pairs (negative_id);

CREATE TABLE prompt_tags (
    prompt_id INTEGER NOT NULL REFERENCES prompts ON DELETE CASCADE,
    tag_id    INTEGER NOT NULL REFERENCES tags ON DELETE CASCADE,
    PRIMARY KEY (prompt_id, tag_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX prompt_tags_by_tag ON prompt_tags (tag_id);

CREATE TABLE pair_tags (
    pair_id INTEGER NOT NULL REFERENCES pairs ON DELETE CASCADE,
    tag_id  INTEGER NOT NULL REFERENCES tags ON DELETE CASCADE,
    PRIMARY KEY (pair_id, tag_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX pair_tags_by_tag ON pair_tags (tag_id);

-- Tallies ---------------------------------------------------------------------------------------
-- Listed images for each positive text and each folder, so that a total need not visit every image.

CREATE TABLE text_tallies (
    text_id INTEGER PRIMARY KEY,
    listed  INTEGER NOT NULL
) STRICT;

CREATE TRIGGER tally_new_image AFTER INSERT ON images WHEN new.state = 0 BEGIN
    UPDATE folders SET listed = listed + 1 WHERE id = new.folder_id;
    UPDATE text_tallies SET listed = listed + 1 WHERE text_id = new.positive_id;
END;

CREATE TRIGGER tally_changed_image AFTER UPDATE OF state, folder_id, positive_id ON images BEGIN
    UPDATE folders SET listed = listed - 1 WHERE id = old.folder_id AND old.state = 0;
    UPDATE folders SET listed = listed + 1 WHERE id = new.folder_id AND new.state = 0;
    UPDATE text_tallies SET listed = listed - 1 WHERE text_id = old.positive_id AND old.state = 0;
    UPDATE text_tallies SET listed = listed + 1 WHERE text_id = new.positive_id AND new.state = 0;
END;

CREATE TRIGGER tally_missing_image AFTER UPDATE OF state, folder_id ON images WHEN 1 IN (old.state, new.state) BEGIN
    UPDATE folders SET missing = missing - 1 WHERE id = old.folder_id AND old.state = 1;
    UPDATE folders SET missing = missing + 1 WHERE id = new.folder_id AND new.state = 1;
END;

CREATE TRIGGER tally_deleted_image AFTER DELETE ON images WHEN old.state <= 1 BEGIN
    UPDATE folders SET listed = listed - (old.state = 0), missing = missing - (old.state = 1) WHERE id = old.folder_id;
    UPDATE text_tallies SET listed = listed - 1 WHERE text_id = old.positive_id AND old.state = 0;
END;

-- Marks -----------------------------------------------------------------------------------------
-- They belong to content, so they follow a file wherever it goes. Content with any mark has a row
-- in `marks`, and nothing cascades into that table.

CREATE TABLE marks (
    content_id  INTEGER PRIMARY KEY REFERENCES contents,
    rating      INTEGER CHECK (rating BETWEEN 1 AND 5),
    favorite    INTEGER NOT NULL DEFAULT 0,
    note        TEXT,
    category_id INTEGER REFERENCES categories ON DELETE SET NULL,
    revision    INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE content_tags (
    content_id INTEGER NOT NULL REFERENCES marks,
    tag_id     INTEGER NOT NULL REFERENCES tags ON DELETE CASCADE,
    position   INTEGER NOT NULL,
    model      TEXT, -- the tagger that gave it; null for a person's tag
    score      REAL,
    PRIMARY KEY (content_id, tag_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX content_tags_by_tag ON content_tags (tag_id);

CREATE TABLE collections (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    key  TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE collection_members (
    collection_id INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    content_id    INTEGER NOT NULL REFERENCES marks,
    added_at      INTEGER NOT NULL,
    PRIMARY KEY (collection_id, content_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX collection_members_by_content ON collection_members (content_id);

-- A person's choice among the prompts of ambiguous files. It is kept even when undone.
CREATE TABLE decisions (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    choice         TEXT, -- null if the files were left unresolved
    reader_version INTEGER NOT NULL,
    decided_at     INTEGER NOT NULL,
    undone_at      INTEGER
) STRICT;

-- What a decision says of one content. While it stands, that content's images have these columns.
CREATE TABLE verdicts (
    id          INTEGER PRIMARY KEY,
    decision_id INTEGER NOT NULL REFERENCES decisions,
    content_id  INTEGER NOT NULL REFERENCES marks,
    stands      INTEGER NOT NULL DEFAULT 1,
    positive_id INTEGER,
    negative_id INTEGER,
    setup_id    INTEGER NOT NULL,
    seed        INTEGER,
    pass_seeds  TEXT
) STRICT;
CREATE INDEX verdicts_by_decision ON verdicts (decision_id);
CREATE UNIQUE INDEX standing_verdicts ON verdicts (content_id) WHERE stands;

-- What was last read from an image that has a verdict, for when that is undone.
CREATE TABLE overruled (
    image_id     INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE,
    review_shape INTEGER,
    positive_id  INTEGER,
    negative_id  INTEGER,
    setup_id     INTEGER NOT NULL,
    seed         INTEGER,
    pass_seeds   TEXT
) STRICT;

CREATE TABLE saved_views (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    name     TEXT    NOT NULL,
    position INTEGER NOT NULL,
    state    TEXT    NOT NULL
) STRICT;

-- History ---------------------------------------------------------------------------------------

CREATE TABLE hosts (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    url       TEXT NOT NULL UNIQUE,
    source_id INTEGER REFERENCES sources ON DELETE SET NULL -- where its outputs land, if known
) STRICT;

CREATE TABLE host_gaps (
    host_id  INTEGER NOT NULL REFERENCES hosts ON DELETE CASCADE,
    began_at INTEGER NOT NULL,
    ended_at INTEGER,
    PRIMARY KEY (host_id, began_at)
) STRICT, WITHOUT ROWID;

CREATE TABLE runs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    host_id     INTEGER NOT NULL REFERENCES hosts,
    job_id      TEXT    NOT NULL,
    started_at  INTEGER NOT NULL,
    dequeued_at INTEGER,
    finished_at INTEGER,
    outcome     TEXT    NOT NULL,
    diagnostics TEXT,
    erased      INTEGER NOT NULL DEFAULT 0, -- the row stays, emptied, so that catching up does not bring it back
    UNIQUE (host_id, job_id, started_at)
) STRICT;

CREATE TABLE run_contexts (
    run_id          INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    anchor          TEXT    NOT NULL, -- its place in the graph
    raw_positive_id INTEGER,
    raw_negative_id INTEGER,
    positive_id     INTEGER,
    negative_id     INTEGER,
    setup_id        INTEGER,
    seed            INTEGER,
    PRIMARY KEY (run_id, anchor)
) STRICT, WITHOUT ROWID;

CREATE TABLE run_outputs (
    run_id     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    node       TEXT    NOT NULL,
    ordinal    INTEGER NOT NULL,
    path       TEXT    NOT NULL,
    transient  INTEGER NOT NULL,
    content_id INTEGER REFERENCES contents,
    PRIMARY KEY (run_id, node, ordinal)
) STRICT, WITHOUT ROWID;
CREATE INDEX run_outputs_by_content ON run_outputs (content_id);

-- Jobs ------------------------------------------------------------------------------------------

CREATE TABLE jobs (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    summary TEXT    NOT NULL,
    report  BLOB -- a zstd frame, once the job has ended
) STRICT;
