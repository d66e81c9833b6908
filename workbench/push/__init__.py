"""The desk on a phone's home screen, and Web Push notifications to staff's devices."""
