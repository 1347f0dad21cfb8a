-- From format 2: files as occasions, and exclusions of one spelling or made in one step.

CREATE OR REPLACE TABLE sources AS SELECT *, '' AS occasion FROM sources;

CREATE OR REPLACE TABLE exclusions AS SELECT *, '' AS spelling, '' AS step FROM exclusions;
