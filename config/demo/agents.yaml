format: 1

agents:
  - slug: demo-faq
    name: Demo (FAQ)
    kind: faq
