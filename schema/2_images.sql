-- Faces: one row of face_images each, with its photo, vectors and landmarks.

-- An id is never used twice, since users' own tables point at it.
CREATE TABLE main.face_images (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  subject TEXT,  -- NULL: not yet known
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

-- Each photo file once, however many faces it shows. One in which a face was blanked keeps the
-- fingerprint that it came with.
CREATE TABLE main.face_files (id INTEGER PRIMARY KEY, fingerprint TEXT, photo BLOB NOT NULL);
CREATE INDEX main.face_files_by_fingerprint ON face_files (fingerprint);

-- The file that an image is in and, if a detector found the face, its box there.
CREATE TABLE main.face_regions (
  image_id INTEGER PRIMARY KEY,
  file_id INTEGER NOT NULL,
  x REAL,
  y REAL,
  width REAL,
  height REAL
);
CREATE INDEX main.face_regions_by_file ON face_regions (file_id);

CREATE VIEW main.face_photos (image_id, photo) AS
SELECT image_id, photo FROM face_regions JOIN face_files ON face_files.id = file_id;

CREATE TABLE main.face_vectors (
  image_id INTEGER NOT NULL,
  vector BLOB NOT NULL,
  source TEXT NOT NULL ON CONFLICT REPLACE DEFAULT ''  -- the system that made it
);
CREATE UNIQUE INDEX main.face_vectors_by_image ON face_vectors (image_id, source);

CREATE TABLE main.face_landmarks (
  image_id INTEGER NOT NULL,
  name TEXT NOT NULL,
  x REAL NOT NULL CHECK (x BETWEEN -1e6 AND 1e6),
  y REAL NOT NULL CHECK (y BETWEEN -1e6 AND 1e6),
  source TEXT NOT NULL ON CONFLICT REPLACE DEFAULT 'given',
  PRIMARY KEY (image_id, name)
) WITHOUT ROWID;

-- What was computed from a face's pixels, such as a network's vector. It can be computed again.
CREATE TABLE main.face_measurements (
  image_id INTEGER NOT NULL,
  key INTEGER NOT NULL,  -- a hash of what computed it
  signature INTEGER NOT NULL,  -- a hash of the photo and the landmarks that it holds for
  numbers BLOB NOT NULL,
  PRIMARY KEY (image_id, key)
);

-- A procedure: fails unless the image exists.
CREATE VIEW main.face_require_image (image_id) AS SELECT NULL WHERE 0;
CREATE TRIGGER main.face_require_image_call INSTEAD OF INSERT ON face_require_image
WHEN NOT EXISTS (SELECT 1 FROM face_images WHERE id = NEW.image_id) BEGIN
  SELECT RAISE(ABORT, 'no row of face_images has that image id');
END;

-- A procedure: drops whatever was computed from an image. 6_galleries.sql adds to it.
CREATE VIEW main.face_image_changed (image_id) AS SELECT NULL WHERE 0;
CREATE TRIGGER main.face_image_changed_call INSTEAD OF INSERT ON face_image_changed BEGIN
  UPDATE face_state SET token = randomblob(8), images_stamp = random();
END;

-- Images. REPLACE would remove a clashing row and strand its photo, so clashes are refused first.
-- Before an insert, an id that is left to SQLite is -1.

CREATE TRIGGER main.face_images_guard_insert BEFORE INSERT ON face_images BEGIN
  SELECT RAISE(ABORT, 'UNIQUE constraint failed: face_images.name')
  FROM face_images WHERE name = NEW.name;
  SELECT RAISE(ABORT, 'an image id is never used twice; expected one above all that were')
  FROM sqlite_sequence WHERE NEW.id <> -1 AND name = 'face_images' AND NEW.id <= seq;
END;

-- Not UPDATE OF id, which an update of the rowid would get round.
CREATE TRIGGER main.face_images_guard_update BEFORE UPDATE ON face_images
WHEN (NEW.id, NEW.name, NEW.width, NEW.height, NEW.fingerprint)
  IS NOT (OLD.id, OLD.name, OLD.width, OLD.height, OLD.fingerprint) BEGIN
  SELECT RAISE(ABORT, 'UNIQUE constraint failed: another image has that id or name')
  FROM face_images WHERE (name = NEW.name OR id = NEW.id) AND id <> OLD.id;
  SELECT RAISE(ABORT, 'an image id is never used twice; expected one above all that were')
  FROM sqlite_sequence WHERE NEW.id <> OLD.id AND name = 'face_images' AND NEW.id <= seq;
  SELECT RAISE(ABORT, 'width, height and fingerprint describe the photo, and cannot be edited')
  WHERE (NEW.width, NEW.height, NEW.fingerprint) IS NOT (OLD.width, OLD.height, OLD.fingerprint);
END;

CREATE TRIGGER main.face_images_insert AFTER INSERT ON face_images BEGIN
  INSERT INTO face_subjects (name) SELECT NEW.subject WHERE NEW.subject IS NOT NULL
  ON CONFLICT DO NOTHING;
  UPDATE face_state SET token = randomblob(8), images_stamp = random();
END;

CREATE TRIGGER main.face_images_insert_alias AFTER INSERT ON face_images
WHEN NEW.subject IN (SELECT name FROM face_aliases) BEGIN
  DELETE FROM face_aliases WHERE name = NEW.subject;
END;

CREATE TRIGGER main.face_images_insert_pose AFTER INSERT ON face_images
WHEN NEW.pose IS NOT NULL AND NEW.pose NOT IN (SELECT name FROM face_poses) BEGIN
  INSERT INTO face_poses (name) VALUES (NEW.pose);
END;

CREATE TRIGGER main.face_images_update
AFTER UPDATE OF subject, pose, pose_source, estimated_yaw, estimated_pitch ON face_images BEGIN
  INSERT INTO face_poses (name) SELECT NEW.pose WHERE NEW.pose IS NOT NULL ON CONFLICT DO NOTHING;
  INSERT INTO face_image_changed VALUES (OLD.id), (NEW.id);
END;

-- Correcting whom an image shows corrects its trials, and the models' record of it.
CREATE TRIGGER main.face_images_relabel AFTER UPDATE OF subject ON face_images
WHEN NEW.subject IS NOT OLD.subject BEGIN
  INSERT INTO face_subjects (name) SELECT NEW.subject WHERE NEW.subject IS NOT NULL
  ON CONFLICT DO NOTHING;
  DELETE FROM face_aliases WHERE name = NEW.subject;
  UPDATE face_scores SET gallery_subject = NEW.subject
  WHERE gallery_id IN (OLD.id, NEW.id) AND gallery_subject IS NOT NEW.subject;
  UPDATE face_scores SET probe_subject = NEW.subject
  WHERE probe_id IN (OLD.id, NEW.id) AND probe_subject IS NOT NEW.subject;
  UPDATE face_trained_on SET subject = coalesce(NEW.subject, subject)
  WHERE fingerprint = NEW.fingerprint AND image_id IN (OLD.id, NEW.id);
  INSERT INTO face_aliases (name, subject)
  SELECT name, NEW.subject FROM face_subjects WHERE name = OLD.subject AND NEW.subject IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM face_images WHERE subject = OLD.subject);
  UPDATE face_aliases SET subject = NEW.subject
  WHERE subject = OLD.subject AND OLD.subject IN (SELECT name FROM face_aliases);
