"""The guided set-up of a business: its details, model, knowledge, a trial chat, and going live."""
