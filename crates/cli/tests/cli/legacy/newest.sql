-- A library with every table, as a Windows machine would have left it. `:name` stands for a value of the test's.
CREATE TABLE prompts (id INTEGER PRIMARY KEY, text TEXT, created_at TIMESTAMP, updated_at TIMESTAMP, category TEXT,
    tags TEXT, rating INTEGER, notes TEXT, hash TEXT, last_used_at TIMESTAMP, run_count INTEGER);
INSERT INTO prompts (id, text, created_at, tags, rating, run_count) VALUES
    (1, 'A Red Fox', '2026-01-01T10:00:00.758123+00:00', '["stale"]', 4, 7),
    (2, 'ugly', '2026-01-01 10:00:00', NULL, NULL, 0),
    (3, 'a lost heron', '2026-01-02T10:00:00Z', NULL, NULL, 1);
CREATE TABLE tags (id INTEGER PRIMARY KEY, name TEXT);
INSERT INTO tags VALUES (1, 'red, white'), (2, 'prepend:best' || char(10) || 'quality');
CREATE TABLE prompt_tags (prompt_id INTEGER, tag_id INTEGER);
INSERT INTO prompt_tags VALUES (1, 1), (1, 2), (99, 1);
CREATE TABLE prompt_library_state (prompt_id INTEGER PRIMARY KEY, title TEXT);
INSERT INTO prompt_library_state VALUES (1, 'Fox');
CREATE TABLE prompt_archive (prompt_id INTEGER PRIMARY KEY, archived_at TEXT);
INSERT INTO prompt_archive VALUES (3, '2026-02-01 00:00:00');

CREATE TABLE prompt_pairs (id INTEGER PRIMARY KEY, positive_prompt_id INTEGER, negative_prompt_id INTEGER, title TEXT,
    category TEXT, notes TEXT, rating INTEGER, created_at TEXT, run_count INTEGER, archived INTEGER);
INSERT INTO prompt_pairs VALUES (1, 3, 2, 'Strict', '', '', 5, '2026-01-03 00:00:00', 2, 0),
    (2, 3, NULL, NULL, NULL, NULL, NULL, '2026-01-03 00:00:00', 0, 1);
CREATE TABLE prompt_pair_tags (pair_id INTEGER, tag_id INTEGER);
INSERT INTO prompt_pair_tags VALUES (1, 1);

CREATE TABLE workflow_documents (id INTEGER PRIMARY KEY, sha256 BLOB, byte_length INTEGER, data BLOB);
INSERT INTO workflow_documents VALUES (1, x':workflow_hash', :workflow_length, x':workflow_zlib'),
    (2, x'00', :workflow_length, x':workflow_zlib'), (3, x'01', 0, x'');
CREATE TABLE generated_images (id INTEGER PRIMARY KEY, prompt_id INTEGER, image_path TEXT, generation_time TIMESTAMP,
    file_size INTEGER, workflow_data TEXT, prompt_metadata TEXT, workflow_document_id INTEGER);
INSERT INTO generated_images VALUES
    (1, 3, 'D:\Comfy\output\fox.png', '2026-01-04 00:00:00', NULL, '{}', '{}', NULL),
    (2, 3, 'D:\Comfy\output\heron.png', '2026-01-04 00:00:00', 900, NULL, NULL, 1),
    (3, 3, 'D:\Comfy\output\Bare.png', '2026-01-04 00:00:00', NULL, '{"nodes": [], "x": NaN}', NULL, 1),
    (4, 3, 'D:\Comfy\output\torn.png', '2026-01-04 00:00:00', 901, NULL, NULL, 2),
    (5, 3, 'D:\Comfy\output\birds\gull.png', '2026-01-04 00:00:00', 5, NULL, NULL, 1),
    (6, 1, 'D:\Comfy\output\heron.png', '2026-01-03 00:00:00', 800, '{"nodes": []}', NULL, NULL);
CREATE TABLE image_prompt_pairs (id INTEGER PRIMARY KEY, image_id INTEGER, pair_id INTEGER, provenance TEXT);
INSERT INTO image_prompt_pairs VALUES (1, 2, 1, '{}');

