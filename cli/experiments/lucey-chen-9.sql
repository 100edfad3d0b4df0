-- Patch-whole with and without energy normalisation.
WITH systems(n, system, method, settings) AS (
  SELECT key, value, 'patch_whole',
         json_object('energy', value = 'normalised', 'patch_sizes', 16, 'direction', 'forward')
  FROM json_each('["raw", "normalised"]'))