END;

-- Choosing another pose overrules an estimate. Renaming the pose, whose old name is gone, does not.
CREATE TRIGGER main.face_images_choose_pose AFTER UPDATE OF pose ON face_images
WHEN NEW.pose IS NOT NULL AND NEW.pose IS NOT OLD.pose AND NEW.pose_source IS OLD.pose_source
 AND (OLD.pose IS NULL OR OLD.pose IN (SELECT name FROM face_poses)) BEGIN
  UPDATE face_images SET pose_source = 'given' WHERE id = NEW.id;
END;

CREATE TRIGGER main.face_images_renumber AFTER UPDATE ON face_images
WHEN NEW.id <> OLD.id BEGIN
  UPDATE sqlite_sequence SET seq = NEW.id WHERE name = 'face_images';
  UPDATE face_regions SET image_id = NEW.id WHERE image_id = OLD.id;
  UPDATE face_vectors SET image_id = NEW.id WHERE image_id = OLD.id;
  UPDATE face_landmarks SET image_id = NEW.id WHERE image_id = OLD.id;
  UPDATE face_measurements SET image_id = NEW.id WHERE image_id = OLD.id;
  UPDATE face_enrolments SET image_id = NEW.id WHERE image_id = OLD.id;
  UPDATE face_protocol_images SET image_id = NEW.id WHERE image_id = OLD.id;
  UPDATE face_protocol_templates SET image_id = NEW.id WHERE image_id = OLD.id;
  UPDATE face_protocol_overlaps SET image_id = NEW.id WHERE image_id = OLD.id;
  UPDATE face_protocol_pairs
  SET gallery_id = iif(gallery_id = OLD.id, NEW.id, gallery_id),
      probe_id = iif(probe_id = OLD.id, NEW.id, probe_id)
  WHERE gallery_id = OLD.id OR probe_id = OLD.id;
  UPDATE face_scores SET gallery_id = NEW.id WHERE gallery_id = OLD.id;
  UPDATE face_scores SET probe_id = NEW.id WHERE probe_id = OLD.id;
  UPDATE face_trained_on SET image_id = NEW.id
  WHERE fingerprint = NEW.fingerprint AND image_id = OLD.id;
  INSERT INTO face_image_changed VALUES (OLD.id), (NEW.id);