CREATE TABLE image_favorites (root_key TEXT, relative_path TEXT);
INSERT INTO image_favorites VALUES ('d:\comfy\output', 'bare.png'), ('d:\comfy\output', 'late.png');
CREATE TABLE image_categories (root_key TEXT, relative_path TEXT, category TEXT);
INSERT INTO image_categories VALUES ('d:\comfy\output', 'birds\owl.png', 'Night');
CREATE TABLE image_collections (id INTEGER PRIMARY KEY, name TEXT);
INSERT INTO image_collections VALUES (1, 'Best');
CREATE TABLE image_collection_items (collection_id INTEGER, root_key TEXT, relative_path TEXT, added_at TEXT);
INSERT INTO image_collection_items VALUES (1, 'd:\comfy\output', 'birds/owl.png', '2026-01-05 00:00:00');
CREATE TABLE image_removals (locator TEXT, size INTEGER);
INSERT INTO image_removals VALUES ('d:\comfy\output\doubt.png', :doubt_size);
CREATE TABLE saved_views (id INTEGER PRIMARY KEY, page TEXT, name TEXT, state TEXT, position INTEGER);
INSERT INTO saved_views VALUES
    (1, 'images', 'Owls', '{"q": "owl", "source": "0", "folder": "birds", "sort": "rating", "media": "image"}', 1),
    (2, 'library', 'Red', '{"tags": ["red, white"], "sort": "rating"}', 0), (3, 'images', 'Broken', '[]', 2);

CREATE TABLE media_annotation_metadata (singleton_id INTEGER);
INSERT INTO media_annotation_metadata VALUES (1);
CREATE TABLE media_annotation_bytes (id TEXT, sha256 TEXT, size INTEGER);
INSERT INTO media_annotation_bytes VALUES ('b1', ':fox_hash', :fox_size), ('b2', ':doubt_hash', :doubt_size);
CREATE TABLE media_image_tags (byte_id TEXT, tag_id INTEGER, position INTEGER);
INSERT INTO media_image_tags VALUES ('b1', 1, 0);
CREATE TABLE media_review_items (id TEXT, byte_id TEXT, spelled_path TEXT);
INSERT INTO media_review_items VALUES ('i1', 'b2', 'D:\Comfy\output\doubt.png');
CREATE TABLE media_review_decisions (id TEXT, item_id TEXT, decision_revision INTEGER, created_at TEXT, outcome TEXT,
    evidence TEXT);
INSERT INTO media_review_decisions VALUES ('d1', 'i1', 1, '2026-01-06 00:00:00', 'unresolved', '{}'),
    ('d2', 'i1', 2, '2026-01-07 00:00:00', 'selected', '{"candidate": {"positive": {"text": "a wolf"}}}');

CREATE TABLE execution_runs (run_id TEXT PRIMARY KEY, job_id TEXT, observed_dequeue_at INTEGER,
    executor_started_at INTEGER, terminal_event_at INTEGER, outcome TEXT, exception_type TEXT);
INSERT INTO execution_runs VALUES ('r1', 'j1', 1699999999000, 1699999999100, 1700000000500, 'succeeded', NULL),
    ('r2', 'j2', 1700000050000, 1700000050100, 1700000051000, 'failed', 'ValueError'),
    ('r3', 'j3', 1700000060000, NULL, NULL, 'observed', NULL);
CREATE TABLE execution_context_texts (text_id TEXT, text_value TEXT);
INSERT INTO execution_context_texts VALUES ('t1', 'A Red Fox');
CREATE TABLE execution_prompt_snapshots (snapshot_id TEXT, raw_text_id TEXT, effective_text_id TEXT);
INSERT INTO execution_prompt_snapshots VALUES ('s1', 't1', 't1');
CREATE TABLE execution_contexts (context_id TEXT, positive_snapshot_id TEXT, negative_snapshot_id TEXT);
INSERT INTO execution_contexts VALUES ('c1', 's1', NULL);
CREATE TABLE execution_run_contexts (run_id TEXT, anchor_id TEXT, context_id TEXT, evidence_json TEXT);
INSERT INTO execution_run_contexts VALUES ('r1', '3', 'c1', '{}');
CREATE TABLE execution_run_outputs (run_id TEXT, output_node_id TEXT, image_ordinal INTEGER, folder_type TEXT,
    subfolder TEXT, filename TEXT, path_style TEXT);
INSERT INTO execution_run_outputs VALUES ('r1', '9', 0, 'output', '', 'fox.png', 'windows'),
    ('r2', '9', 0, 'output', 'birds', 'owl.png', 'windows');

CREATE TABLE "someone ""else's""" (x);
INSERT INTO "someone ""else's""" VALUES (1), (2);
