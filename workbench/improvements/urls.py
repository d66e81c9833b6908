from django.contrib import admin
from django.urls import path

from workbench.improvements import cause_pages
from workbench.improvements.suggested_answers import review_answer, suggest_answer

_staff_only = admin.site.admin_view
_CAUSE = "improve/<int:pk>/causes/<slug:key>/"

urlpatterns = [
    path("improve/", _staff_only(cause_pages.cause_list), name="improvements"),
    path(_CAUSE, _staff_only(cause_pages.cause_page), name="cause"),
    path(f"{_CAUSE}answer/", _staff_only(cause_pages.cause_answer), name="cause-answer"),
    path(f"{_CAUSE}article/", _staff_only(cause_pages.cause_article), name="cause-article"),
    path(f"{_CAUSE}ignore/", _staff_only(cause_pages.cause_ignore), name="cause-ignore"),
    path("improve/<int:pk>/review/", _staff_only(review_answer), name="review-answer"),
    path("teach/<int:pk>/suggest/", _staff_only(suggest_answer), name="teach-suggest"),
    # The addresses of 0.1.0.
    path("gaps/", _staff_only(cause_pages.cause_list), name="gaps"),
    *(
        path(f"gaps/<int:pk>/{page}/", _staff_only(cause_pages.redirect_gap), name="gap")
        for page in ("answer", "article", "ignore")
    ),
]
