-- Recognition rates of the four classifiers and of PCA-LDA.
WITH methods(n, method) AS (
  SELECT key, value FROM json_each('["pca_lda", "pca_lm_lda", "llda", "gda", "lut3d"]')),
systems(n, system, method, settings) AS (
  SELECT n, method, method, '{}' FROM methods
  UNION ALL
  SELECT 10 + n, method || ', ours', method, '{"mirror": null, "cohort": true}' FROM methods)
