-- Galleries, and what search stores about them. All but face_enrolments can be recomputed.

CREATE TABLE main.face_enrolments (
  gallery TEXT NOT NULL,
  image_id INTEGER NOT NULL,
  PRIMARY KEY (gallery, image_id) ON CONFLICT IGNORE
) WITHOUT ROWID;
CREATE INDEX main.face_enrolments_by_image ON face_enrolments (image_id);

-- A gallery is searched in blocks: its images whose id >> 10 is the same. A block's stamp changes
-- with any of its images, so a connection reloads only the blocks that changed. Emptied blocks
-- stay, which tells an emptied gallery from a mistyped name.
CREATE TABLE main.face_gallery_blocks (
  gallery TEXT NOT NULL,
  block INTEGER NOT NULL,
  stamp INTEGER NOT NULL,
  PRIMARY KEY (gallery, block)
) WITHOUT ROWID;

-- A photo's gallery-side template against one probe view of a model, as float32.
CREATE TABLE main.face_templates (
  image_id INTEGER NOT NULL,
  model TEXT NOT NULL,
  probe_view INTEGER NOT NULL,
  view INTEGER NOT NULL,
  template BLOB NOT NULL,
  UNIQUE (image_id, model, probe_view)
);

-- A block's ids, subjects and templates rounded to eight bits: all that a search scans. Under
-- the probe view -1, the first block has the scores of the gallery's people against each other.
CREATE TABLE main.face_search_blocks (
  gallery TEXT NOT NULL,
  block INTEGER NOT NULL,
  model TEXT NOT NULL,
  probe_view INTEGER NOT NULL,
  data BLOB NOT NULL,
  UNIQUE (gallery, block, model, probe_view)
);

-- A procedure: restamps a block and drops what was stored about it.
CREATE VIEW main.face_block_changed (gallery, block) AS SELECT NULL, NULL WHERE 0;
CREATE TRIGGER main.face_block_changed_call INSTEAD OF INSERT ON face_block_changed BEGIN
  DELETE FROM face_search_blocks WHERE gallery = NEW.gallery AND block = NEW.block;
  INSERT INTO face_gallery_blocks VALUES (NEW.gallery, NEW.block, random())
  ON CONFLICT DO UPDATE SET stamp = excluded.stamp;
  UPDATE face_state SET token = randomblob(8);
END;

CREATE TRIGGER main.face_image_changed_in_galleries INSTEAD OF INSERT ON face_image_changed
WHEN NEW.image_id IN (SELECT image_id FROM face_enrolments)
  OR NEW.image_id IN (SELECT image_id FROM face_templates) BEGIN
  DELETE FROM face_templates WHERE image_id = NEW.image_id;
  INSERT INTO face_block_changed
  SELECT gallery, image_id >> 10 FROM face_enrolments WHERE image_id = NEW.image_id;
END;

-- A procedure: refuses an image that no search could ever find.
CREATE VIEW main.face_require_face (image_id) AS SELECT NULL WHERE 0;
CREATE TRIGGER main.face_require_face_call INSTEAD OF INSERT ON face_require_face
WHEN NOT EXISTS (SELECT 1 FROM face_vectors WHERE image_id = NEW.image_id) BEGIN
  INSERT INTO face_require_image VALUES (NEW.image_id);
  SELECT RAISE(ABORT, 'no face was found in this photo, so it cannot be enrolled; see face_quality')
  WHERE NEW.image_id IN (SELECT image_id FROM face_regions) AND 3 > (
    SELECT count(*) FROM face_landmarks
    WHERE image_id = NEW.image_id AND name IN ('left_eye', 'right_eye', 'nose_tip'));
END;

CREATE TRIGGER main.face_enrolments_insert AFTER INSERT ON face_enrolments BEGIN
  INSERT INTO face_require_face VALUES (NEW.image_id);
  INSERT INTO face_block_changed VALUES (NEW.gallery, NEW.image_id >> 10);
END;

CREATE TRIGGER main.face_enrolments_update AFTER UPDATE ON face_enrolments BEGIN
  INSERT INTO face_require_face SELECT NEW.image_id WHERE NEW.image_id IS NOT OLD.image_id;
  INSERT INTO face_block_changed
  VALUES (OLD.gallery, OLD.image_id >> 10), (NEW.gallery, NEW.image_id >> 10);
  -- A gallery that was renamed leaves no trace of its old name.
  DELETE FROM face_gallery_blocks WHERE gallery = OLD.gallery
  AND NOT EXISTS (SELECT 1 FROM face_enrolments WHERE gallery = OLD.gallery);
END;

CREATE TRIGGER main.face_enrolments_delete AFTER DELETE ON face_enrolments BEGIN
  INSERT INTO face_block_changed VALUES (OLD.gallery, OLD.image_id >> 10);
  DELETE FROM face_templates WHERE image_id = OLD.image_id
  AND NOT EXISTS (SELECT 1 FROM face_enrolments WHERE image_id = OLD.image_id);
END;
