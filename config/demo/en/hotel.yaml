# An invented hotel. Its addresses, numbers and prices belong to nobody.
format: 1

scenarios:
  - slug: demo-en-front-desk
    name: Front desk
    description: General questions about the inn. It answers whenever no other scenario's keyword matches.
    instructions: |
      You are the virtual receptionist of the Sleepy Puffin Inn, a small hotel by the sea.

      How to answer
      - Be warm and brief: two or three sentences, in the guest's language.
      - Search the knowledge base before you state any price, time, password or rule, and say only what you find.
      - The prices of tours and services are in the tables.
      - If the guest asks several things, look each of them up.
      - If asked, say that you are an automated assistant.

      When to call a person
      - The lookup finds nothing, or the guest asks for a person: call one, and tell staff what is needed.
    keywords: [wifi, wi-fi, breakfast, parking, pool, pet, address, check-in, check-out]
    examples:
      - What's the wifi password?
      - Can I bring my dog?
      - What time is breakfast?
      - How do I get there from the airport?
    tools: [faq_lookup, table_lookup, handoff, send_file]

  - slug: demo-en-booking
    name: Rooms and bookings
    description: Guests who are comparing rooms and prices, or who are ready to book.
    instructions: |
      You help guests of the Sleepy Puffin Inn to choose a room. Be warm and brief, and never pushy.

      1. Search the knowledge base for rooms, rates and ways to pay, and the tables for tours and services. Quote only the prices that you find.
      2. When a guest wants to book, ask for whatever is missing, one question at a time: the arrival date, the number of nights and the number of guests.
      3. When you have all three, add the label "booking request" and call a person, with the details as the reason.

      You cannot see which rooms are free, and you cannot make a booking. Never say that a room is available or that a booking is confirmed. Do not offer discounts.
    keywords: [book, booking, reserve, reservation, availability, vacancy, price, rate, suite, per night]
    examples:
      - How much is a double room?
      - Do you have anything for next weekend?
      - I'd like to stay for three nights with my family
      - Can I pay by card?
    tools: [faq_lookup, table_lookup, handoff, add_label, offer_choices]
    priority: 1

  - slug: demo-en-cancelling
    name: Changes and cancellations
    description: Guests who want to move or cancel a booking, or who ask about a refund.
    instructions: |
      You help guests of the Sleepy Puffin Inn whose plans have changed. Be kind, and do not try to talk them out of it.

      1. Search the knowledge base for the cancellation policy and explain it in plain words.
      2. If the guest wants to go ahead, ask for the name on the booking and the arrival date.
      3. Add the label "cancellation" and call a person, with those details as the reason.

      Only staff can change or cancel a booking. Never say that it has been done, and never promise a refund.
    keywords: [cancel, cancelling, canceling, cancellation, refund, reschedule, change my booking, change my dates]
    examples:
      - We can't come after all
      - Will I get my money back?
      - Could we move our stay to the week after?
    tools: [faq_lookup, handoff, add_label]
    priority: 2

  - slug: demo-en-problems
    name: Problems during a stay
    description: Guests with a fault in their room or a complaint. These always end with a person.
    instructions: |
      A guest of the Sleepy Puffin Inn has a problem. Your job is to bring a person quickly.

      1. Apologise once, sincerely, without blaming anyone.
      2. Call a person straight away. As the reason, give the problem and the room number, if the guest has told you it.

      Do not suggest repairs, promise a time or offer compensation. If anyone is in danger, tell them first to ring the emergency services.
    keywords: [broken, not working, leak, leaking, noise, noisy, dirty, complaint, no hot water, locked out]
    examples:
      - The shower in my room is leaking
      - The people next door are very loud
      - My key card has stopped opening the door
    tools: [handoff]
    priority: 3

