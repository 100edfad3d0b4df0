-- From format 1 to the current one. extension/store/db/migration.cpp runs each part in its turn.

-- @ Drop the triggers and indexes that are not kept. Any that remain are the user's.
DROP TRIGGER IF EXISTS main.face_require_image_call;
DROP TRIGGER IF EXISTS main.face_image_changed_call;
DROP TRIGGER IF EXISTS main.face_intake_image;
DROP TRIGGER IF EXISTS main.face_intake_landmark;
DROP TRIGGER IF EXISTS main.face_subjects_rename;
DROP TRIGGER IF EXISTS main.face_subjects_delete;
DROP TRIGGER IF EXISTS main.face_poses_insert;
DROP TRIGGER IF EXISTS main.face_poses_update;
DROP TRIGGER IF EXISTS main.face_poses_delete;
DROP TRIGGER IF EXISTS main.face_images_guard_insert;
DROP TRIGGER IF EXISTS main.face_images_guard_update;
DROP TRIGGER IF EXISTS main.face_images_insert;
DROP TRIGGER IF EXISTS main.face_images_update;
DROP TRIGGER IF EXISTS main.face_images_choose_pose;
DROP TRIGGER IF EXISTS main.face_images_renumber;
DROP TRIGGER IF EXISTS main.face_images_delete;
DROP TRIGGER IF EXISTS main.face_photos_update;
DROP TRIGGER IF EXISTS main.face_vectors_update;
DROP TRIGGER IF EXISTS main.face_landmarks_insert;
DROP TRIGGER IF EXISTS main.face_landmarks_update;
DROP TRIGGER IF EXISTS main.face_landmarks_delete;
DROP TRIGGER IF EXISTS main.face_model_changed_call;
DROP TRIGGER IF EXISTS main.face_describe_model_call;
DROP TRIGGER IF EXISTS main.face_models_insert;
DROP TRIGGER IF EXISTS main.face_models_replace;
DROP TRIGGER IF EXISTS main.face_models_update;
DROP TRIGGER IF EXISTS main.face_models_delete;
DROP TRIGGER IF EXISTS main.face_protocols_rename;
DROP TRIGGER IF EXISTS main.face_protocols_delete;
DROP TRIGGER IF EXISTS main.face_protocol_images_insert;
DROP TRIGGER IF EXISTS main.face_protocol_images_update;
DROP TRIGGER IF EXISTS main.face_protocol_pairs_insert;
DROP TRIGGER IF EXISTS main.face_protocol_pairs_update;
DROP TRIGGER IF EXISTS main.face_scores_complete;
DROP TRIGGER IF EXISTS main.face_scores_follow_subject;
DROP TRIGGER IF EXISTS main.face_block_changed_call;
DROP TRIGGER IF EXISTS main.face_image_changed_in_galleries;
DROP TRIGGER IF EXISTS main.face_enrolments_insert;
DROP TRIGGER IF EXISTS main.face_enrolments_update;
DROP TRIGGER IF EXISTS main.face_enrolments_delete;
DROP TRIGGER IF EXISTS main.face_erasure_call;
DROP INDEX IF EXISTS main.face_images_by_subject;

-- @ Clear the way for the new tables.
DROP VIEW IF EXISTS main.face_require_image;
DROP VIEW IF EXISTS main.face_image_changed;
DROP VIEW IF EXISTS main.face_intake;
DROP VIEW IF EXISTS main.face_model_changed;
DROP VIEW IF EXISTS main.face_describe_model;
DROP VIEW IF EXISTS main.face_trials;
DROP VIEW IF EXISTS main.face_results;
DROP VIEW IF EXISTS main.face_block_changed;
DROP VIEW IF EXISTS main.face_erasure;
ALTER TABLE main.face_photos RENAME TO face_old_photos;

-- @ Move what has a new shape. A row at a time, so that each reuses the pages that the last freed.
CREATE TRIGGER main.face_old_photos_move BEFORE DELETE ON face_old_photos BEGIN
  INSERT INTO face_files (fingerprint, photo)
  SELECT (SELECT fingerprint FROM face_images WHERE id = OLD.image_id), OLD.photo WHERE NOT EXISTS (
    SELECT 1 FROM face_images JOIN face_files USING (fingerprint)
    WHERE face_images.id = OLD.image_id AND face_files.photo = OLD.photo);
  INSERT INTO face_regions (image_id, file_id) SELECT OLD.image_id, id FROM face_files
  WHERE fingerprint IS (SELECT fingerprint FROM face_images WHERE id = OLD.image_id)
  AND photo = OLD.photo LIMIT 1;
END;
DELETE FROM main.face_old_photos;
DROP TABLE main.face_old_photos;

DELETE FROM main.sqlite_sequence WHERE name = 'face_images';
INSERT INTO main.sqlite_sequence (name, seq) SELECT 'face_images', coalesce(max(id), 0) FROM (
  SELECT max(id) AS id FROM main.face_images
  UNION ALL SELECT max(image_id) FROM main.face_regions
  UNION ALL SELECT max(image_id) FROM main.face_vectors);

INSERT INTO main.face_runs (name) SELECT DISTINCT run FROM main.face_scores;

-- A fusion's templates now keep each member's offsets apart.
DELETE FROM main.face_templates
WHERE model IN (SELECT name FROM main.face_models WHERE method = 'fusion');

-- A block now says which of its images are references.
DELETE FROM main.face_search_blocks;

-- @ Derive the rest, now that the triggers are there.
INSERT INTO main.face_describe_model SELECT name FROM main.face_models;

-- Format 1 knew a model's subjects by name, and none of them must be lost to face_forget.
UPDATE main.face_trained_on SET subject = name
WHERE subject IS NULL AND name IN (SELECT name FROM main.face_subjects);

UPDATE main.face_state
SET format = 2, token = randomblob(8), images_stamp = random(), models_stamp = random();
