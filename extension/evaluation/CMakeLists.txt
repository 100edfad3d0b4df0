face_layer(evaluation face_store)
