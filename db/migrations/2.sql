-- From format 1: named data sets, conditions for scores, facts, and exclusions pinned to files.
-- A source with no data set, and an exclusion with no file, are settled when the study is loaded.

CREATE OR REPLACE TABLE sources AS SELECT *, '' AS dataset FROM sources;

CREATE TABLE qda_evaluations AS
SELECT source_id, row_index, product, panelist, replicate, '' AS condition,
    experience, date, batch, quality
FROM qda_reviews;
DROP TABLE qda_reviews;

CREATE OR REPLACE TABLE qda_ratings AS
SELECT source_id, row_index, review AS evaluation, attribute, score FROM qda_ratings;

CREATE TABLE liking_ratings AS
SELECT source_id, row_index, product, consumer, '' AS condition, score, NULL::DOUBLE AS position
FROM liking_scores;
DROP TABLE liking_scores;

CREATE TABLE source_facts AS
SELECT source_id, row_index, 'consumer' AS about, consumer AS name, descriptor AS field, value
FROM liking_descriptors;
DROP TABLE liking_descriptors;

CREATE TABLE study_facts (
    study_id BIGINT, row_index BIGINT, about TEXT, name TEXT, field TEXT, value TEXT
);

CREATE OR REPLACE TABLE exclusions AS
SELECT *, '' AS dataset, '' AS file, '' AS digest FROM exclusions;

CREATE TABLE offered AS
SELECT study_id, row_index, 'TDS' AS dataset, in_file AS attribute FROM names WHERE role = 'offered';
DELETE FROM names WHERE role = 'offered';

UPDATE settings SET page = 'consumers' WHERE page = 'prefmap' AND name = 'n_segments';

-- Kept results are only a cache, and these have another version's numbers.
CREATE OR REPLACE TABLE results (id BIGINT, study_id BIGINT, key TEXT, archive BLOB);
