"""Moses systems for several language pairs, with the models that mtconn-learn makes for them."""
