-- Recognition rates of the four classifiers fused by each rule.
-- The condition is the probe's session, or its expression where there are no sessions.
WITH members(list) AS (
  SELECT json_group_array(json_object('method', value, 'options', json(:options)))
  FROM json_each('["pca_lm_lda", "llda", "gda", "lut3d"]')),
systems(n, system, method, settings) AS (
  SELECT key, value, 'fusion', json_object('rule', value, 'members', json(list))
  FROM members, json_each('["sum", "product", "max", "min", "median", "weighted"]')),
probes AS (
  SELECT n, system, fold, trial.pose, genuine_rank(score, genuine) IS 1 AS is_first,
         coalesce(attributes ->> 'session', attributes ->> 'expression') AS condition
  FROM systems
  CROSS JOIN face_evaluate(:protocol, systems.method, settings) AS trial
  CROSS JOIN face_images ON id = probe_id
  WHERE split = 'eval'
  GROUP BY n, fold, probe_id HAVING max(genuine))
SELECT system, condition, pose, 100 * avg(is_first) AS rank1_percent, count(*) AS probes
FROM probes LEFT JOIN face_poses ON name = pose
GROUP BY n, condition, pose ORDER BY n, condition, yaw, pitch, pose;
