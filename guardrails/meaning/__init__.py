"""The meaning check: a model lists a reply's claims with a quotation for each, and code verifies the quotations."""
