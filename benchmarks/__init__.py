"""Measurements on the corpora under MTCONN_DATA. Run each as `python -m benchmarks.NAME WORK_DIR`."""
