-- Patch-whole against patch size, and all sizes combined by each rule.
WITH sizes(list) AS (VALUES ('[8, 12, 16, 20, 24, 32]')),
systems(n, system, method, settings) AS (
  SELECT value, value || ' pixels', 'patch_whole', json_object('patch_sizes', value, 'energy', 1)
  FROM sizes, json_each(list)
  UNION ALL
  SELECT 100 + key, value || ' rule', 'patch_whole',
         json_object('patch_sizes', json(list), 'rule', value, 'energy', 1)
  FROM sizes, json_each('["product", "sum", "min", "max"]'))
