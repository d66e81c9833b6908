from django.urls import path, register_converter
from django.urls.converters import StringConverter

from conversations.api import attempts, contacts, conversations, files, inboxes, scheduled


class ForeignName(StringConverter):
    """An id or name from another system, which may hold slashes but no NUL: PostgreSQL cannot look one up."""

    regex = r"[^\x00]+"


register_converter(ForeignName, "foreign")

_CONVERSATION = "inboxes/<slug:inbox>/conversations/<foreign:id>"

urlpatterns = [
    path("inboxes/<slug:inbox>/mode", inboxes.ModeView.as_view()),
    path("inboxes/<slug:inbox>/route", inboxes.RouteView.as_view(), name="route"),
    path("inboxes/<slug:inbox>/scheduled", scheduled.ScheduledListView.as_view()),
    path("inboxes/<slug:inbox>/scheduled/<foreign:id>", scheduled.ScheduledView.as_view()),
    path("inboxes/<slug:inbox>/contacts/<foreign:id>/details", contacts.DetailsView.as_view()),
    path(f"{_CONVERSATION}/release", conversations.ReleaseView.as_view()),
    path(f"{_CONVERSATION}/resolve", conversations.ResolveView.as_view()),
    path(f"{_CONVERSATION}/labels", conversations.LabelsView.as_view()),
    path(f"{_CONVERSATION}/events", conversations.EventsView.as_view()),
    path(_CONVERSATION, conversations.ConversationView.as_view()),
    path("inboxes/<slug:inbox>/files/<uuid:file>", files.FileView.as_view(), name="file"),
    path("attempts/<uuid:attempt>/files/<uuid:file>", files.AttemptFileView.as_view(), name="attempt-file"),
    path("conversations", conversations.ConversationListView.as_view()),
    path("attempts/<uuid:attempt>/reply", attempts.ReplyView.as_view(), name="attempt-reply"),
    path("attempts/<uuid:attempt>/tools/<foreign:name>", attempts.ToolView.as_view()),
]
