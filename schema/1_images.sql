-- People, their photos, and the landmarks and poses of those.
--
-- Rules for every file here. Triggers stand in for foreign keys, which hosts may leave off. They
-- call no JSON function and, except on storing a model, no function of the extension. They never
-- rely on OR IGNORE, since the outer statement's conflict policy would override it. REPLACE skips
-- delete triggers, so insert triggers also purge what was derived from a replaced row.

-- One row. `token` changes with everything that a connection may cache, and the stamps say what
-- changed. They are random, not counters, because a rollback would make a counter repeat itself.
CREATE TABLE main.face_state (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  format INTEGER NOT NULL,
  token BLOB NOT NULL,
  images_stamp INTEGER NOT NULL,
  models_stamp INTEGER NOT NULL
);
INSERT INTO main.face_state VALUES (1, 1, randomblob(8), random(), random());

CREATE TABLE main.face_subjects (
  name TEXT NOT NULL PRIMARY KEY,
  attributes TEXT NOT NULL ON CONFLICT REPLACE DEFAULT '{}'
) WITHOUT ROWID;

CREATE TABLE main.face_poses (
  name TEXT NOT NULL PRIMARY KEY,
  yaw REAL CHECK (yaw BETWEEN -180 AND 180),  -- NULL for a pose that is only named
  pitch REAL DEFAULT 0 CHECK (pitch BETWEEN -90 AND 90)
) WITHOUT ROWID;

CREATE TABLE main.face_images (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  subject TEXT NOT NULL,
  pose TEXT,
  width INTEGER,
  height INTEGER,
  attributes TEXT NOT NULL ON CONFLICT REPLACE DEFAULT '{}',
  pose_source TEXT,  -- 'given' or 'estimated'
  estimated_yaw REAL,
  estimated_pitch REAL,
  fingerprint TEXT  -- of the photo or vector as it was added
);
CREATE INDEX main.face_images_by_subject ON face_images (subject);

CREATE TABLE main.face_photos (image_id INTEGER PRIMARY KEY, photo BLOB NOT NULL);
CREATE TABLE main.face_vectors (image_id INTEGER PRIMARY KEY, vector BLOB NOT NULL);

CREATE TABLE main.face_landmarks (
  image_id INTEGER NOT NULL,
  name TEXT NOT NULL,
  x REAL NOT NULL CHECK (x BETWEEN -1e6 AND 1e6),
  y REAL NOT NULL CHECK (y BETWEEN -1e6 AND 1e6),
  source TEXT NOT NULL ON CONFLICT REPLACE DEFAULT 'given',
  PRIMARY KEY (image_id, name)
) WITHOUT ROWID;

-- Views that hold no rows serve as procedures: inserting into one calls it.

-- Fails unless the image exists.
CREATE VIEW main.face_require_image (image_id) AS SELECT NULL WHERE 0;
CREATE TRIGGER main.face_require_image_call INSTEAD OF INSERT ON face_require_image
WHEN NOT EXISTS (SELECT 1 FROM face_images WHERE id = NEW.image_id) BEGIN
  SELECT RAISE(ABORT, 'no row of face_images has that image id');
END;

-- Drops whatever was computed from an image. 5_galleries.sql adds to it.
CREATE VIEW main.face_image_changed (image_id) AS SELECT NULL WHERE 0;
CREATE TRIGGER main.face_image_changed_call INSTEAD OF INSERT ON face_image_changed BEGIN
  UPDATE face_state SET token = randomblob(8), images_stamp = random();
END;

-- Stores an image (the first row) and its landmarks (the others) in one statement, which is the
-- only atomic write open to an SQL function.
CREATE VIEW main.face_intake (
  name, landmark, x, y, source, subject, pose, yaw, pitch, pose_source, estimated_yaw,
  estimated_pitch, width, height, attributes, fingerprint, photo, vector
) AS SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
            NULL, NULL, NULL, NULL WHERE 0;

