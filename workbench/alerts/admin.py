"""Who is alerted, and how."""
