-- Which images train a model, and which are compared.

CREATE TABLE main.face_protocols (
  name TEXT NOT NULL PRIMARY KEY,
  closed_set INTEGER NOT NULL ON CONFLICT REPLACE DEFAULT 0 CHECK (closed_set IN (0, 1))
) WITHOUT ROWID;

CREATE TABLE main.face_protocol_images (
  protocol TEXT NOT NULL,
  fold TEXT NOT NULL ON CONFLICT REPLACE DEFAULT 'all',
  split TEXT NOT NULL ON CONFLICT REPLACE DEFAULT 'eval' CHECK (split IN ('eval', 'dev')),
  role TEXT NOT NULL CHECK (role IN ('world', 'gallery', 'probe')),
  image_id INTEGER NOT NULL,
  PRIMARY KEY (protocol, fold, split, role, image_id) ON CONFLICT IGNORE
) WITHOUT ROWID;
CREATE INDEX main.face_protocol_images_by_image ON face_protocol_images (image_id);

CREATE TABLE main.face_protocol_pairs (
  protocol TEXT NOT NULL,
  fold TEXT NOT NULL ON CONFLICT REPLACE DEFAULT 'all',
  split TEXT NOT NULL ON CONFLICT REPLACE DEFAULT 'eval' CHECK (split IN ('eval', 'dev')),
  gallery_id INTEGER NOT NULL,
  probe_id INTEGER NOT NULL,
  PRIMARY KEY (protocol, fold, split, gallery_id, probe_id) ON CONFLICT IGNORE
) WITHOUT ROWID;
CREATE INDEX main.face_protocol_pairs_by_gallery ON face_protocol_pairs (gallery_id);
CREATE INDEX main.face_protocol_pairs_by_probe ON face_protocol_pairs (probe_id);

-- Several images that are compared as one, on either side; and listed trials between such templates.
CREATE TABLE main.face_protocol_templates (
  protocol TEXT NOT NULL,
  fold TEXT NOT NULL ON CONFLICT REPLACE DEFAULT 'all',
  split TEXT NOT NULL ON CONFLICT REPLACE DEFAULT 'eval' CHECK (split IN ('eval', 'dev')),
  role TEXT NOT NULL CHECK (role IN ('gallery', 'probe')),
  template TEXT NOT NULL,
  image_id INTEGER NOT NULL,
  media TEXT,  -- the video that it is a frame of. A template's frames of one video count as one image
  PRIMARY KEY (protocol, fold, split, role, template, image_id) ON CONFLICT IGNORE
) WITHOUT ROWID;
CREATE INDEX main.face_protocol_templates_by_image ON face_protocol_templates (image_id);

CREATE TABLE main.face_protocol_template_pairs (
  protocol TEXT NOT NULL,
  fold TEXT NOT NULL ON CONFLICT REPLACE DEFAULT 'all',
  split TEXT NOT NULL ON CONFLICT REPLACE DEFAULT 'eval' CHECK (split IN ('eval', 'dev')),
  gallery_template TEXT NOT NULL,
  probe_template TEXT NOT NULL,
  PRIMARY KEY (protocol, fold, split, probe_template, gallery_template) ON CONFLICT IGNORE
) WITHOUT ROWID;

-- Probes that a published protocol's own training list holds. No other probe may be trained on.
CREATE TABLE main.face_protocol_overlaps (
  image_id INTEGER NOT NULL,
  protocol TEXT NOT NULL,
  PRIMARY KEY (image_id, protocol) ON CONFLICT IGNORE
) WITHOUT ROWID;

-- CROSS JOIN fixes the order, so that each probe is looked up once and not once per trial.
CREATE VIEW main.face_trials (protocol, fold, split, gallery_id, probe_id, pose, genuine) AS
SELECT pair.protocol, pair.fold, pair.split, gallery.id, probe.id, probe.pose,
       gallery.subject = probe.subject
FROM face_protocol_pairs AS pair
JOIN face_images AS gallery ON gallery.id = pair.gallery_id
JOIN face_images AS probe ON probe.id = pair.probe_id
UNION ALL
SELECT p.protocol, p.fold, p.split, gallery.id, probe.id, probe.pose,
       gallery.subject = probe.subject
FROM face_protocol_images AS p
CROSS JOIN face_images AS probe ON probe.id = p.image_id
CROSS JOIN face_protocol_images AS g
  ON (g.protocol, g.fold, g.split, g.role) = (p.protocol, p.fold, p.split, 'gallery')
 AND g.image_id <> p.image_id
CROSS JOIN face_images AS gallery ON gallery.id = g.image_id
WHERE p.role = 'probe' AND NOT EXISTS (
  SELECT 1 FROM face_protocol_pairs AS pair
  WHERE (pair.protocol, pair.fold, pair.split) = (p.protocol, p.fold, p.split));

CREATE VIEW main.face_template_trials
  (protocol, fold, split, gallery_template, probe_template, gallery_subject, probe_subject) AS
SELECT protocol, fold, split, gallery_template, probe_template,
  (SELECT subject FROM face_protocol_templates AS own JOIN face_images ON id = image_id
   WHERE (own.protocol, own.fold, own.split, role, template)
       = (trial.protocol, trial.fold, trial.split, 'gallery', gallery_template)),
  (SELECT subject FROM face_protocol_templates AS own JOIN face_images ON id = image_id
   WHERE (own.protocol, own.fold, own.split, role, template)
       = (trial.protocol, trial.fold, trial.split, 'probe', probe_template))