CREATE TRIGGER main.face_intake_image INSTEAD OF INSERT ON face_intake
WHEN NEW.landmark IS NULL BEGIN
  INSERT INTO face_poses SELECT NEW.pose, NEW.yaw, NEW.pitch WHERE NEW.yaw IS NOT NULL
  ON CONFLICT (name) DO UPDATE SET yaw = NEW.yaw, pitch = NEW.pitch WHERE yaw IS NULL;
  INSERT INTO face_images VALUES (
    NULL, NEW.name, NEW.subject, NEW.pose, NEW.width, NEW.height, NEW.attributes,
    NEW.pose_source, NEW.estimated_yaw, NEW.estimated_pitch, NEW.fingerprint);
  INSERT INTO face_photos SELECT id, NEW.photo FROM face_images
  WHERE name = NEW.name AND NEW.photo IS NOT NULL;
  INSERT INTO face_vectors SELECT id, NEW.vector FROM face_images
  WHERE name = NEW.name AND NEW.vector IS NOT NULL;
END;

CREATE TRIGGER main.face_intake_landmark INSTEAD OF INSERT ON face_intake
WHEN NEW.landmark IS NOT NULL BEGIN
  INSERT INTO face_landmarks
  SELECT id, NEW.landmark, NEW.x, NEW.y, NEW.source FROM face_images WHERE name = NEW.name;
END;

-- Subjects

CREATE TRIGGER main.face_subjects_rename AFTER UPDATE OF name ON face_subjects
WHEN NEW.name <> OLD.name BEGIN
  UPDATE face_scores SET
    gallery_subject = iif(gallery_subject = OLD.name, NEW.name, gallery_subject),
    probe_subject = iif(probe_subject = OLD.name, NEW.name, probe_subject)
  WHERE OLD.name IN (gallery_subject, probe_subject);
  UPDATE face_images SET subject = NEW.name WHERE subject = OLD.name;
END;

CREATE TRIGGER main.face_subjects_delete AFTER DELETE ON face_subjects BEGIN
  DELETE FROM face_images WHERE subject = OLD.name;
  DELETE FROM face_scores
  WHERE gallery_id IS NULL AND probe_id IS NOT NULL AND gallery_subject = OLD.name;
END;

-- Poses

CREATE TRIGGER main.face_poses_insert AFTER INSERT ON face_poses BEGIN
  INSERT INTO face_image_changed SELECT id FROM face_images WHERE pose = NEW.name;
END;

CREATE TRIGGER main.face_poses_update AFTER UPDATE ON face_poses BEGIN
  UPDATE face_images SET pose = NEW.name WHERE pose = OLD.name AND NEW.name <> OLD.name;
  UPDATE face_scores SET pose = NEW.name WHERE pose = OLD.name AND NEW.name <> OLD.name;
  INSERT INTO face_image_changed SELECT id FROM face_images WHERE pose = NEW.name;
END;

CREATE TRIGGER main.face_poses_delete AFTER DELETE ON face_poses BEGIN
  UPDATE face_images SET pose = NULL, pose_source = NULL WHERE pose = OLD.name;
END;

-- Images. REPLACE would remove a clashing row and strand its photo, so clashes are refused first.

CREATE TRIGGER main.face_images_guard_insert BEFORE INSERT ON face_images
WHEN EXISTS (SELECT 1 FROM face_images WHERE name = NEW.name AND id <> NEW.id) BEGIN
  SELECT RAISE(ABORT, 'UNIQUE constraint failed: face_images.name');
END;

CREATE TRIGGER main.face_images_guard_update BEFORE UPDATE OF id, name ON face_images
WHEN EXISTS (SELECT 1 FROM face_images WHERE (name = NEW.name OR id = NEW.id) AND id <> OLD.id)
BEGIN
  SELECT RAISE(ABORT, 'UNIQUE constraint failed: another image has that id or name');
END;

CREATE TRIGGER main.face_images_insert AFTER INSERT ON face_images BEGIN
  INSERT INTO face_subjects (name) VALUES (NEW.subject) ON CONFLICT DO NOTHING;
  INSERT INTO face_poses (name) SELECT NEW.pose WHERE NEW.pose IS NOT NULL ON CONFLICT DO NOTHING;
  INSERT INTO face_image_changed VALUES (NEW.id);
END;

