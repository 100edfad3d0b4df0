-- Trained models and stored networks, and whom they learnt from.

-- The blob comes last, so that reading the other columns never walks through it.
CREATE TABLE main.face_models (
  name TEXT NOT NULL PRIMARY KEY,
  is_default INTEGER NOT NULL ON CONFLICT REPLACE DEFAULT 0 CHECK (is_default IN (0, 1)),
  method TEXT,  -- this and the next five are derived from the blob
  options TEXT,
  subjects TEXT,
  scores BLOB,
  kind TEXT,  -- 'verifier' or 'detector'
  features INTEGER,
  model BLOB NOT NULL
);

-- A blob names its training images by their subject at the time and their fingerprint. This says
-- who they are here and now, and outlives the images.
CREATE TABLE main.face_trained_on (
  model TEXT,
  name TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  inherited INTEGER NOT NULL,  -- from a member of a fusion
  image_id INTEGER,  -- this and the subject are NULL for an image that was never stored here
  subject TEXT,
  is_kept INTEGER NOT NULL DEFAULT 0  -- the person was forgotten, and the model kept on purpose
);
CREATE INDEX main.face_trained_on_by_model ON face_trained_on (model);
CREATE INDEX main.face_trained_on_by_fingerprint ON face_trained_on (fingerprint);
CREATE INDEX main.face_trained_on_by_subject ON face_trained_on (subject);

CREATE VIEW main.face_model_subjects (model, subject) AS
SELECT DISTINCT model, subject FROM face_trained_on WHERE subject IS NOT NULL;

-- Training images that no stored image is known to be.
CREATE VIEW main.face_lost_images AS
SELECT DISTINCT model, name, fingerprint, inherited FROM face_trained_on AS lost WHERE NOT EXISTS (
  SELECT 1 FROM face_trained_on AS same JOIN face_images ON face_images.id = same.image_id
  WHERE (same.fingerprint, same.name, +same.model) = (lost.fingerprint, lost.name, lost.model));

CREATE TRIGGER main.face_images_were_trained_on AFTER INSERT ON face_images
WHEN NEW.fingerprint IN (SELECT fingerprint FROM face_trained_on) BEGIN
  INSERT INTO face_trained_on (model, name, fingerprint, inherited, image_id, subject)
  SELECT model, name, fingerprint, inherited, NEW.id, NEW.subject FROM face_lost_images
  WHERE fingerprint = NEW.fingerprint;
END;

-- A procedure: drops whatever was computed with a model.
CREATE VIEW main.face_model_changed (name) AS SELECT NULL WHERE 0;
CREATE TRIGGER main.face_model_changed_call INSTEAD OF INSERT ON face_model_changed BEGIN
  DELETE FROM face_templates WHERE model = NEW.name;
  DELETE FROM face_search_blocks WHERE model = NEW.name;
  UPDATE face_state SET token = randomblob(8), models_stamp = random();
END;

