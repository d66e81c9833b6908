# What the demo itself says in English. The hotel is in hotel.yaml.
no_model_notice: >-
  No AI model is connected, so the bot quotes the hotel's articles word for word, and passes anything else to a person.
label: sample
note: >-
  This is a sample. The demo wrote both the customer's and the bot's words, and no model was called. The routing, the
  lookups and the checks on each reply are real.
samples:
  - id: sample-lookup
    customer: "Sample: an answer with a lookup"
    message: Hi! What time is breakfast? And what's the wifi password?
    attempts:
      - lookups: [breakfast hours, wifi password]
        reply: >-
          Hello! Breakfast is served on the terrace from 7:00 am to 10:30 am. The Wi-Fi network is SleepyPuffin and the
          password is Tidepool-2468.
  - id: sample-corrected
    customer: "Sample: an invented price, held and corrected"
    message: What's the price of a double room?
    attempts:
      - reply: A double room is $110 per night, with breakfast included.
      - lookups: [price of a double room]
        reply: A double room is $130 per night, with breakfast included. Which dates do you have in mind?
  - id: sample-triage
    customer: "Sample: a question for a person"
    message: Could we hold a wedding for 60 guests in your garden?
    attempts:
      - lookups: [weddings]
        handoff: The guest asks about a wedding for 60 people, and the knowledge base says nothing about events.
