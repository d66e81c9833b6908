"""Publishing a draft after its rehearsals. `scenarios.publishing` is what makes a version live."""
