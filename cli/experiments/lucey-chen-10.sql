-- Patch-whole's two asymmetric scores against the symmetric one.
WITH systems(n, system, method, settings) AS (
  SELECT key, value, 'patch_whole', json_object('direction', value, 'patch_sizes', 16)
  FROM json_each('["forward", "backward", "symmetric"]'))
SELECT system, fold, pose, 100 * eer(score, genuine) AS eer_percent
FROM systems
CROSS JOIN face_evaluate(:protocol, systems.method, json_patch(:options, settings))
LEFT JOIN face_poses ON name = pose
WHERE split = 'eval'
GROUP BY n, fold, pose ORDER BY n, fold, yaw, pitch, pose;