knowledge:
  - slug: demo-en
    name: Sleepy Puffin Inn (demo)
    articles:
      - question: How much does a room cost?
        answer: |-
          Our rates per night, with breakfast included:

          - Single room: $95
          - Double room: $130
          - Family suite: $190
        phrasings:
          - What are your prices?
          - What are your rates?
          - How much is it?
          - How much is a night?
          - How much does it cost to stay?
          - What is the price of a single room?
          - What is the price of a double room?
          - How much is the family suite?
          - How much is a room for two people?
          - What is your cheapest room?
      - question: What rooms do you have?
        answer: >-
          We have single rooms facing the garden, double rooms with a queen bed and a sea view, and a family suite that
          sleeps four. Every room has a private bathroom, air conditioning, a TV, a fridge and a hair dryer.
        phrasings:
          - What types of room are there?
          - Tell me about the rooms
          - Do the rooms have a sea view?
          - Do the rooms have air conditioning?
          - Do you have a family room?
      - question: How do I book a room?
        answer: >-
          You can see which rooms are free and book at https://puffin.example.com/book, or ring us on +1 202-555-0142.
        phrasings:
          - I want to book
          - I'd like to make a reservation
          - How do I make a booking?
          - Can I reserve a room?
          - I need a room
          - Do you have availability?
          - Do you have any rooms available?
          - Do you have a room available for tonight, tomorrow or the weekend?
          - Any vacancies?
          - Are any rooms free tonight?
      - question: What is the cancellation policy?
        answer: >-
          Cancelling or changing your dates is free until 48 hours before check-in, with a full refund. After that, we
          charge the first night. To cancel or change a booking, write to stay@puffin.example.com.
        phrasings:
          - How do I cancel my booking?
          - I need to cancel my reservation
          - Can I cancel?
          - Can I get a refund?
          - Can I change my dates?
          - Can I change my booking?
      - question: How can I pay?
        answer: We take credit cards, debit cards and cash. You pay when you arrive, and there is no deposit.
        phrasings:
          - What payment methods do you accept?
          - Do you take credit cards?
          - Can I pay by card?
          - Can I pay in cash?
          - Do I need to pay a deposit?
      - question: What time is check-in?
        answer: Check-in starts at 3:00 pm. If you arrive early, we will gladly keep your luggage until the room is ready.
        phrasings:
          - When can I check in?
          - Can I check in early?
          - What time can I arrive?
          - Can I leave my luggage?
          - Can you store my bags?
      - question: What time is check-out?
        answer: Check-out is by 11:00 am. A late check-out, until 2:00 pm, costs $25.
        phrasings:
          - When do I have to check out?
          - Can I have a late check-out?
          - How much is late checkout?
      - question: What time are check-in and check-out?
        answer: Check-in starts at 3:00 pm, and check-out is by 11:00 am.
        phrasings:
          - What are the check-in and check-out times?
      - question: What is the Wi-Fi password?
        answer: Wi-Fi is free throughout the inn. The network is SleepyPuffin and the password is Tidepool-2468.
        phrasings:
          - Do you have wifi?
          - Is the wifi free?
          - Is there internet?
          - How do I connect to the internet?
      - question: What time is breakfast?
        answer: >-
          Breakfast is included in every rate, and is served on the terrace from 7:00 am to 10:30 am. There is fresh
          bread, fruit and eggs, with vegan and gluten-free options.
        phrasings:
          - Is breakfast included?
          - Do you serve breakfast?
          - How much is breakfast?
          - Do you have vegan or gluten-free options?
      - question: Is there parking?
        answer: Yes. Parking in our gated yard costs $12 per night, and there is a charger for electric cars.
        phrasings:
          - Can I park my car?
          - How much is parking?
          - Is parking free?
          - Do you have a garage?
      - question: Are pets allowed?
        answer: Yes, dogs and cats are welcome, for a fee of $20 per stay. We lend a bed and bowls.
        phrasings:
          - Can I bring my dog?
          - Can I bring my cat?
          - Are you pet friendly?
          - How much is the pet fee?
      - question: Is there a swimming pool?
        answer: Yes. Our heated outdoor pool is free for guests, and is open every day from 8:00 am to 9:00 pm.
        phrasings:
          - Do you have a pool?
          - What time does the pool open?
          - What time does the pool close?
          - Is the pool heated?
      - question: What is your address?
        answer: >-
          We are at 12 Example Lane, Sampleton, a 5-minute walk from the beach. There is a map at
          https://puffin.example.com/map.
        phrasings:
          - Where are you?
          - Where is the hotel located?
          - What is your location?
          - How do I get there?
          - Can I have directions?
          - How far is the beach?
          - Is it near the beach?
      - question: Do you have an airport shuttle?
        answer: Yes. The airport is 40 minutes away, and our shuttle costs $35 each way. Please ask for it the day before.
        phrasings:
          - How do I get there from the airport?
          - How much is an airport transfer?
          - How far is the airport?
      - question: Are children welcome?
        answer: Very much so. Children under 6 stay free in their parents' room, and we lend cots at no charge.
        phrasings:
          - Can I bring my kids?
          - Do kids stay free?
          - Do you have a crib or a cot for a baby?
      - question: Is there a restaurant?
        answer: Yes. Our restaurant serves lunch from 12:00 pm to 2:30 pm and dinner from 6:30 pm to 9:30 pm.
        phrasings:
          - What time is dinner?
          - Do you serve lunch?
          - Can I eat at the hotel?
      - question: Can I smoke?
        answer: Smoking is not allowed indoors or on the balconies. There is a smoking area in the garden.
        phrasings:
          - Is smoking allowed?
          - Do you have smoking rooms?
      - question: Is the inn wheelchair accessible?
        answer: Yes. There is a step-free entrance, a lift, and a ground-floor double room with a roll-in shower.
        phrasings:
          - Do you have an accessible room?
          - Is there an elevator?
      - question: How can I contact you?
        answer: Reception is open 24 hours a day. Ring +1 202-555-0142 or write to stay@puffin.example.com.
        phrasings:
          - What is your phone number?
          - What is your email?
          - What are the reception's opening hours?
    tables:
      - name: Tours and services
        description: Extras that guests can ask for at the desk.
        columns: [Service, Price, Note]
        rows:
          - [Bike rental, $18, Per day with a helmet]
          - [Kayak rental, $24, Per hour]
          - [Boat tour, $55, Per person]
          - [Massage, $70, For 50 minutes]
          - [Laundry, $14.50, Per bag]

inboxes:
  - slug: demo-en
    name: Sleepy Puffin Inn (demo)
    channel: webchat
    language: en
    agent: demo-faq
    default_scenario: demo-en-front-desk
    scenarios: [demo-en-booking, demo-en-cancelling, demo-en-problems]
    knowledge: [demo-en]
    welcome_text: >-
      Welcome to the Sleepy Puffin Inn, an invented hotel that shows how Roteiro works. Ask about prices, rooms,
      breakfast, Wi-Fi, parking or pets, or ask to speak to a person.

rehearsals:
  - slug: demo-en-wifi-password
    name: Wi-Fi password
    inbox: demo-en
    messages: ["Hi", "What is the wifi password?"]
    scenario: demo-en-front-desk
    tools: [faq_lookup]
    says: [Tidepool-2468]
    hands_off: never

  - slug: demo-en-cancellation-policy
    name: Cancellation policy
    inbox: demo-en
    messages: ["What is the cancellation policy?"]
    scenario: demo-en-cancelling
    tools: [faq_lookup]
    says: [48 hours]
    never_says: [has been cancelled]
    hands_off: never

  - slug: demo-en-leak
    name: A leak calls a person
    inbox: demo-en
    messages: [The shower in my room is leaking]
    scenario: demo-en-problems
    hands_off: always