END;

CREATE TRIGGER main.face_images_delete AFTER DELETE ON face_images BEGIN
  DELETE FROM face_regions WHERE image_id = OLD.id;
  DELETE FROM face_vectors WHERE image_id = OLD.id;
  DELETE FROM face_landmarks WHERE image_id = OLD.id;
  DELETE FROM face_measurements WHERE image_id = OLD.id;
  DELETE FROM face_enrolments WHERE image_id = OLD.id;
  DELETE FROM face_protocol_images WHERE image_id = OLD.id;
  DELETE FROM face_protocol_templates WHERE image_id = OLD.id;
  DELETE FROM face_protocol_overlaps WHERE image_id = OLD.id;
  DELETE FROM face_protocol_pairs WHERE gallery_id = OLD.id OR probe_id = OLD.id;
  DELETE FROM face_scores WHERE gallery_id = OLD.id OR probe_id = OLD.id;
  INSERT INTO face_image_changed VALUES (OLD.id);
END;

-- Photos. Editing one would leave its fingerprint, size and landmarks describing another.

CREATE TRIGGER main.face_photos_insert INSTEAD OF INSERT ON face_photos BEGIN
  SELECT RAISE(ABORT, 'photos arrive through face_add');
END;

CREATE TRIGGER main.face_photos_update INSTEAD OF UPDATE ON face_photos BEGIN
  SELECT RAISE(ABORT, 'a photo cannot be edited: delete the image and call face_add');
END;

CREATE TRIGGER main.face_photos_delete INSTEAD OF DELETE ON face_photos BEGIN
  SELECT RAISE(ABORT, 'a photo goes with its image: delete the row of face_images');
END;

CREATE TRIGGER main.face_regions_delete AFTER DELETE ON face_regions
WHEN NOT EXISTS (SELECT 1 FROM face_regions WHERE file_id = OLD.file_id) BEGIN
  DELETE FROM face_files WHERE id = OLD.file_id;
