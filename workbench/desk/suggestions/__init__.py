"""“Suggest a reply”: the inbox's own agent answers the open question in a trial, and staff get the draft."""
