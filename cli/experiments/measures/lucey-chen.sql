-- Each system's equal error rate, by fold and pose, on the paper's raw scores.
SELECT system, fold, pose, 100 * eer(score, genuine) AS eer_percent
FROM systems
CROSS JOIN face_evaluate(:protocol, systems.method,
  json_patch(json_patch('{"calibrate": false}', :options), settings))
LEFT JOIN face_poses ON name = pose
WHERE split = 'eval'
GROUP BY n, fold, pose ORDER BY n, fold, yaw, pitch, pose;
