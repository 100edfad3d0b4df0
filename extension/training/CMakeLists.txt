face_layer(training face_model face_metrics)
