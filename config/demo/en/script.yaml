# What the demo itself says in English. The hotel is in hotel.yaml.
no_model_notice: >-
  No AI model is connected, so the bot quotes the hotel's articles word for word, and passes anything else to a person.
label: sample
note: >-
  This is a sample. The demo wrote both the customer's and the bot's words, and no model was called. The routing, the
  lookups and the checks on each reply are real.
map:
  title: Map of the way to the inn
  description: A sketch of the way from the main road. Send it to guests who ask how to get here.
experiment:
  slug: demo-en-sympathy
  name: "Sample: a warmer apology"
  scenario: demo-en-problems
  label: satisfied
  added_in_b: Repeat the problem in your own words, so that the guest knows that it was understood.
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
  - id: sample-parking
    hours_ago: 24
    customer: "Sample: parking"
    message: Is there parking?
    attempts:
      - lookups: [parking]
        files: [Map of the way to the inn]
        reply: Yes. Parking in our gated yard costs $12 per night. This map shows the way.
  - id: sample-pets
    hours_ago: 48
    customer: "Sample: pets"
    message: Can I bring my dog?
    attempts:
      - lookups: [pets]
        reply: Yes, dogs and cats are welcome, for a fee of $20 per stay.
  - id: sample-person
    hours_ago: 49
    customer: "Sample: asked for a person"
    message: I want to speak to a person
    attempts: []
    staff_name: "Sample: reception"
    staff_minutes: 2
    staff: Hello, this is reception. How can I help?
  - id: sample-shuttle
    hours_ago: 96
    customer: "Sample: airport shuttle"
    message: How much is the airport shuttle?
    attempts:
      - reply: The shuttle costs $22 each way.
      - lookups: [airport shuttle]
        reply: The shuttle costs $35 each way.
  - id: sample-pool
    hours_ago: 120
    customer: "Sample: the pool"
    message: When does the pool open?
    attempts:
      - lookups: [swimming pool]
        reply: The pool is open every day from 8:00 am to 9:00 pm.
  - id: sample-invoice
    hours_ago: 143
    customer: "Sample: an invoice"
    message: Can you send an invoice to my company?
    attempts:
      - lookups: [invoice]
        handoff: The guest asks for an invoice, and the knowledge base says nothing about those.
    staff_name: "Sample: reception"
    staff_minutes: 41
    staff: Of course. Give us the company's details when you arrive.
