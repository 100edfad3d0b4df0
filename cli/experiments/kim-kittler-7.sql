-- Mean recognition rate against the number of classifiers fused.
-- They are added in the paper's order.
-- The condition is the probe's session, or its expression where there are no sessions.
WITH experts(n, method) AS (VALUES (1, 'llda'), (2, 'pca_lm_lda'), (3, 'lut3d'), (4, 'gda')),
teams(size, members) AS (
  SELECT last.n, json_group_array(json_object('method', member.method, 'options', json(:options)))
  FROM experts AS last JOIN experts AS member ON member.n <= last.n
  WHERE last.n > 1 GROUP BY last.n),
systems(n, system, method, settings) AS (
  SELECT 0, '1 alone', method, :options FROM experts WHERE n = 1
  UNION ALL
  SELECT 10 * key + size, size || ' by ' || value, 'fusion',
         json_object('rule', value, 'members', json(members))
  FROM teams, json_each('["sum", "product"]')),
probes AS (
  SELECT n, system, fold, trial.pose, genuine_rank(score, genuine) IS 1 AS is_first,
         coalesce(attributes ->> 'session', attributes ->> 'expression') AS condition
  FROM systems
  CROSS JOIN face_evaluate(:protocol, systems.method, settings) AS trial
  CROSS JOIN face_images ON id = probe_id
  WHERE split = 'eval'
  GROUP BY n, fold, probe_id HAVING max(genuine))
SELECT system, condition, 100 * avg(is_first) AS rank1_percent, count(*) AS probes
FROM probes GROUP BY n, condition ORDER BY n, condition;
