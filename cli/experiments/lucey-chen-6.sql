-- Figure 5's methods with a circularly shifted gallery.
-- The gallery view is shifted by half its width and height, in training and in use.
WITH systems(n, system, method, settings) AS (VALUES
  (1, 'coefficient', 'coefficient', '{"shift": true}'),
  (2, 'joint', 'joint', '{"shift": true}'),
  (3, 'differential', 'differential', '{"shift": true}'))
