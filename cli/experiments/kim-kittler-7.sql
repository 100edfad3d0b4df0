-- Mean recognition rate against the number of classifiers fused.
-- They are added in the paper's order.
WITH experts(n, method) AS (VALUES (1, 'llda'), (2, 'pca_lm_lda'), (3, 'lut3d'), (4, 'gda')),
teams(size, members) AS (
  SELECT last.n, json_group_array(json_object('method', member.method, 'options', json(paper)))
  FROM variants, experts AS last JOIN experts AS member ON member.n <= last.n
  WHERE last.n > 1 GROUP BY last.n),
systems(n, system, method, settings) AS (
  SELECT 0, '1 alone', method, '{}' FROM experts WHERE n = 1
  UNION ALL
  SELECT 10 * key + size, size || ' by ' || value, 'fusion',
         json_object('rule', value, 'members', json(members))
  FROM teams, json_each('["sum", "product"]'))
