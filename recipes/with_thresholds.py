"""Copy a model, with the thresholds of a file: with_thresholds.py MODEL THRESHOLDS OUTPUT"""

import sys
from dataclasses import replace

from mtconn.classifier.storage import load_model, save_model
from mtconn.classifier.thresholds import read_thresholds

if __name__ == "__main__":
    name, thresholds, output = sys.argv[1:]
    model = load_model(name)
    save_model(replace(model, thresholds=read_thresholds(thresholds, model.classifier.connectives)), output)
