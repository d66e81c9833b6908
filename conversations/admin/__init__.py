from conversations.admin import agents, alarms, api_keys, inboxes, records

__all__ = ["agents", "alarms", "api_keys", "inboxes", "records"]
