"""Running Moses: training, tuning, decoding and experiments; and a stand-in decoder."""
