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
CREATE TABLE public.assignments (
    id integer NOT NULL,
    batch_id integer NOT NULL,
    round_id integer NOT NULL,
    reviewer_id integer NOT NULL,
    number integer NOT NULL,
    object_id integer NOT NULL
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
CREATE TABLE public.draws (
    id integer NOT NULL,
    next_batch integer NOT NULL,
    objects json NOT NULL
);
CREATE TABLE public.erasures (
    id integer NOT NULL,
    record json NOT NULL,
    created_at bigint NOT NULL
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
CREATE TABLE public.prefills (
    part_id integer NOT NULL,
    first_serial integer NOT NULL,
    last_serial integer NOT NULL,
    model text NOT NULL
);
CREATE TABLE public.questions (
    id integer NOT NULL,
    name text NOT NULL
);
CREATE TABLE public.restatements (
    id integer NOT NULL,
    batch_id integer NOT NULL,
    kind text NOT NULL,
    first_id integer NOT NULL,
    last_id integer NOT NULL
);
CREATE TABLE public.reviewers (
    id integer NOT NULL,
    name text NOT NULL
);
CREATE TABLE public.round_names (
    id integer NOT NULL,
    round_id integer NOT NULL,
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
CREATE TABLE public.skips (
    id integer NOT NULL,
    batch_id integer NOT NULL,
    assignment_id integer NOT NULL,
    round_question_id integer NOT NULL
);
CREATE TABLE public.syncs (
    id integer NOT NULL,
    source text NOT NULL,
    mark json NOT NULL
);
CREATE TABLE public.tasks (
    id integer NOT NULL,
    round_id integer NOT NULL,
    object_id integer NOT NULL,
    reviewer_id integer NOT NULL,
    digest bigint NOT NULL
);
CREATE TABLE public.undos (
    id integer NOT NULL,
    batch_id integer NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.unmeasured (
    id integer NOT NULL,
    batch_id integer NOT NULL,
    round_id integer NOT NULL,
    object_id integer,
    reviewer_id integer,
    counts text NOT NULL
);
CREATE TABLE public.withdrawals (
    id integer NOT NULL,
    kind text NOT NULL,
    first_id integer NOT NULL,
    last_id integer NOT NULL,
    created_at bigint NOT NULL
);
INSERT INTO public.alembic_version VALUES ('annolab_0002');
INSERT INTO public.aliases VALUES (1, '2', 'two', 1, 1798894527309387);
INSERT INTO public.aliases VALUES (2, 'three', 'drei', NULL, 1798894527600573);
INSERT INTO public.answers VALUES (1, 1, '"B"');
INSERT INTO public.answers VALUES (2, 1, '"A"');
INSERT INTO public.answers VALUES (3, 2, '["x","y"]');
INSERT INTO public.answers VALUES (4, 2, '"x"');
INSERT INTO public.answers VALUES (5, 3, '{"spans":[[0,4,"x"]]}');
INSERT INTO public.answers VALUES (6, 3, '{"spans":[[2,6,"x"]]}');
INSERT INTO public.assignments VALUES (1, 8, 3, 1, 1, 12);
INSERT INTO public.assignments VALUES (2, 8, 3, 1, 2, 11);
INSERT INTO public.assignments VALUES (3, 8, 3, 1, 3, 13);
INSERT INTO public.batches VALUES (1, '[{"name": "a.csv", "sha256": "d7cafe81520e0a96c453dad811c7485fb71e54907d9120dfe32068ae2702731c"}]', '{"round": "first", "alias": ["2=two"], "models": ["bot"]}', '{"batch": 1, "format": "csv", "added": 25, "changed": 0, "unchanged": 0, "late": 0, "skipped": 0, "missing": 0, "questions": {"label": {"type": "nominal", "labels": 25}}, "columns": {"used": ["object", "reviewer", "label", "text", "group", "time", "note"], "ignored": [], "fields": []}, "files": ["a.csv"], "rounds": ["first"], "objects": 8, "reviewers": ["one", "two", "three"], "models": ["bot"], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "rulings": 0, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798894527347679);
INSERT INTO public.batches VALUES (2, '[{"name": "b.csv", "sha256": "93991776b7271e07cd2537c523d5687c5c678573579fff7681ea06e7079a036c"}]', '{"round": "first", "correction": true}', '{"batch": 2, "format": "csv", "added": 0, "changed": 1, "unchanged": 0, "late": 0, "skipped": 0, "missing": 0, "questions": {"label": {"type": "nominal", "labels": 1}}, "columns": {"used": ["object", "reviewer", "label"], "ignored": [], "fields": []}, "files": ["b.csv"], "rounds": ["first"], "objects": 1, "reviewers": ["one"], "models": [], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 1, "absent": 7, "kept_in_other_rounds": {}, "rulings": 0, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798894527381000);
INSERT INTO public.batches VALUES (3, '[{"name": "c.csv", "sha256": "12a533dd4adbb2cd69c8feafd9b4153c1d90152b84dcdd99bba5ac556c50966d"}]', '{"round": "first"}', '{"batch": 3, "format": "csv", "added": 0, "changed": 2, "unchanged": 0, "late": 0, "skipped": 0, "missing": 0, "questions": {"label": {"type": "nominal", "labels": 2}}, "columns": {"used": ["object", "reviewer", "label"], "ignored": [], "fields": []}, "files": ["c.csv"], "rounds": ["first"], "objects": 2, "reviewers": ["two"], "models": [], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 0, "absent": 6, "kept_in_other_rounds": {}, "rulings": 0, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798894527413113);
INSERT INTO public.batches VALUES (4, '[{"name": "d.csv", "sha256": "ddf4f92fc3706e6957e6c564cfd9468d0e7c2421ef4b48e78ce73f1cd140677f"}]', '{"round": "first"}', '{"batch": 4, "format": "csv", "added": 2, "changed": 0, "unchanged": 0, "late": 0, "skipped": 0, "missing": 0, "questions": {"label": {"type": "nominal", "labels": 2}}, "columns": {"used": ["object", "reviewer", "label"], "ignored": [], "fields": []}, "files": ["d.csv"], "rounds": ["first"], "objects": 1, "reviewers": ["one", "two"], "models": [], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "rulings": 0, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798894527445549);
INSERT INTO public.batches VALUES (5, '[{"name": "e.csv", "sha256": "2a3e25e953cd61516ae1dd00d6ee282a2862e5a6958c37445d981301bc3b5a99"}]', '{"round": "first", "late": true}', '{"batch": 5, "format": "csv", "added": 0, "changed": 0, "unchanged": 0, "late": 1, "skipped": 0, "missing": 0, "questions": {"label": {"type": "nominal", "labels": 1}}, "columns": {"used": ["object", "reviewer", "label"], "ignored": [], "fields": []}, "files": ["e.csv"], "rounds": ["first"], "objects": 1, "reviewers": ["four"], "models": [], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "rulings": 0, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798894527523697);
INSERT INTO public.batches VALUES (6, '[{"name": "f.csv", "sha256": "4a03857142b4cc862d3044ea4cb42013eff6be070c4869f12210df54555a4073"}]', '{"round": "second", "label_column": ["tags"], "multi": ";"}', '{"batch": 6, "format": "csv", "added": 4, "changed": 0, "unchanged": 0, "late": 0, "skipped": 0, "missing": 0, "questions": {"tags": {"type": "multi", "labels": 4}}, "columns": {"used": ["object", "reviewer", "tags"], "ignored": [], "fields": []}, "files": ["f.csv"], "rounds": ["second"], "objects": 2, "reviewers": ["one", "two"], "models": [], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "rulings": 0, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798894527558990);
INSERT INTO public.batches VALUES (7, '[{"name": "g.csv", "sha256": "8ed4e25ddd6f9dffbc15f8a347452514c9856412fbeefe5e989582ff500b4162"}]', '{"round": "second"}', '{"batch": 7, "format": "csv", "added": 4, "changed": 0, "unchanged": 0, "late": 0, "skipped": 0, "missing": 0, "questions": {"marks": {"type": "spans", "labels": 4}}, "columns": {"used": ["object", "reviewer", "label", "start", "end", "question"], "ignored": [], "fields": []}, "files": ["g.csv"], "rounds": ["second"], "objects": 2, "reviewers": ["one", "two"], "models": [], "skipped_by_kind": {}, "respelt": 0, "edited_before_ingest": 0, "matched_by_text": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "rulings": 0, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1798894527595393);
INSERT INTO public.batches VALUES (8, '[]', '{"round": "sheets", "text_header": "text", "shown": [], "checks": {"3": []}}', '{"batch": 8, "format": "handed out", "added": 0, "changed": 0, "unchanged": 0, "late": 0, "skipped": 0, "missing": 0, "inapplicable": 0, "contrary": [], "questions": {}, "columns": {"used": [], "ignored": [], "fields": [], "worded": [], "layout": []}, "files": [], "rounds": ["sheets"], "objects": 3, "reviewers": ["one"], "models": [], "skipped_by_kind": {}, "respelt": 0, "refusals": 0, "unmeasured": [], "edited_before_ingest": 0, "revised_in_files": 0, "matched_by_text": 0, "looks_mended": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "joined": 0, "taken_as_repeats": {}, "deleted": 0, "deletions": [], "shifts": [], "rulings": 0, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1799093172696045);
INSERT INTO public.batches VALUES (9, '[{"name": "sheets-one.xlsx", "sha256": "b9a22f745e56c84990c3bb0adbdf484764c253bcde244844559ab50dae599e1c"}]', '{"repeat": true}', '{"batch": 9, "format": "annolab''s sheets", "added": 1, "changed": 0, "unchanged": 0, "late": 0, "skipped": 2, "missing": 3, "inapplicable": 0, "contrary": [], "questions": {"label": {"type": "nominal", "labels": 1}, "tags": {"type": "multi", "labels": 0}}, "columns": {"used": [], "ignored": [], "fields": [], "worded": [], "layout": []}, "files": ["sheets-one.xlsx"], "rounds": ["sheets"], "objects": 1, "reviewers": ["one"], "models": [], "skipped_by_kind": {"skip": 2}, "respelt": 0, "refusals": 0, "unmeasured": [], "edited_before_ingest": 0, "revised_in_files": 0, "matched_by_text": 0, "looks_mended": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "joined": 0, "taken_as_repeats": {}, "deleted": 0, "deletions": [], "shifts": [], "rulings": 0, "changes": [], "remarks": [], "dry_run": false, "created_store": null}', 1799093173654470);
INSERT INTO public.batches VALUES (10, '[{"name": "tasks.json", "sha256": "32819f00143a69911fba5f5ffa1e856b6d6c730268a7c5d039bc39480aa9e336"}]', '{"round": "week"}', '{"batch": 10, "format": "label-studio", "added": 8, "changed": 0, "unchanged": 0, "late": 0, "skipped": 2, "missing": 0, "inapplicable": 0, "contrary": [], "questions": {"label": {"type": "nominal", "labels": 8}}, "columns": {"used": [], "ignored": [], "fields": [], "worded": [], "layout": []}, "files": ["tasks.json"], "rounds": ["week"], "objects": 2, "reviewers": ["1", "7", "erased-1"], "models": ["weak"], "skipped_by_kind": {"shape": 2}, "respelt": 0, "refusals": 0, "unmeasured": [{"question": "box", "what": "points", "count": 2}], "edited_before_ingest": 0, "revised_in_files": 0, "matched_by_text": 0, "looks_mended": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "joined": 0, "taken_as_repeats": {}, "deleted": 0, "deletions": [], "shifts": [], "rulings": 0, "changes": [], "remarks": ["Annotations begun from a model''s prediction: 2. Reviewers who see one suggestion agree more than they would alone."], "dry_run": false, "created_store": null}', 1799093175279974);
INSERT INTO public.batches VALUES (11, '[{"name": "tasks.json", "sha256": "ba1cf645cca204d3e4b9e7b5c8d845ee49b9c3e8d637761d4983fb1850d2dd56"}]', '{"round": "week"}', '{"batch": 11, "format": "label-studio", "added": 1, "changed": 0, "unchanged": 7, "late": 0, "skipped": 2, "missing": 0, "inapplicable": 0, "contrary": [], "questions": {"label": {"type": "nominal", "labels": 8}}, "columns": {"used": [], "ignored": [], "fields": [], "worded": [], "layout": []}, "files": ["tasks.json"], "rounds": ["week"], "objects": 2, "reviewers": ["1", "9", "erased-1", "7"], "models": ["weak"], "skipped_by_kind": {"shape": 2}, "respelt": 0, "refusals": 0, "unmeasured": [{"question": "box", "what": "points", "count": 2}], "edited_before_ingest": 0, "revised_in_files": 0, "matched_by_text": 0, "looks_mended": 0, "corrected": 0, "absent": 0, "kept_in_other_rounds": {}, "joined": 0, "taken_as_repeats": {}, "deleted": 1, "deletions": [], "shifts": [], "rulings": 0, "changes": [], "remarks": ["Annotations begun from a model''s prediction: 2. Reviewers who see one suggestion agree more than they would alone."], "dry_run": false, "created_store": null}', 1799093177754233);
INSERT INTO public.codebooks VALUES (1, '[{"name": "label", "type": "nominal", "categories": [{"id": "A", "definition": "First.", "value": null, "aliases": [], "replaces": [], "split_from": null, "examples": []}, {"id": "B", "definition": null, "value": null, "aliases": [], "replaces": [], "split_from": null, "examples": []}], "weights": null, "clauses": {"1": "Simulated."}}, {"name": "tags", "type": "multi", "categories": [{"id": "x", "definition": null, "value": null, "aliases": [], "replaces": [], "split_from": null, "examples": []}, {"id": "y", "definition": null, "value": null, "aliases": [], "replaces": [], "split_from": null, "examples": []}], "weights": null, "clauses": {}}, {"name": "marks", "type": "spans", "categories": [{"id": "x", "definition": null, "value": null, "aliases": [], "replaces": [], "split_from": null, "examples": []}], "weights": null, "clauses": {}}]', 'questions:
  label:
    categories:
      - {id: A, definition: First.}
      - B
    clauses:
      "1": Simulated.
  tags: {type: multi, categories: [x, y]}
  marks: {type: spans, categories: [x]}
', 1798894527273766);
INSERT INTO public.contents VALUES (1, 1, 1, 1, 7799180248000898131, NULL, 'Simulated text of object o1');
INSERT INTO public.contents VALUES (2, 2, 1, 2, 946266877726185577, NULL, 'Simulated text of object o2');
INSERT INTO public.contents VALUES (3, 3, 1, 3, 1149076780616117899, NULL, 'Simulated text of object o3');
INSERT INTO public.contents VALUES (4, 4, 1, 4, 4281219208313767670, NULL, 'Simulated text of object o4');
INSERT INTO public.contents VALUES (5, 5, 1, 1, 946331410732148031, NULL, 'Simulated text of object o5');
INSERT INTO public.contents VALUES (6, 6, 1, 2, 5988624468483323314, NULL, 'Simulated text of object o6');
INSERT INTO public.contents VALUES (7, 7, 1, 3, 8399822120630162194, NULL, 'Simulated text of object o7');
INSERT INTO public.contents VALUES (8, 8, 1, 4, 1277988698133234424, NULL, 'Simulated text of object o8');
INSERT INTO public.contents VALUES (9, 11, 8, NULL, 4647309383717368411, NULL, 'A simulated post');
INSERT INTO public.contents VALUES (10, 12, 8, NULL, 8906143368620540698, NULL, 'Another');
INSERT INTO public.contents VALUES (11, 13, 8, NULL, 7076682221411033359, NULL, 'A third');
INSERT INTO public.contents VALUES (12, 14, 10, NULL, 3938232792104118990, NULL, 'Simulated message number 101.');
INSERT INTO public.contents VALUES (13, 15, 10, NULL, 616364063962089949, NULL, '[erased 366317551546]');
INSERT INTO public.draws VALUES (1, 12, '[14, 15]');
INSERT INTO public.erasures VALUES (1, '{"salt": "2a9be6ab8c7bb99a0a4050f735225101", "pseudonym": "erased-1", "digests": {"10c15553cb27504305cf95c2def11f53": "erased-1"}, "objects": [], "openings": []}', 1799093178857772);
INSERT INTO public.erasures VALUES (2, '{"salt": "2a9be6ab8c7bb99a0a4050f735225101", "pseudonym": null, "digests": {"3f0384ba2d76a0d6431b2b7a96e0992f": "", "04eb104c157224e9d9e41a7baec7ba2a": ""}, "objects": [15], "openings": [["663", 4]]}', 1799093179325994);
INSERT INTO public.holdings VALUES (1, 0, 24, false);
INSERT INTO public.holdings VALUES (2, 25, 25, true);
INSERT INTO public.holdings VALUES (3, 26, 27, false);
INSERT INTO public.holdings VALUES (4, 28, 29, false);
INSERT INTO public.holdings VALUES (5, 30, 30, false);
INSERT INTO public.holdings VALUES (6, 0, 3, false);
INSERT INTO public.holdings VALUES (7, 0, 3, false);
INSERT INTO public.holdings VALUES (8, 0, 0, false);
INSERT INTO public.holdings VALUES (9, 0, 7, false);
INSERT INTO public.holdings VALUES (10, 8, 8, false);
INSERT INTO public.holdings VALUES (11, 0, 0, false);
INSERT INTO public.holdings VALUES (11, 2, 7, false);
INSERT INTO public.holdings VALUES (11, 9, 9, false);
INSERT INTO public.labels VALUES (1, 1, 0, 1, 1, 0, NULL, 1709287230000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 1, 1, 2, 2, 0, NULL, 1709287710000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 1, 2, 3, 2, 0, NULL, 1709288190000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 1, 3, 4, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 2, 4, 1, 2, 0, NULL, 1709287290000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 2, 5, 2, 2, 0, NULL, 1709287770000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 2, 6, 3, 2, 0, NULL, 1709288250000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 3, 7, 1, 2, 0, NULL, 1709287350000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 3, 8, 2, 1, 0, NULL, 1709287830000000, NULL, NULL, 'unsure');
INSERT INTO public.labels VALUES (1, 3, 9, 3, 2, 0, NULL, 1709288310000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 4, 10, 1, 2, 0, NULL, 1709287410000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 4, 11, 2, 1, 0, NULL, 1709287890000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 4, 12, 3, 2, 0, NULL, 1709288370000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 5, 13, 1, 2, 0, NULL, 1709287470000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 5, 14, 2, 1, 0, NULL, 1709287950000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 5, 15, 3, 1, 0, NULL, 1709288430000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 6, 16, 1, 2, 0, NULL, 1709287530000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 6, 17, 2, 1, 0, NULL, 1709288010000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 6, 18, 3, 1, 0, NULL, 1709288490000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 7, 19, 1, 1, 0, NULL, 1709287590000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 7, 20, 2, 1, 0, NULL, 1709288070000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 7, 21, 3, 1, 0, NULL, 1709288550000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 8, 22, 1, 1, 0, NULL, 1709287650000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 8, 23, 2, 1, 0, NULL, 1709288130000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 8, 24, 3, 1, 0, NULL, 1709288610000000, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 1, 25, 1, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 3, 26, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 4, 27, 2, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 9, 28, 1, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 9, 29, 2, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (1, 10, 30, 5, 2, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 1, 0, 1, 3, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 1, 1, 2, 3, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 2, 2, 1, 4, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (2, 2, 3, 2, 4, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 1, 0, 1, 5, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 1, 1, 2, 5, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 2, 2, 1, 5, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (3, 2, 3, 2, 6, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (4, 11, 0, 1, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (6, 14, 0, 6, 2, 0, 1772361660000000, 1772361660000000, 2.5, '101', NULL);
INSERT INTO public.labels VALUES (6, 14, 1, 7, 2, 0, 1772362260000000, 1772362260000000, 2.5, '171', NULL);
INSERT INTO public.labels VALUES (6, 14, 2, 8, 2, 0, 1772359260000000, 1772359260000000, 2.5, '181', NULL);
INSERT INTO public.labels VALUES (6, 14, 3, 9, 2, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (6, 15, 4, 6, 1, 0, 1772361720000000, 1772361720000000, 2.5, '102', NULL);
INSERT INTO public.labels VALUES (6, 15, 5, 7, 1, 0, 1772362320000000, 1772362320000000, 2.5, '172', NULL);
INSERT INTO public.labels VALUES (6, 15, 6, 8, 1, 0, 1772359320000000, 1772359320000000, 2.5, '182', NULL);
INSERT INTO public.labels VALUES (6, 15, 7, 9, 1, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (6, 14, 8, 7, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.labels VALUES (6, 14, 9, 10, 2, 0, 1924992000000000, 1772361540000000, 2.5, '999', NULL);
INSERT INTO public.models VALUES (1, 4, 1);
INSERT INTO public.models VALUES (2, 9, 10);
INSERT INTO public.models VALUES (3, 9, 11);
INSERT INTO public.object_groups VALUES (1, 'g1');
INSERT INTO public.object_groups VALUES (2, 'g2');
INSERT INTO public.object_groups VALUES (3, 'g3');
INSERT INTO public.object_groups VALUES (4, 'g0');
INSERT INTO public.objects VALUES (1, 'o1', 0, NULL);
INSERT INTO public.objects VALUES (2, 'o2', 0, NULL);
INSERT INTO public.objects VALUES (3, 'o3', 0, NULL);
INSERT INTO public.objects VALUES (4, 'o4', 0, NULL);
INSERT INTO public.objects VALUES (5, 'o5', 0, NULL);
INSERT INTO public.objects VALUES (6, 'o6', 0, NULL);
INSERT INTO public.objects VALUES (7, 'o7', 0, NULL);
INSERT INTO public.objects VALUES (8, 'o8', 0, NULL);
INSERT INTO public.objects VALUES (9, 'o9', 0, NULL);
INSERT INTO public.objects VALUES (10, 'o20', 0, NULL);
INSERT INTO public.objects VALUES (11, 's1', 0, NULL);
INSERT INTO public.objects VALUES (12, 's2', 0, NULL);
INSERT INTO public.objects VALUES (13, 's3', 0, NULL);
INSERT INTO public.objects VALUES (14, '101', 0, NULL);
INSERT INTO public.objects VALUES (15, '102', 0, NULL);
INSERT INTO public.parts VALUES (1, 1, 1, 'nominal', true, '[]', '["B", "A"]');
INSERT INTO public.parts VALUES (2, 2, 1, 'nominal', true, '[]', '["A"]');
INSERT INTO public.parts VALUES (3, 3, 1, 'nominal', true, '[]', '["A"]');
INSERT INTO public.parts VALUES (4, 4, 1, 'nominal', true, '[]', '["A", "B"]');
INSERT INTO public.parts VALUES (5, 5, 1, 'nominal', true, '[]', '["A"]');
INSERT INTO public.parts VALUES (6, 6, 2, 'multi', true, '[]', '["x", "y"]');
INSERT INTO public.parts VALUES (7, 7, 3, 'spans', true, '[]', '["x"]');
INSERT INTO public.parts VALUES (8, 9, 4, 'nominal', true, '[]', '["A"]');
INSERT INTO public.parts VALUES (9, 10, 6, 'nominal', true, '[]', '["A", "B"]');
INSERT INTO public.parts VALUES (10, 11, 6, 'nominal', true, '[]', '[]');
INSERT INTO public.parts VALUES (11, 11, 6, 'nominal', true, '[]', '["A", "B"]');
INSERT INTO public.prefills VALUES (9, 0, 0, 'weak');
INSERT INTO public.prefills VALUES (9, 4, 4, 'weak');
INSERT INTO public.prefills VALUES (11, 0, 0, 'weak');
INSERT INTO public.prefills VALUES (11, 4, 4, 'weak');
INSERT INTO public.questions VALUES (1, 'label');
INSERT INTO public.questions VALUES (2, 'tags');
INSERT INTO public.questions VALUES (3, 'marks');
INSERT INTO public.restatements VALUES (1, 2, 'contents', 1, 8);
INSERT INTO public.restatements VALUES (2, 3, 'contents', 1, 8);
INSERT INTO public.restatements VALUES (3, 4, 'contents', 1, 8);
INSERT INTO public.restatements VALUES (4, 5, 'contents', 1, 8);
INSERT INTO public.restatements VALUES (5, 6, 'contents', 1, 8);
INSERT INTO public.restatements VALUES (6, 7, 'contents', 1, 8);
INSERT INTO public.restatements VALUES (7, 11, 'contents', 12, 13);
INSERT INTO public.reviewers VALUES (1, 'one');
INSERT INTO public.reviewers VALUES (2, 'two');
INSERT INTO public.reviewers VALUES (3, 'three');
INSERT INTO public.reviewers VALUES (4, 'bot');
INSERT INTO public.reviewers VALUES (5, 'four');
INSERT INTO public.reviewers VALUES (6, '1');
INSERT INTO public.reviewers VALUES (7, '7');
INSERT INTO public.reviewers VALUES (9, 'weak');
INSERT INTO public.reviewers VALUES (10, '9');
INSERT INTO public.reviewers VALUES (8, 'erased-1');
INSERT INTO public.round_names VALUES (1, 4, 'week');
INSERT INTO public.round_questions VALUES (1, 1, 1);
INSERT INTO public.round_questions VALUES (2, 2, 2);
INSERT INTO public.round_questions VALUES (3, 2, 3);
INSERT INTO public.round_questions VALUES (4, 3, 1);
INSERT INTO public.round_questions VALUES (5, 3, 2);
INSERT INTO public.round_questions VALUES (6, 4, 1);
INSERT INTO public.rounds VALUES (1, 'first', 1, 1, 1798894527492962);
INSERT INTO public.rounds VALUES (2, 'second', 2, 1, NULL);
INSERT INTO public.rounds VALUES (3, 'sheets', 3, 1, NULL);
INSERT INTO public.rounds VALUES (4, 'tool', 4, 1, NULL);
INSERT INTO public.rulings VALUES (1, 1, 3, 2, 'slip', '1', 'Simulated.', 'lead', NULL, 1798894527484210);
INSERT INTO public.rulings VALUES (2, 6, 14, 1, 'slip', NULL, NULL, NULL, NULL, 1799093178090745);
INSERT INTO public.skips VALUES (1, 9, 1, 4);
INSERT INTO public.skips VALUES (2, 9, 1, 5);
INSERT INTO public.tasks VALUES (1, 4, 14, 6, 735322677739008977);
INSERT INTO public.tasks VALUES (2, 4, 14, 7, 735322677739008977);
INSERT INTO public.tasks VALUES (3, 4, 14, 8, 735322677739008977);
INSERT INTO public.tasks VALUES (4, 4, 15, 6, 5084468979403015343);
INSERT INTO public.tasks VALUES (5, 4, 15, 7, 5084468979403015343);
INSERT INTO public.tasks VALUES (6, 4, 15, 8, 5084468979403015343);
INSERT INTO public.tasks VALUES (7, 4, 14, 10, 735322677739008977);
INSERT INTO public.undos VALUES (1, 4, 1798894527452599);
INSERT INTO public.unmeasured VALUES (1, 10, 4, 14, 6, '[["box", "points", 1]]');
INSERT INTO public.unmeasured VALUES (2, 10, 4, 15, 6, '[["box", "points", 1]]');
INSERT INTO public.unmeasured VALUES (3, 11, 4, 14, 6, '[["box", "points", 1]]');
INSERT INTO public.unmeasured VALUES (4, 11, 4, 15, 6, '[["box", "points", 1]]');
INSERT INTO public.withdrawals VALUES (1, 'rulings', 2, 2, 1799093178389805);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.aliases
    ADD CONSTRAINT pk_aliases PRIMARY KEY (id);
ALTER TABLE ONLY public.answers
    ADD CONSTRAINT pk_answers PRIMARY KEY (id);
ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT pk_assignments PRIMARY KEY (id);
ALTER TABLE ONLY public.batches
    ADD CONSTRAINT pk_batches PRIMARY KEY (id);
ALTER TABLE ONLY public.codebooks
    ADD CONSTRAINT pk_codebooks PRIMARY KEY (id);
ALTER TABLE ONLY public.contents
    ADD CONSTRAINT pk_contents PRIMARY KEY (id);
ALTER TABLE ONLY public.draws
    ADD CONSTRAINT pk_draws PRIMARY KEY (id);
ALTER TABLE ONLY public.erasures
    ADD CONSTRAINT pk_erasures PRIMARY KEY (id);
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
ALTER TABLE ONLY public.prefills
    ADD CONSTRAINT pk_prefills PRIMARY KEY (part_id, first_serial);
ALTER TABLE ONLY public.questions
    ADD CONSTRAINT pk_questions PRIMARY KEY (id);
ALTER TABLE ONLY public.restatements
    ADD CONSTRAINT pk_restatements PRIMARY KEY (id);
ALTER TABLE ONLY public.reviewers
    ADD CONSTRAINT pk_reviewers PRIMARY KEY (id);
ALTER TABLE ONLY public.round_names
    ADD CONSTRAINT pk_round_names PRIMARY KEY (id);
ALTER TABLE ONLY public.round_questions
    ADD CONSTRAINT pk_round_questions PRIMARY KEY (id);
ALTER TABLE ONLY public.rounds
    ADD CONSTRAINT pk_rounds PRIMARY KEY (id);
ALTER TABLE ONLY public.rulings
    ADD CONSTRAINT pk_rulings PRIMARY KEY (id);
ALTER TABLE ONLY public.skips
    ADD CONSTRAINT pk_skips PRIMARY KEY (id);
ALTER TABLE ONLY public.syncs
    ADD CONSTRAINT pk_syncs PRIMARY KEY (id);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT pk_tasks PRIMARY KEY (id);
ALTER TABLE ONLY public.undos
    ADD CONSTRAINT pk_undos PRIMARY KEY (id);
ALTER TABLE ONLY public.unmeasured
    ADD CONSTRAINT pk_unmeasured PRIMARY KEY (id);
ALTER TABLE ONLY public.withdrawals
    ADD CONSTRAINT pk_withdrawals PRIMARY KEY (id);
ALTER TABLE ONLY public.objects
    ADD CONSTRAINT uq_objects_name UNIQUE (name, scope);
ALTER TABLE ONLY public.round_questions
    ADD CONSTRAINT uq_round_questions_round_id UNIQUE (round_id, question_id);
ALTER TABLE ONLY public.undos
    ADD CONSTRAINT uq_undos_batch_id UNIQUE (batch_id);
CREATE INDEX ix_answers_question_id ON public.answers USING btree (question_id);
CREATE INDEX ix_contents_object_id ON public.contents USING btree (object_id);
CREATE INDEX ix_rulings_object_id ON public.rulings USING btree (object_id);
CREATE INDEX ix_tasks_round_id ON public.tasks USING btree (round_id);
CREATE TRIGGER aliases_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.aliases FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER answers_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.answers FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER assignments_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.assignments FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER batches_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.batches FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER codebooks_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.codebooks FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER contents_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.contents FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER draws_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.draws FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER erasures_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.erasures FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER holdings_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.holdings FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER labels_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.labels FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER labels_keys AFTER INSERT ON public.labels REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_label_keys();
CREATE TRIGGER models_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.models FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER object_groups_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.object_groups FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER objects_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.objects FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER parts_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.parts FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER prefills_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.prefills FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER questions_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.questions FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER restatements_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.restatements FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER reviewers_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.reviewers FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER round_names_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.round_names FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER round_questions_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.round_questions FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER rulings_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.rulings FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER skips_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.skips FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER syncs_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.syncs FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER tasks_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.tasks FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER undos_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.undos FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER unmeasured_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.unmeasured FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
CREATE TRIGGER withdrawals_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.withdrawals FOR EACH STATEMENT EXECUTE FUNCTION public.annolab_append_only();
ALTER TABLE ONLY public.aliases
    ADD CONSTRAINT fk_aliases_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.answers
    ADD CONSTRAINT fk_answers_question_id FOREIGN KEY (question_id) REFERENCES public.questions(id);
ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT fk_assignments_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT fk_assignments_object_id FOREIGN KEY (object_id) REFERENCES public.objects(id);
ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT fk_assignments_reviewer_id FOREIGN KEY (reviewer_id) REFERENCES public.reviewers(id);
ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT fk_assignments_round_id FOREIGN KEY (round_id) REFERENCES public.rounds(id);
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
ALTER TABLE ONLY public.prefills
    ADD CONSTRAINT fk_prefills_part_id FOREIGN KEY (part_id) REFERENCES public.parts(id);
ALTER TABLE ONLY public.restatements
    ADD CONSTRAINT fk_restatements_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.round_names
    ADD CONSTRAINT fk_round_names_round_id FOREIGN KEY (round_id) REFERENCES public.rounds(id);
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
ALTER TABLE ONLY public.skips
    ADD CONSTRAINT fk_skips_assignment_id FOREIGN KEY (assignment_id) REFERENCES public.assignments(id);
ALTER TABLE ONLY public.skips
    ADD CONSTRAINT fk_skips_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.skips
    ADD CONSTRAINT fk_skips_round_question_id FOREIGN KEY (round_question_id) REFERENCES public.round_questions(id);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT fk_tasks_round_id FOREIGN KEY (round_id) REFERENCES public.rounds(id);
ALTER TABLE ONLY public.undos
    ADD CONSTRAINT fk_undos_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.unmeasured
    ADD CONSTRAINT fk_unmeasured_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.unmeasured
    ADD CONSTRAINT fk_unmeasured_object_id FOREIGN KEY (object_id) REFERENCES public.objects(id);
ALTER TABLE ONLY public.unmeasured
    ADD CONSTRAINT fk_unmeasured_reviewer_id FOREIGN KEY (reviewer_id) REFERENCES public.reviewers(id);
ALTER TABLE ONLY public.unmeasured
    ADD CONSTRAINT fk_unmeasured_round_id FOREIGN KEY (round_id) REFERENCES public.rounds(id);
