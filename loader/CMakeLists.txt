face_layer(loader face_store)
