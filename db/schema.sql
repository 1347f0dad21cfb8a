-- References are enforced by the store: DuckDB cannot delete a child and then its parent in one
-- transaction under foreign keys. Times are seconds from the start of the trial.

CREATE TABLE schema_version (version INTEGER NOT NULL);

CREATE SEQUENCE ids;

CREATE TABLE studies (
    id BIGINT NOT NULL,
    name TEXT NOT NULL,
    revision BIGINT NOT NULL,
    last_opened BIGINT NOT NULL
);

-- One row per imported file. `mapping`, `attributes` and `notes` are JSON.
CREATE TABLE sources (
    id BIGINT NOT NULL,
    study_id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    on_duplicate TEXT NOT NULL,
    mapping TEXT NOT NULL,
    attributes TEXT NOT NULL,
    notes TEXT NOT NULL
);

-- A file's frames, in tables named <kind>_<frame>. `row_index` keeps their order, and `trial` and
-- `review` refer to it within the same source.
CREATE TABLE tds_trials (
    source_id BIGINT, row_index BIGINT,
    product TEXT, panelist TEXT, replicate TEXT, condition TEXT, duration DOUBLE
);
CREATE TABLE tds_events (
    source_id BIGINT, row_index BIGINT,
    trial BIGINT, attribute TEXT, start DOUBLE, stop DOUBLE
);
CREATE TABLE tl_trials (
    source_id BIGINT, row_index BIGINT,
    product TEXT, panelist TEXT, replicate TEXT, condition TEXT, duration DOUBLE
);
CREATE TABLE tl_events (
    source_id BIGINT, row_index BIGINT,
    trial BIGINT, score DOUBLE, start DOUBLE, stop DOUBLE
);
CREATE TABLE qda_reviews (
    source_id BIGINT, row_index BIGINT,
    product TEXT, panelist TEXT, replicate TEXT,
    experience DOUBLE, date TIMESTAMP, batch TEXT, quality DOUBLE
);
CREATE TABLE qda_ratings (
    source_id BIGINT, row_index BIGINT,
    review BIGINT, attribute TEXT, score DOUBLE
);
CREATE TABLE liking_scores (
    source_id BIGINT, row_index BIGINT,
    product TEXT, consumer TEXT, score DOUBLE
);
CREATE TABLE liking_descriptors (
    source_id BIGINT, row_index BIGINT,
    consumer TEXT, descriptor TEXT, value TEXT
);

CREATE TABLE exclusions (
    study_id BIGINT, row_index BIGINT,
    scope TEXT, name TEXT, reason TEXT, kind TEXT, product TEXT, replicate TEXT, condition TEXT
);

-- `role` is product or attribute for a renaming, and offered for an attribute never clicked.
CREATE TABLE names (study_id BIGINT, row_index BIGINT, role TEXT, in_file TEXT, in_study TEXT);

-- Each page's last choices. `value` is JSON.
CREATE TABLE settings (study_id BIGINT, page TEXT, name TEXT, value TEXT);

-- Slow results of the current revision, as archives of Parquet and JSON. `key` holds the analysis,
-- its settings and its seed.
CREATE TABLE results (id BIGINT, study_id BIGINT, revision BIGINT, key TEXT, archive BLOB);