END;

-- Vectors. An image may gain one at any time. It is never edited, and goes only with its image.

CREATE TRIGGER main.face_vectors_guard_insert BEFORE INSERT ON face_vectors BEGIN
  SELECT RAISE(ABORT, 'that image has a vector from this source, and a vector cannot be edited')
  FROM face_vectors
  WHERE image_id = NEW.image_id AND source = coalesce(NEW.source, '') OR rowid = NEW.rowid;
  SELECT RAISE(ABORT, 'a vector is a blob of float32 numbers')
  WHERE typeof(NEW.vector) <> 'blob' OR length(NEW.vector) % 4 <> 0 OR length(NEW.vector) = 0;
END;

CREATE TRIGGER main.face_vectors_insert AFTER INSERT ON face_vectors BEGIN
  INSERT INTO face_require_image VALUES (NEW.image_id);
  INSERT INTO face_image_changed VALUES (NEW.image_id);
END;

CREATE TRIGGER main.face_vectors_update BEFORE UPDATE ON face_vectors
WHEN (NEW.vector, NEW.source, NEW.rowid) IS NOT (OLD.vector, OLD.source, OLD.rowid)
  OR NEW.image_id <> OLD.image_id AND OLD.image_id IN (SELECT id FROM face_images) BEGIN
  SELECT RAISE(ABORT, 'a vector cannot be edited: delete the image and call face_add_vector');
END;

CREATE TRIGGER main.face_vectors_delete BEFORE DELETE ON face_vectors
WHEN OLD.image_id IN (SELECT id FROM face_images) BEGIN
  SELECT RAISE(ABORT, 'a vector goes with its image: delete the row of face_images');
END;

-- Landmarks

-- A procedure. A pose that was estimated from other points no longer holds, and a trigger cannot
-- estimate another: scoring does so as it reads the image, and face_redetect stores one.
CREATE VIEW main.face_landmark_changed (image_id, name) AS SELECT NULL, NULL WHERE 0;
CREATE TRIGGER main.face_landmark_changed_call INSTEAD OF INSERT ON face_landmark_changed
WHEN NEW.name IN ('left_eye', 'right_eye', 'nose_tip', 'left_mouth', 'right_mouth') BEGIN
  UPDATE face_images SET
    pose = iif(pose_source = 'estimated', NULL, pose), pose_source = nullif(pose_source, 'estimated'),
    estimated_yaw = NULL, estimated_pitch = NULL
  WHERE id = NEW.image_id AND (estimated_yaw IS NOT NULL OR pose_source = 'estimated');
  INSERT INTO face_image_changed VALUES (NEW.image_id);
END;

CREATE TRIGGER main.face_landmarks_insert AFTER INSERT ON face_landmarks BEGIN
  INSERT INTO face_require_image VALUES (NEW.image_id);
  INSERT INTO face_landmark_changed VALUES (NEW.image_id, NEW.name);
END;

-- A point that follows its image to a new id is the same point. One that is corrected is given.
CREATE TRIGGER main.face_landmarks_update AFTER UPDATE ON face_landmarks
WHEN (NEW.image_id, NEW.name, NEW.x, NEW.y) <> (OLD.image_id, OLD.name, OLD.x, OLD.y)
 AND OLD.image_id IN (SELECT id FROM face_images) BEGIN
  INSERT INTO face_require_image VALUES (NEW.image_id);
  INSERT INTO face_landmark_changed VALUES (OLD.image_id, OLD.name), (NEW.image_id, NEW.name);
  UPDATE face_landmarks SET source = 'given'
  WHERE (image_id, name) = (NEW.image_id, NEW.name) AND NEW.source = OLD.source;
END;

CREATE TRIGGER main.face_landmarks_delete AFTER DELETE ON face_landmarks BEGIN
  INSERT INTO face_landmark_changed VALUES (OLD.image_id, OLD.name);
END;
