-- Recognition rates of the four classifiers and of PCA-LDA.
WITH systems(n, system, method, settings) AS (VALUES
  (1, 'pca_lda', 'pca_lda', '{}'),
  (2, 'pca_lm_lda', 'pca_lm_lda', '{}'),
  (3, 'llda', 'llda', '{}'),
  (4, 'gda', 'gda', '{}'),
  (5, 'lut3d', 'lut3d', '{}'))
