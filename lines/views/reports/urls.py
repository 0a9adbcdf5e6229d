from django.urls import include, path

from lines.views.reports import changes, decisions, events, inbox, search, standing

of_a_comparison = [
    path("", changes.summary, name="run_changes"),
    *(path(f"{kind}/", changes.records, {"kind": kind}, name="run_records") for kind in ("new", "changed", "deleted")),
    path("records/<int:row>/", changes.record, name="run_record"),
    path("history/", changes.history, name="key_history"),
    path("lookalikes/", changes.lookalikes, name="run_lookalikes"),
    path("decide/", decisions.decide, name="run_decide"),
    path("search/", search.search, name="run_search"),
    path("expect/", standing.make, name="make_standing_decision"),
]

urlpatterns = [
    path("", inbox.inbox, name="inbox"),
    path("flags/<int:pk>/clear/", decisions.clear_flag, name="clear_flag"),
    path("standing/", standing.every, name="standing_decisions"),
    path("standing/<int:pk>/", standing.one, name="standing_decision"),
    path("standing/<int:pk>/end/", standing.end, name="end_standing_decision"),
    path("runs/<int:pk>/changes/<int:change_set_pk>/", include(of_a_comparison)),
    path("runs/<int:pk>/events/", events.report, name="run_events"),
    path("runs/<int:pk>/decisions/", decisions.trail, name="run_decisions"),
    path("runs/<int:pk>/approve/", decisions.approve, name="run_approve"),
    path("runs/<int:pk>/reject/", decisions.reject, name="run_reject"),
    path("runs/<int:pk>/same-records/", decisions.same_records, name="run_same_records"),
    path("runs/<int:pk>/sign-off/", decisions.sign_off, name="run_sign_off"),
    path("runs/<int:pk>/roll-back/", decisions.roll_back, name="run_roll_back"),
]
