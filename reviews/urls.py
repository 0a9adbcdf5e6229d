from django.urls import path

from reviews.views import first

urlpatterns = [
    path("review/", first.my_reviews, name="my_reviews"),
    path("review/open/", first.link, name="review_link"),
    path("review/<int:pk>/", first.review, name="review"),
    path("reviews/campaigns/<line_id:pk>/", first.campaign, name="campaign"),
]
