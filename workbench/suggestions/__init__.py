"""Keywords and examples proposed for a draft, with what each would catch."""
