-- The format, and what every other file here relies on.
--
-- Rules for every file. Triggers stand in for foreign keys, which hosts may leave off. They call no
-- JSON function and, except on storing a model, nothing of the extension. They name the columns that
-- they write, since users add their own. They never rely on OR IGNORE, since the outer statement's
-- conflict policy would override it.
--
-- Views that hold no rows serve as procedures: inserting into one calls it.

-- One row. `token` changes with everything that a connection may cache, and the stamps say what
-- changed. They are random, not counters, because a rollback would make a counter repeat itself.
CREATE TABLE main.face_state (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  format INTEGER NOT NULL,
  token BLOB NOT NULL,
  images_stamp INTEGER NOT NULL,
  models_stamp INTEGER NOT NULL
);
INSERT INTO main.face_state VALUES (1, 2, randomblob(8), random(), random());

-- REPLACE removes the row that it replaces, and fires the delete triggers if recursive_triggers is
-- on. Those must not take it for a deletion. They can tell, because the outer statement's conflict
-- policy overrides a column's own: NULL is ignored here, except that REPLACE makes it 1.
CREATE TABLE main.face_deletion (is_replacing INTEGER NOT NULL ON CONFLICT IGNORE DEFAULT 1);
INSERT INTO main.face_deletion VALUES (0);

CREATE VIEW main.face_before_deletion (unused) AS SELECT NULL WHERE 0;
CREATE TRIGGER main.face_before_deletion_call INSTEAD OF INSERT ON face_before_deletion BEGIN
  UPDATE face_deletion SET is_replacing = 0;
  UPDATE face_deletion SET is_replacing = NULL;
END;
