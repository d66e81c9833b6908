from django.contrib import admin
from django.urls import path

from workbench.teaching.answer_page import teach_answer
from workbench.teaching.example_page import teach_example
from workbench.teaching.gap_pages import gap_answer, gap_article, gap_ignore, gap_list

_staff_only = admin.site.admin_view

urlpatterns = [
    path("teach/<int:pk>/answer/", _staff_only(teach_answer), name="teach-answer"),
    path("teach/<int:pk>/example/", _staff_only(teach_example), name="teach-example"),
    path("gaps/", _staff_only(gap_list), name="gaps"),
    path("gaps/<int:pk>/answer/", _staff_only(gap_answer), name="gap-answer"),
    path("gaps/<int:pk>/article/", _staff_only(gap_article), name="gap-article"),
    path("gaps/<int:pk>/ignore/", _staff_only(gap_ignore), name="gap-ignore"),
]
