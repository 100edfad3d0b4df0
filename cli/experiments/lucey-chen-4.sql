-- Viewpoint-transformed against coefficient-based, with and without regularisation.
WITH systems(n, system, method, settings) AS (VALUES
  (1, 'transformed', 'transformed', '{}'),
  (2, 'coefficient', 'coefficient', '{}'),
  (3, 'coefficient, unregularised', 'coefficient', '{"alpha": 0, "beta": 0}'),
  (4, 'transformed, ours', 'transformed', (SELECT ours FROM additions)),
  (5, 'coefficient, ours', 'coefficient', (SELECT ours FROM additions)))
