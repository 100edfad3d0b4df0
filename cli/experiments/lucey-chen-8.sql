-- Patch-whole against its regularisation.
-- The paper's one beta serves the whole image and the patches; here the patches' is alpha.
WITH systems(n, system, method, settings) AS (
  SELECT key, 'beta ' || value, 'patch_whole',
         json_object('beta', value, 'alpha', value, 'patch_sizes', 16, 'direction', 'forward',
                     'energy', 0, 'tune', 0)
  FROM json_each('[0, 0.001, 0.01, 0.1, 0.3, 1, 3, 10, 30]'))
