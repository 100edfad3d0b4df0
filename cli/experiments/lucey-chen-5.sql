-- Coefficient-based, viewpoint-joint and viewpoint-differential.
WITH systems(n, system, method, settings) AS (VALUES
  (1, 'coefficient', 'coefficient', '{}'),
  (2, 'joint', 'joint', '{}'),
  (3, 'differential', 'differential', '{}'))
SELECT system, fold, pose, 100 * eer(score, genuine) AS eer_percent
FROM systems
CROSS JOIN face_evaluate(:protocol, systems.method, json_patch(:options, settings))
LEFT JOIN face_poses ON name = pose
WHERE split = 'eval'
GROUP BY n, fold, pose ORDER BY n, fold, yaw, pitch, pose;
