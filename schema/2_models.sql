-- Trained models and stored networks.

-- The blob comes last, so that reading the other columns never walks through it.
CREATE TABLE main.face_models (
  name TEXT NOT NULL PRIMARY KEY,
  is_default INTEGER NOT NULL ON CONFLICT REPLACE DEFAULT 0 CHECK (is_default IN (0, 1)),
  method TEXT,  -- this and the next three are derived from the blob
  options TEXT,
  subjects TEXT,
  scores BLOB,
  model BLOB NOT NULL
);

-- A procedure (see 1_images.sql): drops whatever was computed with a model.
CREATE VIEW main.face_model_changed (name) AS SELECT NULL WHERE 0;
CREATE TRIGGER main.face_model_changed_call INSTEAD OF INSERT ON face_model_changed BEGIN
  DELETE FROM face_templates WHERE model = NEW.name;
  DELETE FROM face_search_blocks WHERE model = NEW.name;
  UPDATE face_state SET token = randomblob(8), models_stamp = random();
END;

-- Likewise: fills the derived columns, and so refuses a damaged blob.
CREATE VIEW main.face_describe_model (name) AS SELECT NULL WHERE 0;
CREATE TRIGGER main.face_describe_model_call INSTEAD OF INSERT ON face_describe_model BEGIN
  UPDATE face_models SET
    method = face_model_info(model, 'method'), options = face_model_info(model, 'options'),
    subjects = face_model_info(model, 'subjects'), scores = face_model_info(model, 'scores')
  WHERE name = NEW.name;
  INSERT INTO face_model_changed VALUES (NEW.name);
END;

CREATE TRIGGER main.face_models_insert AFTER INSERT ON face_models BEGIN
  INSERT INTO face_describe_model VALUES (NEW.name);
END;

CREATE TRIGGER main.face_models_replace AFTER UPDATE OF model ON face_models BEGIN
  INSERT INTO face_describe_model VALUES (NEW.name);
END;

CREATE TRIGGER main.face_models_update AFTER UPDATE ON face_models BEGIN
  INSERT INTO face_model_changed SELECT NEW.name WHERE NEW.name <> OLD.name;
  INSERT INTO face_model_changed SELECT OLD.name WHERE NEW.name <> OLD.name;
  UPDATE face_state SET token = randomblob(8), models_stamp = random();
END;

CREATE TRIGGER main.face_models_delete AFTER DELETE ON face_models BEGIN
  INSERT INTO face_model_changed VALUES (OLD.name);
END;
