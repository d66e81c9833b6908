from django.contrib import admin
from django.urls import path

from workbench.setup.business_page import discard, edit_business, home_or_setup, new_business
from workbench.setup.knowledge_page import add_knowledge
from workbench.setup.live_page import connect_channel, go_live
from workbench.setup.model_page import choose_model
from workbench.setup.try_page import try_it

_staff_only = admin.site.admin_view

urlpatterns = [
    path("", _staff_only(home_or_setup), name="home"),
    path("setup/", _staff_only(new_business), name="setup"),
    path("setup/<int:pk>/business/", _staff_only(edit_business), name="setup-business"),
    path("setup/<int:pk>/discard/", _staff_only(discard), name="setup-discard"),
    path("setup/<int:pk>/model/", _staff_only(choose_model), name="setup-model"),
    path("setup/<int:pk>/knowledge/", _staff_only(add_knowledge), name="setup-knowledge"),
    path("setup/<int:pk>/try/", _staff_only(try_it), name="setup-try"),
    path("setup/<int:pk>/live/", _staff_only(go_live), name="setup-live"),
    path("setup/<int:pk>/connect/", _staff_only(connect_channel), name="setup-connect"),
]
