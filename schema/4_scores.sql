-- Stored runs: one row per trial.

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

-- Correcting whom a photo shows corrects its trials.
CREATE TRIGGER main.face_scores_follow_subject AFTER UPDATE OF subject ON face_images BEGIN
  UPDATE face_scores
  SET gallery_subject = NEW.subject, genuine = coalesce(probe_subject = NEW.subject, genuine)
  WHERE gallery_id = NEW.id AND gallery_subject <> NEW.subject;
  UPDATE face_scores
  SET probe_subject = NEW.subject, genuine = coalesce(gallery_subject = NEW.subject, genuine)
  WHERE probe_id = NEW.id AND probe_subject <> NEW.subject;
END;
