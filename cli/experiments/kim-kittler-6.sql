-- Recognition rates of the four classifiers fused by each rule.
WITH members(list) AS (
  SELECT json_group_array(json_object('method', value, 'options', json(:options)))
  FROM json_each('["pca_lm_lda", "llda", "gda", "lut3d"]')),
systems(n, system, method, settings) AS (
  SELECT key, value, 'fusion', json_object('rule', value, 'members', json(list))
  FROM members, json_each('["sum", "product", "max", "min", "median", "weighted"]'))