FROM (
  SELECT protocol, fold, split, gallery_template, probe_template FROM face_protocol_template_pairs
  UNION ALL
  SELECT protocol, fold, split, g.template, p.template
  FROM (SELECT DISTINCT protocol, fold, split, template FROM face_protocol_templates AS own
        WHERE role = 'probe' AND NOT EXISTS (
          SELECT 1 FROM face_protocol_template_pairs AS pair
          WHERE (pair.protocol, pair.fold, pair.split) = (own.protocol, own.fold, own.split))) AS p
  JOIN (SELECT DISTINCT protocol, fold, split, template FROM face_protocol_templates
        WHERE role = 'gallery') AS g USING (protocol, fold, split)
  WHERE NOT EXISTS (
    SELECT 1 FROM face_protocol_templates AS one CROSS JOIN face_protocol_templates AS other
      USING (protocol, fold, split, image_id)
    WHERE (one.protocol, one.fold, one.split, one.role, one.template, other.role, other.template)
        = (p.protocol, p.fold, p.split, 'probe', p.template, 'gallery', g.template))) AS trial;

CREATE TRIGGER main.face_protocols_rename AFTER UPDATE OF name ON face_protocols BEGIN
  UPDATE face_protocol_images SET protocol = NEW.name WHERE protocol = OLD.name;
  UPDATE face_protocol_pairs SET protocol = NEW.name WHERE protocol = OLD.name;
  UPDATE face_protocol_templates SET protocol = NEW.name WHERE protocol = OLD.name;
  UPDATE face_protocol_template_pairs SET protocol = NEW.name WHERE protocol = OLD.name;
  UPDATE face_protocol_overlaps SET protocol = NEW.name WHERE protocol = OLD.name;
  UPDATE face_runs SET protocol = NEW.name WHERE protocol = OLD.name;
END;

CREATE TRIGGER main.face_protocols_before_delete BEFORE DELETE ON face_protocols BEGIN
  INSERT INTO face_before_deletion VALUES (NULL);
END;

CREATE TRIGGER main.face_protocols_delete AFTER DELETE ON face_protocols
WHEN NOT (SELECT is_replacing FROM face_deletion) BEGIN
  DELETE FROM face_protocol_images WHERE protocol = OLD.name;
  DELETE FROM face_protocol_pairs WHERE protocol = OLD.name;
  DELETE FROM face_protocol_templates WHERE protocol = OLD.name;
  DELETE FROM face_protocol_template_pairs WHERE protocol = OLD.name;
  DELETE FROM face_protocol_overlaps WHERE protocol = OLD.name;
END;

CREATE TRIGGER main.face_protocol_images_insert AFTER INSERT ON face_protocol_images BEGIN
  INSERT INTO face_require_image VALUES (NEW.image_id);
  INSERT INTO face_protocols (name) VALUES (NEW.protocol) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER main.face_protocol_images_update AFTER UPDATE ON face_protocol_images BEGIN
  INSERT INTO face_require_image VALUES (NEW.image_id);
  INSERT INTO face_protocols (name) VALUES (NEW.protocol) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER main.face_protocol_pairs_insert AFTER INSERT ON face_protocol_pairs BEGIN
  INSERT INTO face_require_image VALUES (NEW.gallery_id), (NEW.probe_id);
  INSERT INTO face_protocols (name) VALUES (NEW.protocol) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER main.face_protocol_pairs_update AFTER UPDATE ON face_protocol_pairs BEGIN
  INSERT INTO face_require_image VALUES (NEW.gallery_id), (NEW.probe_id);
  INSERT INTO face_protocols (name) VALUES (NEW.protocol) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER main.face_protocol_templates_insert AFTER INSERT ON face_protocol_templates BEGIN
  INSERT INTO face_require_image VALUES (NEW.image_id);
  INSERT INTO face_protocols (name) VALUES (NEW.protocol) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER main.face_protocol_templates_update AFTER UPDATE ON face_protocol_templates BEGIN
  INSERT INTO face_require_image VALUES (NEW.image_id);
  INSERT INTO face_protocols (name) VALUES (NEW.protocol) ON CONFLICT DO NOTHING;
END;

-- A template whose last image is deleted leaves no trial that names it.
CREATE TRIGGER main.face_protocol_templates_delete AFTER DELETE ON face_protocol_templates
WHEN OLD.image_id NOT IN (SELECT id FROM face_images) AND NOT EXISTS (
  SELECT 1 FROM face_protocol_templates WHERE (protocol, fold, split, role, template)
    = (OLD.protocol, OLD.fold, OLD.split, OLD.role, OLD.template)) BEGIN
  DELETE FROM face_protocol_template_pairs WHERE OLD.role = 'probe'
  AND (protocol, fold, split, probe_template) = (OLD.protocol, OLD.fold, OLD.split, OLD.template);
  DELETE FROM face_protocol_template_pairs WHERE OLD.role = 'gallery'
  AND (protocol, fold, split, gallery_template) = (OLD.protocol, OLD.fold, OLD.split, OLD.template);
END;
