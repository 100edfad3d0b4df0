-- Coefficient-based, viewpoint-joint and viewpoint-differential.
WITH systems(n, system, method, settings) AS (VALUES
  (1, 'coefficient', 'coefficient', '{}'),
  (2, 'joint', 'joint', '{}'),
  (3, 'differential', 'differential', '{}'),
  (4, 'joint, ours', 'joint', '{"same_view_difference": true}'),
  (5, 'differential, ours', 'differential', (SELECT ours FROM additions)))
