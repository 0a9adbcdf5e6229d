from django.urls import URLPattern, URLResolver, include, path

from reviews.views.deciding import answering, arriving, passing
from reviews.views.owning import following, reviewers, setting_up

_of_a_reviewer = [
    path("", answering.questions, name="review"),
    path("leave/", arriving.leave, name="review_leave"),
    path("questions/<int:number>/", answering.question, name="review_question"),
    path("questions/<int:number>/pass/", passing.pass_on, name="review_pass"),
    path("questions/<int:number>/take-back/", passing.take_back, name="review_take_back"),
]

_of_a_round = [
    path("", following.progress, name="round"),
    path("revocations/", following.revocations, name="round_revocations"),
    path("evidence/", following.pack, name="round_pack"),
    path("due/", following.change_due_date, name="round_due"),
    path("close/", following.close, name="round_close"),
    path("reviewers/<int:reviewer_number>/", reviewers.reviewer, name="round_reviewer"),
    path("reviewers/<int:reviewer_number>/reassign/", reviewers.reassign, name="round_reassign"),
    path("reviewers/<int:reviewer_number>/send/", reviewers.send_again, name="round_send"),
    path("reviewers/<int:reviewer_number>/withdraw/", reviewers.withdraw, name="round_withdraw"),
]

_of_a_campaign: list[URLPattern | URLResolver] = [
    path("", following.campaign, name="campaign"),
    path("edit/", setting_up.edit, name="campaign_edit"),
    path("next/", setting_up.next_round, name="campaign_next"),
    path("preview/", setting_up.preview, name="campaign_preview"),
    path("start/", setting_up.start, name="campaign_start"),
    path("delete/", setting_up.delete, name="campaign_delete"),
    path("pause/", setting_up.pause, name="campaign_pause"),
    path("resume/", setting_up.resume, name="campaign_resume"),
    path("rounds/<int:number>/", include(_of_a_round)),
]

urlpatterns = [
    path("review/", arriving.my_reviews, name="my_reviews"),
    path("review/open/", arriving.open_link, name="review_link"),
    path("review/<int:pk>/", include(_of_a_reviewer)),
    path("reviews/", setting_up.campaign_list, name="campaigns"),
    path("reviews/new/", setting_up.new, name="campaign_new"),
    path("reviews/campaigns/<line_id:pk>/", include(_of_a_campaign)),
]
