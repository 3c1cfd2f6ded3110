SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.annolab_append_only() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE restrict_violation USING MESSAGE = TG_TABLE_NAME || ' is append-only'; END $$;
CREATE FUNCTION public.annolab_label_keys() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF EXISTS (SELECT FROM (SELECT DISTINCT round_question_id AS id FROM added) AS used WHERE id IS NOT NULL AND NOT EXISTS (SELECT FROM round_questions WHERE round_questions.id = used.id)) OR EXISTS (SELECT FROM (SELECT DISTINCT object_id AS id FROM added) AS used WHERE id IS NOT NULL AND NOT EXISTS (SELECT FROM objects WHERE objects.id = used.id)) OR EXISTS (SELECT FROM (SELECT DISTINCT reviewer_id AS id FROM added) AS used WHERE id IS NOT NULL AND NOT EXISTS (SELECT FROM reviewers WHERE reviewers.id = used.id)) OR EXISTS (SELECT FROM (SELECT DISTINCT answer_id AS id FROM added) AS used WHERE id IS NOT NULL AND NOT EXISTS (SELECT FROM answers WHERE answers.id = used.id)) THEN RAISE foreign_key_violation USING MESSAGE = 'a label refers to a row that does not exist'; END IF; RETURN NULL; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.aliases (
    id integer NOT NULL,
    old_name text NOT NULL,
    new_name text NOT NULL,
    batch_id integer,
    created_at bigint NOT NULL
);
CREATE TABLE public.answers (
    id integer NOT NULL,
    question_id integer NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.batches (
    id integer NOT NULL,
    files json NOT NULL,
    options json NOT NULL,
    receipt json NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.codebooks (
    id integer NOT NULL,
    questions json NOT NULL,
    source text NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.contents (
    id integer NOT NULL,
    object_id integer NOT NULL,
    batch_id integer NOT NULL,
    group_id integer,
    digest bigint NOT NULL,
    fields text,
    text text
);
CREATE TABLE public.holdings (
    part_id integer NOT NULL,
    first_serial integer NOT NULL,
    last_serial integer NOT NULL,
    corrects boolean NOT NULL
);
CREATE TABLE public.labels (
    round_question_id integer NOT NULL,
    object_id integer NOT NULL,
    serial integer NOT NULL,
    reviewer_id integer NOT NULL,
    answer_id integer,
    state smallint NOT NULL,
    created_at bigint,
    updated_at bigint,
    duration double precision,
    annotation_id text,
    note text
);
CREATE TABLE public.models (
    id integer NOT NULL,
    reviewer_id integer NOT NULL,
    batch_id integer NOT NULL
);
CREATE TABLE public.object_groups (
    id integer NOT NULL,
    name text NOT NULL
);
CREATE TABLE public.objects (
    id integer NOT NULL,
    name text NOT NULL,
    scope integer NOT NULL,
    anonymous boolean
);
CREATE TABLE public.parts (
    id integer NOT NULL,
    batch_id integer NOT NULL,
    round_question_id integer NOT NULL,
    type text NOT NULL,
    type_declared boolean NOT NULL,
    declared_categories json NOT NULL,
    used_categories json NOT NULL
);
CREATE TABLE public.questions (
    id integer NOT NULL,
    name text NOT NULL
);
CREATE TABLE public.reviewers (
    id integer NOT NULL,
    name text NOT NULL
);
CREATE TABLE public.round_questions (
    id integer NOT NULL,
    round_id integer NOT NULL,
    question_id integer NOT NULL
);
CREATE TABLE public.rounds (
    id integer NOT NULL,
    name text NOT NULL,
    "position" integer NOT NULL,
    codebook_id integer,
    closed_at bigint
);
CREATE TABLE public.rulings (
    id integer NOT NULL,
    round_question_id integer NOT NULL,
    object_id integer NOT NULL,
    answer_id integer,
    cause text,
    clause text,
    reason text,
    made_by text,
    batch_id integer,
    created_at bigint NOT NULL
);
CREATE TABLE public.undos (
    id integer NOT NULL,
    batch_id integer NOT NULL,
    created_at bigint NOT NULL
);
INSERT INTO public.alembic_version VALUES ('annolab_0001');
INSERT INTO public.aliases VALUES (1, 'benny', 'ben', NULL, 1798920730238542);
INSERT INTO public.aliases VALUES (2, '3', 'cy', 5, 1798920730250679);
INSERT INTO public.answers VALUES (1, 1, '"A"');
INSERT INTO public.answers VALUES (2, 1, '"B"');
INSERT INTO public.batches VALUES (1, '[{"name": "one.csv", "sha256": "eedb7593d67362f6f04cae46188fb8cb85c73abd15fb1e221fd2739c16c7da4f"}]', '{"round": "one", "wide": ["ana", "ben", "cy"], "ruling_column": ["agreed"]}', '{"batch": 1, "format": "csv", "added": 24, "changed": 0, "unchanged": 0, "late": 0, "skipped": 0, "missing": 0, "questions": {"label": {"type": "nominal", "labels": 24}}, "columns": {"used": ["id", "text", "ana", "ben", "cy", "agreed"], "ignored": [], "fields": []}, "files": ["one.csv"], "rounds": ["one"], "objects": 8, "reviewers": ["ana", "ben", "cy"], "models": [], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "rulings": 1, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798920730061000);
INSERT INTO public.batches VALUES (2, '[{"name": "one.csv", "sha256": "eedb7593d67362f6f04cae46188fb8cb85c73abd15fb1e221fd2739c16c7da4f"}]', '{"round": "one", "wide": ["ana", "ben", "cy"], "ruling_column": ["agreed"], "blind": true}', '{"batch": 2, "format": "csv", "added": 24, "changed": 0, "unchanged": 0, "late": 0, "skipped": 0, "missing": 0, "questions": {"label": {"type": "nominal", "labels": 24}}, "columns": {"used": ["id", "text", "ana", "ben", "cy", "agreed"], "ignored": [], "fields": []}, "files": ["one.csv"], "rounds": ["one"], "objects": 8, "reviewers": ["ana", "ben", "cy"], "models": [], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "rulings": 0, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798920730106082);
INSERT INTO public.batches VALUES (3, '[{"name": "one.csv", "sha256": "f9f954fb790d14a821356d5fcfae8b55f402f3fe4bd89d7145ebb89346c343d5"}]', '{"round": "one", "wide": ["ana", "ben", "cy"], "ruling_column": ["agreed"]}', '{"batch": 3, "format": "csv", "added": 24, "changed": 0, "unchanged": 0, "late": 0, "skipped": 0, "missing": 0, "questions": {"label": {"type": "nominal", "labels": 24}}, "columns": {"used": ["id", "text", "ana", "ben", "cy", "agreed"], "ignored": [], "fields": []}, "files": ["one.csv"], "rounds": ["one"], "objects": 8, "reviewers": ["ana", "ben", "cy"], "models": [], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "rulings": 4, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798920730137068);
INSERT INTO public.batches VALUES (4, '[{"name": "two.csv", "sha256": "5f19c61efe754d572bcdb432ece3d6b723e1f4fe26553297a1b0c4ec7e16d675"}]', '{"round": "two", "wide": ["ana", "benny"]}', '{"batch": 4, "format": "csv", "added": 16, "changed": 0, "unchanged": 0, "late": 0, "skipped": 0, "missing": 0, "questions": {"label": {"type": "nominal", "labels": 16}}, "columns": {"used": ["id", "text", "ana", "benny"], "ignored": ["agreed"], "fields": []}, "files": ["two.csv"], "rounds": ["two"], "objects": 8, "reviewers": ["ana", "benny"], "models": [], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "rulings": 0, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798920730228557);
INSERT INTO public.batches VALUES (5, '[{"name": "two.csv", "sha256": "f49b400b64143dba8337d1a22ded2e94c8f87d3791acfe9f93dc85a01e14c681"}]', '{"round": "two", "wide": ["3"], "alias": ["3=cy"]}', '{"batch": 5, "format": "csv", "added": 8, "changed": 0, "unchanged": 0, "late": 0, "skipped": 0, "missing": 0, "questions": {"label": {"type": "nominal", "labels": 8}}, "columns": {"used": ["id", "text", "3"], "ignored": ["agreed"], "fields": []}, "files": ["two.csv"], "rounds": ["two"], "objects": 8, "reviewers": ["cy"], "models": [], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "rulings": 0, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798920730275598);
INSERT INTO public.batches VALUES (6, '[{"name": "three.csv", "sha256": "80113d13c880cfa76c90dedd11fa347575f717e7e1f5f13232f4127a02d3316a"}]', '{"round": "three", "wide": ["ana", "ben", "cy"], "ruling_column": ["agreed"]}', '{"batch": 6, "format": "csv", "added": 24, "changed": 0, "unchanged": 0, "late": 0, "skipped": 0, "missing": 0, "questions": {"label": {"type": "nominal", "labels": 24}}, "columns": {"used": ["id", "text", "ana", "ben", "cy", "agreed"], "ignored": [], "fields": []}, "files": ["three.csv"], "rounds": ["three"], "objects": 8, "reviewers": ["ana", "ben", "cy"], "models": [], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "rulings": 1, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798920730313414);
INSERT INTO public.batches VALUES (7, '[{"name": "three.csv", "sha256": "80113d13c880cfa76c90dedd11fa347575f717e7e1f5f13232f4127a02d3316a"}]', '{"round": "three", "wide": ["ana", "ben", "cy"], "ruling_column": ["agreed"]}', '{"batch": 7, "format": "csv", "added": 0, "changed": 0, "unchanged": 24, "late": 0, "skipped": 0, "missing": 0, "questions": {"label": {"type": "nominal", "labels": 24}}, "columns": {"used": ["id", "text", "ana", "ben", "cy", "agreed"], "ignored": [], "fields": []}, "files": ["three.csv"], "rounds": ["three"], "objects": 8, "reviewers": ["ana", "ben", "cy"], "models": [], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "rulings": 0, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798920730349931);
INSERT INTO public.batches VALUES (8, '[{"name": "three.csv", "sha256": "11925fa75c18112b8e6ffdb1178245e1620c4d2c6733d2dece76545ca0e2bdae"}]', '{"round": "three", "wide": ["ana", "ben", "cy"], "update_text": true}', '{"batch": 8, "format": "csv", "added": 0, "changed": 0, "unchanged": 24, "late": 0, "skipped": 0, "missing": 0, "questions": {"label": {"type": "nominal", "labels": 24}}, "columns": {"used": ["id", "text", "ana", "ben", "cy"], "ignored": ["agreed"], "fields": []}, "files": ["three.csv"], "rounds": ["three"], "objects": 8, "reviewers": ["ana", "ben", "cy"], "models": [], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "rulings": 0, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798920730403525);
INSERT INTO public.contents VALUES (1, 1, 1, NULL, 0, NULL, 'short 0');
INSERT INTO public.contents VALUES (2, 2, 1, NULL, 0, NULL, 'short 1');
INSERT INTO public.contents VALUES (3, 3, 1, NULL, 0, NULL, 'short 2');
INSERT INTO public.contents VALUES (4, 4, 1, NULL, 0, NULL, 'short 3');
INSERT INTO public.contents VALUES (5, 5, 1, NULL, 0, NULL, 'short 4');
INSERT INTO public.contents VALUES (6, 6, 1, NULL, 0, NULL, 'short 5');
INSERT INTO public.contents VALUES (7, 7, 1, NULL, 0, NULL, 'short 6');
INSERT INTO public.contents VALUES (8, 8, 1, NULL, 0, NULL, 'short 7');
INSERT INTO public.contents VALUES (9, 1, 2, NULL, 0, NULL, 'short 0');
INSERT INTO public.contents VALUES (10, 2, 2, NULL, 0, NULL, 'short 1');
INSERT INTO public.contents VALUES (11, 3, 2, NULL, 0, NULL, 'short 2');
INSERT INTO public.contents VALUES (12, 4, 2, NULL, 0, NULL, 'short 3');
INSERT INTO public.contents VALUES (13, 5, 2, NULL, 0, NULL, 'short 4');
INSERT INTO public.contents VALUES (14, 6, 2, NULL, 0, NULL, 'short 5');
INSERT INTO public.contents VALUES (15, 7, 2, NULL, 0, NULL, 'short 6');
INSERT INTO public.contents VALUES (16, 8, 2, NULL, 0, NULL, 'short 7');
INSERT INTO public.contents VALUES (17, 9, 3, NULL, 0, NULL, 'secret 0');
INSERT INTO public.contents VALUES (18, 10, 3, NULL, 0, NULL, 'secret 1');
INSERT INTO public.contents VALUES (19, 11, 3, NULL, 0, NULL, 'secret 2');
INSERT INTO public.contents VALUES (20, 12, 3, NULL, 0, NULL, 'secret 3');
INSERT INTO public.contents VALUES (21, 13, 3, NULL, 0, NULL, 'secret 4');
INSERT INTO public.contents VALUES (22, 14, 3, NULL, 0, NULL, 'secret 5');
INSERT INTO public.contents VALUES (23, 15, 3, NULL, 0, NULL, 'secret 6');
INSERT INTO public.contents VALUES (24, 16, 3, NULL, 0, NULL, 'secret 7');
INSERT INTO public.contents VALUES (25, 17, 4, NULL, 0, NULL, 'short 0');
INSERT INTO public.contents VALUES (26, 18, 4, NULL, 0, NULL, 'short 1');
INSERT INTO public.contents VALUES (27, 19, 4, NULL, 0, NULL, 'short 2');
INSERT INTO public.contents VALUES (28, 20, 4, NULL, 0, NULL, 'short 3');
INSERT INTO public.contents VALUES (29, 21, 4, NULL, 0, NULL, 'short 4');
INSERT INTO public.contents VALUES (30, 22, 4, NULL, 0, NULL, 'short 5');
INSERT INTO public.contents VALUES (31, 23, 4, NULL, 0, NULL, 'short 6');
INSERT INTO public.contents VALUES (32, 24, 4, NULL, 0, NULL, 'short 7');
INSERT INTO public.contents VALUES (33, 25, 6, NULL, 0, NULL, 'other 0');
INSERT INTO public.contents VALUES (34, 26, 6, NULL, 0, NULL, 'other 1');
INSERT INTO public.contents VALUES (35, 27, 6, NULL, 0, NULL, 'other 2');
INSERT INTO public.contents VALUES (36, 28, 6, NULL, 0, NULL, 'other 3');
INSERT INTO public.contents VALUES (37, 29, 6, NULL, 0, NULL, 'other 4');
INSERT INTO public.contents VALUES (38, 30, 6, NULL, 0, NULL, 'other 5');
INSERT INTO public.contents VALUES (39, 31, 6, NULL, 0, NULL, 'other 6');
INSERT INTO public.contents VALUES (40, 32, 6, NULL, 0, NULL, 'other 7');
INSERT INTO public.contents VALUES (41, 25, 8, NULL, 0, NULL, 'mistaken 0');
INSERT INTO public.contents VALUES (42, 26, 8, NULL, 0, NULL, 'mistaken 1');
INSERT INTO public.contents VALUES (43, 27, 8, NULL, 0, NULL, 'mistaken 2');
INSERT INTO public.contents VALUES (44, 28, 8, NULL, 0, NULL, 'mistaken 3');
INSERT INTO public.contents VALUES (45, 29, 8, NULL, 0, NULL, 'mistaken 4');
INSERT INTO public.contents VALUES (46, 30, 8, NULL, 0, NULL, 'mistaken 5');
INSERT INTO public.contents VALUES (47, 31, 8, NULL, 0, NULL, 'mistaken 6');
INSERT INTO public.contents VALUES (48, 32, 8, NULL, 0, NULL, 'mistaken 7');
INSERT INTO public.holdings VALUES (1, 0, 23, false);
INSERT INTO public.holdings VALUES (2, 24, 47, false);
INSERT INTO public.holdings VALUES (3, 48, 71, false);
INSERT INTO public.holdings VALUES (4, 0, 15, false);
INSERT INTO public.holdings VALUES (5, 16, 23, false);
INSERT INTO public.holdings VALUES (6, 0, 23, false);
INSERT INTO public.holdings VALUES (7, 0, 23, false);
INSERT INTO public.holdings VALUES (8, 0, 23, false);
INSERT INTO public.labels VALUES (1, 1, 0, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 1, 1, 2, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 1, 2, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 2, 3, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 2, 4, 2, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 2, 5, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 3, 6, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 3, 7, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 3, 8, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 4, 9, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 4, 10, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 4, 11, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 5, 12, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 5, 13, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 5, 14, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 6, 15, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 6, 16, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 6, 17, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 7, 18, 1, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 7, 19, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 7, 20, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 8, 21, 1, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 8, 22, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 8, 23, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 1, 24, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 1, 25, 2, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 1, 26, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 2, 27, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 2, 28, 2, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 2, 29, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 3, 30, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 3, 31, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 3, 32, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 4, 33, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 4, 34, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 4, 35, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 5, 36, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 5, 37, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 5, 38, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 6, 39, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 6, 40, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 6, 41, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 7, 42, 1, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 7, 43, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 7, 44, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 8, 45, 1, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 8, 46, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 8, 47, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 9, 48, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 9, 49, 2, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 9, 50, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 10, 51, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 10, 52, 2, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 10, 53, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 11, 54, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 11, 55, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 11, 56, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 12, 57, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 12, 58, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 12, 59, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 13, 60, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 13, 61, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 13, 62, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 14, 63, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 14, 64, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 14, 65, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 15, 66, 1, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 15, 67, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 15, 68, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 16, 69, 1, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 16, 70, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 16, 71, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 17, 0, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 17, 1, 4, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 18, 2, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 18, 3, 4, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 19, 4, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 19, 5, 4, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 20, 6, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 20, 7, 4, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 21, 8, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 21, 9, 4, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 22, 10, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 22, 11, 4, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 23, 12, 1, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 23, 13, 4, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 24, 14, 1, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 24, 15, 4, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 17, 16, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 18, 17, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 19, 18, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 20, 19, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 21, 20, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 22, 21, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 23, 22, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 24, 23, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 25, 0, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 25, 1, 2, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 25, 2, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 26, 3, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 26, 4, 2, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 26, 5, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 27, 6, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 27, 7, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 27, 8, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 28, 9, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 28, 10, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 28, 11, 3, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 29, 12, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 29, 13, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 29, 14, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 30, 15, 1, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 30, 16, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 30, 17, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 31, 18, 1, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 31, 19, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 31, 20, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 32, 21, 1, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 32, 22, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 32, 23, 3, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.objects VALUES (1, 'a0', 0, NULL);
INSERT INTO public.objects VALUES (2, 'a1', 0, NULL);
INSERT INTO public.objects VALUES (3, 'a2', 0, NULL);
INSERT INTO public.objects VALUES (4, 'a3', 0, NULL);
INSERT INTO public.objects VALUES (5, 'a4', 0, NULL);
INSERT INTO public.objects VALUES (6, 'a5', 0, NULL);
INSERT INTO public.objects VALUES (7, 'a6', 0, NULL);
INSERT INTO public.objects VALUES (8, 'a7', 0, NULL);
INSERT INTO public.objects VALUES (9, 'x0', 0, NULL);
INSERT INTO public.objects VALUES (10, 'x1', 0, NULL);
INSERT INTO public.objects VALUES (11, 'x2', 0, NULL);
INSERT INTO public.objects VALUES (12, 'x3', 0, NULL);
INSERT INTO public.objects VALUES (13, 'x4', 0, NULL);
INSERT INTO public.objects VALUES (14, 'x5', 0, NULL);
INSERT INTO public.objects VALUES (15, 'x6', 0, NULL);
INSERT INTO public.objects VALUES (16, 'x7', 0, NULL);
INSERT INTO public.objects VALUES (17, 'b0', 0, NULL);
INSERT INTO public.objects VALUES (18, 'b1', 0, NULL);
INSERT INTO public.objects VALUES (19, 'b2', 0, NULL);
INSERT INTO public.objects VALUES (20, 'b3', 0, NULL);
INSERT INTO public.objects VALUES (21, 'b4', 0, NULL);
INSERT INTO public.objects VALUES (22, 'b5', 0, NULL);
INSERT INTO public.objects VALUES (23, 'b6', 0, NULL);
INSERT INTO public.objects VALUES (24, 'b7', 0, NULL);
INSERT INTO public.objects VALUES (25, 'c0', 0, NULL);
INSERT INTO public.objects VALUES (26, 'c1', 0, NULL);
INSERT INTO public.objects VALUES (27, 'c2', 0, NULL);
INSERT INTO public.objects VALUES (28, 'c3', 0, NULL);
INSERT INTO public.objects VALUES (29, 'c4', 0, NULL);
INSERT INTO public.objects VALUES (30, 'c5', 0, NULL);
INSERT INTO public.objects VALUES (31, 'c6', 0, NULL);
INSERT INTO public.objects VALUES (32, 'c7', 0, NULL);
INSERT INTO public.parts VALUES (1, 1, 1, 'nominal', false, '[]', '["A", "B"]');
INSERT INTO public.parts VALUES (2, 2, 1, 'nominal', false, '[]', '["A", "B"]');
INSERT INTO public.parts VALUES (3, 3, 1, 'nominal', false, '[]', '["A", "B"]');
INSERT INTO public.parts VALUES (4, 4, 2, 'nominal', false, '[]', '["A", "B"]');
INSERT INTO public.parts VALUES (5, 5, 2, 'nominal', false, '[]', '["A", "B"]');
INSERT INTO public.parts VALUES (6, 6, 3, 'nominal', false, '[]', '["A", "B"]');
INSERT INTO public.parts VALUES (7, 7, 3, 'nominal', false, '[]', '["A", "B"]');
INSERT INTO public.parts VALUES (8, 8, 3, 'nominal', false, '[]', '["A", "B"]');
INSERT INTO public.questions VALUES (1, 'label');
INSERT INTO public.reviewers VALUES (1, 'ana');
INSERT INTO public.reviewers VALUES (2, 'ben');
INSERT INTO public.reviewers VALUES (3, 'cy');
INSERT INTO public.reviewers VALUES (4, 'benny');
INSERT INTO public.round_questions VALUES (1, 1, 1);
INSERT INTO public.round_questions VALUES (2, 2, 1);
INSERT INTO public.round_questions VALUES (3, 3, 1);
INSERT INTO public.rounds VALUES (2, 'two', 2, NULL, NULL);
INSERT INTO public.rounds VALUES (3, 'three', 3, NULL, NULL);
INSERT INTO public.rounds VALUES (1, 'pilot', 1, NULL, NULL);
INSERT INTO public.rulings VALUES (1, 1, 3, 1, NULL, NULL, NULL, NULL, 1, 1798920730058822);
INSERT INTO public.rulings VALUES (2, 1, 9, 2, NULL, NULL, NULL, NULL, 3, 1798920730135399);
INSERT INTO public.rulings VALUES (3, 1, 10, 2, NULL, NULL, NULL, NULL, 3, 1798920730135399);
INSERT INTO public.rulings VALUES (4, 1, 11, 2, NULL, NULL, NULL, NULL, 3, 1798920730135399);
INSERT INTO public.rulings VALUES (5, 1, 12, 2, NULL, NULL, NULL, NULL, 3, 1798920730135399);
INSERT INTO public.rulings VALUES (6, 1, 4, 2, 'slip', NULL, NULL, 'lead', NULL, 1798920730161037);
INSERT INTO public.rulings VALUES (7, 3, 28, 1, NULL, NULL, NULL, NULL, 6, 1798920730298820);
INSERT INTO public.undos VALUES (1, 1, 1798920730065538);
INSERT INTO public.undos VALUES (2, 3, 1798920730140747);
INSERT INTO public.undos VALUES (3, 6, 1798920730353566);
INSERT INTO public.undos VALUES (4, 8, 1798920730407170);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.aliases
    ADD CONSTRAINT pk_aliases PRIMARY KEY (id);
ALTER TABLE ONLY public.answers
    ADD CONSTRAINT pk_answers PRIMARY KEY (id);
ALTER TABLE ONLY public.batches
    ADD CONSTRAINT pk_batches PRIMARY KEY (id);
ALTER TABLE ONLY public.codebooks
    ADD CONSTRAINT pk_codebooks PRIMARY KEY (id);
ALTER TABLE ONLY public.contents
    ADD CONSTRAINT pk_contents PRIMARY KEY (id);
ALTER TABLE ONLY public.holdings
    ADD CONSTRAINT pk_holdings PRIMARY KEY (part_id, first_serial);
ALTER TABLE ONLY public.labels
    ADD CONSTRAINT pk_labels PRIMARY KEY (round_question_id, object_id, serial);
ALTER TABLE ONLY public.models
    ADD CONSTRAINT pk_models PRIMARY KEY (id);
ALTER TABLE ONLY public.object_groups
    ADD CONSTRAINT pk_object_groups PRIMARY KEY (id);
ALTER TABLE ONLY public.objects
    ADD CONSTRAINT pk_objects PRIMARY KEY (id);
ALTER TABLE ONLY public.parts
    ADD CONSTRAINT pk_parts PRIMARY KEY (id);
ALTER TABLE ONLY public.questions
    ADD CONSTRAINT pk_questions PRIMARY KEY (id);
ALTER TABLE ONLY public.reviewers
    ADD CONSTRAINT pk_reviewers PRIMARY KEY (id);
ALTER TABLE ONLY public.round_questions
    ADD CONSTRAINT pk_round_questions PRIMARY KEY (id);
ALTER TABLE ONLY public.rounds
    ADD CONSTRAINT pk_rounds PRIMARY KEY (id);
ALTER TABLE ONLY public.rulings
    ADD CONSTRAINT pk_rulings PRIMARY KEY (id);
ALTER TABLE ONLY public.undos
    ADD CONSTRAINT pk_undos PRIMARY KEY (id);
ALTER TABLE ONLY public.objects
    ADD CONSTRAINT uq_objects_name UNIQUE (name, scope);
ALTER TABLE ONLY public.round_questions
    ADD CONSTRAINT uq_round_questions_round_id UNIQUE (round_id, question_id);
ALTER TABLE ONLY public.undos
    ADD CONSTRAINT uq_undos_batch_id UNIQUE (batch_id);
CREATE INDEX ix_answers_question_id ON public.answers USING btree (question_id);
CREATE INDEX ix_contents_object_id ON public.contents USING btree (object_id);
CREATE INDEX ix_rulings_object_id ON public.rulings USING btree (object_id);
CREATE TRIGGER aliases_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.aliases FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER answers_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.answers FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER batches_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.batches FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER codebooks_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.codebooks FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER contents_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.contents FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER holdings_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.holdings FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER labels_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.labels FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER labels_keys AFTER INSERT ON public.labels REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_label_keys();
CREATE TRIGGER models_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.models FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER object_groups_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.object_groups FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER objects_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.objects FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER parts_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.parts FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER questions_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.questions FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER reviewers_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.reviewers FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER round_questions_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.round_questions FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER rulings_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.rulings FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER undos_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.undos FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
ALTER TABLE ONLY public.aliases
    ADD CONSTRAINT fk_aliases_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.answers
    ADD CONSTRAINT fk_answers_question_id FOREIGN KEY (question_id) REFERENCES public.questions(id);
ALTER TABLE ONLY public.contents
    ADD CONSTRAINT fk_contents_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.contents
    ADD CONSTRAINT fk_contents_group_id FOREIGN KEY (group_id) REFERENCES public.object_groups(id);
ALTER TABLE ONLY public.contents
    ADD CONSTRAINT fk_contents_object_id FOREIGN KEY (object_id) REFERENCES public.objects(id);
ALTER TABLE ONLY public.holdings
    ADD CONSTRAINT fk_holdings_part_id FOREIGN KEY (part_id) REFERENCES public.parts(id);
ALTER TABLE ONLY public.models
    ADD CONSTRAINT fk_models_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.models
    ADD CONSTRAINT fk_models_reviewer_id FOREIGN KEY (reviewer_id) REFERENCES public.reviewers(id);
ALTER TABLE ONLY public.parts
    ADD CONSTRAINT fk_parts_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.parts
    ADD CONSTRAINT fk_parts_round_question_id FOREIGN KEY (round_question_id) REFERENCES public.round_questions(id);
ALTER TABLE ONLY public.round_questions
    ADD CONSTRAINT fk_round_questions_question_id FOREIGN KEY (question_id) REFERENCES public.questions(id);
ALTER TABLE ONLY public.round_questions
    ADD CONSTRAINT fk_round_questions_round_id FOREIGN KEY (round_id) REFERENCES public.rounds(id);
ALTER TABLE ONLY public.rounds
    ADD CONSTRAINT fk_rounds_codebook_id FOREIGN KEY (codebook_id) REFERENCES public.codebooks(id);
ALTER TABLE ONLY public.rulings
    ADD CONSTRAINT fk_rulings_answer_id FOREIGN KEY (answer_id) REFERENCES public.answers(id);
ALTER TABLE ONLY public.rulings
    ADD CONSTRAINT fk_rulings_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.rulings
    ADD CONSTRAINT fk_rulings_object_id FOREIGN KEY (object_id) REFERENCES public.objects(id);
ALTER TABLE ONLY public.rulings
    ADD CONSTRAINT fk_rulings_round_question_id FOREIGN KEY (round_question_id) REFERENCES public.round_questions(id);
ALTER TABLE ONLY public.undos
    ADD CONSTRAINT fk_undos_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id) DEFERRABLE INITIALLY DEFERRED;
