-- Stored runs: how each was got, and one row per trial.

CREATE TABLE main.face_runs (
  name TEXT NOT NULL PRIMARY KEY,
  protocol TEXT,  -- this and all but the version are NULL where they are not known
  method TEXT,
  options TEXT,  -- JSON: as resolved, by fold
  version TEXT,  -- of sqlite-face
  model TEXT,  -- the stored model that scored it, if none was trained
  trained_on TEXT,  -- JSON: how many subjects and images, by fold
  shared_subjects INTEGER,  -- that some fold both trained on and tested
  shared_photos INTEGER
) WITHOUT ROWID;

CREATE TABLE main.face_scores (
  run TEXT NOT NULL,
  fold TEXT,
  split TEXT NOT NULL ON CONFLICT REPLACE DEFAULT 'eval',
  pose TEXT,
  gallery_id INTEGER,  -- NULL for an imported score, or for a claim on several gallery images
  probe_id INTEGER,
  gallery_subject TEXT,
  probe_subject TEXT,
  score REAL CHECK (typeof(score) = 'real' OR score IS NULL),  -- NULL: a failure to acquire
  genuine INTEGER CHECK (genuine = 0 OR genuine = 1),
  gallery_label TEXT,  -- an imported file's own names for the two samples
  probe_label TEXT
);
CREATE INDEX main.face_scores_by_group ON face_scores (run, fold, split, pose);

-- These let a deletion find its scores. Being partial, they cost imported scores nothing.
CREATE INDEX main.face_scores_by_gallery ON face_scores (gallery_id) WHERE gallery_id IS NOT NULL;
CREATE INDEX main.face_scores_by_probe ON face_scores (probe_id) WHERE probe_id IS NOT NULL;
CREATE INDEX main.face_scores_by_claim ON face_scores (gallery_subject)
WHERE gallery_id IS NULL AND probe_id IS NOT NULL;

CREATE VIEW main.face_results (run, fold, split, pose, scores) AS
SELECT run, fold, split, pose, score_set(score, genuine, gallery_subject, probe_subject)
FROM face_scores GROUP BY run, fold, split, pose;

-- A row that names its images need not repeat their subjects, nor whether they are the same.
CREATE TRIGGER main.face_scores_complete AFTER INSERT ON face_scores
WHEN NEW.genuine IS NULL OR NEW.gallery_id IS NOT NULL AND NEW.gallery_subject IS NULL
  OR NEW.probe_id IS NOT NULL AND NEW.probe_subject IS NULL BEGIN
  UPDATE face_scores SET
    gallery_subject = coalesce(gallery_subject,
                               (SELECT subject FROM face_images WHERE id = gallery_id)),
    probe_subject = coalesce(probe_subject, (SELECT subject FROM face_images WHERE id = probe_id))
  WHERE rowid = NEW.rowid;
  UPDATE face_scores SET genuine = coalesce(
    gallery_subject = probe_subject,
    RAISE(ABORT, 'a row of face_scores needs genuine, or both subjects, or both image ids'))
  WHERE rowid = NEW.rowid AND genuine IS NULL;
END;

-- A procedure: says anew whether a trial is genuine. It is NULL while a subject is not known.
CREATE VIEW main.face_judge_trial (row_id) AS SELECT NULL WHERE 0;
CREATE TRIGGER main.face_judge_trial_call INSTEAD OF INSERT ON face_judge_trial BEGIN
  UPDATE face_scores SET genuine =
    coalesce((SELECT subject FROM face_aliases WHERE name = gallery_subject), gallery_subject) =
    coalesce((SELECT subject FROM face_aliases WHERE name = probe_subject), probe_subject)
  WHERE rowid = NEW.row_id;
END;

-- A rename alone changes no verdict, and an imported one may not follow from the names.
CREATE TRIGGER main.face_scores_relabel AFTER UPDATE OF gallery_subject, probe_subject ON face_scores
WHEN NEW.genuine IS OLD.genuine
 AND (OLD.gallery_subject IS NOT NULL OR NEW.gallery_id IS NULL OR OLD.genuine IS NULL)
 AND (OLD.probe_subject IS NOT NULL OR NEW.probe_id IS NULL OR OLD.genuine IS NULL)
 AND ((NEW.gallery_subject = NEW.probe_subject) IS NOT (OLD.gallery_subject = OLD.probe_subject)
      OR NEW.gallery_subject <> NEW.probe_subject
         AND EXISTS (SELECT 1 FROM face_aliases WHERE name IN (
           OLD.gallery_subject, OLD.probe_subject, NEW.gallery_subject, NEW.probe_subject))) BEGIN
  INSERT INTO face_judge_trial VALUES (NEW.rowid);
END;

CREATE TRIGGER main.face_scores_repoint AFTER UPDATE OF gallery_id, probe_id ON face_scores BEGIN
  UPDATE face_scores SET
    gallery_subject = coalesce((SELECT subject FROM face_images WHERE id = gallery_id),
                               gallery_subject),
    probe_subject = coalesce((SELECT subject FROM face_images WHERE id = probe_id), probe_subject)
  WHERE rowid = NEW.rowid;
END;

CREATE TRIGGER main.face_aliases_insert AFTER INSERT ON face_aliases BEGIN
  INSERT INTO face_judge_trial SELECT rowid FROM face_scores
  WHERE NEW.name IN (gallery_subject, probe_subject) AND gallery_subject <> probe_subject;
END;

CREATE TRIGGER main.face_aliases_update AFTER UPDATE ON face_aliases BEGIN
  INSERT INTO face_judge_trial SELECT rowid FROM face_scores
  WHERE NEW.name IN (gallery_subject, probe_subject) AND gallery_subject <> probe_subject;
END;

CREATE TRIGGER main.face_aliases_delete AFTER DELETE ON face_aliases BEGIN
  INSERT INTO face_judge_trial SELECT rowid FROM face_scores
  WHERE OLD.name IN (gallery_subject, probe_subject) AND gallery_subject <> probe_subject;
END;

-- A run's row and its trials go, and are renamed, together.

CREATE TRIGGER main.face_runs_rename AFTER UPDATE OF name ON face_runs BEGIN
  UPDATE face_scores SET run = NEW.name WHERE run = OLD.name AND NEW.name <> OLD.name;
END;

CREATE TRIGGER main.face_runs_before_delete BEFORE DELETE ON face_runs BEGIN
  INSERT INTO face_before_deletion VALUES (NULL);
END;

CREATE TRIGGER main.face_runs_delete AFTER DELETE ON face_runs
WHEN NOT (SELECT is_replacing FROM face_deletion) BEGIN
  DELETE FROM face_scores WHERE run = OLD.name;
END;

CREATE TRIGGER main.face_scores_move AFTER UPDATE OF run ON face_scores
WHEN NOT EXISTS (SELECT 1 FROM face_scores WHERE run = OLD.run) BEGIN
  UPDATE face_runs SET name = NEW.run
  WHERE name = OLD.run AND NEW.run NOT IN (SELECT name FROM face_runs);
  DELETE FROM face_runs WHERE name = OLD.run;
END;

CREATE TRIGGER main.face_scores_delete AFTER DELETE ON face_scores
WHEN NOT EXISTS (SELECT 1 FROM face_scores WHERE run = OLD.run) BEGIN
  DELETE FROM face_runs WHERE name = OLD.run;
END;
