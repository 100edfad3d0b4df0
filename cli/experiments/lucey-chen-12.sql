-- Patch-whole against the leading generative and discriminative methods.
-- Kanade & Yamada's sum of squared differences is added, which Section 6.1 calls the weaker form.
WITH systems(n, system, method, settings) AS (VALUES
  (1, 'coefficient', 'coefficient', '{}'),
  (2, 'differential_patch', 'differential_patch', '{}'),
  (3, 'differential_patch, ssd', 'differential_patch', '{"form": "ssd"}'),
  (4, 'patch_whole', 'patch_whole', '{"energy": true}'),
  (5, 'differential_patch, ours', 'differential_patch', (SELECT ours FROM additions)),
  (6, 'patch_whole, ours', 'patch_whole', (SELECT ours FROM additions)))
