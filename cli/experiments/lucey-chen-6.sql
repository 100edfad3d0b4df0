-- Figure 5's methods with a circularly shifted gallery.
-- The gallery view is shifted by half its width and height, in training and in use.
WITH systems(n, system, method, settings) AS (VALUES
  (1, 'coefficient', 'coefficient', '{"shift": true}'),
  (2, 'joint', 'joint', '{"shift": true}'),
  (3, 'differential', 'differential', '{"shift": true}'))
SELECT system, fold, pose, 100 * eer(score, genuine) AS eer_percent
FROM systems
CROSS JOIN face_evaluate(:protocol, systems.method, json_patch(:options, settings))
LEFT JOIN face_poses ON name = pose
WHERE split = 'eval'
GROUP BY n, fold, pose ORDER BY n, fold, yaw, pitch, pose;
