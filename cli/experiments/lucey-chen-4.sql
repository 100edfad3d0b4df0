-- Viewpoint-transformed against coefficient-based, with and without regularisation.
WITH systems(n, system, method, settings) AS (VALUES
  (1, 'transformed', 'transformed', '{}'),
  (2, 'coefficient', 'coefficient', '{}'),
  (3, 'coefficient, unregularised', 'coefficient', '{"alpha": 0, "beta": 0}'))
SELECT system, fold, pose, 100 * eer(score, genuine) AS eer_percent
FROM systems
CROSS JOIN face_evaluate(:protocol, systems.method, json_patch(:options, settings))
LEFT JOIN face_poses ON name = pose
WHERE split = 'eval'
GROUP BY n, fold, pose ORDER BY n, fold, yaw, pitch, pose;
