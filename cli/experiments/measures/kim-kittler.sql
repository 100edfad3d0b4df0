-- Each system's recognition rate, by the probe's pose and condition: its flash (PIE), its session
-- (XM2VTS) or else its expression. A fusion's options have already gone to its members.
-- The paper uses no mirror images and no cohorts; a row marked "ours" has them.
, variants(paper, ours) AS (
  SELECT paper, json_patch(paper, '{"mirror": null, "cohort": true}')
  FROM (SELECT json_patch('{"calibrate": false, "mirror": false, "cohort": false}', :options) AS paper))
, probes AS MATERIALIZED (
  SELECT n, system, trial.pose, genuine_rank(score, genuine) IS 1 AS is_first,
         coalesce(attributes ->> 'flash', attributes ->> 'session', attributes ->> 'expression')
           AS condition
  FROM variants, systems
  CROSS JOIN face_evaluate(:protocol, systems.method,
    iif(systems.method = 'fusion', settings, json_patch(paper, settings))) AS trial
  CROSS JOIN face_images ON id = probe_id
  WHERE split = 'eval'
  GROUP BY n, fold, probe_id HAVING max(genuine))
SELECT system, condition, iif(pooled, 'all', pose) AS pose,
       100 * avg(is_first) AS rank1_percent, count(*) AS probes
FROM probes
CROSS JOIN (SELECT 0 AS pooled UNION SELECT 1)
LEFT JOIN face_poses ON name = probes.pose AND NOT pooled
GROUP BY n, condition, pooled, 3 ORDER BY n, condition, pooled, yaw, pitch, 3;
