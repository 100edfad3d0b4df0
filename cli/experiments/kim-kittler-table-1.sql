-- PCA-LM-LDA against LLDA where the light changes too, beside PCA-LDA.
WITH systems(n, system, method, settings) AS (VALUES
  (1, 'pca_lda', 'pca_lda', '{}'),
  (2, 'pca_lm_lda', 'pca_lm_lda', '{}'),
  (3, 'llda', 'llda', '{}'))
