from django.urls import URLPattern, URLResolver, include, path

from reviews.api import campaigns, rounds

_of_a_reviewer = [
    path("questions/", rounds.Questions.as_view(), name="round_questions"),
    path("questions/<int:question>/items/", rounds.Items.as_view(), name="round_items"),
    path("reassign/", rounds.Reassign.as_view(), name="round_reassign"),
    path("links/", rounds.Links.as_view(), name="round_links"),
]

_of_a_round: list[URLPattern | URLResolver] = [
    path("", rounds.OneRound.as_view(), name="round"),
    path("close/", rounds.Close.as_view(), name="round_close"),
    path("revocations/", rounds.Revocations.as_view(), name="round_revocations"),
    path("evidence/", rounds.Evidence.as_view(), name="round_pack"),
    path("candidates/", rounds.Candidates.as_view(), name="round_candidates"),
    path("reviewers/", rounds.Reviewers.as_view(), name="round_reviewers"),
    path("reviewers/<int:reviewer_number>/", include(_of_a_reviewer)),
]

_of_a_campaign: list[URLPattern | URLResolver] = [
    path("", campaigns.OneCampaign.as_view(), name="campaign"),
    path("document/", campaigns.Document.as_view(), name="campaign_document"),
    path("preview/", campaigns.Preview.as_view(), name="campaign_preview"),
    path("rounds/", campaigns.Rounds.as_view(), name="rounds"),
    path("rounds/<int:number>/", include(_of_a_round)),
]

urlpatterns = [
    path("reviews/campaigns/", campaigns.Campaigns.as_view(), name="campaigns"),
    path("reviews/campaigns/<line_id:pk>/", include(_of_a_campaign)),
]
