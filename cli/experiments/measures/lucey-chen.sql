-- Each system's equal error rate, by fold and pose, on the paper's raw scores.
-- A row marked "ours" has this project's additions, and tunes patch-whole's energy.
, additions(ours) AS (VALUES ('{"cohort": true, "same_view_difference": true}'))
SELECT system, fold, pose, 100 * eer(score, genuine) AS eer_percent
FROM systems
CROSS JOIN face_evaluate(:protocol, systems.method,
  json_patch(json_patch('{"calibrate": false}', :options), settings))
LEFT JOIN face_poses ON name = pose
WHERE split = 'eval'
GROUP BY n, fold, pose ORDER BY n, fold, yaw, pitch, pose;
