-- The people that images show, and the poses that they are in.

CREATE TABLE main.face_subjects (
  name TEXT NOT NULL PRIMARY KEY,
  attributes TEXT NOT NULL ON CONFLICT REPLACE DEFAULT '{}'
) WITHOUT ROWID;

-- A subject whose last image went to another. That may be a merge, or half of a swap, so nothing is
-- rewritten: the name counts as the other's until it has an image again.
CREATE TABLE main.face_aliases (name TEXT NOT NULL PRIMARY KEY, subject TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX main.face_aliases_by_subject ON face_aliases (subject);

CREATE TABLE main.face_poses (
  name TEXT NOT NULL PRIMARY KEY,
  yaw REAL CHECK (yaw BETWEEN -180 AND 180),  -- NULL for a pose that is only named
  pitch REAL DEFAULT 0 CHECK (pitch BETWEEN -90 AND 90)
) WITHOUT ROWID;

-- A procedure: whatever names one subject now names another.
CREATE VIEW main.face_subject_renamed (old_name, name) AS SELECT NULL, NULL WHERE 0;
CREATE TRIGGER main.face_subject_renamed_call INSTEAD OF INSERT ON face_subject_renamed BEGIN
  UPDATE face_scores SET
    gallery_subject = iif(gallery_subject = NEW.old_name, NEW.name, gallery_subject),
    probe_subject = iif(probe_subject = NEW.old_name, NEW.name, probe_subject)
  WHERE NEW.old_name IN (gallery_subject, probe_subject);
  UPDATE face_trained_on SET subject = NEW.name WHERE subject = NEW.old_name;
  UPDATE face_images SET subject = NEW.name WHERE subject = NEW.old_name;
  DELETE FROM face_aliases WHERE name = NEW.old_name
  AND (subject = NEW.name OR NEW.name IN (SELECT name FROM face_aliases)
       OR EXISTS (SELECT 1 FROM face_images WHERE subject = NEW.name));
  UPDATE face_aliases SET name = NEW.name WHERE name = NEW.old_name;
  UPDATE face_aliases SET subject = NEW.name WHERE subject = NEW.old_name;
END;

-- With OR REPLACE and a name that is taken, this merges two subjects.
CREATE TRIGGER main.face_subjects_rename AFTER UPDATE OF name ON face_subjects
WHEN NEW.name <> OLD.name BEGIN
  INSERT INTO face_subject_renamed VALUES (OLD.name, NEW.name);
END;

CREATE TRIGGER main.face_subjects_before_delete BEFORE DELETE ON face_subjects BEGIN
  INSERT INTO face_before_deletion VALUES (NULL);
END;

CREATE TRIGGER main.face_subjects_delete AFTER DELETE ON face_subjects
WHEN NOT (SELECT is_replacing FROM face_deletion) BEGIN
  DELETE FROM face_images WHERE subject = OLD.name;
  DELETE FROM face_scores WHERE gallery_id IS NULL AND probe_id IS NOT NULL AND gallery_subject IN (
    SELECT OLD.name UNION ALL SELECT name FROM face_aliases WHERE subject = OLD.name);
  DELETE FROM face_subjects WHERE name IN (SELECT name FROM face_aliases WHERE subject = OLD.name);
  DELETE FROM face_aliases WHERE name = OLD.name OR subject = OLD.name;
END;

CREATE TRIGGER main.face_poses_insert AFTER INSERT ON face_poses BEGIN
  INSERT INTO face_image_changed SELECT id FROM face_images WHERE pose = NEW.name;
END;

CREATE TRIGGER main.face_poses_update AFTER UPDATE ON face_poses BEGIN
  UPDATE face_images SET pose = NEW.name WHERE pose = OLD.name AND NEW.name <> OLD.name;
  UPDATE face_scores SET pose = NEW.name WHERE pose = OLD.name AND NEW.name <> OLD.name;
  INSERT INTO face_image_changed SELECT id FROM face_images WHERE pose = NEW.name;
END;

CREATE TRIGGER main.face_poses_before_delete BEFORE DELETE ON face_poses BEGIN
  INSERT INTO face_before_deletion VALUES (NULL);
END;

CREATE TRIGGER main.face_poses_delete AFTER DELETE ON face_poses
WHEN NOT (SELECT is_replacing FROM face_deletion) BEGIN
  UPDATE face_images SET pose = NULL, pose_source = NULL WHERE pose = OLD.name;
END;
