-- Recognition rates of the four classifiers fused by each rule.
-- The paper leaves learnt weights as future work.
WITH members(paper, ours) AS (
  SELECT json_group_array(json_object('method', value, 'options', json(paper))),
         json_group_array(json_object('method', value, 'options', json(ours)))
  FROM variants, json_each('["pca_lm_lda", "llda", "gda", "lut3d"]')),
systems(n, system, method, settings) AS (
  SELECT key, value, 'fusion', json_object('rule', value, 'members', json(paper))
  FROM members, json_each('["sum", "product", "max", "min", "median", "weighted"]')
  UNION ALL
  SELECT 10, 'weighted, ours', 'fusion', json_object('members', json(ours)) FROM members)
