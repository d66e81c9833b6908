from conversations.admin import agents, alarms, api_keys, inboxes, labels, messages, turns

__all__ = ["agents", "alarms", "api_keys", "inboxes", "labels", "messages", "turns"]
