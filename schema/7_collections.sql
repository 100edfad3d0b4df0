-- What importing a photo collection remembers, so as not to start again.

-- How each photo was last searched for faces, under a hash of its content, and another of its
-- path, size and time. It outlives the faces: those that were deleted must not come back.
CREATE TABLE main.face_seen (
  hash INTEGER PRIMARY KEY,
  search TEXT NOT NULL  -- the detector and the smallest size, or 'forgotten'
);
