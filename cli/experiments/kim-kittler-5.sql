-- Recognition rates of the four classifiers and of PCA-LDA.
-- The condition is the probe's session, or its expression where there are no sessions.
WITH systems(n, system, method, settings) AS (VALUES
  (1, 'pca_lda', 'pca_lda', '{}'),
  (2, 'pca_lm_lda', 'pca_lm_lda', '{}'),
  (3, 'llda', 'llda', '{}'),
  (4, 'gda', 'gda', '{}'),
  (5, 'lut3d', 'lut3d', '{}')),
probes AS (
  SELECT n, system, fold, trial.pose, genuine_rank(score, genuine) IS 1 AS is_first,
         coalesce(attributes ->> 'session', attributes ->> 'expression') AS condition
  FROM systems
  CROSS JOIN face_evaluate(:protocol, systems.method, json_patch(:options, settings)) AS trial
  CROSS JOIN face_images ON id = probe_id
  WHERE split = 'eval'
  GROUP BY n, fold, probe_id HAVING max(genuine))
SELECT system, condition, pose, 100 * avg(is_first) AS rank1_percent, count(*) AS probes
FROM probes LEFT JOIN face_poses ON name = pose
GROUP BY n, condition, pose ORDER BY n, condition, yaw, pitch, pose;