CREATE TRIGGER main.face_images_update
AFTER UPDATE OF id, subject, pose, pose_source, estimated_yaw, estimated_pitch ON face_images BEGIN
  INSERT INTO face_subjects (name) VALUES (NEW.subject) ON CONFLICT DO NOTHING;
  INSERT INTO face_poses (name) SELECT NEW.pose WHERE NEW.pose IS NOT NULL ON CONFLICT DO NOTHING;
  INSERT INTO face_image_changed VALUES (OLD.id), (NEW.id);
END;

-- Choosing another pose overrules an estimate. Renaming the pose, whose old name is gone, does not.
CREATE TRIGGER main.face_images_choose_pose AFTER UPDATE OF pose ON face_images
WHEN NEW.pose IS NOT NULL AND NEW.pose IS NOT OLD.pose AND NEW.pose_source IS OLD.pose_source
 AND (OLD.pose IS NULL OR OLD.pose IN (SELECT name FROM face_poses)) BEGIN
  UPDATE face_images SET pose_source = 'given' WHERE id = NEW.id;
END;

CREATE TRIGGER main.face_images_renumber AFTER UPDATE OF id ON face_images
WHEN NEW.id <> OLD.id BEGIN
  UPDATE face_photos SET image_id = NEW.id WHERE image_id = OLD.id;
  UPDATE face_vectors SET image_id = NEW.id WHERE image_id = OLD.id;
  UPDATE face_landmarks SET image_id = NEW.id WHERE image_id = OLD.id;
  UPDATE face_enrolments SET image_id = NEW.id WHERE image_id = OLD.id;
  UPDATE face_protocol_images SET image_id = NEW.id WHERE image_id = OLD.id;
  UPDATE face_protocol_pairs
  SET gallery_id = iif(gallery_id = OLD.id, NEW.id, gallery_id),
      probe_id = iif(probe_id = OLD.id, NEW.id, probe_id)
  WHERE gallery_id = OLD.id OR probe_id = OLD.id;
  UPDATE face_scores SET gallery_id = NEW.id WHERE gallery_id = OLD.id;
  UPDATE face_scores SET probe_id = NEW.id WHERE probe_id = OLD.id;
END;

CREATE TRIGGER main.face_images_delete AFTER DELETE ON face_images BEGIN
  DELETE FROM face_photos WHERE image_id = OLD.id;
  DELETE FROM face_vectors WHERE image_id = OLD.id;
  DELETE FROM face_landmarks WHERE image_id = OLD.id;
  DELETE FROM face_enrolments WHERE image_id = OLD.id;
  DELETE FROM face_protocol_images WHERE image_id = OLD.id;
  DELETE FROM face_protocol_pairs WHERE gallery_id = OLD.id OR probe_id = OLD.id;
  DELETE FROM face_scores WHERE gallery_id = OLD.id OR probe_id = OLD.id;
  INSERT INTO face_image_changed VALUES (OLD.id);
END;

-- Users only read photos and vectors. Editing one would leave its fingerprint, size and landmarks
-- describing another.

CREATE TRIGGER main.face_photos_update BEFORE UPDATE OF photo ON face_photos BEGIN
  SELECT RAISE(ABORT, 'a photo cannot be edited: delete the image and call face_add');
END;

CREATE TRIGGER main.face_vectors_update BEFORE UPDATE OF vector ON face_vectors BEGIN
  SELECT RAISE(ABORT, 'a vector cannot be edited: delete the image and call face_add_vector');
END;

-- Landmarks

CREATE TRIGGER main.face_landmarks_insert AFTER INSERT ON face_landmarks BEGIN
  INSERT INTO face_require_image VALUES (NEW.image_id);
  INSERT INTO face_image_changed VALUES (NEW.image_id);
END;

CREATE TRIGGER main.face_landmarks_update AFTER UPDATE ON face_landmarks BEGIN
  INSERT INTO face_require_image VALUES (NEW.image_id);
  INSERT INTO face_image_changed VALUES (OLD.image_id), (NEW.image_id);
END;

CREATE TRIGGER main.face_landmarks_delete AFTER DELETE ON face_landmarks BEGIN
  INSERT INTO face_image_changed VALUES (OLD.image_id);
END;
