from django.contrib import admin
from django.urls import path

from workbench.teaching.answer_page import teach_answer
from workbench.teaching.example_page import teach_example

_staff_only = admin.site.admin_view

urlpatterns = [
    path("teach/<int:pk>/answer/", _staff_only(teach_answer), name="teach-answer"),
    path("teach/<int:pk>/example/", _staff_only(teach_example), name="teach-example"),
]