-- Likewise: fills in what is derived from a blob, and so refuses a damaged one. A training image is
-- whoever it is to another model, or to this one's last blob; or a stored image of that subject and
-- fingerprint; or else any of that fingerprint. A name alone may be a namesake's, unless the model
-- knows other images here.
CREATE VIEW main.face_describe_model (name) AS SELECT NULL WHERE 0;
CREATE TRIGGER main.face_describe_model_call INSTEAD OF INSERT ON face_describe_model BEGIN
  UPDATE face_models SET (method, options, subjects, scores, kind, features) = (
    SELECT own.method, own.options, own.subjects, own.scores, own.kind, own.features
    FROM face_model_header(face_models.model) AS own)
  WHERE name = NEW.name;

  UPDATE face_trained_on SET model = NULL WHERE model = NEW.name;
  INSERT INTO face_trained_on (model, name, fingerprint, inherited, image_id, subject)
  SELECT DISTINCT NEW.name, own.subject, own.fingerprint, own.inherited, known.image_id, known.subject
  FROM face_model_images((SELECT model FROM face_models WHERE name = NEW.name)) AS own
  LEFT JOIN face_trained_on AS known
    ON known.fingerprint = own.fingerprint AND known.name = own.subject AND known.subject IS NOT NULL;
  DELETE FROM face_trained_on WHERE model IS NULL;

  INSERT INTO face_trained_on (model, name, fingerprint, inherited, image_id, subject)
  SELECT DISTINCT own.model, own.name, own.fingerprint, own.inherited, image.id, image.subject
  FROM face_images AS image CROSS JOIN face_trained_on AS own ON own.fingerprint = image.fingerprint
  WHERE image.subject IN (SELECT name FROM face_trained_on WHERE model = NEW.name)
  AND +own.model = NEW.name AND own.name = image.subject AND own.image_id IS NOT image.id;

  INSERT INTO face_trained_on (model, name, fingerprint, inherited, image_id, subject)
  WITH lost AS MATERIALIZED (SELECT * FROM face_lost_images WHERE model = NEW.name)
  SELECT lost.*, image.id, image.subject FROM (
    SELECT id, subject, fingerprint FROM face_images
    WHERE EXISTS (SELECT 1 FROM lost) AND fingerprint IN (SELECT fingerprint FROM lost)) AS image
  JOIN lost USING (fingerprint);

  DELETE FROM face_trained_on WHERE model = NEW.name AND image_id IS NULL
  AND (name, fingerprint) IN (
    SELECT name, fingerprint FROM face_trained_on WHERE model = NEW.name AND image_id IS NOT NULL);
  UPDATE face_trained_on SET subject = name WHERE model = NEW.name AND subject IS NULL
  AND EXISTS (SELECT 1 FROM face_trained_on WHERE model = NEW.name AND image_id IS NOT NULL);
END;

CREATE TRIGGER main.face_models_insert AFTER INSERT ON face_models BEGIN
  INSERT INTO face_describe_model VALUES (NEW.name);
  INSERT INTO face_model_changed VALUES (NEW.name);
END;

CREATE TRIGGER main.face_models_guard
BEFORE UPDATE OF method, options, subjects, scores, kind, features ON face_models
WHEN NEW.model = OLD.model
 AND (NEW.method, NEW.options, NEW.subjects, NEW.scores, NEW.kind, NEW.features)
     IS NOT (SELECT method, options, subjects, scores, kind, features
             FROM face_model_header(NEW.model)) BEGIN
  SELECT RAISE(ABORT, 'that column of face_models is derived from the blob, and cannot be edited');
END;

CREATE TRIGGER main.face_models_replace AFTER UPDATE OF model ON face_models BEGIN
  INSERT INTO face_model_renamed VALUES (OLD.name, NEW.name);
  INSERT INTO face_describe_model VALUES (NEW.name);
  INSERT INTO face_model_changed VALUES (NEW.name);
END;

-- A procedure, which may be called twice for one rename since triggers fire in no fixed order.
CREATE VIEW main.face_model_renamed (old_name, name) AS SELECT NULL, NULL WHERE 0;
CREATE TRIGGER main.face_model_renamed_call INSTEAD OF INSERT ON face_model_renamed
WHEN NEW.name <> NEW.old_name BEGIN
  DELETE FROM face_trained_on WHERE model = NEW.name AND (
    NEW.old_name IN (SELECT model FROM face_trained_on)
    OR (SELECT subjects FROM face_models WHERE name = NEW.name) = '[]');
  UPDATE face_trained_on SET model = NEW.name WHERE model = NEW.old_name;
  INSERT INTO face_model_changed VALUES (NEW.old_name), (NEW.name);
END;

CREATE TRIGGER main.face_models_update AFTER UPDATE OF name, is_default ON face_models BEGIN
  INSERT INTO face_model_renamed VALUES (OLD.name, NEW.name);
  UPDATE face_state SET token = randomblob(8), models_stamp = random();
END;

CREATE TRIGGER main.face_models_before_delete BEFORE DELETE ON face_models BEGIN
  INSERT INTO face_before_deletion VALUES (NULL);
END;

CREATE TRIGGER main.face_models_delete AFTER DELETE ON face_models
WHEN NOT (SELECT is_replacing FROM face_deletion) BEGIN
  DELETE FROM face_trained_on WHERE model = OLD.name;
  INSERT INTO face_model_changed VALUES (OLD.name);
END;
