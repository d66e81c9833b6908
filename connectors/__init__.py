"""One folder for each outside system. Each is a Django app with no models, which registers itself in `ready()`."""
