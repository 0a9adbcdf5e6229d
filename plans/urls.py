from django.urls import path

from plans.reports.choosing import Verdict
from plans.views import deciding, lists, operations, summary

urlpatterns = [
    path("plans/", lists.plan_list, name="plans"),
    path("plans/history/", lists.record_history, name="plan_history"),
    path("lines/<line_id:line_id>/plans/", lists.line_plans, name="line_plans"),
    path("plans/<int:pk>/", summary.summary, name="plan"),
    path("plans/<int:pk>/progress/", summary.progress, name="plan_progress"),
    path("plans/<int:pk>/operations/", operations.operation_list, name="plan_operations"),
    path("plans/<int:pk>/operations/<int:number>/", operations.operation_page, name="plan_operation"),
    path("plans/<int:pk>/decisions/", operations.decisions, name="plan_decisions"),
    path("plans/<int:pk>/not-undone/", operations.lost, name="plan_lost"),
    path("plans/<int:pk>/leave-out/", deciding.decide, {"verdict": Verdict.LEAVE_OUT}, name="plan_leave_out"),
    path("plans/<int:pk>/take-in/", deciding.decide, {"verdict": Verdict.TAKE_IN}, name="plan_take_in"),
    path("plans/<int:pk>/dismiss/", deciding.decide, {"verdict": Verdict.DISMISS}, name="plan_dismiss"),
    path("plans/<int:pk>/give-up/", deciding.give_up, name="plan_give_up"),
    path("plans/<int:pk>/approve/", deciding.approve, name="plan_approve"),
    path("plans/<int:pk>/reject/", deciding.reject, name="plan_reject"),
    path("plans/<int:pk>/stop/", deciding.stop, name="plan_stop"),
    path("plans/<int:pk>/resume/", deciding.resume, name="plan_resume"),
    path("plans/<int:pk>/try-again/", deciding.try_again, name="plan_try_again"),
    path("plans/<int:pk>/undo/", deciding.undo_page, name="plan_undo"),
]
