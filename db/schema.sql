-- The present format. A change here, or to a kind's frames, needs a script in migrations/.
-- The data's own tables, named <kind>_<frame>, are made from the kinds' declarations in tables.py.
--
-- References are enforced by the store: DuckDB cannot delete a child and then its parent in one
-- transaction under foreign keys. `row_index` keeps the order of an owner's rows.

CREATE TABLE schema_version (version INTEGER NOT NULL);

CREATE SEQUENCE ids;

CREATE TABLE studies (
    id BIGINT NOT NULL,
    name TEXT NOT NULL,
    revision BIGINT NOT NULL,
    last_opened BIGINT NOT NULL
);

-- One row for what an imported file gave of one kind. `mapping`, `attributes` and `notes` are JSON.
CREATE TABLE sources (
    id BIGINT,
    study_id BIGINT,
    kind TEXT,
    name TEXT,
    sha256 TEXT,
    on_duplicate TEXT,
    mapping TEXT,
    attributes TEXT,
    notes TEXT,
    dataset TEXT,
    occasion TEXT
);

-- What a file says, and what the analyst says, of a product, attribute, panelist or consumer.
CREATE TABLE source_facts (
    source_id BIGINT, row_index BIGINT, about TEXT, name TEXT, field TEXT, value TEXT
);
CREATE TABLE study_facts (
    study_id BIGINT, row_index BIGINT, about TEXT, name TEXT, field TEXT, value TEXT
);

CREATE TABLE exclusions (
    study_id BIGINT, row_index BIGINT,
    scope TEXT, name TEXT, reason TEXT, kind TEXT, product TEXT, replicate TEXT, condition TEXT,
    dataset TEXT, file TEXT, digest TEXT, spelling TEXT, step TEXT
);

-- `role` is product or attribute.
CREATE TABLE names (study_id BIGINT, row_index BIGINT, role TEXT, in_file TEXT, in_study TEXT);

-- Attributes that were on the screen but never clicked.
CREATE TABLE offered (study_id BIGINT, row_index BIGINT, dataset TEXT, attribute TEXT);

-- Each page's last choices. `value` is JSON.
CREATE TABLE settings (study_id BIGINT, page TEXT, name TEXT, value TEXT);

-- Slow results, as archives of Parquet and JSON. `key` holds the analysis, the fingerprints of its
-- data, its settings and its seed.
CREATE TABLE results (id BIGINT, study_id BIGINT, key TEXT, archive BLOB);
