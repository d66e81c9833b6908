"""An invented hotel in two languages, for `roteiro serve --demo`."""
