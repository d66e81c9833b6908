import os

# Read when NumPy is first imported, so it is set before anything else loads. On our small matrices its threads only
# wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
