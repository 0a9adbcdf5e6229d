from django.urls import path

from plans.api import deciding, reading

urlpatterns = [
    path("plans/", reading.Plans.as_view(), name="plans"),
    path("plans/history/", reading.RecordHistory.as_view(), name="plan_history"),
    path("plans/<int:pk>/", reading.OnePlan.as_view(), name="plan"),
    path("plans/<int:pk>/sentences/", reading.Sentences.as_view(), name="plan_sentences"),
    path("plans/<int:pk>/operations/", reading.OperationList.as_view(), name="plan_operations"),
    path("plans/<int:pk>/export/", reading.Export.as_view(), name="plan_export"),
    path("plans/<int:pk>/attempts/", reading.Attempts.as_view(), name="plan_attempts"),
    path("plans/<int:pk>/decisions/", reading.Decisions.as_view(), name="plan_decisions"),
    path("plans/<int:pk>/not-undone/", reading.NotUndone.as_view(), name="plan_not_undone"),
    path("plans/<int:pk>/leave-out/", deciding.LeaveOut.as_view(), name="plan_leave_out"),
    path("plans/<int:pk>/take-in/", deciding.TakeIn.as_view(), name="plan_take_in"),
    path("plans/<int:pk>/dismiss/", deciding.Dismiss.as_view(), name="plan_dismiss"),
    path("plans/<int:pk>/give-up/", deciding.GiveUp.as_view(), name="plan_give_up"),
    path("plans/<int:pk>/approve/", deciding.Approve.as_view(), name="plan_approve"),
    path("plans/<int:pk>/reject/", deciding.Reject.as_view(), name="plan_reject"),
    path("plans/<int:pk>/stop/", deciding.Stop.as_view(), name="plan_stop"),
    path("plans/<int:pk>/resume/", deciding.Resume.as_view(), name="plan_resume"),
    path("plans/<int:pk>/try-again/", deciding.TryAgain.as_view(), name="plan_try_again"),
    path("plans/<int:pk>/undo/", deciding.Undo.as_view(), name="plan_undo"),
]
