-- Patch-whole's two asymmetric scores against the symmetric one.
WITH systems(n, system, method, settings) AS (
  SELECT key, value, 'patch_whole',
         json_object('direction', value, 'patch_sizes', 16, 'energy', 1)
  FROM json_each('["forward", "backward", "symmetric"]'))
